"""Takes: MIDI files, in a folder for each version of a score."""

import json
import secrets
import struct
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...offline.files.writing import replacing
from ...offline.reviews.playing import Take

TAKE_STAMP = "%Y-%m-%d %H.%M.%S"
MESSAGE = np.dtype([("time", "<f8"), ("length", "u1"), ("bytes", "u1", 3)])  # one of MIDI's channel messages
NOTE_ON = 0x90
TICKS_PER_BEAT = 1000
TICKS_PER_SECOND = 2000  # at MIDI's default tempo
DELAY_SHIFTS = np.array([21, 14, 7, 0])  # a delay is written seven bits to a byte
FILE_HEADER = b"MThd" + struct.pack(">IHHH", 6, 0, 1, TICKS_PER_BEAT) + b"MTrk"
TEXT = b"\x00\xff\x01"
END_OF_TRACK = b"\x00\xff\x2f\x00"
ABANDONED_SECONDS = 60  # after which nobody is still writing a partial file


class Summary(NamedTuple):
    """A take begins with this as text, so that a list of takes need not read them."""

    notes: int
    seconds: float
    microphone: bool


def take_title(take: Path) -> str:
    """When it began, without the letters that keep two windows' takes apart."""
    return take.stem[: len(time.strftime(TAKE_STAMP))]


def described(take: Path, *, microphone: bool = False) -> Take:
    """A file that the user has renamed began when it was last written."""
    summary = take_summary(take)
    try:
        began = datetime.strptime(take_title(take), TAKE_STAMP)
    except ValueError:
        began = datetime.fromtimestamp(take.stat().st_mtime)
    return Take(take, began, summary.microphone if summary else microphone)


def take_name(began: float) -> str:
    """One that no other window will choose."""
    return f"{time.strftime(TAKE_STAMP, time.localtime(began))} {secrets.token_hex(3)}.mid"


def takes_in(folders: Iterable[Path]) -> list[Path]:
    """The latest first. Format 1 copied takes to a score's next version, so each name is listed once."""
    by_name = {take.name: take for folder in folders for take in folder.glob("[!.]*.mid")}
    return [by_name[name] for name in sorted(by_name, reverse=True)]


def delete_from(folders: Iterable[Path], names: Iterable[str]) -> None:
    """Every copy, and whatever a kill has left half-written."""
    for folder in folders:
        for name in names:
            (folder / name).unlink(missing_ok=True)
        for partial in folder.glob(".*.mid"):
            with suppress(FileNotFoundError):
                if partial.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    partial.unlink()


def count_notes(messages: np.ndarray) -> int:
    data = messages["bytes"]
    return int(np.count_nonzero((data[:, 0] & 0xF0 == NOTE_ON) & (data[:, 2] > 0)))


def write_take(path: Path, messages: np.ndarray, *, microphone: bool) -> None:
    """This is done again and again during playing. mido would hold Python's lock for seconds over an hour's notes."""
    messages = messages[messages["time"].argsort(kind="stable")]
    times = messages["time"] - messages["time"][0]
    ticks = np.round(times * TICKS_PER_SECOND).astype(np.int64)
    groups = np.diff(ticks, prepend=0)[:, None] >> DELAY_SHIFTS
    last = DELAY_SHIFTS == 0
    events = np.hstack([(groups & 0x7F | 0x80 * ~last).astype(np.uint8), messages["bytes"]])
    needed = np.hstack([(groups > 0) | last, np.arange(3) < messages["length"][:, None]])
    text = json.dumps(Summary(count_notes(messages), round(float(times[-1]), 1), microphone)._asdict()).encode()
    track = TEXT + bytes([len(text)]) + text + events[needed].tobytes() + END_OF_TRACK
    with replacing(path) as partial:
        partial.write_bytes(FILE_HEADER + struct.pack(">I", len(track)) + track)


def take_summary(take: Path) -> Summary | None:
    """None for a take from format 1."""
    with suppress(OSError, ValueError, TypeError, IndexError), take.open("rb") as file:
        file.seek(len(FILE_HEADER) + struct.calcsize(">I") + len(TEXT))
        return Summary(**json.loads(file.read(file.read(1)[0])))
    return None
