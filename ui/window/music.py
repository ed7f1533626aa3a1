"""Drawing the music: pages, the seams between them, the cursor and the signs of marks."""

from collections.abc import Callable

import pygame
from pygame import Rect

from ...follower.layout.geometry import Box, LayoutKind
from ...follower.position import State
from ...offline.scores.pages.document import Document
from ..controller.snapshot import Music, PageSize, Seam, Sign
from ..library.marks import Place
from .canvas import Canvas
from .pages import PagePictures

GLIDE_SECONDS = 0.3
LAST_FRAME_SECONDS = 0.05  # for which drawing goes on after a glide, so that it comes to rest
CURSOR_STRENGTH = {State.FOLLOWING: 0.42, State.UNSURE: 0.17, State.LISTENING: 0.17}


class MusicPainter:
    def __init__(self, document: Document, wake: Callable[[], object]) -> None:
        self.document = document
        self.pages = PagePictures(document, wake)
        self._music = Music("", LayoutKind.HALF, bands=(), seams=(), ahead=())
        self._night = False
        self._glide_pixels = 0
        self._glide_began = -float("inf")

    def take(self, music: Music, now: float, *, night: bool) -> None:
        """Get ready to draw this music."""
        old = self._music
        if music.bands != old.bands and music.layout == old.layout == LayoutKind.SCROLL:
            self._start_glide(old, music, now)
        if music.bands != old.bands or music.ahead != old.ahead or night != self._night:
            shown = [PageSize(part.band.page, part.page.height) for part in music.bands]
            self.pages.want(shown, music.ahead, night=night)
        self._music = music
        self._night = night

    def moving(self, now: float) -> bool:
        return now < self._glide_began + GLIDE_SECONDS + LAST_FRAME_SECONDS

    def place_under(self, pixel: tuple[int, int]) -> Place | None:
        x, y = pixel
        for part in self._music.bands:
            if Rect(part.shown).collidepoint(pixel):
                page = part.page
                return Place(part.band.page, (x - page.left) / page.width, (y - page.top) / page.height)
        return None

    def draw(self, canvas: Canvas, area: Rect, now: float) -> None:
        music = self._music
        glide_left = max(1 - (now - self._glide_began) / GLIDE_SECONDS, 0)
        drop = round(self._glide_pixels * glide_left**2)

        def glided(box: Box) -> Rect:
            return Rect(box).move(0, drop)

        canvas.surface.fill(canvas.theme.paper, area)
        for part in music.bands:
            if picture := self.pages.get(part.band.page, part.page.height):
                page = glided(part.page)
                shown = glided(part.shown).clip(area)
                canvas.surface.blit(picture, shown, shown.move(-page.left, -page.top))
        for seam in music.seams:
            _draw_seam(canvas, glided(seam.box), seam)
        for sign in music.signs:
            _draw_sign(canvas, glided(sign.box), sign)
        if music.cursor:
            canvas.highlight(glided(music.cursor.box), CURSOR_STRENGTH[music.cursor.state])

    def _start_glide(self, old: Music, new: Music, now: float) -> None:
        """A scroll glides, so that the eye can stay on its line. A change of size does not."""
        for after in new.bands:
            for before in old.bands:
                same_line = before.band._replace(screen_top=after.band.screen_top) == after.band
                if same_line and before.page.height == after.page.height:
                    self._glide_pixels = before.page.top - after.page.top
                    self._glide_began = now
                    return


def _draw_seam(canvas: Canvas, rule: Rect, seam: Seam) -> None:
    unit = canvas.unit
    colour = canvas.theme.button if seam.goes_on else canvas.theme.accent
    pygame.draw.line(canvas.surface, colour, rule.topleft, rule.topright, max(unit // 8, 2))
    for page, top in ((seam.page_above, rule.top - unit), (seam.page_below, rule.top + unit // 8)):
        canvas.text(f"p. {page + 1}", Rect(rule.left, top, 3 * unit, unit), canvas.theme.faint, scale=0.65)


def _draw_sign(canvas: Canvas, column: Rect, sign: Sign) -> None:
    unit = canvas.unit
    side = 1 if sign.after else -1
    x = column.centerx + side * column.width
    hook = x - side * (unit // 2)
    corners = [(hook, column.top), (x, column.top), (x, column.bottom), (hook, column.bottom)]
    pygame.draw.lines(canvas.surface, canvas.theme.warning, False, corners, max(unit // 7, 2))
    label = Rect(x, column.top - unit, 10 * unit, unit)
    if sign.after:
        label.right = x
    canvas.text(sign.label, label, canvas.theme.warning, "midright" if sign.after else "midleft", scale=0.8)
