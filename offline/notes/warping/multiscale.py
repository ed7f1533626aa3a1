"""Multiscale DTW: a path through coarse frames gives the band in which the finer one is sought."""

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ....models.compiling import compiled

WHOLE = 1500**2  # cells that are searched with no band
FACTOR = 4  # frames to a coarser one
RADIUS = 12  # of the band, in the coarser frames
STRAIGHT_WEIGHT = 1.5
DIAGONAL_WEIGHT = 2.0
FLOOR = 1e-4  # added to every harmonic feature, so that silence is like silence
UNREACHED = 1e30  # finite, because `fastmath` assumes that there is no infinity

# The step into a cell.
BOTH = 0
FIRST_ONLY = 1
SECOND_ONLY = 2


def multiscale_dtw(first: np.ndarray, second: np.ndarray, harmonic: int) -> np.ndarray:
    """(frame of `first`, frame of `second`) pairs from start to end. Time and memory grow linearly.

    The cost is the cosine distance of the first `harmonic` features plus the Euclidean distance of the others.
    """
    if len(first) * len(second) > WHOLE:
        coarse_path = multiscale_dtw(_coarser(first), _coarser(second), harmonic)
        low, high = _band(coarse_path, len(first), len(second))
    else:
        low = np.zeros(len(first), np.int64)
        high = np.full(len(first), len(second))
    return _banded_dtw(_unit(first, harmonic), _unit(second, harmonic), harmonic, low, high)


def _coarser(frames: np.ndarray) -> np.ndarray:
    return np.add.reduceat(frames, np.arange(0, len(frames), FACTOR)) / FACTOR


def _band(coarse_path: np.ndarray, first_length: int, second_length: int) -> tuple[np.ndarray, np.ndarray]:
    """For each fine frame of the first sequence, where the band starts and stops in the second."""
    in_first, in_second = coarse_path.T
    coarse_frames = np.arange(first_length) // FACTOR
    earliest = in_second[np.searchsorted(in_first, coarse_frames, "left")]
    latest = in_second[np.searchsorted(in_first, coarse_frames, "right") - 1]
    reach = 2 * RADIUS * FACTOR + 1
    low = np.maximum((minimum_filter1d(earliest, reach) - RADIUS) * FACTOR, 0)
    high = np.minimum((maximum_filter1d(latest, reach) + RADIUS + 1) * FACTOR, second_length)
    return low, high


def _unit(frames: np.ndarray, harmonic: int) -> np.ndarray:
    """With the harmonic features of each frame scaled to length 1."""
    frames = frames.astype(np.float32, order="C")
    frames[:, :harmonic] += FLOOR
    frames[:, :harmonic] /= np.linalg.norm(frames[:, :harmonic], axis=1, keepdims=True)
    return frames


@compiled(fastmath=True, nogil=True)
def _banded_dtw(first: np.ndarray, second: np.ndarray, harmonic: int, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    starts = np.cumsum(high - low) - high  # cell (i, j) is at starts[i] + j in `steps`
    steps = np.empty((high - low).sum(), np.uint8)
    # The totals for two frames of `first`, shifted right by one cell.
    before = np.full(len(second) + 1, UNREACHED)
    here = np.full(len(second) + 1, UNREACHED)
    before[0] = 0
    for i in range(len(first)):
        one = first[i, :harmonic]
        one_rest = first[i, harmonic:]
        here[low[i]] = UNREACHED
        for j in range(low[i], high[i]):
            other = second[j, :harmonic]
            other_rest = second[j, harmonic:]
            product = np.float32(0)
            for index in range(len(one)):
                product += one[index] * other[index]
            squares = np.float32(0)
            for index in range(len(one_rest)):
                squares += (one_rest[index] - other_rest[index]) ** 2
            cost = 1.0 - product + np.sqrt(squares)

            both = before[j] + DIAGONAL_WEIGHT * cost
            first_only = before[j + 1] + STRAIGHT_WEIGHT * cost
            second_only = here[j] + STRAIGHT_WEIGHT * cost
            here[j + 1] = min(both, first_only, second_only)
            straight = FIRST_ONLY if first_only <= second_only else SECOND_ONLY
            steps[starts[i] + j] = BOTH if both <= min(first_only, second_only) else straight
        before, here = here, before
    return _back_trace(steps, starts, len(first) - 1, len(second) - 1)


@compiled(nogil=True)
def _back_trace(steps: np.ndarray, starts: np.ndarray, i: int, j: int) -> np.ndarray:
    path = [(i, j)]
    while i or j:
        step = steps[starts[i] + j]
        if step != SECOND_ONLY:
            i -= 1
        if step != FIRST_ONLY:
            j -= 1
        path.append((i, j))
    return np.array(path[::-1])
