"""A pencil mark. docs/files.md has how it is stored."""

from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

PACKED = np.dtype("<u2")
STEPS = 2**16 - 1  # across a page, and down it
HIGHLIGHT_OPACITY = 0.4


class Tool(StrEnum):
    PEN = "pen"
    HIGHLIGHTER = "highlighter"
    TEXT = "text"
    FINGERING = "fingering"
    ERASER = "eraser"  # which leaves no mark


STROKES = (Tool.PEN, Tool.HIGHLIGHTER)
LETTERS = (Tool.TEXT, Tool.FINGERING)


class Anchor(NamedTuple):
    """The notehead that a mark on an engraving stays with."""

    bar: int  # a row of the Sheet's bars
    bars: int  # in the whole score
    notes: int  # a checksum of that bar's pitches
    head: int  # among that bar's
    x: float  # where it was
    y: float


class PencilMark(NamedTuple):
    """Places are fractions of the page, from its top left."""

    id: str
    made: float  # seconds since 1970. A later mark lies over an earlier one
    tool: Tool
    colour: str  # such as "#d92d20"
    size: float  # a stroke's width or the letters' size, in page heights
    page: int
    points: bytes  # see `packed`. A text has one, at the left of its first line, and a fingering one in its middle
    lines: tuple[float, float]  # a height in the line of music that its top goes with, and one for its bottom
    text: str = ""
    turns: int = 0  # quarter turns by which the page had been put upright
    anchor: Anchor | None = None

    @property
    def places(self) -> np.ndarray:
        """A row of x and y for each point."""
        return np.frombuffer(self.points, PACKED).reshape(-1, 2) / STEPS

    def moved(self, scale: tuple[float, float], shift: tuple[float, float]) -> Self:
        _, stretch = scale
        _, drop = shift
        upper, lower = (line * stretch + drop for line in self.lines)
        return self._replace(points=packed(self.places * scale + shift), lines=(upper, lower), size=self.size * stretch)

    def turned(self, turns: int, aspect: float) -> Self:
        """On its page once that has been turned so often anticlockwise, and is `aspect` wide."""
        quarters = (turns - self.turns) % 4
        if not quarters:
            return self
        places = self.places
        for _ in range(quarters):
            places = np.stack([places[:, 1], 1 - places[:, 0]], 1)
        middle = float(places[:, 1].mean())
        size = self.size * aspect if quarters % 2 else self.size
        return self._replace(points=packed(places), lines=(middle, middle), size=size, turns=turns)


def packed(places: ArrayLike) -> bytes:
    """Two bytes for each x and y, so that a book's strokes load at once. What is off the page goes to its edge."""
    return np.rint(np.clip(places, 0, 1) * STEPS).astype(PACKED).tobytes()
