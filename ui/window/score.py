"""An open score: read in the background, and put on a Stand with the user's marks."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from ...follower import Stand
from ...follower.layout.view import Screen
from ...offline import LeafturnError, Sheet
from ...offline.scores.pages.document import Document
from ..library.marks import place_of, with_marks
from ..library.store import Mark, Place, Store
from .reading import Reading


class Score:
    """`sheet` has only its pages until the reading arrives, so that they can be turned meanwhile."""

    def __init__(
        self, document: Document, paths: Sequence[Path], store: Store, device: str | None, wake: Callable[[], object]
    ) -> None:
        self.document, self.key, self.title = document, document.content_key, title_of(paths)
        self._store = store
        self._left_at = None
        with suppress(LeafturnError, OSError):  # a full disk must not keep the music off the stand
            self._left_at = store.opened(self.key, paths, len(document))
        self.marks = store.marks(self.key)
        self.sheet = self._read = Sheet.unread([document.aspect(page) for page in range(len(document))])
        self.within: range | None = None
        self.stand = Stand(self.sheet)
        self.stand.open_at(min(self._left_at[0], len(document) - 1) if self._left_at else 0, time.perf_counter())
        self._opening_page = self.page
        self.reading = Reading(document, device, wake)

    @property
    def ready(self) -> bool:
        return len(self.sheet.columns) > 0

    @property
    def page(self) -> int:
        """The one being played, or else the earliest on screen."""
        return self.place[0]

    @property
    def place(self) -> Place:
        shown = [band.page for band in self.stand.view]
        if self.ready and (cursor := place_of(self.sheet, self.stand.position.column))[0] in shown:
            return cursor
        return min(shown), 0.0, 0.0

    def poll(self) -> bool:
        """Whether the reading has just arrived."""
        if self.ready or self.reading.sheet is None:
            return False
        page, self._read = self.page, self.reading.sheet
        self._rebuild()
        if page != self._opening_page or self._left_at:
            self.open_page(page)
        return True

    def open_page(self, page: int) -> None:
        self.stand.open_at(int(self.sheet.leaves["page"].searchsorted(page)), -float("inf"))

    def add_mark(self, kind: str, *places: Place) -> None:
        self._store.add_mark(self.key, kind, *places)
        self._marks_changed(kind)

    def remove_mark(self, mark: Mark) -> None:
        self._store.remove_mark(mark)
        self._marks_changed(mark.kind)

    def marks_of(self, *kinds: str) -> list[Mark]:
        return [mark for mark in self.marks if mark.kind in kinds]

    def remember_place(self) -> None:
        if self.ready or self.page != self._opening_page:
            self._store.leave(self.key, self.place)

    def _marks_changed(self, kind: str) -> None:
        self.marks = self._store.marks(self.key)
        if kind != "bookmark" and self.ready:
            column, page, screen = self.stand.position.column, self.page, self.stand.screen
            self._rebuild(screen)
            self.open_page(page)
            if self.within and (kind == "loop" or column not in self.within):
                self.stand.move_to(self.within.start)

    def _rebuild(self, screen: Screen | None = None) -> None:
        self.sheet, self.within = with_marks(self._read, self.marks)
        self.stand = Stand(self.sheet, screen, self.within)


def title_of(paths: Sequence[Path]) -> str:
    return paths[0].resolve().stem.replace("_", " ")
