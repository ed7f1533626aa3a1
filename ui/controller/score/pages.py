"""A Stand whose screens are the session's, and the pixels at which each of them shows the pages."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np

from ....follower.layout.geometry import Box, Geometry, LayoutKind, ShownBand
from ....follower.layout.spreading import PageSize
from ....follower.layout.view import Layout, Need, Screen
from ....follower.position import State
from ....follower.stand import LONG_AGO, Stand
from ....models.sheet import JumpKind, Sheet
from ....offline.scores.pages.document import Document
from ..session import ScreenState, Session
from ..snapshot import Cursor, Frame, Music, Seam
from .leafing import STRIDE, Leafing

QUICK_COLUMNS = 10_000  # a Sheet of so many is taken up between two notes,
GAP_SECONDS = 1.0  # and a larger one after so long a silence, if it can wait
JOINED = 0.03  # of a page: bands of it that are nearer than this need no seam
COLUMN_OVERHANG = 0.08  # of a line's height, by which a column's box passes its outer staff lines
COLUMNS_ACROSS_PAGE_HEIGHT = 80
LEAST_COLUMN_WIDTH = 6  # pixels
WAYS = {
    None: "Going on",
    JumpKind.REPEAT: "Repeat",
    JumpKind.ENDING: "Second ending",
    JumpKind.DA_CAPO: "Da capo",
    JumpKind.DAL_SEGNO: "Dal segno",
    JumpKind.CODA: "Coda",
    JumpKind.FINE: "After Fine",
    JumpKind.LOOP: "Loop",
}


def unread_sheet(document: Document) -> Sheet:
    return Sheet.unread([document.aspect(page) for page in range(len(document))])


class Pages:
    """While the music is `growing` the screens show the pages as if unread, since margins are those of the whole book.

    Afterwards each screen goes on so until none of its lines is left.

    Args:
        document: Its content key.
        pending: As for `grow`.

    Attributes:
        growing: Whether the sheet is of excerpts, so that its bars and pieces are not final.
        pending: The pages whose music is still to come.
    """

    def __init__(self, session: Session, document: str, sheet: Sheet, pending: frozenset[int] | None = None) -> None:
        self.growing = pending is not None
        self.pending = pending or frozenset()
        self._session = session
        self._document = document
        self._geometries: dict[str, Geometry] = {}
        self._laid_out: dict[str, tuple[Layout, Music]] = {}  # a layout changes far more seldom than it is asked for
        self._as_unread: dict[str, tuple[int, ...]] = {}  # by screen, the lines that it last showed so
        self._begin(Stand(sheet))

    def grow(self, sheet: Sheet, within: range | None, pending: frozenset[int] | None) -> None:
        """Take the music of other pages, or with None for those `pending` all that there will be.

        The cursor and all that is on the screens stay where they are. Only the very first music opens at its own page.
        """
        old = self.stand.sheet
        self.growing = pending is not None
        self.pending = pending or frozenset()
        if len(old.columns):
            self._as_unread = dict.fromkeys(self._session.screens, ())
            self.stand.grow(sheet, self._screens_for(sheet), within)
            return
        seen_unread = not len(old.strips) and np.isin(self.shown(None), sheet.strips["page"]).any()
        self._as_unread = dict.fromkeys(self._session.screens if seen_unread else (), ())
        self._begin(Stand(sheet, within=within))

    def can_wait_for(self, columns: int) -> bool:
        """Whether to put off growing to so many, because that would hold the cursor back for a moment."""
        session = self._session
        in_phrase = session.now < session.instrument.last_note + GAP_SECONDS
        following = self.stand.position.state == State.FOLLOWING
        return columns > QUICK_COLUMNS and in_phrase and following and self.pending.isdisjoint(self._near_screens())

    def fit_screens(self) -> None:
        self.stand.set_screens(self._screens_for(self.stand.sheet))
        self.stand.set_lead(self._session.settings.lead)

    def fit_to_reading(self) -> None:
        """Crop and spread the pages of each screen that has just replaced all its lines: none is seen to move."""
        if self.growing:
            return
        if not self._may_scroll and not self._session.playing:
            self._may_scroll = True
            self.fit_screens()
        for name, before in list(self._as_unread.items()):
            strips = self.stand.layout_on(name).strips if name in self._geometries else ()
            self._as_unread[name] = strips
            if not strips or (before and set(before).isdisjoint(strips)):
                del self._as_unread[name]
                self.fit_screens()

    def revise(self, sheet: Sheet, within: range | None) -> None:
        self.stand.revise(sheet, within)
        self._laid_out.clear()  # other jumps put other pages ahead

    def open_page(
        self, page: int, screen: str | None = None, time: float = LONG_AGO, *, browsing: bool = False
    ) -> None:
        """As `Stand.open_at` does a leaf. Pages outside the score mean its first or its last."""
        pages = self.stand.sheet.leaves["page"]
        leaf = int(pages.searchsorted(min(max(page, 0), pages[-1])))
        self.stand.open_at(leaf, time, screen, browsing=browsing)

    def first_column(self, screen: str | None) -> int | None:
        """The one nearest the top left of a screen, unless the page there has no music."""
        band = self.stand.layout_on(screen).view[0]
        return self.stand.sheet.column_near(band.page, band.left, band.top)

    def shown(self, screen: str | None) -> list[int]:
        """The pages on a screen, or on the first, apart from the inset's."""
        return [band.page for band in self.stand.layout_on(screen).view if not band.inset]

    def shown_anywhere(self) -> list[int]:
        return [page for screen in self._session.screens or (None,) for page in self.shown(screen)]

    def unreadable(self) -> list[int]:
        """The pages that were tried, and could be read only in part or not at all."""
        leaves = self.stand.sheet.leaves
        return [page for page in leaves["page"][leaves["unread"]].tolist() if page not in self.pending]

    def leafing(self, screen: ScreenState) -> Leafing:
        geometry = self._geometries[screen.name]
        leaf = geometry.screen.leaf_showing(self.stand.layout_on(screen.name).view[0])
        return Leafing(geometry, leaf - leaf % STRIDE)

    def width_filled(self, screen: ScreenState) -> float:
        return self.music(screen).bands[0].shown.width / screen.shape.width

    def music(self, screen: ScreenState) -> Music:
        """Without a cursor or marks."""
        layout = self.stand.layout_on(screen.name)
        known_layout, music = self._laid_out.get(screen.name, (None, None))
        if music is None or layout != known_layout:
            geometry = self._geometries[screen.name]
            bands = geometry.show(layout.view)
            music = Music(
                document=self._document,
                layout=geometry.layout,
                bands=bands,
                seams=_seams(geometry, bands),
                ahead=self._ahead(geometry, layout),
                inset=self._frame(layout.inset.need, bands) if layout.inset else None,
            )
            self._laid_out[screen.name] = (layout, music)
        return music

    def way_named(self, need: Need, page: int) -> str:
        """For an inset of this page."""
        bar = "" if self.growing else f"bar {self.stand.sheet.point(need.column)['bar']}, "  # counted from the start
        return f"{WAYS[need.jump]}: {bar}p. {page + 1}"

    def column_boxes(self, music: Music, column: int) -> list[Box]:
        """None if the column is not on that screen, and two if it is in the inset as well, which comes first."""
        sheet = self.stand.sheet
        strip = sheet.strips[sheet.columns["strip"][column]]
        page = int(strip["page"])
        top = float(strip["top"])
        boxes = []
        for part in music.bands:
            band = part.band
            if band.page == page and band.top <= top < band.bottom and band.left <= strip["left"] < band.right:
                height = (float(strip["bottom"]) - top) * part.size.height
                overhang = round(COLUMN_OVERHANG * height)
                centre, first_row = part.pixel(float(sheet.columns["x"][column]), top)
                width = max(part.size.height // COLUMNS_ACROSS_PAGE_HEIGHT, LEAST_COLUMN_WIDTH)
                box = Box(centre - width // 2, first_row - overhang, width, round(height) + 2 * overhang)
                boxes.insert(0 if band.inset else len(boxes), box)
        return boxes

    def cursor(self, music: Music, column: int, state: State) -> Cursor | None:
        boxes = self.column_boxes(music, column)
        return Cursor(boxes[0], int(self.stand.sheet.point(column)["bar"]), state, tuple(boxes[1:])) if boxes else None

    def passage_boxes(self, music: Music, columns: range) -> list[Box]:
        """One for each line of the passage that is on that screen."""
        strips = self.stand.sheet.columns["strip"]
        boxes = []
        for strip in range(strips[columns[0]], strips[columns[-1]] + 1):
            first = max(int(strips.searchsorted(strip)), columns[0])
            last = min(int(strips.searchsorted(strip, side="right")) - 1, columns[-1])
            if first <= last:
                for start, end in zip(self.column_boxes(music, first), self.column_boxes(music, last)):
                    boxes.append(start._replace(width=end.left + end.width - start.left))
        return boxes

    def _begin(self, stand: Stand) -> None:
        self.stand = stand
        self._may_scroll = not self.growing
        self.fit_screens()

    def _near_screens(self) -> set[int]:
        """The pages on them, and the next on either side that has music or may have."""
        pages = sorted(self.pending.union(self.stand.sheet.strips["page"].tolist()))
        places = (bisect_left(pages, page) for page in self.shown_anywhere())
        return {near for place in places for near in pages[max(place - 1, 0) : place + 2]}

    def _screens_for(self, sheet: Sheet) -> dict[str, Screen]:
        self._geometries = {name: self._geometry(sheet, screen) for name, screen in self._session.screens.items()}
        self._laid_out.clear()
        return {name: geometry.screen for name, geometry in self._geometries.items()}

    def _geometry(self, sheet: Sheet, screen: ScreenState) -> Geometry:
        settings = self._session.settings_on(screen)
        return Geometry(
            sheet,
            screen.shape,
            layout=settings.layout if self._may_scroll or settings.layout != LayoutKind.SCROLL else LayoutKind.HALF,
            zoom=settings.zoom,
            crop=settings.crop,
            as_unread=self.growing or screen.name in self._as_unread,
        )

    def _frame(self, need: Need, bands: tuple[ShownBand, ...]) -> Frame:
        (part,) = (part for part in bands if part.band.inset)
        return Frame(part.shown, self.way_named(need, part.band.page))

    def _ahead(self, geometry: Geometry, layout: Layout) -> tuple[PageSize, ...]:
        """The pages that a turn or a written jump may bring next."""
        sheet = self.stand.sheet
        shown = [geometry.screen.leaf_showing(band) for band in layout.view]
        sources = sheet.strips["leaf"][sheet.columns["strip"][sheet.jumps["source"]]]
        targets = sheet.strips["leaf"][sheet.columns["strip"][sheet.jumps["target"]]]
        first, last = min(shown), max(shown)
        next_music = np.sort(sheet.strips["leaf"][sheet.strips["leaf"] > last])[:1]  # past any blank pages and covers
        leaves = [last + 1, *next_music, *targets[np.isin(sources, shown)], first - 1, last + 2, first - 2]
        return tuple(geometry.page_size(leaf) for leaf in dict.fromkeys(leaves) if 0 <= leaf < len(sheet.leaves))


def _seams(geometry: Geometry, bands: tuple[ShownBand, ...]) -> tuple[Seam, ...]:
    """The inset's frame needs none."""
    seams = []
    for upper, lower in pairwise(bands):
        beside = upper.band.side != lower.band.side
        joined = upper.band.page == lower.band.page and abs(lower.band.top - upper.band.bottom) < JOINED
        if beside or joined or upper.band.inset or lower.band.inset:
            continue
        row = (upper.shown.top + upper.shown.height + lower.shown.top) // 2
        goes_on = geometry.layout == LayoutKind.SCROLL and lower.band.page == upper.band.page + 1
        seams.append(Seam(Box(lower.shown.left, row, lower.shown.width, 0), upper.band.page, lower.band.page, goes_on))
    return tuple(seams)
