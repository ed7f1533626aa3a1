"""EIFE's last step: the notes that a transcriber missed, and their times by SEBA (Simonetta et al. 2021)."""

import numpy as np

from ...models.sheet import Table
from .matching import Matching
from .recording import Recording
from .timing import warped

CLEAR_RECORDING = 0.97  # where this share of the notes is heard, one that is not was not played
PARTIALS = (12, 19, 24, 28)  # a note this far above another in its chord may be hidden by it
MARGIN = 2  # the score's seconds before the first paired note and after the last, in which others were played
CUT_PACE = 0.2  # of the usual time for a chord: a passage that took less was left out
SHORTEST = 0.03  # seconds


def unheard_rows(notes: Table, matching: Matching) -> np.ndarray:
    """The unmatched notes that were probably played all the same."""
    onsets = notes["onset"]
    paired = matching.partners >= 0
    paired_onsets = onsets[paired]
    inside = (onsets >= paired_onsets[0] - MARGIN) & (onsets <= paired_onsets[-1] + MARGIN)
    had_time = _had_time(onsets, matching.expected)
    rows = np.flatnonzero(~paired & inside & (had_time | np.isin(onsets, paired_onsets)))
    if paired[inside & had_time].mean() < CLEAR_RECORDING:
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


def inferred_times(notes: Table, recording: Recording, matching: Matching) -> tuple[np.ndarray, np.ndarray]:
    """An onset and an offset for every score note, by warping the expected ones to the sound."""
    from . import frames

    expected = matching.expected
    chord_onsets, firsts = np.unique(notes["onset"], return_index=True)
    ends = np.maximum(warped(notes["offset"], chord_onsets, expected[firsts]), expected + SHORTEST)
    time_map, _ = frames.seba(frames.as_performance(notes["pitch"] + recording.shift, expected, ends), recording.sound)
    anchored = np.isin(notes["onset"], notes["onset"][matching.partners >= 0])  # its chord's time is better than SEBA's
    onsets = np.where(anchored, expected, time_map(expected))
    return onsets, np.maximum(time_map(ends), onsets + SHORTEST)
