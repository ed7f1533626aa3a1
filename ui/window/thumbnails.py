"""Covers and other small pictures, made in the background at exactly their size on screen."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from pygame import Rect, Surface

from ..controller.scenes.scene import Render
from ..controller.snapshot import Picture
from ..screens.pictures import small_picture
from ..screens.theme import NIGHT
from .pages import surface_of
from .widgets.canvas import Canvas

PIXEL_BUDGET = 8_000_000  # for those that are not on screen
PAGE_SHAPE = 1.38  # height over width, between A4 and Letter


class Look(NamedTuple):
    picture: Picture
    room: tuple[int, int]
    night: bool


class Thumbnails:
    """Only what the last frame asked for is made. `wake` is called from another thread whenever one is ready."""

    def __init__(self, renderer: Callable[[Picture], Render], wake: Callable[[], object]) -> None:
        self._renderer = renderer
        self._wake = wake
        self._ready: dict[Look, Surface | None] = {}  # the one used last comes last. None could not be made
        self._asked: list[Look] = []  # in the frame that is being drawn
        self._wanted: dict[Look, Render] = {}
        self._closed = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def draw(self, canvas: Canvas, picture: Picture | None, room: Rect, anchor: str = "midbottom") -> Rect:
        """As large as fits the room, or a blank sheet until it is ready. Returns where it lies."""
        surface = self.get(canvas, picture, room)
        sheet = surface.get_rect(**{anchor: getattr(room, anchor)}) if surface else room
        draw_edge(canvas, sheet)
        if surface:
            canvas.surface.blit(surface, sheet)
        else:
            canvas.box(sheet, canvas.theme.paper, radius=0)
            canvas.icon("file-music", sheet, canvas.theme.rule, min(sheet.width / canvas.unit / 3, 3))
        return sheet

    def get(self, canvas: Canvas, picture: Picture | None, room: Rect) -> Surface | None:
        """Those that a frame asks for first are made first."""
        if picture is None:
            return None
        look = Look(picture, room.size, canvas.theme is NIGHT)
        self._asked.append(look)
        return self._ready.get(look)

    def end_frame(self) -> None:
        asked, self._asked = self._asked, []
        if not asked and not self._wanted:
            return
        with self._changed:
            self._wanted = {look: self._renderer(look.picture) for look in asked if look not in self._ready}
            shown = {look: self._ready[look] for look in asked if look in self._ready}
            others = [look for look in self._ready if look not in shown]
            pixels = sum(look.room[0] * look.room[1] for look in others)
            while pixels > PIXEL_BUDGET:
                width, height = others.pop(0).room
                pixels -= width * height
            self._ready = {look: self._ready[look] for look in others} | shown
            self._changed.notify_all()

    def try_again(self) -> None:
        """Those that could not be made, as a cover cannot before its file has been looked at."""
        with self._changed:
            self._ready = {look: surface for look, surface in self._ready.items() if surface}

    def wait(self) -> None:
        """Until all that the last frame asked for are made."""
        with self._changed:
            self._changed.wait_for(lambda: not self._wanted)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._wanted)
                if self._closed:
                    return
                look, render = next(iter(self._wanted.items()))
            surface = _made(look, render)
            with self._changed:
                self._ready[look] = surface
                self._wanted.pop(look, None)
                self._changed.notify_all()
            if surface:
                self._wake()


def _made(look: Look, render: Render) -> Surface | None:
    image = small_picture(render, look.room, night=look.night)
    return surface_of(image) if image else None


def draw_edge(canvas: Canvas, sheet: Rect) -> None:
    """Of a sheet of paper, with its shadow."""
    canvas.box(sheet.inflate(2, 2 + canvas.px(0.12)).move_to(top=sheet.top - 1), canvas.theme.rule, radius=0.15)
