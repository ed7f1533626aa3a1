"""Telling leafturn's own outputs from every other file.

A mark inside a file would outlast another program's edits, and some formats have no room for one. So each output
leaves a receipt in the cache: an empty file, named for the output's path and content.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from pathlib import Path
from typing import TextIO

from ..files.writing import replacing
from ..scores.cache import KEY_LENGTH, cache_folder, hash_of

# How an alignment, an evaluation, a review and a trace begin. These are known even when the cache has been deleted.
OWN_OPENING = re.compile(rb'\{\r?\n "(method|summary|microphone)": |\{"time": 0(\.0)?, .*"visible": \[')
OPENING_BYTES = 1024


class Author(Enum):
    LEAFTURN = auto()
    EDITOR = auto()  # leafturn wrote to this path, and it now holds something else
    STRANGER = auto()


@contextmanager
def writing_output(path: Path) -> Iterator[Path]:
    """As `replacing`, for a file that the same command may replace again."""
    with replacing(path) as partial:
        yield partial
        _keep_receipt(path, partial)  # first, so that no kill leaves the output without one


@contextmanager
def growing_trace(path: Path) -> Iterator[TextIO]:
    """Each line is in the file as soon as it is written. If the run is killed, the trace is known by its opening."""
    shutil.rmtree(_receipts_of(path), ignore_errors=True)
    try:
        with path.open("w", buffering=1, encoding="utf-8") as file:
            yield file
    finally:
        _keep_receipt(path, path)


def author_of(path: Path) -> Author:
    """Who made a regular file what it is now."""
    receipts = _receipts_of(path)
    with suppress(OSError):
        if os.path.isdir(receipts):
            return Author.LEAFTURN if (receipts / hash_of([path.open("rb")])).exists() else Author.EDITOR
        with path.open("rb") as file:
            if OWN_OPENING.match(file.read(OPENING_BYTES)):
                return Author.LEAFTURN
    return Author.STRANGER


def _keep_receipt(path: Path, content: Path) -> None:
    with suppress(OSError):  # without a cache, the output is only spared as another's file is
        if content.is_file():  # and no pipe
            receipts = _receipts_of(path)
            receipts.mkdir(parents=True, exist_ok=True)
            (receipts / hash_of([content.open("rb")])).touch()


def _receipts_of(path: Path) -> Path:
    place = os.fsencode(os.path.normcase(os.path.realpath(path)))
    return cache_folder() / "receipts" / hashlib.sha256(place).hexdigest()[:KEY_LENGTH]
