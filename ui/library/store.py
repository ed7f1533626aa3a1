"""What the user has stored: settings, recent scores, marks and takes. docs/files.md has the format."""

import json
import os
import secrets
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from ...models.errors import LeafturnError
from ...offline.files.writing import replacing
from .marks import Mark, Place
from .settings import SCORE_SETTINGS, SETTING_NAMES, Settings

FORMAT_VERSION = 1
TAKE_STAMP = "%Y-%m-%d %H.%M.%S"
SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE scores"
    " (key TEXT PRIMARY KEY, paths TEXT NOT NULL, pages INTEGER NOT NULL, opened REAL NOT NULL, place TEXT)",
    "CREATE TABLE marks (id INTEGER PRIMARY KEY, score TEXT NOT NULL, kind TEXT NOT NULL, places TEXT NOT NULL)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class Recent(NamedTuple):
    key: str
    paths: list[Path]


def take_title(take: Path) -> str:
    """When it was kept, without the letters that keep two windows' takes apart."""
    return take.stem[: len(time.strftime(TAKE_STAMP))]


def data_folder() -> Path:
    return Path(os.environ.get("LEAFTURN_DATA") or platformdirs.user_data_path("leafturn", appauthor=False))


def _setting_row(name: str, key: str | None) -> str:
    return f"{key}/{name}" if key and name in SCORE_SETTINGS else name


class Store:
    """Each change is one SQLite transaction on one row, so that two windows keep each other's work."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or data_folder()
        self.folder.mkdir(parents=True, exist_ok=True)
        self._path = self.folder / "leafturn.sqlite"
        with self._transaction():  # makes the tables, or refuses a damaged or newer file at once
            pass

    def settings(self, key: str | None = None) -> Settings:
        """With a score's key, its own layout and zoom stand in for the general ones."""
        stored = dict(self._run("SELECT name, value FROM settings"))
        values = {name: stored.get(_setting_row(name, key), stored.get(name)) for name in SETTING_NAMES}
        return Settings(**{name: self._decoded(value) for name, value in values.items() if value is not None})

    def set(self, name: str, value: object, key: str | None = None) -> None:
        self._run("REPLACE INTO settings VALUES (?, ?)", _setting_row(name, key), json.dumps(value))

    def recent(self) -> list[Recent]:
        """The latest first. A file that has had several contents is listed once."""
        newest: dict[str, Recent] = {}
        for key, paths in self._run("SELECT key, paths FROM scores ORDER BY opened DESC"):
            if paths not in newest:
                newest[paths] = Recent(key, [Path(path) for path in self._decoded(paths)])
        return list(newest.values())

    def opened(self, key: str, paths: Sequence[Path], pages: int) -> Place | None:
        """Note that a score was opened, and return where it was left."""
        names = json.dumps([str(path.resolve()) for path in paths])
        with self._transaction() as database:
            known = database.execute("SELECT place FROM scores WHERE key = ?", (key,)).fetchone()
            earlier = database.execute(
                "SELECT place, key FROM scores WHERE paths = ? AND pages = ? ORDER BY opened DESC", (names, pages)
            ).fetchone()
            place = None
            if known:
                place = known["place"]
            elif earlier:  # the same file, annotated in another program since
                place = earlier["place"]
                self._inherit(database, key, earlier["key"])
            database.execute("REPLACE INTO scores VALUES (?, ?, ?, ?, ?)", (key, names, pages, time.time(), place))
        return Place(*self._decoded(place)) if place else None

    def leave(self, key: str, place: Place) -> None:
        self._run("UPDATE scores SET place = ? WHERE key = ?", json.dumps(place), key)

    def marks(self, key: str) -> list[Mark]:
        rows = self._run("SELECT id, kind, places FROM marks WHERE score = ? ORDER BY id", key)
        return [
            Mark(row["id"], row["kind"], tuple(Place(*place) for place in self._decoded(row["places"]))) for row in rows
        ]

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
        folder = self._takes_folder(key)
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{time.strftime(TAKE_STAMP)} {secrets.token_hex(3)}.mid"

    def _inherit(self, database: sqlite3.Connection, key: str, earlier_key: str) -> None:
        """Copy the marks, settings and takes of a score's earlier content."""
        copy = "INSERT INTO marks (score, kind, places) SELECT ?, kind, places FROM marks WHERE score = ?"
        database.execute(copy, (key, earlier_key))
        for name in SCORE_SETTINGS:
            rows = (_setting_row(name, key), _setting_row(name, earlier_key))
            database.execute("REPLACE INTO settings SELECT ?, value FROM settings WHERE name = ?", rows)
        for take in self.takes(earlier_key):
            self._takes_folder(key).mkdir(exist_ok=True)
            with replacing(self._takes_folder(key) / take.name) as partial:
                shutil.copyfile(take, partial)

    def _connection(self) -> AbstractContextManager[sqlite3.Connection]:
        return closing(sqlite3.connect(self._path, isolation_level=None))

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
        with self._reporting(), self._connection() as database, database:
            database.row_factory = sqlite3.Row
            database.execute("BEGIN IMMEDIATE")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise LeafturnError(
                    f"{self._path} was written by a newer leafturn, and is left as it is. Upgrade leafturn."
                )
            if version == 0:
                for statement in SCHEMA:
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


class TransientStore(Store):
    """Starts empty but for `settings`, and touches no file."""

    def __init__(self, settings: Settings) -> None:
        self._path = Path(":memory:")
        self._database = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
        for name in SETTING_NAMES:
            self.set(name, getattr(settings, name))

    def __del__(self) -> None:
        self._database.close()

    def _connection(self) -> AbstractContextManager[sqlite3.Connection]:
        return nullcontext(self._database)

    def _takes_folder(self, key: str) -> Path:
        raise LeafturnError("Nothing is stored in this run, so there are no takes.")
