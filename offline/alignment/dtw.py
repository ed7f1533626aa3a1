"""Global DTW with steps (1,1), (1,2), (2,1) and weights 2, 3, 3, fed the cost matrix a block of rows at a time."""

from collections.abc import Iterable

import numpy as np

from ...models.compiling import compiled

STEPS = ((1, 1), (1, 2), (2, 1))


def block_dtw(blocks: Iterable[np.ndarray], shape: tuple[int, int]) -> tuple[float, np.ndarray]:
    """The cheapest path from corner to corner of the matrix whose rows are those of `blocks`, stacked.

    Returns its cost and its (row, column) pairs in order. Needs one byte for each cell.
    Raises ValueError if one side is over twice the other, when no path exists.
    """
    rows, columns = shape
    if min(shape) < 1 or max(shape) - 1 > 2 * (min(shape) - 1):
        raise ValueError(f"No path of these steps crosses a matrix of shape {shape}.")
    choices = np.empty(shape, np.uint8)
    totals = np.full((3, columns + 2), np.inf)  # the last three rows, after two cells of padding
    first = 0
    for block in blocks:
        if block.shape[1:] != (columns,) or first + len(block) > rows:
            raise ValueError(f"A block of shape {block.shape} at row {first} does not fit a matrix of shape {shape}.")
        _accumulate(np.ascontiguousarray(block), first, totals, choices)
        first += len(block)
    if first != rows:
        raise ValueError(f"The blocks have {first} rows, not {rows}.")
    path = [(rows - 1, columns - 1)]
    while path[-1] != (0, 0):
        down, across = STEPS[choices[path[-1]]]
        path.append((path[-1][0] - down, path[-1][1] - across))
    return float(totals[(rows - 1) % 3, -1]), np.array(path[::-1])


@compiled(nogil=True)
def _accumulate(block: np.ndarray, first: int, totals: np.ndarray, choices: np.ndarray) -> None:
    # No step stays in its row, so a row's cells are independent and the loop compiles to vector code.
    for row in range(first, first + len(block)):
        costs, chosen, total = block[row - first], choices[row], totals[row % 3, 2:]
        diagonal, wide, tall = totals[(row + 2) % 3, 1:], totals[(row + 2) % 3], totals[(row + 1) % 3, 1:]
        for column in range(len(costs)):
            cost = costs[column]
            one, two, three = diagonal[column] + 2 * cost, wide[column] + 3 * cost, tall[column] + 3 * cost
            best = min(one, two, three)
            total[column], chosen[column] = best, 0 if best == one else 1 if best == two else 2
        if row == 0:
            total[0] = costs[0]
