"""The outlines of a line of text in any script. Every screen and the export draw these, so they all look alike."""

# pyright: reportAttributeAccessIssue=false
# (uharfbuzz has no stubs)

import os
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pymupdf_fonts
import uharfbuzz
from fontTools.pens.basePen import BasePen

from ..files.fonts import bundled_fonts
from ..files.runs import BOLD, PREFERRED, REGULAR, runs_in

Contour = np.ndarray  # rows of x and y: its start, and then the three points of each cubic curve
SYMBOLS = ("music", "symbol1", "symbol2")
FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "%WINDIR%/Fonts",
    "%LOCALAPPDATA%/Microsoft/Windows/Fonts",
)
FONT_FILES = (".ttf", ".otf", ".ttc")


class Line(NamedTuple):
    """In ems, from the left of its baseline, with y downwards."""

    contours: tuple[Contour, ...]
    width: float


@lru_cache(2048)
def lettered(text: str, *, bold: bool = False) -> Line:
    contours = []
    width = 0.0
    for run in runs_in(text, _font_with):
        name = BOLD if bold and run.font == REGULAR else run.font
        font = _font(name)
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
    font = _font(name)
    tracer = _Tracer()
    font.draw_glyph_with_pen(glyph, tracer)
    return [np.array(contour) * (1, -1) / font.face.upem for contour in tracer.contours if len(contour) > 1]


@lru_cache(16)
def _font(name: str) -> uharfbuzz.Font:
    own = name in (REGULAR, BOLD, *SYMBOLS)
    blob = uharfbuzz.Blob(pymupdf_fonts.myfont(name)) if own else uharfbuzz.Blob.from_file_path(name)
    return uharfbuzz.Font(uharfbuzz.Face(blob))


_found = [REGULAR, *bundled_fonts("DejaVuSans.ttf"), *SYMBOLS]  # the system's fonts join as they are needed


@cache
def _font_with(letter: str) -> str:
    if letter.isspace():
        return REGULAR
    for name in _found:
        if _has(name, letter):
            return name
    for name in _system_fonts():
        if _has(name, letter):
            _found.append(name)
            return name
    return REGULAR


def _has(name: str, letter: str) -> bool:
    """As an outline, which a font of coloured pictures lacks."""
    try:
        glyph = _font(name).get_nominal_glyph(ord(letter))
    except uharfbuzz.HarfBuzzError:
        return False
    return bool(glyph and _outline(name, glyph))


@cache
def _system_fonts() -> list[str]:
    """Plain ones come first, and have the shorter names."""
    folders = [Path(os.path.expanduser(os.path.expandvars(folder))) for folder in FONT_FOLDERS]
    paths = [path for folder in folders for path in folder.rglob("*") if path.suffix.lower() in FONT_FILES]
    names = {path: path.stem.lower().replace(" ", "").removesuffix("-regular") for path in paths}
    return [
        str(path) for path in sorted(paths, key=lambda path: (not names[path].startswith(PREFERRED), len(names[path])))
    ]
