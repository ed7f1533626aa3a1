"""Between a page and its picture on a screen, in which the lines may have been moved apart.

A mark moves with the line that it was written at, and keeps its shape. Only one that reaches from a line to another is
stretched between them.
"""

from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ....follower.layout.geometry import Box
from ....follower.layout.spreading import PageSize, Slice
from ....offline.pencil.marks import PencilMark
from ....offline.pencil.shapes import Shape, shape_of

OVERHANG = 3  # staff spaces by which a mark may reach towards another line, and not go with it
INSIDE = 0.001  # of a page: a height that stands for a slice is this far from its edges
UNMOVED = Slice(0, 1, 0, 1, 0)


class Paper(NamedTuple):
    """A page as one screen showed it. What was written on it can be placed later, whatever is shown by then."""

    key: str  # of its score
    page: int  # in that score's own file
    turns: int
    width: int  # pixels, as are the rest
    size: PageSize
    space: float  # between two staff lines
    shown: Box  # what can be seen and written on, from the picture's top left

    def within(self, pixels: np.ndarray) -> np.ndarray:
        left, top, width, height = self.shown
        return pixels.clip((left, top), (left + width, top + height))

    def lines_at(self, pixels: np.ndarray) -> tuple[float, float]:
        """Those that a mark through these pixels goes with."""
        x = float(pixels[:, 0].mean()) / self.width
        top, bottom = float(pixels[:, 1].min()), float(pixels[:, 1].max())
        overhang = OVERHANG * self.space
        upper, lower = self._line_at(x, top + overhang), self._line_at(x, bottom - overhang)
        if bottom - top - (_drop(self.size, x, lower) - _drop(self.size, x, upper)) > 2 * overhang and upper < lower:
            return upper, lower
        middle = self._line_at(x, (top + bottom) / 2)
        return middle, middle

    def places(self, pixels: np.ndarray, lines: tuple[float, float]) -> np.ndarray:
        """The inverse of `pixels_of`."""
        across = pixels[:, 0] / self.width
        return np.stack([across, (pixels[:, 1] - _drops(self.size, across, pixels[:, 1], lines)) / self.size.height], 1)

    def _line_at(self, x: float, row: float) -> float:
        slices = _slices_at(self.size, x)
        begins = [part.top * self.size.height + (above.drop + part.drop) / 2 for above, part in pairwise(slices)]
        part = slices[bisect_right(begins, row)]
        return min(max((row - part.drop) / self.size.height, part.top + INSIDE), part.bottom - INSIDE)


def pixels_of(mark: PencilMark, width: int, size: PageSize) -> np.ndarray:
    places = mark.places
    pixels = places * (width, size.height)
    if size.slices:
        pixels[:, 1] += _drops(size, places[:, 0], places[:, 1], mark.lines)
    return pixels


def shape_on(mark: PencilMark, width: int, size: PageSize) -> Shape:
    return shape_of(mark, pixels_of(mark, width, size), width, size.height)


def _drops(size: PageSize, across: np.ndarray, down: np.ndarray, lines: tuple[float, float]) -> np.ndarray:
    """For each point of a mark: from its upper line's at its top, to its lower line's at its foot."""
    x = float(across.mean())
    return np.interp(down, (down.min(), down.max()), [_drop(size, x, line) for line in lines])


def _drop(size: PageSize, x: float, line: float) -> int:
    slices = _slices_at(size, x)
    return max((part for part in slices if part.top <= line), default=slices[0]).drop


def _slices_at(size: PageSize, x: float) -> list[Slice]:
    return [part for part in size.slices if part.left <= x <= part.right] or [UNMOVED]
