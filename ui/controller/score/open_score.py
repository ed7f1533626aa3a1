"""An open score: its reading, the user's marks and takes, and the Stand that it is on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ....follower.stand import Stand
from ....models.errors import LeafturnError
from ....models.sheet import Sheet
from ....offline.scores.pages.document import Document
from ...library.marks import Mark, MarkKind, Place, columns_of, place_of, with_marks, without_repeats
from ..session import Session
from .pages import Pages

LOOP_MARGIN = 2  # bars on either side of a loop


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
        session.use_settings_of(self.key)
        self.marks = self._store.marks(self.key)
        self.marked_columns: dict[Mark, list[int]] = {}  # of the marks that lie on music, and are in force
        self.within: range | None = None
        self.loop: range | None = None  # its columns, while it is on
        self.loop_left = False  # the player went elsewhere, so the loop is off, though it is still stored
        self.no_repeats = False
        self.reading = session.host.read(document)
        self._unmarked = Sheet.unread([document.aspect(page) for page in range(len(document))])
        if cached := self.reading.cached:
            self._unmarked = replace(self._unmarked, leaves=cached.leaves, strips=cached.strips)
        self.pages = Pages(session, self.key, self._unmarked)
        if self._left_at:
            self.pages.open_page(self._left_at.page)
        self._opening_page = self.place().page
        self._remembered = (self.stand.position.column, self.stand.view)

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
        music_shown = bool(set(self.pages.shown(None)) & set(self._unmarked.strips["page"].tolist()))
        as_unread = self.reading.cached is None and music_shown
        marked_sheet = self._apply_marks()
        self.pages = Pages(self._session, self.key, marked_sheet, self.within, as_unread=as_unread)
        if page != self._opening_page:
            self.pages.open_page(page)
        elif self._left_at:
            self.pages.open_page(self._left_at.page)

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

    def set_loop(self, *places: Place) -> None:
        """In place of one that was left."""
        for mark in self.marks_of(MarkKind.LOOP):
            self.remove_mark(mark)
        self.add_mark(MarkKind.LOOP, *places)
        self.resume_loop()

    def resume_loop(self) -> None:
        """A cursor that is outside it goes to its first bar."""
        self.loop_left = False
        self._revise()
        if self.loop and self.stand.position.column not in self.loop:
            self.stand.move_to(self.loop.start)

    def leave_loop(self) -> None:
        self.loop_left = True
        self._revise()

    def far_from_loop(self, column: int) -> bool:
        """Whether there is a loop, and this column is no lead-in to it and no overrun."""
        if self.loop is None or column in self.loop:
            return False
        bars = self.sheet.columns["bar"]
        return not bars[self.loop[0]] - LOOP_MARGIN <= bars[column] <= bars[self.loop[-1]] + LOOP_MARGIN

    def toggle_repeats(self) -> None:
        self.no_repeats = not self.no_repeats
        self._revise()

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
        if kind != MarkKind.BOOKMARK:
            self._revise()

    def _revise(self) -> None:
        if self.ready:
            marked_sheet = self._apply_marks()
            self.pages.revise(marked_sheet, self.within)

    def _apply_marks(self) -> Sheet:
        marks = [mark for mark in self.marks if not (self.loop_left and mark.kind == MarkKind.LOOP)]
        sheet, self.within = with_marks(self._unmarked, marks)
        self.marked_columns = {mark: columns for mark in marks if (columns := columns_of(sheet, mark))}
        loops = (columns for mark, columns in self.marked_columns.items() if mark.kind == MarkKind.LOOP)
        self.loop = next((range(first, last + 1) for first, last in loops), None) or None
        return without_repeats(sheet) if self.no_repeats else sheet


def title_of(paths: Sequence[Path]) -> str:
    return paths[0].resolve().stem.replace("_", " ")
