"""From the turner's bands to pixels, and back."""

from typing import NamedTuple

import numpy as np
from pygame import Rect

from ...follower.layout.view import SLACK, Band, Screen, Scroll, View
from ...models.sheet import Sheet
from ..library.store import Place, Settings

LEFT_ROOM, RIGHT_ROOM = 0.035, 0.018  # of a page's height, kept beside the staves; a brace stands on the left
TITLE, FOOT = 0.045, 0.93  # cropping keeps at least this part of each page


class Placed(NamedTuple):
    band: Band
    page: Rect  # where the whole page would lie
    shown: Rect

    def pixel(self, x: float, y: float) -> tuple[int, int]:
        return round(self.page.left + x * self.page.width), round(self.page.top + y * self.page.height)


class Geometry:
    def __init__(self, sheet: Sheet, area: Rect, settings: Settings) -> None:
        self.area, self._sheet = area, sheet
        leaves, strips = sheet.leaves, sheet.strips
        self._has_music = np.isin(np.arange(len(leaves)), strips["leaf"])
        self._spans = np.stack([leaves["left"], leaves["right"]], 1)
        crop = (0.0, 1.0)
        if settings.crop and len(strips):
            crop = (min(float(strips["above"].min()), TITLE), max(float(strips["below"].max()), FOOT))
            lefts, rights = np.ones(len(leaves)), np.zeros(len(leaves))
            np.minimum.at(lefts, strips["leaf"], strips["left"])
            np.maximum.at(rights, strips["leaf"], strips["right"])
            cropped = np.stack([lefts - LEFT_ROOM / leaves["aspect"], rights + RIGHT_ROOM / leaves["aspect"]], 1)
            self._spans = np.where(
                self._has_music[:, None], cropped.clip(self._spans[:, :1], self._spans[:, 1:]), self._spans
            )
        widths = np.diff(self._spans)[:, 0] * leaves["aspect"]
        # Pages of about one size share one scale, so that half of one can stand over half of another.
        middling = np.median(widths[self._has_music] if len(strips) else widths)
        usual = float(widths[widths <= 1.15 * middling].max())
        self._widths = np.maximum(widths, usual)
        layout = settings.layout
        if layout == "auto":
            layout = "two" if area.width / area.height > 1.6 * usual and len(leaves) > 1 else "half"
        if layout == "scroll" and len(strips):
            two_lines = 2 * float(np.median(strips["below"] - strips["above"]))
            tallest = float((strips["below"] - strips["above"]).max())
            height = max(area.height * usual / (area.width * settings.zoom), 1.1 * two_lines, tallest)
            self.screen: Screen = Scroll(sheet, height)
        else:
            self.screen = Screen(sheet, 2 if layout == "two" else 1, crop)
        self.layout = "scroll" if isinstance(self.screen, Scroll) else "two" if self.screen.pages == 2 else "half"

    def page_height(self, leaf: int) -> int:
        """In pixels. Covers are not cropped."""
        top, bottom = self.screen.crop if self._has_music[leaf] else (0, 1)
        return max(
            int(min(self.area.height / (bottom - top), self.area.width / self.screen.pages / self._widths[leaf])), 8
        )

    def place(self, view: View, slide: float = 0) -> list[Placed]:
        """`slide` moves everything down by part of a page, while a scroll is in motion."""
        leaves = [self.screen.leaf_showing(band) for band in view]
        sides = [0 if self.layout == "scroll" else int(band.screen_top + SLACK) for band in view]
        placed = []
        for band, leaf, side in zip(view, leaves, sides):
            height = min(self.page_height(other) for other, its_side in zip(leaves, sides) if its_side == side)
            width = round(height * self._sheet.leaves["aspect"][leaf])
            left, right = self._spans[leaf]
            top, bottom = self.screen.crop if self._has_music[leaf] else (0, 1)
            room = self.area.width / self.screen.pages
            centre = (
                self.area.centerx
                + (side - (self.screen.pages - 1) / 2) * (room + min(self._widths[leaf] * height, room)) / 2
            )
            origin = (
                self.area.centery - (top + bottom) / 2 * height + (band.screen_top - side - band.top + slide) * height
            )
            page = Rect(round(centre - (left + right) / 2 * width), round(origin), width, height)
            first, last = round(band.top * height), round(band.bottom * height)
            shown = Rect(page.left + round(left * width), page.top + first, round((right - left) * width), last - first)
            placed.append(Placed(band, page, shown.clip(self.area)))
        return placed


def place_under(placed: list[Placed], pixel: tuple[int, int]) -> Place | None:
    for band, page, shown in placed:
        if shown.collidepoint(pixel):
            return band.page, (pixel[0] - page.left) / page.width, (pixel[1] - page.top) / page.height
    return None
