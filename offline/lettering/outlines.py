"""The outlines of a line of text in any script. Every screen and the exports draw these, so they all look alike."""

# pyright: reportAttributeAccessIssue=false
# (uharfbuzz has no stubs)

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import uharfbuzz
from fontTools.pens.basePen import BasePen

from .runs import runs_in
from .typefaces import shaping_font, weighted

Contour = np.ndarray  # rows of x and y: its start, and then the three points of each cubic curve


class Line(NamedTuple):
    """In ems, from the left of its baseline, with y downwards."""

    contours: tuple[Contour, ...]
    width: float


@lru_cache(2048)
def lettered(text: str, *, bold: bool = False) -> Line:
    contours = []
    width = 0.0
    for run in runs_in(text):
        name = weighted(run.font, bold=bold)
        font = shaping_font(name)
        letters = uharfbuzz.Buffer()
        letters.add_str(run.text)
        letters.direction = "rtl" if run.backwards else "ltr"
        letters.guess_segment_properties()
        uharfbuzz.shape(font, letters)
        em = font.face.upem
        for glyph, place in zip(letters.glyph_infos, letters.glyph_positions or ()):
            origin = (width + place.x_offset / em, -place.y_offset / em)
            contours += [contour + origin for contour in _outline(name, glyph.codepoint)]
            width += place.x_advance / em
    return Line(tuple(contours), width)


def svg_path(contours: Iterable[Contour]) -> str:
    """Its data, to a tenth of a unit."""
    return "".join(("M%.1f %.1fC" + "%.1f %.1f " * (len(part) - 1)) % tuple(part.ravel().tolist()) for part in contours)


class _Tracer(BasePen):
    def __init__(self) -> None:
        super().__init__()
        self.contours: list[list[tuple[float, float]]] = []

    def _moveTo(self, pt: tuple[float, float]) -> None:
        self.contours.append([pt])

    def _lineTo(self, pt: tuple[float, float]) -> None:
        self._curveToOne(self.contours[-1][-1], pt, pt)

    def _curveToOne(self, pt1: tuple[float, float], pt2: tuple[float, float], pt3: tuple[float, float]) -> None:
        self.contours[-1] += [pt1, pt2, pt3]


@lru_cache(2048)
def _outline(name: str, glyph: int) -> list[Contour]:
    font = shaping_font(name)
    tracer = _Tracer()
    font.draw_glyph_with_pen(glyph, tracer)
    return [np.array(contour) * (1, -1) / font.face.upem for contour in tracer.contours if len(contour) > 1]
