"""A mark as smooth curves, on a page of any size."""

from typing import NamedTuple

import numpy as np

from ..lettering.outlines import Contour, lettered
from ..lettering.wrapping import lines_of
from .marks import STROKES, PencilMark, Tool

CORNER = -0.2  # the cosine of a turn that is too sharp to be rounded
DOT = 0.05  # of its width: the length that a stroke of one point is given, since some renderers skip one of none
MIDDLE = 0.34  # ems from the baseline up to the middle of a digit
LEADING = 1.2
RIGHT_EDGE = 0.96  # of the page, at which text is broken
NARROWEST = 10  # ems. Text moves left, rather than be broken into shorter lines


class Shape(NamedTuple):
    """Contours that are stroked with round ends, or filled if `width` is 0."""

    contours: tuple[Contour, ...]
    width: float

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Its least x and y, and its greatest."""
        points = np.concatenate(self.contours)
        return points.min(0) - self.width / 2, points.max(0) + self.width / 2


def shape_of(mark: PencilMark, points: np.ndarray, width: float, height: float) -> Shape:
    """`points` are where the mark's own lie, on a page of this width and height."""
    size = mark.size * height
    if mark.tool in STROKES:
        if len(points) == 1:
            points = points + np.array([(0, 0), (DOT * size, 0)])
        return Shape((_smooth(points),), size)
    ((x, y),) = points
    if mark.tool == Tool.FINGERING:
        lines = [lettered(mark.text, bold=True)]
        x -= lines[0].width * size / 2
    else:
        room = max((RIGHT_EDGE * width - x) / size, NARROWEST)
        lines = [lettered(line) for line in lines_of(mark.text, lambda line: lettered(line).width <= room)]
        x = max(min(x, RIGHT_EDGE * width - size * max(line.width for line in lines)), 0)
    contours = tuple(
        (contour + np.array([0, MIDDLE + LEADING * row])) * size + (x, y)
        for row, line in enumerate(lines)
        for contour in line.contours
    )
    return Shape(contours or (np.array([[x, y]] * 4),), 0)


def _smooth(points: np.ndarray) -> Contour:
    """Parabolas from the middle of each step to the middle of the next, which hide a hand's tremor."""
    steps = np.diff(points, axis=0)
    lengths = np.hypot(*steps.T)
    sharp = (steps[:-1] * steps[1:]).sum(1) < CORNER * lengths[:-1] * lengths[1:]
    points = np.repeat(points, [2, *(1 + sharp), 2], axis=0)  # the curve goes through a point that is doubled
    middles = (points[:-1] + points[1:]) / 2
    handles = points[1:-1]
    curves = np.stack([(middles[:-1] + 2 * handles) / 3, (middles[1:] + 2 * handles) / 3, middles[1:]], 1)
    return np.concatenate([middles[:1], curves.reshape(-1, 2)])
