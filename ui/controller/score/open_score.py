"""An open score: its reading, the user's marks and takes, and the Stand that it is on."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ....follower.stand import Stand
from ....models.errors import LeafturnError
from ....models.sheet import Sheet
from ....offline.scores.pages.document import Document
from ...library.marks import Mark, MarkKind, Place, columns_of, place_of, with_marks
from ..session import Session
from .pages import Pages


class OpenScore:
    """Until the reading arrives its sheet has only the pages, so that they can be turned meanwhile.

    Where a method takes a screen's name, None means the first screen.
    """

    def __init__(self, session: Session, document: Document, paths: Sequence[Path]) -> None:
        self.document = document
        self.key = document.content_key
        self.title = title_of(paths)
        self._session = session
        self._store = session.store
        self._left_at = None
        with suppress(LeafturnError, OSError):  # a full disk must not keep the music off the stand
            self._left_at = self._store.opened(self.key, paths, len(document))
        self.marks = self._store.marks(self.key)
        self.marked_columns: dict[Mark, list[int]] = {}  # of the marks that lie on music
        self.within: range | None = None
        self._unmarked = Sheet.unread([document.aspect(page) for page in range(len(document))])
        self.pages = Pages(session, self.key, self._unmarked)
        self.pages.open_page(self._left_at.page if self._left_at else 0)
        self._opening_page = self.place().page
        self._remembered = (self.stand.position.column, self.stand.view)
        self.reading = session.host.read(document)

    @property
    def stand(self) -> Stand:
        return self.pages.stand

    @property
    def sheet(self) -> Sheet:
        """With the user's marks."""
        return self.stand.sheet

    @property
    def ready(self) -> bool:
        return len(self.sheet.columns) > 0

    def place(self, screen: str | None = None) -> Place:
        """The cursor's, if its page is on the screen, and else the corner of the earliest page that is."""
        shown = self.pages.shown(screen)
        if self.ready:
            cursor = place_of(self.sheet, self.stand.position.column)
            if cursor.page in shown:
                return cursor
        return Place(min(shown), 0.0, 0.0)

    def take_up_reading(self) -> None:
        """If it has just arrived. A score that is new and has not been turned opens at its first music."""
        if self.ready or self.reading.sheet is None:
            return
        page = self.place().page
        self._unmarked = self.reading.sheet
        marked_sheet = self._apply_marks()
        self.pages = Pages(self._session, self.key, marked_sheet, self.within)
        if page != self._opening_page or self._left_at:
            self.pages.open_page(page)

    def allows(self, column: int) -> bool:
        """Whether following may go there, or is held elsewhere."""
        return self.within is None or column in self.within

    def marks_of(self, *kinds: MarkKind) -> list[Mark]:
        return [mark for mark in self.marks if mark.kind in kinds]

    def bookmarks(self) -> dict[int, Mark]:
        """By page."""
        return {place.page: mark for mark in self.marks_of(MarkKind.BOOKMARK) for place in mark.places}

    def add_mark(self, kind: MarkKind, *places: Place) -> None:
        self._store.add_mark(self.key, kind, *places)
        self._marks_changed(kind)

    def remove_mark(self, mark: Mark) -> None:
        self._store.remove_mark(mark)
        self._marks_changed(mark.kind)

    def takes(self) -> list[Path]:
        return self._store.takes(self.key)

    def take(self, name: str) -> Path:
        """It is looked up, so that a name can lead to no other file."""
        for take in self.takes():
            if take.name == name:
                return take
        raise LeafturnError("That take is gone.")

    def remember_new_place(self) -> None:
        present = (self.stand.position.column, self.stand.view)
        if present != self._remembered:
            self._remembered = present  # first, so that a full disk is reported once
            self._store_place()

    def close(self) -> None:
        self.reading.close()
        self._store_place()

    def _store_place(self) -> None:
        place = self.place()
        if self.ready or place.page != self._opening_page:
            self._store.leave(self.key, place)

    def _marks_changed(self, kind: str) -> None:
        self.marks = self._store.marks(self.key)
        if kind != MarkKind.BOOKMARK and self.ready:
            marked_sheet = self._apply_marks()
            self.pages.revise(marked_sheet, self.within)

    def _apply_marks(self) -> Sheet:
        sheet, self.within = with_marks(self._unmarked, self.marks)
        self.marked_columns = {mark: columns for mark in self.marks if (columns := columns_of(sheet, mark))}
        return sheet


def title_of(paths: Sequence[Path]) -> str:
    return paths[0].resolve().stem.replace("_", " ")
