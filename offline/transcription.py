"""From sound to notes."""

import math
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from ..models.transcriber.inference import Transcriber, frame_time
from ..models.transcriber.spectra import DELAY, FRAME_SECONDS, HOP, LOWEST_KEY, RATE, WEIGHTS
from .performance import PLAYED, Note, Performance
from .sound import sound_blocks

BLOCK = 3 * HOP  # shorter blocks answer sooner, but each costs about as much
MOST_AT_ONCE = 16 * BLOCK
SHORTEST_NOTE = 4  # frames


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


def _hear_file(
    ear: Ear, path: Path, sounding: list[np.ndarray] | None = None
) -> tuple[list[tuple[float, Note]], float]:
    """What the ear hears in a recording, and its length in seconds."""
    heard, count = [], 0
    with one_thread():
        for samples in sound_blocks(path):
            heard += ear.hear(samples, sounding)
            count += len(samples)
    return heard, count / RATE


def listen_to(path: Path) -> Performance:
    """A recording as the microphone's path hears it: block by block, and never beyond the present."""
    heard, duration = _hear_file(Ear(), path)
    notes = [note for _, note in heard]
    return Performance(notes, [note.time for note in notes], duration, [known for known, _ in heard])


def transcribe(path: Path, weights: Path = WEIGHTS) -> Performance:
    """Every likely note of a recording, with its certainty. A note's release is where it stops sounding."""
    ear, sounding = Ear(weights), []
    heard, duration = _hear_file(ear, path, sounding)
    heard += ear.hear(np.zeros(BLOCK + (DELAY + 2) * HOP, np.float32), sounding)
    keys = np.concatenate(sounding).T
    notes = sorted(note for _, note in heard if note.time < duration)
    releases, next_strike = [], {}
    for note in reversed(notes):
        first = round((note.time - frame_time(0)) / FRAME_SECONDS) + SHORTEST_NOTE
        last = first + int(np.append(keys[note.pitch - LOWEST_KEY, first : first + 2000], False).argmin())
        releases.append(min(frame_time(last - 0.5), next_strike.get(note.pitch, duration)))
        if note.certainty >= PLAYED:
            next_strike[note.pitch] = note.time
    return Performance(notes, releases[::-1], duration)
