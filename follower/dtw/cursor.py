"""Which hypothesis the cursor shows, and how likely it is to be the right one."""

from typing import NamedTuple

import numpy as np

from ...models.compiling import compiled, kernel
from ...models.sheet import Record, Table
from .beam import NONE

WINDOW = 12  # columns either side whose hypotheses support the cursor
STEP_BACK = 100  # columns behind the anchor that are favoured as it is
TWIN_EVIDENCE = 20.0  # from which a window has fitted for long
TWIN_FIT = 0.6  # the share of a window's evidence from which another counts as its twin
TWIN_TEMPERATURE = 4.0  # what parts two printings is mostly luck in reading them, so it counts this much less
MOST_TWINS = 8


class Cursor(NamedTuple):
    """What the follower needs of the hypothesis that is shown, and how likely that is."""

    column: int
    evidence: float
    repeated: int
    returned: bool
    leaps: int
    landed: int
    share: float  # of all the chance, that lies in its window
    twin_share: float


@compiled(fastmath=True)
def choose_cursor(beam: Table, anchor: int, rest: int, steadiness: float, twin_steadiness: float) -> Cursor:
    """Hypotheses at or a little before the `anchor` column are favoured, so that like passages do not take turns.

    So are those that have gone on through the `rest` after it.
    """
    anchored = False
    for hypothesis in beam:
        anchored |= _is_favoured(hypothesis, anchor, rest) and hypothesis.evidence > TWIN_EVIDENCE
    chances = np.empty(len(beam), np.float64)
    best = 0
    for row in range(len(beam)):
        hypothesis = beam[row]
        cost = hypothesis.cost + hypothesis.overdue
        if not _is_favoured(hypothesis, anchor, rest):
            cost += twin_steadiness if anchored and hypothesis.evidence > TWIN_EVIDENCE else steadiness
        elif _is_twin_behind(hypothesis, anchor, rest):
            cost += steadiness
        chances[row] = np.exp(-cost)
        if chances[row] > chances[best]:
            best = row

    shown = beam[best]
    near = 0.0
    total = 0.0
    for row in range(len(beam)):
        total += chances[row]
        if abs(beam[row].column - shown.column) <= WINDOW:
            near += chances[row]
    shares = (near / total, twin_share(beam, best))
    return Cursor(shown.column, shown.evidence, shown.repeated, shown.returned, shown.leaps, shown.landed, *shares)


@compiled(fastmath=True)
def twin_share(beam: Table, row: int) -> float:
    """The chance of a hypothesis's window against other printings of the same music: a half if nothing parts two."""
    own = beam[row]
    windows = np.empty(MOST_TWINS, np.float64)  # a column of each
    windows[0] = own.column
    count = 1
    total = 1.0
    for hypothesis in beam:
        if hypothesis.evidence <= TWIN_FIT * own.evidence or count == MOST_TWINS:
            continue
        for window in range(count):
            if abs(hypothesis.column - windows[window]) <= WINDOW:
                break
        else:
            windows[count] = hypothesis.column
            count += 1
            total += np.exp((own.cost - hypothesis.cost) / TWIN_TEMPERATURE)
    return 1 / total


@kernel
def _is_favoured(hypothesis: Record, anchor: int, rest: int) -> bool:
    if anchor == NONE:
        return False
    return _has_jumped(hypothesis, anchor, rest) or -STEP_BACK <= hypothesis.column - anchor <= rest + WINDOW


@kernel
def _is_twin_behind(hypothesis: Record, anchor: int, rest: int) -> bool:
    """A step back is new. What has fitted there for long is the same music once more."""
    behind = hypothesis.column < anchor - WINDOW and not _has_jumped(hypothesis, anchor, rest)
    return behind and hypothesis.evidence > TWIN_EVIDENCE


@kernel
def _has_jumped(hypothesis: Record, anchor: int, rest: int) -> bool:
    return hypothesis.jumped_from != NONE and -WINDOW <= hypothesis.jumped_from - anchor <= rest + WINDOW
