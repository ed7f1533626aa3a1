"""How surprising a note is in any piano music, after the playing before it. A match is worth as much as that.

The model is log-linear over the piano's keys: a key's chance goes with exp(WEIGHTS · its traits).
`scripts/training/fit_surprise.py` fits the weights.
"""

import math
from typing import NamedTuple

import numpy as np

from ...models.compiling import compiled, kernel
from ...models.notation import OCTAVE
from ...models.performance import CHORD_SECONDS, HIGHEST_KEY, LOWEST_KEY, Note
from ...models.sheet import Table

# Notes back
REMEMBERED = 48
LATELY = 8
NEARBY = 4  # among which are the last of each hand

# Semitones
WHOLE_TONE = 2
FIFTH = 7
FAR = 3 * OCTAVE
MIDDLE_KEY = 64

LONGEST_ECHO = 12
LONGEST_RUN = 6
CLOSENESS = np.cos(2 * np.pi * FIFTH * np.arange(OCTAVE) / OCTAVE)  # of each interval, on the circle of fifths

HEARD = np.dtype(
    [
        ("time", "f8"),
        ("pitch", "i8"),
        ("rising", "i8"),  # steps that have led up to it,
        ("falling", "i8"),  # and down
        ("echo", "i8"),  # for how many notes the playing would have repeated itself, if this one came again next
        ("letter_echo", "i8"),  # the same in any octave
    ]
)


class Traits(NamedTuple):
    """Of a key that may be struck next."""

    from_middle: float
    from_nearest: float  # of the keys lately played
    from_last: float
    heard: float  # how often
    heard_lately: float
    heard_last: float
    letter_heard: float
    in_key: float
    echo: float
    letter_echo: float
    run: float  # it goes on by step
    in_chord: float  # it is down already
    clash: float  # with a key of the chord
    doubling: float  # it is such a key's octave, among other octaves


WEIGHTS = np.array(
    Traits(
        from_middle=-0.19,
        from_nearest=-1.11,
        from_last=-0.33,
        heard=0.47,
        heard_lately=-1.18,
        heard_last=-0.73,
        letter_heard=0.64,
        in_key=1.18,
        echo=0.6,
        letter_echo=0.65,
        run=0.32,
        in_chord=-1.46,
        clash=-2.17,
        doubling=7.26,
    )
)


class Past:
    """The last notes that were played."""

    def __init__(self) -> None:
        self._heard: Table = np.zeros(0, HEARD)

    def add(self, note: Note) -> None:
        self._heard = _with_note(self._heard, float(note.time), int(note.pitch))

    def surprise(self, note: Note) -> float:
        """Minus the log of its key's chance, in nats."""
        odds = self.traits(note.time) @ WEIGHTS
        return math.log(np.exp(odds).sum()) - odds[note.pitch - LOWEST_KEY]

    def traits(self, time: float) -> np.ndarray:
        """A row of Traits for each of the piano's keys, if it were struck at this time."""
        return _traits(self._heard, float(time))

    def run(self, pitch: int) -> int:
        """The steps in one direction that would have led to this pitch."""
        return int(Traits(*self.traits(0)[pitch - LOWEST_KEY]).run)

    def chord_size(self, time: float) -> int:
        """How many notes a note at this time would join."""
        return int(np.count_nonzero(self._heard["time"] > time - CHORD_SECONDS))

    def last_time(self, pitch: int | None = None) -> float:
        """Of this pitch, or of any."""
        times = self._heard["time"] if pitch is None else self._heard["time"][self._heard["pitch"] == pitch]
        return float(times[-1]) if len(times) else -math.inf


@compiled()
def _with_note(before: Table, time: float, pitch: int) -> Table:
    count = len(before)
    heard = np.zeros(count + 1, HEARD)
    for row in range(count):
        heard[row] = before[row]
    heard[count].time = time
    heard[count].pitch = pitch
    heard[count].rising, heard[count].falling = _runs(before, pitch)
    for row in range(count + 1):
        heard[row].echo = heard[row].letter_echo = 0
        for back in range(max(row - 2, 0), row):  # an echo may pass over a note, since a chord's come in any order
            if before[back].pitch == pitch:
                heard[row].echo = max(heard[row].echo, before[back].echo + 1)
            if (before[back].pitch - pitch) % OCTAVE == 0:
                heard[row].letter_echo = max(heard[row].letter_echo, before[back].letter_echo + 1)
    return heard[-REMEMBERED:]


@compiled()
def _traits(heard: Table, time: float) -> np.ndarray:
    traits = np.empty((HIGHEST_KEY + 1 - LOWEST_KEY, len(WEIGHTS)))
    lately = heard[-LATELY:]
    octaves = 0.0
    for row in range(1, len(lately)):
        octaves += (abs(lately[row].pitch - lately[row - 1].pitch) == OCTAVE) / (len(lately) - 1)
    for row in range(len(traits)):
        for column, value in enumerate(_traits_of(LOWEST_KEY + row, time, heard, octaves)):
            traits[row, column] = value
    return traits


@kernel
def _traits_of(key: int, time: float, heard: Table, octaves: float) -> Traits:
    """`octaves` is the share of the last intervals that were octaves."""
    count = echo = letter_echo = 0
    letter_heard = False
    closeness = 0.0
    for one in heard:
        interval = abs(key - one.pitch) % OCTAVE
        closeness += float(CLOSENESS[interval])
        if interval == 0:
            letter_heard = True
            letter_echo = max(letter_echo, one.letter_echo)
        if key == one.pitch:
            count += 1
            echo = max(echo, one.echo)

    nearest = last = FAR
    in_chord = clash = doubling = False
    for one in heard[-LATELY:]:
        last = abs(key - one.pitch)
        nearest = min(nearest, last)
        if time - one.time < CHORD_SECONDS:
            in_chord |= last == 0
            clash |= last <= WHOLE_TONE
            doubling |= last == OCTAVE

    return Traits(
        from_middle=((key - MIDDLE_KEY) / OCTAVE) ** 2,
        from_nearest=math.log1p(nearest),
        from_last=last / OCTAVE,
        heard=math.log1p(count),
        heard_lately=np.float64(nearest == 0),
        heard_last=np.float64(last == 0),
        letter_heard=np.float64(letter_heard),
        in_key=closeness / (len(heard) + 2),  # one or two notes set no key
        echo=math.log1p(min(echo, LONGEST_ECHO)),
        letter_echo=math.log1p(min(letter_echo, LONGEST_ECHO)),
        run=float(min(max(_runs(heard, key)), LONGEST_RUN)),
        in_chord=np.float64(in_chord),
        clash=np.float64(clash),
        doubling=doubling * octaves,
    )


@kernel
def _runs(heard: Table, key: int) -> tuple[int, int]:
    """The steps that would have led up to this key, and down to it."""
    rising = falling = 0
    for one in heard[-NEARBY:]:
        if 0 < key - one.pitch <= WHOLE_TONE:
            rising = max(rising, one.rising + 1)
        if 0 < one.pitch - key <= WHOLE_TONE:
            falling = max(falling, one.falling + 1)
    return rising, falling
