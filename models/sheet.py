"""The Sheet: a score as the follower sees it. `x` and `y` are fractions of the page, from its top left."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

# A structured array, and one row of it. NumPy's type stubs would take every row and field for a whole array.
Table: TypeAlias = Any
Record: TypeAlias = Any

KNOTS = 33  # points kept along each staff
SPACING_POWER = 1.3  # engravers give a longer note more room, but less than in proportion
CONFIDENT = 0.5  # the chance above which a position or a point is taken to be right
LINE_OVER_COLUMN = 100  # how much more it counts to be near a line than near a column in it
DIGITS = 5  # of a point's x and y
LONGEST_TITLE = 100  # in characters


class Hand(IntEnum):
    UPPER = 0
    LOWER = 1
    OTHER = 2  # an ossia, or a part for another player


class JumpKind(IntEnum):
    REPEAT = 0
    ENDING = 1  # over a first ending
    DA_CAPO = 2
    DAL_SEGNO = 3
    CODA = 4
    FINE = 5  # from Fine, after a da capo, to what follows the piece
    LOOP = 6  # marked by the player, and open on every pass


# A page, or half of one that holds two.
LEAF = np.dtype(
    [
        ("page", "i4"),
        ("left", "f4"),
        ("right", "f4"),
        ("aspect", "f4"),  # the whole page's width over its height
        ("turns", "i4"),  # quarter turns anticlockwise that put the file's page upright
        ("negative", "?"),  # the file's page is light on dark
        ("unread", "?"),  # it seems to hold music, which could not be read
    ]
)
# One line of music: a system.
STRIP = np.dtype(
    [
        ("leaf", "i4"),
        ("page", "i4"),
        ("left", "f4"),
        ("right", "f4"),
        ("top", "f4"),  # the outer staff lines
        ("bottom", "f4"),
        ("above", "f4"),  # these enclose all its ink
        ("below", "f4"),
    ]
)
STAFF_LINE = np.dtype(
    [
        ("strip", "i4"),
        ("hand", "i4"),
        ("space", "f4"),  # between two staff lines, as a fraction of the page's height
        ("x", "f4", KNOTS),  # these trace the middle line
        ("y", "f4", KNOTS),
    ]
)
# One printed onset.
COLUMN = np.dtype(
    [
        ("strip", "i4"),
        ("bar", "i4"),
        ("x", "f4"),
        ("y", "f4"),
        ("gap", "f4"),  # the room after it, in staff spaces
    ]
)
# A notehead. `notation` says what a step, a clef and a key are.
HEAD = np.dtype(
    [
        ("column", "i4"),
        ("staff", "i4"),
        ("hand", "i4"),
        ("kind", "i4"),
        ("step", "i4"),
        ("clef", "i4"),
        ("key", "i4"),
        ("marked", "i4"),  # 1 if an accidental in its bar, and not the key, decides its pitch
        ("pitch", "i4"),  # as read, with any octave line
        ("x", "f4"),
        ("y", "f4"),
        ("width", "f4"),
        ("height", "f4"),
        ("copied", "?"),  # not printed here: a bar-repeat sign stands for it
        ("confidence", "f4"),  # this and the rest are chances
        ("tied", "f4"),
        ("small", "f4"),
        ("ornament", "f4"),
        ("tremolo", "f4"),  # struck again and again, alone or by turns with the next chord of its staff
    ]
)
# What stands between two barlines. The parts of a bar that a repeat sign or a line break splits have a row each.
BAR = np.dtype(
    [
        ("strip", "i4"),
        ("piece", "i4"),
        ("number", "i4"),  # as printed, or as editions count in each piece: an upbeat is bar 0
        ("column", "i4"),  # the first at or after its start
        ("left", "f4"),
        ("right", "f4"),
        ("beats", "i4"),  # the time signature in force, such as 6 and 8. Both are 0 where none was read
        ("unit", "i4"),
        ("partial", "?"),  # shorter than that: an upbeat, a part of a split bar, or the bar that makes up an upbeat
        ("facing", "i4"),  # in a duet on facing pages, the rows from here to the other player's same bar; else 0
    ]
)
# The player may go on at column `target` after playing column `source`.
JUMP = np.dtype([("source", "i4"), ("target", "i4"), ("kind", "i4"), ("confidence", "f4")])
# Where a piece or a movement begins. It ends where the next begins.
PIECE = np.dtype(
    [
        ("column", "i4"),
        ("confidence", "f4"),
        ("title", f"U{LONGEST_TITLE}"),  # its heading, or "" where the file has no text
        ("page", "i4"),  # with the rest, the box that shows its heading and its first bars
        ("left", "f4"),
        ("right", "f4"),
        ("top", "f4"),
        ("bottom", "f4"),
    ]
)


def pieces_at(columns: Sequence[int], confidences: ArrayLike = 1.0) -> Table:
    """A PIECE table with no titles and no boxes."""
    pieces = np.zeros(len(columns), PIECE)
    pieces["column"] = columns
    pieces["confidence"] = confidences
    return pieces


def length_of_gap(gap: np.ndarray) -> np.ndarray:
    """The spacing law: how long a column lasts, in no fixed unit, given the staff spaces after it."""
    return gap**SPACING_POWER


def gap_of_length(length: np.ndarray) -> np.ndarray:
    """The inverse of `length_of_gap`."""
    return length ** (1 / SPACING_POWER)


@dataclass(frozen=True)
class Sheet:
    """A score that has been read: NumPy structured arrays in reading order, which refer to each other by row.

    Places are fractions of the upright page, from its top left. `read_sheet` makes one.

    Attributes:
        leaves: Pages, or halves of those that hold two.
        strips: Lines of music: `page`, `left`, `right`, `top`, `bottom`. In a duet on facing pages, all of one
            player's come before the other's.
        staves: The staves of each strip.
        columns: Printed onsets: `strip`, `bar`, `x`, `y`.
        heads: Noteheads: `column`, `x`, `y`, `width`, `height`, `pitch`, and the chances `confidence`, `tied`, `small`.
        bars: `strip`, `piece`, `number` (as printed), `column` (its first), `left`, `right`, and the time signature's
            `beats` and `unit`.
        jumps: Repeats, endings, da capos and the like: the `source` and `target` columns, and `confidence`.
        pieces: Where each piece or movement begins: `column`, `confidence`, `title`.
        fines: Jumps from Fine to the end of the score, which is one past the last column.
    """

    leaves: Table
    strips: Table
    staves: Table
    columns: Table
    heads: Table
    bars: Table
    jumps: Table
    pieces: Table
    fines: Table

    def point(self, column: int) -> dict[str, float]:
        """Where a column is: its `page`, `x` and `y`, the `column` itself, its `piece`, and its `bar`'s number."""
        row = self.columns[column]
        bar = self.bars[row["bar"]]
        return {
            "page": int(self.strips[row["strip"]]["page"]),
            "x": round(float(row["x"]), DIGITS),
            "y": round(float(row["y"]), DIGITS),
            "column": column,
            "piece": int(bar["piece"]),
            "bar": int(bar["number"]),
        }

    def columns_nearest(self, along: np.ndarray) -> np.ndarray:
        """To these distances from the start of the book, in lines."""
        own = self.along()
        return np.searchsorted((own[:-1] + own[1:]) / 2, along)

    def along(self) -> np.ndarray:
        """Each column's distance from the start of the book, in lines."""
        strips = self.strips[self.columns["strip"]]
        share = (self.columns["x"] - strips["left"]) / (strips["right"] - strips["left"])
        return self.columns["strip"] + np.clip(share, 0, 0.999)

    def column_near(self, page: int, x: float, y: float) -> int | None:
        """The nearest column on the nearest line of a page, if the page has music."""
        rows = np.flatnonzero(self.strips["page"][self.columns["strip"]] == page)
        if not len(rows):
            return None
        columns = self.columns[rows]
        strips = self.strips[columns["strip"]]
        outside = np.maximum(np.maximum(strips["top"] - y, y - strips["bottom"]), 0)
        outside += np.maximum(np.maximum(strips["left"] - x, x - strips["right"]), 0)
        return int(rows[(LINE_OVER_COLUMN * outside + np.abs(columns["x"] - x)).argmin()])

    def piece_columns(self, piece: int) -> range:
        """The columns of one piece."""
        starts = np.append(self.pieces["column"], len(self.columns))
        return range(starts[piece], starts[piece + 1])

    def bar_numbered(self, piece: int, number: int) -> int | None:
        """The row of the piece's first bar with that number. A rest of several bars answers to each of them."""
        rows = np.flatnonzero(self.bars["piece"] == piece)
        numbers = self.bars["number"][rows]
        found = rows[numbers == number]
        if not len(found):
            found = rows[:-1][(numbers[:-1] < number) & (number < numbers[1:])]
        return int(found[0]) if len(found) else None

    def renumbered(self, numbers: Mapping[int, int]) -> "Sheet":
        """A copy in which these rows of `bars` have these numbers. The later bars of their pieces follow them."""
        bars = self.bars.copy()
        for row, number in sorted(numbers.items()):
            following = bars[row : bars["piece"].searchsorted(bars["piece"][row], "right")]
            following["number"] += number - following["number"][0]
        return replace(self, bars=bars)

    @classmethod
    def unread(cls, aspects: Sequence[float]) -> "Sheet":
        """Pages with nothing read on them yet, which can be turned by hand."""
        leaves = np.zeros(len(aspects), LEAF)
        leaves["page"] = np.arange(len(aspects))
        leaves["right"] = 1
        leaves["aspect"] = aspects
        return cls(
            leaves=leaves,
            strips=np.zeros(0, STRIP),
            staves=np.zeros(0, STAFF_LINE),
            columns=np.zeros(0, COLUMN),
            heads=np.zeros(0, HEAD),
            bars=np.zeros(0, BAR),
            jumps=np.zeros(0, JUMP),
            pieces=np.zeros(0, PIECE),
            fines=np.zeros(0, JUMP),
        )
