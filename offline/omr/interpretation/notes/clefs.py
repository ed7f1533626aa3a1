"""Clefs: what turns a step on a staff into a position."""

from dataclasses import dataclass

import numpy as np

from .....models.detector.symbols import Kind, of_kind
from .....models.notation import BASS, LETTERS, MIDDLE_C, TREBLE
from .....models.sheet import Record
from ...leaf import Line, steps_above_middle
from .staves import ranks_of

MIDDLES: dict[int, int] = {Kind.G_CLEF: TREBLE, Kind.F_CLEF: BASS}
LEAST_CONFIDENCE = 0.3
LEAST_C_CLEF_CONFIDENCE = 0.8
FARTHEST_CLEF = 5  # steps from the middle line
SAME_CLEF = 1.5  # staff spaces within which only the surest clef counts
OPENING_CLEF = 6  # staff spaces from a line's start
LEAST_OCTAVE_CONFIDENCE = 0.7  # in the 8 of an octave clef. A bar number over a clef can look a little like one
OCTAVE_STEPS = (3, 12)  # from the middle line, between which that 8 stands


@dataclass
class Clefs:
    """The clefs of one staff, the first holding from its start."""

    xs: list[float]
    middles: list[int]  # the position of the middle line

    def at(self, x: np.ndarray) -> np.ndarray:
        return np.array(self.middles)[np.searchsorted(self.xs, x) - 1]


def read_clefs(lines: list[Line]) -> list[list[Clefs]]:
    """For each line and staff. Where none is seen, the clef of the line before goes on."""
    carried = {0: BASS}  # by rank
    result = []
    for line in lines:
        ranks = ranks_of(line)
        line_clefs = [_staff_clefs(line, staff, carried.get(rank, TREBLE)) for staff, rank in enumerate(ranks)]
        carried |= {rank: clefs.middles[-1] for rank, clefs in zip(ranks, line_clefs)}
        result.append(line_clefs)
    return result


def opens_with_clef(line: Line) -> bool:
    """Lead sheets often print the clef and the key on their first line only."""
    clefs = of_kind(line.symbols, Kind.G_CLEF, Kind.C_CLEF)
    first_head = of_kind(line.symbols, Kind.FILLED, Kind.WHOLE)["x"].min(initial=np.inf)
    reach = max(line.left + OPENING_CLEF * line.space, first_head)
    return bool(((clefs["x"] < reach) & (clefs["confidence"] > LEAST_CONFIDENCE)).any())


def _staff_clefs(line: Line, staff: int, opening: int) -> Clefs:
    clefs = Clefs(xs=[-np.inf], middles=[opening])
    signs = line.on_staff(staff, Kind.G_CLEF, Kind.C_CLEF)
    for sign, step in zip(signs, steps_above_middle(line.staves[staff], signs)):
        rivals = signs[np.abs(signs["x"] - sign["x"]) < SAME_CLEF * line.space]
        needed = LEAST_C_CLEF_CONFIDENCE if sign["kind"] == Kind.C_CLEF else LEAST_CONFIDENCE
        if abs(step) > FARTHEST_CLEF or sign["confidence"] < max(rivals["confidence"].max(), needed):
            continue
        nearest_line = 2 * round(float(step) / 2)  # on which a C clef puts middle C
        clefs.xs.append(float(sign["x"]))
        middle = MIDDLES.get(int(sign["kind"]), MIDDLE_C - nearest_line)
        clefs.middles.append(middle + LETTERS * _clef_octave(line, staff, sign))
    return clefs


def _clef_octave(line: Line, staff: int, clef: Record) -> int:
    """1 for a clef with an 8 above it, -1 with one below it, and else 0."""
    eights = line.on_staff(staff, Kind.CLEF_OCTAVE)
    steps = steps_above_middle(line.staves[staff], eights)
    nearest, farthest = OCTAVE_STEPS
    at_clef = np.abs(eights["x"] - clef["x"]) < SAME_CLEF * line.space
    confidences = eights["confidence"] * (at_clef & (np.abs(steps) > nearest) & (np.abs(steps) < farthest))
    return int(np.sign(steps[confidences.argmax()])) if (confidences > LEAST_OCTAVE_CONFIDENCE).any() else 0
