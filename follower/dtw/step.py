"""One DTW step: from the cells alive after the last note to those alive after this one.

Only cells near the cheapest in cost stay alive, so they form windows: one round the player, and others wherever the
music fits as well.
"""

import numpy as np

from ...models.compiling import compiled
from ...models.sheet import Table
from .costs import Costs
from .leaps import search
from .moves import advance, stay

MOST_CELLS = 160
MOST_EVIDENCE = 60.0


@compiled(nogil=True)
def step(
    heads: Table, columns: Table, jumps: Table, holders: np.ndarray, runs: Table,
    old: Table, new: Table, slots: np.ndarray, heard: np.ndarray, recent: np.ndarray, number: int,
    pitch: int, time: float, silence: float, excuse: float, leap: float, origin: int, waiting: float, costs: Costs,
) -> np.ndarray:  # fmt: skip
    """The cells after a note, cheapest first, with costs counted from the cheapest.

    `holders` are the columns that hold the pitch, and `excuse` is the most that the note costs as an extra one.
    `leap` is the cost of leaving the best cell, and `waiting` that of not having begun.
    `recent[n]` is what the last n notes cost, and is updated.
    """
    slots[-1], limit = 0, 99.0
    for parent in range(len(old)):
        if old[parent]["column"] >= 0 and old[parent]["cost"] < limit:
            limit = stay(heads, columns, old, parent, new, slots, pitch, time, silence, excuse, limit, costs)
            limit = advance(heads, columns, jumps, old, parent, new, slots, heard, pitch, time, limit, costs)
    search(
        heads, columns, holders, runs, old, new, slots, number, pitch, time, leap, origin, waiting, recent, limit, costs
    )
    if not slots[-1]:
        return old[:1].copy()
    return _survivors(old, new[: slots[-1]], recent, min(costs.elsewhere, excuse), costs)


@compiled(fastmath=True)
def _survivors(old: Table, new: Table, recent: np.ndarray, elsewhere: float, costs: Costs) -> np.ndarray:
    """`elsewhere` is what this note would cost as part of some other music."""
    prices = np.array([new[row]["cost"] for row in range(len(new))])
    least, par = prices.min(), new[prices.argmin()]["handicap"]
    recent[1:] = recent[:-1] + least
    for row in range(len(new)):
        # Two printings of a passage are misread in different places. Without forgetting, such luck would
        # add up until it paid for a leap from one to the other.
        price, handicap = prices[row] - least, new[row]["handicap"] - par
        if abs(handicap) > 0.01:
            price += costs.forgetting * max(max(handicap, -costs.loyalty) - price, -costs.most_forgiven)
        prices[row], new[row]["handicap"] = price, handicap
    alive = np.flatnonzero(prices < costs.beam)
    order = alive[np.argsort(prices[alive], kind="mergesort")[:MOST_CELLS]]
    cells = new[order]
    for row in range(len(cells)):
        cell = cells[row]
        gain = max(elsewhere - cell["cost"] + old[cell["parent"]]["cost"], -2 * elsewhere)
        cell["evidence"] = 0.0 if cell["leapt"] else min(max(cell["evidence"] + gain, 0.0), MOST_EVIDENCE)
        cell["cost"] = prices[order[row]] - prices[order[0]]
    return cells
