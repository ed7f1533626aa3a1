"""Sound files and videos, decoded by PyAV into the transcriber's samples."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.error import InvalidDataError
from av.stream import Disposition

from ...models.errors import LeafturnError, parsing, require_file
from ...models.performance import LONGEST_HOURS
from ...models.transcriber.mono import Mono
from ...models.transcriber.spectra import RATE
from ..files.kinds import SCORES
from .containers import MOST_MISSING, is_cut_off, joined_parts

# Old tags are seldom UTF-8. PyAV 19, which needs Python 3.12, takes them by itself.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
PIECE = 16384  # samples
MOST_SPOILT = 5  # packets
SHORTEST_GAP = 0.1  # seconds: time stamps jitter by less
PADDING = 0.5  # seconds that an encoder may count in a file's length
RESTARTING_CLOCKS = ("mpegts", "mpeg")  # a jump in their time stamps is no pause
# Playlists and the like are left out: they would make the decoder open other files and addresses.
CONTAINERS = "wav,w64,aiff,caf,au,flac,ogg,mp3,aac,mov,mp4,m4a,3gp,matroska,webm,avi,asf,amr,mpegts,mpeg"


def sound_blocks(path: Path, rate: int = RATE) -> Iterator[np.ndarray]:
    """The sound as mono float samples, in pieces of any length. A video's are on the clock of its picture."""
    require_file(path)
    if path.suffix.lower() in SCORES:
        raise LeafturnError(f"{path} is a score, not a performance. Give a recording or a MIDI file in its place.")
    count = 0
    with parsing(path, "a sound file"), path.open("rb") as file:
        for part in joined_parts(file):
            for samples in _decoded(path, part, rate):
                count += len(samples)
                _require_short(path, count / rate)
                yield samples
    if not count:
        raise LeafturnError(f"{path} holds no sound. Check that the recording worked.")


def _decoded(path: Path, file: BinaryIO, rate: int) -> Iterator[np.ndarray]:
    cut_off = is_cut_off(file)
    with av.open(file, "r", options={"format_whitelist": CONTAINERS}, **ANY_TAGS) as container:
        if not container.streams.audio:
            raise LeafturnError(f"{path} has no sound track. Give a recording, or a MIDI file.")
        stated = _stated_end(container)
        _require_short(path, stated)
        if cut_off:
            raise ValueError("it ends early")
        count = 0
        for samples in _mono(container, rate):
            count += len(samples)
            yield samples
        if _states_its_length(container) and count / rate < (1 - MOST_MISSING) * stated - PADDING:
            raise ValueError("it ends early")


def _mono(container: InputContainer, rate: int) -> Iterator[np.ndarray]:
    """Silence stands in for a video's sound before that starts, and where it drops out."""
    mono = Mono(rate, PIECE)
    origin = _picture_origin(container)
    elapsed = 0.0
    for frame in _frames(container):
        missing = 0.0 if origin is None or frame.time is None else frame.time - origin - elapsed
        if missing > (SHORTEST_GAP if elapsed else 0):
            yield from mono.flush()
            silence = round(missing * rate)
            yield from (np.zeros(min(PIECE, silence - start), np.float32) for start in range(0, silence, PIECE))
            elapsed += missing
        if container.format.name in RESTARTING_CLOCKS:
            origin = None
        elapsed += frame.samples / frame.sample_rate
        yield from mono.feed(frame)
    yield from mono.flush()


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """As players do, it passes over a few packets that are no sound, such as a tag at the end of an MP3."""
    spoilt = 0
    for packet in container.demux(audio=0):
        try:
            frames: list[Any] = packet.decode()
        except InvalidDataError:
            frames = []
            spoilt += b"TAG" not in bytes(packet)  # joined files may have any number of these
            if spoilt > MOST_SPOILT:
                raise
        yield from frames


def _picture_origin(container: InputContainer) -> float | None:
    """The time stamp that a player shows as 0:00, if this is a video. A cover makes none."""
    if all(stream.disposition & Disposition.attached_pic for stream in container.streams.video):
        return None
    return (container.start_time or 0) / av.time_base


def _stated_end(container: InputContainer) -> float:
    """In seconds, or 0 if nothing is stated."""
    stream = container.streams.audio[0]
    if not (stream.duration and stream.time_base):
        return (container.duration or 0) / av.time_base
    origin = _picture_origin(container)
    start = 0 if origin is None else (stream.start_time or 0) * stream.time_base - origin
    return float(start + stream.duration * stream.time_base)


def _require_short(path: Path, seconds: float) -> None:
    if seconds > LONGEST_HOURS * 3600:
        raise LeafturnError(f"{path} is over {LONGEST_HOURS} hours long. Cut it into parts.")


def _states_its_length(container: InputContainer) -> bool:
    """Others have a length that is only estimated from the file's size, or that is the picture's."""
    match container.format.name.split(",")[0]:
        case "mp3":  # the header that has the length also has the encoder's delay
            return bool(container.streams.audio[0].start_time)
        case "matroska":
            return not container.streams.video
        case name:
            return name in ("flac", "mov", "aiff")


def read_sound(path: Path, rate: int = RATE) -> np.ndarray:
    return np.concatenate(list(sound_blocks(path, rate)))
