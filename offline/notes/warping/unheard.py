"""EIFE's last step: the notes that a transcriber missed, and their times by SEBA (Simonetta et al. 2021)."""

import numpy as np

from ....models.sheet import Table
from ..listing import Timed, inferred
from ..matcher.matching import Take
from ..matcher.reference import NONE
from ..matcher.timing import warped
from ..synthesis import RATE

CLEAR_RECORDING = 0.97  # where this share of the notes is heard, one that is not was not played
PARTIALS = (12, 19, 24, 28)  # a note this far above another in its chord may be hidden by it
CUT_PACE = 0.2  # of the usual time for a chord: a passage that took less was left out
SHORTEST = 0.03  # seconds


def with_unheard(timed: Timed, take: Take, sound: np.ndarray, shift: int) -> Timed:
    """Time the notes that were probably played though they were not heard, by warping the attempt to its sound."""
    from . import frames

    notes = take.notes
    paired = take.matches["keystroke"] != NONE
    rows = _unheard_rows(notes, paired, take.matches["expected"])
    if not len(rows):
        return timed
    start = max(take.matches["expected"].min() - frames.PAD, 0)  # what lies before is not synthesised
    expected = take.matches["expected"] - start
    chord_onsets, firsts = np.unique(notes["onset"], return_index=True)
    ends = np.maximum(warped(notes["offset"], chord_onsets, expected[firsts]), expected + SHORTEST)
    warp = frames.seba(frames.as_performance(notes["pitch"] + shift, expected, ends), sound[int(start * RATE) :])
    anchored = np.isin(notes["onset"], notes["onset"][paired])  # its chord's time is better than SEBA's
    onsets = np.where(anchored, expected, warp.times(expected))
    offsets = np.maximum(warp.times(ends), onsets + SHORTEST)
    confidences = warp.confidence(expected).tolist()
    outcomes = list(timed.outcomes)
    for row in rows.tolist():
        outcomes[row] = inferred(start + onsets[row], start + offsets[row], confidences[row])
    return timed._replace(outcomes=outcomes)


def _unheard_rows(notes: Table, paired: np.ndarray, expected: np.ndarray) -> np.ndarray:
    onsets = notes["onset"]
    had_time = _had_time(onsets, expected)
    rows = np.flatnonzero(~paired & ~notes["cue"] & (had_time | np.isin(onsets, onsets[paired])))
    if paired[had_time].sum() < CLEAR_RECORDING * had_time.sum():
        return rows
    hidden = [_may_be_hidden(notes["pitch"][row], notes["pitch"][paired & (onsets == onsets[row])]) for row in rows]
    return rows[np.array(hidden, bool)]


def _had_time(onsets: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Which notes are not in a cut."""
    chord_onsets, firsts = np.unique(onsets, return_index=True)
    pace = np.gradient(expected[firsts], chord_onsets) if len(chord_onsets) > 1 else np.ones(1)
    return (pace > CUT_PACE * np.median(pace))[np.searchsorted(chord_onsets, onsets)]


def _may_be_hidden(pitch: int, chord: np.ndarray) -> bool:
    return bool(np.isin(np.abs(pitch - chord), PARTIALS).any())
