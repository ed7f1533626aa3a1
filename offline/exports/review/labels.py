"""Finding blank paper for labels, so that none touches the print or another label."""

from typing import NamedTuple

import numpy as np
from PIL import Image

INK = 0.8  # of the paper's own brightness
PAPER_QUANTILE = 0.75
CLEARANCE = (4, 2)  # pixels across, and down
SPECK = 2  # pixels of ink that a scan's blank paper may have under a label
SIDEWAYS = 1.5  # how much worse it is for a label to move across than up or down


class Area(NamedTuple):
    """In pixels."""

    left: float
    top: float
    right: float
    bottom: float


class Paper:
    """A page, whose blank parts are given away one by one."""

    def __init__(self, page: Image.Image) -> None:
        grey = np.asarray(page.convert("L"))
        self._taken = (grey < INK * np.quantile(grey[::4, ::4], PAPER_QUANTILE)).astype(np.int32)

    def reserve(self, area: Area) -> None:
        left, top, right, bottom = (max(round(edge), 0) for edge in area)
        self._taken[top : bottom + 1, left : right + 1] = SPECK + 1

    def place(self, width: float, height: float, near: tuple[float, float], within: Area) -> Area | None:
        """Reserve the blank area of this size whose centre is nearest a point, if there is one."""
        left, top, right, bottom = (max(round(edge), 0) for edge in within)
        across, down = int(np.ceil(width)) + 2 * CLEARANCE[0], int(np.ceil(height)) + 2 * CLEARANCE[1]
        sums = np.pad(self._taken[top:bottom, left:right], ((1, 0), (1, 0))).cumsum(0).cumsum(1)
        taken = sums[down:, across:] - sums[:-down, across:] - sums[down:, :-across] + sums[:-down, :-across]
        ys, xs = np.nonzero(taken <= SPECK)
        if not len(xs):
            return None
        xs, ys = xs + left + CLEARANCE[0], ys + top + CLEARANCE[1]
        best = np.hypot(SIDEWAYS * (xs + width / 2 - near[0]), ys + height / 2 - near[1]).argmin()
        area = Area(float(xs[best]), float(ys[best]), xs[best] + width, ys[best] + height)
        self.reserve(area)
        return area
