"""A bar as it is printed, before it has a piece and a number."""

from dataclasses import dataclass

import numpy as np

from ..system import StatedBar, System
from .bars import Marks, closing_of
from .meters import Meter


@dataclass(eq=False)
class PrintedBar:
    """What stands between two barlines."""

    system: System
    left: float  # in fractions of the page
    right: float
    column: int  # the first at or after its start
    marks: Marks  # at its start. At the start of a line, those at the end of the line before too
    closing: float  # the confidence that it ends at a double or heavy barline
    opens_line: bool
    meter: Meter
    # In staff spaces: the room before its first note, and after each but a grace note. Empty in a bar of rests.
    gaps: np.ndarray
    longest_head: int  # a Kind
    rested: int  # the bars that it stands for: more than 1 in a long rest
    stated: StatedBar | None

    @property
    def divided(self) -> float:
        """The confidence that it begins at a double or heavy barline."""
        return closing_of(self.marks)
