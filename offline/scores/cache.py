"""What each stage of reading gave, on disk, by the score's content. Anything here can be made again."""

import hashlib
import io
import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple
from zipfile import ZipFile

import numpy as np
import platformdirs

from ...models.errors import LeafturnError
from ..files.writing import replacing

Tables = dict[str, np.ndarray]
QUICK_TO_HASH = 50 * 10**6  # bytes
KEY_LENGTH = 32  # stored marks and takes are filed under these keys, so they must never change


def cache_folder() -> Path:
    return Path(os.environ.get("LEAFTURN_CACHE") or platformdirs.user_cache_path("leafturn", appauthor=False))


class ScoreCache:
    """Named tables from one stage of reading one score or one page, at one version of that stage."""

    def __init__(self, stage: str, key: str, version: str) -> None:
        self._folder = cache_folder() / stage / key / version

    def load(self, name: str) -> Tables | None:
        """None when it is missing or damaged."""
        with suppress(Exception), ZipFile(self._folder / f"{name}.npz") as archive:  # damage raises many types
            # Each member is read whole, because only then is its checksum tested.
            return {
                member.removesuffix(".npy"): np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
                for member in archive.namelist()
            }
        return None

    def holds(self, name: str) -> bool:
        """It may yet prove damaged."""
        return os.path.isfile(self._folder / f"{name}.npz")

    def store(self, name: str, tables: Tables) -> None:
        """A cache that cannot be written costs time on the next opening, and nothing else."""
        with suppress(OSError, LeafturnError):
            if not self._folder.exists():
                self._remove_other_versions()
                self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(self._folder / f"{name}.npz") as partial:
                np.savez(partial, allow_pickle=False, **tables)

    def remove(self, name: str) -> None:
        with suppress(OSError):
            (self._folder / f"{name}.npz").unlink()

    def _remove_other_versions(self) -> None:
        for other in self._folder.parent.glob("*"):
            if other != self._folder:
                shutil.rmtree(other, ignore_errors=True)


class FileState(NamedTuple):
    """What tells a file from a changed one."""

    size: int
    modified: int
    touched: int


def state_of(path: Path) -> FileState:
    status = path.stat()
    return FileState(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def content_key(files: Sequence[Path]) -> str:
    """A hash of the files' content. That of a thick book is remembered for as long as no file is touched."""
    states = [state_of(path) for path in files]
    opened = (path.open("rb") for path in files)
    if sum(state.size for state in states) <= QUICK_TO_HASH:
        return hash_of(opened)
    described = ascii([(str(path.resolve()), *state) for path, state in zip(files, states)])
    memory = ScoreCache("keys", hashlib.sha256(described.encode()).hexdigest()[:KEY_LENGTH], "sha256")
    if known := memory.load("key"):
        return str(known["key"])
    key = hash_of(opened)
    memory.store("key", {"key": np.array(key)})
    return key


def hash_of(files: Iterable[BinaryIO]) -> str:
    """The content key of open files, which it closes."""
    whole = hashlib.sha256()
    for file in files:
        with file:
            whole.update(hashlib.file_digest(file, "sha256").digest())  # pyright: ignore[reportArgumentType]
    return whole.hexdigest()[:KEY_LENGTH]
