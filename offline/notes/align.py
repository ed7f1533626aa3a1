"""When each note of a symbolic score was played, and which were left out or added."""

from collections import Counter
from os import PathLike
from pathlib import Path

import numpy as np

from ...models.errors import LeafturnError
from ...models.performance import PLAYED, Performance
from ...models.sheet import Table
from ..alignment.align import WrongPieceError
from .matching import Matching, bars_played, match, shift_from
from .recording import Recording
from .results import NoteAlignment, Row, keystrokes_besides, plain
from .score import Score, read_score
from .unfolding import unfold
from .unheard import inferred_times, unheard_rows

METHODS = ("matcher", "eife", "tafe", "seba")
LEAST_SHARE = 0.5  # of the played notes that are in the score, if it is the same piece
LEAST_FIT = 0.3  # the same, for SEBA: other pieces reach 0.28, and the right one about 0.6


def align_notes(
    score: str | PathLike[str] | Score,
    performance: str | PathLike[str] | Performance,
    *,
    method: str | None = None,
    transcription: str | PathLike[str] | None = None,
) -> NoteAlignment:
    """Find when each note of a symbolic score was played.

    Args:
        score: MIDI, MusicXML, MXL, MEI or kern.
        performance: A MIDI file or a recording.
        method: "matcher", or "eife", "tafe" or "seba" of Simonetta et al. (2021). The default is the matcher for MIDI,
            EIFE for a piano, and SEBA for other instruments.
        transcription: Another transcriber's MIDI for the recording, in place of ours.

    Returns:
        The score's notes with their times, and the notes that were played besides.

    Raises:
        WrongPieceError: The performance does not fit the score.
        LeafturnError: A file cannot be read, or the method is unknown.
    """
    if method not in (None, *METHODS):
        raise LeafturnError(f"There is no method '{method}' for aligning to notes. Choose from {', '.join(METHODS)}.")
    written = score if isinstance(score, Score) else read_score(score)
    recording = Recording(performance, Path(transcription) if transcription else None)
    if method != "seba":  # which needs no transcription
        recording.retune(shift_from(written.notes, recording.heard.notes))

    unfolded = unfold(written, bars_played(written, recording.heard.notes)) if len(written.jumps) else written
    notes = unfolded.notes

    method = method or _default_method(recording, is_transcribed=bool(transcription))
    if method in ("matcher", "eife"):
        timed, extra = _by_notes(notes, recording, infer=method == "eife")
    else:
        timed = _by_seba(notes, recording) if method == "seba" else _by_tafe(notes, recording)
        extra = []
    listed = _listed(notes, written.notes["onset"][notes["row"]], timed)
    heard = None if method == "seba" else recording.heard
    return NoteAlignment(method, listed, extra, [], [], [], recording.shift, unfolded, heard)


def _default_method(recording: Recording, *, is_transcribed: bool) -> str:
    if recording.is_midi:
        return "matcher"
    return "eife" if is_transcribed or recording.is_piano() else "seba"


def _by_notes(notes: Table, recording: Recording, *, infer: bool) -> tuple[list[Row], list[Row]]:
    """The times and status of each score note, and the extra notes."""
    heard = recording.heard
    matching = match(notes, heard.notes)
    _require_same_piece(heard, matching)
    timed = [_as_played(heard, partner, wrong) for partner, wrong in zip(matching.partners, matching.wrong)]
    if infer and len(unheard := unheard_rows(notes, matching)):
        onsets, offsets = inferred_times(notes, recording, matching)
        for row, onset, offset in zip(unheard, onsets[unheard], offsets[unheard]):
            timed[row] = _inferred(onset, offset)

    return timed, keystrokes_besides(heard, matching.partners.tolist())


def _by_seba(notes: Table, recording: Recording) -> list[Row]:
    from . import features, frames

    onsets, offsets = _stretched(notes, *features.sounding_span(recording.sound))
    score = frames.as_performance(notes["pitch"] + recording.shift, onsets, offsets)
    time_map, fit = frames.seba(score, recording.sound)
    if fit < LEAST_FIT:
        raise WrongPieceError("The performance is not of this score: their harmonies do not fit. Check both files.")
    return [_inferred(onset, offset) for onset, offset in zip(time_map(onsets), time_map(offsets))]


def _by_tafe(notes: Table, recording: Recording) -> list[Row]:
    from . import frames

    _require_same_piece(recording.heard, match(notes, recording.heard.notes))
    heard = recording.heard.surely_played()
    onsets, offsets = _stretched(notes, heard.notes[0].time, max(heard.releases))
    time_map = frames.tafe(frames.as_performance(notes["pitch"], onsets, offsets), heard)
    return [_inferred(onset, offset) for onset, offset in zip(time_map(onsets), time_map(offsets))]


def _stretched(notes: Table, start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
    """The notes' onsets and offsets, at the even tempo that fills the time from `start` to `end`."""
    span = [notes["onset"].min(), notes["offset"].max() + 1e-6]
    return np.interp(notes["onset"], span, [start, end]), np.interp(notes["offset"], span, [start, end])


def _require_same_piece(heard: Performance, matching: Matching) -> None:
    sure = np.array([note.certainty >= PLAYED for note in heard.notes], bool)
    paired = np.isin(np.arange(len(sure)), matching.partners[~matching.wrong])
    share = (paired & sure).sum() / max(min(sure.sum(), len(matching.partners)), 1)
    if share < LEAST_SHARE:
        raise WrongPieceError(
            f"The performance is not of this score: only {share:.0%} of the notes fit. Check both files."
        )


def _as_played(heard: Performance, partner: int, wrong: bool) -> Row:
    if partner < 0:
        return {"onset": None, "offset": None, "status": "missing"}
    note = heard.notes[partner]
    return {
        "onset": note.time,
        "offset": heard.releases[partner],
        "velocity": note.velocity,
        "status": "wrong" if wrong else "matched",
        "played_pitch": note.pitch,
        "keystroke": partner,
    }


def _inferred(onset: float, offset: float) -> Row:
    return {"onset": onset, "offset": offset, "status": "inferred"}


def _listed(notes: Table, score_onsets: np.ndarray, timed: list[Row]) -> list[Row]:
    """Each note as it is written, and as it was played. `score_onsets` are those before unfolding."""
    listed = []
    holders: dict[int, str] = {}
    passes_of: Counter[str] = Counter()
    for note, score_onset, times in zip(notes, score_onsets, timed):
        passes_of[note["name"]] += 1
        written = {
            "id": note["name"],
            "pass": passes_of[note["name"]],
            "pitch": note["pitch"],
            "score_onset": score_onset,
            "beat": note["beat"],
            "beats": note["beats"],
        }
        if "keystroke" in times and holders.setdefault(times["keystroke"], note["name"]) != note["name"]:
            times["unison"] = holders[times["keystroke"]]
        listed.append(plain(written | times | {"attempt": 1}))
    return listed
