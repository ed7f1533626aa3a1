"""What the user has stored: settings, and each score's place, marks and takes. docs/files.md has the format."""

import json
import os
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from sqlite3 import Connection

import platformdirs

from ...models.errors import LeafturnError
from .marks import SINGLE_KINDS, Mark, MarkKind, Place
from .settings import SCORE_SETTINGS, SETTING_NAMES, Settings
from .tables import files, recognition
from .tables.database import Database
from .tables.versions import VERSIONS, carried, details, keys_of, paths_text, require_version, set_detail
from .takes import delete_from, take_name, takes_in
from .upkeep.study import Study, reader_version

LEFT_AT = "place"  # the name of the detail


def data_folder() -> Path:
    return Path(os.environ.get("LEAFTURN_DATA") or platformdirs.user_data_path("leafturn", appauthor=False))


class Store:
    """A score is named by the content key of any of its versions, and places are on that version's pages.

    Any thread may use it. Making one never fails: see `Database`.
    """

    lasting = True

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or data_folder()
        self.database = Database(self.folder / "leafturn.sqlite" if self.lasting else None)
        self._recognising = threading.Lock()  # two versions that come together must find each other

    @property
    def trouble(self) -> str:
        """Why nothing will be saved, or ""."""
        return self.database.trouble

    def settings(self, key: str | None = None) -> Settings:
        """With a score's key, its own layout and zoom stand in for the general ones."""
        with self.database.transaction() as database:
            values = {name: json.loads(value) for name, value in database.execute("SELECT name, value FROM settings")}
            own = details(database, key) if key else {}
        values |= {name: value for name, (_, value) in own.items() if name in SCORE_SETTINGS}
        return Settings(**{name: value for name, value in values.items() if name in SETTING_NAMES})

    def set(self, name: str, value: object, key: str | None = None) -> None:
        with self.database.transaction(writing=True) as database:
            if key and name in SCORE_SETTINGS:
                set_detail(database, key, name, value)
            else:
                database.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    # Scores

    def opened(self, key: str, paths: Sequence[Path], pages: int) -> None:
        """Note that a score was opened, which also puts it in the library."""
        paths = [path.resolve() for path in paths]
        with self.database.transaction(writing=True) as database:
            files.add_file(database, paths)
            files.set_content(database, paths, key, pages)
            now = time.time()
            database.execute("UPDATE versions SET opened = ? WHERE key = ?", (now, key))
            database.execute("UPDATE files SET opened = ? WHERE paths = ?", (now, paths_text(paths)))

    def is_recognised(self, key: str) -> bool:
        """Whether it has been, since it was read by this release's reader."""
        with self.database.transaction() as database:
            query = "SELECT 1 FROM versions WHERE key = ? AND reading = ? AND problem = ''"
            return database.execute(query, (key, reader_version())).fetchone() is not None

    def recognise(self, key: str, study: Study) -> None:
        """Join a version to the score that has its music, if there is one. This is slow."""
        with self._recognising:
            with self.database.transaction(writing=True) as database:
                require_version(database, key)
                known = recognition.known_to(database, key)
            found = recognition.matches(study.pages, known)
            with self.database.transaction(writing=True) as database:
                if study.pages:
                    recognition.record(database, key, study.pages, found)
                database.execute(
                    "UPDATE versions SET reading = ?, problem = ?, pieces = ? WHERE key = ?",
                    (reader_version(), study.problem, json.dumps(study.pieces), key),
                )

    def left_at(self, key: str) -> Place | None:
        with self.database.transaction() as database:
            version, place = details(database, key).get(LEFT_AT, (key, None))
            return carried(database, place, version, key) if place else None

    def leave(self, key: str, place: Place) -> None:
        with self.database.transaction(writing=True) as database:
            set_detail(database, key, LEFT_AT, place)

    # Marks

    def marks(self, key: str) -> list[Mark]:
        """Those whose pages this version has, each once, and only the latest of a kind that there is one of."""
        with self.database.transaction() as database:
            marks = _marks(database, key)
        latest = {mark.kind if mark.kind in SINGLE_KINDS else mark[1:]: mark for mark in marks}
        return sorted(latest.values())

    def add_mark(self, key: str, kind: str, *places: Place, detail: str | int | None = None) -> None:
        """It replaces any that it is the only one of."""
        with self.database.transaction(writing=True) as database:
            require_version(database, key)
            if kind in SINGLE_KINDS:
                _remove_kind(database, key, kind)
            database.execute(
                "INSERT INTO marks (version, kind, places, detail) VALUES (?, ?, ?, ?)",
                (key, kind, json.dumps(places), json.dumps(detail)),
            )

    def remove_mark(self, key: str, mark: Mark) -> None:
        with self.database.transaction(writing=True) as database:
            if mark.kind in SINGLE_KINDS:
                _remove_kind(database, key, mark.kind)
            database.executemany("DELETE FROM marks WHERE id = ?", [(id_,) for id_ in _copies(database, key, mark)])

    def set_mark_detail(self, key: str, mark: Mark, detail: str | int | None) -> None:
        with self.database.transaction(writing=True) as database:
            rows = [(json.dumps(detail), id_) for id_ in _copies(database, key, mark)]
            database.executemany("UPDATE marks SET detail = ? WHERE id = ?", rows)

    # Takes

    def takes(self, key: str) -> list[Path]:
        """Of all the score's versions, the latest first."""
        return takes_in(self._take_folders(key))

    def new_take(self, key: str, began: float | None = None) -> Path:
        """Where to write one. By default it began now."""
        folder = self._take_folder(key)
        folder.mkdir(parents=True, exist_ok=True)
        return folder / take_name(began or time.time())

    def delete_takes(self, key: str, takes: Sequence[Path]) -> None:
        delete_from(self._take_folders(key), [take.name for take in takes])

    def _take_folders(self, key: str) -> list[Path]:
        with self.database.transaction() as database:
            return [self._take_folder(version) for version in keys_of(database, key)]

    def _take_folder(self, key: str) -> Path:
        if not self.lasting:
            raise LeafturnError("Nothing is stored in this run, so there are no takes.")
        return self.folder / "takes" / key


class TransientStore(Store):
    """Starts empty but for `settings`, and touches no file."""

    lasting = False

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        for name in SETTING_NAMES:
            self.set(name, getattr(settings, name))


def _marks(database: Connection, key: str) -> list[Mark]:
    """The earliest first. Kinds that a later release has added are passed over, and kept."""
    rows = database.execute(f"SELECT * FROM marks WHERE version IN {VERSIONS} ORDER BY id", {"key": key}).fetchall()
    marks = []
    for row in rows:
        if row["kind"] in tuple(MarkKind):
            places = [carried(database, place, row["version"], key) for place in json.loads(row["places"])]
            if None not in places:
                marks.append(Mark(row["id"], row["kind"], tuple(filter(None, places)), json.loads(row["detail"])))
    return marks


def _copies(database: Connection, key: str, mark: Mark) -> list[int]:
    """The ids of a mark and of those just like it: format 1 copied marks to a score's next version."""
    return [other.id for other in _marks(database, key) if other[1:] == mark[1:]]


def _remove_kind(database: Connection, key: str, kind: str) -> None:
    database.execute(f"DELETE FROM marks WHERE kind = :kind AND version IN {VERSIONS}", {"key": key, "kind": kind})
