"""From sound to notes."""

from pathlib import Path

import numpy as np

from ...models.performance import PLAYED, Note, Performance
from ...models.transcriber.inference import frame_time
from ...models.transcriber.spectra import DELAY, FRAME_SECONDS, HOP, LOWEST_KEY, RATE, WEIGHTS
from ...models.transcriber.stream import BLOCK, Ear, one_thread
from .sound import sound_blocks

SHORTEST_NOTE = 4  # frames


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
