"""Data augmentation: what printing, age and scanning do to a page's ink."""

import cv2
import numpy as np

from .store import OVERSAMPLING

ENGRAVED_WEAR = 0.8
SONG_WEAR = 0.4  # most songs come straight from a notation program
MUSESCORE_WEAR = 0.25
SCANNED_WEAR = 0.45

# The chance of each, as a share of a crop's `wear`.
SPECKS_SHARE = 0.4
COARSE_SCAN_SHARE = 0.25

BLACK_AND_WHITE_CHANCE = 0.5  # of a coarse scan
CAMERA_CHANCE = 0.3


def degrade(ink: np.ndarray, rng: np.random.Generator, wear: float) -> np.ndarray:
    """Print, age and scan an oversampled crop, down to the detector's scale. `wear` sets the chance of damage."""
    height, width = ink.shape
    if rng.random() < wear:
        ink = _spread_or_starved(ink, rng)
    if rng.random() < SPECKS_SHARE * wear:
        ink = _specked(ink, rng)
    if rng.random() < COARSE_SCAN_SHARE * wear:
        ink = _coarsely_scanned(ink, rng)
    ink = cv2.resize(ink, (width // OVERSAMPLING, height // OVERSAMPLING), interpolation=cv2.INTER_AREA)
    if rng.random() < CAMERA_CHANCE:
        ink = _photographed(ink, rng)
    gamma = rng.uniform(0.75, 1.3)
    return (np.clip(ink, 0, 1) ** gamma).astype(np.float32)


def _smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], grain: float) -> np.ndarray:
    height, width = shape
    coarse = rng.standard_normal((int(height / grain) + 2, int(width / grain) + 2), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR)


def _spread_or_starved(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Ink that spread or starved, and then a black-and-white scan."""
    ink = cv2.GaussianBlur(ink, (0, 0), sigmaX=rng.uniform(0.5, 1.5), sigmaY=rng.uniform(0.5, 1.5))
    threshold = rng.uniform(0.22, 0.6) + rng.uniform(0, 0.08) * _smooth_noise(rng, ink.shape, grain=40)
    roughness = rng.uniform(0, 0.12) * _smooth_noise(rng, ink.shape, grain=rng.uniform(1.5, 4))
    near_ink = np.minimum(4 * ink, 1)
    contrast = rng.uniform(3, 12)
    return np.clip((ink + roughness * near_ink - threshold) * contrast + 0.5, 0, 1)


def _specked(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Dirt, and holes in the ink."""
    noise = _smooth_noise(rng, ink.shape, grain=rng.uniform(2, 5))
    dirt = noise > rng.uniform(2.3, 3)
    holes = noise < -rng.uniform(1.5, 2.6)
    return np.where(dirt, 1, np.where(holes, 0, ink))


def _coarsely_scanned(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    height, width = ink.shape
    zoom = rng.uniform(0.35, 0.7)
    ink = cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    if rng.random() < BLACK_AND_WHITE_CHANCE:
        ink = (ink > rng.uniform(0.3, 0.55)).astype(np.float32)
    return cv2.resize(ink, (width, height))


def _photographed(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A camera, or a grey scan with the next page showing through."""
    ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.3, 0.9))
    showing_through = rng.uniform(0, 0.2) * cv2.blur(ink[::-1, ::-1], (3, 3))
    exposure = rng.uniform(0.6, 1.1)
    noise = rng.uniform(0, 0.05) * _smooth_noise(rng, ink.shape, grain=1.3)
    return np.maximum(ink, showing_through) * exposure + noise
