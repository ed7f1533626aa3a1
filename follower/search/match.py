"""Where in a score the playing that was found began, and whether the score's own follower agrees."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...models.performance import Note
from ...models.sheet import Sheet, Table
from ..position import Follower
from .alignment import align_alone
from .cells import AT_AN_OPENING, ENTRY_BIT, FENCE, FULL, MOST_DUE, TERMS, Cells

LOOKING_BACK = 256  # cells


class Match(NamedTuple):
    """A score, and the notes that have been played of it from a column on."""

    key: str
    column: int
    notes: tuple[Note, ...]

    def follower(self, sheet: Sheet) -> Follower | None:
        """One that has heard the notes, if it bears the match out: it is sure enough of them to show their place."""
        follower = Follower(sheet)
        follower.move_to(self.column)
        for note in self.notes:
            follower.hear(note)
        return follower if follower.position.settled else None


def traced_back(key: str, cells: Cells, last: int, notes: Sequence[Note], steps: Table) -> Match:
    """Align the notes from last to first with the cells back from `last`. The match began where that fits best.

    The search keeps no paths, which would take many times the memory and the time.
    """
    # The first cells of any table are a fence, and a path from there enters the next.
    way_back = np.arange(last + FENCE, max(last - LOOKING_BACK, 0), -1).clip(max=len(cells.columns) - 1)
    table = np.ascontiguousarray(cells.table[:, way_back])
    table[TERMS] &= MOST_DUE
    table[TERMS, FENCE] |= AT_AN_OPENING << ENTRY_BIT  # the only way in, with enough to outlast a wrong note or two
    steps = steps[::-1].copy()
    for name in ("stay", "advance"):  # these are of the silence before a note
        steps[name][1:] = steps[name][:-1].copy()
    steps["fade"] = 0
    steps["late"][0] = 0
    steps["late"][1:] = FULL

    count = int(align_alone(table, np.zeros(len(way_back), np.uint8), steps).argmax()) + 1
    evidence = np.zeros(len(way_back), np.uint8)
    align_alone(table, evidence, steps[:count])
    return Match(key, int(cells.columns[way_back[evidence.argmax()]]), tuple(notes)[-count:])
