"""Plain MIDI files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import mido

from ..files.writing import replacing

TICKS_PER_BEAT, TICKS_PER_SECOND = 1000, 2000  # at MIDI's default tempo


def write_messages(path: Path, messages: Iterable[tuple[float, Any]]) -> None:
    """`messages` are mido's, each with its time in seconds, in order."""
    track, last = mido.MidiTrack(), 0
    for time, message in messages:
        tick = max(round(time * TICKS_PER_SECOND), last)
        track.append(message.copy(time=tick - last))
        last = tick
    with replacing(path) as partial:
        mido.MidiFile(type=0, ticks_per_beat=TICKS_PER_BEAT, tracks=[track]).save(partial)


def write_notes(path: Path, notes: Iterable[tuple[float, float, int, int]]) -> None:
    """`notes` are (start, end, pitch, velocity). A key is let go before it is struck again."""
    events, next_start = [], {}
    for start, end, pitch, velocity in sorted(notes, reverse=True):
        end = min(max(end, start + 0.01), next_start.get(pitch, float("inf")))
        if end > start:  # of a unison, one note is enough
            next_start[pitch] = start
            events += [(start, velocity, pitch), (end, 0, pitch)]
    write_messages(
        path,
        (
            (time, mido.Message("note_on" if velocity else "note_off", note=pitch, velocity=velocity))
            for time, velocity, pitch in sorted(events)
        ),
    )
