"""Reading a score from the pages that are on screen outwards, so that they can be followed long before the rest.

An excerpt is made again whenever those pages, or others near them, are new to it. It has the music of a dozen at most,
so it is as quick in any length of book. Keys and bar numbers are decided over the whole book, so no excerpt is cached.
"""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import filterfalse, islice
from typing import TYPE_CHECKING, NamedTuple

from ...models.detector.symbols import WEIGHTS
from ...models.sheet import Sheet
from .pages.document import Document
from .pages.facsimile import Facsimile
from .reading import keep_sheet, read_sheet

if TYPE_CHECKING:
    from .scans import ScannedPages

REACHES = ((0, 0), (0, 1), (1, 2), (4, 6))  # pages before and after those shown, in each excerpt that is worth making
LOOK_SECONDS = 0.1  # between two looks at the screens, while the whole Sheet is put together


class Excerpt(NamedTuple):
    """A Sheet with every page, but without the music of those that are `pending`. It marks them as unread."""

    sheet: Sheet
    pending: frozenset[int]


# It is given the pages read, the pages in all, and any new excerpt. It returns the pages that are on screen.
Report = Callable[[int, int, Excerpt | None], Collection[int]]


def read_shown_first(document: Document, device: str | None, report: Report) -> Sheet:
    """The same Sheet as `read_sheet` gives. While no page is shown, it reads in order and makes no excerpts."""
    if not isinstance(document, Facsimile):
        return read_sheet(document)
    from .scans import ScannedPages  # OpenCV and SciPy are slow to load

    total = len(document)
    pages = ScannedPages(document, WEIGHTS)
    focus = _Focus(pages, total)
    for done in pages.scan(device, focus.choose):
        focus.shown = report(done, total, focus.new_excerpt())
    with ThreadPoolExecutor(1) as thread:  # a thick book takes many seconds, in which the player may turn elsewhere
        whole = thread.submit(pages.whole)
        while wait([whole], LOOK_SECONDS).not_done:
            focus.shown = report(total, total, focus.new_excerpt())
    return keep_sheet(document, whole.result())


class _Focus:
    """Which pages matter most."""

    def __init__(self, pages: "ScannedPages", total: int) -> None:
        self.shown: Collection[int] = ()
        self._pages = pages
        self._total = total
        self._given: set[int] = set()  # the pages of the last excerpt

    def choose(self, waiting: Collection[int]) -> int:
        """Of the smallest circle that has any, the first from those shown on, or else the last before them."""
        first = min(self.shown, default=0)
        for circle in self._circles():
            if candidates := [page for page in circle if page in waiting]:
                return min(candidates, key=lambda page: (page < first, abs(page - first)))
        return min(waiting, key=lambda page: (page - first) % self._total)

    def new_excerpt(self) -> Excerpt | None:
        """Of the widest circle that has been scanned, unless the last excerpt holds that too."""
        scans = self._pages.scans
        circle = max((circle for circle in self._circles() if circle <= scans.keys()), key=len, default=set())
        if circle <= self._given or len(circle) == self._total or all(map(self._is_without_music, circle)):
            return None
        self._given = circle
        known = circle.union(filter(self._is_without_music, scans))  # a cover is not waited for twice
        sheet = self._pages.part(sorted(known))
        return Excerpt(sheet, frozenset(range(self._total)) - known) if len(sheet.columns) else None

    def _circles(self) -> list[set[int]]:
        """The pages within each of REACHES. From covers and a preface they reach on to the first music."""
        middle = set(self.shown)
        if middle and all(map(self._is_without_music, middle)):
            middle.update(islice(filterfalse(self._is_without_music, range(max(middle), self._total)), 1))
        return [
            {near for page in middle for near in range(max(page - before, 0), min(page + after + 1, self._total))}
            for before, after in REACHES
        ]

    def _is_without_music(self, page: int) -> bool:
        return page in self._pages.scans and not self._pages.scans[page].has_music
