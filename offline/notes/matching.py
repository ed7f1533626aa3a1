"""Which played note is which score note.

The follower's hidden Markov model, which knows missing, extra and wrong notes and any order within a chord,
finds the way through. Then the notes of each pitch are paired again, against the times that their neighbours predict.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...follower.dtw.costs import IMPOSSIBLE, Costs
from ...follower.dtw.shifts import find_shift
from ...models.compiling import compiled
from ...models.notation import position_of
from ...models.performance import PLAYED, Note
from ...models.sheet import COLUMN, HEAD, PIECE, Sheet, gap_of_length
from ..alignment.backtrace import back_trace

SAME_CHORD = 0.002  # seconds, in the score
SHORTEST = 1e-3  # seconds
USUAL_GAP = 3.5  # staff spaces after a note
# The pitches are certain here, and the score is already in playing order.
STATED = Costs(
    misread_clef=IMPOSSIBLE,
    misread_key=IMPOSSIBLE,
    hand_memory=0.0,
    late=0.5,
    missed=1.7,
    semitone=4.5,
    tone=5.0,
    out_of_range=1.0,
    least_gap=0.5,
    most_gap=50.0,
    leap=22.0,
    leap_forward=-4.0,
    forgetting=0.0,
    beam=32.0,
)
SKIP = 4.5  # the cost of leaving a note unpaired
ROUNDS = 2
REPEATED, LANDMARK_GAP = 0.45, 1.5  # seconds


class Matching(NamedTuple):
    """For each score note."""

    partners: np.ndarray  # the played note, or -1
    wrong: np.ndarray  # whether that has another pitch
    expected: np.ndarray  # its time, as its neighbours predict it


def match(score: np.ndarray, played: Sequence[Note]) -> Matching:
    times = np.array([note.time for note in played], float)
    pitches = np.array([note.pitch for note in played], int)
    certainty = np.array([note.certainty for note in played], float)
    chords = _chords(score)
    if not len(played):
        return Matching(np.full(len(score), -1), np.zeros(len(score), bool), score["onset"])
    heads = back_trace(_as_sheet(score, chords), played, STATED).heads
    rows = np.flatnonzero((heads >= 0) & (score["pitch"][heads] == pitches))
    rows = rows[_longest_rising(chords[heads[rows]])]
    partners = np.full(len(score), -1)
    partners[heads[rows]] = rows
    expected, spread = _predict(score, chords, _landmarks(partners, times, pitches), times)
    for _ in range(ROUNDS if len(rows) else 0):
        previous = _landmarks(partners, times, pitches)
        for pitch in np.unique(score["pitch"]):
            written, struck = np.flatnonzero(score["pitch"] == pitch), np.flatnonzero(pitches == pitch)
            written, twins = np.unique(chords[written], return_index=True)[1], written  # a unison is one key
            firsts = twins[written]
            pairs = _pair(expected[firsts], spread[firsts], previous[firsts], struck, times[struck], certainty[struck])
            partners[twins] = pairs[np.searchsorted(chords[firsts], chords[twins])]
        expected, spread = _predict(score, chords, partners, times)
    wrong = np.zeros(len(score), bool)
    spare = (certainty >= PLAYED) & ~np.isin(np.arange(len(times)), partners)
    for row in np.flatnonzero(partners < 0) if len(rows) else []:
        interval, distance = np.abs(pitches - score["pitch"][row]), np.abs(times - expected[row])
        near = spare & (distance < max(spread[row], 0.06)) & (interval > 0) & (interval <= 2)
        if near.any():
            partners[row], wrong[row] = np.where(near, interval + distance, np.inf).argmin(), True
            spare[partners[row]] = False
    return Matching(partners, wrong, expected)


def shift_from(score: np.ndarray, played: Sequence[Note]) -> int:
    """The semitones by which a transcribed performance sounds above the score."""
    return find_shift(_as_sheet(score, _chords(score)), played, STATED)


def _chords(score: np.ndarray) -> np.ndarray:
    """Each note's chord, counted from 0."""
    return np.cumsum(np.diff(score["onset"], prepend=score["onset"][0]) > SAME_CHORD)


def _landmarks(partners: np.ndarray, times: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    """`partners` without the notes of trills and tremolos, which may be a turn out, where others are near."""
    order = np.lexsort((times, pitches))
    quick = (np.diff(pitches[order]) == 0) & (np.diff(times[order]) < REPEATED)
    alone = np.ones(len(times) + 1, bool)
    alone[order[1:][quick]] = alone[order[:-1][quick]] = alone[-1] = False
    marks = np.r_[-np.inf, np.sort(times[partners[alone[partners]]]), np.inf]
    gaps = np.diff(marks)[np.searchsorted(marks, np.append(times, 0)[partners]) - 1]
    return np.where(alone[partners] | (gaps > LANDMARK_GAP), partners, -1)


def _as_sheet(score: np.ndarray, chords: np.ndarray) -> Sheet:
    heads = np.zeros(len(score), HEAD)
    heads["column"] = chords
    heads["pitch"] = score["pitch"]
    heads["step"] = position_of(score["pitch"])
    heads["confidence"] = 1
    heads["small"] = score["grace"]
    heads["ornament"] = score["ornament"]
    columns = np.zeros(chords[-1] + 1, COLUMN)
    onsets = score["onset"][np.searchsorted(chords, np.arange(len(columns)))]
    lengths = np.maximum(np.diff(onsets, append=score["offset"].max()), SHORTEST)
    columns["gap"] = USUAL_GAP * gap_of_length(lengths / np.median(lengths))  # as if engraved
    return replace(Sheet.unread([]), heads=heads, columns=columns, pieces=np.array([(0, 1)], PIECE))


def _longest_rising(values: np.ndarray) -> np.ndarray:
    """The places of a longest subsequence that never falls."""
    tails, ends, before = [], [], []
    for place, value in enumerate(values.tolist()):
        length = bisect_right(tails, value)
        before.append(ends[length - 1] if length else -1)
        tails[length : length + 1], ends[length : length + 1] = [value], [place]
    chain = ends[-1:]
    while chain and before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return np.array(chain[::-1], int)


def _predict(
    score: np.ndarray, chords: np.ndarray, partners: np.ndarray, times: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each score note's time, from the others of its chord or else from the chords around; and how loose that is."""
    onsets, paired = score["onset"], np.flatnonzero(partners >= 0)
    if not len(paired):
        return onsets.copy(), np.ones(len(score))
    paired = paired[np.lexsort((times[partners[paired]], chords[paired]))]
    known, firsts, counts = np.unique(chords[paired], return_index=True, return_counts=True)
    places = onsets[paired[firsts]]
    moments = (times[partners[paired[firsts + (counts - 1) // 2]]] + times[partners[paired[firsts + counts // 2]]]) / 2
    moments = (np.maximum.accumulate(moments) + np.minimum.accumulate(moments[::-1])[::-1]) / 2
    expected = warped(onsets, places, moments)
    after = np.searchsorted(known, chords, "right").clip(max=len(known) - 1)
    before = (np.searchsorted(known, chords) - 1).clip(min=0)
    return expected, np.clip(0.15 * (moments[after] - moments[before]), 0.04, 0.5)


def warped(onsets: np.ndarray, places: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Interpolate between anchors, and go on beyond them at the overall tempo."""
    pace = np.ptp(moments) / np.ptp(places) if np.ptp(places) else 1.0
    return np.maximum(np.interp(onsets, places, moments) + pace * (onsets - onsets.clip(places[0], places[-1])), 0)


@compiled()
def _pair(
    expected: np.ndarray,
    spread: np.ndarray,
    previous: np.ndarray,
    struck: np.ndarray,
    times: np.ndarray,
    certainty: np.ndarray,
) -> np.ndarray:
    """The cheapest pairing of one pitch's score notes with its played notes that keeps both in order."""
    gains = np.zeros((len(expected) + 1, len(times) + 1), np.float32)
    for row in range(len(expected)):
        for column in range(len(times)):
            miss = (times[column] - expected[row]) / spread[row]
            cost = 1.6 * np.log1p(miss**2) - 1.5 * np.log(certainty[column])
            gain = 2 * SKIP - cost + 0.5 * (previous[row] == struck[column])
            gains[row + 1, column + 1] = max(gains[row, column] + gain, gains[row, column + 1], gains[row + 1, column])
    pairs, row, column = np.full(len(expected), -1), len(expected), len(times)
    while row and column:
        if gains[row, column] == gains[row, column - 1]:
            column -= 1
        elif gains[row, column] == gains[row - 1, column]:
            row -= 1
        else:
            row, column = row - 1, column - 1
            pairs[row] = struck[column]
    return pairs
