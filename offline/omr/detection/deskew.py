"""Even out a page's light, scale it to the detector's staff space, and undo skew, bend and perspective."""

from dataclasses import dataclass

import cv2
import numpy as np

from ....models.compiling import compiled
from ....models.detector.symbols import SPACE

GRID = 16  # straightened pixels between the points at which the warp is kept
TILE = 20 * SPACE  # slopes are measured in squares of this size
SLOPES = np.tan(np.radians(np.arange(-12, 12.1, 0.4)))
SMALLEST_SPACE, LARGEST_SPACE = 4, 90  # pixels


@dataclass
class Straightened:
    ink: np.ndarray
    grid: np.ndarray  # (rows, columns, 2): the page's x and y, as fractions, at the centre of each GRID cell


def ink_of(grey: np.ndarray) -> np.ndarray:
    """0 for paper, a desk or a shadow, and 1 for print."""
    height, width = grey.shape
    small = cv2.resize(grey, (max(width // 8, 1), max(height // 8, 1)), interpolation=cv2.INTER_AREA)
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8))
    paper = cv2.resize(cv2.blur(paper, (3, 3)), (width, height)).astype(np.float32)
    ink = (paper - grey) / np.maximum(paper, 60)
    sampled = ink[::5, ::5]
    printed = sampled[sampled > 0.2]
    black = float(np.percentile(printed, 90)) if printed.size else 1.0
    return np.clip((ink - 0.03) / (black - 0.03), 0, 1)


def ridges(ink: np.ndarray, reach: int) -> np.ndarray:
    """Thin horizontal lines: ink with paper `reach` pixels above and below it."""
    padded = np.pad(ink, ((reach, reach), (0, 0)))
    return np.maximum(ink - np.maximum(padded[: -2 * reach], padded[2 * reach :]), 0)


def staff_space(ink: np.ndarray) -> float | None:
    """The commonest distance in pixels between evenly spaced lines, if there are any."""
    columns = np.ascontiguousarray(cv2.blur(ink, (3, 1))[:, ::6].T).ravel()
    middle = columns[1:-1]
    peaks = np.flatnonzero((middle > 0.15) & (middle > columns[:-2] + 0.01) & (middle >= columns[2:] - 0.01))
    peaks = peaks[np.diff(peaks, prepend=-9) > 2]
    gaps = np.diff(peaks)
    if len(gaps) < 50:
        return None
    runs = np.lib.stride_tricks.sliding_window_view(gaps, 4)
    means = runs.mean(1)
    means = means[(np.ptp(runs, axis=1) <= 1 + 0.15 * means) & (means >= SMALLEST_SPACE) & (means <= LARGEST_SPACE)]
    if len(means) < 20:
        return None
    values, counts = np.unique(means, return_counts=True)
    near = np.abs(values[:, None] / values - 1) < 0.08
    best = near[np.argmax(near @ counts * values)]  # by the height covered, so that halftone dots do not win
    return float(np.average(values[best], weights=counts[best]))


def halves(ink: np.ndarray, space: float) -> list[tuple[int, int]]:
    """The pixel columns of each leaf: two where facing pages were scanned together."""
    height, width = ink.shape
    if width > height:
        lines = cv2.blur(ridges(ink, max(round(0.35 * space), 1)).sum(0)[None], (round(2 * space), 1))[0]
        first, last = round(0.4 * width), round(0.6 * width)
        empty = np.flatnonzero(lines[first:last] < 0.15 * np.percentile(lines, 75))
        if len(empty):
            gutter = first + int(np.median(empty))
            return [(0, gutter), (gutter, width)]
    return [(0, width)]


def straighten(ink: np.ndarray, space: float, left: int, right: int) -> Straightened:
    """Straighten the leaf between two pixel columns."""
    size = (max(round((right - left) * SPACE / space), GRID), max(round(ink.shape[0] * SPACE / space), GRID))
    shrinking = space > SPACE
    scaled = cv2.resize(ink[:, left:right], size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)
    rise = _slope_field(ridges(scaled, 3), degrees=(3, 2))
    lean = _slope_field(ridges(np.ascontiguousarray(scaled.T), 3), degrees=(0, 1))
    margin = GRID * int(np.ceil(np.abs(rise).sum().clip(max=0.25) * max(size) / 2 / GRID))
    u, v = np.meshgrid(*(np.arange(GRID / 2 - margin, extent + margin, GRID) for extent in size))
    x, y = u, v
    for _ in range(3):  # each slope is a function of where the point ends up
        x, y = u + _drift(lean, y, (x + u) / 2, size[::-1]), v + _drift(rise, x, (y + v) / 2, size)
    grid = np.stack([x, y], -1).astype(np.float32)
    share = np.array([(right - left) / ink.shape[1] / size[0], 1 / size[1]], np.float32)
    fractions = grid * share + np.array([left / ink.shape[1], 0], np.float32)
    return Straightened(_resample(ink, fractions, space, (left, right)), fractions)


def _resample(ink: np.ndarray, grid: np.ndarray, space: float, columns: tuple[int, int]) -> np.ndarray:
    height, width = ink.shape
    blur = 0.35 * np.sqrt(max((space / SPACE) ** 2 - 1, 0))
    leaf = ink[:, columns[0] : columns[1]]
    leaf = cv2.GaussianBlur(leaf, (0, 0), blur) if blur > 0.2 else leaf
    pixels = (grid * (width, height) - (columns[0] + 0.5, 0.5)).astype(np.float32)
    dense = cv2.resize(pixels, None, fx=GRID, fy=GRID)
    return cv2.remap(leaf, dense[..., 0], dense[..., 1], cv2.INTER_LINEAR)


def _drift(field: np.ndarray, along: np.ndarray, across: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """How far a line has strayed, `along` pixels in, from where it crosses the middle of the page."""
    integral = np.polynomial.polynomial.polyint(field, axis=0) * size[0] / 2
    return np.polynomial.polynomial.polyval2d(2 * along / size[0] - 1, 2 * across / size[1] - 1, integral)


def _slope_field(lines: np.ndarray, degrees: tuple[int, int]) -> np.ndarray:
    """Coefficients of a polynomial, over the page from -1 to 1, for the slope of its horizontal lines."""
    sharpness = _tile_sharpness(lines, SLOPES)
    rows, columns, _ = np.indices(sharpness.shape)[..., :1]
    sharpness = sharpness.reshape(-1, len(SLOPES))
    best = sharpness[:, 1:-1].argmax(1) + 1
    before, peak, after = (sharpness[np.arange(len(best)), best + side] for side in (-1, 0, 1))
    offset = np.clip((after - before) / (2 * (2 * peak - before - after) + 1e-6), -1, 1)
    slopes = np.interp(best + offset, np.arange(len(SLOPES)), SLOPES)
    strength = peak - np.median(sharpness, axis=1)
    strength = np.clip(strength / (np.percentile(strength, 90) + 1e-6), 0, 1)
    x, y = ((2 * index.ravel() + 1) * TILE / size - 1 for index, size in zip((columns, rows), lines.shape[::-1]))
    terms = np.polynomial.polynomial.polyvander2d(x, y, degrees)
    stiffness = np.diag([1e-6] + [0.03] * (terms.shape[1] - 1))
    fitted = np.full(len(slopes), SLOPES[sharpness.sum(0).argmax()])
    field = np.zeros(terms.shape[1])
    for tolerance in (0.05, 0.02, 0.01, 0.005):  # beams and hairpins slope too, so outliers are faded out
        weighted = terms.T * (strength / (1 + ((slopes - fitted) / tolerance) ** 2) ** 2)
        field = np.linalg.solve(weighted @ terms + stiffness, weighted @ slopes)
        fitted = terms @ field
    return field.reshape(degrees[0] + 1, degrees[1] + 1)


@compiled(nogil=True)
def _tile_sharpness(lines: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """For each tile and slope, how well the ink piles up when summed along that slope."""
    height, width = lines.shape
    piles = np.zeros((height // TILE + 1, width // TILE + 1, len(slopes), 2 * TILE), np.float32)
    for y in range(height):
        for x in range(0, width, 3):
            if lines[y, x] > 0.1:
                tile = piles[y // TILE, x // TILE]
                for index, slope in enumerate(slopes):
                    place = y % TILE + TILE // 2 - slope * (x % TILE - TILE // 2)
                    row = int(place)
                    tile[index, row] += lines[y, x] * (1 - place + row)
                    tile[index, row + 1] += lines[y, x] * (place - row)
    return ((piles[..., 1:] + piles[..., :-1]) ** 2).sum(axis=3)
