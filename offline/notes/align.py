"""When each note of a symbolic score was played, and which were left out or added."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...models.errors import LeafturnError
from ...models.performance import PLAYED, Performance
from ..alignment.align import WrongPieceError
from ..alignment.backtrace import back_trace
from .matching import Matching, match, shift_from, warped
from .recording import Recording
from .score import ScoreNotes, read_score_notes
from .unfolding import passes, unfold

METHODS = ("matcher", "eife", "tafe", "seba")
LEAST_SHARE = 0.5  # of the played notes that are in the score, if it is the same piece
LEAST_FIT = 0.3  # the same, for SEBA: other pieces reach 0.28, and the right one about 0.6
CLEAR_RECORDING = 0.97  # where this share of the notes is heard, one that is not was not played
PARTIALS = (12, 19, 24, 28)  # a note this far above another in its chord may be hidden by it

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
    """

    method: str
    notes: list[Row]
    extra: list[Row]
    path: list[Row] | None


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
    notes, rows = written.notes, np.arange(len(written.notes))
    if method != "seba":  # which needs no transcription
        recording.retune(shift_from(notes, recording.heard.notes))
    if written.sheet and len(written.sheet.jumps):
        notes, rows = unfold(notes, passes(written.sheet, back_trace(written.sheet, recording.heard.notes)))
    method = method or ("matcher" if recording.is_midi else "eife" if transcription or recording.is_piano() else "seba")
    if method in ("matcher", "eife"):
        timed, extra = _by_notes(notes, recording, match(notes, recording.heard.notes), infer=method == "eife")
    else:
        timed, extra = _by_frames(notes, recording, method), []
    return _result(method, written, notes, rows, timed, extra)


def _by_frames(notes: np.ndarray, recording: Recording, method: str) -> list[Row]:
    from . import frames

    if method == "seba":
        start, end = frames.sounding_span(recording.sound)
    else:
        heard = recording.heard.surely_played()
        _require_same_piece(recording.heard, match(notes, recording.heard.notes))
        start, end = heard.notes[0].time, max(heard.releases)
    span = [notes["onset"].min(), notes["offset"].max() + 1e-6]
    onsets, offsets = (np.interp(notes[name], span, [start, end]) for name in ("onset", "offset"))
    if method == "seba":
        stretched = frames.as_performance(notes["pitch"] + recording.shift, onsets, offsets)
        time_map, fit = frames.seba(stretched, recording.sound)
        if fit < LEAST_FIT:
            raise WrongPieceError("The performance is not of this score: their harmonies do not fit. Check both files.")
    else:
        time_map = frames.tafe(frames.as_performance(notes["pitch"], onsets, offsets), recording.heard.surely_played())
    return [{"onset": on, "offset": off, "status": "inferred"} for on, off in zip(time_map(onsets), time_map(offsets))]


def _require_same_piece(heard: Performance, matching: Matching) -> None:
    sure = np.array([note.certainty >= PLAYED for note in heard.notes], bool)
    paired = np.isin(np.arange(len(sure)), matching.partners[~matching.wrong])
    share = (paired & sure).sum() / max(min(sure.sum(), len(matching.partners)), 1)
    if share < LEAST_SHARE:
        raise WrongPieceError(
            f"The performance is not of this score: only {share:.0%} of the notes fit. Check both files."
        )


def _by_notes(
    notes: np.ndarray, recording: Recording, matching: Matching, *, infer: bool
) -> tuple[list[Row], list[Row]]:
    heard, (partners, wrong, expected) = recording.heard, matching
    _require_same_piece(heard, matching)
    played = [
        {"onset": note.time, "offset": release, "pitch": note.pitch, "velocity": note.velocity}
        for note, release in zip(heard.notes, heard.releases)
    ]
    timed: list[Row] = [{"onset": None, "offset": None, "status": "missing"} for _ in notes]
    for row in np.flatnonzero(partners >= 0):
        timed[row] = {**played[partners[row]], "status": "wrong" if wrong[row] else "matched"}
        timed[row]["played_pitch"] = timed[row].pop("pitch")
    if infer and len(unheard := _unheard(notes, matching)):
        from . import frames

        places, firsts = np.unique(notes["onset"], return_index=True)
        ends = np.maximum(warped(notes["offset"], places, expected[firsts]), expected + 0.03)
        time_map, _ = frames.seba(
            frames.as_performance(notes["pitch"] + recording.shift, expected, ends), recording.sound
        )
        anchored = np.isin(notes["onset"], notes["onset"][partners >= 0])  # its chord's time is better than SEBA's
        onsets, offsets = np.where(anchored, expected, time_map(expected)), time_map(ends)
        for row in unheard:
            timed[row] = {"onset": onsets[row], "offset": max(offsets[row], onsets[row] + 0.03), "status": "inferred"}
    used = set(partners.tolist())
    return timed, [
        row for index, row in enumerate(played) if index not in used and heard.notes[index].certainty >= PLAYED
    ]


def _unheard(notes: np.ndarray, matching: Matching) -> np.ndarray:
    """The unmatched notes that were probably played all the same."""
    paired = matching.partners >= 0
    first, last = notes["onset"][paired][[0, -1]]
    inside = (notes["onset"] >= first - 2) & (notes["onset"] <= last + 2)
    places, firsts = np.unique(notes["onset"], return_index=True)
    pace = np.gradient(matching.expected[firsts], places) if len(places) > 1 else np.ones(1)
    had_time = (pace > 0.2 * np.median(pace))[np.searchsorted(places, notes["onset"])]  # not so in a cut
    rows = np.flatnonzero(~paired & inside & (had_time | np.isin(notes["onset"], notes["onset"][paired])))
    if paired[inside & had_time].mean() < CLEAR_RECORDING:
        return rows
    chords = (notes["pitch"][paired & (notes["onset"] == notes["onset"][row])] for row in rows)
    hidden = [np.isin(np.abs(notes["pitch"][row] - chord), PARTIALS).any() for row, chord in zip(rows, chords)]
    return rows[np.array(hidden, bool)]


def _result(
    method: str, written: ScoreNotes, notes: np.ndarray, rows: np.ndarray, timed: list[Row], extra: list[Row]
) -> NoteAlignment:
    listed, seen, chords = [], {}, {}
    for note, original, times in zip(notes, written.notes[rows], timed):
        seen[note["name"]] = seen.get(note["name"], 0) + 1
        listed.append(
            {"id": note["name"], "pass": seen[note["name"]], "pitch": note["pitch"], "score_onset": original["onset"]}
        )
        listed[-1] |= {"beat": note["beat"], "beats": note["beats"], **times}
        if written.sheet and times["onset"] is not None:
            chords.setdefault((note["column"], seen[note["name"]]), []).append(times["onset"])
    path = None
    if sheet := written.sheet:
        path = [
            {"time": time, **sheet.point(int(column))}
            for time, column in sorted((min(v), k[0]) for k, v in chords.items())
        ]
    return NoteAlignment(method, _plain(listed), _plain(extra), path and _plain(path))


def _plain(rows: list[Row]) -> list[Row]:
    """Python's own numbers, to a microsecond."""
    return [
        {
            key: round(float(v), 6) if isinstance(v, float) else int(v) if isinstance(v, np.integer) else v
            for key, v in row.items()
        }
        for row in rows
    ]
