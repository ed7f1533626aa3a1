"""What aligning to a score's notes gives."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ...models.performance import PLAYED, Performance
from ...models.sheet import Table
from .score import Score, placed

DIGITS = 6  # of a time: a microsecond
INFERRED_VELOCITY = 64  # in a file that needs one for every note

Row = dict[str, Any]


@dataclass(frozen=True)
class NoteAlignment:
    """A performance against a score's notes, as `align_notes` returns it. Times are in seconds.

    A `keystroke` is a row of `performance.notes`.

    Attributes:
        method: The one that was used.
        notes: The score's notes in playing order, with written repeats unfolded. Each has `id`, `pass`, `pitch`,
            `score_onset`, `beat`, `beats`, `piece`, `bar`, `beat_in_bar`, `staff`, `voice`, `onset`, `offset`,
            `confidence`, `attempt` and `status`: "matched", "wrong", "inferred" or "missing". The first two also have
            `played_pitch`, `velocity` and `keystroke`. Where voices share a key, all but one have `unison`, the id of
            that one. A note that several attempts cover is from the one that went on furthest.
        extra: Played notes that belong to no score note: `pitch`, `onset`, `offset`, `velocity` and `keystroke`.
        ornaments: The further notes of trills and tremolos. Each is like an extra note, and has its `kind`, and the
            written note's `id`, `pass` and `attempt`.
        attempts: Each run without a restart or a cut: its number `attempt`, `start`, `end`, `first_bar`, `last_bar`,
            and its own `notes`.
        failures: The stretches that did not align: `start`, `end`, `first_bar`, `last_bar`, and `fit`, the share of
            their notes that were paired.
        shift: The semitones by which the instrument sounded above the score. It is taken off the played pitches.
        score: The score unfolded, with a row in its own `notes` for each of these.
        attempt_bars: For each attempt, the bars with the repeats as it takes them. Its `beat` is on their clock.
        performance: The played notes, or None if the method transcribes none.
    """

    method: str
    notes: list[Row]
    extra: list[Row]
    ornaments: list[Row]
    attempts: list[Row]
    failures: list[Row]
    shift: int
    score: Score = field(repr=False, compare=False)
    attempt_bars: list[Table] = field(repr=False, compare=False)
    performance: Performance | None = field(repr=False, compare=False)

    @cached_property
    def path(self) -> list[Row] | None:
        """A point on the page for each chord of each attempt. None for a MIDI score, which is not engraved."""
        engraved = placed(self.score)
        sheet = engraved.sheet
        if sheet is None:
            return None
        columns = dict(zip(engraved.notes["name"], engraved.notes["column"].tolist()))
        starts: dict[tuple[int, int, int], float] = {}
        for note in (note for attempt in self.attempts for note in attempt["notes"]):
            if note["onset"] is not None and note["id"] in columns:
                chord = (columns[note["id"]], note["pass"], note["attempt"])
                starts[chord] = min(starts.get(chord, np.inf), note["onset"])
        in_order = sorted((time, column) for (column, _, _), time in starts.items())
        return [plain({"time": time, **sheet.point(column)}) for time, column in in_order]

    @property
    def insertions(self) -> list[Row]:
        """What a one-to-one pairing leaves of the playing, besides `ornaments`: extra and wrong notes, and retakes."""
        taken = [note["keystroke"] for note in self.notes if note["status"] == "matched"]
        taken += [note["keystroke"] for note in self.ornaments]
        return keystrokes_besides(self.performance, taken) if self.performance else []


def playing_key(note: Row) -> tuple[str, int, int | None]:
    """What a note shares with its ornaments, and not with the same note in another pass or attempt."""
    return note["id"], note["pass"], note["attempt"]


def keystroke(performance: Performance, row: int) -> Row:
    note = performance.notes[row]
    played = {"onset": note.time, "offset": performance.releases[row], "pitch": note.pitch, "velocity": note.velocity}
    return plain(played | {"keystroke": row})


def keystrokes_besides(performance: Performance, taken: list[int]) -> list[Row]:
    """The notes that were surely played, and are not among these."""
    sure = [row for row, note in enumerate(performance.notes) if note.certainty >= PLAYED]
    return [keystroke(performance, row) for row in sorted(set(sure) - set(taken))]


def plain(row: Row) -> Row:
    """With Python's own numbers in place of NumPy's."""
    return {key: _plain_value(value) for key, value in row.items()}


def _plain_value(value: object) -> object:
    if isinstance(value, float):
        return round(float(value), DIGITS)
    return int(value) if isinstance(value, np.integer) else value
