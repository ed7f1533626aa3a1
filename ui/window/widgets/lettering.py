"""Text in any script, as pictures. SDL shapes one script in one font, so a line is cut into runs."""

import re
from bisect import bisect_left
from functools import lru_cache
from io import BytesIO
from typing import NamedTuple

import pygame
from pygame import Surface

from ....offline.lettering.runs import LATIN, Run, runs_in
from ....offline.lettering.typefaces import REGULAR, SHIPPED, shipped_font, weighted
from ....offline.lettering.wrapping import first_line
from ...screens.theme import Colour

LONGEST = 400  # letters
LAST_NUMBER = re.compile(r" ?\d\S*$")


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
    for run in runs_in(text):
        font = _font(run._replace(text=""), face)
        if advance := _advance(run, face):
            line.blit(font.render(run.text, True, colour), (left, room + usual.get_ascent() - font.get_ascent()))
            left += advance
    return line


@lru_cache(4096)
def width_of(text: str, face: Face) -> int:
    return sum(_advance(run, face) for run in runs_in(text))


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
    """The last line is shortened."""
    text = text[:LONGEST]
    if most_lines == 1 or width_of(text, face) <= width:
        return (shortened(text, face, width),)
    line, rest = first_line(text, lambda line: width_of(line, face) <= width)
    return (line, *wrapped(rest, face, width, most_lines - 1))


def forget_fonts() -> None:
    """They die with pygame.quit."""
    _font.cache_clear()


def _advance(run: Run, face: Face) -> int:
    width, _ = _font(run._replace(text=""), face).size(run.text)
    return width


@lru_cache(128)
def _font(style: Run, face: Face) -> pygame.Font:
    name = weighted(style.font, bold=face.bold)
    font = pygame.Font(BytesIO(shipped_font(name)) if name in SHIPPED else name, face.size)
    font.set_script(style.script)
    font.set_direction(pygame.DIRECTION_RTL if style.backwards else pygame.DIRECTION_LTR)
    return font
