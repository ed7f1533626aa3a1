"""Choosing the layout that suits a screen's shape, and turning its bands into pixels."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ...models.sheet import Sheet
from .view import SLACK, Band, Screen, Scroll, View

# Of a page's height, kept beside the staves. A brace stands on the left.
LEFT_ROOM = 0.035
RIGHT_ROOM = 0.018
# Cropping keeps at least this part of each page's height.
TITLE = 0.045
FOOT = 0.93
WHOLE_PAGE = (0.0, 1.0)
USUAL_WIDTH = 1.15  # times the median, up to which pages share one scale
TWO_PAGES_FROM = 1.6  # the screen's width, in widths of a page that fills its height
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


class ShownBand(NamedTuple):
    band: Band
    page: Box  # where the whole page would lie
    shown: Box  # the part of it that is drawn, which may run past the screen's edge

    def pixel(self, x: float, y: float) -> tuple[int, int]:
        """Where a place on the band's page is on the screen."""
        return round(self.page.left + x * self.page.width), round(self.page.top + y * self.page.height)


class Geometry:
    """A sheet on a screen of one shape. `screen` is the layout that was chosen, for a turner to fill.

    `zoom` is the share of the screen's width that a scroll fills, and `crop` cuts the margins off.
    """

    def __init__(self, sheet: Sheet, shape: Shape, *, layout: str, zoom: float, crop: bool) -> None:
        self.shape = shape
        self._sheet = sheet
        leaves = sheet.leaves
        strips = sheet.strips
        self._has_music = np.isin(np.arange(len(leaves)), strips["leaf"])
        self._spans = np.stack([leaves["left"], leaves["right"]], 1)
        kept_height = WHOLE_PAGE
        if crop and len(strips):
            kept_height = (min(float(strips["above"].min()), TITLE), max(float(strips["below"].max()), FOOT))
            self._spans = self._cropped_spans()
        widths = np.diff(self._spans)[:, 0] * leaves["aspect"]
        # Pages of about one size share one scale, so that half of one can stand over half of another.
        median_width = np.median(widths[self._has_music] if len(strips) else widths)
        usual_width = float(widths[widths <= USUAL_WIDTH * median_width].max())
        self._widths = np.maximum(widths, usual_width)
        self.layout = self._choose_layout(layout, usual_width)
        if self.layout == LayoutKind.SCROLL:
            self.screen: Screen = Scroll(sheet, self._scroll_height(usual_width, zoom))
        else:
            self.screen = Screen(sheet, 2 if self.layout == LayoutKind.TWO else 1, kept_height)

    def page_height(self, leaf: int) -> int:
        """In pixels."""
        top, bottom = self._kept_height(leaf)
        by_height = self.shape.height / (bottom - top)
        by_width = self.shape.width / self.screen.pages / self._widths[leaf]
        return max(int(min(by_height, by_width)), LEAST_PAGE_HEIGHT)

    def side_of(self, band: Band) -> int:
        """0 on the left page or the only one, and 1 on the right."""
        return 0 if self.layout == LayoutKind.SCROLL else int(band.screen_top + SLACK)

    def show(self, view: View) -> tuple[ShownBand, ...]:
        heights: dict[int, int] = {}  # the bands of one side share the smallest of their scales
        for band in view:
            height = self.page_height(self.screen.leaf_showing(band))
            side = self.side_of(band)
            heights[side] = min(heights.get(side, height), height)
        return tuple(self._show_band(band, heights[self.side_of(band)]) for band in view)

    def _show_band(self, band: Band, height: int) -> ShownBand:
        leaf = self.screen.leaf_showing(band)
        side = self.side_of(band)
        width = round(height * self._sheet.leaves["aspect"][leaf])
        left, right = self._spans[leaf]
        top, bottom = self._kept_height(leaf)
        room = self.shape.width / self.screen.pages
        spacing = (room + min(self._widths[leaf] * height, room)) / 2
        centre = self.shape.width // 2 + (side - (self.screen.pages - 1) / 2) * spacing
        page_top = self.shape.height // 2 + (band.screen_top - side - band.top - (top + bottom) / 2) * height
        page = Box(round(centre - (left + right) / 2 * width), round(page_top), width, height)
        first_row = round(band.top * height)
        shown = Box(
            left=page.left + round(left * width),
            top=page.top + first_row,
            width=round((right - left) * width),
            height=round(band.bottom * height) - first_row,
        )
        return ShownBand(band, page, shown)

    def _kept_height(self, leaf: int) -> tuple[float, float]:
        """Covers are not cropped."""
        return self.screen.crop if self._has_music[leaf] else WHOLE_PAGE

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

    def _choose_layout(self, wanted: str, usual_width: float) -> LayoutKind:
        if wanted == LayoutKind.SCROLL and len(self._sheet.strips):  # lines cannot scroll before they are read
            return LayoutKind.SCROLL
        wide = self.shape.width / self.shape.height > TWO_PAGES_FROM * usual_width
        if wanted == LayoutKind.TWO or (wanted == LayoutKind.AUTO and wide and len(self._sheet.leaves) > 1):
            return LayoutKind.TWO
        return LayoutKind.HALF

    def _scroll_height(self, usual_width: float, zoom: float) -> float:
        """In page heights. Whatever the zoom, two usual lines fit, and so does the tallest."""
        lines = self._sheet.strips["below"] - self._sheet.strips["above"]
        zoomed = self.shape.height * usual_width / (self.shape.width * zoom)
        return max(zoomed, LEAST_SCROLL_LINES * float(np.median(lines)), float(lines.max()))
