"""A line of text in any script, as a picture. SDL shapes one script in one font, so the line is cut into runs."""

import unicodedata
import warnings
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

import pygame
import pygame.freetype
from pygame import Surface

from ...models.errors import printable
from ...offline.files.fonts import bundled_fonts

Colour = tuple[int, int, int]
PREFERRED = ("notosanscjk", "notosans", "pingfang", "hiraginosans", "microsoftyahei", "malgungothic", "nirmala")
LONGEST = 400  # letters
LATIN = "Latn"
BLOCK = 128  # letters: neighbours in Unicode are mostly in the same fonts


class Run(NamedTuple):
    text: str
    font: str
    script: str  # ISO 15924
    backwards: bool


@lru_cache(512)
def lettered(text: str, size: int, colour: Colour, width: int) -> Surface:
    """Shortened in the middle to fit `width`, because names differ most at their ends."""
    text = unicodedata.normalize("NFC", printable(text[:LONGEST]))
    while len(text) > 3 and width_of(text, size) > width:
        middle = len(text) // 2
        text = text[: middle - 1].rstrip("…") + "…" + text[middle + 1 :].lstrip("…")
    usual = _font(_own_font(), size, LATIN, False)
    room = size // 4  # above and below, for scripts that are taller than ours
    line = Surface((width_of(text, size), usual.get_height() + 2 * room), pygame.SRCALPHA)
    line.fill((*colour, 0))
    left = 0
    for run in runs_of(text):
        font = _font(run.font, size, run.script, run.backwards)
        if advance := _advance(run, size):
            line.blit(font.render(run.text, True, colour), (left, room + usual.get_ascent() - font.get_ascent()))
            left += advance
    return line


def width_of(text: str, size: int) -> int:
    return sum(_advance(run, size) for run in runs_of(text))


def runs_of(text: str) -> list[Run]:
    """From left to right, in a line that runs that way."""
    if all(letter < "\u0530" or "\u2000" <= letter < "\u2800" for letter in text):  # our own font's, and unshaped
        return [Run(text, _own_font(), LATIN, False)]
    from fontTools.unicodedata import script

    letters: list[Run] = []
    for letter, backwards in zip(text, _backwards(text)):
        if letters and unicodedata.category(letter) in ("Mn", "Mc", "Me", "Cf"):  # it is shaped with its base
            letters.append(letters[-1]._replace(text=letter))
        else:
            letters.append(Run(letter, _font_with(letter), LATIN if letter.isdecimal() else script(letter), backwards))
    styled = groupby(letters, lambda run: run._replace(text=""))
    runs = [style._replace(text="".join(run.text for run in group)) for style, group in styled]
    ordered = []
    for backwards, group in groupby(runs, lambda run: run.backwards):
        stretch = list(group)
        if backwards:
            stretch.reverse()
        ordered += [run._replace(backwards=False) if run.text.isdecimal() else run for run in stretch]
    return ordered


def forget_fonts() -> None:
    """They die with pygame.quit."""
    _font.cache_clear()
    lettered.cache_clear()


def _advance(run: Run, size: int) -> int:
    width, _ = _font(run.font, size, run.script, run.backwards).size(run.text)
    return width


def _backwards(text: str) -> list[bool]:
    """Whether each letter lies in a stretch that is read from the right, as Hebrew and Arabic are."""
    strong: dict[int, bool] = {}  # the letters that have a direction of their own, by index
    backwards = False
    for at, kind in enumerate(map(unicodedata.bidirectional, text)):
        if kind in ("L", "R", "AL"):
            backwards = kind != "L"
            strong[at] = backwards
        elif kind in ("EN", "AN") and strong:  # a number goes with the words before it
            strong[at] = backwards
    flags = [False] * len(text)
    for backwards, group in groupby(strong, strong.__getitem__):
        indices = list(group)
        for at in range(min(indices), max(indices) + 1):
            flags[at] = backwards
    return flags


@lru_cache(64)
def _font(path: str, size: int, script: str, backwards: bool) -> pygame.Font:
    font = pygame.Font(path, size)
    font.set_script(script)
    font.set_direction(pygame.DIRECTION_RTL if backwards else pygame.DIRECTION_LTR)
    return font


@cache
def _own_font() -> str:
    return bundled_fonts("DejaVuSans.ttf")[0]


_found: list[str] = []  # system fonts that have been of use
_searched: set[int] = set()  # blocks for which the system was searched in vain


@cache
def _font_with(letter: str) -> str:
    for path in (_own_font(), *_found):
        if _has(path, letter):
            return path
    block = ord(letter) // BLOCK
    if block not in _searched:
        for path in _system_fonts():
            if _has(path, letter):
                _found.append(path)
                return path
        _searched.add(block)
    return _own_font()


@cache
def _system_fonts() -> list[str]:
    with warnings.catch_warnings(action="ignore"):  # that the system has no list of fonts
        names = sorted(pygame.font.get_fonts(), key=lambda name: (not name.startswith(PREFERRED), name))
        return list(dict.fromkeys(filter(None, map(pygame.font.match_font, names))))


def _has(path: str, letter: str) -> bool:
    pygame.freetype.init()
    with suppress(OSError, RuntimeError):  # a file that is no font after all
        font = pygame.freetype.Font(path, 12)
        return font.scalable and font.get_metrics(letter)[0] is not None
    return False
