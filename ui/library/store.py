"""What the user has stored: settings, and each score's place, marks and takes. docs/files.md has the format."""

import json
import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import platformdirs

from ...models.errors import LeafturnError
from .identity import Print, match
from .marks import SINGLE_KINDS, Mark, Place
from .settings import SCORE_SETTINGS, SETTING_NAMES, Settings
from .tables import files, pages
from .tables.database import Database
from .tables.marks import copies, marks_on, remove_copies, remove_kind
from .tables.versions import carried, details, keys_of, paths_text, require_version, set_detail
from .takes import delete_from, take_name, takes_in
from .upkeep.study import Study, reader_version

DATABASE = "leafturn.sqlite"
LEFT_AT = "place"  # the name of the detail


def data_folder() -> Path:
    return Path(os.environ.get("LEAFTURN_DATA") or platformdirs.user_data_path("leafturn", appauthor=False))


def has_store() -> bool:
    return os.path.isfile(data_folder() / DATABASE)


class Store:
    """A score is named by the content key of any of its versions, and places are on that version's pages.

    Any thread may use it. Making one never fails: see `Database`.
    """

    lasting = True

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or data_folder()
        self.database = Database(self.folder / DATABASE if self.lasting else None)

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

    def opened(self, key: str, paths: Sequence[Path], length: int) -> None:
        """Note that a score was opened, which also puts it in the library."""
        paths = [path.resolve() for path in paths]
        with self.database.transaction(writing=True) as database:
            files.add_file(database, paths)
            files.set_content(database, paths, key, length)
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
        if any(print_.notes for print_ in study.prints):
            with self.database.transaction(writing=True) as database:
                pages.forget_mere_looks(database, key)
        while study.prints and not self._add_pages(key, study.prints):
            pass
        if not study.final:
            return
        with self.database.transaction(writing=True) as database:
            require_version(database, key)
            before = pages.pages_of(database, key)
            if study.prints and [page.print for page in before] != list(study.prints):  # it is read differently now
                pages.set_pages(database, key, study.prints, {number: page.plate for number, page in enumerate(before)})
            database.execute(
                "UPDATE versions SET reading = ?, problem = ?, pieces = ? WHERE key = ?",
                (reader_version(), study.problem, json.dumps(study.pieces), key),
            )

    def _add_pages(self, key: str, prints: Sequence[Print]) -> bool:
        """Unless it has some. False if another thread or window has added a version meanwhile, which may match."""
        with self.database.transaction() as database:
            if pages.pages_of(database, key):
                return True
            known = pages.all_pages(database)
            replaced = pages.replaced_by(database, key)
        found = match(prints, known, replaced)
        with self.database.transaction(writing=True) as database:
            if pages.count_pages(database) != sum(map(len, known.values())):
                return False
            require_version(database, key)
            pages.add_version(database, key, prints, found)
        return True

    def left_at(self, key: str) -> Place | None:
        """If that page is gone, the one that has its number now. That may be past the end."""
        with self.database.transaction() as database:
            version, place = details(database, key).get(LEFT_AT, (key, None))
            return (carried(database, place, version, key) or Place(place[0], 0.0, 0.0)) if place else None

    def leave(self, key: str, place: Place) -> None:
        with self.database.transaction(writing=True) as database:
            set_detail(database, key, LEFT_AT, place)

    # Marks

    def marks(self, key: str) -> list[Mark]:
        """Those whose pages this version has, each once, and only the latest of a kind that there is one of."""
        with self.database.transaction() as database:
            marks = marks_on(database, key)
        latest = {mark.kind if mark.kind in SINGLE_KINDS else mark[1:]: mark for mark in marks}
        return sorted(latest.values())

    def add_mark(
        self, key: str, kind: str, *places: Place, detail: str | int | None = None, replacing: Iterable[Mark] = ()
    ) -> None:
        """It also replaces any that it is the only one of. A kill leaves either the old ones or the new."""
        with self.database.transaction(writing=True) as database:
            require_version(database, key)
            if kind in SINGLE_KINDS:
                remove_kind(database, key, kind)
            for mark in replacing:
                remove_copies(database, key, mark)
            database.execute(
                "INSERT INTO marks (version, kind, places, detail) VALUES (?, ?, ?, ?)",
                (key, kind, json.dumps(places), json.dumps(detail)),
            )

    def remove_mark(self, key: str, mark: Mark) -> None:
        with self.database.transaction(writing=True) as database:
            if mark.kind in SINGLE_KINDS:
                remove_kind(database, key, mark.kind)
            remove_copies(database, key, mark)

    def set_mark_detail(self, key: str, mark: Mark, detail: str | int | None) -> None:
        with self.database.transaction(writing=True) as database:
            rows = [(json.dumps(detail), id_) for id_ in copies(database, key, mark)]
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
