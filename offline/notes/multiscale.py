"""Multiscale DTW: a path through coarse frames gives the band in which the finer one is sought."""

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ...models.compiling import compiled

WHOLE = 1500**2  # cells that are searched with no band
FACTOR = 4
RADIUS = 12  # in the coarser frames
STRAIGHT_WEIGHT, DIAGONAL_WEIGHT = 1.5, 2.0


def multiscale_dtw(first: np.ndarray, second: np.ndarray, harmonic: int) -> np.ndarray:
    """(row of `first`, row of `second`) pairs from start to end. Time and memory grow linearly.

    The cost is the cosine distance of the first `harmonic` features plus the Euclidean distance of the others.
    """
    low, high = np.zeros(len(first), np.int64), np.full(len(first), len(second))
    if len(first) * len(second) > WHOLE:
        coarse = multiscale_dtw(_coarser(first), _coarser(second), harmonic)
        rows = np.arange(len(first)) // FACTOR
        least, most = (
            coarse[np.searchsorted(coarse[:, 0], rows, side) - (side == "right"), 1] for side in ("left", "right")
        )
        reach = 2 * RADIUS * FACTOR + 1
        low = np.maximum((minimum_filter1d(least, reach) - RADIUS) * FACTOR, 0)
        high = np.minimum((maximum_filter1d(most, reach) + RADIUS + 1) * FACTOR, len(second))
    return _banded(_unit(first, harmonic), _unit(second, harmonic), harmonic, low, high)


def _coarser(frames: np.ndarray) -> np.ndarray:
    return np.add.reduceat(frames, np.arange(0, len(frames), FACTOR)) / FACTOR


def _unit(frames: np.ndarray, harmonic: int) -> np.ndarray:
    frames = frames.astype(np.float32, order="C")
    frames[:, :harmonic] += 1e-4  # silence is like silence
    frames[:, :harmonic] /= np.linalg.norm(frames[:, :harmonic], axis=1, keepdims=True)
    return frames


@compiled(fastmath=True, nogil=True)
def _banded(first: np.ndarray, second: np.ndarray, harmonic: int, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    starts = np.cumsum(high - low) - high
    choices = np.empty((high - low).sum(), np.uint8)
    above, here = np.full(len(second) + 1, 1e30), np.full(len(second) + 1, 1e30)  # shifted right by one cell
    above[0] = 0
    for row in range(len(first)):
        one, one_rest = first[row, :harmonic], first[row, harmonic:]
        here[low[row]] = 1e30
        for column in range(low[row], high[row]):
            other = second[column, :harmonic]
            other_rest = second[column, harmonic:]
            product = np.float32(0)
            squares = np.float32(0)
            for index in range(len(one)):
                product += one[index] * other[index]
            for index in range(len(one_rest)):
                squares += (one_rest[index] - other_rest[index]) ** 2
            cost = 1.0 - product + np.sqrt(squares)
            diagonal = above[column] + DIAGONAL_WEIGHT * cost
            down, across = above[column + 1] + STRAIGHT_WEIGHT * cost, here[column] + STRAIGHT_WEIGHT * cost
            here[column + 1] = min(diagonal, down, across)
            choices[starts[row] + column] = 0 if diagonal <= min(down, across) else 1 if down <= across else 2
        above, here = here, above
    path = [(len(first) - 1, len(second) - 1)]
    while path[-1] != (0, 0):
        row, column = path[-1]
        choice = choices[starts[row] + column]
        path.append((row - (choice != 2), column - (choice != 1)))
    return np.array(path[::-1])
