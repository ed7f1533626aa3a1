"""Text in any script, as pictures. SDL shapes one script in one font, so a line is cut into runs."""

import re
import warnings
from bisect import bisect_left
from contextlib import suppress
from functools import cache, lru_cache
from io import BytesIO
from typing import NamedTuple

import pygame
import pygame.freetype
import pymupdf_fonts
from pygame import Surface

from ....offline.files.fonts import bundled_fonts
from ....offline.files.runs import BOLD, LATIN, PREFERRED, REGULAR, Run, runs_in
from ...screens.theme import Colour

LONGEST = 400  # letters
LAST_NUMBER = re.compile(r" ?\d\S*$")
BLOCK = 128  # letters: neighbours in Unicode are mostly in the same fonts


class Face(NamedTuple):
    size: int  # pixels
    bold: bool = False


@lru_cache(1024)
def lettered(text: str, face: Face, colour: Colour) -> Surface:
    usual = _font(Run("", REGULAR, LATIN, False), face)
    room = face.size // 4  # above and below, for scripts that are taller than ours
    line = Surface((width_of(text, face), usual.get_height() + 2 * room), pygame.SRCALPHA)
    line.fill((*colour, 0))
    left = 0
    for run in runs_of(text):
        font = _font(run._replace(text=""), face)
        if advance := _advance(run, face):
            line.blit(font.render(run.text, True, colour), (left, room + usual.get_ascent() - font.get_ascent()))
            left += advance
    return line


@lru_cache(4096)
def width_of(text: str, face: Face) -> int:
    return sum(_advance(run, face) for run in runs_of(text))


@lru_cache(1024)
def shortened(text: str, face: Face, width: int) -> str:
    """A number at its end stays, because that is often all that tells two names apart."""
    text = text[:LONGEST]
    if width_of(text, face) <= width:
        return text

    number = LAST_NUMBER.search(text)
    tail = number[0] if number and width_of(number[0], face) < width // 2 else ""

    def keeping(letters: int) -> str:
        return f"{text[:letters].rstrip()}…{tail}"

    too_many = bisect_left(
        range(len(text) - len(tail)), True, key=lambda letters: width_of(keeping(letters), face) > width
    )
    return keeping(too_many - 1) if too_many else ""


@lru_cache(1024)
def wrapped(text: str, face: Face, width: int, most_lines: int) -> tuple[str, ...]:
    """Broken at spaces, or anywhere in a script that has none. The last line is shortened."""
    text = text[:LONGEST]
    if most_lines == 1 or width_of(text, face) <= width:
        return (shortened(text, face, width),)
    fitting = bisect_left(range(len(text)), True, key=lambda last: width_of(text[: last + 1], face) > width)
    space = text.rfind(" ", 0, fitting + 1)
    end = space if space > 0 else max(fitting, 1)
    return (text[:end], *wrapped(text[end:].lstrip(), face, width, most_lines - 1))


def runs_of(text: str) -> list[Run]:
    return runs_in(text, _font_with)


def forget_fonts() -> None:
    """They die with pygame.quit."""
    _font.cache_clear()
    _glyphs.cache_clear()


def _advance(run: Run, face: Face) -> int:
    width, _ = _font(run._replace(text=""), face).size(run.text)
    return width


@lru_cache(128)
def _font(style: Run, face: Face) -> pygame.Font:
    font = pygame.Font(_file(BOLD if face.bold and style.font == REGULAR else style.font), face.size)
    font.set_script(style.script)
    font.set_direction(pygame.DIRECTION_RTL if style.backwards else pygame.DIRECTION_LTR)
    return font


def _file(font: str) -> str | BytesIO:
    return BytesIO(_own_font(font)) if font in (REGULAR, BOLD) else font


_own_font = cache(pymupdf_fonts.myfont)
_found = [REGULAR, *bundled_fonts("DejaVuSans.ttf")]  # it has flats and sharps. The system's fonts join as needed
_searched: set[int] = set()  # blocks for which the system was searched in vain


@cache
def _font_with(letter: str) -> str:
    for font in _found:
        if _has(font, letter):
            return font
    block = ord(letter) // BLOCK
    if block not in _searched:
        for path in _system_fonts():
            if _has(path, letter):
                _found.append(path)
                return path
        _searched.add(block)
    return REGULAR


@cache
def _system_fonts() -> list[str]:
    with warnings.catch_warnings(action="ignore"):  # that the system has no list of fonts
        names = sorted(pygame.font.get_fonts(), key=lambda name: (not name.startswith(PREFERRED), name))
        return list(dict.fromkeys(filter(None, map(pygame.font.match_font, names))))


def _has(font: str, letter: str) -> bool:
    with suppress(OSError, RuntimeError):  # a file that is no font after all
        glyphs = _glyphs(font)
        return glyphs.scalable and glyphs.get_metrics(letter)[0] is not None
    return False


@lru_cache(8)
def _glyphs(font: str) -> pygame.freetype.Font:
    pygame.freetype.init()
    return pygame.freetype.Font(_file(font), 12)
