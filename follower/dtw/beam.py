"""Hypotheses, and the beam of those that are alive."""

from typing import NamedTuple

import numpy as np

from ...models.compiling import kernel
from ...models.sheet import Record, Table
from .costs import IMPOSSIBLE

NONE = -1  # for a column, a head or a row
HANDS = 2
FIRST_TEMPO = -3.0
SLOTS_PER_COLUMN = 2
MOST_CANDIDATES = 4096  # within one step
MOST_ALIVE = 160  # after it
MOST_EVIDENCE = 60.0
MOST_LOSS = 2.0  # of evidence at one note, against the most that a note can gain
SAME_TOLL = 0.01

HYPOTHESIS = np.dtype(
    [
        ("cost", "f4"),  # over that of the best
        ("toll", "f4"),  # the part of it that was paid for jumps and leaps
        ("evidence", "f4"),  # for this path against music from elsewhere, since its last leap
        ("overdue", "f4"),  # what it is bound to pay on leaving a chord that stays unfinished
        ("accompanied", "?"),  # this note accompanied a lead sheet's tune, which says little either way
        ("surcharge", "f4"),  # that the accompanying notes of this chord have paid for looking like the tune
        # Where the player is
        ("column", "i8"),  # NONE before the first note
        ("played", "i4"),  # a bit for each head of the column
        ("previous", "i4"),  # the column before, whose late notes may still come
        ("played_previous", "i4"),
        ("entered", "f8"),  # when the column's first note was struck
        # How they play
        ("tempo", "f4"),  # the log of the seconds for a unit of printed length
        ("playing", "f4", HANDS),  # how surely each hand is
        # What was misread
        ("clef_error", "i1", HANDS),  # the positions by which each hand's heads sound higher than they were read
        ("key", "i1"),  # the key that is being played,
        ("key_as_read", "i1"),  # for as long as this one is read
        # Which pass this is
        ("repeated", "i4"),  # the column from which a repeat was last taken
        ("jumped_from", "i4"),  # the source of the last written jump of any kind
        ("returned", "?"),  # a da capo or dal segno was taken
        ("leaps", "i4"),  # that this path has made, its start among them
        ("landed", "i4"),  # the column of the last
        # For the back-trace
        ("leapt", "?"),  # on this note
        ("head", "i4"),  # that this note was taken for
        ("parent", "i4"),  # its row in the beam before this note
        ("row", "i4"),  # in this beam
        ("slot", "i4"),  # see `Candidates`
    ],
    align=True,
)
COLUMN_FIELDS = ("column", "previous", "repeated", "jumped_from", "landed")  # those of its fields that name one
TALLY = np.dtype([("count", "i4"), ("least", "f8"), ("limit", "f8")], align=True)
# A candidate that is to stay alive: its row among the candidates, its cost over the least, and what this note cost it.
RANK = np.dtype([("row", "i4"), ("cost", "f8"), ("paid", "f4")], align=True)


class Lineage(NamedTuple):
    """The hypotheses that have come from one leap. By default, those that have not begun."""

    leaps: int = 0
    landed: int = NONE

    def holds(self, beam: Table) -> np.ndarray:
        return (beam["leaps"] == self.leaps) & (beam["landed"] == self.landed)

    def moved(self, columns: np.ndarray) -> "Lineage":
        return self._replace(landed=int(columns[self.landed]))


class Candidates(NamedTuple):
    """The hypotheses that a step has made so far.

    Paths recombine as in the Viterbi algorithm: each column has one slot for a hypothesis that has just entered it and
    one for a hypothesis that has stayed, because they expect different notes. The cheapest takes the slot.
    """

    hypotheses: Table
    rows: np.ndarray  # of each slot's hypothesis. It is never cleared, so a row counts only if it names the slot back
    tally: Record  # how many there are, the least cost, and the cost from which one falls out of the beam


def first_beam() -> Table:
    """Room for a whole beam. Its first hypothesis is that the player has not begun."""
    beam = np.zeros(MOST_ALIVE, HYPOTHESIS)
    for name in ("column", "previous", "repeated", "jumped_from", "head"):
        beam[name] = NONE
    beam["playing"] = 1
    beam["tempo"] = FIRST_TEMPO
    return beam


@kernel
def clear(candidates: Candidates) -> None:
    candidates.tally.count = 0
    candidates.tally.least = IMPOSSIBLE
    candidates.tally.limit = IMPOSSIBLE


@kernel
def limit_for(candidates: Candidates, hypothesis: Record, costs: Record) -> float:
    """The cost from which going straight on from a hypothesis is not worth trying."""
    if abs(hypothesis.toll) <= SAME_TOLL:
        return candidates.tally.least + costs.local_beam
    return candidates.tally.limit


@kernel
def extend(candidates: Candidates, parent: Record, column: int, stayed: bool, cost: float, costs: Record) -> int:
    """Copy `parent` into a column's slot and return its row, unless it is too dear for the slot or the beam."""
    tally = candidates.tally
    if cost >= tally.limit:
        return NONE
    slot = SLOTS_PER_COLUMN * column + stayed
    row = candidates.rows[slot]
    if row < tally.count and candidates.hypotheses[row].slot == slot:
        if cost >= candidates.hypotheses[row].cost:
            return NONE
    elif tally.count == MOST_CANDIDATES:
        return NONE
    else:
        row = candidates.rows[slot] = tally.count
        tally.count += 1
    tally.least = min(tally.least, cost)
    tally.limit = tally.least + costs.beam

    candidates.hypotheses[row] = parent
    child = candidates.hypotheses[row]
    child.cost = cost
    child.column = column
    child.slot = slot
    child.parent = parent.row
    child.head = NONE
    child.overdue = 0
    child.accompanied = False
    child.surcharge = 0
    child.leapt = False
    return row


@kernel
def prune(candidates: Candidates, ranks: Table, beam: Table, elsewhere: float, costs: Record) -> int:
    """Write the next beam over the last, cheapest first, and return how many hypotheses it has.

    `elsewhere` is what this note would cost as part of some other music.
    """
    alive = _rank(candidates, ranks, beam, costs)
    for row in range(alive):
        beam[row] = candidates.hypotheses[ranks[row].row]
        hypothesis = beam[row]
        hypothesis.evidence = _evidence(hypothesis, ranks[row].paid, elsewhere, costs)
        hypothesis.cost = ranks[row].cost - ranks[0].cost
        hypothesis.row = row
    return alive


@kernel
def _rank(candidates: Candidates, ranks: Table, beam: Table, costs: Record) -> int:
    """Put the cheapest candidates in order, and return how many are within the beam. Tolls become relative too."""
    found = candidates.hypotheses
    best = 0
    for row in range(candidates.tally.count):
        if found[row].cost < found[best].cost:
            best = row
    best_toll = found[best].toll

    alive = 0
    for row in range(candidates.tally.count):
        found[row].toll -= best_toll
        cost = found[row].cost - candidates.tally.least
        cost += _forgiven(cost, found[row].toll, costs)
        if cost >= (costs.beam if alive < MOST_ALIVE else ranks[MOST_ALIVE - 1].cost):
            continue
        # An insertion sort, since candidates come nearly in their parents' order.
        alive = min(alive + 1, MOST_ALIVE)
        place = alive - 1
        while place > 0 and ranks[place - 1].cost > cost:
            ranks[place] = ranks[place - 1]
            place -= 1
        ranks[place].row = row
        ranks[place].cost = cost
        ranks[place].paid = found[row].cost - beam[found[row].parent].cost
    return alive


@kernel
def _evidence(hypothesis: Record, paid: float, elsewhere: float, costs: Record) -> float:
    """With what the newest note adds or takes away."""
    if hypothesis.leapt:
        return 0.0
    gain = max(elsewhere - paid, -MOST_LOSS * costs.elsewhere)
    if hypothesis.accompanied:
        gain = -costs.accompanied - costs.unlikely_accompaniment * max(paid - costs.under_tune, 0.0)
    return min(max(hypothesis.evidence + gain, 0.0), MOST_EVIDENCE)


@kernel
def _forgiven(cost: float, toll: float, costs: Record) -> float:
    """What draws a hypothesis's cost back towards its toll, if it came by other jumps and leaps than the best.

    Two printings of a passage are misread in different places. Without forgetting, such luck would add up until it
    paid for a leap from one to the other.
    """
    if abs(toll) <= SAME_TOLL:
        return 0.0
    return costs.forgetting * max(max(toll, -costs.loyalty) - cost, -costs.most_forgiven)
