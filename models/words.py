"""The text that a score's file holds as text."""

from typing import NamedTuple


class Word(NamedTuple):
    """A run of text on one line, in one font and size. Its box is in fractions of the upright page."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float  # the em, as a fraction of the page's height
    font: str = ""
