"""The library's slow work. `tend` and `read` each have a lane, and so may run at the same time."""

import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from ....models.errors import LeafturnError, describe
from ....offline.scores.reading import is_read
from ..catalogue import Catalogue
from ..store import Store
from ..tables import files, listing
from ..tables.files import File, State
from ..thumbnails import cover_path
from .folders import scores_in, stamp_of
from .labour import Labour, Lane
from .study import Study, inspect, reader_version, study_file

INSPECTED_AT_ONCE = 12  # before the catalogue is made again

Paths = tuple[Path, ...]


class Chores:
    """A file is found by a scan, then inspected, then read, and then recognised.

    Attributes:
        catalogue: As it was at the last `refresh`.
        to_inspect: Files that are new or have changed, with their stamps.
        to_read: Paths by key, in the order in which to read them.
        studied: Scores that have been read, and are yet to be recognised.
    """

    def __init__(self, store: Store, labour: Labour) -> None:
        self.to_inspect: deque[tuple[Paths, str]] = deque()
        self.to_read: dict[str, Paths] = {}
        self.studied: deque[tuple[str, Study | LeafturnError]] = deque()
        self.catalogue = Catalogue()
        self.scan_seconds = 0.0  # that the last one took
        self._store = store
        self._database = store.database
        self._labour = labour
        self._tried: set[str] = set()
        self._first_scan = True
        self._others_changes = 0
        self._refreshing = threading.Lock()  # so that an older catalogue never replaces a newer

    def refresh(self) -> None:
        self._others_changes = self._database.others_changes()
        with self._refreshing, self._database.transaction() as database:
            self.catalogue = listing.catalogue(database, reader_version())
            self.to_read = files.unread(database, reader_version())

    def next_to_read(self, but: str | None) -> tuple[str | None, Paths]:
        """Its key, or None, and its paths."""
        waiting = ((key, paths) for key, paths in self.to_read.items() if key not in self._tried and key != but)
        return next(waiting, (None, ()))

    def read(self, key: str, paths: Paths) -> None:
        """Nearly all of it is in another process, so it may go on during playing."""
        self._tried.add(key)
        try:
            study = self._labour.apart(Lane.READING, study_file, paths, key, self._labour.read_sheet)
        except LeafturnError as error:  # the process died
            study = error
        if study is not None:
            self.studied.append((key, study))

    def tend(self, *, scan: bool) -> None:
        """Take in what was read, look through the folders if told to, and inspect a few files."""
        changed = bool(self.studied)
        while self.studied:
            self._record(*self.studied.popleft())
        if scan:
            began = time.perf_counter()
            changed |= self._scan() or self._database.others_changes() != self._others_changes
            self.scan_seconds = time.perf_counter() - began
        for _ in range(min(len(self.to_inspect), INSPECTED_AT_ONCE)):
            self._inspect(*self.to_inspect.popleft())
            changed = True
        if changed:
            self.refresh()
        if not self.to_inspect:
            self._labour.release(Lane.LOOKING)

    def _record(self, key: str, study: Study | LeafturnError) -> None:
        if isinstance(study, Study):
            self._store.recognise(key, study)
            return
        with self._database.transaction(writing=True) as database:
            files.set_unread(database, key, describe(study))

    def _inspect(self, paths: Paths, stamp: str) -> None:
        try:
            found = self._labour.apart(Lane.LOOKING, inspect, paths)
        except (LeafturnError, OSError) as error:
            with self._database.transaction(writing=True) as database:
                files.set_inspected(database, paths, stamp, describe(error))
            return
        with self._database.transaction(writing=True) as database:
            files.set_content(database, paths, found.key, found.pages)
            files.set_credits(database, found.key, found.title, found.composer)
            files.set_inspected(database, paths, stamp, "")
        self._tried.discard(found.key)

    def _scan(self) -> bool:
        """Whether any file has come or gone.

        Folders are polled, because systems tell of no changes on a network's drive or on one that was unplugged.
        """
        with self._database.transaction() as database:
            folders = files.folders(database)
            known = {file.paths: file for file in files.files(database)}
        found = dict.fromkeys((score,) for folder in folders for score in scores_in(folder))
        stamps = {
            paths: stamp_of(paths) if paths in found or known[paths].alone else None for paths in {**known, **found}
        }
        states = {
            paths: State.HERE if stamp else _absence(paths, known.get(paths), folders)
            for paths, stamp in stamps.items()
        }
        news = {paths: state for paths, state in states.items() if paths not in known or known[paths].state != state}
        forgotten = self._forgotten() if self._first_scan else []
        if news or forgotten:
            self._note(news, known, forgotten)
        self.to_inspect = deque(
            (paths, stamp) for paths, stamp in stamps.items() if stamp and self._needs_a_look(known.get(paths), stamp)
        )
        self._first_scan = False
        return bool(news or forgotten)

    def _note(self, news: dict[Paths, State], known: dict[Paths, File], forgotten: list[str]) -> None:
        changed = [known[paths] for paths in news if paths in known]
        renamed = [(file.paths, new) for file in changed if news[file.paths] == State.GONE for new in _renamed(file)]
        with self._database.transaction(writing=True) as database:
            for paths, state in news.items():
                files.set_state(database, paths, state)
            for old, new in renamed:
                files.rename(database, old, new)
            for key in forgotten:
                files.set_unread(database, key, "")
        self._tried -= {file.key for file in changed}  # it may have been away when its turn came

    def _needs_a_look(self, file: File | None, stamp: str) -> bool:
        """Once in a run, bad files get another chance, and covers that the cache has lost are made again."""
        if file is None or file.stamp != stamp:
            return True
        return self._first_scan and (bool(file.problem) or file.key is None or not cover_path(file.key).exists())

    def _forgotten(self) -> list[str]:
        """The scores whose Sheets the cache has lost."""
        return [entry.key for entry in self.catalogue.entries if entry.read and not is_read(entry.key)]


def _absence(paths: Paths, file: File | None, folders: list[Path]) -> State:
    if file and file.state == State.GONE:
        return State.GONE
    home = next(filter(paths[0].is_relative_to, folders), paths[0].parent)
    return State.GONE if os.path.isdir(home) else State.AWAY


def _renamed(file: File) -> Iterator[Paths]:
    """A file that was added by itself is looked for beside where it was. A folder's files are found anyway."""
    if file.alone and len(file.paths) == 1:
        for neighbour in file.paths[0].parent.glob(f"*{file.paths[0].suffix}"):
            if stamp_of([neighbour]) == file.stamp:
                yield (neighbour,)
