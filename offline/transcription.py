"""From sound to notes."""

from pathlib import Path

import numpy as np
import torch

from ..models.transcriber.inference import Transcriber, frame_time
from ..models.transcriber.spectra import DELAY, FRAME_SECONDS, HOP, LOWEST_KEY, RATE, WEIGHTS
from .performance import PLAYED, Note, Performance
from .sound import sound_blocks

LIVE_BLOCK = 4 * HOP  # shorter blocks answer sooner, but each costs about as much
FILE_BLOCK = 128 * HOP  # gives the same notes, sooner
SHORTEST_NOTE = 4  # frames


class Ear:
    """Hears sound in pieces of any length, and works on it in blocks of one length."""

    def __init__(self, block: int = LIVE_BLOCK, weights: Path = WEIGHTS) -> None:
        if block == LIVE_BLOCK:
            torch.set_num_threads(1)  # such blocks are far too small to share
        self._transcriber, self._block = Transcriber(weights), block
        self._waiting, self._count = np.zeros(0, np.float32), 0

    def hear(self, samples: np.ndarray, sounding: list[np.ndarray] | None = None) -> list[tuple[float, Note]]:
        """New notes, each with the time at which it became known. `sounding` collects which keys sound."""
        self._waiting, heard = np.concatenate([self._waiting, samples]), []
        while len(self._waiting) >= self._block:
            onsets, keys = self._transcriber.feed(self._waiting[: self._block])
            self._waiting, self._count = self._waiting[self._block :], self._count + self._block
            for time, pitch, loudness, chance in onsets:
                heard.append((self._count / RATE, Note(time, pitch, max(round(127 * loudness), 1), chance)))
            if sounding is not None:
                sounding.append(keys > 0.5)
        return heard


def listen_to(path: Path) -> Performance:
    """A recording as the microphone's path hears it: block by block, and never beyond the present."""
    ear, heard, count = Ear(), [], 0
    for samples in sound_blocks(path):
        heard += ear.hear(samples)
        count += len(samples)
    notes = [note for _, note in heard]
    return Performance(notes, [note.time for note in notes], count / RATE, [known for known, _ in heard])


def transcribe(path: Path, weights: Path = WEIGHTS) -> Performance:
    """Every likely note of a recording, with its certainty. A note's release is where it stops sounding."""
    ear, heard, sounding, count = Ear(FILE_BLOCK, weights), [], [], 0
    for samples in sound_blocks(path):
        heard += ear.hear(samples, sounding)
        count += len(samples)
    heard += ear.hear(np.zeros(FILE_BLOCK + (DELAY + 2) * HOP, np.float32), sounding)
    duration, keys = count / RATE, np.concatenate(sounding).T
    notes = sorted(note for _, note in heard if note.time < duration)
    releases, next_strike = [], {}
    for note in reversed(notes):
        first = round((note.time - frame_time(0)) / FRAME_SECONDS) + SHORTEST_NOTE
        last = first + int(np.append(keys[note.pitch - LOWEST_KEY, first : first + 2000], False).argmin())
        releases.append(min(frame_time(last - 0.5), next_strike.get(note.pitch, duration)))
        if note.certainty >= PLAYED:
            next_strike[note.pitch] = note.time
    return Performance(notes, releases[::-1], duration)
