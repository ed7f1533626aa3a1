"""The Sheet: a score as the follower sees it. Places are fractions of the page, from its top left."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

# A structured array, and one row of it. NumPy's type stubs would take every row and field for a whole array.
Table: TypeAlias = Any
Record: TypeAlias = Any

KNOTS = 33  # points kept along each staff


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


def _table(**types: str) -> np.dtype:
    return np.dtype([(name, kind) for kind, names in types.items() for name in names.split()])


# A page, or half of one that holds two. `aspect` is the whole page's width over its height.
LEAF = _table(i4="page", f4="left right aspect")
# One line of music. `top` and `bottom` are its outer staff lines; `above` and `below` enclose all its ink.
STRIP = _table(i4="leaf page", f4="left right top bottom above below")
# `space` is a fraction of the page's height; `x` and `y` trace the middle line.
STAFF_LINE = np.dtype([("strip", "i4"), ("hand", "i4"), ("space", "f4"), ("x", "f4", KNOTS), ("y", "f4", KNOTS)])
# One printed onset. `gap` is the room after it, in staff spaces.
COLUMN = _table(i4="strip bar", f4="x y gap")
# `step` counts lines and spaces up from the staff's middle line, and `clef` is that line's diatonic number
# (C4 is 28). `pitch` is the MIDI pitch as read. `confidence`, `tied`, `small` and `ornament` are chances.
HEAD = _table(i4="column staff hand kind step clef pitch", f4="x y width height confidence tied small ornament")
# `number` counts from 1 in each piece; `column` is the first at or after the bar's start.
BAR = _table(i4="strip piece number column", f4="left right")
# The player may go on at column `target` after playing column `source`.
JUMP = _table(i4="source target kind", f4="confidence")
# Where a piece or a movement begins. It ends where the next begins.
PIECE = _table(i4="column", f4="confidence")


@dataclass(frozen=True)
class Sheet:
    """Tables in reading order, as NumPy structured arrays that refer to each other by row."""

    leaves: Table
    strips: Table
    staves: Table
    columns: Table
    heads: Table
    bars: Table
    jumps: Table
    pieces: Table

    def point(self, column: int) -> dict[str, float]:
        """A column's place on its page and in its piece."""
        strip, bar, x, y, _ = self.columns[column].tolist()
        _, piece, number, *_ = self.bars[bar].tolist()
        page = int(self.strips["page"][strip])
        return {"page": page, "x": round(x, 5), "y": round(y, 5), "column": column, "piece": piece, "bar": number}

    def along(self) -> np.ndarray:
        """Each column's distance from the start of the book, in lines."""
        strips = self.strips[self.columns["strip"]]
        share = (self.columns["x"] - strips["left"]) / (strips["right"] - strips["left"])
        return self.columns["strip"] + np.clip(share, 0, 0.999)

    def column_near(self, page: int, x: float, y: float) -> int | None:
        """The nearest column on the nearest line of a page, if the page has music."""
        rows = np.flatnonzero(self.strips["page"][self.columns["strip"]] == page)
        columns, strips = self.columns[rows], self.strips[self.columns["strip"][rows]]
        outside = np.maximum(np.maximum(strips["top"] - y, y - strips["bottom"]), 0)
        outside += np.maximum(np.maximum(strips["left"] - x, x - strips["right"]), 0)
        return int(rows[(100 * outside + np.abs(columns["x"] - x)).argmin()]) if len(rows) else None

    def piece_columns(self, piece: int) -> range:
        return range(*np.append(self.pieces["column"], len(self.columns))[piece : piece + 2])

    @classmethod
    def unread(cls, aspects: Sequence[float]) -> "Sheet":
        """Pages with nothing read on them yet, which can be turned by hand."""
        leaves = np.array([(page, 0, 1, aspect) for page, aspect in enumerate(aspects)], LEAF)
        return cls(leaves, *(np.zeros(0, table) for table in (STRIP, STAFF_LINE, COLUMN, HEAD, BAR, JUMP, PIECE)))
