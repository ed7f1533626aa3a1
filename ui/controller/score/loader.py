"""An open score's way from its file: it is shown, read, recognised, and put where it was left."""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from ....models.sheet import Sheet
from ....offline.scores.excerpts import Excerpt
from ....offline.scores.pages.document import Document
from ...library.marks import Place, place_of
from ...library.upkeep.labour import Lane
from ..host import Reading
from ..session import Session
from .open_score import OpenScore
from .watching import Watch, recognise, recognise_at_last

FIRST_PAGE = Place(0, 0.0, 0.0)


class ScoreLoader:
    """Gives its `score` the reading as that arrives, and stores where the score is left.

    When another program saves the file, all of that begins again.

    Args:
        paths: As the user named the document.
        at: Where to put the cursor. By default it opens at the page where it was left.
        reading: One that has been begun already.
    """

    def __init__(
        self,
        session: Session,
        document: Document,
        paths: Sequence[Path],
        *,
        at: Place | None = None,
        reading: Reading | None = None,
    ) -> None:
        self.score = OpenScore(session, paths)
        self._session = session
        self._store = session.store
        self._load(document, reading, at)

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
        self._let_go(keep=bool(self.score.marks) or self.score.pencilled or played)

    # Each version of the file

    def _load(self, document: Document, reading: Reading | None, at: Place | None) -> None:
        session = self._session
        self._recall(document, at)
        self.reading = reading or session.host.read(document)
        self.score.show(document, self.reading.cached)
        self._watch = Watch(session, document, self.score.paths)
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

    def _recall(self, document: Document, at: Place | None) -> None:
        """What is stored of this version, as far as the database can be used."""
        session = self._session
        key = document.content_key
        self._start = at
        self._recognised = not self._store.lasting
        session.say_trouble()
        with session.going_on():
            self._store.opened(key, self.score.paths, len(document))
        session.use_settings_of(key)
        with session.going_on():
            self._start = at or self._store.left_at(key)
            self._recognised |= self._store.is_recognised(key)

    def _reload(self, document: Document) -> None:
        """It stays at the same page's number until it is recognised, and then goes to where that page is now."""
        place = self.score.place()
        self._let_go(keep=True)
        with self._session.going_on():
            self._leave_at(place).result()
            if self._store.is_recognised(document.content_key):
                place = self._store.left_at(document.content_key) or FIRST_PAGE
        self._load(document, None, place)
        self._start_is_final = False
        self._session.play_from(self.score.key)

    def _let_go(self, *, keep: bool) -> None:
        """With `keep`, something was made on this version that must outlast a change of its file."""
        self.reading.close()
        if keep and not self._recognised:
            recognise_at_last(self._session, self.score.document, self.reading.sheet or self.reading.cached)

    # Being read and recognised

    def _take_up_reading(self) -> None:
        """Whatever of it has just arrived."""
        if self.score.ready:
            return
        reading = self.reading
        pages = self.score.pages
        if sheet := reading.sheet:
            if not pages.can_wait_for(len(sheet.columns)):
                self._take_up(sheet)
        elif (excerpt := reading.excerpt) and excerpt is not self._excerpt:
            self._excerpt = excerpt
            self._take_up(*excerpt)
        reading.shown = pages.shown_anywhere()

    def _take_up(self, sheet: Sheet, pending: frozenset[int] | None = None) -> None:
        """A score that is new and has not been turned opens at its first music."""
        score = self.score
        page = score.place().page
        untouched = self._untouched()
        was_followed = score.followed
        score.grow(sheet, pending)
        if was_followed:
            self._opening = score.place() if untouched else self._opening
            return
        self._followed_from = self._session.now
        if untouched:
            self._go_to_start()
        else:
            score.pages.open_page(page)

    def _take_up_recognition(self) -> None:
        """A file that is new may be another version of a known score, which brings its marks, place and layout."""
        session, score = self._session, self.score
        if self._recognised or not self.reading.ended:
            return
        self._recognition = self._recognition or recognise(session, score.document, self.reading.sheet)
        if not self._recognition.done():
            return
        self._recognised = True
        self._recognition.result()
        untouched = self._untouched()
        settings = session.settings
        session.use_settings_of(score.key)
        if session.settings != settings:
            score.pages.fit_screens()
        score.refresh_marks()
        if untouched and not self._start_is_final:
            left_at = self._store.left_at(score.key)
            if left_at or self._start:  # with only the latter, other music was saved over the open file
                self._start = left_at or (place_of(score.sheet, 0) if score.ready else FIRST_PAGE)
                self._go_to_start()
        session.library.refresh_soon()

    def _take_up_others_marks(self) -> None:
        """Another window's changes make a new catalogue, and so does recognising another file with these pages."""
        if self._catalogue is not self._session.library.catalogue:
            self._catalogue = self._session.library.catalogue
            self.score.refresh_marks()

    # Where it opens, and where it is left

    def _go_to_start(self) -> None:
        score = self.score
        if start := self._start:
            score.pages.open_page(start.page)
            column = score.sheet.column_near(*start) if self._exact_start else None
            if column is not None and score.allows(column):
                score.stand.move_to(column)
        self._opening = score.place()
        self._remembered = (score.stand.position.column, score.stand.view)

    def _untouched(self) -> bool:
        """Whether it has been neither turned, pointed at nor played from since it was opened."""
        played = self.score.followed and self._session.instrument.last_note > self._followed_from
        return self.score.place() == self._opening and not played

    def _remember_new_place(self) -> None:
        if self._storing and self._storing.done():
            storing, self._storing = self._storing, None
            storing.result()
        present = (self.score.stand.position.column, self.score.stand.view)
        if present != self._remembered:
            self._remembered = present
            self._store_place()

    def _store_place(self) -> None:
        """Where a new file merely opened must not replace where its score was left."""
        if not self._untouched() or (self.score.ready and self._recognised):
            self._storing = self._leave_at(self.score.place())

    def _leave_at(self, place: Place) -> Future[None]:
        return self._session.host.submit(partial(self._store.leave, self.score.key, place), Lane.WRITING)
