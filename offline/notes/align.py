"""When each note of a symbolic score was played, and which were left out or added."""

from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from ...follower.dtw.shifts import unshifted
from ...models.errors import LeafturnError
from ...models.performance import Performance
from ...models.sheet import Table
from ..alignment.align import WrongPieceError
from ..performances.reading import PerformanceLike
from .listing import Timed, as_played, inferred, listed
from .matcher.failures import find_failures
from .matcher.matching import Matching, match
from .recording import Recording
from .results import NoteAlignment
from .score import Score, read_score
from .unheard import with_unheard

if TYPE_CHECKING:
    from .frames import Warp

if TYPE_CHECKING:
    from pretty_midi import PrettyMIDI

METHODS = ("matcher", "eife", "tafe", "seba")
LEAST_FIT = 0.3  # by SEBA: other pieces reach 0.28, and the right one about 0.6
EXCERPT = 0.9  # the share of the score's length, below which a method that warps is given only what was played


def align_notes(
    score: "str | PathLike[str] | PrettyMIDI | Score",
    performance: PerformanceLike,
    *,
    method: str | None = None,
    transcription: PerformanceLike | None = None,
) -> NoteAlignment:
    """Find when each note of a symbolic score was played.

    Args:
        score: MIDI, MusicXML, MXL, MEI or kern; a `pretty_midi.PrettyMIDI`; or a score from `read_score`.
        performance: A MIDI file, a recording, a PrettyMIDI or a Performance.
        method: "matcher", or "eife", "tafe" or "seba" of Simonetta et al. (2021). The default is the matcher for MIDI,
            EIFE for a piano, and SEBA for other instruments.
        transcription: Another transcriber's notes for the recording, in place of ours: a MIDI file or a PrettyMIDI.

    Returns:
        The score's notes with their times, and the notes that were played besides.

    Raises:
        WrongPieceError: The performance does not fit the score.
        LeafturnError: A file cannot be read, or the method is unknown.
    """
    if method not in (None, *METHODS):
        raise LeafturnError(f"There is no method '{method}' for aligning to notes. Choose from {', '.join(METHODS)}.")
    written = score if isinstance(score, Score) else read_score(score)
    recording = Recording(performance, transcription)
    if method == "seba":  # which finds no shift, and needs a transcription only to tell which repeats were taken
        unfolded = match(written, recording.heard.notes).score if len(written.jumps) else written
        return listed(method, written, unfolded, [_by_seba(unfolded, recording, 0)], [], None, 0)

    matching = match(written, recording.heard.notes)
    method = method or _default_method(recording, is_transcribed=bool(transcription))
    if method == "seba":  # the transcriber knows only pianos, so SEBA itself says whether this is the piece
        shift = matching.shift if matching.is_this_piece else 0
        timed = [_by_seba(_excerpt(matching, recording.heard.duration), recording, shift)]
        return listed(method, written, matching.score, timed, [], None, shift)

    if not matching.is_this_piece:
        raise WrongPieceError("The performance is not of this score: no passage of it fits for long. Check both files.")
    heard = replace(recording.heard, notes=[unshifted(note, matching.shift) for note in recording.heard.notes])
    if method == "tafe":
        timed = [_by_tafe(_excerpt(matching, heard.duration), heard.surely_played())]
        return listed(method, written, matching.score, timed, [], heard, matching.shift)
    timed = [as_played(take, heard) for take in matching.takes]
    if method == "eife":
        timed = [with_unheard(*attempt, recording.sound, matching.shift) for attempt in zip(timed, matching.takes)]
    return listed(method, written, matching.score, timed, find_failures(matching), heard, matching.shift)


def _default_method(recording: Recording, *, is_transcribed: bool) -> str:
    if recording.is_midi:
        return "matcher"
    return "eife" if is_transcribed or recording.is_piano() else "seba"


def _excerpt(matching: Matching, duration: float) -> Score:
    """The part that the matcher found, if the performance has no room for the whole score at that tempo."""
    score = matching.score
    if not matching.is_this_piece or len(matching.takes) > 1:
        return score
    (take,) = matching.takes
    written, played = np.ptp(take.notes["onset"]), np.ptp(take.matches["expected"])
    is_excerpt = written * duration < EXCERPT * np.ptp(score.notes["onset"]) * played
    return replace(score, notes=take.notes) if is_excerpt else score


def _by_seba(score: Score, recording: Recording, shift: int) -> Timed:
    from . import features, frames

    onsets, offsets = _stretched(score.notes, *features.sounding_span(recording.sound))
    warp = frames.seba(frames.as_performance(score.notes["pitch"] + shift, onsets, offsets), recording.sound)
    if warp.fit < LEAST_FIT:
        raise WrongPieceError("The performance is not of this score: their harmonies do not fit. Check both files.")
    return _warped(score, warp, onsets, offsets)


def _by_tafe(score: Score, heard: Performance) -> Timed:
    from . import frames

    onsets, offsets = _stretched(score.notes, heard.notes[0].time, max(heard.releases))
    warp = frames.tafe(frames.as_performance(score.notes["pitch"], onsets, offsets), heard)
    return _warped(score, warp, onsets, offsets)


def _warped(score: Score, warp: "Warp", onsets: np.ndarray, offsets: np.ndarray) -> Timed:
    outcomes = map(inferred, warp.times(onsets), warp.times(offsets), warp.confidence(onsets))
    return Timed(score.notes, score.bars, list(outcomes), ornaments={})


def _stretched(notes: Table, start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
    """The notes' onsets and offsets, at the even tempo that fills the time from `start` to `end`."""
    span = [notes["onset"].min(), notes["offset"].max() + 1e-6]
    return np.interp(notes["onset"], span, [start, end]), np.interp(notes["offset"], span, [start, end])
