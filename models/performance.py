"""Played notes, from a keyboard, a microphone or a file."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

PITCHES = 128  # in MIDI
LONGEST_HOURS = 12  # of a performance in a file
MOST_A_SECOND = 2000  # MIDI notes in a file, or messages from a keyboard; a cable carries half as many
PLAYED = 0.5  # the certainty from which a transcribed note counts as played
SAME_STRIKE = 0.02  # seconds: layered voices send each key twice, and no finger repeats this fast


class Note(NamedTuple):
    """A key struck at `time`, in seconds. `certainty` is below 1 for one that a transcriber heard."""

    time: float
    pitch: int
    velocity: int = 64
    certainty: float = 1.0


@dataclass(frozen=True)
class Performance:
    notes: list[Note]  # in the order in which they were struck or heard
    releases: list[float]  # when each note's key came up
    duration: float  # the time of the file's last message
    known: list[float] | None = None  # for sound, when a live transcriber would have reported each note

    def surely_played(self) -> "Performance":
        """Without the notes that a transcriber doubts."""
        rows = [row for row, note in enumerate(self.notes) if note.certainty >= PLAYED]
        return Performance([self.notes[row] for row in rows], [self.releases[row] for row in rows], self.duration)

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
