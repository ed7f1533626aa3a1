"""A MIDI file as a score. Each track or channel is a voice on a staff of its own, and the keys spell the notes."""

from bisect import bisect_right
from fractions import Fraction
from operator import attrgetter
from pathlib import Path

from .....models.errors import LeafturnError
from .....models.notation import LETTERS, MOST_FIFTHS, OCTAVE, spelt
from ....performances.midi import read_events, strokes
from ....performances.midifile import Event, Kind
from .written import LETTER_SEMITONES, WHOLE, ZERO, Written, WrittenBar, WrittenNote

MOST_BARS = 100_000
FLATTEST = 4  # fifths below the major key: C major has A flat, and C sharp


def read_midi_score(path: Path) -> Written:
    events = read_events(path)
    keys = strokes(events, unisons=True)
    end = max(up.quarters for _, up in keys)
    bars, starts = _bars(path, events, end, last_onset=keys[-1].down.quarters)
    parts = sorted({(down.track, down.channel) for down, _ in keys})
    notes = []
    # Ids are partitura's: by track and channel, and then as the notes end.
    keys.sort(key=lambda key: (key.down.track, key.down.channel, key.up.order))
    for index, (down, up) in enumerate(keys):
        row = bisect_right(starts, down.quarters) - 1
        part = parts.index((down.track, down.channel)) + 1
        position, alter = _spelling(down.number, bars[row].key + bars[row].minor)  # with a leading note
        start, length = down.quarters - starts[row], up.quarters - down.quarters
        notes.append(
            WrittenNote(f"n{index}", "", row, start, length, position, alter, part, part, bars[row].key, index)
        )
    return Written(notes, bars, staves=max(len(parts), 2))  # both hands may share a track


def _bars(
    path: Path, events: list[Event], end: Fraction, last_onset: Fraction
) -> tuple[list[WrittenBar], list[Fraction]]:
    """And their starts. A time signature begins a bar, even within another."""
    meters = {ZERO: (WHOLE, WHOLE)} | {e.quarters: (e.number, e.value) for e in events if e.kind == Kind.METER}
    changes = sorted(meters)
    bars: list[WrittenBar] = []
    starts: list[Fraction] = []
    time = ZERO
    while time < end or time <= last_onset:
        if len(bars) == MOST_BARS:
            raise LeafturnError(f"{path} has over {MOST_BARS:,} bars. Check its tempo, or cut it into parts.")
        following = bisect_right(changes, time)
        bar = WrittenBar()
        bar.count, bar.unit = meters[changes[following - 1]]
        bar.length = min([bar.full, *(change - time for change in changes[following : following + 1])])
        bars.append(bar)
        starts.append(time)
        time += bar.length
    if len(bars) > 1 and bars[0].length < bars[1].full:  # an upbeat is saved with a time signature of its own
        bars[0].count, bars[0].unit, bars[0].number = bars[1].count, bars[1].unit, 0

    keys = [event for event in events if event.kind == Kind.KEY_SIGNATURE and abs(event.number) <= MOST_FIFTHS]
    for bar, start in zip(bars, starts):
        if count := bisect_right(keys, start, key=attrgetter("quarters")):
            bar.key, bar.minor = keys[count - 1].number, bool(keys[count - 1].value)
    for event in events:
        if event.kind == Kind.TEMPO and event.quarters < time:
            row = bisect_right(starts, event.quarters) - 1
            bars[row].paces[event.quarters - starts[row]] = event.value / 1e6
    return bars, starts


def _spelling(pitch: int, key: int) -> tuple[int, int]:
    """Its position and alteration, among the twelve notes that lie round the key in the circle of fifths."""
    lowest = key - FLATTEST
    letter, alter = spelt(lowest + (LETTERS * pitch - lowest) % OCTAVE)
    return LETTERS * ((pitch - alter - LETTER_SEMITONES[letter]) // OCTAVE - 1) + letter, alter
