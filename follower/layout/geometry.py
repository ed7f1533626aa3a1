"""Choosing the layout that suits a screen's shape, and turning its bands into pixels."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ...models.sheet import Sheet
from .paged import WHOLE_PAGE, PagedScreen
from .scroll import Scroll
from .spreading import PageSize, slices_of
from .view import Band, Screen, View

# Of a page's height, kept beside the staves. A brace stands on the left.
LEFT_ROOM = 0.035
RIGHT_ROOM = 0.018
# Cropping keeps at least this part of each page's height.
TITLE = 0.045
FOOT = 0.93
UNREAD_TITLE = 0.025  # a scan's heading is not read, so the room where it may be is kept, as far up as this
USUAL_WIDTH = 1.15  # times the median, up to which pages share one scale
TWO_PAGES_FROM = 1.6  # the screen's width, in widths of a page that fills its height
LEAST_SPREAD = 1.04  # times a page's height. For less, its lines are not moved apart
MOST_SPREAD = 1.5
LEAST_SCROLL_LINES = 2.2
LEAST_PAGE_HEIGHT = 8  # pixels


class LayoutKind(StrEnum):
    AUTO = "auto"
    HALF = "half"
    TWO = "two"
    SCROLL = "scroll"


class Shape(NamedTuple):
    """The room that a screen has for music, in pixels."""

    width: int
    height: int


class Box(NamedTuple):
    """In pixels, from the top left of the room for music."""

    left: int
    top: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        return self.left <= x < self.left + self.width and self.top <= y < self.top + self.height


class ShownBand(NamedTuple):
    band: Band
    size: PageSize
    page: Box  # where the whole page would lie
    shown: Box  # the part of it that is drawn, which may run past the screen's edge

    def pixel(self, x: float, y: float) -> tuple[int, int]:
        """Where a place on the band's page is on the screen."""
        return round(self.page.left + x * self.page.width), self.page.top + self.size.row_of(x, y)

    def place(self, pixel: tuple[int, int]) -> tuple[float, float]:
        """The inverse of `pixel`."""
        across, down = pixel
        x = (across - self.page.left) / self.page.width
        return x, self.size.height_at(x, down - self.page.top)


class Geometry:
    """A sheet on a screen of one shape. `screen` is the layout that was chosen, for a turner to fill.

    `zoom` is the share of the screen's width that a scroll fills. `crop` cuts the margins off, and moves the lines
    apart on a tall screen. With `as_unread` the pages keep the size and place that they had before they were read.
    """

    def __init__(
        self, sheet: Sheet, shape: Shape, *, layout: str, zoom: float, crop: bool, as_unread: bool = False
    ) -> None:
        self.shape = shape
        self._sheet = sheet
        leaves = sheet.leaves
        strips = sheet.strips
        all_read = len(strips) > 0 and not leaves["unread"].any()
        scrolls = layout == LayoutKind.SCROLL and all_read  # only lines can scroll
        self._fitted = len(strips) > 0 and (scrolls or not as_unread)
        self._has_music = np.isin(np.arange(len(leaves)), strips["leaf"])
        self._spans = np.stack([leaves["left"], leaves["right"]], 1)
        self._crop = WHOLE_PAGE
        self._most_spread = 1.0  # a page that is smaller than the others is still spread to their height
        if crop and self._fitted:
            self._most_spread = MOST_SPREAD
            top = min(strips["above"].min(), _heading_tops(sheet).min(initial=TITLE))
            self._crop = (float(top), max(float(strips["below"].max()), FOOT))
            self._spans = self._cropped_spans()
        widths = np.diff(self._spans)[:, 0] * leaves["aspect"]
        # Pages of about one size share one scale, so that half of one can stand over half of another.
        median_width = np.median(widths[self._has_music] if self._fitted else widths)
        self._usual_width = float(widths[widths <= USUAL_WIDTH * median_width].max())
        self._widths = np.maximum(widths, self._usual_width)
        self.layout = LayoutKind.SCROLL if scrolls else self._choose_pages(layout)
        self._sides = 2 if self.layout == LayoutKind.TWO else 1
        if scrolls:
            self._crop = (0.0, self._scroll_height(zoom))
            self.screen: Screen = Scroll(sheet, self._crop[1])
        else:
            self.screen = PagedScreen(sheet, self._sides, self._crop, self._first_left())

    def page_size(self, leaf: int) -> PageSize:
        """As large as fits. Where that leaves the screen's height unfilled, the lines are moved apart."""
        page = int(self._sheet.leaves["page"][leaf])
        top, bottom = self._kept_height(leaf)
        by_height = self.shape.height / (bottom - top)
        room = self.shape.width / self._sides
        height = max(int(min(by_height, room / self._widths[leaf])), LEAST_PAGE_HEIGHT)
        spread = int(min(by_height, room / self._usual_width * self._most_spread))
        if spread < LEAST_SPREAD * height or not self._has_music[leaf]:
            return PageSize(page, height, height)
        return PageSize(page, height, spread, slices_of(self._sheet, page, spread - height))

    def show(self, view: View) -> tuple[ShownBand, ...]:
        return tuple(map(self._show_band, view))

    def _show_band(self, band: Band) -> ShownBand:
        leaf = self.screen.leaf_showing(band)
        size = self.page_size(leaf)
        width = round(size.height * self._sheet.leaves["aspect"][leaf])
        left, right = self._spans[leaf]
        top, bottom = self._kept_height(leaf)
        room = self.shape.width / self._sides
        spacing = (room + min(self._widths[leaf] * size.height, room)) / 2
        centre = self.shape.width // 2 + (band.side - (self._sides - 1) / 2) * spacing
        page_top = self.shape.height // 2 + (band.screen_top - band.top - (top + bottom) / 2) * size.spread
        page = Box(round(centre - (left + right) / 2 * width), round(page_top), width, size.spread)
        first_row = round(band.top * size.spread)
        shown = Box(
            left=page.left + round(left * width),
            top=page.top + first_row,
            width=round((right - left) * width),
            height=round(band.bottom * size.spread) - first_row,
        )
        return ShownBand(band, size, page, shown)

    def _first_left(self) -> int:
        """A leaf that stands on the left: a duet's Secondo, or else the one where the music begins."""
        if not self._fitted:
            return 0
        secondo = self._sheet.bars["strip"][self._sheet.bars["facing"] > 0]
        return int(self._sheet.strips["leaf"][secondo[0] if len(secondo) else 0])

    def _kept_height(self, leaf: int) -> tuple[float, float]:
        """Covers are not cropped."""
        return self._crop if self._has_music[leaf] else WHOLE_PAGE

    def _cropped_spans(self) -> np.ndarray:
        """The left and right edge of each leaf's music."""
        leaves = self._sheet.leaves
        strips = self._sheet.strips
        lefts = np.ones(len(leaves))
        rights = np.zeros(len(leaves))
        np.minimum.at(lefts, strips["leaf"], strips["left"])
        np.maximum.at(rights, strips["leaf"], strips["right"])
        cropped = np.stack([lefts - LEFT_ROOM / leaves["aspect"], rights + RIGHT_ROOM / leaves["aspect"]], 1)
        cropped = cropped.clip(leaves["left"][:, None], leaves["right"][:, None])
        return np.where(self._has_music[:, None], cropped, self._spans)

    def _choose_pages(self, wanted: str) -> LayoutKind:
        wide = self.shape.width / self.shape.height > TWO_PAGES_FROM * self._usual_width
        if wanted == LayoutKind.TWO or (wanted == LayoutKind.AUTO and wide and len(self._sheet.leaves) > 1):
            return LayoutKind.TWO
        return LayoutKind.HALF

    def _scroll_height(self, zoom: float) -> float:
        """In page heights. Whatever the zoom, two usual lines fit with room to spare, and every line with the next."""
        lines = self._sheet.strips["below"] - self._sheet.strips["above"]
        zoomed = self.shape.height * self._usual_width / (self.shape.width * zoom)
        with_next = lines + np.append(lines[1:], 0)
        return max(zoomed, LEAST_SCROLL_LINES * float(np.median(lines)), float(with_next.max()))


def _heading_tops(sheet: Sheet) -> np.ndarray:
    pieces = sheet.pieces[sheet.pieces["bottom"] > sheet.pieces["top"]]
    return np.where(pieces["title"] != "", pieces["top"], np.maximum(pieces["top"], UNREAD_TITLE))
