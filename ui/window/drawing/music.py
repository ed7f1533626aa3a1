"""Drawing the music: pages, the seams between them, the inset, the cursor and marks."""

from collections.abc import Callable

import pygame
from pygame import Rect

from ....follower.layout.geometry import Box, LayoutKind
from ....offline.scores.pages.document import Document
from ...controller.snapshot import Frame, Music, Seam, Sign
from ...library.marks import Place
from ...screens.music import (
    CURSOR_STRENGTH,
    GLIDE_SECONDS,
    INSET_STRENGTH,
    LOOP_STRENGTH,
    Glide,
    glide_between,
    place_under,
)
from ..pages import PagePictures
from ..widgets.canvas import Canvas
from ..widgets.scrolling import LAST_FRAME_SECONDS
from .pencil import PencilPainter


class MusicPainter:
    def __init__(self, document: Document, wake: Callable[[], object]) -> None:
        self.document = document
        self.pages = PagePictures(document, wake)
        self.pencil = PencilPainter(wake)
        self._music = Music("", LayoutKind.HALF, bands=(), seams=(), ahead=())
        self._night = False
        self._glide = Glide(0, 0, 0)
        self._glide_began = -float("inf")

    def take(self, music: Music, now: float, *, night: bool) -> None:
        """Get ready to draw this music."""
        old = self._music
        if glide := glide_between(old, music):
            self._glide = glide
            self._glide_began = now
        if music.bands != old.bands or music.ahead != old.ahead or night != self._night:
            self.pages.want([part.size for part in music.bands], music.ahead, night=night)
        self.pencil.take(music, night=night)
        self._music = music
        self._night = night

    def close(self) -> None:
        self.pages.close()
        self.pencil.pictures.close()

    def moving(self, now: float) -> bool:
        return now < self._glide_began + GLIDE_SECONDS + LAST_FRAME_SECONDS

    def place_under(self, pixel: tuple[int, int]) -> Place | None:
        return place_under(self._music, pixel)

    def draw(self, canvas: Canvas, area: Rect, now: float) -> None:
        music = self._music
        glide_left = max(1 - (now - self._glide_began) / GLIDE_SECONDS, 0)
        drop = round(self._glide.drop * glide_left**2)

        def glided(box: Box) -> Rect:
            return Rect(box).move(0, drop if self._glide.left <= Rect(box).centerx < self._glide.right else 0)

        canvas.surface.fill(canvas.theme.paper, area)
        for part in music.bands:
            if picture := self.pages.get(part.size):
                shown = glided(part.shown)
                source = Rect(part.shown).move(-part.page.left, -part.page.top)
                canvas.surface.blit(picture, shown, source)
        self.pencil.draw(canvas, area, glided)
        for box in music.loop:
            canvas.highlight(glided(box), canvas.theme.warning, LOOP_STRENGTH)
        if music.inset:
            _draw_frame(canvas, glided(music.inset.box).clip(area), music.inset)
        for seam in music.seams:
            _draw_seam(canvas, glided(seam.box), seam)
        for sign in music.signs:
            _draw_sign(canvas, glided(sign.box), sign)
        if music.cursor:
            for box in (music.cursor.box, *music.cursor.echoes):
                canvas.highlight(glided(box), canvas.theme.accent, CURSOR_STRENGTH[music.cursor.state])


def _draw_frame(canvas: Canvas, frame: Rect, inset: Frame) -> None:
    """The label lies between two lines at the left, where there is least print: above the frame if there is room."""
    unit = canvas.unit
    canvas.highlight(frame, canvas.theme.accent, INSET_STRENGTH)
    canvas.box(frame, canvas.theme.accent, max(unit // 6, 2))
    tab = Rect(frame.left, frame.top - unit * 3 // 4, canvas.width_of(inset.label), round(1.2 * unit))
    if tab.top < 0:
        tab.centery = frame.bottom
    canvas.box(tab, canvas.theme.accent)
    canvas.text(inset.label, tab, canvas.theme.paper, "center", scale=0.85)


def _draw_seam(canvas: Canvas, rule: Rect, seam: Seam) -> None:
    unit = canvas.unit
    colour = canvas.theme.rule if seam.goes_on else canvas.theme.accent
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
