"""Training examples: crops of labelled pages, degraded to look like old scans, and their target maps."""

from typing import NamedTuple

import cv2
import numpy as np

from leafturn.models.detector.network import HEAD_STRIDE, STRIDE
from leafturn.models.detector.symbols import HEAD_KINDS, SIGN_KINDS, SPACE, Kind, Symbols

from .store import OVERSAMPLING, LabelledPage

HEIGHT, WIDTH = 160, 208
# How often a crop is centred on each kind. Filled heads come along with everything else.
FOCUS = dict.fromkeys(Kind, 1.0) | {Kind.FILLED: 14, Kind.HALF: 6, Kind.WHOLE: 4, Kind.G_CLEF: 2, Kind.F_CLEF: 2}
FOCUS |= {Kind.C_CLEF: 0.3, Kind.DOUBLE_FLAT: 0.5, Kind.DOUBLE_SHARP: 0.5, Kind.OCTAVE_LINE: 0.3, Kind.DA_CAPO: 1.5}
HEAD_SPREAD = (0.3, 0.22)  # of the energy round a centre, across and down, in staff spaces
SIGN_SPREAD = dict.fromkeys(Kind, (0.4, 0.4)) | dict.fromkeys((Kind.DA_CAPO, Kind.DAL_SEGNO, Kind.FINE), (1.1, 0.6))
SIGN_SPREAD |= dict.fromkeys((Kind.METER, Kind.SEGNO, Kind.CODA, Kind.TRILL), (0.6, 0.6))


class Example(NamedTuple):
    ink: np.ndarray
    head_energy: np.ndarray  # negative where nothing is to be learnt
    sign_energy: np.ndarray
    symbols: Symbols


def smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], grain: float) -> np.ndarray:
    coarse = rng.standard_normal((int(shape[0] / grain) + 2, int(shape[1] / grain) + 2), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_LINEAR)


def degrade(ink: np.ndarray, rng: np.random.Generator, wear: float) -> np.ndarray:
    """Print, age and scan an oversampled crop. `wear` is the chance of each kind of damage."""
    height, width = ink.shape
    if rng.random() < wear:  # ink that spread or starved, then a black-and-white scan
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.5, 1.5), sigmaY=rng.uniform(0.5, 1.5))
        level = rng.uniform(0.22, 0.6) + rng.uniform(0, 0.08) * smooth_noise(rng, ink.shape, 40)
        rough = rng.uniform(0, 0.12) * smooth_noise(rng, ink.shape, rng.uniform(1.5, 4))
        ink = np.clip((ink + rough * np.minimum(4 * ink, 1) - level) * rng.uniform(3, 12) + 0.5, 0, 1)
    if rng.random() < 0.4 * wear:  # dirt, and holes in the ink
        specks = smooth_noise(rng, ink.shape, rng.uniform(2, 5))
        ink = np.where(specks > rng.uniform(2.3, 3), 1, np.where(specks < -rng.uniform(1.5, 2.6), 0, ink))
    if rng.random() < 0.25 * wear:  # a scan of few dots
        zoom = rng.uniform(0.35, 0.7)
        ink = cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        ink = (ink > rng.uniform(0.3, 0.55)).astype(np.float32) if rng.random() < 0.5 else ink
        ink = cv2.resize(ink, (width, height))
    ink = cv2.resize(ink, (width // OVERSAMPLING, height // OVERSAMPLING), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.3:  # a camera, or a grey scan with the next page showing through
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.3, 0.9))
        ink = np.maximum(ink, rng.uniform(0, 0.2) * cv2.blur(ink[::-1, ::-1], (3, 3)))
        ink = ink * rng.uniform(0.6, 1.1) + rng.uniform(0, 0.05) * smooth_noise(rng, ink.shape, 1.3)
    return (np.clip(ink, 0, 1) ** rng.uniform(0.75, 1.3)).astype(np.float32)


def paint(energy: np.ndarray, label: np.void, stride: int, spread: tuple[float, float]) -> None:
    """Raise a peak of height 1, or, for a label with no confidence, blank the place out."""
    cells, bumps = [], []
    for centre, sigma, size in zip((label["y"], label["x"]), spread[::-1], energy.shape):
        middle, sigma = centre / stride - 0.5, sigma * SPACE / stride
        first, last = max(int(middle - 3 * sigma), 0), min(int(middle + 3 * sigma) + 2, size)
        distance = (np.arange(first, last) - middle) ** 2 - (round(middle) - middle) ** 2
        cells.append(slice(first, max(first, last)))
        bumps.append(np.exp(-distance / (2 * sigma**2)))
    patch, bump = energy[tuple(cells)], np.outer(*bumps)
    if label["confidence"] > 0:
        np.copyto(patch, bump, where=(bump > patch) & ((patch >= 0) | (bump > 0.1)))
    else:
        patch[bump > 0.03] = -1


class Cropper:
    def __init__(self, pages: list[LabelledPage], wear: float) -> None:
        self.pages, self.wear = pages, wear
        self.labels = np.concatenate([page.symbols for page in pages])
        self.owners = np.repeat(np.arange(len(pages)), [len(page.symbols) for page in pages])
        kinds = self.labels["kind"]
        counts = np.bincount(kinds, minlength=len(Kind))
        weights = (np.array(list(FOCUS.values())) / np.maximum(counts, 400))[kinds] * self.labels["confidence"]
        self.cumulative = np.cumsum(weights / weights.sum())

    def example(self, rng: np.random.Generator) -> Example:
        chosen = min(int(np.searchsorted(self.cumulative, rng.random())), len(self.labels) - 1)
        page, focus = self.pages[self.owners[chosen]], self.labels[chosen]
        zoom = rng.uniform(0.9, 1.12) if rng.random() < 0.93 else rng.uniform(0.68, 0.9)  # or a small staff
        tilt = rng.normal(0, 0.012)
        warp = zoom * np.array([[rng.uniform(0.88, 1.1), -tilt + rng.normal(0, 0.015)], [tilt, 1]])
        size = np.array([WIDTH, HEIGHT]) * OVERSAMPLING
        shift = size * rng.uniform(0.2, 0.8, 2) - warp @ (focus["x"], focus["y"])
        # OpenCV counts from the centre of the first pixel, and the labels from its corner.
        matrix = np.column_stack([warp, shift + warp @ (0.5, 0.5) - 0.5])
        grey = cv2.warpAffine(page.grey, matrix, size.tolist(), borderValue=255)
        ink = degrade(1 - grey.astype(np.float32) / 255, rng, self.wear)

        symbols = page.symbols.copy()
        symbols["x"], symbols["y"] = (warp @ (symbols["x"], symbols["y"]) + shift[:, None]) / OVERSAMPLING
        symbols["width"] *= warp[0, 0] / OVERSAMPLING
        symbols["height"] *= zoom / OVERSAMPLING
        inside = np.minimum(WIDTH / 2 - abs(symbols["x"] - WIDTH / 2), HEIGHT / 2 - abs(symbols["y"] - HEIGHT / 2))
        symbols["confidence"] *= inside > SPACE / 2
        symbols["traits"][inside < 2 * SPACE] = np.nan  # what decides a trait may be cut off
        symbols = symbols[inside > -SPACE / 2]
        heads = np.zeros((1, HEIGHT // HEAD_STRIDE, WIDTH // HEAD_STRIDE), np.float32)
        signs = np.zeros((SIGN_KINDS, HEIGHT // STRIDE, WIDTH // STRIDE), np.float32)
        for label in symbols[np.argsort(symbols["confidence"])]:
            if label["kind"] < HEAD_KINDS:
                paint(heads[0], label, HEAD_STRIDE, HEAD_SPREAD)
            else:
                paint(signs[label["kind"] - HEAD_KINDS], label, STRIDE, SIGN_SPREAD[Kind(label["kind"])])
        return Example(ink[None], heads, signs, symbols[symbols["confidence"] > 0])
