"""When each score note is expected, given the notes round it that have been paired with played ones."""

from typing import NamedTuple

import numpy as np

from ....models.sheet import Table

SAME_ONSET = 0.002  # the score's seconds
SPREAD_SHARE = 0.1  # of the time between the paired chords before and after
# In seconds.
LEAST_SPREAD = 0.07
MOST_SPREAD = 0.3
REPEATED = 0.45  # a key that is struck again so soon may belong to a trill
LANDMARK_GAP = 2.5


class Prediction(NamedTuple):
    """For each score note, in the performance's seconds."""

    expected: np.ndarray
    spread: np.ndarray  # how loose that is


def chords_of(notes: Table) -> np.ndarray:
    """Each note's chord, counted from 0."""
    return np.cumsum(np.diff(notes["onset"], prepend=notes["onset"][0]) > SAME_ONSET)


def predict(score: Table, chords: np.ndarray, partners: np.ndarray, times: np.ndarray) -> Prediction:
    """Each score note's time, from the others of its chord or else from the chords around.

    `chords` and `partners` give each score note's chord and its played note, or -1. `times` are the played notes'.
    """
    onsets = score["onset"]
    paired = np.flatnonzero(partners >= 0)
    if not len(paired):
        return Prediction(expected=onsets.copy(), spread=np.ones(len(score)))
    paired = paired[np.lexsort((times[partners[paired]], chords[paired]))]
    paired_times = times[partners[paired]]
    known_chords, firsts, counts = np.unique(chords[paired], return_index=True, return_counts=True)
    medians = (paired_times[firsts + (counts - 1) // 2] + paired_times[firsts + counts // 2]) / 2
    chord_times = _never_falling(medians)

    after = np.searchsorted(known_chords, chords, "right").clip(max=len(known_chords) - 1)
    before = (np.searchsorted(known_chords, chords) - 1).clip(min=0)
    return Prediction(
        expected=warped(onsets, onsets[paired[firsts]], chord_times),
        spread=np.clip(SPREAD_SHARE * (chord_times[after] - chord_times[before]), LEAST_SPREAD, MOST_SPREAD),
    )


def _never_falling(times: np.ndarray) -> np.ndarray:
    latest_so_far = np.maximum.accumulate(times)
    earliest_to_come = np.minimum.accumulate(times[::-1])[::-1]
    return (latest_so_far + earliest_to_come) / 2


def warped(times: np.ndarray, score_anchors: np.ndarray, played_anchors: np.ndarray) -> np.ndarray:
    """From the score's seconds to the performance's: between the anchors, and beyond them at the overall tempo."""
    pace = np.ptp(played_anchors) / np.ptp(score_anchors) if np.ptp(score_anchors) else 1.0
    beyond = times - times.clip(score_anchors[0], score_anchors[-1])
    return np.maximum(np.interp(times, score_anchors, played_anchors) + pace * beyond, 0)


def repeated_soon(struck: Table) -> np.ndarray:
    """Which played notes are close to another strike of their key."""
    order = np.argsort(struck["pitch"], kind="stable")
    again_soon = (np.diff(struck["pitch"][order]) == 0) & (np.diff(struck["time"][order]) < REPEATED)
    repeated = np.zeros(len(struck), bool)
    repeated[order[:-1][again_soon]] = True
    repeated[order[1:][again_soon]] = True
    return repeated


def landmarks(partners: np.ndarray, struck: Table) -> np.ndarray:
    """`partners` without the notes of trills and tremolos, which may be a turn out, where others are near."""
    times = struck["time"]
    is_landmark = (partners >= 0) & ~repeated_soon(struck)[partners]
    landmark_times = np.r_[-np.inf, np.sort(times[partners[is_landmark]]), np.inf]
    gaps = np.diff(landmark_times)[np.searchsorted(landmark_times, times[partners]) - 1]
    return np.where(is_landmark | (gaps > LANDMARK_GAP), partners, -1)
