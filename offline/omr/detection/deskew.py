"""Deskew and dewarp: scale a leaf to the detector's staff space, and undo its skew, bend and perspective.

The slope of the lines is measured in each tile by projection profiles. A polynomial is fitted to those slopes, and
its integral says where on the page each straightened pixel lies.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.polynomial import polynomial

from ....models.compiling import compiled
from ....models.detector.symbols import SPACE
from .ink import ridges

GRID = 16  # straightened pixels between the points at which the warp is kept
TILE = 20 * SPACE  # slopes are measured in squares of this size
SLOPES = np.tan(np.radians(np.arange(-12, 12.1, 0.4)))
RIDGE_INK = 0.1  # fainter pixels are left out of a tile's projections
TILE_SAMPLING = 3  # pixels between the pixel columns that are projected

RISE_DEGREES = (3, 2)  # of the polynomial for horizontal lines: along them, and across them
LEAN_DEGREES = (0, 1)  # the same for vertical lines
STRONG_PERCENTILE = 90  # tiles from this one up have full weight in the fit
STIFFNESS = 0.03  # the ridge penalty on every term but the constant
TOLERANCES = (0.05, 0.02, 0.01, 0.005)  # of a tile's slope against the fit, round by round
STEEPEST_RISE = 0.25  # for which a margin is left round the leaf
WARP_ROUNDS = 3

ANTIALIAS = 0.35  # the blur before shrinking, in straightened pixels
LEAST_BLUR = 0.2  # page pixels
TINY = 1e-6


@dataclass
class Straightened:
    ink: np.ndarray
    grid: np.ndarray  # (down, across, 2): the page's x and y, as fractions, at the centre of each GRID cell


def straighten(ink: np.ndarray, space: float, left: int, right: int) -> Straightened:
    """Deskew the leaf between two pixel columns."""
    page_height, page_width = ink.shape
    width = max(round((right - left) * SPACE / space), GRID)
    height = max(round(page_height * SPACE / space), GRID)
    interpolation = cv2.INTER_AREA if space > SPACE else cv2.INTER_CUBIC
    scaled = cv2.resize(ink[:, left:right], (width, height), interpolation=interpolation)

    pixel_size = np.array([(right - left) / page_width / width, 1 / height], np.float32)
    corner = np.array([left / page_width, 0], np.float32)
    grid = _warp(scaled) * pixel_size + corner
    return Straightened(_resample(ink, grid, space, left, right), grid)


def _warp(scaled: np.ndarray) -> np.ndarray:
    """The x and y in `scaled` of the centre of each straightened GRID cell."""
    height, width = scaled.shape
    rise = _slope_field(scaled, RISE_DEGREES)
    lean = _slope_field(scaled.T, LEAN_DEGREES)
    steepest = np.abs(rise).sum().clip(max=STEEPEST_RISE)
    margin = GRID * int(np.ceil(steepest * max(width, height) / 2 / GRID))
    straight_x, straight_y = np.meshgrid(
        np.arange(GRID / 2 - margin, width + margin, GRID),
        np.arange(GRID / 2 - margin, height + margin, GRID),
    )
    x = straight_x
    y = straight_y
    for _ in range(WARP_ROUNDS):  # each slope is a function of where the point ends up
        sideways = _drift(lean, y, (x + straight_x) / 2, length=height, breadth=width)
        downwards = _drift(rise, x, (y + straight_y) / 2, length=width, breadth=height)
        x = straight_x + sideways
        y = straight_y + downwards
    return np.stack([x, y], -1).astype(np.float32)


def _resample(ink: np.ndarray, grid: np.ndarray, space: float, left: int, right: int) -> np.ndarray:
    height, width = ink.shape
    leaf = ink[:, left:right]
    blur = ANTIALIAS * np.sqrt(max((space / SPACE) ** 2 - 1, 0))
    if blur > LEAST_BLUR:
        leaf = cv2.GaussianBlur(leaf, (0, 0), blur)
    pixels = (grid * (width, height) - (left + 0.5, 0.5)).astype(np.float32)
    dense = cv2.resize(pixels, None, fx=GRID, fy=GRID)
    return cv2.remap(leaf, dense, None, cv2.INTER_LINEAR)  # pyright: ignore[reportArgumentType, reportCallIssue]


def _drift(field: np.ndarray, lengthwise: np.ndarray, across: np.ndarray, length: int, breadth: int) -> np.ndarray:
    """How far a line has strayed, `lengthwise` pixels in, from where it crosses the middle of the page."""
    integral = polynomial.polyint(field, axis=0) * length / 2
    return polynomial.polyval2d(2 * lengthwise / length - 1, 2 * across / breadth - 1, integral)


def _slope_field(ink: np.ndarray, degrees: tuple[int, int]) -> np.ndarray:
    """Coefficients of a polynomial, over the page from -1 to 1, for the slope of its horizontal lines."""
    height, width = ink.shape
    sharpness = np.zeros((height // TILE + 1, width // TILE + 1, len(SLOPES)), np.float32)
    piles = np.empty((len(SLOPES), 2 * TILE), np.float32)
    _measure_sharpness(ridges(np.ascontiguousarray(ink[:, ::TILE_SAMPLING])), SLOPES, piles, sharpness)
    tile_y, tile_x = np.indices(sharpness.shape[:2])
    x = (2 * tile_x.ravel() + 1) * TILE / width - 1
    y = (2 * tile_y.ravel() + 1) * TILE / height - 1
    terms = polynomial.polyvander2d(x, y, degrees)
    stiffness = np.diag([TINY] + [STIFFNESS] * (terms.shape[1] - 1))

    sharpness = sharpness.reshape(-1, len(SLOPES))
    slopes, strength = _tile_slopes(sharpness)
    fitted = np.full(len(slopes), SLOPES[sharpness.sum(0).argmax()])
    field = np.zeros(terms.shape[1])
    for tolerance in TOLERANCES:  # beams and hairpins slope too, so outliers are faded out
        weighted = terms.T * (strength / (1 + ((slopes - fitted) / tolerance) ** 2) ** 2)
        field = np.linalg.solve(weighted @ terms + stiffness, weighted @ slopes)
        fitted = terms @ field
    return field.reshape(np.add(degrees, 1))


def _tile_slopes(sharpness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each tile's sharpest slope, refined by a parabola, and how far that stands out, from 0 to 1."""
    tiles = np.arange(len(sharpness))
    best = sharpness[:, 1:-1].argmax(1) + 1
    before = sharpness[tiles, best - 1]
    peak = sharpness[tiles, best]
    after = sharpness[tiles, best + 1]
    offset = np.clip((after - before) / (2 * (2 * peak - before - after) + TINY), -1, 1)
    slopes = np.interp(best + offset, np.arange(len(SLOPES)), SLOPES)
    strength = peak - np.median(sharpness, axis=1)
    return slopes, np.clip(strength / (np.percentile(strength, STRONG_PERCENTILE) + TINY), 0, 1)


@compiled(nogil=True)
def _measure_sharpness(lines: np.ndarray, slopes: np.ndarray, piles: np.ndarray, sharpness: np.ndarray) -> None:
    """For each tile and slope, how well the ink piles up when summed along that slope.

    `lines` has only the pixel columns that are projected. `piles` is room for one tile's sums.
    """
    for down in range(sharpness.shape[0]):
        for across in range(sharpness.shape[1]):
            _pile_up(lines, slopes, down * TILE, across * TILE, piles)
            for row in range(2 * TILE - 1):
                for index in range(len(slopes)):
                    pair = piles[index, row + 1] + piles[index, row]
                    sharpness[down, across, index] += pair * pair


@compiled(nogil=True)
def _pile_up(lines: np.ndarray, slopes: np.ndarray, top: int, left: int, piles: np.ndarray) -> None:
    for index in range(len(slopes)):
        for row in range(2 * TILE):
            piles[index, row] = 0
    for y in range(top, min(top + TILE, lines.shape[0])):
        for sample in range(-(-left // TILE_SAMPLING), min(-(-(left + TILE) // TILE_SAMPLING), lines.shape[1])):
            ink = lines[y, sample]
            if ink > RIDGE_INK:
                from_middle = sample * TILE_SAMPLING - left - TILE // 2
                for index in range(len(slopes)):
                    projected = y - top + TILE // 2 - slopes[index] * from_middle
                    row = np.uint64(projected)
                    piles[index, row] += ink * (1 - projected + row)
                    piles[index, row + np.uint64(1)] += ink * (projected - row)
