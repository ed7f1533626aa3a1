"""The keys of a Standard MIDI File, and when they move.

mido is not used for this. It loses the time before a meta event that it does not know, refuses a whole file for
one odd key signature or SMPTE offset, and holds millions of objects before a limit can be checked.
"""

from collections.abc import Iterator
from heapq import merge
from operator import itemgetter
from typing import NamedTuple

DEFAULT_TEMPO = 500_000  # microseconds a beat
DROP_FRAME = 29  # the SMPTE rate that stands for DROP_FRAME_RATE
DROP_FRAME_RATE = 29.97
CHUNK_HEADER = 8  # bytes: a name and a length
LONGEST_NUMBER = 5  # bytes
HIGH_BIT = 0x80  # set in a status byte, and in each byte of a number but its last
MOST_DATA = 0x7F

# The upper half of a status byte. The lower half is the channel.
NOTE_OFF = 0x8
NOTE_ON = 0x9
CONTROL = 0xB
PROGRAM = 0xC
PRESSURE = 0xD

SUSTAIN = 64  # the control, and the value from which it is down

# Whole status bytes.
SYSEX = 0xF0
ESCAPE = 0xF7
META = 0xFF
SYSTEM_LENGTHS = {0xF1: 1, 0xF2: 2, 0xF3: 1}  # some recorders write whatever came down the cable

# Kinds of meta event.
TEMPO = 0x51
TEMPO_BYTES = 3
END = 0x2F

# A tick, a status byte and two values: a pitch and a velocity, or the kind of a meta event and its number.
Message = tuple[int, int, int, int]


class Event(NamedTuple):
    """A key goes down, or with velocity 0 comes up. The sustaining pedal and the end of a track have no pitch."""

    time: float
    channel: int = 0
    pitch: int | None = None
    velocity: int = 0
    pedal: bool | None = None  # whether it is down now


def events(content: bytes) -> Iterator[Event]:
    """Those of all tracks, in order of time. Raises ValueError, IndexError or the like on a damaged file."""
    header = content.index(b"MThd") + CHUNK_HEADER  # after any RIFF or MacBinary wrapper
    track_count = int.from_bytes(content[header + 2 : header + 4], signed=True)
    division = int.from_bytes(content[header + 4 : header + 6], signed=True)  # ticks a beat, or SMPTE if negative
    tracks = [_messages(track) for track in _tracks(content, header, track_count)]

    tick_seconds = _smpte_tick_seconds(division) if division < 0 else DEFAULT_TEMPO / 1e6 / division
    tempo_tick = 0  # where the last tempo was set
    tempo_time = 0.0
    for tick, status, first, second in merge(*tracks, key=itemgetter(0)):
        time = tempo_time + (tick - tempo_tick) * tick_seconds
        if status >> 4 == CONTROL:
            yield Event(time, status & 0xF, pedal=second >= SUSTAIN)
        elif status != META:
            velocity = min(second, MOST_DATA) if status >> 4 == NOTE_ON else 0
            yield Event(time, status & 0xF, min(first, MOST_DATA), velocity)
        elif first == END:
            yield Event(time)
        elif division > 0:
            tempo_tick = tick
            tempo_time = time
            tick_seconds = second / 1e6 / division


def _smpte_tick_seconds(division: int) -> float:
    frames_a_second = -(division >> 8)
    ticks_a_frame = division & 0xFF
    return 1 / ((DROP_FRAME_RATE if frames_a_second == DROP_FRAME else frames_a_second) * ticks_a_frame)


def _tracks(content: bytes, start: int, count: int) -> Iterator[bytes]:
    for _ in range(count):
        start = content.index(b"MTrk", start) + CHUNK_HEADER  # after any padding, or a maker's own chunks
        length = int.from_bytes(content[start - 4 : start])
        if start + length > len(content):
            raise ValueError("a track is cut off")
        yield content[start : start + length]
        start += length


def _messages(track: bytes) -> Iterator[Message]:
    """Those of each key, sustaining pedal and tempo, and of the end."""
    at = 0
    tick = 0
    running_status = 0
    while at < len(track):
        wait, at = _number(track, at)
        tick += wait
        if track[at] & HIGH_BIT:
            status = track[at]
            at += 1
        else:
            status = running_status

        if status == META:
            kind = track[at]
            length, at = _number(track, at + 1)
            if kind == TEMPO and length >= TEMPO_BYTES:
                yield tick, META, TEMPO, int.from_bytes(track[at : at + TEMPO_BYTES])
        elif status in (SYSEX, ESCAPE):
            length, at = _number(track, at)
        elif status > SYSEX:
            length = SYSTEM_LENGTHS.get(status, 0)
        elif status:
            running_status = status
            kind = status >> 4
            length = 1 if kind in (PROGRAM, PRESSURE) else 2
            if kind in (NOTE_OFF, NOTE_ON) or (kind == CONTROL and track[at] == SUSTAIN):
                yield tick, status, track[at], track[at + 1]
        else:
            raise ValueError("data before any status")
        at += length
    yield tick, META, END, 0


def _number(track: bytes, start: int) -> tuple[int, int]:
    """A variable-length number, and the offset after it."""
    value = 0
    for at in range(start, start + LONGEST_NUMBER):
        value = (value << 7) | (track[at] & MOST_DATA)
        if track[at] < HIGH_BIT:
            return value, at + 1
    raise ValueError("a number has no end")
