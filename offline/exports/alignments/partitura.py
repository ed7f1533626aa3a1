"""An alignment as partitura and parangonar hold one. Neither library is needed to make it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ....models.errors import LeafturnError
from ....models.performance import Performance
from ....models.sheet import Table
from ...notes.results import NoteAlignment

SAME_KEYSTROKE = 0.005  # seconds: a note array's times have single precision
MOST_UNKNOWN = 0.1  # of our notes that another reading of the same file may lack


def to_partitura(alignment: NoteAlignment, score: Any, performance: Any) -> list[dict[str, str]]:
    """Give an alignment in the form that parangonar's matchers return, and that partitura takes.

    The pairing is one to one. So a wrong note is a deletion and an insertion, the second voice of a unison is a
    deletion, and the notes of earlier attempts are insertions. A note that was only inferred is a deletion.

    Args:
        alignment: From `align_notes`, by a method that pairs notes: "matcher" or "eife".
        score: partitura's part for the same file, or its note array. It must be unfolded if repeats were played.
        performance: partitura's performance for the same file, or its note array. Its notes are found by their times
            and pitches, since the two libraries do not always number them alike.

    Returns:
        A dictionary for each pair or lone note. Its `label` is "match", "deletion", "insertion" or "ornament", and it
        has a `score_id`, a `performance_id` or both. An ornament also has its `type`.

    Raises:
        LeafturnError: The method paired no notes, or `score` or `performance` is not what was aligned.
    """
    played = alignment.performance
    if played is None or not any("keystroke" in note for note in alignment.notes):
        raise LeafturnError(f"The method '{alignment.method}' pairs no notes. Align with 'matcher' or 'eife'.")
    written, struck = _note_array(score), _note_array(performance)
    by_note = _score_ids(alignment, set(written["id"].tolist()))
    by_keystroke = _played_ids(played, alignment.shift, struck)

    pairs = []
    matched = [note for note in alignment.notes if note["status"] == "matched" and "unison" not in note]
    for note in (*matched, *alignment.ornaments):
        score_id, played_id = by_note.get((note["id"], note["pass"])), by_keystroke.get(note["keystroke"])
        label = {"label": "ornament", "type": note["kind"]} if "kind" in note else {"label": "match"}
        if score_id and played_id:
            pairs.append(label | {"score_id": score_id, "performance_id": played_id})
    deleted = _besides(written["id"].tolist(), (pair["score_id"] for pair in pairs if pair["label"] == "match"))
    inserted = _besides(struck["id"].tolist(), (pair["performance_id"] for pair in pairs))
    pairs += [{"label": "deletion", "score_id": name} for name in deleted]
    return pairs + [{"label": "insertion", "performance_id": name} for name in inserted]


def _score_ids(alignment: NoteAlignment, known: set[str]) -> dict[tuple[str, int], str]:
    """By our `id` and `pass`, the one that is known for it. partitura adds the pass as it unfolds."""
    ids = [(note["id"], note["pass"]) for note in alignment.notes]
    unfolded = {(name, turn): f"{name}-{turn}" for name, turn in ids if f"{name}-{turn}" in known}
    as_written = {(name, turn): name for name, turn in ids if turn == 1 and name in known}
    found = max(unfolded, as_written, key=len)
    if len(found) < (1 - MOST_UNKNOWN) * len(ids):
        raise LeafturnError(
            f"That score has the ids of only {len(found) / len(ids):.0%} of the notes that were aligned. "
            "Load the same file, and unfold its repeats."
        )
    return found


def _played_ids(performance: Performance, shift: int, theirs: Table) -> dict[int, str]:
    """By keystroke, the id of the note with its pitch and its time."""
    by_pitch = {pitch: theirs[theirs["pitch"] == pitch] for pitch in np.unique(theirs["pitch"]).tolist()}
    found = {}
    for row, note in enumerate(performance.notes):
        same_key = by_pitch.get(note.pitch + shift, theirs[:0])
        for name in same_key["id"][np.abs(same_key["onset_sec"] - note.time) < SAME_KEYSTROKE][:1]:
            found[row] = str(name)
    if len(found) < (1 - MOST_UNKNOWN) * len(performance.surely_played().notes):
        raise LeafturnError("That performance has other notes than the one that was aligned. Load the same file.")
    return found


def _note_array(notes: Any) -> Table:
    return notes if isinstance(notes, np.ndarray) else notes.note_array()


def _besides(ids: Iterable[str], taken: Iterable[str]) -> list[str]:
    gone = set(taken)
    return [name for name in ids if name not in gone]
