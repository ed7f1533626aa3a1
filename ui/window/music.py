"""Drawing the music: pages, the seams between them, the cursor and the user's marks."""

import numpy as np
import pygame
from pygame import Rect

from ...follower import Stand, State
from ...follower.layout.view import View
from ...models.sheet import Sheet
from ..library.store import Settings
from .canvas import Canvas
from .geometry import Geometry, Placed
from .pages import Pages

SLIDE_SECONDS = 0.3
CURSOR_OPACITY = {State.FOLLOWING: 0.42, State.UNSURE: 0.17, State.LISTENING: 0.17}


class Music:
    def __init__(self, pages: Pages) -> None:
        self.pages = pages
        self.placed: list[Placed] = []
        self._geometry: Geometry | None = None
        self._shape: tuple = ()
        self._view: View = ()
        self._slide, self._slid = 0.0, 0.0

    @property
    def layout(self) -> str:
        return self._geometry.layout if self._geometry else "half"

    def moving(self, now: float) -> bool:
        return now < self._slid + SLIDE_SECONDS + 0.05

    def draw(self, canvas: Canvas, area: Rect, stand: Stand, settings: Settings, now: float) -> None:
        shape = (id(stand.sheet.strips), tuple(area), settings.layout, settings.zoom, settings.crop)
        if self._geometry is None or shape != self._shape:
            self._geometry, self._shape = Geometry(stand.sheet, area, settings), shape
        geometry = self._geometry
        if stand.screen is not geometry.screen:
            stand.change_screen(geometry.screen)
            self._view = ()
        if stand.view != self._view:
            # A scroll glides, so that the eye can stay on its line.
            moves = [old.screen_top - new.screen_top for new in stand.view for old in self._view if old[:3] == new[:3]]
            self._view = stand.view
            if moves and geometry.layout == "scroll":
                self._slide, self._slid = moves[0], now
        self.placed = geometry.place(stand.view, self._slide * max(1 - (now - self._slid) / SLIDE_SECONDS, 0) ** 2)
        self.pages.want(
            {part.band.page: part.page.height for part in self.placed}, self._ahead(stand, geometry), settings.night
        )
        canvas.surface.fill(canvas.theme.paper, area)
        for band, page, shown in self.placed:
            if image := self.pages.get(band.page, page.height):
                canvas.surface.blit(image, shown, shown.move(-page.left, -page.top))
        self._draw_seams(canvas, geometry)

    def draw_cursor(self, canvas: Canvas, stand: Stand) -> None:
        for area in self._spanning(stand.sheet, stand.position.column):
            canvas.highlight(area, CURSOR_OPACITY[stand.position.state])

    def draw_sign(self, canvas: Canvas, sheet: Sheet, column: int, text: str, side: int) -> None:
        """A bracket with a label, before (-1) or after (1) a column."""
        for area in self._spanning(sheet, column):
            x, hook = area.centerx + side * area.width, -side * canvas.unit // 2
            corners = [(x + hook, area.top), (x, area.top), (x, area.bottom), (x + hook, area.bottom)]
            pygame.draw.lines(canvas.surface, canvas.theme.warning, False, corners, max(canvas.unit // 7, 2))
            label = Rect(x - 10 * canvas.unit * (side > 0), area.top - canvas.unit, 10 * canvas.unit, canvas.unit)
            canvas.text(text, label, canvas.theme.warning, "midright" if side > 0 else "midleft", 0.8)

    def _spanning(self, sheet: Sheet, column: int) -> list[Rect]:
        """The column's area, if it is on screen."""
        strip = sheet.strips[sheet.columns["strip"][column]]
        room, areas = 0.08 * (strip["bottom"] - strip["top"]), []
        for part in self.placed:
            band = part.band
            if (
                band.page == strip["page"]
                and band.top <= strip["top"] < band.bottom
                and band.left <= strip["left"] < band.right
            ):
                x, top = part.pixel(sheet.columns["x"][column], strip["top"] - room)
                _, bottom = part.pixel(0, strip["bottom"] + room)
                areas.append(Rect(x, top, 0, bottom - top).inflate(max(part.page.height // 80, 6), 0))
        return areas

    def _ahead(self, stand: Stand, geometry: Geometry) -> list[tuple[int, int]]:
        """The pages that a turn or a written jump may bring next."""
        sheet, shown = stand.sheet, [geometry.screen.leaf_showing(band) for band in stand.view]
        sources, targets = (
            sheet.strips["leaf"][sheet.columns["strip"][sheet.jumps[end]]] for end in ("source", "target")
        )
        leaves = [max(shown) + 1, *targets[np.isin(sources, shown)], min(shown) - 1, max(shown) + 2, min(shown) - 2]
        return [
            (int(sheet.leaves["page"][leaf]), geometry.page_height(leaf))
            for leaf in leaves
            if 0 <= leaf < len(sheet.leaves)
        ]

    def _draw_seams(self, canvas: Canvas, geometry: Geometry) -> None:
        """A rule wherever the music above does not lead on to the music below, with the page that follows."""
        for upper, lower in zip(self.placed, self.placed[1:]):
            beside = geometry.layout != "scroll" and int(lower.band.screen_top + 0.01) != int(
                upper.band.screen_top + 0.01
            )
            if beside or (upper.band.page == lower.band.page and abs(lower.band.top - upper.band.bottom) < 0.03):
                continue
            y, unit = (upper.shown.bottom + lower.shown.top) // 2, canvas.unit
            goes_on = geometry.layout == "scroll" and lower.band.page == upper.band.page + 1
            colour = canvas.theme.button if goes_on else canvas.theme.accent
            pygame.draw.line(canvas.surface, colour, (lower.shown.left, y), (lower.shown.right, y), max(unit // 8, 2))
            for part, top in ((upper, y - unit), (lower, y + unit // 8)):
                label = Rect(lower.shown.left, top, 3 * unit, unit)
                canvas.text(f"p. {part.band.page + 1}", label, canvas.theme.faint, scale=0.65)
