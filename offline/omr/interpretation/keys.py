"""Key signatures. Each is printed on every staff of every line, so they are read together, by a Viterbi search."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....models.detector.symbols import Kind, Trait, of_kind
from ....models.notation import KEY_ACCIDENTALS, KEYS, LETTERS
from ..leaf import Line, steps_above_middle
from .clefs import Clefs

# Costs are in accidentals' worth of evidence.
CHANGE_AT_LINE_START = 2.6
CHANGE_WHERE_EXPECTED = 0.5  # on a line that opens with a time signature
CHANGE_WITHIN_LINE = 1.0
MOST_MISFIT_WITHIN_LINE = 0.8  # for each accidental seen, over that of the best key
UNSEEN = 0.7  # an accidental of the key that the detector missed
SEEN_GAIN = 1.4  # on an accidental's confidence, up to 1

LEAST_IN_KEY = 0.3  # the confidence that a sign is an accidental of a key signature
LEAST_METER_CONFIDENCE = 0.4

# In staff spaces.
CLEF_WIDTH = 3
LONGEST_BREAK = 4  # between the accidentals of one signature
METER_REACH = 16  # from the line's start
AFTER_BARLINE = 2  # where a change of key begins
AFTER_BARLINE_SLACK = 4

# (KEYS, sharps then flats, LETTERS)
PRINTED = np.stack([KEY_ACCIDENTALS > 0, KEY_ACCIDENTALS < 0], 1)


class Key(NamedTuple):
    x: float  # from which it holds
    sharps: int  # flats if negative


@dataclass
class Signature:
    """Where a key signature may stand, and what was seen there."""

    x: float
    misfit: np.ndarray  # for each of KEYS
    change_cost: float


def read_keys(lines: list[Line], clefs: list[list[Clefs]]) -> list[list[Key]]:
    """Each line's keys, from left to right. The first holds from its start."""
    by_line = [_signatures(line, line_clefs) for line, line_clefs in zip(lines, clefs)]
    sharps = iter(_viterbi([signature for signatures in by_line for signature in signatures]))
    return [[Key(signature.x, next(sharps)) for signature in signatures] for signatures in by_line]


def _viterbi(signatures: list[Signature]) -> list[int]:
    """The sharps at each signature, for which misfits and changes of key cost least."""
    costs = np.zeros(len(KEYS))
    origins = []
    for signature in signatures:
        changed = costs.min() + signature.change_cost
        origins.append(np.where(costs <= changed, np.arange(len(KEYS)), costs.argmin()))
        costs = np.minimum(costs, changed) + signature.misfit
    back_trace = [int(costs.argmin())]
    for origin in reversed(origins[1:]):
        back_trace.append(int(origin[back_trace[-1]]))
    return KEYS[back_trace[::-1]].tolist()


def _signatures(line: Line, clefs: list[Clefs]) -> list[Signature]:
    """The one at the line's start, and any change of key within it."""
    space = line.space
    start = float(line.left)
    opening, *later = _runs_of_accidentals(line, start + CLEF_WIDTH * space)
    meters = of_kind(line.symbols, Kind.METER)
    new_piece = ((meters["x"] < start + METER_REACH * space) & (meters["confidence"] > LEAST_METER_CONFIDENCE)).any()
    change_cost = CHANGE_WHERE_EXPECTED if new_piece else CHANGE_AT_LINE_START
    found = [Signature(-np.inf, _misfit(line, clefs, start, opening[-1]), change_cost)]

    barlines = of_kind(line.symbols, Kind.BARLINE, Kind.HEAVY_BARLINE)["x"]
    for run in later:
        after_barline = (np.abs(run[0] - barlines - AFTER_BARLINE * space) < AFTER_BARLINE_SLACK * space).any()
        if len(run) >= len(line.piano) and after_barline:
            misfit = _misfit(line, clefs, run[0], run[-1])
            misfit = np.minimum(misfit, misfit.min() + MOST_MISFIT_WITHIN_LINE * len(run))
            found.append(Signature(float(run[0]), misfit, CHANGE_WITHIN_LINE))
    return found


def _runs_of_accidentals(line: Line, clef_end: float) -> list[np.ndarray]:
    """The x of the key signatures' accidentals, split at wide breaks. The first run begins with `clef_end` itself."""
    signs = of_kind(line.symbols, Kind.SHARP, Kind.NATURAL)
    xs = signs["x"][signs["confidence"] * signs["traits"][:, Trait.IN_KEY] > LEAST_IN_KEY]
    xs = np.append(clef_end, xs[xs > clef_end])
    return np.split(xs, np.flatnonzero(np.diff(xs) > LONGEST_BREAK * line.space) + 1)


def _misfit(line: Line, clefs: list[Clefs], left: float, right: float) -> np.ndarray:
    """How many accidentals would have to be misread for each key to be the printed one."""
    misfit = np.zeros(len(KEYS))
    for staff in line.piano:
        seen = _seen(line, staff, clefs[staff], left, right)
        by_letter = np.where(PRINTED, UNSEEN * (1 - seen), seen).sum((1, 2))
        by_count = np.abs(PRINTED.sum(2) - seen.sum(1)).sum(1)  # still right when the clef was misread
        misfit += (by_letter + by_count) / 2
    return misfit


def _seen(line: Line, staff: int, clefs: Clefs, left: float, right: float) -> np.ndarray:
    """The confidence in a sharp, and in a flat, on each letter."""
    signs = line.on_staff(staff, Kind.SHARP, Kind.FLAT)
    signs = signs[(signs["x"] >= left - line.space) & (signs["x"] <= right + line.space)]
    steps = np.rint(steps_above_middle(line.staves[staff], signs)).astype(int)
    letters = (steps + clefs.at(signs["x"])) % LETTERS
    is_flat = (signs["kind"] == Kind.FLAT).astype(int)
    confidences = np.minimum(SEEN_GAIN * signs["confidence"] * signs["traits"][:, Trait.IN_KEY], 1)
    seen = np.zeros((2, LETTERS))
    np.maximum.at(seen, (is_flat, letters), confidences)
    return seen
