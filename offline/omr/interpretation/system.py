"""A line of music, with where it stands on its page and the text round it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....models.sheet import KNOTS, STAFF_LINE, STRIP, Table
from ....models.words import Word
from ..leaf import Leaf, Line, middle_at
from .notes.staves import hand_of

ROOM = 0.1  # of a system's height, always shown above and below it
HALF_STAFF = 2  # staff spaces from the middle line to an outer one
LEAST_SPACE = 1e-4  # of the page: a line that was engraved off it has no height


class StatedBar(NamedTuple):
    """What a symbolic score says of one bar."""

    system: int  # of its leaf
    right: float  # where it ends, in the leaf's pixels
    number: int | None
    beats: int
    unit: int
    partial: bool
    heading: str | None  # None unless a piece begins here


@dataclass
class EngravedLeaf(Leaf):
    """A page of a symbolic score."""

    bars: list[StatedBar]


class System:
    """`strip` and `staves` are its rows for the Sheet, and `words` the text of its leaf, in fractions of the page."""

    def __init__(
        self, line: Line, leaf: Leaf, number: int, *, leaf_row: int, page: int, aspect: float, words: Sequence[Word]
    ) -> None:
        """It is the leaf's line `number`, from the top."""
        self.line = line
        self.leaf = leaf
        self.number = number
        self.leaf_row = leaf_row
        self.page = page
        self.aspect = aspect
        self.words = words
        self.player = ""  # whose page it is on, in a duet
        self.staves: Table = np.zeros(len(line.staves), STAFF_LINE)
        self.strip = np.zeros(1, STRIP)[0]
        self._place_strip(*self._place_staves())
        self.space = max(float(self.staves["space"].max()), LEAST_SPACE)  # as a fraction of the page's height
        self.width = float(self.strip["right"] - self.strip["left"]) * aspect / self.space  # in staff spaces
        self.height = float(self.strip["bottom"] - self.strip["top"]) / self.space

    @property
    def stated(self) -> list[StatedBar]:
        bars = self.leaf.bars if isinstance(self.leaf, EngravedLeaf) else []
        return [bar for bar in bars if bar.system == self.number]

    def between_hands(self, xs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the leaf's pixels to the page's x and y, halfway between the piano's outer staves."""
        upper = middle_at(self.line.staves[self.line.piano[0]], xs)
        lower = middle_at(self.line.staves[self.line.piano[-1]], xs)
        return self.leaf.to_page(xs, (upper + lower) / 2)

    def in_spaces(self, word: Word) -> Word:
        """The word measured in staff spaces, from the left end of the top line."""
        left, top = float(self.strip["left"]), float(self.strip["top"])
        return word._replace(
            left=(word.left - left) * self.aspect / self.space,
            right=(word.right - left) * self.aspect / self.space,
            top=(word.top - top) / self.space,
            bottom=(word.bottom - top) / self.space,
            size=word.size / self.space,
        )

    def in_pixels(self, across: float) -> float:
        """From staff spaces along the line to the leaf's pixels."""
        left, right = self.line.staves["left"].min(), self.line.staves["right"].max()
        return float(left + (right - left) * across / self.width)

    def _place_staves(self) -> tuple[float, float]:
        """Returns the page's y of the highest point of their top lines, and of the lowest of their bottom lines."""
        tops, bottoms = [], []
        for row, (staff, placed) in enumerate(zip(self.line.staves, self.staves)):
            xs = np.linspace(staff["left"], staff["right"], KNOTS)
            reach = HALF_STAFF * staff["space"]
            lines = np.array([staff["middle"] - reach, staff["middle"], staff["middle"] + reach])
            (_, placed["x"], _), (top, placed["y"], bottom) = self.leaf.to_page(xs, lines)
            placed["space"] = np.mean(bottom - top) / (2 * HALF_STAFF)
            placed["hand"] = hand_of(self.line, row)
            tops.append(top.min())
            bottoms.append(bottom.max())
        return min(tops), max(bottoms)

    def _place_strip(self, top: float, bottom: float) -> None:
        strip = self.strip
        staves = self.line.staves
        strip["leaf"], strip["page"] = self.leaf_row, self.page
        strip["left"], strip["right"] = self.staves["x"][:, 0].min(), self.staves["x"][:, -1].max()
        strip["top"], strip["bottom"] = top, bottom

        xs = np.linspace(staves["left"].min(), staves["right"].max(), KNOTS)
        upper_cut, lower_cut = self.leaf.to_page(xs, self.leaf.bounds[self.number, :, None])[1]
        room = ROOM * (strip["bottom"] - strip["top"])
        strip["above"] = max(min(upper_cut.min(), strip["top"] - room), 0)
        strip["below"] = min(max(lower_cut.max(), strip["bottom"] + room), 1)
