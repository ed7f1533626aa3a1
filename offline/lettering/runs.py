"""Cutting a line of text into runs, each of one font, one script and one direction, which can be shaped."""

import unicodedata
from itertools import groupby
from typing import NamedTuple

from bidi import get_display

from ...models.errors import printable
from .typefaces import REGULAR, font_with

LATIN = "Latn"
LATIN_END = "\u0180"  # REGULAR has every letter before it


class Run(NamedTuple):
    text: str
    font: str  # as `typefaces` names it
    script: str  # ISO 15924
    backwards: bool


def runs_in(text: str) -> list[Run]:
    """From left to right. Each run's own text is in the order of reading."""
    text = unicodedata.normalize("NFC", printable(" ".join(text.splitlines())))
    if all(letter < LATIN_END or letter in "–…" for letter in text):
        return [Run(text, REGULAR, LATIN, False)]
    from fontTools.unicodedata import script

    clusters: list[Run] = []
    for letter in str(get_display(text)):
        category = unicodedata.category(letter)
        if clusters and category.startswith("M"):  # it is shaped with its base
            clusters[-1] = clusters[-1]._replace(text=clusters[-1].text + letter)
        elif clusters and category == "Cf":  # it joins or parts its neighbours
            clusters.append(clusters[-1]._replace(text=letter))
        else:
            backwards = unicodedata.bidirectional(letter) in ("R", "AL")
            # A tatweel is of no script, and a number is read from the left in any.
            own_script = "Arab" if letter == "ـ" else LATIN if letter.isdecimal() else script(letter)
            clusters.append(Run(letter, font_with(letter), own_script, backwards))
    return [
        style._replace(text="".join([run.text for run in group][:: -1 if style.backwards else 1]))
        for style, group in groupby(clusters, lambda run: run._replace(text=""))
    ]
