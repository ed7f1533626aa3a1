"""A page's marks as curves in its picture, which are what the window and the tablet both draw."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from ....follower.layout.geometry import Box
from ....follower.layout.spreading import PageSize
from ....offline.lettering.outlines import svg_path
from ....offline.pencil.marks import PencilMark, Tool
from .nibs import shown_colour
from .paper import Paper, shape_on

KEPT_FIGURES = 6000  # so that one more stroke on a full page is all that is worked out
TOKEN_BYTES = 12


class Figure(NamedTuple):
    colour: str
    width: float  # of a stroke, or 0 for what is filled
    outline: str  # as an SVG path's data
    bounds: tuple[float, float, float, float]  # left, top, right and bottom


@dataclass(frozen=True, eq=False)
class Ink:
    """It is equal only to itself, so that a snapshot is compared at once however much is written.

    Any thread may use it. The highlighter's marks are drawn apart from the others, since they blend with the page.
    """

    marks: tuple[PencilMark, ...]
    width: int
    size: PageSize
    night: bool
    lasting: bool = True  # or else it is being written, and will be another in a moment

    @cached_property
    def token(self) -> str:
        """The same for the same picture."""
        digest = hashlib.blake2b(repr((self.width, self.size, self.night)).encode(), digest_size=TOKEN_BYTES)
        for mark in self.marks:
            digest.update(mark.id.encode() + mark.points)
        return digest.hexdigest()

    def bounds(self, *, highlights: bool) -> Box | None:
        """In the page's picture. None if there is nothing to draw."""
        if not (figures := self.figures[highlights]):
            return None
        lefts, tops, rights, bottoms = zip(*(figure.bounds for figure in figures))
        left, top = math.floor(max(min(lefts), 0)), math.floor(max(min(tops), 0))
        right, bottom = math.ceil(min(max(rights), self.width)), math.ceil(min(max(bottoms), self.size.spread))
        return Box(left, top, right - left, bottom - top) if left < right and top < bottom else None

    def svg(self, *, highlights: bool, box: Box) -> str:
        """Of a part of the page's picture. It holds only numbers and colours: a text is there as its outlines."""
        paths = "".join(map(_path, self.figures[highlights]))
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{box.width}" height="{box.height}">'
            f'<g transform="translate({-box.left} {-box.top})" fill="none" stroke-linecap="round" '
            f'stroke-linejoin="round">{paths}</g></svg>'
        )

    @cached_property
    def figures(self) -> dict[bool, list[Figure]]:
        """By whether they are the highlighter's."""
        figure_of = _kept_figure if self.lasting else _figure
        figures: dict[bool, list[Figure]] = {True: [], False: []}
        for mark in self.marks:
            figures[mark.tool == Tool.HIGHLIGHTER].append(figure_of(mark, self.width, self.size, self.night))
        return figures


class Layer(NamedTuple):
    """Lies over one or more bands of a page."""

    paper: Paper
    left: int  # of the page's picture, in the room for music
    top: int
    ink: Ink | None

    @property
    def shown(self) -> Box:
        """In the room for music."""
        left, top, width, height = self.paper.shown
        return Box(self.left + left, self.top + top, width, height)


def layer_under(layers: Sequence[Layer], pixel: tuple[int, int]) -> Layer | None:
    return next((layer for layer in layers if layer.shown.holds(*pixel)), None)


def _figure(mark: PencilMark, width: int, size: PageSize, night: bool) -> Figure:
    shape = shape_on(mark, width, size)
    colour = shown_colour(mark.tool, mark.colour, night=night)
    (left, top), (right, bottom) = (corner.tolist() for corner in shape.bounds())
    return Figure(colour, round(shape.width, 2), svg_path(shape.contours), (left, top, right, bottom))


def _path(figure: Figure) -> str:
    colour, width, outline, _ = figure
    paint = f'stroke="{colour}" stroke-width="{width}"' if width else f'fill="{colour}"'
    return f'<path {paint} d="{outline}"/>'


_kept_figure = lru_cache(KEPT_FIGURES)(_figure)
