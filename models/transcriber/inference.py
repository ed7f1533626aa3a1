"""Sound goes in, block by block, and key presses come out."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from .network import ONSET, SOUNDING, VELOCITY, Memory, Network
from .spectra import DELAY, FRAME_SECONDS, HOP, KEYS, LOWEST_KEY, WEIGHTS, Spectra

LEAST_CHANCE = 0.2  # of an onset that is reported
REFRACTORY = 3  # frames before a key can be struck again


class Onset(NamedTuple):
    time: float
    pitch: int
    loudness: float  # from 0 to 1
    chance: float


class Transcriber:
    """What it reports depends only on the sound so far."""

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._network, self._spectra = Network().load(weights).eval(), Spectra()
        self._memory: Memory = {}
        self._recent = np.zeros((2, KEYS, 3), np.float32)
        self._struck = np.full(KEYS, -REFRACTORY)
        self._frames = 0

    @torch.inference_mode()
    def feed(self, samples: np.ndarray) -> tuple[list[Onset], np.ndarray]:
        """For a whole number of hops: the onsets that became certain, and (frames, KEYS) chances of sounding."""
        if len(samples) % HOP:
            raise ValueError(f"{len(samples)} samples are not a multiple of {HOP}.")
        spectra = torch.from_numpy(self._spectra.feed(samples))
        outputs = self._network(spectra[None], self._memory)[0].sigmoid().numpy()
        joined = np.concatenate([self._recent, outputs])
        before, peak, after = (joined[start : start + len(outputs), :, ONSET] for start in range(3))
        onsets = []
        for row, key in zip(*np.nonzero((peak >= LEAST_CHANCE) & (peak > before) & (peak >= after))):
            frame = self._frames + row - 1
            if frame - self._struck[key] >= REFRACTORY:
                self._struck[key] = frame
                shift = (after[row, key] - before[row, key]) / (
                    2 * (peak[row, key] - min(before[row, key], after[row, key]))
                )
                loudness, chance = float(joined[row + 1, key, VELOCITY]), float(peak[row, key])
                onsets.append(
                    Onset(max(frame_time(frame + float(shift)), 0.0), LOWEST_KEY + int(key), loudness, chance)
                )
        self._recent, self._frames = joined[-2:], self._frames + len(outputs)
        return sorted(onsets), outputs[..., SOUNDING]


def frame_time(frame: float) -> float:
    """The moment that a frame of output speaks of."""
    return float(frame + 1 - DELAY) * FRAME_SECONDS
