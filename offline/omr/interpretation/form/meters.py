"""Time signatures."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from .....models.detector.symbols import Kind, Symbols, of_kind
from .....models.notation import OUTER_LINE
from ...leaf import Line, steps_above_middle

UNITS = (1, 2, 4, 8, 16, 32, 64)
MOST_BEATS = 24
LEAST_CONFIDENCE = 0.2

# In staff spaces.
REACH = 2  # from a signature's centre to that of a digit
SAME_DIGIT = 0.8  # within which only the surest digit counts


class Meter(NamedTuple):
    beats: int = 0
    unit: int = 0

    @property
    def quarters(self) -> float:
        """The length of a bar; 0 if the signature is not known."""
        return 4 * self.beats / self.unit if self.unit else 0


LETTERS = {Kind.COMMON_TIME: Meter(4, 4), Kind.CUT_TIME: Meter(2, 2)}


def read_meter(line: Line, x: float) -> Meter:
    """The signature that stands at `x`. Every staff has a vote, for its upper and its lower number apart."""
    beats: Counter[int] = Counter()
    units: Counter[int] = Counter()
    for staff in range(len(line.staves)):
        signs = line.on_staff(staff, Kind.COMMON_TIME, Kind.DIGIT_9)
        signs = signs[(np.abs(signs["x"] - x) < REACH * line.space) & (signs["confidence"] > LEAST_CONFIDENCE)]
        steps = steps_above_middle(line.staves[staff], signs)
        for sign in of_kind(signs[np.abs(steps) < OUTER_LINE], Kind.COMMON_TIME, Kind.CUT_TIME):
            meter = LETTERS[Kind(sign["kind"])]
            beats[meter.beats] += sign["confidence"]
            units[meter.unit] += sign["confidence"]
        for votes, side in ((beats, 1), (units, -1)):
            number, confidence = read_number(signs[(side * steps > 0) & (side * steps < OUTER_LINE)], line.space)
            votes[number] += confidence  # pyright: ignore[reportArgumentType]
    count = next((number for number, _ in beats.most_common() if 0 < number <= MOST_BEATS), 0)
    unit = next((number for number, _ in units.most_common() if number in UNITS), 0)
    return Meter(count, unit) if count and unit else Meter()


def read_number(symbols: Symbols, space: float) -> tuple[int, float]:
    """The number that a row of a time signature's digits spells, and the confidence in it; or zeros."""
    digits = of_kind(symbols, Kind.DIGIT_0, Kind.DIGIT_9)
    rivals = np.abs(digits["x"][:, None] - digits["x"]) < SAME_DIGIT * space
    digits = digits[digits["confidence"] >= (rivals * digits["confidence"]).max(1, initial=0)]
    if not len(digits):
        return 0, 0.0
    return int("".join(str(kind - Kind.DIGIT_0) for kind in digits["kind"].tolist())), float(digits["confidence"].min())
