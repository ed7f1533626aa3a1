"""Which hypothesis the cursor shows, and how likely it is to be the right one."""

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


@compiled(fastmath=True)
def choose_cursor(beam: Table, anchor: int, steadiness: float, twin_steadiness: float) -> tuple[int, float, float]:
    """The row of the hypothesis to show, the share of all the chance that lies in its window, and its `twin_share`.

    Those at or a little before the `anchor` column are favoured, so that like passages do not take turns.
    """
    anchored = False
    for hypothesis in beam:
        anchored |= _is_favoured(hypothesis, anchor) and hypothesis.evidence > TWIN_EVIDENCE
    chances = np.empty(len(beam))
    for row, hypothesis in enumerate(beam):
        cost = hypothesis.cost + hypothesis.overdue
        if not _is_favoured(hypothesis, anchor):
            cost += twin_steadiness if anchored and hypothesis.evidence > TWIN_EVIDENCE else steadiness
        chances[row] = np.exp(-cost)
    best = int(chances.argmax())
    near = 0.0
    for row, hypothesis in enumerate(beam):
        if abs(hypothesis.column - beam[best].column) <= WINDOW:
            near += chances[row]
    return best, near / chances.sum(), twin_share(beam, best)


@compiled(fastmath=True)
def twin_share(beam: Table, row: int) -> float:
    """The chance of a hypothesis's window against other printings of the same music: a half if nothing parts two."""
    own = beam[row]
    windows = [own.column]
    total = 1.0
    for hypothesis in beam:
        if hypothesis.evidence <= TWIN_FIT * own.evidence or len(windows) == MOST_TWINS:
            continue
        for column in windows:
            if abs(hypothesis.column - column) <= WINDOW:
                break
        else:
            windows.append(hypothesis.column)
            total += np.exp((own.cost - hypothesis.cost) / TWIN_TEMPERATURE)
    return 1 / total


@kernel
def _is_favoured(hypothesis: Record, anchor: int) -> bool:
    if anchor == NONE:
        return False
    by_a_jump = hypothesis.jumped_from != NONE and abs(hypothesis.jumped_from - anchor) <= WINDOW
    return by_a_jump or -STEP_BACK <= hypothesis.column - anchor <= WINDOW
