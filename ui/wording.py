"""Phrases that the terminal and the screens share."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from ..models.errors import LeafturnError, describe, printable

DOT = "  ·  "
OCTAVES = {12: "an octave", 24: "two octaves"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def dotted(*parts: str) -> str:
    """Those that are not empty, on one line."""
    return DOT.join(filter(None, parts))


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes}:{seconds:02}"


def day_of(time: float) -> str:
    """Such as "3 March 2027", for seconds since 1970."""
    day = date.fromtimestamp(time)
    return f"{day.day} {day:%B %Y}"


def pages_named(pages: Iterable[int]) -> str:
    """As a range where they follow each other. The pages count from 0, and their names from 1."""
    numbers = sorted({page + 1 for page in pages})
    if len(numbers) > 1 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{numbers[0]}–{numbers[-1]}"
    return ", ".join(map(str, numbers))


def without_folders(message: str, paths: Iterable[str | Path]) -> str:
    """For a screen, where a file goes by its name alone."""
    for folder in {Path(path).parent for path in paths}:
        if folder.name:
            message = message.replace(f"{folder}{os.sep}", "").replace(printable(f"{folder}{os.sep}"), "")
    return message


@contextmanager
def naming_files_alone(paths: Sequence[str | Path]) -> Iterator[None]:
    """What goes wrong with these files is said without their folders."""
    try:
        yield
    except (LeafturnError, OSError) as error:
        raise LeafturnError(without_folders(describe(error), paths)) from error


def shifted(shift: int, *, keyboard: bool = False) -> str:
    """For playing that is so many semitones above the page. Only a piano that is heard can be out of tune."""
    size = abs(shift)
    if size == 1 and not keyboard:
        return f"the piano is a semitone {'sharp' if shift > 0 else 'flat'}"
    what = "the keyboard" if keyboard else "the playing"
    way = "up" if shift > 0 else "down"
    if size in OCTAVES:
        return f"{what} is {OCTAVES[size]} {way}"
    return f"{what} is transposed {way} {counted(size, 'semitone')}"
