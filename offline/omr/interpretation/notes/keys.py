"""Key signatures. Each is printed on every staff of every line, so they are read together, by a Viterbi search."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from .....models.detector.symbols import Kind, Trait, of_kind
from .....models.notation import KEY_ACCIDENTALS, KEYS, LETTERS
from ...leaf import Line, steps_above_middle
from .clefs import Clefs, opens_with_clef
from .staves import ranks_of

# Costs are in accidentals' worth of evidence.
CHANGE_AT_LINE_START = 2.6
CHANGE_WHERE_EXPECTED = 0.5  # on a line that opens with a time signature
CHANGE_WITHIN_LINE = 1.0
MOST_MISFIT_WITHIN_LINE = 0.8  # for each accidental seen, over that of the best key
UNSEEN = 0.7  # an accidental of the key that the detector missed
SEEN_GAIN = 1.4  # on an accidental's confidence, up to 1
LEAST_IN_MID_BAR = 2  # accidentals of a signature that follows no barline

# A staff has a key of its own where, in the mean over some signatures, that fits cleanly and the common one does not.
LEAST_OWN_SIGNATURES = 2
CLEAN = 0.4
LEAST_OWN_GAIN = 0.6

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
NO_EVIDENCE = np.zeros(len(KEYS))


class Key(NamedTuple):
    x: float  # from which it holds
    sharps: int  # flats if negative


@dataclass
class Signature:
    """Where a key signature may stand, and what was seen there."""

    x: float
    misfits: dict[int, np.ndarray]  # by the staff's rank, for each of KEYS
    change_cost: float

    @property
    def piano(self) -> np.ndarray:
        """The misfit of each key, if all the piano's staves have it."""
        return sum((misfit for rank, misfit in self.misfits.items() if rank >= 0), NO_EVIDENCE)


def read_keys(lines: list[Line], clefs: list[list[Clefs]]) -> list[list[list[Key]]]:
    """For each line and staff, its keys from left to right. The first holds from its start."""
    by_line = [_signatures(line, line_clefs) for line, line_clefs in zip(lines, clefs)]
    _excuse_omitted(lines, [signatures[0] for signatures in by_line])
    signatures = [signature for signatures in by_line for signature in signatures]
    common = _viterbi(signatures, [signature.piano for signature in signatures])
    ranks = {rank for signature in signatures for rank in signature.misfits}
    keys = {rank: KEYS[_own_keys(signatures, rank, common)].tolist() for rank in ranks}
    found = []
    first = 0
    for line, in_line in zip(lines, by_line):
        rows = list(enumerate(in_line, first))
        found.append([[Key(signature.x, keys[rank][row]) for row, signature in rows] for rank in ranks_of(line)])
        first += len(in_line)
    return found


def _viterbi(signatures: list[Signature], misfits: list[np.ndarray]) -> np.ndarray:
    """The row of KEYS at each signature, for which misfits and changes of key cost least."""
    costs = np.zeros(len(KEYS))
    origins = []
    for signature, misfit in zip(signatures, misfits):
        changed = costs.min() + signature.change_cost
        origins.append(np.where(costs <= changed, np.arange(len(KEYS)), costs.argmin()))
        costs = np.minimum(costs, changed) + misfit
    back_trace = [int(costs.argmin())]
    for origin in reversed(origins[1:]):
        back_trace.append(int(origin[back_trace[-1]]))
    return np.array(back_trace[::-1])


def _own_keys(signatures: list[Signature], rank: int, common: np.ndarray) -> np.ndarray:
    """One staff's keys: the common ones, but where it clearly and steadily has another."""
    misfits = [signature.misfits.get(rank, NO_EVIDENCE) for signature in signatures]
    own = _viterbi(signatures, misfits)
    keys = common.copy()
    for differs, run in groupby(range(len(own)), lambda row: own[row] != common[row]):
        rows = list(run)
        seen = [row for row in rows if misfits[row].any()]
        if differs and len(seen) >= min(LEAST_OWN_SIGNATURES, len(own)):
            misfit = np.mean([misfits[row][own[row]] for row in seen])
            if misfit < CLEAN and np.mean([misfits[row][common[row]] for row in seen]) > LEAST_OWN_GAIN + misfit:
                keys[rows] = own[rows]
    return keys


def _excuse_omitted(lines: list[Line], openings: list[Signature]) -> None:
    """Where a piece prints its key on the first line only, the bare lines after it say nothing of the key."""
    may_omit = False
    for line, opening in zip(lines, openings):
        is_bare = KEYS[opening.piano.argmin()] == 0
        if is_bare and (not opens_with_clef(line) or (may_omit and not _opens_with_meter(line))):
            opening.misfits = dict.fromkeys(opening.misfits, NO_EVIDENCE)
        else:
            may_omit = _opens_with_meter(line) and not is_bare


def _opens_with_meter(line: Line) -> bool:
    meters = of_kind(line.symbols, Kind.METER)
    opening = meters["x"] < line.left + METER_REACH * line.space
    return bool((opening & (meters["confidence"] > LEAST_METER_CONFIDENCE)).any())


def _signatures(line: Line, clefs: list[Clefs]) -> list[Signature]:
    """The one at the line's start, and any change of key within it."""
    space = line.space
    start = float(line.left)
    opening, *later = _runs_of_accidentals(line, start + CLEF_WIDTH * space)
    change_cost = CHANGE_WHERE_EXPECTED if _opens_with_meter(line) else CHANGE_AT_LINE_START
    found = [Signature(-np.inf, _misfits(line, clefs, start, opening[-1]), change_cost)]

    barlines = of_kind(line.symbols, Kind.BARLINE, Kind.HEAVY_BARLINE)["x"]
    for run in later:
        after_barline = (np.abs(run[0] - barlines - AFTER_BARLINE * space) < AFTER_BARLINE_SLACK * space).any()
        if len(run) >= (len(line.piano) if after_barline else LEAST_IN_MID_BAR):
            misfits = _misfits(line, clefs, run[0], run[-1])
            most = MOST_MISFIT_WITHIN_LINE * len(run) / len(line.piano)
            capped = {rank: np.minimum(misfit, misfit.min() + most) for rank, misfit in misfits.items()}
            found.append(Signature(float(run[0]), capped, CHANGE_WITHIN_LINE))
    return found


def _runs_of_accidentals(line: Line, clef_end: float) -> list[np.ndarray]:
    """The x of the key signatures' accidentals, split at wide breaks. The first run begins with `clef_end` itself."""
    signs = of_kind(line.symbols, Kind.SHARP, Kind.NATURAL)
    xs = signs["x"][signs["confidence"] * signs["traits"][:, Trait.IN_KEY] > LEAST_IN_KEY]
    xs = np.append(clef_end, xs[xs > clef_end])
    return np.split(xs, np.flatnonzero(np.diff(xs) > LONGEST_BREAK * line.space) + 1)


def _misfits(line: Line, clefs: list[Clefs], left: float, right: float) -> dict[int, np.ndarray]:
    """For each staff's rank, how many accidentals would have to be misread for each key to be the printed one."""
    misfits = {}
    for staff, rank in enumerate(ranks_of(line)):
        seen = _seen(line, staff, clefs[staff], left, right)
        by_letter = np.where(PRINTED, UNSEEN * (1 - seen), seen).sum((1, 2))
        by_count = np.abs(PRINTED.sum(2) - seen.sum(1)).sum(1)  # still right when the clef was misread
        is_ossia = line.staves["left"][staff] > left + METER_REACH * line.space
        misfits[rank] = NO_EVIDENCE if is_ossia else (by_letter + by_count) / 2
    return misfits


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
