"""Staff detection with comb filters, slice by slice, so that what bend is left does no harm.

A comb of five teeth is tried at every height of every vertical slice, and a Viterbi search joins its responses into
tracks from left to right. The best tracks are back-traced and fitted, one at a time.
"""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from ....models.compiling import compiled
from ....models.detector.symbols import SPACE
from ....models.sheet import KNOTS, Record, Table
from ..leaf import STAFF, new_staff
from .ink import ridges

SLICE = 4 * SPACE  # pixels wide
LEAST_SLICES = 3
COMB_SPACES = SPACE * np.arange(0.58, 1.5, 0.025)
TEETH = np.arange(-2, 3)  # the five lines, in staff spaces below the middle one

FAINTEST_LINE = 0.05  # mean ink across a slice
DARK_PERCENTILE = 75  # of a page's lines
FAIRLY_DARK = 0.5  # of that

# A track's score is in lines met.
LINES_TO_GO_ON = 2.6  # a slice in which a comb meets fewer lines counts against its track
WORST_SLICE = -1.5
BEND_COST = 0.2  # of moving a pixel up or down between slices
LEAST_SCORE = 2.5
CLEARANCE = 5.5  # staff spaces from a staff's middle line, within which no other has its own

NEARBY = np.arange(-2, 3)  # pixels round a tooth, in which its line is sought
WEAKEST_LINE = 0.4  # of the median of a staff's five
SMOOTHING = 0.8  # slices
PAPER_PERCENTILE = 25  # of the ink between the lines
MOST_INK_BETWEEN = 0.17  # of the lines' own
MOST_MEDIAN_INK = 0.5  # likewise, from end to end. Noise has some paper, but not much
STILL_INKED = 0.3  # of the lines' usual ink
LONGEST_BREAK = 2 * SPACE  # pixels, in a staff's lines


class Track(NamedTuple):
    """A comb's way across the page."""

    slices: np.ndarray
    middles: np.ndarray  # the pixel row of the middle tooth in each
    space: float


def find_staves(ink: np.ndarray) -> Table:
    """A STAFF table for a straightened picture, from the top down, with no systems given yet."""
    height, width = ink.shape
    count = width // SLICE
    if count < LEAST_SLICES:
        return np.zeros(0, STAFF)
    profile = ridges(ink)[:, : count * SLICE].reshape(height, count, SLICE).mean(2)
    peaks = profile[(profile > FAINTEST_LINE) & (profile == ndimage.maximum_filter1d(profile, SPACE - 1, axis=0))]
    if not len(peaks):
        return np.zeros(0, STAFF)
    # A line counts in full once it is fairly dark, so that four heavy lines lose to five faint ones.
    lines = np.tanh(profile / (FAIRLY_DARK * np.percentile(peaks, DARK_PERCENTILE))).astype(np.float32)
    staves = _best_staves(ink, profile, lines)
    return np.array(sorted(staves, key=lambda staff: staff["middle"].mean()), STAFF)


def _best_staves(ink: np.ndarray, profile: np.ndarray, lines: np.ndarray) -> list[Record]:
    """Take the best track and clear the room round it, until no good one is left."""
    scores = np.zeros((len(COMB_SPACES), *lines.T.shape), np.float32)
    _viterbi(np.ascontiguousarray(lines.T), COMB_SPACES, scores)
    best = scores.max(0)
    taken = np.zeros(best.shape, bool)
    staves = []
    while True:
        last_slice, last_row = divmod(int(best.argmax()), best.shape[1])
        if not best[last_slice, last_row] > LEAST_SCORE:
            return staves
        comb = scores[:, last_slice, last_row].argmax()
        rows = np.empty(last_slice + 1, int)
        first_slice = _back_trace(scores[comb], last_row, rows)
        track = Track(np.arange(first_slice, last_slice + 1), rows[first_slice:], float(COMB_SPACES[comb]))
        is_free = not taken[track.slices, track.middles].any()
        staff = _fit(ink, profile, track) if is_free and _has_five_lines(lines, track) else None
        reach = round(track.space * (1 if staff is None else CLEARANCE))
        around = track.slices[:, None], (track.middles[:, None] + np.arange(-reach, reach + 1)).clip(0, len(lines) - 1)
        best[around] = 0
        if staff is not None:
            taken[around] = True
            staves.append(staff)


def _rows_near_teeth(track: Track, height: int) -> np.ndarray:
    """Pixel rows, as (slices, TEETH, NEARBY)."""
    teeth = np.rint(track.middles[:, None] + TEETH * track.space).astype(int)
    return (teeth[..., None] + NEARBY).clip(0, height - 1)


def _has_five_lines(lines: np.ndarray, track: Track) -> bool:
    if len(track.slices) < 2:
        return False
    within_a_pixel = _rows_near_teeth(track, len(lines))[..., 1:-1]
    seen = lines[within_a_pixel, track.slices[:, None, None]].max(2).mean(0)
    return bool(seen.min() >= WEAKEST_LINE * np.median(seen))


def _fit(ink: np.ndarray, profile: np.ndarray, track: Track) -> Record | None:
    """The staff on a track, or None if that runs through a picture and not over paper."""
    height, width = ink.shape
    centres, space = _refined(profile, track)
    xs = np.arange(width)
    middle = np.interp(xs, (track.slices + 0.5) * SLICE, centres)

    on_lines = (middle + TEETH[:, None] * space).astype(int).clip(1, height - 2)
    line_ink = np.maximum.reduce([ink[on_lines + side, xs] for side in (-1, 0, 1)])
    darkness = np.sort(line_ink, axis=0)[len(TEETH) // 2]  # the median of the five
    tracked = slice(track.slices[0] * SLICE, (track.slices[-1] + 1) * SLICE)
    usual_darkness = np.median(darkness[tracked])

    between_lines = (middle + (TEETH[1:, None] - 0.5) * space).astype(int).clip(0, height - 1)
    between = ink[between_lines, xs]
    if np.percentile(between[:, tracked], PAPER_PERCENTILE) > MOST_INK_BETWEEN * usual_darkness:
        return None
    left, right = _ends(darkness > STILL_INKED * usual_darkness, track)
    if left < right and np.median(between[:, left:right]) > MOST_MEDIAN_INK * usual_darkness:
        return None
    knots = np.interp(np.linspace(left, right, KNOTS), xs, middle)
    return new_staff(left=left, right=right, space=space, middle=knots)


def _refined(profile: np.ndarray, track: Track) -> tuple[np.ndarray, float]:
    """The middle line's height in each slice, and the staff space, to fractions of a pixel."""
    rows = _rows_near_teeth(track, len(profile))
    weights = profile[rows, track.slices[:, None, None]] ** 2 + 1e-6
    strengths = weights.sum(2)
    heights = (weights * rows).sum(2) / strengths + 0.5
    offsets = np.average(heights - track.middles[:, None], 0, strengths)
    space = float(np.polyfit(TEETH, offsets, 1)[0])
    centres = np.average(heights - TEETH * space, 1, strengths)
    centres = ndimage.median_filter(centres, 3, mode="nearest")
    return ndimage.gaussian_filter1d(centres, SMOOTHING, mode="nearest"), space


def _ends(inked: np.ndarray, track: Track) -> tuple[int, int]:
    """How far the lines go on beyond a track. Clefs and keys hide them from the comb."""
    mended = cv2.morphologyEx(inked.astype(np.uint8)[None], cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8))
    long_runs = cv2.morphologyEx(mended, cv2.MORPH_OPEN, np.ones((1, SPACE + 1), np.uint8))[0]
    runs = long_runs.tobytes()  # which are searched far faster than small arrays
    left = int(track.slices[0] + 1) * SLICE
    while (found := runs.find(1, max(left - LONGEST_BREAK, 0), left)) >= 0:
        left = found
    right = int(track.slices[-1]) * SLICE
    while (found := runs.rfind(1, right, right + LONGEST_BREAK)) >= 0:
        right = found + 1
    return left, right


@compiled(nogil=True)
def _viterbi(lines: np.ndarray, spaces: np.ndarray, scores: np.ndarray) -> None:
    """For each comb, slice and pixel row, the score of the best track that ends there. `scores` come as zeros."""
    count, height = lines.shape
    for comb in range(len(spaces)):
        edge = int(2 * spaces[comb]) + 2
        for index in range(count if height > 2 * edge else 0):
            here = scores[comb, index, edge : height - edge]
            _add_comb_response(lines[index], spaces[comb], edge, here)
            earlier = scores[comb, index - 1, edge - 1 :]
            for row in range(len(here)):
                bent = max(earlier[row], earlier[row + 2]) - BEND_COST
                before = max(earlier[row + 1], bent) if index else 0.0
                here[row] = max(before + max(here[row] - LINES_TO_GO_ON, WORST_SLICE), 0.0)


@compiled(nogil=True)
def _add_comb_response(lines: np.ndarray, space: float, edge: int, response: np.ndarray) -> None:
    """The lines that a comb meets, less those between its teeth, at each height but the `edge` rows at either end."""
    for step in range(-4, 5):
        height = edge + step * space / 2
        first = int(height)
        part = np.float32(height - first)
        sign = np.float32(-1 if step % 2 else 1)
        met = lines[first:]
        for row in range(len(response)):
            response[row] += sign * (met[row] * (1 - part) + met[row + 1] * part)


@compiled(nogil=True)
def _back_trace(scores: np.ndarray, last_row: int, rows: np.ndarray) -> int:
    """Fill `rows` from their end with one comb's track, back to where its score began, and return that slice."""
    index = len(rows) - 1
    rows[index] = last_row
    while index > 0:
        before = 0.0
        for move in (0, -1, 1):
            reached = scores[index - 1, rows[index] + move] - BEND_COST * abs(move)
            if reached > before:
                before = reached
                rows[index - 1] = rows[index] + move
        if not before:
            break
        index -= 1
    return index
