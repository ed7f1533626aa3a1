"""A Stand whose screens are the session's, and the pixels at which each of them shows the pages."""

from itertools import pairwise

import numpy as np

from ....follower.layout.geometry import Box, Geometry, LayoutKind, ShownBand
from ....follower.layout.view import View
from ....follower.stand import Stand
from ....models.sheet import Sheet
from ..session import ScreenState, Session
from ..snapshot import Music, PageSize, Seam

JOINED = 0.03  # of a page: bands of it that are nearer than this need no seam
COLUMN_OVERHANG = 0.08  # of a line's height, by which a column's box passes its outer staff lines
COLUMNS_ACROSS_PAGE_HEIGHT = 80
LEAST_COLUMN_WIDTH = 6  # pixels


class Pages:
    def __init__(self, session: Session, document: str, sheet: Sheet, within: range | None = None) -> None:
        self.stand = Stand(sheet, within=within)
        self._session = session
        self._document = document
        self._geometries: dict[str, Geometry] = {}
        self._laid_out: dict[str, tuple[View, Music]] = {}  # a view changes far more seldom than it is asked for
        self.fit_screens()

    def fit_screens(self) -> None:
        settings = self._session.settings
        self._geometries = {
            name: Geometry(
                self.stand.sheet, screen.shape, layout=settings.layout, zoom=settings.zoom, crop=settings.crop
            )
            for name, screen in self._session.screens.items()
        }
        self.stand.set_screens({name: geometry.screen for name, geometry in self._geometries.items()})
        self._laid_out.clear()

    def revise(self, sheet: Sheet, within: range | None) -> None:
        self.stand.revise(sheet, within)
        self._laid_out.clear()  # other jumps put other pages ahead

    def open_page(self, page: int, screen: str | None = None, *, browsing: bool = False) -> None:
        """Pages outside the score mean its first or its last."""
        pages = self.stand.sheet.leaves["page"]
        leaf = int(pages.searchsorted(min(max(page, 0), pages[-1])))
        self.stand.open_at(leaf, screen=screen, browsing=browsing)

    def first_column(self, screen: str | None) -> int | None:
        """The one nearest the top left of a screen, unless the page there has no music."""
        band = self.stand.view_on(screen)[0]
        return self.stand.sheet.column_near(band.page, band.left, band.top)

    def shown(self, screen: str | None) -> list[int]:
        """The pages on a screen, or on the first."""
        return [band.page for band in self.stand.view_on(screen)]

    def width_filled(self, screen: ScreenState) -> float:
        return self.music(screen).bands[0].shown.width / screen.shape.width

    def music(self, screen: ScreenState) -> Music:
        """Without a cursor or signs."""
        view = self.stand.view_on(screen.name)
        known_view, music = self._laid_out.get(screen.name, ((), None))
        if music is None or view != known_view:
            geometry = self._geometries[screen.name]
            bands = geometry.show(view)
            music = Music(self._document, geometry.layout, bands, _seams(geometry, bands), self._ahead(geometry, view))
            self._laid_out[screen.name] = (view, music)
        return music

    def column_box(self, music: Music, column: int) -> Box | None:
        """None if the column is not on that screen."""
        sheet = self.stand.sheet
        strip = sheet.strips[sheet.columns["strip"][column]]
        page = int(strip["page"])
        top = float(strip["top"])
        for part in music.bands:
            band = part.band
            if band.page == page and band.top <= top < band.bottom and band.left <= strip["left"] < band.right:
                bottom = float(strip["bottom"])
                overhang = COLUMN_OVERHANG * (bottom - top)
                centre, first_row = part.pixel(float(sheet.columns["x"][column]), top - overhang)
                _, last_row = part.pixel(0, bottom + overhang)
                width = max(part.page.height // COLUMNS_ACROSS_PAGE_HEIGHT, LEAST_COLUMN_WIDTH)
                return Box(centre - width // 2, first_row, width, last_row - first_row)
        return None

    def _ahead(self, geometry: Geometry, view: View) -> tuple[PageSize, ...]:
        """The pages that a turn or a written jump may bring next."""
        sheet = self.stand.sheet
        shown = [geometry.screen.leaf_showing(band) for band in view]
        sources = sheet.strips["leaf"][sheet.columns["strip"][sheet.jumps["source"]]]
        targets = sheet.strips["leaf"][sheet.columns["strip"][sheet.jumps["target"]]]
        leaves = [max(shown) + 1, *targets[np.isin(sources, shown)], min(shown) - 1, max(shown) + 2, min(shown) - 2]
        return tuple(
            PageSize(int(sheet.leaves["page"][leaf]), geometry.page_height(leaf))
            for leaf in leaves
            if 0 <= leaf < len(sheet.leaves)
        )


def _seams(geometry: Geometry, bands: tuple[ShownBand, ...]) -> tuple[Seam, ...]:
    seams = []
    for upper, lower in pairwise(bands):
        beside = geometry.side_of(upper.band) != geometry.side_of(lower.band)
        joined = upper.band.page == lower.band.page and abs(lower.band.top - upper.band.bottom) < JOINED
        if beside or joined:
            continue
        row = (upper.shown.top + upper.shown.height + lower.shown.top) // 2
        goes_on = geometry.layout == LayoutKind.SCROLL and lower.band.page == upper.band.page + 1
        seams.append(Seam(Box(lower.shown.left, row, lower.shown.width, 0), upper.band.page, lower.band.page, goes_on))
    return tuple(seams)
