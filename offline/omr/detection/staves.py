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
    scores, moves = _viterbi(lines, COMB_SPACES)
    best = scores.max(0)
    combs = scores.argmax(0)
    taken = np.zeros(best.shape, bool)
    staves = []
    while best.max() > LEAST_SCORE:
        last_slice, last_row = np.unravel_index(best.argmax(), best.shape)
        comb = combs[last_slice, last_row]
        track = _back_trace(scores[comb], moves[comb], int(last_slice), int(last_row), float(COMB_SPACES[comb]))
        is_free = not taken[track.slices, track.middles].any()
        staff = _fit(ink, profile, track) if is_free and _has_five_lines(lines, track) else None
        reach = round(track.space * (1 if staff is None else CLEARANCE))
        for index, middle in zip(track.slices, track.middles):
            around = slice(max(middle - reach, 0), middle + reach + 1)
            best[index, around] = 0
            taken[index, around] |= staff is not None
        if staff is not None:
            staves.append(staff)
    return staves


def _back_trace(scores: np.ndarray, moves: np.ndarray, last_slice: int, last_row: int, space: float) -> Track:
    """One comb's track, back to where its score began."""
    rows = [last_row]
    first_slice = last_slice
    while first_slice > 0:
        row = rows[-1] + int(moves[first_slice, rows[-1]])
        if not scores[first_slice - 1, row] > 0:
            break
        rows.append(row)
        first_slice -= 1
    return Track(slices=np.arange(first_slice, last_slice + 1), middles=np.array(rows[::-1]), space=space)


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
    left = (track.slices[0] + 1) * SLICE
    while long_runs[max(left - LONGEST_BREAK, 0) : left].any():
        left -= 1
    right = track.slices[-1] * SLICE
    while long_runs[right : right + LONGEST_BREAK].any():
        right += 1
    return left, right


@compiled(nogil=True)
def _viterbi(lines: np.ndarray, spaces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each comb, slice and pixel row, the score of the best track that ends there, and its last move."""
    height, count = lines.shape
    scores = np.zeros((len(spaces), count, height), np.float32)
    moves = np.zeros(scores.shape, np.int16)
    for index in range(count):
        in_slice = lines[:, index].copy()
        for comb, space in enumerate(spaces):
            edge = int(2 * space) + 2
            response = _comb_response(in_slice, space, edge)
            for row in range(edge, height - edge):
                before = 0.0
                if index:
                    for move in (0, -1, 1):
                        reached = scores[comb, index - 1, row + move] - BEND_COST * abs(move)
                        if reached > before:
                            before = reached
                            moves[comb, index, row] = move
                gain = max(response[row - edge] - LINES_TO_GO_ON, WORST_SLICE)
                scores[comb, index, row] = max(before + gain, 0)
    return scores, moves


@compiled(nogil=True)
def _comb_response(lines: np.ndarray, space: float, edge: int) -> np.ndarray:
    """The lines that a comb meets, less those between its teeth, at each height but the `edge` rows at either end."""
    response = np.zeros(max(len(lines) - 2 * edge, 0), np.float32)
    for step in range(-4, 5):
        height = edge + step * space / 2
        first = int(height)
        part = np.float32(height - first)
        sign = np.float32(-1 if step % 2 else 1)
        for row in range(len(response)):
            response[row] += sign * (lines[first + row] * (1 - part) + lines[first + row + 1] * part)
    return response
