"""The transcriber's input: spectra of three window lengths, on a scale of quarter tones, from past sound only."""

from functools import cache
from pathlib import Path

import numpy as np
from scipy import fft, sparse

WEIGHTS = Path(__file__).with_name("weights.npz")
RATE, HOP = 16000, 256
FRAME_SECONDS = HOP / RATE
DELAY = 4  # frames of sound that the network hears after an onset before it answers
LOWEST_KEY, KEYS = 21, 88
SEMITONES = 98  # from the lowest key to half the sample rate
WINDOWS = (512, 1280, 3072)
QUIETEST = np.log(3e-4)  # sound below this level is not turned up any further
LEVEL_DECAY = 0.004  # nats a frame: about 2 dB a second
RANGE = 8.0  # nats below the level that can still be told apart


@cache
def _analysis(length: int) -> tuple[np.ndarray, int, sparse.csr_array]:
    """A window that leans towards the newest samples, an FFT size, and that FFT's weights for each quarter tone."""
    fall = max(length // 5, 192)
    window = np.concatenate([np.hanning(2 * (length - fall))[: length - fall], np.hanning(2 * fall)[fall:]])
    size = max(2048, 1 << (length - 1).bit_length())
    centres = 440 * 2 ** ((LOWEST_KEY - 69 - 0.25 + np.arange(2 * SEMITONES) / 2) / 12)
    widths = np.maximum(centres * (2 ** (1 / 24) - 1), RATE / size)
    bank = np.maximum(1 - np.abs(fft.rfftfreq(size, 1 / RATE) - centres[:, None]) / widths[:, None], 0)
    return (window / window.sum()).astype(np.float32), size, sparse.csr_array(bank.astype(np.float32))


class Spectra:
    """Frame n ends at sample (n + 1) * HOP."""

    def __init__(self) -> None:
        self._past = np.zeros(max(WINDOWS) - HOP, np.float32)
        self._level = QUIETEST

    def feed(self, samples: np.ndarray) -> np.ndarray:
        """(frames, quarter tones, windows) for a whole number of hops."""
        sound = np.concatenate([self._past, samples], dtype=np.float32)
        self._past = sound[-len(self._past) :]
        frames = np.lib.stride_tricks.sliding_window_view(sound, max(WINDOWS))[::HOP]
        powers = []
        for length in WINDOWS:
            window, size, bank = _analysis(length)
            bins = np.asarray(fft.rfft(frames[:, -length:] * window, size))
            powers.append(bank @ (np.real(bins) ** 2 + np.imag(bins) ** 2).T)
        logs = 0.5 * np.log(np.stack(powers).T + 1e-14)
        # Everything is measured against the loudest recent sound, so a microphone's gain does not matter.
        decay = LEVEL_DECAY * np.arange(1, len(logs) + 1)
        level = np.maximum.accumulate(np.maximum(logs[:, 24:, 1].max(1) + decay, self._level)) - decay
        level = np.maximum(level, QUIETEST)
        self._level = level[-1]
        return (np.maximum(logs - level[:, None, None], -RANGE) / 2 + 2).astype(np.float32)
