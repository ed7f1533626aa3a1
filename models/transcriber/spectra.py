"""The transcriber's input: spectra on a scale of pitch, from past sound only."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import fft, sparse

from ..performance import LOWEST_KEY, PIANO

RATE = 16000
HOP = 256
FRAME_SECONDS = HOP / RATE
KEYS = len(PIANO)
SEMITONES = 98  # from the lowest key to half the sample rate
WINDOWS = (512, 1280, 3072)  # samples
CHANNELS = 4  # one for each window, and what the past does not foretell
SHORT, MEDIUM, LONG, NOVELTY = range(CHANNELS)
COARSE = 2  # bands to a semitone
FINE = 3
HORIZON = 3  # frames over which steady partials are foretold
LOWEST_FOR_LEVEL = 12 * COARSE  # the band below which rumble does not count as loud
QUIETEST = np.log(3e-4)  # sound below this level is not turned up any further
LEVEL_DECAY = 0.004  # nats a frame: about 2 dB a second
RANGE = 8.0  # nats below the level that can still be told apart
STEPS_IN_A_NAT = 28  # of the fine spectra, so that RANGE and a little more fit in a byte


class Spectra(NamedTuple):
    """Log magnitudes. Frame n ends at sample (n + 1) * HOP."""

    coarse: np.ndarray  # (frames, bands, windows), for the proposer
    fine: np.ndarray  # (frames, channels, bands) in bytes, for the verifier
    power: np.ndarray  # (frames, FFT bins) of the long window, not in logs, for the tuner


def fft_size(length: int) -> int:
    return max(2048, 1 << (length - 1).bit_length())


def vertex(before: Any, peak: Any, after: Any) -> Any:
    """Where the top of a parabola through three values lies, in steps from the middle one."""
    return (after - before) / (2 * (2 * peak - before - after))


@lru_cache
def _window(length: int) -> np.ndarray:
    """It leans towards the newest samples."""
    fall = max(length // 5, 192)
    window = np.concatenate([np.hanning(2 * (length - fall))[: length - fall], np.hanning(2 * fall)[fall:]])
    return (window / window.sum()).astype(np.float32)


@lru_cache(maxsize=64)
def _filter_bank(size: int, bands_in_a_semitone: int, cents: int) -> sparse.csr_array:
    """Triangles over an FFT's bins. The bands of each semitone lie evenly round its pitch."""
    steps = (np.arange(bands_in_a_semitone * SEMITONES) - (bands_in_a_semitone - 1) / 2) / bands_in_a_semitone
    centres = 440 * 2 ** ((LOWEST_KEY - 69 + cents / 100 + steps) / 12)
    widths = np.maximum(centres * (2 ** (1 / 12 / bands_in_a_semitone) - 1), RATE / size)
    hertz = fft.rfftfreq(size, 1 / RATE).astype(np.float32)
    bank = 1 - np.abs(hertz - centres[:, None].astype(np.float32)) / widths[:, None].astype(np.float32)
    return sparse.csr_array(np.maximum(bank, 0))


def _power(bins: np.ndarray) -> np.ndarray:
    return np.square(np.abs(bins))


def _log_bands(powers: list[np.ndarray], bands_in_a_semitone: int, cents: int) -> np.ndarray:
    """Channels of (FFT bins, frames) to (channels, bands, frames)."""
    bands = [_filter_bank(2 * (len(power) - 1), bands_in_a_semitone, cents) @ power for power in powers]
    return 0.5 * np.log(np.stack(bands) + 1e-14)


class Analyser:
    """Turns a stream of samples into Spectra."""

    def __init__(self) -> None:
        self._past_samples = np.zeros(max(WINDOWS) - HOP, np.float32)
        self._past_bins = np.zeros((2 * HORIZON, fft_size(WINDOWS[MEDIUM]) // 2 + 1), np.complex64)
        self._level = QUIETEST

    def feed(self, samples: np.ndarray, cents: int = 0) -> Spectra:
        """For a whole number of hops of a piano that is `cents` sharp."""
        sound = np.concatenate([self._past_samples, samples], dtype=np.float32)
        self._past_samples = sound[-len(self._past_samples) :]
        frames = np.lib.stride_tricks.sliding_window_view(sound, max(WINDOWS))[::HOP]
        bins = [np.asarray(fft.rfft(frames[:, -length:] * _window(length), fft_size(length))) for length in WINDOWS]
        bins.append(self._novelty(bins[MEDIUM]))
        powers = [np.ascontiguousarray(_power(channel).T) for channel in bins]
        coarse = _log_bands(powers[:NOVELTY], COARSE, cents)
        level = self._levels(coarse[MEDIUM, LOWEST_FOR_LEVEL:].max(0))
        coarse = np.maximum(coarse - level, -RANGE) / 2 + 2
        fine = (_log_bands(powers, FINE, cents) - level + RANGE) * STEPS_IN_A_NAT
        fine = fine.clip(0, 255).astype(np.uint8)
        return Spectra(np.ascontiguousarray(coarse.T), np.ascontiguousarray(fine.transpose(2, 0, 1)), powers[LONG].T)

    def _novelty(self, bins: np.ndarray) -> np.ndarray:
        """What is left when each partial goes on at its rate of phase, as in complex-domain onset detection.

        It shows a new note even where a held one has a partial of the same frequency.
        """
        joined = np.concatenate([self._past_bins, bins])
        self._past_bins = joined[-2 * HORIZON :]
        last = joined[HORIZON:-HORIZON]
        turn = last * joined[: -2 * HORIZON].conj()
        return bins - last * turn * (1 / (np.abs(turn) + 1e-20))

    def _levels(self, loudest: np.ndarray) -> np.ndarray:
        """Everything is measured against the loudest recent sound, so that a microphone's gain does not matter."""
        decay = LEVEL_DECAY * np.arange(1, len(loudest) + 1)
        levels = np.maximum.accumulate(np.maximum(loudest + decay, self._level)) - decay
        levels = np.maximum(levels, QUIETEST)
        self._level = levels[-1]
        return levels.astype(np.float32)
