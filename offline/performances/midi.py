"""MIDI files, as they are really saved."""

from collections import defaultdict, deque
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ...models.errors import LeafturnError, parsing, require_file
from ...models.performance import LONGEST_HOURS, MOST_A_SECOND, Note, Pedal, Performance, RateLimit, Strikes
from ..files.kinds import MIDI
from .midifile import SUSTAIN, Event, Kind, events

MOST_MIDI_BYTES = 10**7
MOST_NOTES = 300_000
DRUM_CHANNEL = 9
MOST_STRAYS = 1 / 3  # notes on other channels, to each of a piano on the drum channel
PEDAL_DOWN = 64
HEADER_WITHIN = 24  # bytes, which leaves room for a RIFF wrapper


class Stroke(NamedTuple):
    down: Event
    up: Event  # the file's last event, for a key that is never let go


def is_midi(path: Path) -> bool:
    require_file(path)
    with path.open("rb") as file:
        return path.suffix.lower() in MIDI or b"MThd" in file.read(HEADER_WITHIN)


def read_midi(path: Path, *, sustained: bool = False) -> Performance:
    """A note that is `sustained` is released only once the pedal is up too."""
    timed = read_events(path)
    keys = strokes(timed, sustained=sustained)
    notes = [Note(down.time, down.number, down.value) for down, _ in keys]
    moves = (Pedal(event.time, event.number, event.value) for event in timed if event.kind is Kind.PEDAL)
    pedals = [pedal for pedal, _ in groupby(moves)]  # layered voices send each twice
    return Performance(notes, [up.time for _, up in keys], timed[-1].time, pedals=pedals)


def strokes(timed: list[Event], *, unisons: bool = False, sustained: bool = False) -> list[Stroke]:
    """In order of time. A score has `unisons`; a keyboard cannot."""
    channels = _pitched_channels(timed)
    downs = []
    ups = []
    strikes = Strikes()
    held = defaultdict(deque)  # rows of `downs`, by channel and pitch
    pedalled: dict[int, list[int]] = {}  # the rows that ring on, for each channel whose pedal is down
    for event in timed:
        if event.kind is Kind.PEDAL and event.number == SUSTAIN and sustained:
            if event.value >= PEDAL_DOWN:
                pedalled.setdefault(event.channel, [])
            else:
                for row in pedalled.pop(event.channel, ()):
                    ups[row] = event
        if event.kind is not Kind.KEY or event.channel not in channels:
            continue
        rows = held[event.channel, event.number]
        if event.value and (unisons or strikes.is_new(event.number, event.time)):
            rows.append(len(downs))
            downs.append(event)
            ups.append(timed[-1])
        elif not event.value and rows:
            if event.channel in pedalled:
                pedalled[event.channel].append(rows.popleft())
            else:
                ups[rows.popleft()] = event
    return list(map(Stroke, downs, ups))


def _pitched_channels(timed: list[Event]) -> set[int]:
    """The drum channel is left out, unless the other notes are only strays: far fewer, and on fewer keys."""
    strikes = [event for event in timed if event.is_strike]
    drums = [event.number for event in strikes if event.channel == DRUM_CHANNEL]
    others = [event.number for event in strikes if event.channel != DRUM_CHANNEL]
    is_piano = len(others) <= MOST_STRAYS * len(drums) and len(set(others)) < len(set(drums))
    return {event.channel for event in strikes if is_piano or event.channel != DRUM_CHANNEL}


def read_events(path: Path) -> list[Event]:
    """Those of a file that has notes, and is within the limits."""
    if path.stat().st_size > MOST_MIDI_BYTES:
        raise LeafturnError(f"{path} is over {MOST_MIDI_BYTES // 10**6} MB, days of playing. Cut it into parts.")
    timed = []
    count = 0
    rate = RateLimit(MOST_A_SECOND)
    longest = LONGEST_HOURS * 3600.0
    with parsing(path, "a MIDI file"):
        for event in events(path.read_bytes()):
            if event.is_strike:
                count += 1
            if count > MOST_NOTES:
                raise LeafturnError(f"{path} has over {MOST_NOTES:,} notes. Cut it into parts.")
            if event.is_strike and event.time > longest:
                raise LeafturnError(f"{path} is over {LONGEST_HOURS} hours long. Cut it into parts.")
            if event.is_strike and rate.exceeded(event.time):
                raise LeafturnError(
                    f"{path} has over {MOST_A_SECOND:,} notes in a second, at {event.time:.0f} s. Check its tempo."
                )
            timed.append(event if event.time <= longest else event._replace(time=longest))
    if not count:
        raise LeafturnError(f"{path} holds no notes. Check that the recording worked.")
    return timed
