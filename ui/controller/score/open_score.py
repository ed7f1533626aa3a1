"""An open score: its reading, the user's marks and takes, and the Stand that it is on."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path

from ....follower.position import State
from ....follower.stand import Stand
from ....models.errors import LeafturnError
from ....models.sheet import Sheet
from ....offline.scores.excerpts import Excerpt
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
from ...library.upkeep.labour import Lane
from ..host import Reading
from ..session import Session
from .pages import Pages
from .watching import Watch, recognise, recognise_at_last

LOOP_MARGIN = 2  # bars on either side of a loop
QUICK_COLUMNS = 10_000  # a Sheet of so many is taken up between two notes,
GAP_SECONDS = 1.0  # and a larger one after so long a silence, if it can wait


class OpenScore:
    """Until the reading arrives its sheet has only the pages, so that they can be turned meanwhile. Then it has
    the music of those round the screens, which can be followed, and at last that of all.

    When another program saves the file it is opened again, so `document`, `key` and `pages` may change at any `tick`.
    Where a method takes a screen's name, None means the first screen.

    Args:
        at: Where to put the cursor. By default it opens at the page where it was left.
        reading: One that has been begun already.
        played_since: The notes since this time were played from this score, and belong in its take.
    """

    def __init__(
        self,
        session: Session,
        document: Document,
        paths: Sequence[Path],
        *,
        at: Place | None = None,
        reading: Reading | None = None,
        played_since: float | None = None,
    ) -> None:
        self.paths = tuple(path.resolve() for path in paths)
        self.loop_left = False  # the player went elsewhere, so the loop is off, though it is still stored
        self.no_repeats = False
        self.pencilled = False  # since it was opened
        self._session = session
        self._store = session.store
        self._load(document, reading, at)
        session.play_from(self.key, played_since)

    def _load(self, document: Document, reading: Reading | None, at: Place | None) -> None:
        session = self._session
        self.document = document
        self.key = document.content_key
        self._recall(at)
        self.marked_columns: dict[Mark, list[int]] = {}  # of the marks that lie on music, and are in force
        self.within: range | None = None
        self.loop: range | None = None  # its columns, while it is on
        self.reading = reading or session.host.read(document)
        self._unmarked = Sheet.unread([document.aspect(page) for page in range(len(document))])
        if cached := self.reading.cached:
            self._unmarked = replace(self._unmarked, leaves=cached.leaves, strips=cached.strips)
        self.pages = Pages(session, self.key, self._unmarked)
        self._watch = Watch(session, document, self.paths)
        self._recognition: Future[None] | None = None
        self._storing: Future[None] | None = None
        self._opened_at = self._followed_from = session.now
        self._exact_start = at is not None  # the cursor goes there. Otherwise only the page is opened
        self._start_is_final = at is not None  # and not just what is known before the score is recognised
        self._excerpt: Excerpt | None = None  # that was last taken up
        self._go_to_start()
        self._take_up_reading()
        session.library.refresh_soon()  # last, because it holds the database
        self._catalogue = session.library.catalogue

    def _recall(self, at: Place | None) -> None:
        """What is stored of this version, as far as the database can be used."""
        session = self._session
        self.marks: list[Mark] = []
        self._start = at
        self._recognised = not self._store.lasting
        session.say_trouble()
        with session.going_on():
            self._store.opened(self.key, self.paths, len(self.document))
        session.use_settings_of(self.key)
        with session.going_on():
            self.marks = self._store.marks(self.key)
            self._start = at or self._store.left_at(self.key)
            self._recognised |= self._store.is_recognised(self.key)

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
        return self.followed and not self.pages.pending

    def place(self, screen: str | None = None) -> Place:
        """The cursor's, if its page is on the screen, and else the corner of the earliest page that is."""
        shown = self.pages.shown(screen)
        if self.followed:
            cursor = place_of(self.sheet, self.stand.position.column)
            if cursor.page in shown:
                return cursor
        return Place(min(shown), 0.0, 0.0)

    def tick(self) -> bool:
        """Take up what has been finished. Returns whether the score was opened again, and so has other columns."""
        self._take_up_reading()
        self._take_up_recognition()
        if not self._session.playing:  # so that the disk is never busy in the middle of a phrase
            self._remember_new_place()
            self._take_up_others_marks()
        document = self._watch.new_document()
        if document is not None:
            self._reload(document)
        return document is not None

    def close(self) -> None:
        self._store_place()
        played = self._session.instrument.last_note > self._opened_at
        self._let_go(keep=bool(self.marks) or self.pencilled or played)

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

    def takes(self) -> list[Path]:
        return self._store.takes(self.key)

    def take(self, name: str) -> Path:
        """It is looked up, so that a name can lead to no other file."""
        for take in self.takes():
            if take.name == name:
                return take
        raise LeafturnError("That take is gone.")

    def keep_take(self) -> None:
        """End the take that is being played, and keep it whatever the setting."""
        self._session.instrument.recorder.keep()

    def discard_take(self) -> None:
        """The one that is being played."""
        self._session.instrument.recorder.discard()

    def delete_take(self, name: str) -> None:
        self._delete([self.take(name)])

    def delete_takes(self) -> None:
        self.discard_take()
        self._delete(self.takes())

    def _delete(self, takes: list[Path]) -> None:
        self._session.instrument.recorder.let_go_of(takes)
        self._store.delete_takes(self.key, takes)

    # From opening to being read and recognised

    def _go_to_start(self) -> None:
        if start := self._start:
            self.pages.open_page(start.page)
            column = self.sheet.column_near(*start) if self._exact_start else None
            if column is not None and self.allows(column):
                self.stand.move_to(column)
        self._opening = self.place()
        self._remembered = (self.stand.position.column, self.stand.view)

    def _untouched(self) -> bool:
        """Whether it has been neither turned, pointed at nor played from since it was opened."""
        played = self.followed and self._session.instrument.last_note > self._followed_from
        return self.place() == self._opening and not played

    def _take_up_reading(self) -> None:
        """Whatever of it has just arrived."""
        if self.ready:
            return
        reading = self.reading
        if sheet := reading.sheet:
            if not self._can_wait_for(sheet):
                self._take_up(sheet, frozenset())
        elif (excerpt := reading.excerpt) and excerpt is not self._excerpt:
            self._excerpt = excerpt
            self._take_up(*excerpt)
        reading.shown = [page for screen in (None, *self._session.screens) for page in self.pages.shown(screen)]

    def _can_wait_for(self, sheet: Sheet) -> bool:
        """Taking up a thick book would hold the cursor back for a moment."""
        session = self._session
        in_phrase = session.now < session.instrument.last_note + GAP_SECONDS
        near = {page + step for page in self.reading.shown for step in (-1, 0, 1)}
        served = self.stand.position.state == State.FOLLOWING and self.pages.pending.isdisjoint(near)
        return len(sheet.columns) > QUICK_COLUMNS and in_phrase and served

    def _take_up(self, sheet: Sheet, pending: frozenset[int]) -> None:
        """A score that is new and has not been turned opens at its first music."""
        page = self.place().page
        untouched = self._untouched()
        self.document.put_right(sheet)
        self._unmarked = sheet
        marked_sheet = self._apply_marks()
        if self.followed:
            self.pages.grow(marked_sheet, self.within, pending)
            self._opening = self.place() if untouched else self._opening
            return
        music_shown = bool(set(self.pages.shown(None)) & set(sheet.strips["page"].tolist()))
        as_unread = self.reading.cached is None and music_shown
        self.pages = Pages(self._session, self.key, marked_sheet, self.within, as_unread=as_unread, pending=pending)
        self._followed_from = self._session.now
        if untouched:
            self._go_to_start()
        else:
            self.pages.open_page(page)

    def _take_up_recognition(self) -> None:
        """A file that is new may be another version of a known score, which brings its marks, place and layout."""
        session = self._session
        if self._recognised or (self.reading.sheet is None and not self.reading.failure):
            return
        self._recognition = self._recognition or recognise(session, self.document, self.reading.sheet)
        if not self._recognition.done():
            return
        self._recognised = True
        self._recognition.result()
        untouched = self._untouched()
        settings = session.settings
        session.use_settings_of(self.key)
        if session.settings != settings:
            self.pages.fit_screens()
        self._take_up_marks()
        if untouched and not self._start_is_final:
            left_at = self._store.left_at(self.key)
            if left_at or self._start:  # with only the latter, other music was saved over the open file
                self._start = left_at or self._beginning()
                self._go_to_start()
        session.library.refresh_soon()

    def _beginning(self) -> Place:
        return place_of(self.sheet, 0) if self.ready else Place(0, 0.0, 0.0)

    def _take_up_others_marks(self) -> None:
        """Another window's changes make a new catalogue, and so does recognising another file with these pages."""
        if self._catalogue is not self._session.library.catalogue:
            self._catalogue = self._session.library.catalogue
            self._take_up_marks()

    def _take_up_marks(self) -> None:
        if (marks := self._store.marks(self.key)) != self.marks:
            self.marks = marks
            self._revise()

    def _let_go(self, *, keep: bool) -> None:
        """Of this version. With `keep`, something was made on it that must outlast a change of its file."""
        self.reading.close()
        if keep and not self._recognised:
            recognise_at_last(self._session, self.document, self.reading.sheet or self.reading.cached)

    def _reload(self, document: Document) -> None:
        """It stays at the same page's number until it is recognised, and then goes to where that page is now."""
        place = self.place()
        self._let_go(keep=True)
        with self._session.going_on():
            self._session.host.submit(partial(self._store.leave, self.key, place), Lane.WRITING).result()
            if self._store.is_recognised(document.content_key):
                place = self._store.left_at(document.content_key) or Place(0, 0.0, 0.0)
        self._load(document, None, place)
        self._start_is_final = False
        self._session.play_from(self.key)

    def _remember_new_place(self) -> None:
        if self._storing and self._storing.done():
            storing, self._storing = self._storing, None
            storing.result()
        present = (self.stand.position.column, self.stand.view)
        if present != self._remembered:
            self._remembered = present
            self._store_place()

    def _store_place(self) -> None:
        """Where a new file merely opened must not replace where its score was left."""
        if not self._untouched() or (self.ready and self._recognised):
            self._storing = self._session.host.submit(partial(self._store.leave, self.key, self.place()), Lane.WRITING)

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
