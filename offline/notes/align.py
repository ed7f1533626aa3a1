"""When each note of a symbolic score was played, and which were left out or added."""

from collections import Counter
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...models.errors import LeafturnError
from ...models.performance import PLAYED, Performance
from ...models.sheet import Sheet, Table
from ..alignment.align import WrongPieceError
from ..alignment.backtrace import back_trace
from .matching import Matching, match, shift_from
from .recording import Recording
from .score import read_score_notes
from .unfolding import passes, unfold
from .unheard import inferred_times, unheard_rows

METHODS = ("matcher", "eife", "tafe", "seba")
LEAST_SHARE = 0.5  # of the played notes that are in the score, if it is the same piece
LEAST_FIT = 0.3  # the same, for SEBA: other pieces reach 0.28, and the right one about 0.6
DIGITS = 6  # of a time: a microsecond

Row = dict[str, Any]


@dataclass(frozen=True)
class NoteAlignment:
    """A performance against a score's notes, as `align_notes` returns it. Times are in seconds.

    Attributes:
        method: The one that was used.
        notes: The score's notes in playing order, with repeats written out. Each has `id`, `pass`, `pitch`,
            `score_onset`, `beat`, `beats`, `onset`, `offset` and `status`: "matched", "wrong", "inferred" or "missing".
        extra: Played notes that belong to no score note.
        path: A point on the page for each chord, or None for a MIDI score, which is not engraved.
        shift: The semitones by which the instrument sounded above the score. It is taken off the played pitches.
    """

    method: str
    notes: list[Row]
    extra: list[Row]
    path: list[Row] | None
    shift: int = 0


def align_notes(
    score: str | PathLike[str],
    performance: str | PathLike[str],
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
    written = read_score_notes(Path(score))
    recording = Recording(Path(performance), Path(transcription) if transcription else None)
    sheet = written.sheet
    if method != "seba":  # which needs no transcription
        recording.retune(shift_from(written.notes, recording.heard.notes))

    notes = written.notes
    rows = np.arange(len(notes))
    if sheet and len(sheet.jumps):
        notes, rows = unfold(notes, passes(sheet, back_trace(sheet, recording.heard.notes)))

    method = method or _default_method(recording, is_transcribed=bool(transcription))
    if method in ("matcher", "eife"):
        timed, extra = _by_notes(notes, recording, infer=method == "eife")
    else:
        timed = _by_seba(notes, recording) if method == "seba" else _by_tafe(notes, recording)
        extra = []
    listed = _listed(notes, written.notes["onset"][rows], timed)
    path = _plain(_path(sheet, notes, listed)) if sheet else None
    return NoteAlignment(method, notes=_plain(listed), extra=_plain(extra), path=path, shift=recording.shift)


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

    used = set(matching.partners.tolist())
    extra = [
        {"onset": note.time, "offset": release, "pitch": note.pitch, "velocity": note.velocity}
        for index, (note, release) in enumerate(zip(heard.notes, heard.releases))
        if index not in used and note.certainty >= PLAYED
    ]
    return timed, extra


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
    }


def _inferred(onset: float, offset: float) -> Row:
    return {"onset": onset, "offset": offset, "status": "inferred"}


def _listed(notes: Table, score_onsets: np.ndarray, timed: list[Row]) -> list[Row]:
    """Each note as it is written, and as it was played. `score_onsets` are those before unfolding."""
    listed = []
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
        listed.append(written | times)
    return listed


def _path(sheet: Sheet, notes: Table, listed: list[Row]) -> list[Row]:
    """A point for each pass through a column, at the time of its first note."""
    starts: dict[tuple[int, int], float] = {}
    for column, note in zip(notes["column"].tolist(), listed):
        if note["onset"] is not None:
            chord = (column, note["pass"])
            starts[chord] = min(starts.get(chord, np.inf), note["onset"])
    in_order = sorted((time, column) for (column, _), time in starts.items())
    return [{"time": time, **sheet.point(column)} for time, column in in_order]


def _plain(rows: list[Row]) -> list[Row]:
    """With Python's own numbers in place of NumPy's."""
    return [{key: _plain_value(value) for key, value in row.items()} for row in rows]


def _plain_value(value: object) -> object:
    if isinstance(value, float):
        return round(float(value), DIGITS)
    return int(value) if isinstance(value, np.integer) else value
