"""What SEBA compares in two sounds, frame by frame: the level of each key, and its onsets."""

import numpy as np
from scipy import fft
from scipy.ndimage import maximum_filter1d

from ....models.performance import LOWEST_KEY
from ....models.transcriber.spectra import KEYS
from ..synthesis import RATE, frequency_of

FRAME_RATE = 100  # a second
HOP = RATE // FRAME_RATE
TINY = 1e-9

LOUD_PERCENTILE = 95  # of the frames' levels
SOUNDING = 0.04  # of that level

HARMONIC_WINDOW = 2048  # samples
ONSET_WINDOW = 1024
SEMITONE = 0.06  # of a key's frequency: how far its filter reaches either way
FRAMES_AT_ONCE = 1000
FULL_PERCENTILE = 90  # of the frames' loudest keys, which is given level 1
COMPRESSION = 10.0

ONSET_WEIGHT = 0.5  # against the harmonic features
ONSET_REACH = 2  # frames before and after, between which a rise is measured
ONSET_FADE = 10  # frames
ONSET_CONTEXT = 2 * FRAME_RATE  # frames whose strongest rise is scaled to 1
WEAKEST_CONTEXT = 0.2  # of the median of those rises


def sounding_span(sound: np.ndarray) -> tuple[float, float]:
    """When the music starts and ends, in seconds."""
    frames = np.pad(sound, (0, -len(sound) % HOP)).reshape(-1, HOP)
    levels = np.sqrt(np.einsum("ij,ij->i", frames, frames))
    loud = np.flatnonzero(levels >= SOUNDING * np.percentile(levels, LOUD_PERCENTILE))
    return loud[0] / FRAME_RATE, (loud[-1] + 1) / FRAME_RATE


def features(sound: np.ndarray) -> np.ndarray:
    """KEYS harmonic features, then as many for onsets. Keeping octaves apart times voices better than chroma."""
    harmonic = _key_levels(sound, HARMONIC_WINDOW)
    onsets = _onsets(_key_levels(sound, ONSET_WINDOW))
    return np.concatenate([harmonic, ONSET_WEIGHT * onsets], 1)


def _key_levels(sound: np.ndarray, length: int) -> np.ndarray:
    """(frames, KEYS) compressed magnitudes, with frame n centred on sample n * HOP."""
    bank = _filter_bank(length)
    window = np.hanning(length).astype(np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(sound, length // 2), length)[::HOP]
    powers = []
    for first in range(0, len(frames), FRAMES_AT_ONCE):
        spectra = np.asarray(fft.rfft(frames[first : first + FRAMES_AT_ONCE] * window))
        powers.append(np.square(np.abs(spectra)) @ bank)
    levels = np.sqrt(np.concatenate(powers))
    levels = levels / (np.percentile(levels.max(1), FULL_PERCENTILE) + TINY)
    return np.log1p(COMPRESSION * levels)


def _filter_bank(length: int) -> np.ndarray:
    """(bins, KEYS): a triangle for each key, which reaches at least one bin either way."""
    hertz = fft.rfftfreq(length, 1 / RATE)
    centres = frequency_of(np.arange(KEYS) + LOWEST_KEY)
    reach = np.maximum(SEMITONE * centres, hertz[1])
    return np.maximum(1 - np.abs(hertz[:, None] - centres) / reach, 0).astype(np.float32)


def _onsets(levels: np.ndarray) -> np.ndarray:
    """Each key's rises in level, scaled by the strongest nearby, and left to fade."""
    padded = np.pad(levels, ((ONSET_REACH, ONSET_REACH), (0, 0)))
    rises = np.maximum(padded[2 * ONSET_REACH :] - padded[: -2 * ONSET_REACH], 0)
    strongest = maximum_filter1d(np.linalg.norm(rises, axis=1), ONSET_CONTEXT)
    rises /= np.maximum(strongest, WEAKEST_CONTEXT * np.median(strongest) + 1e-6)[:, None]
    onsets = rises.copy()
    for age in range(1, ONSET_FADE):
        onsets[age:] = np.maximum(onsets[age:], rises[:-age] * np.sqrt(1 - age / ONSET_FADE))
    return onsets
