"""The two ways in which a cell goes on: the note stays in its column, or opens a later one."""

import numpy as np

from ...models.sheet import JumpKind, Record, Table
from .cells import claim, extend, inner
from .costs import Costs
from .fitting import match_head, take_head, unplayed, unprinted

LONGEST_SKIP = 48  # columns
LEADERS, SHORT_SKIP = 6, 5.0  # only so many cells may skip what costs more than this
TREMOLO_SECONDS = 0.4
REPEAT, ENDING, DA_CAPO, DAL_SEGNO, CODA, FINE, LOOP = map(int, JumpKind)


@inner
def stay(
    heads: Table, columns: Table, old: Table, parent: int, new: Table, slots: np.ndarray,
    pitch: int, time: float, silence: float, excuse: float, limit: float, costs: Costs,
) -> float:  # fmt: skip
    """The note is one more of this column, a late one of the column before, or an extra one."""
    cell = old[parent]
    column, held = columns[cell["column"]], time - cell["entered"]
    lingering = min(held / (np.exp(cell["tempo"]) * column["length"]), 2.0)
    cost, place, register = match_head(heads, column, cell["played"], cell, pitch, costs)
    cost += costs.spread_chord * _ramp(silence, 0.03, 0.2) + costs.overstay * lingering
    quick, late = silence < TREMOLO_SECONDS, False
    extra = unprinted(heads, column, cell["played"], pitch, quick, costs)
    if cell["before"] >= 0:
        before = columns[cell["before"]]
        extra = min(extra, unprinted(heads, before, cell["played_before"], pitch, quick, costs) + 1)
        late_cost, late_place, late_register = match_head(heads, before, cell["played_before"], cell, pitch, costs)
        late_cost += costs.late + costs.spread_chord * _ramp(held, 0.05, 0.4)
        if late_cost < cost:
            cost, place, register, late = late_cost, late_place, late_register, True
    extra = min(extra, excuse * (0.4 + 0.15 * extra))  # a trill is likelier on a printed note
    if extra < cost:
        cost, place = extra, -1
    cost += cell["cost"]
    row = claim(new, slots, cell["column"], 1, cost) if cost < limit else -1
    if row >= 0:
        extend(new, row, old, parent, cost)
        if place >= 0 and late:
            new[row]["played_before"] |= 1 << place
            take_head(new[row], heads, columns[cell["before"]]["first_head"] + place, register, costs)
        elif place >= 0:
            new[row]["played"] |= 1 << place
            take_head(new[row], heads, column["first_head"] + place, register, costs)
    return min(limit, cost + costs.beam)


@inner
def advance(
    heads: Table, columns: Table, jumps: Table, old: Table, parent: int, new: Table,
    slots: np.ndarray, heard: np.ndarray, pitch: int, time: float, limit: float, costs: Costs,
) -> float:  # fmt: skip
    """The note opens a later column: straight on, or by one of the written jumps on the way."""
    cell = old[parent]
    start, held = cell["column"], time - cell["entered"]
    base = cell["cost"] + costs.hurried * (1 - _ramp(held, 0.015, 0.075)) * (1 - 0.7 * columns[start]["grace"])
    seconds = np.log(max(held, 0.03))
    route, last_route = -1, -1  # the jump being tried; the straight walk finds which are within reach
    while route <= last_route:
        at, played, cost, length, upper, lower, taken = start, cell["played"], base, 0.0, 0.0, 0.0, False
        toll = 0.0
        for skipped in range(LONGEST_SKIP):
            column = columns[at]
            left_upper, left_lower = unplayed(heads, column, played, heard)
            missed = left_upper * cell["upper"] + left_lower * cell["lower"]
            cost += costs.missed * min(missed, 1 + 0.5 * missed)
            cost += 0.03 + costs.skipped_column * min(missed, 1.0) if skipped else 0.0
            upper, lower, length = upper + left_upper, lower + left_lower, length + column["length"]
            if cost > limit or (parent >= LEADERS and skipped and cost > base + SHORT_SKIP):
                break
            previous, previous_played, first_jump = at, played, column["first_jump"]
            if route < 0:
                last_route = first_jump + column["jumps"] - 1
            if not taken and first_jump <= route < first_jump + column["jumps"]:
                toll += _jump_cost(jumps[route], cell["repeated"], cell["returned"], costs)
                at, taken = jumps[route]["target"], True
            else:
                for jump in jumps[first_jump : first_jump + column["jumps"]]:
                    if jump["kind"] == ENDING and at <= cell["repeated"] < jump["target"]:
                        toll += costs.first_ending_again * jump["confidence"]
                at += 1
            if at >= len(columns):
                break
            played = 0
            if route >= 0 and not taken:
                continue
            match, place, register = match_head(heads, columns[at], 0, cell, pitch, costs)
            if match > costs.extra and not skipped:
                match, place = costs.extra, -1
            if cost + match > limit:
                continue
            surprise = seconds - np.log(length) - cell["tempo"]
            total = cost + toll + match + costs.off_tempo * np.log1p((min(surprise, 1.5) / costs.tempo_spread) ** 2)
            row = claim(new, slots, at, 0, total) if total < limit else -1
            if row < 0:
                continue
            limit = min(limit, total + costs.beam)
            extend(new, row, old, parent, total)
            moved = new[row]
            moved["column"], moved["played"], moved["entered"] = at, 0, time
            moved["handicap"] += toll
            moved["before"], moved["played_before"] = previous, previous_played
            moved["tempo"] += costs.tempo_memory * min(max(surprise, -1.0), 1.0)
            moved["upper"] *= 1 - costs.hand_memory * min(upper, 2.0)
            moved["lower"] *= 1 - costs.hand_memory * min(lower, 2.0)
            lift = 1 - max(moved["upper"], moved["lower"])  # one hand at least is playing
            moved["upper"], moved["lower"] = moved["upper"] + lift, moved["lower"] + lift
            if place >= 0:
                moved["played"] = 1 << place
                take_head(moved, heads, columns[at]["first_head"] + place, register, costs)
            if taken:
                moved["jumped_from"] = jumps[route]["source"]
            if taken and jumps[route]["kind"] == REPEAT:
                moved["repeated"] = jumps[route]["source"]
            elif taken and DA_CAPO <= jumps[route]["kind"] <= FINE:
                moved["repeated"], moved["returned"] = -1, jumps[route]["kind"] <= DAL_SEGNO
        route = max(route + 1, columns[start]["first_jump"])
    return limit


@inner
def _jump_cost(jump: Record, repeated: int, returned: bool, costs: Costs) -> float:
    """The cost of taking a written jump, on the pass that `repeated` and `returned` describe."""
    if jump["kind"] == REPEAT:
        due = repeated != jump["source"]
    elif jump["kind"] == ENDING and jump["source"] < repeated < jump["target"]:
        return -0.5 * np.log(jump["confidence"])  # the repeat has been taken, which is evidence for an ending too
    elif jump["kind"] == ENDING or jump["kind"] == LOOP:
        due = True
    else:
        due = returned != (jump["kind"] == DA_CAPO or jump["kind"] == DAL_SEGNO)
    return (costs.written_jump if due else costs.written_jump_again) - np.log(jump["confidence"])


@inner
def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)
