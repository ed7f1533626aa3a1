"""The keys of a Standard MIDI File, and when they move.

mido is not used for this. It loses the time before a meta event that it does not know, refuses a whole file for
one odd key signature or SMPTE offset, and holds millions of objects before a limit can be checked.
"""

from collections.abc import Iterator
from heapq import merge
from operator import itemgetter
from typing import NamedTuple

DEFAULT_TEMPO = 500_000  # microseconds a beat
NOTE_OFF, NOTE_ON, PROGRAM, PRESSURE = 0x8, 0x9, 0xC, 0xD  # the upper half of a status byte
SYSEX, ESCAPE, META, TEMPO, END = 0xF0, 0xF7, 0xFF, 0x51, 0x2F
SYSTEM_LENGTHS = {0xF1: 1, 0xF2: 2, 0xF3: 1}  # some recorders write whatever came down the cable


class Event(NamedTuple):
    """A key goes down, or with velocity 0 comes up. The end of a track has no pitch."""

    time: float
    channel: int = 0
    pitch: int | None = None
    velocity: int = 0


def events(content: bytes) -> Iterator[Event]:
    """Those of all tracks, in order of time. Raises ValueError, IndexError or the like on a damaged file."""
    start = content.index(b"MThd") + 8  # after any RIFF or MacBinary wrapper
    count, division = (int.from_bytes(content[at : at + 2], signed=True) for at in (start + 2, start + 4))
    tracks = []
    for _ in range(count):
        start = content.index(b"MTrk", start) + 8  # after any padding, or a maker's own chunks
        length = int.from_bytes(content[start - 4 : start])
        if start + length > len(content):
            raise ValueError("a track is cut off")
        tracks.append(_track(content[start : start + length]))
        start += length
    if division < 0:  # SMPTE: frames a second, and ticks a frame
        tick_seconds = 1 / ({-29: 29.97}.get(division >> 8, -(division >> 8)) * (division & 0xFF))
    else:
        tick_seconds = DEFAULT_TEMPO / 1e6 / division
    since_tick, since_time = 0, 0.0
    for tick, status, first, second in merge(*tracks, key=itemgetter(0)):
        time = since_time + (tick - since_tick) * tick_seconds
        if status != META:
            yield Event(time, status & 0xF, min(first, 127), min(second, 127) if status >> 4 == NOTE_ON else 0)
        elif first == END:
            yield Event(time)
        elif division > 0:
            since_tick, since_time, tick_seconds = tick, time, second / 1e6 / division


def _track(data: bytes) -> Iterator[tuple[int, int, int, int]]:
    """The tick, the status and two values of each key and tempo, and of the end."""
    at = tick = running = 0
    while at < len(data):
        wait, at = _number(data, at)
        tick += wait
        status, at = (data[at], at + 1) if data[at] & 0x80 else (running, at)
        if status == META:
            kind, (length, at) = data[at], _number(data, at + 1)
            if kind == TEMPO and length >= 3:
                yield tick, META, TEMPO, int.from_bytes(data[at : at + 3])
        elif status in (SYSEX, ESCAPE):
            length, at = _number(data, at)
        elif status > SYSEX:
            length = SYSTEM_LENGTHS.get(status, 0)
        elif status:
            running, length = status, 1 if status >> 4 in (PROGRAM, PRESSURE) else 2
            if status >> 4 in (NOTE_OFF, NOTE_ON):
                yield tick, status, data[at], data[at + 1]
        else:
            raise ValueError("data before any status")
        at += length
    yield tick, META, END, 0


def _number(data: bytes, at: int) -> tuple[int, int]:
    """A variable-length number, and the place after it."""
    value = 0
    for place in range(at, at + 5):
        value = value << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return value, place + 1
    raise ValueError("a number has no end")
