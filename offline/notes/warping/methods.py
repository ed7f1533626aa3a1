"""A score's notes, timed by SEBA or TAFE, which warp it from start to end (Simonetta et al. 2021)."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ....models.performance import Performance
from ....models.sheet import Table
from ...alignment.align import WrongPieceError
from ..listing import Timed, inferred
from ..matcher.matching import Take
from ..score import Score

if TYPE_CHECKING:  # the matcher alone does without what they load
    from .frames import Warp

LEAST_FIT = 0.3  # by SEBA: other pieces reach 0.28, and the right one about 0.6
EXCERPT = 0.9  # the share of the score's length, below which only what was played is warped


def by_seba(score: Score, sound: np.ndarray, shift: int = 0, takes: Sequence[Take] = ()) -> Timed:
    """`takes` are what the matcher found, if it can be believed."""
    from . import features, frames

    notes, onsets, offsets = _stretched(score.notes, takes, *features.sounding_span(sound))
    warp = frames.seba(frames.as_performance(notes["pitch"] + shift, onsets, offsets), sound)
    if warp.fit < LEAST_FIT:
        raise WrongPieceError("The performance is not of this score: their harmonies do not fit. Check both files.")
    return _timed(notes, score.bars, warp, onsets, offsets)


def by_tafe(score: Score, heard: Performance, takes: Sequence[Take]) -> Timed:
    from . import frames

    notes, onsets, offsets = _stretched(score.notes, takes, heard.notes[0].time, max(heard.releases))
    warp = frames.tafe(frames.as_performance(notes["pitch"], onsets, offsets), heard)
    return _timed(notes, score.bars, warp, onsets, offsets)


def _stretched(notes: Table, takes: Sequence[Take], start: float, end: float) -> tuple[Table, np.ndarray, np.ndarray]:
    """The notes that were played, and their onsets and offsets at the even tempo that fills the time."""
    if len(takes) == 1 and _is_excerpt(takes[0], notes, end - start):
        notes = takes[0].notes
    span = [notes["onset"].min(), notes["offset"].max() + 1e-6]
    return notes, np.interp(notes["onset"], span, [start, end]), np.interp(notes["offset"], span, [start, end])


def _is_excerpt(take: Take, notes: Table, seconds: float) -> bool:
    """Whether so many seconds have no room for all the notes, at the take's tempo."""
    return np.ptp(take.notes["onset"]) * seconds < EXCERPT * np.ptp(notes["onset"]) * np.ptp(take.matches["expected"])


def _timed(notes: Table, bars: Table, warp: "Warp", onsets: np.ndarray, offsets: np.ndarray) -> Timed:
    outcomes = map(inferred, warp.times(onsets), warp.times(offsets), warp.confidence(onsets))
    return Timed(notes, bars, list(outcomes), ornaments={})
