"""A page's ink under even light, its staff space, and the gutter between two facing pages."""

import cv2
import numpy as np

# Evening out the light.
PAPER_SHRINK = 8  # the paper's brightness is estimated on a picture so many times smaller
PAPER_WINDOW = 11  # pixels of that picture: anything dark and narrower than this is print
DARKEST_PAPER = 60  # grey level
PRINTED = 0.2  # how much darker than its paper a pixel of print is, at least
BLACK_PERCENTILE = 90  # of the printed pixels
GRAIN = 0.03  # darkness that still counts as paper
LIGHT_SAMPLING = 5  # pixels between the samples from which black is found

# Measuring the staff space.
SMALLEST_SPACE = 4  # pixels
LARGEST_SPACE = 90
SPACE_SAMPLING = 6  # pixels between the pixel columns in which lines are sought
LINE_INK = 0.15
PEAK_MARGIN = 0.01  # of ink, so that a flat top has a peak at its start
THICKEST_PEAK = 2  # pixels within which two peaks are one line
LEAST_GAPS = 50  # between lines, on a page with staves
LEAST_STAVES = 20  # crossings of five even lines
LEAST_RULING = 1000  # pixels: the sum of their spaces on one short staff, and more than most covers have
UNEVENNESS = 0.15  # of a staff's four gaps, as a share of their mean
SAME_SPACE = 0.08  # the share by which two measures of one staff space may differ
TABLATURE = 0.8  # of the runs at one space, which have a sixth line
BESIDE_TABLATURE = 0.15  # as many runs at another space are the staves beside it

# Finding a gutter.
RIDGE_REACH = 0.35  # staff spaces
GUTTER_FROM = 0.4  # of the page's width
GUTTER_TO = 0.6
GUTTER_INK = 0.15  # of the staff lines' ink in a full pixel column
FULL_PERCENTILE = 75


def ink_of(grey: np.ndarray) -> np.ndarray:
    """0 for paper, a desk or a shadow, and 1 for print."""
    paper = paper_brightness(grey)
    ink = np.subtract(paper, grey, dtype=np.float32)  # the rest works in place, as new pictures cost more than sums
    ink /= np.maximum(paper, DARKEST_PAPER)
    sampled = ink[::LIGHT_SAMPLING, ::LIGHT_SAMPLING]
    printed = sampled[sampled > PRINTED]
    black = float(np.percentile(printed, BLACK_PERCENTILE)) if printed.size else 1.0
    ink -= GRAIN
    ink /= black - GRAIN
    return ink.clip(0, 1, out=ink)


def paper_brightness(grey: np.ndarray) -> np.ndarray:
    """In grey levels, at each pixel."""
    height, width = grey.shape
    small_size = (max(width // PAPER_SHRINK, 1), max(height // PAPER_SHRINK, 1))
    small = cv2.resize(grey, small_size, interpolation=cv2.INTER_AREA)
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((PAPER_WINDOW, PAPER_WINDOW), np.uint8))
    return cv2.resize(cv2.blur(paper, (3, 3)), (width, height))


def ridges(ink: np.ndarray, reach: int = 3) -> np.ndarray:
    """Thin horizontal lines: ink with paper `reach` pixels above and below it. The default suits straightened ink."""
    padded = np.pad(ink, ((reach, reach), (0, 0)))
    around = np.maximum(padded[: -2 * reach], padded[2 * reach :])
    return np.subtract(ink, np.minimum(around, ink, out=around), out=around)


def staff_space(ink: np.ndarray, least_ruling: float = 0) -> float | None:
    """The commonest distance in pixels between the lines of a staff, if there are any.

    The spaces of all the staves that sampled pixel columns cross must add up to `least_ruling` pixels.
    """
    gaps = _gaps_between_lines(ink)
    if len(gaps) < LEAST_GAPS:
        return None
    runs = np.lib.stride_tricks.sliding_window_view(gaps, 4)  # a staff has four gaps
    means = runs.mean(1)
    even = (np.ptp(runs, axis=1) <= 1 + UNEVENNESS * means) & (means >= SMALLEST_SPACE) & (means <= LARGEST_SPACE)
    if np.count_nonzero(even) < LEAST_STAVES:
        return None
    chosen = _commonest(means, even)
    in_sixes = np.roll(even, 1) | np.roll(even, -1)  # six lines make two runs
    others = even & ~chosen & ~in_sixes
    if in_sixes[chosen].mean() > TABLATURE and others.any():
        beside_tablature = _commonest(means, others)
        if np.count_nonzero(beside_tablature) > BESIDE_TABLATURE * np.count_nonzero(chosen):
            chosen = beside_tablature
    return float(means[chosen].mean()) if means[chosen].sum() >= least_ruling else None


def _commonest(means: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Which of those runs have the space that covers most height, so that halftone dots do not win."""
    spaces, counts = np.unique(means[among], return_counts=True)
    alike = np.abs(spaces[:, None] / spaces - 1) < SAME_SPACE
    return among & np.isin(means, spaces[alike[np.argmax(alike @ counts * spaces)]])


def _gaps_between_lines(ink: np.ndarray) -> np.ndarray:
    """The distances between peaks of ink, down some of the pixel columns laid end to end."""
    sampled = np.ascontiguousarray(cv2.blur(ink, (3, 1))[:, ::SPACE_SAMPLING].T).ravel()
    above = sampled[:-2]
    here = sampled[1:-1]
    below = sampled[2:]
    peaks = np.flatnonzero((here > LINE_INK) & (here > above + PEAK_MARGIN) & (here >= below - PEAK_MARGIN))
    peaks = peaks[np.diff(peaks, prepend=-1 - THICKEST_PEAK) > THICKEST_PEAK]
    return np.diff(peaks)


def halves(ink: np.ndarray, space: float) -> list[tuple[int, int]]:
    """The pixel columns of each leaf: two leaves where facing pages were scanned together."""
    height, width = ink.shape
    if width <= height:
        return [(0, width)]
    line_ink = ridges(ink, max(round(RIDGE_REACH * space), 1)).sum(0)
    line_ink = cv2.blur(line_ink[None], (round(2 * space), 1))[0]
    first = round(GUTTER_FROM * width)
    last = round(GUTTER_TO * width)
    empty = np.flatnonzero(line_ink[first:last] < GUTTER_INK * np.percentile(line_ink, FULL_PERCENTILE))
    if not len(empty):
        return [(0, width)]
    gutter = first + int(np.median(empty))
    return [(0, gutter), (gutter, width)]
