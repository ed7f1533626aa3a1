"""PDFs that devices send. They go into one folder, under harmless names, and never replace a file."""

import asyncio
import filecmp
import os
import re
import shutil
import tempfile
import unicodedata
from collections.abc import AsyncIterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from ...models.errors import LeafturnError, PasswordNeededError, printable
from ...offline.files.writing import file_name, move_over
from ...offline.scores.opening import open_document

MEGABYTE = 10**6
MOST_BYTES = 200 * MEGABYTE
MOST_IN_ALL = 4000 * MEGABYTE
KEPT_FREE = 500 * MEGABYTE  # of the disk, so that marks and takes can still be saved
LONGEST_TITLE = 150  # letters. On Windows a whole path may have only 260
HEAD_BYTES = 1024  # within which a PDF says that it is one
REVERSING = re.compile(r"[\u202a-\u202e\u2066-\u2069]")  # these can make a name look like another


class TooLargeError(LeafturnError):
    pass


def safe_stem(name: str) -> str:
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    title = re.sub(r"\.pdf$", "", REVERSING.sub(" ", printable(last)), flags=re.IGNORECASE)
    return file_name(title[:LONGEST_TITLE], ending="").rstrip(". ") or "Score"


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._turn = asyncio.Lock()  # one at a time, so that two cannot be promised the same room

    async def receive(self, name: str, size: int, chunks: AsyncIterable[bytes]) -> Path:
        """`chunks` hold `size` bytes at most. A file that is there already, under this name, is not kept twice."""
        stem = safe_stem(name)
        async with self._turn:
            await asyncio.to_thread(self._require_room, stem, size)
            with tempfile.TemporaryDirectory(prefix=".", dir=self._folder, ignore_cleanup_errors=True) as waiting:
                path = Path(waiting, f"{stem}.pdf")
                with path.open("wb") as file:
                    async for chunk in chunks:
                        await asyncio.to_thread(file.write, chunk)
                return await asyncio.to_thread(self._keep, path)

    def _require_room(self, stem: str, size: int) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        for left_by_a_kill in self._folder.glob(".*/"):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
        if size > MOST_BYTES:
            raise TooLargeError(f"{stem} is over {MOST_BYTES // MEGABYTE} MB. Add it on the computer.")
        if size + sum(path.stat().st_size for path in self._folder.iterdir()) > MOST_IN_ALL:
            raise TooLargeError(f"Devices have sent {MOST_IN_ALL // MEGABYTE:,} MB in all. Add {stem} on the computer.")
        if size + KEPT_FREE > shutil.disk_usage(self._folder).free:
            raise TooLargeError(f"The computer's disk is too full for {stem}.")

    def _keep(self, path: Path) -> Path:
        with path.open("r+b") as file:
            if b"%PDF-" not in file.read(HEAD_BYTES):
                raise LeafturnError(f"{path.stem} is no PDF.")
            os.fsync(file.fileno())
        with suppress(PasswordNeededError):  # that is asked for when it is opened
            open_document(path)
        numbers = count(2)
        target = self._folder / path.name
        while not _reserved(target):
            if filecmp.cmp(path, target, shallow=False):
                return target
            target = self._folder / f"{path.stem} ({next(numbers)}).pdf"
        move_over(path, target)
        return target


def _reserved(path: Path) -> bool:
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
