"""Played notes, from a keyboard, a microphone or a file."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

PITCHES = 128  # in MIDI
LOWEST_KEY = 21  # of a piano
HIGHEST_KEY = 108
PIANO = range(LOWEST_KEY, HIGHEST_KEY + 1)
LONGEST_HOURS = 12  # of a performance in a file
MOST_A_SECOND = 2000  # MIDI notes in a file, or messages from a keyboard; a cable carries half as many
PLAYED = 0.5  # the certainty from which a transcribed note counts as played
CHORD_SECONDS = 0.05  # within which notes are one chord
SAME_STRIKE = 0.02  # seconds: layered voices send each key twice, and no finger repeats this fast


class Note(NamedTuple):
    """A key that was struck.

    Attributes:
        time: In seconds, on any clock that does not go back.
        pitch: The MIDI number, from 0 to 127. Middle C is 60.
        velocity: From 1 to 127.
        certainty: The chance that it was struck at all: 1 from a keyboard, and less from a transcriber.
    """

    time: float
    pitch: int
    velocity: int = 64
    certainty: float = 1.0


class Pedal(NamedTuple):
    """A pedal that moved.

    Attributes:
        time: In seconds.
        control: Its MIDI number: 64 for the sustaining pedal, 66 for the middle one and 67 for the soft one.
        value: From 0, which is up, to 127.
    """

    time: float
    control: int
    value: int


@dataclass(frozen=True)
class Performance:
    """Played notes, as `read_performance` returns them. Times are in seconds on the file's clock.

    Attributes:
        notes: In the order in which they were struck, or heard.
        releases: When each note's key came up.
        duration: The time of the file's last message, or the end of its sound.
        known: For sound that was heard live, when the transcriber reported each note.
        pedals: In order of time. Only MIDI has them.
    """

    notes: list[Note]
    releases: list[float]
    duration: float
    known: list[float] | None = None
    pedals: Sequence[Pedal] = ()

    def surely_played(self) -> "Performance":
        """Without the notes that a transcriber doubts."""
        rows = [row for row, note in enumerate(self.notes) if note.certainty >= PLAYED]
        notes, releases = [self.notes[row] for row in rows], [self.releases[row] for row in rows]
        return Performance(notes, releases, self.duration, pedals=self.pedals)

    def as_heard(self) -> list[tuple[Note, float]]:
        """Each note, with the time at which a follower learns of it."""
        return list(zip(self.notes, self.known or [note.time for note in self.notes]))


class Strikes:
    """Tells a struck key from the same key sent twice."""

    def __init__(self) -> None:
        self._last: dict[int, float] = {}

    def is_new(self, pitch: int, time: float) -> bool:
        if time - self._last.get(pitch, -1e9) < SAME_STRIKE:
            return False
        self._last[pitch] = time
        return True


class RateLimit:
    def __init__(self, most: int) -> None:
        self._times = deque([-float("inf")], most)

    def exceeded(self, time: float) -> bool:
        """Count one more, and say whether that makes over `most` within a second."""
        crowded = len(self._times) == self._times.maxlen and time - self._times[0] < 1
        self._times.append(time)
        return crowded
