"""Played notes, and MIDI files as they are really saved."""

import io
from collections import defaultdict, deque
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import mido
from mido.midifiles import meta

from .errors import LeafturnError, parsing, require_file

MOST_MIDI_BYTES, MOST_NOTES, LONGEST_HOURS = 10**7, 300_000, 12
DRUM_CHANNEL = 9
DEFAULT_TEMPO = 500_000  # microseconds a beat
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
    """Picks the struck keys out of a stream of MIDI messages."""

    def __init__(self) -> None:
        self._last: dict[int, float] = {}

    def note(self, message: Any, time: float) -> Note | None:
        if message.type != "note_on" or not message.velocity:
            return None
        if time - self._last.get(message.note, -1e9) < SAME_STRIKE:
            return None
        self._last[message.note] = time
        return Note(time, message.note, message.velocity)


class MetaSpec_key_signature(meta.MetaSpec_key_signature):  # mido takes the message's type from this name
    """Sequencers write impossible keys, for which mido would refuse the whole file."""

    def decode(self, message: Any, data: Any) -> None:
        try:
            super().decode(message, data)
        except (meta.KeySignatureError, IndexError):
            message.key = "C"


meta.add_meta_spec(MetaSpec_key_signature)


def is_midi(path: Path) -> bool:
    require_file(path)
    with path.open("rb") as file:
        return path.suffix.lower() in (".mid", ".midi") or b"MThd" in file.read(24)


def read_performance(path: str | PathLike[str], *, live: bool = False) -> Performance:
    """Read a MIDI file, or transcribe a recording. With `live`, sound is heard as a microphone would hear it."""
    if is_midi(Path(path)):
        return read_midi(Path(path))
    from .transcription import listen_to, transcribe  # torch is slow to load

    return listen_to(Path(path)) if live else transcribe(Path(path))


def read_midi(path: Path, *, unisons: bool = False) -> Performance:
    """The drum channel is left out, unless nothing else plays. A score has `unisons`; a keyboard cannot."""
    if path.stat().st_size > MOST_MIDI_BYTES:
        raise LeafturnError(
            f"{path} is over {MOST_MIDI_BYTES // 10**6} MB, which is days of playing. Cut it into parts."
        )
    with parsing(path, "a MIDI file"):
        timed = _timed_messages(mido.MidiFile(file=io.BytesIO(_known_chunks(path.read_bytes())), clip=True))
    channels = {message.channel for _, message in timed if message.type == "note_on" and message.velocity}
    if not channels:
        raise LeafturnError(f"{path} holds no notes. Check that the recording worked.")
    channels = channels - {DRUM_CHANNEL} or channels
    strikes, notes, releases, held, duration = (
        Strikes(),
        [],
        [],
        defaultdict(deque),
        min(timed[-1][0], LONGEST_HOURS * 3600),
    )
    for time, message in timed:
        if message.type not in ("note_on", "note_off") or message.channel not in channels:
            continue
        note, sounding = ((Strikes() if unisons else strikes).note(message, time), held[message.channel, message.note])
        if note:
            sounding.append(len(notes))
            notes.append(note)
            releases.append(duration)
        elif sounding and (message.type == "note_off" or not message.velocity):
            releases[sounding.popleft()] = min(time, duration)
    if len(notes) > MOST_NOTES or notes[-1].time > LONGEST_HOURS * 3600:
        raise LeafturnError(f"{path} has over {MOST_NOTES:,} notes or {LONGEST_HOURS} hours. Cut it into parts.")
    return Performance(notes, releases, duration)


def _known_chunks(content: bytes) -> bytes:
    """The header and the tracks, without wrappers, padding or the makers' own chunks, which mido refuses."""
    chunks, start = [], content.index(b"MThd")
    while start >= 0:
        end = start + 8 + int.from_bytes(content[start + 4 : start + 8])
        chunks.append(content[start:end])
        start = content.find(b"MTrk", end)
    return b"".join(chunks)


def _timed_messages(midi: mido.MidiFile) -> list[tuple[float, Any]]:
    division, tempo, time, timed = midi.ticks_per_beat, DEFAULT_TEMPO, 0.0, []
    for message in mido.merge_tracks(midi.tracks, skip_checks=True):
        if division < 0:  # SMPTE: frames a second, and ticks a frame
            frames = -(division >> 8)
            time += message.time / ((29.97 if frames == 29 else frames) * (division & 0xFF))
        else:
            time += mido.tick2second(message.time, division, tempo)
        if message.type == "set_tempo":
            tempo = message.tempo
        timed.append((time, message))
    return timed
