"""Played notes, and MIDI files as they are really saved."""

import io
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import mido
from mido.midifiles import meta

from .errors import LeafturnError, parsing, require_file

DRUM_CHANNEL = 9
DEFAULT_TEMPO = 500_000  # microseconds a beat
SAME_STRIKE = 0.02  # seconds: layered voices send each key twice, and no finger repeats this fast


class Note(NamedTuple):
    """A key struck at `time`, in seconds."""

    time: float
    pitch: int
    velocity: int = 64


@dataclass(frozen=True)
class Performance:
    notes: list[Note]  # in order of time
    releases: list[float]  # when each note's key came up
    duration: float  # the time of the file's last message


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


def read_performance(path: str | PathLike[str]) -> Performance:
    """Read a MIDI file. The drum channel is left out, unless nothing else plays."""
    path = Path(path)
    require_file(path)
    with parsing(path, "a MIDI file"):
        timed = _timed_messages(mido.MidiFile(file=io.BytesIO(_known_chunks(path.read_bytes())), clip=True))
    channels = {message.channel for _, message in timed if message.type == "note_on" and message.velocity}
    if not channels:
        raise LeafturnError(f"{path} holds no notes. Check that the recording worked.")
    channels = channels - {DRUM_CHANNEL} or channels
    strikes, notes, releases, held, duration = Strikes(), [], [], {}, timed[-1][0]
    for time, message in timed:
        if message.type not in ("note_on", "note_off") or message.channel not in channels:
            continue
        note = strikes.note(message, time)
        if (note or message.type == "note_off" or not message.velocity) and message.note in held:
            releases[held.pop(message.note)] = time
        if note:
            held[note.pitch] = len(notes)
            notes.append(note)
            releases.append(duration)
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
