"""A cell is a column together with the cheapest way found of reaching it."""

import numpy as np

from ...models.compiling import compiled
from ...models.sheet import Table

CELL = np.dtype(
    [
        ("cost", "f4"),
        ("handicap", "f4"),  # the part of the cost that was paid for jumps and leaps
        ("column", "i4"),
        ("played", "i4"),  # a bit for each head of the column
        ("entered", "f8"),  # when the column's first note was struck
        ("before", "i4"),  # the column before, whose late notes may still come
        ("played_before", "i4"),
        ("tempo", "f4"),  # the log of seconds for a unit of printed length
        ("upper", "f4"),  # how surely each hand is playing
        ("lower", "f4"),
        ("upper_register", "i4"),  # one of the registers below
        ("lower_register", "i4"),
        ("repeated", "i4"),  # the column from which a repeat was last taken
        ("returned", "?"),  # a da capo or dal segno was taken
        ("jumped_from", "i4"),  # the source of the last written jump of any kind
        ("evidence", "f4"),  # for this place against music from elsewhere, since the last leap
        ("leapt", "?"),  # on this note
        ("head", "i4"),  # the head that this note was taken for, or -1
        ("parent", "i4"),
    ],
    align=True,
)
AS_READ, OCTAVE_UP, OCTAVE_DOWN, OTHER_CLEF = range(4)
ROOM = 4096  # for cells within one step

# Without reference counting, handing arrays to the small functions of a step costs nothing.
inner = compiled(fastmath=True, _nrt=False)


@inner
def claim(new: Table, slots: np.ndarray, column: int, stayed: int, cost: float) -> int:
    """The row in `new` for a way of reaching a column, or -1 if a cheaper one has it.

    A column keeps one cell that has just entered it and one that has stayed: they expect different notes.
    `slots` holds each such pair's row, then from the end the count of rows in use and each row's pair.
    """
    slot = 2 * column + stayed
    row = slots[slot]
    if row < slots[-1] and slots[-2 - row] == slot:
        return row if cost < new[row]["cost"] else -1
    if slots[-1] == ROOM:
        return -1
    row = slots[slot] = slots[-1]
    slots[-2 - row] = slot
    slots[-1] += 1
    return row


@inner
def extend(new: Table, row: int, old: Table, parent: int, cost: float) -> None:
    new[row] = old[parent]
    cell = new[row]
    cell["cost"], cell["parent"], cell["head"], cell["leapt"] = cost, parent, -1, False
