"""Coloured noteheads as black ones. In plain grey a yellow head is all but white.

Colour is measured against the paper near it, so a tint or a lamp's cast is none. What is larger than a head, or lies
round a black one, is a highlighter's mark or a picture, and stays as light as it is.
"""

import cv2
import numpy as np

from .ink import DARKEST_PAPER, paper_brightness

# A pixel's chroma is its brightest channel less its darkest, each as a share of the paper's.
LEAST_CHROMA = 0.2
LEAST_BROWN_CHROMA = 0.4  # age spots and stains are pale brown
BROWN = 0.25  # of the fall from red to blue, that from red to green is at least so much
BLACK = 0.35  # no channel of black print is brighter

SAMPLING = 4  # pixels between those that tell whether a page has colour
PAPER_PERCENTILE = 75
LEAST_SAMPLES = 4

# In staff spaces.
THINNEST_HEAD = 0.22  # where a hollow one is thickest. A lens leaves thinner fringes
STROKE = 0.25  # the width of a stem or a line that crosses a mark
BROADER_THAN_HEADS = 1.7
LONGER_THAN_HEADS = 3.2
BLACK_HEAD = 0.6  # a square that fits into one


def has_colour(rgb: np.ndarray) -> bool:
    """A quick look, which spares most pages the rest."""
    sampled = [np.ascontiguousarray(rgb[::SAMPLING, ::SAMPLING, channel]) for channel in range(3)]
    papers = [max(float(np.percentile(part[::SAMPLING, ::SAMPLING], PAPER_PERCENTILE)), 1) for part in sampled]
    shares = [part / np.float32(max(paper, DARKEST_PAPER)) for part, paper in zip(sampled, papers)]
    return bool(np.count_nonzero(_chroma(*shares) > LEAST_CHROMA) >= LEAST_SAMPLES)


def coloured_ink(rgb: np.ndarray, space: float) -> np.ndarray:
    """The ink of the coloured heads alone, from 0 to 1. `space` is the staff space in pixels."""
    red, green, blue = map(_share_of_paper, cv2.split(rgb))
    chroma = _chroma(red, green, blue)
    is_brown = (green >= blue) & (red - green > BROWN * (red - blue))
    coloured = (chroma > LEAST_CHROMA) & (~is_brown | (chroma > LEAST_BROWN_CHROMA))
    thick = cv2.erode(coloured.astype(np.uint8), _box(THINNEST_HEAD, THINNEST_HEAD, space))
    if not thick.any():  # as on most photos, whose only colour is the lens's
        return np.zeros_like(chroma)
    black = (red < BLACK) & (green < BLACK) & (blue < BLACK) & ~coloured
    heads = _heads(coloured.astype(np.uint8), thick, black.astype(np.uint8), space)
    # Against the strongest colour near it, so that a pale head is as black as a bright one and keeps its outline.
    strongest = cv2.dilate(chroma, _box(2 * STROKE, 2 * STROKE, space))
    return cv2.dilate(heads, np.ones((3, 3), np.uint8)) * chroma / np.maximum(strongest, LEAST_CHROMA)


def _share_of_paper(channel: np.ndarray) -> np.ndarray:
    return np.divide(channel, np.maximum(paper_brightness(channel), DARKEST_PAPER), dtype=np.float32)


def _chroma(red: np.ndarray, green: np.ndarray, blue: np.ndarray) -> np.ndarray:
    brightest = np.minimum(np.maximum(np.maximum(red, green), blue), 1)
    return np.maximum(brightest - np.minimum(np.minimum(red, green), blue), 0)


def _heads(coloured: np.ndarray, thick: np.ndarray, black: np.ndarray, space: float) -> np.ndarray:
    """Those patches of colour that could be noteheads, as 1 on 0."""
    patches = cv2.morphologyEx(coloured, cv2.MORPH_CLOSE, _box(STROKE, STROKE, space))
    count, numbers = cv2.connectedComponents(patches)
    labels = np.asarray(numbers, np.int32)
    broad = cv2.erode(patches, _box(BROADER_THAN_HEADS, BROADER_THAN_HEADS, space))
    long = cv2.erode(patches, _box(LONGER_THAN_HEADS, STROKE, space))
    black_heads = cv2.erode(black, _box(BLACK_HEAD, BLACK_HEAD, space))
    beside_black = cv2.dilate(black_heads, _box(BLACK_HEAD + 2 * STROKE, BLACK_HEAD + 2 * STROKE, space))

    is_head = np.zeros(count, np.uint8)
    is_head[labels[thick > 0]] = 1
    is_head[labels[(broad > 0) | (long > 0) | (beside_black > 0)]] = 0
    return is_head[labels]


def _box(width: float, height: float, space: float) -> np.ndarray:
    """A kernel with a middle pixel, about so many staff spaces large."""
    return np.ones([2 * int(side * space / 2) + 1 for side in (height, width)], np.uint8)
