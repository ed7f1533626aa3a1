"""Plain MIDI files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import mido

from .receipts import writing_output

TICKS_PER_BEAT = 1000
TICKS_PER_SECOND = 2000  # at MIDI's default tempo
SHORTEST = 0.01  # seconds, of a note


class _Key(NamedTuple):
    """A key that moves. At one time, these sort with releases first."""

    time: float
    velocity: int  # 0 for a release
    pitch: int

    def message(self) -> mido.Message:
        return mido.Message("note_on" if self.velocity else "note_off", note=self.pitch, velocity=self.velocity)


def write_messages(path: Path, messages: Iterable[tuple[float, Any]]) -> None:
    """`messages` are mido's, each with its time in seconds, in order."""
    track = mido.MidiTrack()
    last = 0
    for time, message in messages:
        tick = max(round(time * TICKS_PER_SECOND), last)
        track.append(message.copy(time=tick - last))
        last = tick
    with writing_output(path) as partial:
        mido.MidiFile(type=0, ticks_per_beat=TICKS_PER_BEAT, tracks=[track]).save(partial)


def write_notes(path: Path, notes: Iterable[tuple[float, float, int, int]]) -> None:
    """`notes` are (start, end, pitch, velocity). A key is let go before it is struck again."""
    keys = []
    next_start: dict[int, float] = {}  # by pitch
    for start, end, pitch, velocity in sorted(notes, reverse=True):
        end = min(max(end, start + SHORTEST), next_start.get(pitch, float("inf")))
        if end > start:  # of a unison, one note is enough
            next_start[pitch] = start
            keys.append(_Key(start, velocity, pitch))
            keys.append(_Key(end, 0, pitch))
    write_messages(path, ((key.time, key.message()) for key in sorted(keys)))
