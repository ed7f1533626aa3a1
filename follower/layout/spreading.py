"""Moving a page's lines apart, so that they fill a screen that is taller than the page.

The middle of each line keeps its fraction of the height. So a band's edges, which lie between lines, keep theirs.
"""

from typing import NamedTuple

import numpy as np

from ...models.sheet import Sheet


class Slice(NamedTuple):
    """A line with the paper around it, in fractions of the page."""

    left: float
    right: float
    top: float
    bottom: float
    drop: int  # pixels by which it is moved down


class PageSize(NamedTuple):
    page: int
    height: int  # pixels, at which it is rendered
    spread: int  # pixels, once its slices have been moved apart
    slices: tuple[Slice, ...] = ()  # each leaf's, from the top down

    def row_of(self, x: float, y: float) -> int:
        """The row of pixels on which a place comes to lie."""
        drops = [part.drop for part in self._slices_at(x) if part.top <= y]
        return round(y * self.height) + max(drops, default=0)

    def height_at(self, x: float, row: int) -> float:
        """The inverse of `row_of`."""
        drops = [part.drop for part in self._slices_at(x) if part.top * self.spread <= row]
        return (row - max(drops, default=0)) / self.height

    def _slices_at(self, x: float) -> list[Slice]:
        return [part for part in self.slices if part.left <= x <= part.right]


def slices_of(sheet: Sheet, page: int, extra: int) -> tuple[Slice, ...]:
    """For a page that is to be `extra` pixels taller."""
    slices = []
    for leaf in np.flatnonzero(sheet.leaves["page"] == page):
        left, right = sheet.leaves[["left", "right"]][leaf].tolist()
        strips = sheet.strips[sheet.strips["leaf"] == leaf]
        cuts = ((strips["bottom"][:-1] + strips["top"][1:]) / 2).tolist()  # a sign goes with the nearer staff
        middles = ((strips["above"] + strips["below"]) / 2).tolist()
        for top, bottom, middle in zip([0.0, *cuts], [*cuts, 1.0], middles):
            slices.append(Slice(left, right, top, bottom, round(middle * extra)))
    return tuple(slices)
