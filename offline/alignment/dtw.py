"""Global DTW with steps (1,1), (1,2), (2,1) and weights 2, 3, 3, fed the cost matrix a block of rows at a time."""

from collections.abc import Iterable

import numpy as np

from ...models.compiling import compiled

STEPS = ((1, 1), (1, 2), (2, 1))  # down and across
DIAGONAL = 0  # these index STEPS
WIDE = 1
TALL = 2
DIAGONAL_WEIGHT = 2
LONG_WEIGHT = 3
KEPT_ROWS = 3  # of the totals, in a ring
PADDING = 2  # cells before each of them


def block_dtw(blocks: Iterable[np.ndarray], shape: tuple[int, int]) -> tuple[float, np.ndarray]:
    """The cheapest path from corner to corner of the matrix whose rows are those of `blocks`, stacked.

    Returns its cost and its (row, column) pairs in order. Needs one byte for each cell.
    Raises ValueError if one side is over twice the other, when no path exists.
    """
    rows, columns = shape
    if min(shape) < 1 or max(shape) - 1 > 2 * (min(shape) - 1):
        raise ValueError(f"No path of these steps crosses a matrix of shape {shape}.")
    choices = np.empty(shape, np.uint8)
    totals = np.full((KEPT_ROWS, PADDING + columns), np.inf)
    first = 0
    for block in blocks:
        if block.shape[1:] != (columns,) or first + len(block) > rows:
            raise ValueError(f"A block of shape {block.shape} at row {first} does not fit a matrix of shape {shape}.")
        _accumulate(np.ascontiguousarray(block), first, totals, choices)
        first += len(block)
    if first != rows:
        raise ValueError(f"The blocks have {first} rows, not {rows}.")
    return float(totals[(rows - 1) % KEPT_ROWS, -1]), _back_trace(choices)


def _back_trace(choices: np.ndarray) -> np.ndarray:
    row = choices.shape[0] - 1
    column = choices.shape[1] - 1
    path = [(row, column)]
    while row or column:
        down, across = STEPS[choices[row, column]]
        row -= down
        column -= across
        path.append((row, column))
    return np.array(path[::-1])


@compiled(nogil=True)
def _accumulate(block: np.ndarray, first: int, totals: np.ndarray, choices: np.ndarray) -> None:
    # No step stays in its row, so a row's cells are independent and the loop compiles to vector code.
    for row in range(first, first + len(block)):
        costs = block[row - first]
        chosen = choices[row]
        total = totals[row % KEPT_ROWS, PADDING:]
        # The totals where each step starts, lined up with the cell where it ends.
        before_diagonal = totals[(row - 1) % KEPT_ROWS, PADDING - 1 :]
        before_wide = totals[(row - 1) % KEPT_ROWS, PADDING - 2 :]
        before_tall = totals[(row - 2) % KEPT_ROWS, PADDING - 1 :]
        for column in range(len(costs)):
            cost = costs[column]
            diagonal = before_diagonal[column] + DIAGONAL_WEIGHT * cost
            wide = before_wide[column] + LONG_WEIGHT * cost
            tall = before_tall[column] + LONG_WEIGHT * cost
            best = min(diagonal, wide, tall)
            total[column] = best
            chosen[column] = DIAGONAL if best == diagonal else WIDE if best == wide else TALL
        if row == 0:
            total[0] = costs[0]
