"""Drawing the start screen. Sizes are in units of the canvas."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

import pygame
from pygame import Rect, Surface

from ...models.errors import LeafturnError
from ..controller.commands import BACK, FORWARD, Turn
from ..controller.snapshot import Button, Cover, StartSnapshot
from ..library.thumbnails import thumbnail
from .bar import draw_status
from .canvas import BLACK, NIGHT, WHITE, Canvas
from .pages import surface_of

MOST_WIDTH = 84
BUTTON_WIDTH = 11
COVERS_TOP = 15.4
LEAST_COVER_WIDTH = 12
LEAST_COVER_HEIGHT = 15
MOST_COVER_HEIGHT = 19


class StartPainter:
    """`wake` is called from another thread whenever a thumbnail is ready."""

    def __init__(self, covers: Sequence[Cover], wake: Callable[[], object]) -> None:
        self.thumbnails: dict[str, Surface] = {}
        self._covers = covers
        self._first = 0  # of the covers on screen
        self._turns = 0  # that have been carried out
        self._closed = False
        self._thread = threading.Thread(target=self._load_thumbnails, args=(wake,), daemon=True)
        self._thread.start()

    def draw(self, canvas: Canvas, scene: StartSnapshot) -> None:
        theme = canvas.theme
        canvas.surface.fill(theme.desk)
        canvas.text("leafturn", _line(canvas, top=0, height=3), scale=2.4)
        headline_colour = theme.warning if scene.headline.warning else theme.faint
        canvas.text(scene.headline.text, _line(canvas, top=3.3, height=2), headline_colour)
        _draw_buttons(canvas, _line(canvas, top=6, height=3), scene.buttons)
        draw_status(canvas, _line(canvas, top=9.6, height=2), scene.status)
        self._turn(scene.turns - self._turns, canvas)
        if self._covers:
            canvas.text("Recent", _line(canvas, top=12.6, height=2), scale=1.2)
            self._draw_covers(canvas)

    def close(self) -> None:
        self._closed = True
        self._thread.join()

    def _turn(self, turns: int, canvas: Canvas) -> None:
        """Each by a screenful of covers."""
        self._turns += turns
        first = max(self._first + turns * len(_cards(canvas)), 0)
        if first < len(self._covers):
            self._first = first

    def _draw_covers(self, canvas: Canvas) -> None:
        unit = canvas.unit
        cards = _cards(canvas)
        for card, cover in zip(cards, self._covers[self._first :]):
            self._draw_cover(canvas, card, cover)
        if len(self._covers) > len(cards):
            heading = _line(canvas, top=COVERS_TOP - 3, height=2.4)
            earlier = Rect(heading.right - 8 * unit, heading.top, 3 * unit, heading.height)
            canvas.button("‹", earlier, Turn(BACK))
            canvas.button("›", earlier.move(3.5 * unit, 0), Turn(FORWARD))

    def _draw_cover(self, canvas: Canvas, card: Rect, cover: Cover) -> None:
        unit = canvas.unit
        paper = Rect(card.topleft, (card.width, max(card.height - 2 * unit, 1)))
        canvas.box(paper, WHITE)
        if picture := self.thumbnails.get(cover.key):
            fitted = picture.get_rect().fit(paper.inflate(-unit // 2, -unit // 2))
            canvas.surface.blit(pygame.transform.smoothscale(picture, fitted.size), fitted)
        if canvas.theme is NIGHT:
            canvas.wash(paper, BLACK, 0.45)
        canvas.text(cover.title, Rect(paper.bottomleft, (card.width, 2 * unit)), anchor="center", scale=0.85)
        canvas.target(card, cover.command)

    def _load_thumbnails(self, wake: Callable[[], object]) -> None:
        for cover in self._covers:
            if self._closed:
                return
            with suppress(LeafturnError, OSError, MemoryError):  # a locked score keeps its pages to itself
                self.thumbnails[cover.key] = surface_of(thumbnail(cover.key, cover.command.paths))
                wake()


def _inside_margins(canvas: Canvas) -> Rect:
    unit = canvas.unit
    return canvas.rect.inflate(-max(4 * unit, canvas.rect.width - MOST_WIDTH * unit), -4 * unit)


def _line(canvas: Canvas, *, top: float, height: float) -> Rect:
    area = _inside_margins(canvas)
    return Rect(area.left, area.top + round(top * canvas.unit), area.width, round(height * canvas.unit))


def _cards(canvas: Canvas) -> list[Rect]:
    """The room for each cover of one screenful, row by row."""
    unit = canvas.unit
    area = _line(canvas, top=COVERS_TOP, height=_inside_margins(canvas).height / unit - COVERS_TOP)
    across = max(area.width // (LEAST_COVER_WIDTH * unit), 1)
    down = max(area.height // (LEAST_COVER_HEIGHT * unit), 1)
    width = area.width // across
    height = min(area.height // down, MOST_COVER_HEIGHT * unit)
    return [
        Rect(area.left + column * width, area.top + row * height, width - unit, height - unit)
        for row in range(down)
        for column in range(across)
    ]


def _draw_buttons(canvas: Canvas, area: Rect, buttons: Sequence[Button]) -> None:
    width = min(BUTTON_WIDTH * canvas.unit, area.width // len(buttons))
    for index, button in enumerate(buttons):
        room = Rect(area.left + index * width, area.top, width - canvas.unit // 2, area.height)
        canvas.button(button.label, room, button.command, on=button.on)
