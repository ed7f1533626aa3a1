"""Training examples: crops of labelled pages, degraded to look like old scans, and their target maps."""

from typing import NamedTuple

import cv2
import numpy as np

from leafturn.models.detector.network import HEAD_STRIDE, STRIDE
from leafturn.models.detector.symbols import HEAD_KINDS, SIGN_KINDS, SPACE, Kind, Symbols

from .store import DECOY, MISTAKE, OVERSAMPLING, WHITE, LabelledPage, ink_in
from .wear import degrade

HEIGHT = 128  # in the detector's pixels
WIDTH = 192
USUAL_STAFF_CHANCE = 0.93  # the other crops are zoomed out, like a small staff

# How often a crop is centred on each kind. Filled heads come along with everything else.
FOCUS = dict.fromkeys(Kind, 1.0) | {
    **dict.fromkeys(range(Kind.DIGIT_0, Kind.DIGIT_9 + 1), 0.8),
    DECOY: 7,
    MISTAKE: 20,
    Kind.TREMOLO: 3,
    Kind.BAR_REPEAT: 1.5,
    Kind.CLEF_OCTAVE: 2,
    Kind.FILLED: 14,
    Kind.HALF: 6,
    Kind.WHOLE: 4,
    Kind.G_CLEF: 2,
    Kind.F_CLEF: 2,
    Kind.C_CLEF: 0.3,
    Kind.DOUBLE_FLAT: 0.5,
    Kind.DOUBLE_SHARP: 0.5,
    Kind.OCTAVE_LINE: 0.3,
    Kind.DA_CAPO: 1.5,
}
FEWEST_LABELS = 150  # a kind with fewer is drawn less often in proportion

# Distances from a crop's edge.
WHOLE_SYMBOL = SPACE / 2  # a label that is nearer, on either side, is blanked out
WHOLE_TRAITS = 2 * SPACE  # what decides a trait may be cut off

UNKNOWN = -1  # the energy where nothing is to be learnt
REACH = 3  # of a peak, in its standard deviations
BLANK_LEVEL = 0.03  # of a peak: a blank covers the cells above it
PEAK_OVER_BLANK = 0.1  # a real peak shows through a blank above this


class Spread(NamedTuple):
    """The standard deviation of the energy round a centre, in staff spaces."""

    across: float
    down: float


HEAD_SPREAD = Spread(0.3, 0.22)
SIGN_SPREAD = (
    dict.fromkeys(Kind, Spread(0.4, 0.4))
    | dict.fromkeys((Kind.DA_CAPO, Kind.DAL_SEGNO, Kind.FINE), Spread(1.1, 0.6))
    | dict.fromkeys((Kind.METER, Kind.SEGNO, Kind.CODA, Kind.TRILL), Spread(0.6, 0.6))
    | dict.fromkeys((Kind.BAR_REPEAT, Kind.TWO_BAR_REPEAT, Kind.TREMOLO, Kind.TAB_CLEF), Spread(0.6, 0.6))
)


class Example(NamedTuple):
    ink: np.ndarray
    head_energy: np.ndarray
    sign_energy: np.ndarray
    symbols: Symbols


class Cropper:
    def __init__(self, pages: list[LabelledPage], wear: float) -> None:
        self.pages = pages
        self.wear = wear
        self.labels = np.concatenate([page.symbols for page in pages])
        self.page_of_label = np.repeat(np.arange(len(pages)), [len(page.symbols) for page in pages])
        kinds, kind_of_label, counts = np.unique(self.labels["kind"], return_inverse=True, return_counts=True)
        kind_weights = np.array([FOCUS[kind] for kind in kinds]) / np.maximum(counts, FEWEST_LABELS)
        weights = kind_weights[kind_of_label] * self.labels["confidence"]
        self.cumulative = np.cumsum(weights / weights.sum())

    def example(self, rng: np.random.Generator) -> Example:
        """A crop round one label, at random."""
        chosen = min(int(np.searchsorted(self.cumulative, rng.random())), len(self.labels) - 1)
        page = self.pages[self.page_of_label[chosen]]
        focus = self.labels[chosen]
        warp = _random_warp(rng)
        size = np.array([WIDTH, HEIGHT]) * OVERSAMPLING
        shift = size * rng.uniform(0.2, 0.8, 2) - warp @ (focus["x"], focus["y"])
        # OpenCV counts from the centre of the first pixel, and the labels from its corner.
        matrix = np.column_stack([warp, shift + warp @ (0.5, 0.5) - 0.5])
        grey = cv2.warpAffine(page.grey, matrix, size.tolist(), borderValue=WHITE)
        ink = degrade(ink_in(grey), rng, 0 if page.has_pale_heads else self.wear)

        labels = _labels_in_crop(page.symbols[page.symbols["kind"] < len(Kind)], warp, shift)
        head_energy, sign_energy = _energies(labels)
        return Example(ink[None], head_energy, sign_energy, labels[labels["confidence"] > 0])


def _random_warp(rng: np.random.Generator) -> np.ndarray:
    """A 2 by 2 matrix on x and y."""
    zoom = rng.uniform(0.9, 1.12) if rng.random() < USUAL_STAFF_CHANCE else rng.uniform(0.68, 0.9)
    tilt = rng.normal(0, 0.012)
    stretch = rng.uniform(0.88, 1.1)
    shear = rng.normal(0, 0.015)
    return zoom * np.array([[stretch, shear - tilt], [tilt, 1]])


def _labels_in_crop(labels: Symbols, warp: np.ndarray, shift: np.ndarray) -> Symbols:
    labels["x"], labels["y"] = (warp @ (labels["x"], labels["y"]) + shift[:, None]) / OVERSAMPLING
    zoom_across, zoom_down = np.diag(warp)
    labels["width"] *= zoom_across / OVERSAMPLING
    labels["height"] *= float(zoom_down) / OVERSAMPLING
    inside = np.minimum(WIDTH / 2 - abs(labels["x"] - WIDTH / 2), HEIGHT / 2 - abs(labels["y"] - HEIGHT / 2))
    labels["confidence"][inside <= WHOLE_SYMBOL] = 0
    labels["traits"][inside < WHOLE_TRAITS] = np.nan
    return labels[inside > -WHOLE_SYMBOL]


def _energies(labels: Symbols) -> tuple[np.ndarray, np.ndarray]:
    """The target maps of the noteheads, and of each kind of sign."""
    heads = np.zeros((1, HEIGHT // HEAD_STRIDE, WIDTH // HEAD_STRIDE), np.float32)
    signs = np.zeros((SIGN_KINDS, HEIGHT // STRIDE, WIDTH // STRIDE), np.float32)
    for label in labels[np.argsort(labels["confidence"])]:  # blanks first
        if label["kind"] < HEAD_KINDS:
            _paint(heads[0], label, HEAD_STRIDE, HEAD_SPREAD)
        else:
            _paint(signs[label["kind"] - HEAD_KINDS], label, STRIDE, SIGN_SPREAD[Kind(label["kind"])])
    return heads, signs


def _paint(energy: np.ndarray, label: np.void, stride: int, spread: Spread) -> None:
    """Raise a peak of height 1, or, for a label with no confidence, blank its cells out."""
    height, width = energy.shape
    cells_down, bell_down = _bell(label["y"], spread.down, stride, height)
    cells_across, bell_across = _bell(label["x"], spread.across, stride, width)
    patch = energy[cells_down, cells_across]
    peak = np.outer(bell_down, bell_across)
    if label["confidence"] > 0:
        np.copyto(patch, peak, where=(peak > patch) & ((patch != UNKNOWN) | (peak > PEAK_OVER_BLANK)))
    else:
        patch[peak > BLANK_LEVEL] = UNKNOWN


def _bell(centre: float, spread: float, stride: int, cells: int) -> tuple[slice, np.ndarray]:
    """The cells that a Gaussian covers on one axis, and its values there, which are 1 in the nearest cell."""
    middle = centre / stride - 0.5
    sigma = spread * SPACE / stride
    first = max(int(middle - REACH * sigma), 0)
    stop = min(int(middle + REACH * sigma) + 2, cells)
    squares = (np.arange(first, stop) - middle) ** 2 - (round(middle) - middle) ** 2
    return slice(first, max(first, stop)), np.exp(-squares / (2 * sigma**2))
