"""Phrases that the terminal and the screens share."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..models.errors import printable

OCTAVES = {12: "an octave", 24: "two octaves"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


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


def shifted(shift: int) -> str:
    """For an instrument that sounds so many semitones above the page."""
    size = abs(shift)
    way = "up" if shift > 0 else "down"
    if size == 1:
        return f"the piano is a semitone {'sharp' if shift > 0 else 'flat'}"
    if size in OCTAVES:
        return f"the piano is {OCTAVES[size]} {way}"
    return f"the piano is transposed {way} {size} semitones"
