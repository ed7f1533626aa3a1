"""MIDI files, as they are really saved."""

from collections import defaultdict, deque
from pathlib import Path

from ...models.errors import LeafturnError, parsing, require_file
from ...models.performance import LONGEST_HOURS, MOST_A_SECOND, Note, Performance, RateLimit, Strikes
from ..files.kinds import MIDI
from .midifile import Event, events

MOST_MIDI_BYTES = 10**7
MOST_NOTES = 300_000
DRUM_CHANNEL = 9
HEADER_WITHIN = 24  # bytes, which leaves room for a RIFF wrapper


def is_midi(path: Path) -> bool:
    require_file(path)
    with path.open("rb") as file:
        return path.suffix.lower() in MIDI or b"MThd" in file.read(HEADER_WITHIN)


def read_midi(path: Path, *, unisons: bool = False, sustained: bool = False) -> Performance:
    """The drum channel is left out, unless nothing else plays. A score has `unisons`; a keyboard cannot.

    A note that is `sustained` is released only once the pedal is up too.
    """
    timed = _within_limits(path)
    channels = {event.channel for event in timed if event.velocity}
    if not channels:
        raise LeafturnError(f"{path} holds no notes. Check that the recording worked.")
    channels = (channels - {DRUM_CHANNEL}) or channels
    duration = timed[-1].time
    notes = []
    releases = []
    strikes = Strikes()
    held = defaultdict(deque)  # rows of `notes`, by channel and pitch
    pedalled: dict[int, list[int]] = {}  # the rows that ring on, for each channel whose pedal is down
    for time, channel, pitch, velocity, pedal in timed:
        if pedal and sustained:
            pedalled.setdefault(channel, [])
        elif pedal is False:
            for row in pedalled.pop(channel, ()):
                releases[row] = time
        if pitch is None or channel not in channels:
            continue
        if velocity and (unisons or strikes.is_new(pitch, time)):
            held[channel, pitch].append(len(notes))
            notes.append(Note(time, pitch, velocity))
            releases.append(duration)
        elif not velocity and held[channel, pitch]:
            row = held[channel, pitch].popleft()
            if channel in pedalled:
                pedalled[channel].append(row)
            else:
                releases[row] = time
    return Performance(notes, releases, duration)


def _within_limits(path: Path) -> list[Event]:
    if path.stat().st_size > MOST_MIDI_BYTES:
        raise LeafturnError(f"{path} is over {MOST_MIDI_BYTES // 10**6} MB, days of playing. Cut it into parts.")
    timed = []
    count = 0
    rate = RateLimit(MOST_A_SECOND)
    longest = LONGEST_HOURS * 3600.0
    with parsing(path, "a MIDI file"):
        for event in events(path.read_bytes()):
            if event.velocity:
                count += 1
            if count > MOST_NOTES:
                raise LeafturnError(f"{path} has over {MOST_NOTES:,} notes. Cut it into parts.")
            if event.velocity and event.time > longest:
                raise LeafturnError(f"{path} is over {LONGEST_HOURS} hours long. Cut it into parts.")
            if event.velocity and rate.exceeded(event.time):
                raise LeafturnError(
                    f"{path} has over {MOST_A_SECOND:,} notes in a second, at {event.time:.0f} s. Check its tempo."
                )
            timed.append(event if event.time <= longest else event._replace(time=longest))
    return timed
