"""Sound files and videos, decoded by PyAV into the transcriber's samples."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import av
import numpy as np

from ..models.transcriber.spectra import RATE
from .errors import LeafturnError, parsing, require_file
from .performance import LONGEST_HOURS

PIECE = 16384  # samples
# Playlists and the like are left out: they would make the decoder open other files and addresses.
CONTAINERS = "wav,w64,aiff,caf,au,flac,ogg,mp3,aac,mov,mp4,m4a,3gp,matroska,webm,avi,asf,amr,mpegts,mpeg"


def sound_blocks(path: Path, rate: int = RATE) -> Iterator[np.ndarray]:
    """The sound as mono float samples, in pieces of any length."""
    require_file(path)
    count = 0
    with (
        parsing(path, "a sound file"),
        path.open("rb") as file,
        av.open(file, "r", options={"format_whitelist": CONTAINERS}) as container,
    ):
        if not container.streams.audio:
            raise LeafturnError(f"{path} has no sound track. Give a recording, or a MIDI file.")
        resampler = av.AudioResampler("fltp", rate=rate, frame_size=PIECE)
        for frame in chain(container.decode(audio=0), [None]):  # None flushes the resampler
            if frame is not None:
                frame.pts = None
            for resampled in resampler.resample(frame):
                count += resampled.samples
                yield np.nan_to_num(resampled.to_ndarray().mean(0, dtype=np.float32))
            if count > LONGEST_HOURS * 3600 * rate:
                raise LeafturnError(f"{path} is over {LONGEST_HOURS} hours long. Cut it into parts.")
    if not count:
        raise LeafturnError(f"{path} holds no sound. Check that the recording worked.")


def read_sound(path: Path, rate: int = RATE) -> np.ndarray:
    return np.concatenate(list(sound_blocks(path, rate)))
