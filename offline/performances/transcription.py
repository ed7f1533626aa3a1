"""From sound to notes."""

from pathlib import Path

import numpy as np

from ...models.performance import LOWEST_KEY, PLAYED, Note, Performance
from ...models.transcriber.proposer import frame_time
from ...models.transcriber.spectra import FRAME_SECONDS, HOP, RATE
from ...models.transcriber.stream import LATENCY, StreamingTranscriber, one_thread
from ...models.transcriber.tuning import Tuner
from .sound import sound_blocks

SHORTEST_NOTE = 4  # frames
LONGEST_NOTE = 2000
MOST_FOR_TUNING = 20 * RATE  # samples


def _feed_file(
    transcriber: StreamingTranscriber, path: Path, sounding: list[np.ndarray] | None = None, until_tuned: bool = False
) -> tuple[list[tuple[float, Note]], float]:
    """What is heard in a recording, and for how many seconds it was heard."""
    heard = []
    count = 0
    with one_thread():
        for samples in sound_blocks(path):
            heard += transcriber.feed(samples, sounding)
            count += len(samples)
            if until_tuned and (transcriber.tuner.settled or count > MOST_FOR_TUNING):
                break
    return heard, count / RATE


def _tuned_to(path: Path) -> Tuner:
    """A file can be heard twice, so that its first notes too are heard in the piano's own tuning."""
    transcriber = StreamingTranscriber()
    _feed_file(transcriber, path, until_tuned=True)
    return transcriber.tuner


def listen_to(path: Path) -> Performance:
    """A recording as the microphone's path hears it: block by block, and never beyond the present."""
    heard, duration = _feed_file(StreamingTranscriber(), path)
    notes = [note for _, note in heard]
    return Performance(notes, [note.time for note in notes], duration, [known for known, _ in heard])


def transcribe(path: Path) -> Performance:
    """Every likely note of a recording, with its certainty. A note's release is where it stops sounding."""
    transcriber = StreamingTranscriber(tuner=_tuned_to(path))
    sounding = []
    heard, duration = _feed_file(transcriber, path, sounding)
    heard += transcriber.feed(np.zeros((LATENCY + 2) * HOP, np.float32), sounding)
    notes = sorted(note for _, note in heard if note.time < duration)
    return Performance(notes, _releases(notes, np.concatenate(sounding).T, duration), duration)


def _releases(notes: list[Note], sounding: np.ndarray, duration: float) -> list[float]:
    """Where each note stops sounding, or its key is struck again. `sounding` is (keys, frames)."""
    releases = []
    next_strike = {}
    for note in reversed(notes):
        first = round((note.time - frame_time(0)) / FRAME_SECONDS) + SHORTEST_NOTE
        held = sounding[note.pitch - LOWEST_KEY, first : first + LONGEST_NOTE]
        last = first + int(np.append(held, False).argmin())
        releases.append(min(frame_time(last - 0.5), next_strike.get(note.pitch, duration)))
        if note.certainty >= PLAYED:
            next_strike[note.pitch] = note.time
    return releases[::-1]
