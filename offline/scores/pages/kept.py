"""A score's files as they were when it was opened, whatever happens to them afterwards.

Small ones are read into memory. Large ones are copied by a thread into a file with no name, so that opening a thick
book takes no longer. None is held open, which on Windows would keep other programs from saving it.
"""

import io
import os
import tempfile
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

from ....models.errors import LeafturnError
from ..cache import FileState, cache_folder, content_key, hash_of, state_of

IN_MEMORY = 32 * 10**6  # bytes
CHUNK = 2**22


class FileChangedError(LeafturnError):
    """A file was saved, moved or removed before all of it had been kept."""


def _changed(path: Path) -> FileChangedError:
    return FileChangedError(f"{path} changed while it was being opened. Open it again.")


class KeptFiles:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._originals = [_Original(path) for path in paths]
        self.size = sum(original.size for original in self._originals)
        self._copy = None
        if self.size <= IN_MEMORY:
            self._contents = [original.read(0, original.size) for original in self._originals]
            self.require_unchanged()
        else:
            self._copy = _Copy(self._originals)
            weakref.finalize(self, self._copy.close)

    def open(self, index: int) -> BinaryIO:
        """One of the files. Whoever has read from it calls `require_whole`, because parsers hide a failed read."""
        return io.BufferedReader(_Reader(self._copy, index)) if self._copy else io.BytesIO(self._contents[index])

    def require_whole(self) -> None:
        if self._copy and self._copy.lost:
            raise _changed(self._copy.lost)

    def changed(self) -> bool:
        """It errs on the side of yes."""
        return any(original.state() != original.first_state for original in self._originals)

    def require_unchanged(self) -> None:
        for original in self._originals:
            if not original.is_intact():
                raise _changed(original.path)

    def content_key(self) -> str:
        if self._copy:
            with suppress(OSError):
                remembered = content_key([original.path for original in self._originals])
                if not self.changed():
                    return remembered
        key = hash_of(self.open(index) for index in range(len(self._originals)))
        self.require_whole()
        return key


class _Original:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.first_state = state_of(path)
        self.size = self.first_state.size

    def state(self) -> FileState | None:
        with suppress(OSError):
            return state_of(self.path)
        return None

    def is_intact(self) -> bool:
        """It may have been touched: systems tag a file, or fetch it from a cloud, just as it is opened."""
        state = self.state()
        return state is not None and (state.size, state.modified) == (self.size, self.first_state.modified)

    def read(self, start: int, count: int) -> bytes:
        with self.path.open("rb") as file:
            file.seek(start)
            return file.read(count)


class _Copy:
    """The files, end to end. What has not been copied, as on a full disk, is read from its original."""

    def __init__(self, originals: Sequence[_Original]) -> None:
        self.originals = originals
        self.lost: Path | None = None  # a file that changed, and was wanted, before it had been copied
        self._starts = [0, *accumulate(original.size for original in originals)]
        self._copied = 0  # bytes
        self._file: BinaryIO | None = None
        self._lock = threading.RLock()  # the garbage collector may close it on any thread
        with suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115  (the usual folder may be in memory)
        self.thread = threading.Thread(target=self._fill, daemon=True)
        self.thread.start()

    def read(self, index: int, start: int, count: int) -> bytes:
        original = self.originals[index]
        count = max(min(count, original.size - start), 0)
        with self._lock:
            if self._file and self._starts[index] + start + count <= self._copied:
                self._file.seek(self._starts[index] + start)
                return self._file.read(count)
        with suppress(FileNotFoundError):
            content = original.read(start, count)
            if original.is_intact():
                return content
        self.lost = original.path
        return b""

    def close(self) -> None:
        with self._lock, suppress(OSError):
            file, self._file = self._file, None
            if file:
                file.close()

    def _fill(self) -> None:
        for original in self.originals:
            for start in range(0, original.size, CHUNK):
                try:
                    content = original.read(start, CHUNK)
                    if not original.is_intact() or not self._append(content):
                        return
                except OSError:
                    self.close()  # gives the room back
                    return

    def _append(self, content: bytes) -> bool:
        with self._lock:
            if self._file:
                self._file.seek(self._copied)
                self._file.write(content)
                self._file.flush()
                self._copied += len(content)
            return self._file is not None


class _Reader(io.RawIOBase):
    """One file of a copy, with a position of its own."""

    def __init__(self, copy: _Copy, index: int) -> None:
        self._copy = copy
        self._index = index
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._copy.originals[self._index].size}
        self._position = origins[whence] + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        content = self._copy.read(self._index, self._position, len(buffer))
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)
