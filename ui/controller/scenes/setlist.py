"""A setlist on the stand. Its items are joined into one book, which is followed and turned like any other."""

from bisect import bisect_right

from ....models.performance import Note
from ....models.sheet import Sheet
from ...library.marks import MarkKind, with_marks
from ...wording import dotted, pages_named
from ..commands import Command, GoToItem, Show, Topic
from ..host import Reading
from ..menus.contents import bar_prompt, pages_menu
from ..score.pages import WAYS, Pages
from ..session import ScreenState, Session
from ..snapshot import Button, Menu, Music, Panel, Row
from .joining import JoinedDocument, Passage, columns_with_partner, join
from .playing import PlayingScene, tools
from .programme import OpenItem, Programme

REJOIN_AFTER = 3.0  # seconds of silence, since a new book has a new follower
ON_STAGE = (MarkKind.JUMP, MarkKind.NO_JUMP, MarkKind.BAR_NUMBER)  # loops and holds are for practice
BUTTONS = tools(Button("Setlist", Show(Topic.CONTENTS), "list-music"))


class SetlistScene(PlayingScene):
    """Items that have not been read can be turned by hand, and are read one by one meanwhile."""

    def __init__(self, session: Session, programme: Programme, first: int) -> None:
        super().__init__(session, BUTTONS)
        self._name, self._items, left_out = programme
        self._left_out = f"Left out, as missing or locked: {', '.join(left_out)}" if left_out else ""
        self._unread = list(dict.fromkeys(opened.source for opened in self._items if opened.source.sheet is None))
        self._reading: Reading | None = None
        self._outdated = False  # the joined book lacks a reading that has ended
        self._recorded: int | None = None  # the item whose score the playing is kept with
        self._arrived: float | None = None  # when the cursor left that item
        session.use_settings_of(None)
        self._take_up_readings()
        self._join()
        self._go_to(next((at for at, opened in enumerate(self._items) if opened.listed_at >= first), 0))
        self._record_with(self._present())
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
        session = self._session
        self._take_up_readings()
        playing = self.ready and session.now < session.instrument.last_note + REJOIN_AFTER
        if self._outdated and not (playing or self._written_on):
            self._join_again()
        super().tick()

    def menu(self, screen: ScreenState, show: Show) -> Panel | None:
        match show.topic:
            case Topic.CONTENTS:
                return self._contents(screen)
            case Topic.PAGES | Topic.GO_TO_PAGE:
                labels = [self._page_named(page) for page in range(len(self.document))]
                return pages_menu(self.document, self.pages, screen.name, labels)
            case Topic.GO_TO_BAR if self.ready:
                return bar_prompt(self.stand)
        return None

    def close(self) -> None:
        if self._reading:
            self._reading.close()

    # The joined book

    def _take_up_readings(self) -> None:
        while self._unread:
            source = self._unread[0]
            self._reading = self._reading or self._session.host.read(source.document)
            if self._reading.sheet is None and not self._reading.failure:
                return
            source.sheet = self._reading.sheet
            self._outdated |= source.sheet is not None
            self._reading = None
            del self._unread[0]

    def _join(self) -> None:
        self._document, sheet, self._starts = join(self._name, [self._passage(opened) for opened in self._items])
        self._pages = Pages(self._session, self._document.content_key, sheet)
        self._outdated = False

    def _join_again(self) -> None:
        """The same item stays on the stand, and in it the cursor, or else the page."""
        present = self._present()
        start = self._starts[present]
        cursor = self._cursor_shown(None)
        shown = self._document.sources[min(self.pages.shown(None))]
        self._join()
        page, column = self._starts[present]
        if cursor is not None and start.column is not None and column is not None:
            self.stand.move_to(column + cursor - start.column)
        elif shown in self._document.sources[page:]:
            self.pages.open_page(self._document.sources.index(shown, page))
        else:
            self._go_to(present)

    def _passage(self, opened: OpenItem) -> Passage:
        document = opened.source.document
        sheet = opened.source.sheet
        if sheet is None:
            sheet = Sheet.unread([document.aspect(page) for page in range(len(document))])
            sheet.leaves["unread"] = True
            return Passage(document, sheet, range(0))
        with self._session.going_on():
            marks = self._session.store.marks(opened.item.key)
            sheet, _ = with_marks(sheet, [mark for mark in marks if mark.kind in ON_STAGE])
        column = sheet.column_near(*opened.item.part.place) if opened.item.part else None
        if column is None:
            return Passage(document, sheet, range(len(sheet.columns)))
        return Passage(document, sheet, columns_with_partner(sheet, int(sheet.point(column)["piece"])))

    # Which item is being played

    def _at_column(self, column: int) -> int:
        return max(at for at, start in enumerate(self._starts) if start.column is not None and start.column <= column)

    def _at_page(self, page: int) -> int:
        return bisect_right(self._starts, page, key=lambda start: start.page) - 1

    def _cursor_shown(self, screen: str | None) -> int | None:
        """Its column, if its page is on the screen."""
        column = self.stand.position.column
        return column if self.ready and self.stand.sheet.point(column)["page"] in self.pages.shown(screen) else None

    def _present(self, screen: str | None = None) -> int:
        """The cursor's, or else that of the earliest page on the screen."""
        column = self._cursor_shown(screen)
        return self._at_page(min(self.pages.shown(screen))) if column is None else self._at_column(column)

    def _go_to(self, at: int) -> None:
        page, column = self._starts[at]
        self.pages.open_page(page)
        if column is not None:
            self.stand.move_to(column)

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
        self._session.play_from(self._items[at].item.key, since=self._arrived)
        self._recorded = at
        self._arrived = None

    def _handle(self, screen: ScreenState, command: Command) -> None:
        if isinstance(command, GoToItem) and 0 <= command.item < len(self._items):
            screen.close_panel()
            self._go_to(command.item)
        else:
            super()._handle(screen, command)

    # The snapshot

    def _contents(self, screen: ScreenState) -> Menu:
        present = self._present(screen.name)
        rows = [
            Row(opened.title, GoToItem(at), number=at + 1, chosen=at == present)
            for at, opened in enumerate(self._items)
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
        return self._items[at].title if page == self._starts[at].page else str(self._own_page(page) + 1)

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
        point = self.stand.sheet.point(inset.need.column)
        label = f"{WAYS[inset.need.jump]}: bar {point['bar']}, p. {self._own_page(int(point['page'])) + 1}"
        leaving = at > 0 and at != self._at_column(self.stand.position.column)
        if leaving and inset.need.column == self._starts[at].column:
            label = f"Next: {self._items[at].title}"
        return music._replace(seams=seams, inset=music.inset._replace(label=label))

    def _playing_title(self, screen: ScreenState) -> str:
        return self._items[self._present(screen.name)].title

    def _page_label(self, screen: ScreenState) -> str:
        present = self._present(screen.name)
        document = self._items[present].source.document
        shown = (self._document.sources[page] for page in self.pages.shown(screen.name))
        pages = pages_named([page for source, page in shown if source is document])
        return dotted(f"p. {pages}", f"{present + 1} of {len(self._items)}")

    def _trouble(self) -> tuple[str, bool] | None:
        if self.ready:
            return None
        return (self._reading.progress, False) if self._reading else ("Nothing here could be read: turn by hand", True)

    def _remarks(self, state: str) -> tuple[list[str], bool]:
        following = self._items[self._present() + 1 :][:1]
        parts = [state, *(f"Next: {opened.title}" for opened in following)]
        return [*parts, self._reading.progress if self._reading else ""], False
