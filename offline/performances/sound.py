"""Sound files and videos, decoded by PyAV into the transcriber's samples."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.error import InvalidDataError

from ...models.errors import LeafturnError, parsing, require_file
from ...models.performance import LONGEST_HOURS
from ...models.transcriber.spectra import RATE
from ..files.kinds import SCORES

# Old tags are seldom UTF-8. PyAV 19, which needs Python 3.12, takes them by itself.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
PIECE = 16384  # samples
MOST_SPOILT = 5  # packets
# Playlists and the like are left out: they would make the decoder open other files and addresses.
CONTAINERS = "wav,w64,aiff,caf,au,flac,ogg,mp3,aac,mov,mp4,m4a,3gp,matroska,webm,avi,asf,amr,mpegts,mpeg"


def sound_blocks(path: Path, rate: int = RATE) -> Iterator[np.ndarray]:
    """The sound as mono float samples, in pieces of any length."""
    require_file(path)
    if path.suffix.lower() in SCORES:
        raise LeafturnError(f"{path} is a score, not a performance. Give a recording or a MIDI file in its place.")
    count, options = 0, {"format_whitelist": CONTAINERS}
    with (
        parsing(path, "a sound file"),
        path.open("rb") as file,
        av.open(file, "r", options=options, **ANY_TAGS) as container,
    ):
        if not container.streams.audio:
            raise LeafturnError(f"{path} has no sound track. Give a recording, or a MIDI file.")
        stream = container.streams.audio[0]
        seconds = float((stream.duration or 0) * (stream.time_base or 0)) or (container.duration or 0) / av.time_base
        _require_short(path, seconds)
        if _is_cut_off(path):
            raise ValueError("it ends early")
        for samples in _mono(container, rate):
            count += len(samples)
            _require_short(path, count / rate)
            yield samples
        if _states_its_length(container) and count / rate < 0.98 * seconds - 0.5:
            raise ValueError("it ends early")
    if not count:
        raise LeafturnError(f"{path} holds no sound. Check that the recording worked.")


def _mono(container: InputContainer, rate: int) -> Iterator[np.ndarray]:
    resampler = av.AudioResampler("fltp", rate=rate, frame_size=PIECE)
    for frame in chain(_frames(container), [None]):  # None flushes the resampler
        for resampled in resampler.resample(frame):
            yield np.nan_to_num(resampled.to_ndarray().mean(0, dtype=np.float32))


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """As players do, it passes over a few packets that are no sound, such as a tag at the end of an MP3."""
    spoilt = 0
    for packet in container.demux(audio=0):
        try:
            frames: list[Any] = packet.decode()
        except InvalidDataError:
            frames, spoilt = [], spoilt + 1
            if spoilt > MOST_SPOILT:
                raise
        for frame in frames:
            frame.pts = None
            yield frame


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


def _is_cut_off(path: Path) -> bool:
    """For WAV and Ogg, whose length FFmpeg takes from what is left."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(12)
        file.seek(max(size - 2**17, 0))
        tail = file.read()
    if head[:4] + head[8:] == b"RIFFWAVE":
        stated = int.from_bytes(head[4:8], "little")
        streamed = min(abs(stated - 2**31), 2**32 - stated) < 2**20  # its length was not known yet
        return stated > 1.02 * size and not streamed
    if head.startswith(b"OggS"):
        page = tail[tail.rfind(b"OggS\0") :]
        return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
    return False


def read_sound(path: Path, rate: int = RATE) -> np.ndarray:
    return np.concatenate(list(sound_blocks(path, rate)))
