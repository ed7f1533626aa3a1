"""Which played note is which score note, within one attempt.

The route's pairs say when each score note is to be expected. The notes of each pitch are then paired anew, in order
and against those times, which frees them from the order of the other pitches: hands drift apart, and chords are spread.
"""

from typing import NamedTuple

import numpy as np

from ....models.compiling import compiled
from ....models.performance import PLAYED
from ....models.sheet import Table
from .reference import NONE
from .timing import Prediction, chords_of, landmarks, predict

ROUNDS = 2  # of pairing and predicting again
PAIR = 9.0  # the gain in a pair, over leaving both notes unpaired
TIMING_WEIGHT = 1.6  # on the log of 1 + the square of a note's distance from its expected time, in spreads
DOUBT_WEIGHT = 1.5  # on the log of a played note's certainty
CUE = 2.0  # the loss in pairing a note that need not be played
CANDIDATES = 16  # played notes round its expected time, among which a score note's is sought

STEP = 2  # semitones: a wrong note, or the other note of a trill, is no further from the written one
BRUSH_SECONDS = 0.03
NEIGHBOURS = 10  # notes either side
MOST_LACKING = 0.3  # the share of those that may lack their own, round a wrong note,
MOST_SPARE = 0.1  # and of the played ones that may be extra


class Pairing(NamedTuple):
    """For each score note."""

    partners: np.ndarray  # a row of the STRUCK table, or NONE
    margins: np.ndarray  # by how much the best pairing that treats it otherwise is worse
    prediction: Prediction


def pair(notes: Table, struck: Table, partners: np.ndarray) -> Pairing:
    """`notes` are in playing order, and no two are one key. `partners` are the route's."""
    chords = chords_of(notes)
    margins = np.zeros(len(notes))
    prediction = predict(notes, chords, landmarks(partners, struck), struck["time"])
    for _ in range(ROUNDS):
        partners, margins = _pair_by_pitch(notes, struck, prediction)
        prediction = predict(notes, chords, partners, struck["time"])
    return Pairing(partners, margins, prediction)


def _pair_by_pitch(notes: Table, struck: Table, prediction: Prediction) -> tuple[np.ndarray, np.ndarray]:
    """The best pairing that keeps the notes of each pitch in order, and each score note's margin."""
    written = np.argsort(notes["pitch"], kind="stable")
    played = np.argsort(struck["pitch"], kind="stable")
    pitches = notes["pitch"][written]
    expected = prediction.expected[written]

    # On this clock the pitches come one after another, so that a band along the diagonal holds all their candidates.
    turn = max(struck["time"].max(), expected.max()) - min(struck["time"].min(), expected.min()) + 1
    nearest = np.searchsorted((turn * struck["pitch"] + struck["time"])[played], turn * pitches + expected)
    firsts = np.maximum.accumulate(nearest) - CANDIDATES // 2
    band = firsts[:, None] + np.arange(CANDIDATES)
    candidates = played[band.clip(0, len(played) - 1)]

    misses = (struck["time"][candidates] - expected[:, None]) / prediction.spread[written, None]
    gains = PAIR - TIMING_WEIGHT * np.log1p(misses**2) + DOUBT_WEIGHT * np.log(struck["certainty"])[candidates]
    gains -= CUE * notes["cue"][written, None]
    gains[(band < 0) | (band >= len(played)) | (struck["pitch"][candidates] != pitches[:, None])] = -np.inf

    before = _best_before(gains, firsts)
    after = _best_before(gains[::-1, ::-1].copy(), -firsts[::-1])[::-1, ::-1]
    totals = np.c_[before[:, :-1] + gains + after[:, 1:], (before + after).max(1)]  # the last leaves it unpaired
    chosen = np.c_[candidates, np.full(len(notes), NONE)][np.arange(len(notes)), totals.argmax(1)]
    _, once = np.unique(chosen, return_index=True)  # two notes may tie for a partner

    partners = np.full(len(notes), NONE)
    partners[written[once]] = chosen[once]
    margins = np.zeros(len(notes))
    margins[written] = np.diff(np.sort(totals)[:, -2:])[:, 0]
    return partners, margins


@compiled()
def _best_before(gains: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """[row, k]: the best gain of the earlier rows, among the played notes before that row's candidate k."""
    rows, width = gains.shape
    best = np.zeros((rows, width + 1))
    including = np.zeros(width + 1)
    for row in range(rows - 1):
        including[0] = best[row, 0]
        for k in range(width):
            including[k + 1] = max(including[k], best[row, k + 1], best[row, k] + gains[row, k])
        for k in range(width + 1):
            best[row + 1, k] = including[min(k + firsts[row + 1] - firsts[row], width)]
    return best


def wrong_notes(notes: Table, struck: Table, pairing: Pairing, owners: np.ndarray) -> np.ndarray:
    """For each score note that lacks its own, a spare played note that is near in time and pitch, or NONE.

    Where much is left out or added, nothing says which note a stray one was meant for.
    """
    expected, spread = pairing.prediction
    lacking = (pairing.partners == NONE) & ~notes["cue"]
    spare = spare_notes(struck, pairing.partners) & (owners == NONE)
    rows = np.flatnonzero(spare)
    rows = rows[~_is_brushed(struck[rows], struck[pairing.partners[pairing.partners != NONE]])]
    free = struck[rows]
    partners = np.full(len(notes), NONE)
    for row in np.flatnonzero(lacking & (lacking_share(notes, struck, pairing) <= MOST_LACKING)):
        semitones = np.abs(free["pitch"] - notes["pitch"][row])
        seconds = np.abs(free["time"] - expected[row])
        near = (rows != NONE) & (seconds < spread[row]) & (semitones > 0) & (semitones <= STEP)
        if near.any():
            nearest = np.where(near, semitones + seconds, np.inf).argmin()
            partners[row] = rows[nearest]
            rows[nearest] = NONE
    spare[partners[partners != NONE]] = False
    return np.where(share_around(spare, struck["certainty"] >= PLAYED)[partners] <= MOST_SPARE, partners, NONE)


def spare_notes(struck: Table, partners: np.ndarray) -> np.ndarray:
    """Which notes were surely played, and are no partner."""
    return (struck["certainty"] >= PLAYED) & ~np.isin(np.arange(len(struck)), partners)


def _is_brushed(spare: Table, paired: Table) -> np.ndarray:
    """Which spare notes went down with a right key beside them, under the same finger."""
    paired = np.sort(paired, order="time")
    firsts, stops = (np.searchsorted(paired["time"], spare["time"] + side * BRUSH_SECONDS) for side in (-1, 1))
    together = (paired["pitch"][first:stop] for first, stop in zip(firsts, stops))
    return np.array([(np.abs(keys - pitch) <= STEP).any() for keys, pitch in zip(together, spare["pitch"])], bool)


def lacking_share(notes: Table, struck: Table, pairing: Pairing) -> np.ndarray:
    """Round each score note, the share that have no partner. Those of a hand that is resting do not count."""
    near = struck[nearest_played(struck, pairing)]
    is_paired = pairing.partners != NONE
    is_due = (notes["pitch"] >= near["low"]) & (notes["pitch"] < near["high"]) & ~notes["cue"]
    return share_around(~is_paired, is_paired | is_due)


def nearest_played(struck: Table, pairing: Pairing) -> np.ndarray:
    """For each score note: its partner, or else the first played note from its expected time."""
    following = np.searchsorted(struck["time"], pairing.prediction.expected).clip(max=len(struck) - 1)
    return np.where(pairing.partners != NONE, pairing.partners, following)


def share_around(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean of each value and its NEIGHBOURS."""
    window = np.ones(2 * NEIGHBOURS + 1)
    sums, totals = (np.convolve(each, window)[NEIGHBOURS:-NEIGHBOURS] for each in (values * weights, weights))
    return sums / np.maximum(totals, 1)
