"""Which played note is which score note.

The follower's hidden Markov model (HMM), which knows missing, extra and wrong notes and any order within a chord,
finds the way through. Then the notes of each pitch are paired again, against the times that their neighbours predict.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...follower.dtw.costs import IMPOSSIBLE, Costs
from ...follower.dtw.shifts import find_shift, unshifted
from ...models.compiling import compiled
from ...models.notation import OCTAVE, position_of
from ...models.performance import PLAYED, Note
from ...models.sheet import COLUMN, HEAD, STAFF_LINE, STRIP, Sheet, Table, gap_of_length, pieces_at
from ..alignment.backtrace import back_trace
from .score import Score
from .timing import Prediction, landmarks, predict

SAME_CHORD = 0.002  # seconds, in the score
SHORTEST = 1e-3  # seconds
NEAR = 6  # chords by which a path may miss either end of a jump
USUAL_GAP = 3.5  # staff spaces after a note
# The pitches are certain here, and the score is already in playing order.
STATED = Costs(
    misread_clef=IMPOSSIBLE,
    misread_key=IMPOSSIBLE,
    hand_memory=0.0,
    late=0.5,
    off_tempo=0.6,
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

ROUNDS = 2  # of pairing and predicting again
SKIP = 4.5  # the cost of leaving a note unpaired
TIMING_WEIGHT = 1.6  # on the log of 1 + the square of a note's distance from its expected time, in spreads
DOUBT_WEIGHT = 1.5  # on the log of a played note's certainty
LOYALTY = 0.5  # the gain in keeping a pair that was a landmark

UNACCOMPANIED = 0.8  # the share of the played notes that are a lead sheet's tune, if it is played alone
LEAST_TUNE_FIT = 0.2
ACCOMPANYING = 0.01  # the certainty given to the rest

WRONG_NOTE_SECONDS = 0.06  # from its expected time, that a wrong note may always be
WRONG_NOTE_SEMITONES = 2

# The played notes, as a table.
STRUCK = np.dtype([("time", "f8"), ("pitch", "i8"), ("certainty", "f8")])


class Matching(NamedTuple):
    """For each score note."""

    partners: np.ndarray  # the played note, or -1
    wrong: np.ndarray  # whether that has another pitch
    expected: np.ndarray  # its time, as its neighbours predict it


def match(score: Table, played: Sequence[Note]) -> Matching:
    """Pair a SCORE_NOTE table, in playing order, with the notes that were played."""
    none_wrong = np.zeros(len(score), bool)
    if not len(played):
        return Matching(partners=np.full(len(score), -1), wrong=none_wrong, expected=score["onset"])
    if score["tune"].all():
        played = _tune_brought_out(score, played)
    struck: Table = np.array([(note.time, note.pitch, note.certainty) for note in played], STRUCK)
    times = struck["time"]
    chords = _chords(score)

    partners = _partners_by_hmm(score, chords, played, struck["pitch"])
    prediction = predict(score, chords, landmarks(partners, times, struck["pitch"]), times)
    if not (partners >= 0).any():
        return Matching(partners, wrong=none_wrong, expected=prediction.expected)
    for _ in range(ROUNDS):
        partners = _partners_by_pitch(score, chords, struck, prediction, landmarks(partners, times, struck["pitch"]))
        prediction = predict(score, chords, partners, times)
    wrong = _pair_wrong_notes(score, struck, prediction, partners)
    return Matching(partners, wrong, prediction.expected)


def bars_played(score: Score, played: Sequence[Note]) -> list[int]:
    """The rows of the bars in playing order, by the written jumps that a performance takes."""
    chords = _chords(score.notes)
    firsts = np.append(chords, chords[-1] + 1)[np.searchsorted(np.sort(score.notes["bar"]), range(len(score.bars) + 1))]
    jumps = score.jumps.copy()
    jumps["source"] = (firsts[jumps["source"] + 1] - 1).clip(min=0)
    jumps["target"] = firsts[jumps["target"]].clip(max=chords[-1])
    columns = back_trace(replace(_as_sheet(score.notes, chords), jumps=jumps), played).columns.tolist()
    order: list[int] = []
    start = 0
    for before, after in pairwise(columns):
        misses = np.abs(jumps["source"] - before) + np.abs(jumps["target"] - after)
        jump = score.jumps[misses.argmin()]
        if 0 < abs(after - before - 0.5) - 0.5 >= 2 * misses.min() <= 4 * NEAR and jump["source"] >= start:
            order += range(start, jump["source"] + 1)
            start = jump["target"]
    fines = [
        bar + 1 for bar in score.fines["source"] if order and bar >= start and firsts[bar + 1] > columns[-1] - NEAR
    ]
    return [*order, *range(start, min(fines, default=len(score.bars)))]


def shift_from(score: Table, played: Sequence[Note]) -> int:
    """The semitones by which a performance sounds above the score."""
    if score["tune"].all():
        return find_shift(_as_lead_sheet(score), played)
    return find_shift(_as_sheet(score, _chords(score)), played, STATED)


def _tune_brought_out(score: Table, played: Sequence[Note]) -> Sequence[Note]:
    """The tune in its printed octave, and any accompaniment as notes that are hardly there."""
    traced = back_trace(_as_lead_sheet(score), played)
    if np.mean(traced.heads >= 0) > UNACCOMPANIED:
        return played
    notes = []
    for note, head, fit in zip(played, traced.heads.tolist(), traced.fit.tolist()):
        if head < 0 or fit < LEAST_TUNE_FIT:
            notes.append(note._replace(certainty=ACCOMPANYING))
        else:
            notes.append(unshifted(note, OCTAVE) if note.pitch == score["pitch"][head] + OCTAVE else note)
    return notes


def _chords(score: Table) -> np.ndarray:
    """Each note's chord, counted from 0."""
    return np.cumsum(np.diff(score["onset"], prepend=score["onset"][0]) > SAME_CHORD)


def _partners_by_hmm(score: Table, chords: np.ndarray, played: Sequence[Note], pitches: np.ndarray) -> np.ndarray:
    """The pairs on the Viterbi path that have the same pitch and keep the score's order."""
    heads = back_trace(_as_sheet(score, chords), played, STATED).heads
    exact = np.flatnonzero((heads >= 0) & (score["pitch"][heads] == pitches))
    in_order = exact[_longest_rising(chords[heads[exact]])]
    partners = np.full(len(score), -1)
    partners[heads[in_order]] = in_order
    return partners


def _partners_by_pitch(
    score: Table, chords: np.ndarray, struck: Table, prediction: Prediction, previous: np.ndarray
) -> np.ndarray:
    """Pair the notes of each pitch anew, against their predicted times."""
    partners = np.full(len(score), -1)
    for pitch in np.unique(score["pitch"]):
        written = np.flatnonzero(score["pitch"] == pitch)
        _, firsts, key_of_note = np.unique(chords[written], return_index=True, return_inverse=True)
        keys = written[firsts]  # a unison is one key
        candidates = np.flatnonzero(struck["pitch"] == pitch)
        pairs = _pair(
            expected=prediction.expected[keys],
            spread=prediction.spread[keys],
            previous=previous[keys],
            candidates=candidates,
            times=struck["time"][candidates],
            certainty=struck["certainty"][candidates],
        )
        partners[written] = pairs[key_of_note]
    return partners


def _pair_wrong_notes(score: Table, struck: Table, prediction: Prediction, partners: np.ndarray) -> np.ndarray:
    """Give unpaired score notes a spare played note that is near in time and pitch, and say which got one."""
    wrong = np.zeros(len(score), bool)
    spare = (struck["certainty"] >= PLAYED) & ~np.isin(np.arange(len(struck)), partners)
    for row in np.flatnonzero(partners < 0):
        semitones = np.abs(struck["pitch"] - score["pitch"][row])
        seconds = np.abs(struck["time"] - prediction.expected[row])
        in_time = seconds < max(prediction.spread[row], WRONG_NOTE_SECONDS)
        near = spare & in_time & (semitones > 0) & (semitones <= WRONG_NOTE_SEMITONES)
        if near.any():
            partners[row] = np.where(near, semitones + seconds, np.inf).argmin()
            wrong[row] = True
            spare[partners[row]] = False
    return wrong


def _as_sheet(score: Table, chords: np.ndarray) -> Sheet:
    """What the follower needs of a Sheet, with a column for each chord."""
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
    return replace(Sheet.unread([]), strips=np.zeros(1, STRIP), heads=heads, columns=columns, pieces=pieces_at([0]))


def _as_lead_sheet(score: Table) -> Sheet:
    return replace(_as_sheet(score, _chords(score)), staves=np.zeros(1, STAFF_LINE))


def _longest_rising(values: np.ndarray) -> np.ndarray:
    """The indices of a longest subsequence that never falls."""
    # For each length, the lowest value on which such a subsequence ends, and its index.
    last_values: list[int] = []
    last_indices: list[int] = []
    predecessors = []
    for index, value in enumerate(values.tolist()):
        length = bisect_right(last_values, value)
        predecessors.append(last_indices[length - 1] if length else -1)
        last_values[length : length + 1] = [value]  # replaces one, or adds one at the end
        last_indices[length : length + 1] = [index]
    chain = last_indices[-1:]
    while chain and predecessors[chain[-1]] >= 0:
        chain.append(predecessors[chain[-1]])
    return np.array(chain[::-1], int)


@compiled()
def _pair(
    expected: np.ndarray,
    spread: np.ndarray,
    previous: np.ndarray,
    candidates: np.ndarray,
    times: np.ndarray,
    certainty: np.ndarray,
) -> np.ndarray:
    """The cheapest pairing of one pitch's score notes with its played notes that keeps both in order.

    The first three arrays are of the score notes, and the others of the played ones. Returns each score note's
    entry in `candidates`, or -1.
    """
    # gains[written, played] is the best gain among the first so many notes of each.
    gains = np.zeros((len(expected) + 1, len(times) + 1), np.float32)
    for written in range(len(expected)):
        for played in range(len(times)):
            miss = (times[played] - expected[written]) / spread[written]
            cost = TIMING_WEIGHT * np.log1p(miss**2) - DOUBT_WEIGHT * np.log(certainty[played])
            gain = 2 * SKIP - cost + LOYALTY * (previous[written] == candidates[played])
            if_paired = gains[written, played] + gain
            gains[written + 1, played + 1] = max(if_paired, gains[written, played + 1], gains[written + 1, played])

    pairs = np.full(len(expected), -1)
    written = len(expected)
    played = len(times)
    while written and played:  # the back-trace
        if gains[written, played] == gains[written, played - 1]:
            played -= 1
        elif gains[written, played] == gains[written - 1, played]:
            written -= 1
        else:
            written -= 1
            played -= 1
            pairs[written] = candidates[played]
    return pairs
