"""The library: its catalogue, what the user can do to it, and when its chores are done."""

import json
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from ...models.errors import LeafturnError, printable
from ...offline.files.kinds import PICTURES, SCORES
from .catalogue import Entry, Item
from .store import Store
from .tables import files
from .tables.versions import VERSIONS, require_version, set_detail
from .upkeep.chores import Chores
from .upkeep.labour import Labour, Lane

SCAN_SECONDS = 3.0  # between looks through the folders
SCAN_SHARE = 0.02  # of the time, at most, however large they are
UNATTENDED = 10  # times as seldom


class Library:
    """It has no clock or thread, and is called from one thread only.

    Attributes:
        catalogue: It is replaced by another whenever anything changes, but only within a call.
    """

    def __init__(self, store: Store, labour: Labour) -> None:
        self._database = store.database
        self._labour = labour
        self._chores = Chores(store, labour)
        self._chores.refresh()
        self.catalogue = self._chores.catalogue
        self._work: dict[Lane, Future[None]] = {}
        self._reading: str | None = None  # its key
        self._scanned = -float("inf")  # when the last scan began
        self._scan_wanted = True
        self._playing = False
        self._refresh_wanted = False
        self._failure = ""

    @property
    def reading(self) -> Entry | None:
        return self.catalogue.entry(self._reading) if self._reading else None

    @property
    def unread(self) -> int:
        """How many files still wait to be inspected or read."""
        return len(self._chores.to_inspect) + sum(
            entry.available and not (entry.read or entry.problem) for entry in self.catalogue.entries
        )

    @property
    def busy(self) -> bool:
        return bool(self._work or self._scan_wanted or self._chores.to_inspect or self._chores.studied)

    def tick(self, now: float, *, playing: bool, open_key: str | None, attended: bool = True) -> None:
        """Take up finished work and begin more. Raises what the work raised, but not the same thing twice running.

        While someone is `playing`, nothing is begun that would hold Python's lock. The open score reads itself.
        Unless the screens are `attended`, nobody is waiting for a new file to show.
        """
        self._playing = playing
        interval = max(SCAN_SECONDS, self._chores.scan_seconds / SCAN_SHARE) * (1 if attended else UNATTENDED)
        if self._refresh_wanted and (not playing or open_key is None):
            self._refresh()
        try:
            self._finish_work()
            while self._begin_work(now, interval, open_key):
                self._finish_work()
        finally:
            self.catalogue = self._chores.catalogue

    def refresh_soon(self) -> None:
        """Something that the catalogue shows has been stored by another. It waits while a score is being played."""
        self._refresh_wanted = True
        if not self._playing:
            self._refresh()

    def _refresh(self) -> None:
        self._refresh_wanted = False
        self._labour.submit(self._chores.refresh, Lane.WRITING)
        self.catalogue = self._chores.catalogue

    # What the user does

    def add(self, paths: Iterable[Path | str]) -> None:
        """Folders and files, which stay where they are. Several pictures are one score, in the order given."""
        named = [Path(path).resolve() for path in paths]
        loose = [path for path in named if not path.is_dir()]
        refused = [path for path in loose if path.suffix.lower() not in SCORES or not path.exists()]
        pictures = [path for path in loose if path.suffix.lower() in PICTURES and path not in refused]
        with self._changing() as database:
            for path in named:
                if path not in loose:
                    files.add_folder(database, path)
                elif path not in refused and path not in pictures:
                    files.add_file(database, [path])
            if pictures:
                files.add_file(database, pictures)
        self._scan_wanted = True
        if refused:
            cause = "is no PDF, picture, MusicXML, MEI or kern" if refused[0].exists() else "is not there"
            raise LeafturnError(f"{refused[0]} {cause}, so it was not added.")

    def remove_folder(self, folder: Path | str) -> None:
        """Its files stay, and so do their marks and takes, for when it is added again."""
        with self._changing() as database:
            files.remove_folder(database, Path(folder))
        self._scan_wanted = True

    def remove(self, key: str) -> None:
        """Until one of its files is added or opened again. Its marks and takes stay."""
        if entry := self.catalogue.entry(key):
            with self._changing() as database:
                for paths in (entry.paths, *entry.copies):
                    files.hide(database, paths)

    def edit(
        self, key: str, *, title: str | None = None, composer: str | None = None, tags: Iterable[str] | None = None
    ) -> None:
        """An empty title or composer goes back to the file's own."""
        with self._changing() as database:
            for name, text in (("title", title), ("composer", composer)):
                if text is not None:
                    set_detail(database, key, name, _tidied(text))
            if tags is not None:
                require_version(database, key)
                database.execute(f"DELETE FROM tags WHERE version IN {VERSIONS}", {"key": key})
                rows = [(key, tag) for tag in map(_tidied, tags) if tag]
                database.executemany("INSERT OR IGNORE INTO tags VALUES (?, ?)", rows)

    def add_setlist(self, name: str) -> int:
        """Returns its id."""
        with self._changing() as database:
            return database.execute("INSERT INTO setlists (name) VALUES (?)", (_tidied(name),)).lastrowid or 0

    def rename_setlist(self, setlist: int, name: str) -> None:
        with self._changing() as database:
            database.execute("UPDATE setlists SET name = ? WHERE id = ?", (_tidied(name), setlist))

    def delete_setlist(self, setlist: int) -> None:
        with self._changing() as database:
            database.execute("DELETE FROM setlists WHERE id = ?", (setlist,))

    def set_items(self, setlist: int, items: Sequence[Item]) -> None:
        fields = [{"key": item.key, **(item.part._asdict() if item.part else {})} for item in items]
        with self._changing() as database:
            for item in items:
                require_version(database, item.key)
            database.execute("UPDATE setlists SET items = ? WHERE id = ?", (json.dumps(fields), setlist))

    @contextmanager
    def _changing(self) -> Iterator[Connection]:
        with self._database.transaction(writing=True) as database:
            yield database
        self._chores.refresh()
        self.catalogue = self._chores.catalogue

    # Chores

    def _begin_work(self, now: float, scan_interval: float, open_key: str | None) -> bool:
        """Whether any was begun."""
        chores = self._chores
        if Lane.LOOKING not in self._work and not self._playing:
            scan = self._scan_wanted or now >= self._scanned + scan_interval
            if scan:
                self._scanned = now
                self._scan_wanted = False
            if scan or chores.to_inspect or chores.studied:
                self._work[Lane.LOOKING] = self._labour.submit(partial(chores.tend, scan=scan), Lane.LOOKING)
                return True
        if Lane.READING not in self._work:
            before = self._reading
            self._reading, paths = chores.next_to_read(but=open_key)
            if self._reading:
                self._work[Lane.READING] = self._labour.submit(partial(chores.read, self._reading, paths), Lane.READING)
                return True
            if before:
                self._labour.submit(partial(self._labour.release, Lane.READING), Lane.READING)
        return False

    def _finish_work(self) -> None:
        for lane, work in list(self._work.items()):
            if work.done():
                del self._work[lane]
                error = work.exception()
                if error and str(error) != self._failure:
                    self._failure = str(error)
                    raise error


def _tidied(text: str) -> str:
    return printable(" ".join(text.split()))
