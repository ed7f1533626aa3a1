"""Readings on disk, keyed by a score's content and the reader's version. Anything here can be made again."""

import hashlib
import io
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import platformdirs

from ...models.detector.symbols import WEIGHTS
from ...models.errors import LeafturnError
from ..files.writing import replacing

Tables = dict[str, np.ndarray]
QUICK_TO_HASH = 50 * 10**6  # bytes


def cache_folder() -> Path:
    return Path(os.environ.get("LEAFTURN_CACHE") or platformdirs.user_cache_path("leafturn", appauthor=False))


@cache
def reader_version(weights: Path) -> str:
    """Changes with the weights and with any code that decides a reading, so that no stale one is used."""
    here = Path(__file__).parent
    folders = (here / "pages",)
    sources = [weights, *(path for folder in folders for path in sorted(folder.glob("*.py")))]
    engraver = version("verovio").encode()  # another may break the lines elsewhere
    return hashlib.sha256(b"".join([engraver, *(path.read_bytes() for path in sources)])).hexdigest()[:12]


class ScoreCache:
    def __init__(self, key: str, weights: Path = WEIGHTS) -> None:
        self._folder = cache_folder() / "sheets" / key / reader_version(weights)

    def load(self, name: str) -> Tables | None:
        """None when it is missing or damaged."""
        with suppress(Exception), ZipFile(self._folder / f"{name}.npz") as archive:  # damage raises many types
            # Each member is read whole, because only then is its checksum tested.
            return {
                member.removesuffix(".npy"): np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
                for member in archive.namelist()
            }
        return None

    def store(self, name: str, tables: Tables) -> None:
        """A cache that cannot be written costs time on the next opening, and nothing else."""
        with suppress(OSError, LeafturnError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(self._folder / f"{name}.npz") as partial:
                np.savez(partial, allow_pickle=False, **tables)

    def tidy(self, pattern: str) -> None:
        """Remove the entries whose names fit `pattern`, and other versions' readings of this score."""
        with suppress(OSError):
            for other in self._folder.parent.iterdir():
                if other != self._folder:
                    shutil.rmtree(other)
            for path in self._folder.glob(f"{pattern}.npz"):
                path.unlink()


def content_key(files: Sequence[Path]) -> str:
    """A hash of the files' content. That of a thick book is remembered for as long as no file is touched."""
    states = [(str(path.resolve()), (s := path.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns) for path in files]
    thick = sum(state[1] for state in states) > QUICK_TO_HASH
    memory = ScoreCache(hashlib.sha256(ascii(states).encode()).hexdigest()[:32]) if thick else None
    if memory and (known := memory.load("key")):
        return str(known["key"])
    whole = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    key = whole.hexdigest()[:32]
    if memory:
        memory.store("key", {"key": np.array(key)})
    return key
