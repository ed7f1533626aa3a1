"""One DTW step: from the cells alive after the last note to those alive after this one.

A cell is a column together with the cheapest way found of reaching it. Only cells near the cheapest in cost
stay alive, so they form windows: one round the player, and others wherever the music fits as well.
The numba functions share this file because numba's cache notices changes only in a function's own file.
"""

import numpy as np

from ..compiling import compiled
from ..sheet import JumpKind, Record, Table
from .costs import Costs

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
# For each column, how many notes in a row led up to it, and the number of the last of them.
RUN = np.dtype([("length", "i4"), ("note", "i4")])

AS_READ, OCTAVE_UP, OCTAVE_DOWN, OTHER_CLEF = range(4)
MOST_CELLS = 160
ROOM = 4096  # for cells within one step
NEAR_SEEDS = 160  # columns round the player that may open a window on a single note
FAR_SEEDS = 64  # and, in the rest of the book, those with the longest runs
FAR_RUN = 4
LONGEST_SKIP = 48  # columns
LEADERS, SHORT_SKIP = 6, 5.0  # only so many cells may skip what costs more than this
TREMOLO_SECONDS = 0.4
MOST_EVIDENCE = 60.0
REPEAT, ENDING, DA_CAPO, DAL_SEGNO, CODA, FINE, LOOP = map(int, JumpKind)

# Without reference counting, handing arrays to these small functions costs nothing.
inner = compiled(fastmath=True, _nrt=False)


@inner
def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


@inner
def _fits(head: Record, register: int, interval: int) -> bool:
    if register == OTHER_CLEF:
        return 0 <= interval - head["other_clef"] <= 1
    return interval == (0 if register == AS_READ else 12 if register == OCTAVE_UP else -12)


@inner
def _match(heads: Table, column: Record, played: int, cell: Record, pitch: int, costs: Costs) -> tuple[float, int, int]:
    """The cheapest unplayed head for a pitch: its cost, its place in the column, and its register."""
    best, best_place, best_register = 99.0, -1, AS_READ
    for place in range(column["heads"]):
        if played >> place & 1:
            continue
        head = heads[column["first_head"] + place]
        interval, register = (pitch - head["pitch"], cell["lower_register"] if head["hand"] else cell["upper_register"])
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
def _unprinted(heads: Table, column: Record, played: int, pitch: int, quick: bool, costs: Costs) -> float:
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
def _unplayed(heads: Table, column: Record, played: int, heard: np.ndarray) -> tuple[float, float]:
    """How many heads of each hand a column is left with."""
    upper = lower = 0.0
    for place in range(column["heads"]):
        if not played >> place & 1:
            head = heads[column["first_head"] + place]
            weight = head["weight"] * heard[min(max(head["pitch"], 0), 127)]
            upper, lower = (upper, lower + weight) if head["hand"] else (upper + weight, lower)
    return upper, lower


@inner
def _claim(new: Table, slots: np.ndarray, column: int, stayed: int, cost: float) -> int:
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
def _take(cell: Record, heads: Table, index: int, register: int, costs: Costs) -> None:
    cell["head"] = index
    if heads[index]["hand"]:
        cell["lower"] += 2 * costs.hand_memory * (1 - cell["lower"])
        cell["lower_register"] = register
    else:
        cell["upper"] += 2 * costs.hand_memory * (1 - cell["upper"])
        cell["upper_register"] = register


@inner
def _extend(new: Table, row: int, old: Table, parent: int, cost: float) -> None:
    new[row] = old[parent]
    cell = new[row]
    cell["cost"], cell["parent"], cell["head"], cell["leapt"] = cost, parent, -1, False


@inner
def _stay(
    heads: Table, columns: Table, old: Table, parent: int, new: Table, slots: np.ndarray,
    pitch: int, time: float, silence: float, excuse: float, limit: float, costs: Costs,
) -> float:  # fmt: skip
    """The note is one more of this column, a late one of the column before, or an extra one."""
    cell = old[parent]
    column, held = columns[cell["column"]], time - cell["entered"]
    lingering = min(held / (np.exp(cell["tempo"]) * column["length"]), 2.0)
    cost, place, register = _match(heads, column, cell["played"], cell, pitch, costs)
    cost += costs.spread_chord * _ramp(silence, 0.03, 0.2) + costs.overstay * lingering
    quick, late = silence < TREMOLO_SECONDS, False
    extra = _unprinted(heads, column, cell["played"], pitch, quick, costs)
    if cell["before"] >= 0:
        before = columns[cell["before"]]
        extra = min(extra, _unprinted(heads, before, cell["played_before"], pitch, quick, costs) + 1)
        late_cost, late_place, late_register = _match(heads, before, cell["played_before"], cell, pitch, costs)
        late_cost += costs.late + costs.spread_chord * _ramp(held, 0.05, 0.4)
        if late_cost < cost:
            cost, place, register, late = late_cost, late_place, late_register, True
    extra = min(extra, excuse * (0.4 + 0.15 * extra))  # a trill is likelier on a printed note
    if extra < cost:
        cost, place = extra, -1
    cost += cell["cost"]
    row = _claim(new, slots, cell["column"], 1, cost) if cost < limit else -1
    if row >= 0:
        _extend(new, row, old, parent, cost)
        if place >= 0 and late:
            new[row]["played_before"] |= 1 << place
            _take(new[row], heads, columns[cell["before"]]["first_head"] + place, register, costs)
        elif place >= 0:
            new[row]["played"] |= 1 << place
            _take(new[row], heads, column["first_head"] + place, register, costs)
    return min(limit, cost + costs.beam)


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
def _advance(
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
            left_upper, left_lower = _unplayed(heads, column, played, heard)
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
            match, place, register = _match(heads, columns[at], 0, cell, pitch, costs)
            if match > costs.extra and not skipped:
                match, place = costs.extra, -1
            if cost + match > limit:
                continue
            surprise = seconds - np.log(length) - cell["tempo"]
            total = cost + toll + match + costs.off_tempo * np.log1p((min(surprise, 1.5) / costs.tempo_spread) ** 2)
            row = _claim(new, slots, at, 0, total) if total < limit else -1
            if row < 0:
                continue
            limit = min(limit, total + costs.beam)
            _extend(new, row, old, parent, total)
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
                _take(moved, heads, columns[at]["first_head"] + place, register, costs)
            if taken:
                moved["jumped_from"] = jumps[route]["source"]
            if taken and jumps[route]["kind"] == REPEAT:
                moved["repeated"] = jumps[route]["source"]
            elif taken and DA_CAPO <= jumps[route]["kind"] <= FINE:
                moved["repeated"], moved["returned"] = -1, jumps[route]["kind"] <= DAL_SEGNO
        route = max(route + 1, columns[start]["first_jump"])
    return limit


@inner
def _open_window(
    heads: Table, columns: Table, old: Table, new: Table, slots: np.ndarray,
    at: int, pitch: int, time: float, cost: float, costs: Costs,
) -> None:  # fmt: skip
    """The player has leapt from the best cell, which is the first, to column `at`."""
    row = _claim(new, slots, at, 0, cost)
    if row < 0:
        return
    _extend(new, row, old, 0, cost)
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
def _distance_cost(columns: int, costs: Costs) -> float:
    return costs.leap_distance * np.log(1 + min(abs(columns), 1500) / 30)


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
def _search(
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
            limit = _stay(heads, columns, old, parent, new, slots, pitch, time, silence, excuse, limit, costs)
            limit = _advance(heads, columns, jumps, old, parent, new, slots, heard, pitch, time, limit, costs)
    _search(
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
