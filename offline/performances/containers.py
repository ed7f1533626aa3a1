"""What FFmpeg does not tell about a sound file's bytes: where MP3s were joined, and whether its end is missing."""

import io
import mmap
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO

ID3_HEADER = 10  # bytes
ID3_TAG = re.compile(rb"ID3[\x02-\x04]\x00[\x00\x10\x40\x80\xc0]([\x00-\x7f]{4})(?=[A-Z][A-Z0-9]{2}|\0\0\0)")
MP3_START = re.compile(rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]")
OGG_HEADER = 27  # bytes of a page before its table of segments
OGG_FLAGS = 5  # the byte that holds them
OGG_LAST_PAGE = 4
MOST_MISSING = 0.02  # of the length that a file states, for it to count as whole
UNKNOWN_LENGTHS = (2**31, 2**32)  # near which a WAV's length is put while it is being recorded
NEAR = 2**20
TAIL = 2**17  # bytes: two of the longest Ogg pages


def joined_parts(file: BinaryIO) -> Iterator[BinaryIO]:
    """The file itself or, if it is MP3s end to end, each of them. A decoder would take their tags for sound."""
    is_mp3 = MP3_START.match(file.read(3))
    file.seek(0)
    if not is_mp3:
        yield file
        return
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        joins = [start for start in _tags_before_sound(data) if start > 0]
        if not joins:
            yield file
            return
        for start, end in pairwise([0, *joins, len(data)]):
            yield io.BytesIO(data[start:end])


def _tags_before_sound(data: mmap.mmap) -> Iterator[int]:
    """Where each run of ID3v2 tags begins, unless the file ends with it."""
    end = 0
    start = None
    while tag := ID3_TAG.search(data, end):
        if start is None or tag.start() > end:
            start = tag.start()
        size = sum(byte << 7 * place for place, byte in enumerate(reversed(tag[1])))
        end = tag.start() + ID3_HEADER + size
        if data[end : end + 1] == b"\xff":
            yield start


def is_cut_off(file: BinaryIO) -> bool:
    """For WAV and Ogg, whose length FFmpeg takes from what is left."""
    size = file.seek(0, io.SEEK_END)
    file.seek(max(size - TAIL, 0))
    tail = file.read()
    file.seek(0)
    head = file.read(12)
    file.seek(0)
    if head[:4] + head[8:] == b"RIFFWAVE":
        stated = int.from_bytes(head[4:8], "little")
        streamed = any(abs(stated - unknown) < NEAR for unknown in UNKNOWN_LENGTHS)
        return size < (1 - MOST_MISSING) * stated and not streamed
    if head.startswith(b"OggS"):
        page = tail[tail.rfind(b"OggS\0") :]
        if len(page) < OGG_HEADER or not page[OGG_FLAGS] & OGG_LAST_PAGE:
            return True
        body = OGG_HEADER + page[OGG_HEADER - 1]
        return len(page) < body + sum(page[OGG_HEADER:body])
    return False
