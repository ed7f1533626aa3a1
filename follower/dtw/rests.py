"""The rests of a hand that is practised alone. No note moves the cursor through one, and its silence is no pause."""

import numpy as np

from ...models.compiling import kernel
from ...models.sheet import Record, Table

LONG_REST = 8  # columns
LONGEST_REST = 128  # that are looked through for the hand's next note
DUE = 0.25  # the weight from which a head is to be struck, and not tied or another player's


@kernel
def rest_ahead(heads: Table, columns: Table, column: int, note: Record) -> int:
    """The columns until the hand comes in again. The last chord before a long rest may go unheard, so it counts too."""
    rest = _rest_after(heads, columns, column, note)
    next_rest = _rest_after(heads, columns, column + rest + 1, note)
    return rest + 1 + next_rest if next_rest >= LONG_REST > rest else rest


@kernel
def rest_seconds(columns: Table, hypothesis: Record, rest: int, costs: Record) -> float:
    """How long so many columns after a hypothesis's take at its tempo, if it is to be believed."""
    if hypothesis.evidence < costs.enough_evidence:
        return 0.0
    length = 0.0
    for later in range(hypothesis.column + 1, hypothesis.column + 1 + rest):
        length += columns[later].length
    return length * np.exp(hypothesis.tempo)


@kernel
def _rest_after(heads: Table, columns: Table, column: int, note: Record) -> int:
    """How many columns follow that have nothing for the keys lately played."""
    last = min(column + LONGEST_REST, len(columns) - 1)
    for later in range(column + 1, last + 1):
        first = columns[later].first_head
        for row in range(first, first + columns[later].heads):
            if heads[row].tune or (heads[row].weight >= DUE and note.lowest <= heads[row].pitch <= note.highest):
                return later - column - 1
    return 0  # the hand has nothing more nearby, or the clef was misread
