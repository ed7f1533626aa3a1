"""Sound goes in, block by block, and key presses come out."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from .layers import ONSET, SOUNDING, VELOCITY, Memory, forward
from .spectra import DELAY, FRAME_SECONDS, HOP, KEYS, LOWEST_KEY, WEIGHTS, Spectra

LEAST_CHANCE = 0.2  # of an onset that is reported
REFRACTORY = 3  # frames before a key can be struck again


class Onset(NamedTuple):
    time: float
    pitch: int
    loudness: float  # from 0 to 1
    chance: float
    hops: int  # of sound, after which it was certain


class Transcriber:
    """What it reports depends only on the sound so far."""

    def __init__(self, weights: Path = WEIGHTS) -> None:
        with np.load(weights, allow_pickle=False) as arrays:
            self._weights = {name: np.asfortranarray(array, np.float32) for name, array in arrays.items()}
        self._spectra = Spectra()
        self._memory: Memory = {}
        self._recent = np.zeros((2, KEYS, 3), np.float32)
        self._struck = np.full(KEYS, -REFRACTORY)
        self._frames = 0

    def feed(self, samples: np.ndarray) -> tuple[list[Onset], np.ndarray]:
        """For a whole number of hops: the onsets that became certain, and (frames, KEYS) chances of sounding."""
        if len(samples) % HOP:
            raise ValueError(f"{len(samples)} samples are not a multiple of {HOP}.")
        outputs = expit(forward(np, self._weights, self._spectra.feed(samples)[None], self._memory)[0])
        joined = np.concatenate([self._recent, outputs])
        before, peak, after = (joined[start : start + len(outputs), :, ONSET] for start in range(3))
        onsets = []
        for row, key in np.argwhere((peak >= LEAST_CHANCE) & (peak > before) & (peak >= after)).tolist():
            frame = self._frames + row - 1
            if frame - self._struck[key] >= REFRACTORY:
                self._struck[key] = frame
                left, chance, right = joined[row : row + 3, key, ONSET].tolist()
                time = frame_time(frame + (right - left) / (2 * (chance - min(left, right))))
                loudness = float(joined[row + 1, key, VELOCITY])
                onsets.append(Onset(max(time, 0.0), LOWEST_KEY + key, loudness, chance, frame + 2))
        self._recent, self._frames = joined[-2:], self._frames + len(outputs)
        return onsets, outputs[..., SOUNDING]


def frame_time(frame: float) -> float:
    """The moment that a frame of output speaks of."""
    return float(frame + 1 - DELAY) * FRAME_SECONDS
