"""A setlist on the stand. Its items are joined into one book, which is followed and turned like any other."""

from bisect import bisect_right

from ....models.performance import Note
from ....models.sheet import Sheet
from ...library.marks import Mark, MarkKind, place_of, with_marks
from ...wording import dotted, pages_named
from ..commands import FORWARD, Command, GoToItem, Show, Topic
from ..menus.contents import bar_prompt, pages_menu
from ..score.pages import Pages
from ..session import ScreenState, Session
from ..setlist.joining import JoinedDocument, Passage, join
from ..setlist.programme import OpenItem, Programme
from ..setlist.readings import Readings, Shown
from ..snapshot import Button, Menu, Music, Panel, Row
from .playing import PlayingScene, tools

FOR_PRACTICE = (MarkKind.LOOP, MarkKind.HOLD)  # the marks that do not hold in a setlist
BUTTONS = tools(Button("Setlist", Show(Topic.CONTENTS), "list-music"))


class SetlistScene(PlayingScene):
    """The book's pages never change, so nothing on a screen moves as its music grows.

    An item that is unread at first therefore brings all the pages of its score. Those that prove to be none of its own
    are passed over. Items are known by their places among those that were opened.
    """

    def __init__(self, session: Session, programme: Programme, first: int) -> None:
        super().__init__(session, BUTTONS)
        self._name, self._items, left_out = programme
        self._left_out = f"Left out, as missing or locked: {', '.join(left_out)}" if left_out else ""
        self._marks: dict[str, list[Mark]] = {}  # by score
        with session.going_on():
            self._marks = {item.key: session.store.marks(item.key) for item in self._items}
        self._awaited: int | None = None  # the item that was gone to before its beginning had been read
        self._recorded: int | None = None  # the item whose score the playing is kept with
        self._arrived: float | None = None  # when the cursor left that item
        session.use_settings_of(None)

        at = next((at for at, item in enumerate(self._items) if item.listed_at >= first), 0)
        self._readings = Readings(session.host, self._items)
        self._readings.tick({self._items[at]: ()})
        self._uncut = self._readings.unfinished
        self._document, sheet, pending = self._join()
        self._pages = Pages(session, self._document.content_key, sheet, pending)
        self._go_to(at)
        self._record_with(at)
        if left_out:
            session.say(self._left_out)

    @property
    def title(self) -> str:
        return f"{self._name} – leafturn"

    @property
    def document(self) -> JoinedDocument:
        return self._document

    @property
    def pages(self) -> Pages:
        return self._pages

    @property
    def keeps_awake(self) -> bool:
        return True

    def tick(self) -> None:
        if self.pages.growing:
            self._outdated |= self._readings.tick(self._shown_by_item())
            columns = sum(len(item.passage.columns) for item in self._items)
            if self._outdated and not (self._written_on or self.pages.can_wait_for(columns)):
                self._grow()
        super().tick()

    def menu(self, screen: ScreenState, show: Show) -> Panel | None:
        match show.topic:
            case Topic.CONTENTS:
                return self._contents(screen)
            case Topic.PAGES | Topic.GO_TO_PAGE:
                labels = {page: self._page_named(page) for page in sorted(self._played_pages)}
                return pages_menu(self.document, self.pages, screen.name, labels)
            case Topic.GO_TO_BAR if self._bars_are_numbered:
                return bar_prompt(self.stand)
        return None

    def close(self) -> None:
        self._readings.close()

    # The joined book

    def _join(self) -> tuple[JoinedDocument, Sheet, frozenset[int] | None]:
        """Of the items as they are now. The last is what is pending, as `Pages` takes it."""
        document, sheet, self._spans = join(self._name, list(map(self._passage, self._items)), self._uncut)
        self._played_pages = {page for span in self._spans for page in span.pages}
        self._final = [item.final for item in self._items]
        self._outdated = False  # the book lacks something that has been read
        pending = (span.offset + page for item, span in zip(self._items, self._spans) for page in item.pending)
        return document, sheet, None if all(self._final) else frozenset(pending)

    def _passage(self, item: OpenItem) -> Passage:
        passage = item.passage
        if not passage.columns:
            return passage
        item.document.put_right(passage.sheet)
        marks = [mark for mark in self._marks.get(item.key, ()) if mark.kind not in FOR_PRACTICE]
        sheet, _ = with_marks(passage.sheet, marks)
        return passage._replace(sheet=sheet)

    def _grow(self) -> None:
        awaited, self._awaited = self._awaited_on(None), None
        had_music, page = self.ready, min(self.pages.shown(None))
        _, sheet, pending = self._join()
        self.pages.grow(sheet, None, pending)
        if awaited is not None:
            self._go_to(awaited)
        elif not had_music:
            self.pages.open_page(page)

    def _shown_by_item(self) -> Shown:
        shown: dict[OpenItem, list[int]] = {self._items[self._present()]: []}
        for page in self.pages.shown_anywhere():
            if page in self._played_pages:
                shown.setdefault(self._items[self._at_page(page)], []).append(self._own_page(page))
        return shown

    # Which item is being played

    def _at_column(self, column: int) -> int:
        return max(at for at, span in enumerate(self._spans) if span.column is not None and span.column <= column)

    def _at_page(self, page: int) -> int:
        return bisect_right(self._spans, page, key=lambda span: span.start) - 1

    def _awaited_on(self, screen: str | None) -> int | None:
        """Unless it has been turned away from."""
        at = self._awaited
        return at if at is not None and self._spans[at].pages.start in self.pages.shown(screen) else None

    def _present(self, screen: str | None = None) -> int:
        """The awaited one; else the cursor's, if that is on the screen; else that of the earliest page there."""
        if (awaited := self._awaited_on(screen)) is not None:
            return awaited
        shown = self.pages.shown(screen)
        column = self.stand.position.column
        if self.ready and self.stand.sheet.point(column)["page"] in shown:
            return self._at_column(column)
        return self._at_page(min(self._played_pages.intersection(shown) or shown))

    def _go_to(self, at: int) -> None:
        span = self._spans[at]
        self.pages.open_page(span.pages.start)
        self._awaited = at if span.pages.start in self.pages.pending else None
        if span.column is not None and self._awaited is None:
            self.stand.move_to(span.column)

    def _after_note(self, note: Note) -> None:
        if not self.ready:
            return
        position = self.stand.position
        at = self._at_column(position.column)
        if at == self._recorded:
            self._arrived = None
            return
        self._arrived = note.time if self._arrived is None else self._arrived
        if position.settled:
            self._record_with(at)

    def _record_with(self, at: int) -> None:
        self._session.play_from(self._items[at].key, since=self._arrived)
        self._recorded = at
        self._arrived = None

    # Commands

    @property
    def _bars_are_numbered(self) -> bool:
        return self.ready and self._final[self._at_column(self.stand.position.column)]

    def _handle(self, screen: ScreenState, command: Command) -> None:
        if isinstance(command, GoToItem) and 0 <= command.item < len(self._items):
            screen.close_panel()
            self._go_to(command.item)
        else:
            super()._handle(screen, command)

    def _turn(self, screen: str | None, direction: int) -> None:
        super()._turn(screen, direction)
        shown = self.pages.shown(screen)
        if self._played_pages.isdisjoint(shown):
            self.pages.open_page(self._nearest_played(shown[0], direction), screen, time=self._session.now)

    def _go_to_page(self, screen: ScreenState, page: int) -> None:
        super()._go_to_page(screen, self._nearest_played(page, FORWARD))

    def _nearest_played(self, page: int, direction: int) -> int:
        """In this direction, if there is one that way."""
        return min(self._played_pages, key=lambda other: ((other - page) * direction < 0, abs(other - page)))

    # The snapshot

    def _contents(self, screen: ScreenState) -> Menu:
        present = self._present(screen.name)
        rows = [
            Row(item.title, GoToItem(at), number=at + 1, chosen=at == present) for at, item in enumerate(self._items)
        ]
        if self._left_out:
            rows.append(Row(self._left_out, icon="triangle-alert"))
        buttons = (
            Button("Pages", Show(Topic.PAGES), "layout-grid"),
            Button("Go to bar", Show(Topic.GO_TO_BAR), "hash"),
        )
        return Menu(self._name, tuple(rows), buttons=buttons)

    def _own_page(self, page: int) -> int:
        _, own_page = self._document.sources[page]
        return own_page

    def _page_named(self, page: int) -> str:
        at = self._at_page(page)
        return self._items[at].title if page == self._spans[at].pages.start else str(self._own_page(page) + 1)

    def _marking(self) -> tuple:
        return self._spans, self._awaited

    def _marked(self, screen: ScreenState, music: Music) -> Music:
        """Pages go by the numbers that are printed on them, and the way into another item by its title."""
        seams = tuple(
            seam._replace(page_above=self._own_page(seam.page_above), page_below=self._own_page(seam.page_below))
            for seam in music.seams
        )
        inset = self.stand.layout_on(screen.name).inset
        if inset is None or music.inset is None:
            return music._replace(seams=seams)
        at = self._at_column(inset.need.column)
        label = self.pages.way_named(inset.need, self._own_page(place_of(self.stand.sheet, inset.need.column).page))
        leaving = at > 0 and at != self._at_column(self.stand.position.column)
        if leaving and inset.need.column == self._spans[at].column:
            label = f"Next: {self._items[at].title}"
        return music._replace(seams=seams, inset=music.inset._replace(label=label))

    def _playing_title(self, screen: ScreenState) -> str:
        return self._items[self._present(screen.name)].title

    def _page_label(self, screen: ScreenState) -> str:
        present = self._present(screen.name)
        document = self._items[present].document
        shown = (self._document.sources[page] for page in self.pages.shown(screen.name))
        pages = pages_named([page for source, page in shown if source is document])
        return dotted(f"p. {pages}", f"{present + 1} of {len(self._items)}")

    def _failure(self) -> str:
        return "" if self.ready or self.pages.growing else "Nothing here could be read: turn by hand"

    def _progress(self) -> str:
        return self._readings.progress

    def _remarks(self, state: str) -> tuple[list[str], bool]:
        following = self._items[self._present() + 1 :][:1]
        return [state, *(f"Next: {item.title}" for item in following)], False
