"""A setlist's items, all opened beforehand so that none keeps the player waiting, and which music each of them is."""

from contextlib import suppress
from typing import NamedTuple

from ....follower.position import warm_up
from ....models.errors import LeafturnError
from ....models.sheet import Sheet
from ....offline.scores.excerpts import Excerpt
from ....offline.scores.opening import open_document
from ....offline.scores.pages.document import Document
from ....offline.scores.reading import recalled_sheet
from ...library.catalogue import Catalogue, Item, Setlist
from ...library.marks import place_of
from ..menus.setlists import item_title
from ..score.pages import unread_sheet
from .joining import Passage, columns_with_partner, pages_of


class OpenItem:
    """The items of one score share their document.

    Attributes:
        listed_at: Among the setlist's items.
        first_page: Where to begin reading it.
        passage: As far as it is known, without the user's marks.
        final: Whether the reading of its score has ended.
        pending: The passage's pages whose music is still to come.
    """

    def __init__(self, listed_at: int, item: Item, title: str, document: Document, sheet: Sheet | None) -> None:
        self.listed_at = listed_at
        self.key = item.key
        self.title = title
        self.document = document
        self._place = item.part.place if item.part else None
        self.first_page = min(self._place.page, len(document) - 1) if self._place else 0
        self._excerpt: Excerpt | None = None
        self.final = False
        self.pending = frozenset(range(self.first_page, len(document)))
        unread = unread_sheet(document)
        unread.leaves["unread"] = True
        self.passage = Passage(document, unread, range(0), self.first_page)
        if sheet:
            self.finish(sheet)

    def lacks(self, page: int) -> bool:
        """Whether it has music still to come, from this page on."""
        return max(self.pending, default=-1) >= page

    def offer(self, excerpt: Excerpt, page: int) -> bool:
        """It takes one that has this page, and goes on from there as far as its last did. Returns whether it has."""
        reach = _reach(excerpt, page)
        if excerpt is self._excerpt or reach == page or (self._excerpt and reach < _reach(self._excerpt, page)):
            return False
        self._excerpt = excerpt
        columns = self._columns_in(*excerpt)
        first_page = min(self.first_page, place_of(excerpt.sheet, columns.start).page)
        self.passage = Passage(self.document, excerpt.sheet, columns, first_page)
        self.pending = excerpt.pending.intersection(pages_of(self.passage))
        return True

    def finish(self, sheet: Sheet | None) -> None:
        """With the whole reading. If that has failed, what is known stays."""
        if sheet:
            self.passage = Passage(self.document, sheet, self._columns_in(sheet, frozenset()))
        self.final = True
        self.pending = frozenset()

    def _columns_in(self, sheet: Sheet, pending: frozenset[int]) -> range:
        """An excerpt may have moved away from its place. It is then taken to be the piece that is nearest to that."""
        every = range(len(sheet.columns))
        column = sheet.column_near(*self._place) if self._place else None
        if self._place and self.first_page in pending:
            column = every[0] if self.first_page < sheet.strips["page"].min() else every[-1]
        return every if column is None else columns_with_partner(sheet, int(sheet.point(column)["piece"]))


class Programme(NamedTuple):
    """A setlist that is ready to be played."""

    name: str
    items: list[OpenItem]
    left_out: list[str]  # the titles of those that cannot be opened


def prepare(setlist: Setlist, catalogue: Catalogue) -> Programme:
    """Open every item, which is slow."""
    scores: dict[str, tuple[Document, Sheet | None]] = {}
    items = []
    left_out = []
    for index, item in enumerate(setlist.items):
        entry = catalogue.entry(item.key)
        title = item_title(catalogue, item)
        if entry and entry.key not in scores:
            with suppress(LeafturnError, OSError):
                document = open_document(entry.paths)
                scores[entry.key] = (document, recalled_sheet(document))
        if entry and entry.key in scores:
            items.append(OpenItem(index, item._replace(key=entry.key), title, *scores[entry.key]))
        else:
            left_out.append(title)
    if not items:
        raise LeafturnError(f"Nothing in {setlist.name} can be opened. Its files are missing or locked.")
    if any(item.final for item in items):
        warm_up()
    return Programme(setlist.name, items, left_out)


def _reach(excerpt: Excerpt, page: int) -> float:
    """The first page, from this one on, whose music it lacks."""
    return min((other for other in excerpt.pending if other >= page), default=float("inf"))
