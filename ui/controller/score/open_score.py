"""An open score on its Stand, with the user's marks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ....follower.stand import Stand
from ....models.sheet import Sheet
from ....offline.scores.pages.document import Document
from ...library.marks import (
    Mark,
    MarkKind,
    Place,
    columns_of,
    confirmed_heads,
    place_of,
    place_of_head,
    with_marks,
    without_repeats,
)
from ...library.titles import title_of
from ..session import Session
from .pages import Pages, unread_sheet
from .takes import Takes

LOOP_MARGIN = 2  # bars on either side of a loop


class OpenScore:
    """At first its sheet has only the pages, so that they can be turned. Then it has the music of those round the
    screens, which can be followed, and at last that of all. Its `ScoreLoader` brings them.

    When another program saves the file it is shown again, so `document`, `key`, `pages` and `takes` may change at any
    tick. Where a method takes a screen's name, None means the first screen.
    """

    def __init__(self, session: Session, paths: Sequence[Path]) -> None:
        self.paths = tuple(path.resolve() for path in paths)
        self.loop_left = False  # the player went elsewhere, so the loop is off, though it is still stored
        self.no_repeats = False
        self.pencilled = False  # since it was opened
        self._session = session
        self._store = session.store

    def show(self, document: Document, cached: Sheet | None) -> None:
        """The pages of one version, with no music to follow yet. A `cached` reading says how to lay them out."""
        self.document = document
        self.key = document.content_key
        self.takes = Takes(self._session, self.key)
        self.marks: list[Mark] = []
        with self._session.going_on():
            self.marks = self._store.marks(self.key)
        self.marked_columns: dict[Mark, list[int]] = {}  # of the marks that lie on music, and are in force
        self.within: range | None = None  # the columns that following is held to
        self.loop: range | None = None  # its columns, while it is on
        self._unmarked = unread_sheet(document)
        if cached:
            self._unmarked = replace(self._unmarked, leaves=cached.leaves, strips=cached.strips)
        self.pages = Pages(self._session, self.key, self._unmarked)

    def grow(self, sheet: Sheet, pending: frozenset[int] | None) -> None:
        """Take an excerpt, or with None for its `pending` pages the whole reading."""
        self.document.put_right(sheet)
        self._unmarked = sheet
        marked_sheet = self._apply_marks()
        self.pages.grow(marked_sheet, self.within, pending)

    @property
    def title(self) -> str:
        entry = self._session.library.catalogue.entry(self.key)
        return entry.title if entry else title_of(self.paths)

    @property
    def stand(self) -> Stand:
        return self.pages.stand

    @property
    def sheet(self) -> Sheet:
        """With the user's marks."""
        return self.stand.sheet

    @property
    def as_read(self) -> Sheet:
        """Without them."""
        return self._unmarked

    @property
    def followed(self) -> bool:
        """Whether it has any music yet."""
        return len(self.sheet.columns) > 0

    @property
    def ready(self) -> bool:
        """Whether it has all of it, so that its bars, pieces and columns are final."""
        return self.followed and not self.pages.growing

    def place(self, screen: str | None = None) -> Place:
        """The cursor's, if its page is on the screen, and else the corner of the earliest page that is."""
        shown = self.pages.shown(screen)
        if self.followed:
            cursor = place_of(self.sheet, self.stand.position.column)
            if cursor.page in shown:
                return cursor
        return Place(min(shown), 0.0, 0.0)

    def allows(self, column: int) -> bool:
        """Whether following may go there, or is held elsewhere."""
        return self.within is None or column in self.within

    def marks_of(self, *kinds: MarkKind) -> list[Mark]:
        return [mark for mark in self.marks if mark.kind in kinds]

    def bookmarks(self) -> dict[int, Mark]:
        """By page."""
        return {place.page: mark for mark in self.marks_of(MarkKind.BOOKMARK) for place in mark.places}

    def add_mark(self, kind: MarkKind, *places: Place, detail: str | int | None = None) -> None:
        self._store.add_mark(self.key, kind, *places, detail=detail)
        self._marks_changed(kind)

    def remove_mark(self, mark: Mark) -> None:
        self._store.remove_mark(self.key, mark)
        self._marks_changed(mark.kind)

    def rename_mark(self, mark: Mark, name: str) -> None:
        self._store.set_mark_detail(self.key, mark, name.strip() or None)
        self._marks_changed(mark.kind)

    def set_bar_number(self, column: int, number: int) -> None:
        """Of the bar that a column is in. The later bars of its piece follow."""
        bars = self.sheet.columns["bar"]
        in_bar = (mark for mark, columns in self.marked_columns.items() if bars[columns[0]] == bars[column])
        old = [mark for mark in in_bar if mark.kind == MarkKind.BAR_NUMBER]
        self._store.add_mark(self.key, MarkKind.BAR_NUMBER, place_of(self.sheet, column), detail=number, replacing=old)
        self._marks_changed(MarkKind.BAR_NUMBER)

    def set_pitches(self, pitches: Mapping[int, int]) -> None:
        """Of some heads, in place of what the user said of them before."""
        earlier = confirmed_heads(self.sheet, self.marks)
        for head, pitch in pitches.items():
            old = [earlier[head]] if head in earlier else []
            self._store.add_mark(self.key, MarkKind.PITCH, place_of_head(self.sheet, head), detail=pitch, replacing=old)
        self._marks_changed(MarkKind.PITCH)

    def set_loop(self, *places: Place) -> None:
        """In place of any other."""
        self._store.add_mark(self.key, MarkKind.LOOP, *places)
        self.marks = self._store.marks(self.key)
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

    def refresh_marks(self) -> None:
        """With those that were stored by another window, or for another version."""
        if (marks := self._store.marks(self.key)) != self.marks:
            self.marks = marks
            self._revise()

    def _marks_changed(self, kind: str) -> None:
        self._session.say_trouble()
        self.marks = self._store.marks(self.key)
        if kind == MarkKind.BOOKMARK:
            self._session.library.refresh_soon()
        else:
            self._revise()

    def _revise(self) -> None:
        if self.followed:
            marked_sheet = self._apply_marks()
            self.pages.revise(marked_sheet, self.within)

    def _apply_marks(self) -> Sheet:
        marks = [mark for mark in self.marks if not (self.loop_left and mark.kind == MarkKind.LOOP)]
        sheet, self.within = with_marks(self._unmarked, marks)
        self.marked_columns = {mark: columns for mark in marks if (columns := columns_of(sheet, mark))}
        loops = (columns for mark, columns in self.marked_columns.items() if mark.kind == MarkKind.LOOP)
        self.loop = next((range(first, last + 1) for first, last in loops), None) or None
        return without_repeats(sheet) if self.no_repeats else sheet
