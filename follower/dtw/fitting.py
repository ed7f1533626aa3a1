"""How well a played note fits the heads of a column."""

import numpy as np

from ...models.sheet import Record, Table
from .cells import AS_READ, OCTAVE_DOWN, OCTAVE_UP, OTHER_CLEF, inner
from .costs import Costs


@inner
def _fits(head: Record, register: int, interval: int) -> bool:
    if register == OTHER_CLEF:
        return 0 <= interval - head["other_clef"] <= 1
    return interval == (0 if register == AS_READ else 12 if register == OCTAVE_UP else -12)


@inner
def match_head(
    heads: Table, column: Record, played: int, cell: Record, pitch: int, costs: Costs
) -> tuple[float, int, int]:
    """The cheapest unplayed head for a pitch: its cost, its place in the column, and its register."""
    best, best_place, best_register = 99.0, -1, AS_READ
    for place in range(column["heads"]):
        if played >> place & 1:
            continue
        head = heads[column["first_head"] + place]
        interval = pitch - head["pitch"]
        register = cell["lower_register"] if head["hand"] else cell["upper_register"]
        if _fits(head, register, interval):
            cost = 0.0 if register == AS_READ else costs.in_misread_register
        elif interval == 0:
            cost, register = costs.register_restored, AS_READ
        elif abs(interval) <= 2:
            cost = costs.ornament if head["ornament"] else costs.semitone if abs(interval) == 1 else costs.tone
        elif abs(interval) == 12 or _fits(head, OTHER_CLEF, interval):
            cost = costs.misread_register
            register = OCTAVE_UP if interval == 12 else OCTAVE_DOWN if interval == -12 else OTHER_CLEF
        else:
            continue
        cost += head["match"] + costs.resting_hand * (1 - (cell["lower"] if head["hand"] else cell["upper"]))
        if cost < best:
            best, best_place, best_register = cost, place, register
    return best, best_place, best_register


@inner
def unprinted(heads: Table, column: Record, played: int, pitch: int, quick: bool, costs: Costs) -> float:
    """The cost of a note that takes no head, given the column that it is played in."""
    best = costs.tremolo if quick and column["restruck"][pitch >> 3] >> (pitch & 7) & 1 else costs.extra
    for place in range(column["heads"]):
        head = heads[column["first_head"] + place]
        interval = abs(pitch - head["pitch"])
        if interval <= 2:
            again = interval == 0 and played >> place & 1
            best = min(best, costs.ornament if head["ornament"] else costs.struck_again if again else costs.neighbour)
    return best


@inner
def unplayed(heads: Table, column: Record, played: int, heard: np.ndarray) -> tuple[float, float]:
    """How many heads of each hand a column is left with."""
    upper = lower = 0.0
    for place in range(column["heads"]):
        if not played >> place & 1:
            head = heads[column["first_head"] + place]
            weight = head["weight"] * heard[min(max(head["pitch"], 0), 127)]
            upper, lower = (upper, lower + weight) if head["hand"] else (upper + weight, lower)
    return upper, lower


@inner
def take_head(cell: Record, heads: Table, index: int, register: int, costs: Costs) -> None:
    cell["head"] = index
    if heads[index]["hand"]:
        cell["lower"] += 2 * costs.hand_memory * (1 - cell["lower"])
        cell["lower_register"] = register
    else:
        cell["upper"] += 2 * costs.hand_memory * (1 - cell["upper"])
        cell["upper_register"] = register
