"""The keys, pedals and signatures of a Standard MIDI File, and their times.

mido is not used for this. It loses the time before a meta event that it does not know, refuses a whole file for
one odd key signature or SMPTE offset, and holds millions of objects before a limit can be checked.
"""

import struct
from collections.abc import Iterator
from enum import Enum, auto
from fractions import Fraction
from heapq import merge
from operator import itemgetter
from typing import NamedTuple

DEFAULT_TEMPO = 500_000  # microseconds a beat
DROP_FRAME = 29  # the SMPTE rate that stands for DROP_FRAME_RATE
DROP_FRAME_RATE = 29.97
SEQUENCES = 2  # the type of file whose tracks follow one another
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

# Controls.
SUSTAIN = 64
SOSTENUTO = 66
SOFT = 67

# Whole status bytes.
SYSEX = 0xF0
ESCAPE = 0xF7
META = 0xFF
SYSTEM_LENGTHS = {0xF1: 1, 0xF2: 2, 0xF3: 1}  # some recorders write whatever came down the cable

# Kinds of meta event.
TEMPO = 0x51
TEMPO_BYTES = 3
METER = 0x58
SHORTEST_UNIT = 6  # of a time signature, as a power of two
KEY_SIGNATURE = 0x59
END = 0x2F


class Kind(Enum):
    """Of an event, with the meaning of its number and its value."""

    KEY = auto()  # the pitch, and the velocity, which is 0 as it comes up
    PEDAL = auto()  # the control, and how far it is down
    TEMPO = auto()  # nothing, and the microseconds to a quarter note
    METER = auto()  # the count, and the unit
    KEY_SIGNATURE = auto()  # the fifths, and 1 for minor
    END = auto()  # of a track


class Event(NamedTuple):
    time: float
    kind: Kind
    channel: int
    number: int
    value: int
    track: int
    order: int  # among all events
    tick: int
    quarter: Fraction  # in ticks

    @property
    def quarters(self) -> Fraction:
        return self.tick / self.quarter

    @property
    def is_strike(self) -> bool:
        return self.kind is Kind.KEY and self.value > 0


# A tick, a kind, a channel, a number, a value and a track.
Message = tuple[int, Kind, int, int, int, int]


def events(content: bytes) -> Iterator[Event]:
    """Those of all tracks, in order of time. Raises ValueError, IndexError or the like on a damaged file."""
    header = content.index(b"MThd") + CHUNK_HEADER  # after any RIFF or MacBinary wrapper
    file_type, track_count, division = struct.unpack_from(">3h", content, header)  # ticks a beat, or SMPTE if negative
    tracks = [_messages(track, number) for number, track in enumerate(_tracks(content, header, track_count))]
    messages = _in_sequence(tracks) if file_type == SEQUENCES else merge(*tracks, key=itemgetter(0))

    tick_seconds = _smpte_tick_seconds(division) if division < 0 else DEFAULT_TEMPO / 1e6 / division
    quarter = Fraction(DEFAULT_TEMPO / 1e6 / tick_seconds).limit_denominator()
    tempo_tick = 0  # where the last tempo was set
    tempo_time = 0.0
    for order, (tick, kind, channel, number, value, track) in enumerate(messages):
        time = tempo_time + (tick - tempo_tick) * tick_seconds
        if kind is Kind.TEMPO:
            if division < 0:  # an SMPTE clock has no tempo
                continue
            tempo_tick = tick
            tempo_time = time
            tick_seconds = value / 1e6 / division
        yield Event(time, kind, channel, number, value, track, order, tick, quarter)


def _in_sequence(tracks: list[Iterator[Message]]) -> Iterator[Message]:
    """Each track begins, with a tempo of its own, when the last has ended. All count as the first."""
    start = 0
    for track in tracks:
        yield start, Kind.TEMPO, 0, 0, DEFAULT_TEMPO, 0
        tick = 0
        for tick, kind, channel, number, value, _ in track:
            yield start + tick, kind, channel, number, value, 0
        start += tick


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


def _messages(track: bytes, number: int) -> Iterator[Message]:
    """Up to End of Track. A recorder may leave padding after it, or the rest of an older take."""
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
            if kind == END:
                break
            if meaning := _meaning(kind, track[at : at + length]):
                yield tick, meaning[0], 0, meaning[1], meaning[2], number
        elif status in (SYSEX, ESCAPE):
            length, at = _number(track, at)
        elif status > SYSEX:
            length = SYSTEM_LENGTHS.get(status, 0)
        elif status:
            running_status = status
            kind = status >> 4
            length = 1 if kind in (PROGRAM, PRESSURE) else 2
            if kind in (NOTE_OFF, NOTE_ON):
                velocity = min(track[at + 1], MOST_DATA) * (kind == NOTE_ON)
                yield tick, Kind.KEY, status & 0xF, min(track[at], MOST_DATA), velocity, number
            elif kind == CONTROL and track[at] in (SUSTAIN, SOSTENUTO, SOFT):
                yield tick, Kind.PEDAL, status & 0xF, track[at], min(track[at + 1], MOST_DATA), number
        else:
            raise ValueError("data before any status")
        at += length
    yield tick, Kind.END, 0, 0, 0, number


def _meaning(kind: int, data: bytes) -> tuple[Kind, int, int] | None:
    """Of a meta event that is of use, and possible."""
    if kind == TEMPO and len(data) >= TEMPO_BYTES:
        return Kind.TEMPO, 0, int.from_bytes(data[:TEMPO_BYTES])
    if kind == METER and len(data) > 1 and data[0] and data[1] <= SHORTEST_UNIT:
        return Kind.METER, data[0], 2 ** data[1]
    if kind == KEY_SIGNATURE and len(data) > 1:
        return Kind.KEY_SIGNATURE, int.from_bytes(data[:1], signed=True), data[1]
    return None


def _number(track: bytes, start: int) -> tuple[int, int]:
    """A variable-length number, and the offset after it."""
    value = 0
    for at in range(start, start + LONGEST_NUMBER):
        value = (value << 7) | (track[at] & MOST_DATA)
        if track[at] < HIGH_BIT:
            return value, at + 1
    raise ValueError("a number has no end")
