"""The pencil marks of the scores on the stand, in memory. The database is used only on another thread."""

from collections import defaultdict, deque
from collections.abc import Iterable
from concurrent.futures import Future
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from ....offline.pencil.anchors import Anchors
from ....offline.pencil.marks import PencilMark
from ....offline.scores.pages.document import Document
from ...library.pencil import Change, anchors_of, pencil_marks, stamp, store_change
from ...library.store import Store
from ...library.upkeep.labour import Lane
from ..session import Session

LOOK_SECONDS = 1.0  # between two looks for other windows' marks, and two tries to store

Marks = tuple[PencilMark, ...]


class Pad(NamedTuple):
    """One score's."""

    document: Document
    pages: dict[int, Marks]
    anchors: Anchors | None = None


class Loaded(NamedTuple):
    stamp: object
    pads: dict[str, Pad]


class Receipt(NamedTuple):
    screen: str
    write: str


class Pads:
    """A change shows at once. What cannot be stored waits, in order, and is tried again.

    Attributes:
        revision: Grows with every change to the marks.
        written: For each screen, the id of its last Write that is safely stored.
    """

    def __init__(self, session: Session) -> None:
        self.revision = 0
        self.written: dict[str, str] = {}
        self._session = session
        self._pads: dict[str, Pad] = {}
        self._stamp: object = None  # of the database when they were loaded, or None if they are to be loaded
        self._loading: Future[Loaded | None] | None = None
        self._loading_from = 0  # the revision at which that began
        self._unstored: deque[Change | Receipt] = deque()
        self._storing: Future[None] | None = None
        self._next_look = session.now

    def __contains__(self, key: str) -> bool:
        return key in self._pads

    def on(self, key: str, page: int) -> Marks:
        """Any thread may ask."""
        pad = self._pads.get(key)
        return pad.pages.get(page, ()) if pad else ()

    def stored(self, document: Document) -> Future[list[PencilMark]]:
        """All of a score's, with what has just been written."""

        def work() -> list[PencilMark]:
            self._store_all()
            return pencil_marks(self._session.store, document, anchors_of(document))

        return self._session.host.submit(work, Lane.WRITING)

    def open(self, documents: Iterable[Document]) -> None:
        """These and no others. Call it again once they have been read."""
        known = {key: pad.pages for key, pad in self._pads.items()}
        self._pads = {new.content_key: Pad(new, known.get(new.content_key, {})) for new in documents}
        self.revision += 1
        self._stamp = None
        self._next_look = self._session.now

    def apply(self, change: Change) -> Change:
        """Returns it as it is stored."""
        if pad := self._pads.get(change.key):
            if anchors := pad.anchors:
                anchored = [mark if mark.anchor else anchors.anchored(mark) for mark in change.added]
                change = change._replace(added=anchored)
            if any(mark.turns != pad.document.posture(mark.page).turns for mark in change.added):
                self._stamp = None  # it was written before its page was put upright
            changed = (*change.added, *change.removed)
            gone = {mark.id for mark in changed}
            for page in {mark.page for mark in changed}:
                kept = [mark for mark in pad.pages.get(page, ()) if mark.id not in gone]
                added = [mark for mark in change.added if mark.page == page]
                pad.pages[page] = tuple(sorted(kept + added, key=attrgetter("made")))
        self.revision += 1
        self._unstored.append(change)
        self.store()
        return change

    def acknowledge(self, screen: str, write: str) -> None:
        """Once all that came before is stored."""
        self._unstored.append(Receipt(screen, write))
        self.store()

    def store(self) -> None:
        queued = self._storing is not None and not (self._storing.running() or self._storing.done())
        if self._unstored and not queued:
            self._storing = self._session.host.submit(self._store_all, Lane.WRITING)

    def tick(self) -> None:
        """Raises what storing or loading raised."""
        session = self._session
        if session.now >= self._next_look and not (self._loading or self._storing):
            self._next_look = session.now + LOOK_SECONDS
            if self._unstored:
                self.store()
            elif self._pads and (self._stamp is None or not session.playing):
                self._loading_from = self.revision
                documents = [pad.document for pad in self._pads.values()]
                self._loading = session.host.submit(partial(_load, session.store, documents, self._stamp), Lane.WRITING)
        if self._storing and self._storing.done():
            storing, self._storing = self._storing, None
            storing.result()
        if self._loading and self._loading.done():
            loading, self._loading = self._loading, None
            self._take_up(loading.result())

    def _take_up(self, loaded: Loaded | None) -> None:
        if loaded and self.revision != self._loading_from:  # it lacks what was written meanwhile
            self._next_look = self._session.now
        elif loaded:
            for key, pad in loaded.pads.items():
                for page, old in self._pads[key].pages.items():
                    if old == pad.pages.get(page):
                        pad.pages[page] = old  # so that it is not drawn again
            self._stamp, self._pads = loaded
            self.revision += 1

    def _store_all(self) -> None:
        while self._unstored:
            waiting = self._unstored[0]
            if isinstance(waiting, Change):
                store_change(self._session.store, waiting)
            else:
                self.written[waiting.screen] = waiting.write
            self._unstored.popleft()


def _load(store: Store, documents: list[Document], known: object) -> Loaded | None:
    """None if the database still has the stamp that is `known`."""
    present = stamp(store)
    if present == known:
        return None
    pads = {}
    for document in documents:
        anchors = anchors_of(document)
        pages = defaultdict(list)
        for mark in pencil_marks(store, document, anchors):
            pages[mark.page].append(mark)
        pads[document.content_key] = Pad(document, {page: tuple(marks) for page, marks in pages.items()}, anchors)
    return Loaded(present, pads)
