"""Octave lines: an 8 and the dashes after it, which raise the staff below them or lower the one above."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .....models.detector.symbols import Kind, Symbols, of_kind
from .....models.notation import OUTER_LINE
from .....models.sheet import CONFIDENT, Hand, Record
from ...leaf import Line, alongside, steps_above_middle
from .staves import hand_of

LEAST_DASH_CONFIDENCE = 0.25
LEAST_CONFIDENCE = 0.3  # in the 8, times that in its surest dashes
LEAST_DASHES = 3  # points of the line

# In staff spaces.
EIGHT_WIDTH = 2
LONGEST_BREAK = 4  # between two points of the line
FIRST_DASH_RISE = 1.5  # above or below the 8
NEXT_DASH_RISE = 0.8  # above or below the point before
SHIFTED_BEFORE = 1.2  # the 8
SHIFTED_AFTER = 0.8  # the line's end

# A line belongs to the staff whose notes it is nearest to. These steps are added where it would lower them:
UNDER_BASS = 2
UNDER_OTHER = 8


class OctaveLine(NamedTuple):
    staff: int
    left: float
    right: float
    shift: int  # 1 for 8va, and -1 for 8vb


def read_octave_lines(lines: Sequence[Line]) -> list[list[OctaveLine]]:
    """For each line of one leaf. An 8 between two of them may be either's."""
    symbols = np.concatenate([line.symbols for line in lines])
    dashes = np.sort(of_kind(symbols, Kind.OCTAVE_LINE), order="x")
    dashes = dashes[dashes["confidence"] > LEAST_DASH_CONFIDENCE]
    found: list[list[OctaveLine]] = [[] for _ in lines]
    for line in lines:
        for eight in of_kind(line.symbols, Kind.OCTAVE):
            own = _dashes_after(eight, dashes, line.space)
            surest = np.sort(own["confidence"])[-LEAST_DASHES:]
            if len(own) < LEAST_DASHES or eight["confidence"] * surest.mean() < LEAST_CONFIDENCE:
                continue
            left = eight["x"] - SHIFTED_BEFORE * line.space
            right = own["x"][-1] + SHIFTED_AFTER * line.space
            cost, row, octave_line = min(_claims(lines, eight, left, right))
            if cost > -np.inf:
                found[row].append(octave_line)
    return found


def octave_shifts(octave_lines: Sequence[OctaveLine], staves: np.ndarray, xs: np.ndarray) -> np.ndarray:
    """The octaves by which each head is raised, given its staff and its x."""
    shifts = np.zeros(len(xs), int)
    for staff, left, right, shift in octave_lines:
        shifts[(staves == staff) & (left < xs) & (xs < right)] = shift
    return shifts


def _dashes_after(eight: Record, dashes: Symbols, space: float) -> Symbols:
    end = eight["x"] + EIGHT_WIDTH * space
    y = eight["y"]
    rows = []
    for row in np.flatnonzero(dashes["x"] > eight["x"]).tolist():
        dash = dashes[row]
        if dash["x"] > end + LONGEST_BREAK * space:
            break
        if abs(dash["y"] - y) < (NEXT_DASH_RISE if rows else FIRST_DASH_RISE) * space:
            end, y = dash["x"], dash["y"]
            rows.append(row)
    return dashes[rows]


def _claims(lines: Sequence[Line], eight: Record, left: float, right: float) -> Iterator[tuple[float, int, OctaveLine]]:
    """Each staff's cost for an octave line, with the row of its line. An 8 within a staff is none: it costs -inf."""
    for row, line in enumerate(lines):
        for index, staff in enumerate(line.staves):
            if not alongside(staff, eight):
                continue
            step = float(steps_above_middle(staff, eight))
            shift = 1 if step > 0 else -1
            heads = line.on_staff(index, Kind.FILLED, Kind.WHOLE)
            heads = heads[(left < heads["x"]) & (heads["x"] < right) & (heads["confidence"] > CONFIDENT)]
            clearance = abs(step) - (shift * steps_above_middle(staff, heads)).max(initial=OUTER_LINE)
            cost = abs(clearance)
            if shift < 0:
                cost += UNDER_BASS if hand_of(line, index) == Hand.LOWER else UNDER_OTHER
            yield cost if abs(step) > OUTER_LINE else -np.inf, row, OctaveLine(index, left, right, shift)
