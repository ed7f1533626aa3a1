"""A pianist's home folder, with music that other programs keep changing."""

import io
import os
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import pikepdf

from leafturn import Sheet, read_sheet
from leafturn.offline.scores.cache import content_key


class Version(NamedTuple):
    piece: str
    content: bytes
    key: str
    sheet: Sheet


class Home:
    """Every version of every score is read beforehand, and so is in the cache.

    Attributes:
        files: The version that each file of the music folder last held whole.
    """

    def __init__(self, folder: Path, scores: Sequence[Path]) -> None:
        self.folder = folder
        self.music = folder / "Music"
        self.music.mkdir()
        self._unplugged = folder / ".unplugged"
        self._saves = count(1)
        self.versions = [self._read(score.stem, content) for score in scores for content in _versions_of(score)]
        self.files: dict[Path, Version] = {}
        for version in self.versions:
            if (path := self.music / f"{version.piece}.pdf") not in self.files:
                self._save(path, version.content)
                self.files[path] = version
        self._save(self.music / "Damaged.pdf", self.versions[0].content[:2000])

    def version(self, key: str) -> Version | None:
        return next((version for version in self.versions if version.key == key), None)

    def piece_of(self, key: str) -> str | None:
        return version.piece if (version := self.version(key)) else None

    def change(self, rng: random.Random) -> str:
        """Returns what was done."""
        if self._unplugged.exists():
            self._unplugged.rename(self.music)
            return "plug the drive in"
        path = rng.choice(sorted(self.files))
        version = self.files[path]
        action = rng.choices(
            ["save", "save other music as", "rename", "delete", "cut off", "unplug the drive of"], [10, 1, 2, 1, 1, 1]
        )[0]
        match action:
            case "save" | "save other music as":
                own = [other for other in self.versions if other.piece == path.stem.rstrip("_")]
                self.files[path] = rng.choice(own if action == "save" else self.versions)
                self._save(path, self.files[path].content)
            case "rename" if path.exists():
                new = path.rename(path.with_stem(path.stem[:-1] if path.stem.endswith("_") else path.stem + "_"))
                self.files[new] = self.files.pop(path)
            case "delete":
                path.unlink(missing_ok=True)
            case "cut off":
                self._save(path, version.content[: len(version.content) // 2])
            case "unplug the drive of":
                self.music.rename(self._unplugged)
        return f"{action} {path.name}"

    def _read(self, piece: str, content: bytes) -> Version:
        path = self.folder / "reading.pdf"
        path.write_bytes(content)
        version = Version(piece, content, content_key([path]), read_sheet(path))
        path.unlink()
        return version

    def _save(self, path: Path, content: bytes) -> None:
        """A real clock would give saves that are hours apart the same time."""
        path.write_bytes(content)
        saved = next(self._saves)
        os.utime(path, (saved, saved))


@contextmanager
def at_home(scores: Sequence[Path]) -> Iterator[Home]:
    """The stored data and the folder of documents are in it too, hidden so that no export joins the library."""
    with TemporaryDirectory() as name:
        folder = Path(name).resolve()
        with (
            patch.dict(os.environ, LEAFTURN_DATA=str(folder / ".data")),
            patch("pathlib.Path.home", lambda: folder),
            patch("platformdirs.user_documents_path", lambda: folder / ".documents"),
        ):
            yield Home(folder, scores)


def _versions_of(score: Path) -> Iterator[bytes]:
    """As it is, and with a blank page in front."""
    yield score.read_bytes()
    with pikepdf.open(score) as pdf:
        pdf.add_blank_page()
        pdf.pages.insert(0, pdf.pages[-1])
        del pdf.pages[-1]
        pdf.save(saved := io.BytesIO(), deterministic_id=True)
    yield saved.getvalue()
