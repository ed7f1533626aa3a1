"""Searching the whole book for where the player may have leapt to."""

import numpy as np

from ...models.sheet import Record, Table
from .cells import AS_READ, claim, extend, inner
from .costs import Costs

# For each column, how many notes in a row led up to it, and the number of the last of them.
RUN = np.dtype([("length", "i4"), ("note", "i4")])
NEAR_SEEDS = 160  # columns round the player that may open a window on a single note
FAR_SEEDS = 64  # and, in the rest of the book, those with the longest runs
FAR_RUN = 4


@inner
def search(
    heads: Table, columns: Table, holders: np.ndarray, runs: Table, old: Table,
    new: Table, slots: np.ndarray, number: int, pitch: int, time: float, leap: float, origin: int, waiting: float,
    recent: np.ndarray, limit: float, costs: Costs,
) -> None:  # fmt: skip
    """Open windows at columns that hold the pitch: at all that are near, and far ones after a run of notes."""
    origin = origin if origin >= 0 else old[0]["column"]
    middle = np.searchsorted(holders, origin)
    first = max(min(middle - 2 * NEAR_SEEDS // 3, len(holders) - NEAR_SEEDS), 0)
    # A note that fits where the player was says nothing for a leap, unless a pause came before it.
    far_seeds, doubted = 0, limit - costs.beam > costs.good_fit or leap < costs.leap or waiting < costs.beam
    for index in range(len(holders) - 1, -1, -1):
        at, run = holders[index], 0
        for earlier in runs[max(at - 2, 0) : at + 1]:
            if earlier["note"] == number - 1:
                run = max(run, earlier["length"])
        runs[at]["length"], runs[at]["note"] = run + 1, number
        if not doubted:
            continue
        near = first <= index < first + NEAR_SEEDS or columns[at]["lure"] > 0 or columns[at]["opening"] > 0
        if near or (run >= FAR_RUN and far_seeds < FAR_SEEDS):
            cost = leap + _leap_cost(columns[at], at - origin, costs)
            if waiting < costs.beam:
                cost = min(cost, waiting + _start_cost(columns[at], at, costs))
            if not near:  # it began some notes ago, and has been spared what they cost the best cell
                cost -= max(recent[min(run, len(recent) - 1)] - min(run, len(recent) - 1), 0.0)
            if cost < limit:
                far_seeds += not near
                _open_window(heads, columns, old, new, slots, at, pitch, time, cost, costs)


@inner
def _open_window(
    heads: Table, columns: Table, old: Table, new: Table, slots: np.ndarray,
    at: int, pitch: int, time: float, cost: float, costs: Costs,
) -> None:  # fmt: skip
    """The player has leapt from the best cell, which is the first, to column `at`."""
    row = claim(new, slots, at, 0, cost)
    if row < 0:
        return
    extend(new, row, old, 0, cost)
    cell, column = new[row], columns[at]
    cell["column"], cell["entered"], cell["before"], cell["leapt"] = at, time, -1, True
    cell["upper_register"], cell["lower_register"], cell["jumped_from"] = AS_READ, AS_READ, -1
    if column["opening"] > 0:  # the piece is being played afresh
        cell["returned"] = False
    if column["opening"] > 0 or at > cell["repeated"]:
        cell["repeated"] = -1
    cell["played"], cell["handicap"] = 0, cell["handicap"] + cost
    for place in range(column["heads"]):
        if heads[column["first_head"] + place]["pitch"] == pitch:
            cell["played"], cell["head"] = 1 << place, column["first_head"] + place


@inner
def _start_cost(column: Record, at: int, costs: Costs) -> float:
    entry = 0.0 if column["opening"] > 0 else column["entry"]
    if column["lure"] >= 1:  # the player has turned or pointed here
        return entry - 2 * column["opening"] - costs.start_elsewhere * column["lure"]
    return entry + costs.start_elsewhere * (1 - column["opening"]) + 0.3 * _distance_cost(at, costs)


@inner
def _leap_cost(column: Record, distance: int, costs: Costs) -> float:
    """What it adds to the cost of a leap to land in this column."""
    # A place that was practised, or a piece's opening, is likely from anywhere, but less so than a step back.
    familiar = max(column["lure"], 0.6 * column["opening"])
    if familiar >= 1:
        return column["entry"] - costs.leap_to_shown * familiar
    far = _distance_cost(distance, costs) + costs.leap_forward * (distance > 0)
    return column["entry"] + (min(far, costs.leap_to_familiar - 2 * familiar) if familiar > 0.05 else far)


@inner
def _distance_cost(columns: int, costs: Costs) -> float:
    return costs.leap_distance * np.log(1 + min(abs(columns), 1500) / 30)
