"""The streaming transcriber: sound in pieces of any length goes in, and notes come out."""

import math
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from ..performance import Note
from .inference import Transcriber
from .spectra import HOP, RATE, WEIGHTS

BLOCK = 3 * HOP  # shorter blocks answer sooner, but each costs about as much
MOST_AT_ONCE = 16 * BLOCK


def one_thread() -> AbstractContextManager:
    """The blocks are far too small to share, and idle threads would spin."""
    return threadpool_limits(1, "blas")


class Ear:
    """Hears sound in pieces of any length, and answers after each BLOCK of it.

    Blocks that are waiting, in a file or after a stall, are worked on together. That gives the same notes sooner.
    """

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._transcriber, self._waiting = Transcriber(weights), np.zeros(0, np.float32)

    def hear(self, samples: np.ndarray, sounding: list[np.ndarray] | None = None) -> list[tuple[float, Note]]:
        """New notes, each with the time at which it became known. `sounding` collects which keys sound."""
        self._waiting, heard = np.concatenate([self._waiting, samples]), []
        while count := min(len(self._waiting) // BLOCK * BLOCK, MOST_AT_ONCE):
            onsets, keys = self._transcriber.feed(self._waiting[:count])
            self._waiting = self._waiting[count:]
            for time, pitch, loudness, chance, hops in onsets:
                known = math.ceil(hops * HOP / BLOCK) * BLOCK / RATE
                heard.append((known, Note(time, pitch, max(round(127 * loudness), 1), chance)))
            if sounding is not None:
                sounding.append(keys > 0.5)
        return sorted(heard)
