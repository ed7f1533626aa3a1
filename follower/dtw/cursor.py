"""Which hypothesis the cursor shows."""

import numpy as np

from ...models.compiling import compiled, kernel
from ...models.sheet import Record, Table
from .beam import NONE

WINDOW = 12  # columns either side whose hypotheses support the cursor
STEP_BACK = 100  # columns behind the anchor that are favoured as it is
STEADINESS = 3.5  # nats by which another window must be better before the cursor goes there
TWIN_STEADINESS = 10.0  # the same, where both windows have
TWIN_EVIDENCE = 20.0  # this much evidence


@compiled(fastmath=True)
def choose_cursor(beam: Table, anchor: int) -> tuple[int, float]:
    """The row of the likeliest hypothesis, and the share of all the chance that lies in its window.

    Those at or a little before the `anchor` column are favoured, so that like passages do not take turns.
    """
    anchored = False
    for hypothesis in beam:
        anchored |= _is_favoured(hypothesis, anchor) and hypothesis.evidence > TWIN_EVIDENCE
    chances = np.empty(len(beam))
    for row, hypothesis in enumerate(beam):
        cost = hypothesis.cost
        if not _is_favoured(hypothesis, anchor):
            cost += TWIN_STEADINESS if anchored and hypothesis.evidence > TWIN_EVIDENCE else STEADINESS
        chances[row] = np.exp(-cost)
    best = chances.argmax()
    near = 0.0
    for row, hypothesis in enumerate(beam):
        if abs(hypothesis.column - beam[best].column) <= WINDOW:
            near += chances[row]
    return int(best), near / chances.sum()


@kernel
def _is_favoured(hypothesis: Record, anchor: int) -> bool:
    if anchor == NONE:
        return False
    by_a_jump = hypothesis.jumped_from != NONE and abs(hypothesis.jumped_from - anchor) <= WINDOW
    return by_a_jump or -STEP_BACK <= hypothesis.column - anchor <= WINDOW
