"""Which font has a letter: one that our dependencies ship, or else one of the system's."""

# pyright: reportAttributeAccessIssue=false
# (uharfbuzz has no stubs)

import os
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import pymupdf_fonts
import uharfbuzz

from ..files.fonts import bundled_fonts

# A font is named by its path, or by its name in pymupdf_fonts.
REGULAR = "figo"  # FiraGO has the Latin, Greek, Cyrillic, Hebrew, Arabic, Devanagari, Georgian and Thai scripts
BOLD = "figbo"
MUSIC = "music"
SYMBOLS = (MUSIC, "symbol1", "symbol2")
SHIPPED = (REGULAR, BOLD, *SYMBOLS)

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
PREFERRED = ("notosanscjk", "notosans", "pingfang", "hiraginosans", "msyh", "malgun", "nirmala")  # their files' names

shipped_font = cache(pymupdf_fonts.myfont)
_used = [REGULAR, *bundled_fonts("DejaVuSans.ttf"), *SYMBOLS]  # the system's join, so that a word keeps to one font


@cache
def font_with(letter: str) -> str:
    """REGULAR if none has it."""
    if letter.isspace():
        return REGULAR
    font = next((font for font in _candidates() if _has(font, letter)), REGULAR)
    if font not in _used:
        _used.append(font)
    return font


def weighted(font: str, *, bold: bool) -> str:
    """Only our own has a bold weight."""
    return BOLD if bold and font == REGULAR else font


@lru_cache(16)
def shaping_font(font: str) -> uharfbuzz.Font:
    blob = uharfbuzz.Blob(shipped_font(font)) if font in SHIPPED else uharfbuzz.Blob.from_file_path(font)
    return uharfbuzz.Font(uharfbuzz.Face(blob))


def _candidates() -> Iterator[str]:
    yield from _used
    yield from _system_fonts()


def _has(font: str, letter: str) -> bool:
    """As an outline, which a font of coloured pictures lacks."""
    try:
        glyphs = shaping_font(font)
    except uharfbuzz.HarfBuzzError:
        return False
    tables = glyphs.face.table_tags
    return bool(glyphs.get_nominal_glyph(ord(letter))) and not {"CBDT", "sbix", "COLR"}.intersection(tables)


@cache
def _system_fonts() -> list[str]:
    """Plain ones come first, and have the shorter names."""
    folders = [Path(os.path.expanduser(os.path.expandvars(folder))) for folder in FONT_FOLDERS]
    paths = [path for folder in folders for path in folder.rglob("*") if path.suffix.lower() in FONT_FILES]
    names = {path: path.stem.lower().replace(" ", "").removesuffix("-regular") for path in paths}
    paths.sort(key=lambda path: (not names[path].startswith(PREFERRED), len(names[path])))
    return list(map(str, paths))
