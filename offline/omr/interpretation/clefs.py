"""Clefs and octave lines: what turns a place on a staff into a letter and an octave."""

from dataclasses import dataclass

import numpy as np

from ....models.detector.symbols import Kind, of_kind
from ....models.notation import BASS, MIDDLE_C, TREBLE
from ..leaf import Line, steps_above_middle

MIDDLES: dict[int, int] = {Kind.G_CLEF: TREBLE, Kind.F_CLEF: BASS}


@dataclass
class Clefs:
    """The clefs of one staff, the first holding from its start."""

    xs: list[float]
    middles: list[int]

    def at(self, x: np.ndarray) -> np.ndarray:
        return np.array(self.middles)[np.searchsorted(self.xs, x) - 1]


def read_clefs(lines: list[Line]) -> list[list[Clefs]]:
    """For each line and staff. Where none is seen, the clef of the line before goes on."""
    carried = {0: BASS}  # by the piano's staves, counted from the bottom
    result = []
    for line in lines:
        from_bottom = {int(staff): count for count, staff in enumerate(line.piano[::-1])}
        if len(from_bottom) == 1:
            from_bottom = dict.fromkeys(from_bottom, 1)
        result.append(
            [
                _staff_clefs(line, staff, carried.get(from_bottom.get(staff, -1), TREBLE))
                for staff in range(len(line.staves))
            ]
        )
        carried |= {count: result[-1][staff].middles[-1] for staff, count in from_bottom.items()}
    return result


def _staff_clefs(line: Line, staff: int, carried: int) -> Clefs:
    clefs, signs = Clefs([-np.inf], [carried]), line.on_staff(staff, Kind.G_CLEF, Kind.C_CLEF)
    steps = steps_above_middle(line.staves[staff], signs)
    for sign, step in zip(signs, steps):
        rivals = signs[np.abs(signs["x"] - sign["x"]) < 1.5 * line.space]
        if abs(step) > 5 or sign["confidence"] < max(
            rivals["confidence"].max(), 0.8 if sign["kind"] == Kind.C_CLEF else 0.3
        ):
            continue
        clefs.xs.append(float(sign["x"]))
        clefs.middles.append(MIDDLES.get(int(sign["kind"]), MIDDLE_C - 2 * round(float(step) / 2)))
    return clefs


def octave_shifts(line: Line, staff: int, xs: np.ndarray) -> np.ndarray:
    """1 at each x under an 8va line, -1 over an 8vb line, and 0 elsewhere."""
    shifts, space = np.zeros(len(xs), int), line.space
    dashes = of_kind(line.symbols, Kind.OCTAVE_LINE)
    dashes = dashes[dashes["confidence"] > 0.25]
    eights = line.on_staff(staff, Kind.OCTAVE)
    for eight, step in zip(eights, steps_above_middle(line.staves[staff], eights)):
        end, y, count = eight["x"] + 2 * space, eight["y"], 0
        for dash in dashes[dashes["x"] > eight["x"]]:
            if dash["x"] < end + 4 * space and abs(dash["y"] - y) < (0.8 if count else 1.5) * space:
                end, y, count = dash["x"], dash["y"], count + 1
        if abs(step) > 4 and count * eight["confidence"] > 1.5:
            shifts[(xs > eight["x"] - 1.2 * space) & (xs < end + 0.8 * space)] = np.sign(step)
    return shifts
