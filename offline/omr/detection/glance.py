"""What a glance tells of a page: whether it is light on dark, whether it is upright, and whether it holds music."""

import cv2
import numpy as np

from ....models.detector.symbols import Kind, Symbols, of_kind
from ....models.sheet import CONFIDENT, Table
from ..leaf import middle_at, steps_above_middle
from .ink import LEAST_RULING, staff_space

# Light on dark.
SAMPLING = 5  # pixels
DARK = 200  # the grey level below which paper may bear lighter print
SURROUNDINGS = 9  # samples across

# Which way up.
CLEF_BEFORE = 2  # staff spaces before a staff's left end, and after it, within which a clef opens it
CLEF_AFTER = 7
CLEF_STEPS = 5  # from the middle line

# Whether staves are written on.
SCRAP = 0.3  # of a leaf's width. A picture may pass for a staff that long
SPACE_CENTRES = np.array([-1.5, -0.5, 0.5, 1.5])  # in staff spaces from the middle line
WRITTEN_INK = 0.4
WRITTEN = 0.06  # of the staves' length. Clefs and barlines alone take less

# Staves that were not found, because they are blurred, tiny or askew, are still long even bands.
DIAGONAL = 1800  # pixels along the page's diagonal, in which the rest is measured
ASKEW = 10  # degrees, from which deskewing gives up on sharp staves too
DARKEST_PERCENTILE = 99
FAINTEST = 0.1  # ink. What is fainter shows through from the back of a blank page
BAND_INK = 0.06
BAND_LENGTH = 71  # words are shorter
LINE_GAP = 13
THINNEST_BAND = 21  # a line of text is thinner
THICKEST_BAND = 115
SOLID = 0.6  # the mean ink of a band that is a rule or an ornament
IN_BANDS = 0.4  # of the page's ink
LEAST_BANDS = 4  # a cover's frame has two
LEAST_BREADTH = 300  # over which there are so many
STAFF_REACH = 6  # staff spaces from a middle line, within which ink belongs to that staff
LEAST_OTHER_INK = 0.15  # of a leaf's ink. Less is a heading or a footnote


def is_dark(grey: np.ndarray) -> bool:
    """In its middle, because a photo has a desk round it, and a negative may have white margins."""
    height, width = grey.shape
    middle = grey[height // 5 : height - height // 5 : SAMPLING, width // 5 : width - width // 5 : SAMPLING]
    return bool(np.median(middle) < DARK)


def has_light_print(grey: np.ndarray) -> bool:
    """Whether what stands out is lighter than its surroundings. On a dim photo it is darker."""
    sampled = np.ascontiguousarray(grey[::SAMPLING, ::SAMPLING])
    contrast = sampled.astype(np.float32) - cv2.medianBlur(sampled, SURROUNDINGS)
    return bool((contrast**3).sum() >= 0)


def open_with_clefs(staves: Table, symbols: Symbols) -> np.ndarray:
    """Which staves begin with a clef. Heads and barlines look the same upside down, and clefs do not."""
    clefs = of_kind(symbols[symbols["confidence"] > CONFIDENT], Kind.G_CLEF, Kind.C_CLEF)
    opened = np.zeros(len(staves), bool)
    for row, staff in enumerate(staves):
        spaces = (clefs["x"] - staff["left"]) / staff["space"]
        is_level = np.abs(steps_above_middle(staff, clefs)) < CLEF_STEPS
        opened[row] = (is_level & (spaces > -CLEF_BEFORE) & (spaces < CLEF_AFTER)).any()
    return opened


def count_flats(symbols: Symbols) -> int:
    """Of the accidentals, they alone are not found upside down."""
    return len(of_kind(symbols[symbols["confidence"] > CONFIDENT], Kind.FLAT))


def are_scraps(staves: Table, ink: np.ndarray) -> np.ndarray:
    """Which staves are too short to be trusted. `ink` is straightened."""
    return staves["right"] - staves["left"] <= SCRAP * ink.shape[1]


def are_written_on(staves: Table, ink: np.ndarray) -> bool | None:
    """Empty manuscript paper is not. None if there are only scraps of staves. `ink` is straightened."""
    written = []
    for staff in staves[~are_scraps(staves, ink)]:
        xs = np.arange(int(staff["left"]), min(int(staff["right"]), ink.shape[1]))
        ys = middle_at(staff, xs) + SPACE_CENTRES[:, None] * staff["space"]
        written.append(ink[ys.astype(int).clip(0, len(ink) - 1), xs].max(0) > WRITTEN_INK)
    return bool(np.concatenate(written).mean() > WRITTEN) if written else None


def has_other_staves(staves: Table, ink: np.ndarray) -> bool:
    """Whether straightened ink looks like music away from these staves, as on a photo that is partly out of focus."""
    others = ink.copy()
    for staff in staves:
        reach = STAFF_REACH * staff["space"]
        others[max(int(staff["middle"].min() - reach), 0) : int(staff["middle"].max() + reach)] = 0
    return bool(others.sum() > LEAST_OTHER_INK * ink.sum()) and _has_level_bands(_from_afar(others))


def is_askew(ink: np.ndarray) -> bool:
    return abs(_grain(_from_afar(ink))) > ASKEW


def looks_like_music(ink: np.ndarray) -> bool:
    """From afar, and at any angle."""
    small = _from_afar(ink)
    height, width = small.shape
    angle = _grain(small)
    for degrees in (angle, angle + 90):  # stems may outweigh blurred lines
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
        turn[:, 2] += (DIAGONAL - width) / 2, (DIAGONAL - height) / 2
        level = cv2.warpAffine(small, turn, (DIAGONAL, DIAGONAL))
        if _has_level_bands(level) or (abs(angle) > ASKEW and staff_space(level, LEAST_RULING)):
            return True
    return False


def _from_afar(ink: np.ndarray) -> np.ndarray:
    """At one size, and with what is faded or blurred made black again."""
    scale = DIAGONAL / np.hypot(*ink.shape)
    height, width = (max(round(side * scale), 1) for side in ink.shape)
    small = cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA)
    darkest = float(np.percentile(small, DARKEST_PERCENTILE))
    return small / darkest if darkest > FAINTEST else small


def _grain(ink: np.ndarray) -> float:
    """The degrees by which edges are off the level or the upright, on the whole."""
    smooth = cv2.pyrDown(cv2.pyrDown(ink))
    gradients = cv2.Scharr(smooth, cv2.CV_32F, 1, 0) + 1j * cv2.Scharr(smooth, cv2.CV_32F, 0, 1)
    return float(np.angle((gradients**4 / (np.abs(gradients) ** 2 + 1e-6)).sum(), deg=True)) / 4


def _has_level_bands(ink: np.ndarray) -> bool:
    inked = cv2.dilate((ink > BAND_INK).astype(np.uint8), np.ones((3, 1), np.uint8))  # the angle is a little out
    lines = cv2.morphologyEx(inked, cv2.MORPH_OPEN, np.ones((1, BAND_LENGTH), np.uint8))
    bands = cv2.morphologyEx(lines, cv2.MORPH_CLOSE, np.ones((LINE_GAP, 1), np.uint8))
    edges = np.diff(bands.T.astype(np.int8), prepend=0, append=0)
    columns, tops = np.nonzero(edges > 0)
    bottoms = np.nonzero(edges < 0)[1]
    heights = bottoms - tops
    gathered = np.pad(ink.cumsum(0), ((1, 0), (0, 0)))
    inks = gathered[bottoms, columns] - gathered[tops, columns]
    like_staves = (heights >= THINNEST_BAND) & (heights <= THICKEST_BAND) & (inks < SOLID * heights)
    breadth = np.count_nonzero(np.bincount(columns[like_staves]) >= LEAST_BANDS)
    return bool(breadth >= LEAST_BREADTH and inks[like_staves].sum() > IN_BANDS * ink.sum())
