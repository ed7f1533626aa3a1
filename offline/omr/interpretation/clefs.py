"""Clefs and octave lines: what turns a step on a staff into a position, and moves it by an octave."""

from dataclasses import dataclass

import numpy as np

from ....models.detector.symbols import Kind, Symbols, of_kind
from ....models.notation import BASS, MIDDLE_C, OUTER_LINE, TREBLE
from ....models.sheet import Record
from ..leaf import Line, steps_above_middle

MIDDLES: dict[int, int] = {Kind.G_CLEF: TREBLE, Kind.F_CLEF: BASS}
LEAST_CONFIDENCE = 0.3
LEAST_C_CLEF_CONFIDENCE = 0.8
FARTHEST_CLEF = 5  # steps from the middle line
SAME_CLEF = 1.5  # staff spaces within which only the surest clef counts

LEAST_DASH_CONFIDENCE = 0.25
LEAST_DASHES = 1.5  # points of an octave line, times the confidence in its 8
# In staff spaces.
EIGHT_WIDTH = 2
LONGEST_BREAK = 4  # between two points of the line
FIRST_DASH_RISE = 1.5  # above or below the 8
NEXT_DASH_RISE = 0.8  # above or below the point before
SHIFTED_BEFORE = 1.2  # the 8
SHIFTED_AFTER = 0.8  # the line's end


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
        ranks = _ranks(line)
        line_clefs = []
        for staff in range(len(line.staves)):
            opening = carried.get(ranks[staff], TREBLE) if staff in ranks else TREBLE
            line_clefs.append(_staff_clefs(line, staff, opening))
        for staff, rank in ranks.items():
            carried[rank] = line_clefs[staff].middles[-1]
        result.append(line_clefs)
    return result


def _ranks(line: Line) -> dict[int, int]:
    """The piano's staves, each counted from the bottom. A lone staff counts as the upper of two."""
    lowest = 1 if len(line.piano) == 1 else 0
    return {int(staff): rank for rank, staff in enumerate(line.piano[::-1], lowest)}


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
        clefs.middles.append(MIDDLES.get(int(sign["kind"]), MIDDLE_C - nearest_line))
    return clefs


def octave_shifts(line: Line, staff: int, xs: np.ndarray) -> np.ndarray:
    """1 at each x under an 8va line, -1 over an 8vb line, and 0 elsewhere."""
    space = line.space
    shifts = np.zeros(len(xs), int)
    dashes = of_kind(line.symbols, Kind.OCTAVE_LINE)
    dashes = dashes[dashes["confidence"] > LEAST_DASH_CONFIDENCE]
    eights = line.on_staff(staff, Kind.OCTAVE)
    for eight, step in zip(eights, steps_above_middle(line.staves[staff], eights)):
        end, count = _follow_dashes(eight, dashes, space)
        if abs(step) > OUTER_LINE and count * eight["confidence"] > LEAST_DASHES:
            covered = (xs > eight["x"] - SHIFTED_BEFORE * space) & (xs < end + SHIFTED_AFTER * space)
            shifts[covered] = np.sign(step)
    return shifts


def _follow_dashes(eight: Record, dashes: Symbols, space: float) -> tuple[float, int]:
    """The x at which the line after an 8 ends, and how many points it has."""
    end = eight["x"] + EIGHT_WIDTH * space
    y = eight["y"]
    count = 0
    for dash in dashes[dashes["x"] > eight["x"]]:
        rise = NEXT_DASH_RISE if count else FIRST_DASH_RISE
        if dash["x"] < end + LONGEST_BREAK * space and abs(dash["y"] - y) < rise * space:
            end = dash["x"]
            y = dash["y"]
            count += 1
    return end, count
