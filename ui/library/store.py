"""What the user has stored: settings, recent scores, marks and takes. docs/files.md has the format."""

import json
import os
import secrets
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from ...models.errors import LeafturnError
from ...offline.files.writing import replacing

FORMAT_VERSION = 1
SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE scores"
    " (key TEXT PRIMARY KEY, paths TEXT NOT NULL, pages INTEGER NOT NULL, opened REAL NOT NULL, place TEXT)",
    "CREATE TABLE marks (id INTEGER PRIMARY KEY, score TEXT NOT NULL, kind TEXT NOT NULL, places TEXT NOT NULL)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)

Place = tuple[int, float, float]  # page, x and y: these hold whatever a later reader makes of the page


@dataclass(frozen=True)
class Settings:
    layout: str = "auto"  # or "half", "two", "scroll"
    zoom: float = 1.0  # the share of the window's width that a scroll fills
    crop: bool = True
    night: bool = False
    cursor: bool = True
    midi: str | None = None  # None is every keyboard. The microphone is never remembered: it must be asked for
    thru: str | None = None
    transposition: int = 0  # semitones by which the keyboard sends higher than the page
    pedal_next: str | None = None  # such as "control 67" or "note 21"
    pedal_previous: str | None = None
    pedal_freeze: str | None = None


class Mark(NamedTuple):
    id: int
    kind: str  # "bookmark", "jump", "no jump", "loop" or "hold"
    places: tuple[Place, ...]


class Recent(NamedTuple):
    key: str
    paths: list[Path]


def data_folder() -> Path:
    return Path(os.environ.get("LEAFTURN_DATA") or platformdirs.user_data_path("leafturn", appauthor=False))


class Store:
    """Each change is one SQLite transaction on one row, so that two windows keep each other's work."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or data_folder()
        self.folder.mkdir(parents=True, exist_ok=True)
        self._path = self.folder / "leafturn.sqlite"
        with self._transaction():
            pass

    def settings(self) -> Settings:
        known = {field.name for field in fields(Settings)}
        return Settings(
            **{name: self._decoded(value) for name, value in self._run("SELECT * FROM settings") if name in known}
        )

    def set(self, name: str, value: object) -> None:
        self._run("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def recent(self) -> list[Recent]:
        rows = self._run("SELECT key, paths FROM scores ORDER BY opened DESC")
        newest = {paths: key for key, paths in reversed(rows)}
        return [
            Recent(key, [Path(path) for path in self._decoded(paths)]) for key, paths in rows if newest[paths] == key
        ]

    def opened(self, key: str, paths: Sequence[Path], pages: int) -> Place | None:
        """Note that a score was opened, and return where it was left."""
        names = json.dumps([str(path.resolve()) for path in paths])
        with self._transaction() as database:
            known = database.execute("SELECT place FROM scores WHERE key = ?", (key,)).fetchone()
            earlier = database.execute(
                "SELECT place, key FROM scores WHERE paths = ? AND pages = ? ORDER BY opened DESC", (names, pages)
            ).fetchone()
            if earlier and not known:  # the same file, annotated in another program since
                copy = "INSERT INTO marks (score, kind, places) SELECT ?, kind, places FROM marks WHERE score = ?"
                database.execute(copy, (key, earlier[1]))
                for take in self.takes(earlier[1]):
                    self._takes_folder(key).mkdir(exist_ok=True)
                    with replacing(self._takes_folder(key) / take.name) as partial:
                        shutil.copyfile(take, partial)
            place = (known or earlier or [None])[0]
            database.execute("REPLACE INTO scores VALUES (?, ?, ?, ?, ?)", (key, names, pages, time.time(), place))
        return tuple(self._decoded(place)) if place else None

    def leave(self, key: str, place: Place) -> None:
        self._run("UPDATE scores SET place = ? WHERE key = ?", json.dumps(place), key)

    def marks(self, key: str) -> list[Mark]:
        rows = self._run("SELECT id, kind, places FROM marks WHERE score = ? ORDER BY id", key)
        return [Mark(number, kind, tuple(map(tuple, self._decoded(places)))) for number, kind, places in rows]

    def add_mark(self, key: str, kind: str, *places: Place) -> None:
        self._run("INSERT INTO marks (score, kind, places) VALUES (?, ?, ?)", key, kind, json.dumps(places))

    def remove_mark(self, mark: Mark) -> None:
        self._run(
            "DELETE FROM marks WHERE id = ? AND kind = ? AND places = ?", mark.id, mark.kind, json.dumps(mark.places)
        )

    def takes(self, key: str) -> list[Path]:
        return sorted(self._takes_folder(key).glob("[!.]*.mid"), reverse=True)

    def new_take(self, key: str) -> Path:
        """A name that no take has, and that no other window will choose."""
        folder, stamp = self._takes_folder(key), time.strftime("%Y-%m-%d %H.%M.%S")
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{stamp} {secrets.token_hex(3)}.mid"

    def _takes_folder(self, key: str) -> Path:
        return self.folder / "takes" / key

    def _decoded(self, text: str) -> Any:
        with self._reporting():
            return json.loads(text)

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._transaction() as database:
            return database.execute(statement, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._reporting(), closing(sqlite3.connect(self._path, isolation_level=None)) as database, database:
            database.execute("BEGIN IMMEDIATE")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise LeafturnError(
                    f"{self._path} was written by a newer leafturn, and is left as it is. Upgrade leafturn."
                )
            for statement in SCHEMA if version == 0 else ():
                database.execute(statement)
            yield database

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, json.JSONDecodeError) as error:
            raise LeafturnError(
                f"Cannot use {self._path}: {error}. Free some space, or move it away if it is damaged."
            ) from error
