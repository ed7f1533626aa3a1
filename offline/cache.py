"""Readings on disk, keyed by a score's content and the reader's version. Anything here can be made again."""

import hashlib
import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile

import numpy as np
import platformdirs

from ..models.detector.symbols import WEIGHTS
from .errors import LeafturnError
from .files import replacing

Tables = dict[str, np.ndarray]


def cache_folder() -> Path:
    return Path(os.environ.get("LEAFTURN_CACHE") or platformdirs.user_cache_path("leafturn", appauthor=False))


@cache
def reader_version(weights: Path) -> str:
    """Changes with the weights and with any code that decides a reading, so that no stale one is used."""
    here = Path(__file__).parent
    folders = (here / "pages", here / "reading", here / "symbolic", WEIGHTS.parent)
    sources = [weights, here / "sheet.py", *(path for folder in folders for path in sorted(folder.glob("*.py")))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


class ScoreCache:
    def __init__(self, content_key: str, weights: Path = WEIGHTS) -> None:
        self._folder = cache_folder() / "sheets" / content_key / reader_version(weights)

    def load(self, name: str) -> Tables | None:
        """None when it is missing or damaged."""
        damage = (OSError, ValueError, EOFError, BadZipFile, NotImplementedError, RuntimeError, SyntaxError, TokenError)
        with suppress(*damage), (self._folder / f"{name}.npz").open("rb") as file, np.load(file) as tables:
            return dict(tables)
        return None

    def store(self, name: str, tables: Tables) -> None:
        """A cache that cannot be written costs time on the next opening, and nothing else."""
        with suppress(OSError, LeafturnError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(self._folder / f"{name}.npz") as partial:
                np.savez(partial, allow_pickle=False, **tables)

    def keep_only(self, name: str) -> None:
        """Remove the steps on the way to `name`, and other versions' readings of this score."""
        with suppress(OSError):
            for version in self._folder.parent.iterdir():
                if version != self._folder:
                    shutil.rmtree(version)
            for path in self._folder.glob("[!.]*.npz"):
                if path.stem != name:
                    path.unlink()
