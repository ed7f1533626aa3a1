"""Played notes, and MIDI files as they are really saved."""

from collections import defaultdict, deque
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from .errors import LeafturnError, parsing, require_file
from .kinds import MIDI
from .midifile import Event, events

MOST_MIDI_BYTES, MOST_NOTES, LONGEST_HOURS = 10**7, 300_000, 12
MOST_A_SECOND = 2000  # MIDI notes in a file, or messages from a keyboard; a cable carries half as many
DRUM_CHANNEL = 9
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


def is_midi(path: Path) -> bool:
    require_file(path)
    with path.open("rb") as file:
        return path.suffix.lower() in MIDI or b"MThd" in file.read(24)


def read_performance(path: str | PathLike[str], *, live: bool = False) -> Performance:
    """Read a MIDI file, or transcribe a recording. With `live`, sound is heard as a microphone would hear it."""
    if is_midi(Path(path)):
        return read_midi(Path(path))
    from .transcription import listen_to, transcribe  # its libraries are slow to load

    return listen_to(Path(path)) if live else transcribe(Path(path))


def read_midi(path: Path, *, unisons: bool = False) -> Performance:
    """The drum channel is left out, unless nothing else plays. A score has `unisons`; a keyboard cannot."""
    timed = _within_limits(path)
    channels = {event.channel for event in timed if event.velocity}
    if not channels:
        raise LeafturnError(f"{path} holds no notes. Check that the recording worked.")
    channels, duration = channels - {DRUM_CHANNEL} or channels, timed[-1].time
    strikes, held, notes, releases = Strikes(), defaultdict(deque), [], []
    for time, channel, pitch, velocity in timed:
        if pitch is None or channel not in channels:
            continue
        if velocity and (unisons or strikes.is_new(pitch, time)):
            held[channel, pitch].append(len(notes))
            notes.append(Note(time, pitch, velocity))
            releases.append(duration)
        elif not velocity and held[channel, pitch]:
            releases[held[channel, pitch].popleft()] = time
    return Performance(notes, releases, duration)


def _within_limits(path: Path) -> list[Event]:
    if path.stat().st_size > MOST_MIDI_BYTES:
        raise LeafturnError(f"{path} is over {MOST_MIDI_BYTES // 10**6} MB, days of playing. Cut it into parts.")
    timed, count, rate, longest = [], 0, RateLimit(MOST_A_SECOND), LONGEST_HOURS * 3600.0
    with parsing(path, "a MIDI file"):
        for event in events(path.read_bytes()):
            count += event.velocity > 0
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
