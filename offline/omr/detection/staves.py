"""Find staves with comb filters, slice by slice, so that what bend is left does no harm."""

import cv2
import numpy as np
from scipy import ndimage

from ....models.compiling import compiled
from ....models.detector.symbols import SPACE
from ....models.sheet import KNOTS
from ..leaf import STAFF
from .deskew import ridges

SLICE = 4 * SPACE
COMB_SPACES = SPACE * np.arange(0.58, 1.5, 0.025)
LINES_TO_GO_ON = 2.6  # a slice in which a comb meets fewer lines counts against its track
LEAST_SCORE = 2.5
TEETH = np.arange(-2, 3)


def find_staves(ink: np.ndarray) -> np.ndarray:
    """A STAFF table for a straightened picture, from the top down, with no systems given yet."""
    height, count = ink.shape[0], ink.shape[1] // SLICE
    if count < 3:
        return np.zeros(0, STAFF)
    profile = ridges(ink, 3)[:, : count * SLICE].reshape(height, count, SLICE).mean(2)
    peaks = profile[(profile > 0.05) & (profile == ndimage.maximum_filter1d(profile, SPACE - 1, axis=0))]
    if not len(peaks):
        return np.zeros(0, STAFF)
    # A line counts in full once it is fairly dark, so that four heavy lines lose to five faint ones.
    lines = np.tanh(profile / (0.5 * np.percentile(peaks, 75))).astype(np.float32)
    scores, moves = _track(lines, COMB_SPACES)
    best, combs = scores.max(0), scores.argmax(0)
    taken = np.zeros(best.shape, bool)
    staves = []
    while best.max() > LEAST_SCORE:
        last, row = (int(index) for index in np.unravel_index(best.argmax(), best.shape))
        comb, rows = combs[last, row], [row]
        while (at := last - len(rows) + 1) > 0 and scores[comb, at - 1, rows[-1] + moves[comb, at, rows[-1]]] > 0:
            rows.append(rows[-1] + int(moves[comb, at, rows[-1]]))
        slices, middles = np.arange(last - len(rows) + 1, last + 1), np.array(rows[::-1])
        space = float(COMB_SPACES[comb])
        staff = None if taken[slices, middles].any() else _fit(ink, profile, lines, slices, middles, space)
        reach = round(space * (1 if staff is None else 5.5))
        for index, middle in zip(slices, middles):
            best[index, max(middle - reach, 0) : middle + reach + 1] = 0
            taken[index, max(middle - reach, 0) : middle + reach + 1] |= staff is not None
        if staff is not None:
            staves.append(staff)
    return np.array(sorted(staves, key=lambda staff: np.mean(staff[3])), STAFF)


def _fit(
    ink: np.ndarray, profile: np.ndarray, lines: np.ndarray, slices: np.ndarray, middles: np.ndarray, space: float
) -> tuple | None:
    """Refine a track to fractions of a pixel and find its ends; None if it is not five lines."""
    rows = np.rint(middles[:, None] + TEETH * space).astype(int)[..., None] + np.arange(-2, 3)
    rows = rows.clip(0, len(profile) - 1)
    seen = lines[rows[..., 1:4], slices[:, None, None]].max(2).mean(0)
    if len(slices) < 2 or seen.min() < 0.4 * np.median(seen):
        return None
    weights = profile[rows, slices[:, None, None]] ** 2 + 1e-6
    heights, strengths = (weights * rows).sum(2) / weights.sum(2) + 0.5, weights.sum(2)
    space = float(np.polyfit(TEETH, np.average(heights - middles[:, None], 0, strengths), 1)[0])
    centres = np.average(heights - TEETH * space, 1, strengths)
    centres = ndimage.gaussian_filter1d(ndimage.median_filter(centres, 3, mode="nearest"), 0.8, mode="nearest")
    xs = np.arange(ink.shape[1])
    along = np.interp(xs, (slices + 0.5) * SLICE, centres)
    rows = (along + TEETH[:, None] * space).astype(int).clip(1, len(ink) - 2)
    darkness = np.sort(np.maximum.reduce([ink[rows + side, xs] for side in (-1, 0, 1)]), axis=0)[2]
    tracked = slice(slices[0] * SLICE, (slices[-1] + 1) * SLICE)
    between = ink[(along + (TEETH[1:, None] - 0.5) * space).astype(int).clip(0, len(ink) - 1), xs]
    if np.percentile(between[:, tracked], 25) > 0.17 * np.median(darkness[tracked]):
        return None  # a picture, not paper
    inked = darkness > 0.3 * np.median(darkness[tracked])
    inked = cv2.morphologyEx(inked.astype(np.uint8)[None], cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8))[0]
    inked = cv2.morphologyEx(inked[None], cv2.MORPH_OPEN, np.ones((1, SPACE + 1), np.uint8))[0]
    left, right = (slices[0] + 1) * SLICE, slices[-1] * SLICE
    while inked[max(left - 2 * SPACE, 0) : left].any():  # clefs and keys hide the lines from the comb
        left -= 1
    while inked[right : right + 2 * SPACE].any():
        right += 1
    return left, right, space, np.interp(np.linspace(left, right, KNOTS), xs, along), 0, False


@compiled(nogil=True)
def _track(lines: np.ndarray, spaces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each comb, slice and row, the score of the best track that ends there, and its last move."""
    height, count = lines.shape
    scores = np.zeros((len(spaces), count, height), np.float32)
    moves = np.zeros(scores.shape, np.int16)
    for index in range(count):
        column = lines[:, index].copy()
        for comb, space in enumerate(spaces):
            edge = int(2 * space) + 2
            response = np.zeros(max(height - 2 * edge, 0), np.float32)
            for half in range(-4, 5):
                place = edge + half * space / 2
                first, part = int(place), np.float32(place - int(place))
                sign = np.float32(-1 if half % 2 else 1)  # paper is wanted between the teeth
                for row in range(len(response)):
                    response[row] += sign * (column[first + row] * (1 - part) + column[first + row + 1] * part)
            for row in range(edge, height - edge):
                before = 0.0
                if index:
                    for move in (0, -1, 1):
                        if scores[comb, index - 1, row + move] - 0.2 * abs(move) > before:
                            before = scores[comb, index - 1, row + move] - 0.2 * abs(move)
                            moves[comb, index, row] = move
                scores[comb, index, row] = max(before + max(response[row - edge] - LINES_TO_GO_ON, -1.5), 0)
    return scores, moves
