"""From clicks, touches, the wheel and dropped files to commands. SDL reports a finger as the mouse."""

import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import pygame
from natsort import natsorted, ns

from ..controller import commands
from ..controller.commands import BACK, FORWARD, Turn
from .display import Display
from .drawing.bar import bar_area
from .drawing.painter import Painter
from .pen import Pen
from .widgets.canvas import Action
from .widgets.scrolling import Scroller

WHEEL_SECONDS = 0.3  # between two turns, and of stillness between two strokes on a touchpad
WHEEL_STEP = 6  # units, as are the next three
SLOP = 0.7  # by which a finger may move and still tap
SWIPE = 5
SCROLL_BAR = 1.0  # from the right edge of what scrolls
SPEED_SECONDS = 0.1  # over which a finger's last speed is measured
KEPT_MOVES = 30  # more than a finger makes in that time


class Press(NamedTuple):
    pixel: tuple[int, int]
    scroller: Scroller | None
    offset: int  # the scroller's, then
    on_scroll_bar: bool
    doubled: bool  # it is the second of a double click


class Pointer:
    def __init__(self, display: Display, painter: Painter, act: Callable[[Action], object]) -> None:
        self._display = display
        self._painter = painter
        self._act = act
        self.pen = Pen(painter, act)
        self._press: Press | None = None
        self._path: deque[tuple[float, int]] = deque(maxlen=KEPT_MOVES)  # the times and heights of a drag
        self._wheeled = -float("inf")
        self._dropped: list[str] = []
        self._clicked: tuple[object, ...] = ()  # what the last click was on

    def handle(self, event: pygame.Event) -> None:
        if self.pen.down:
            self._write(event)
        elif event.type == pygame.MOUSEMOTION:
            self._move(self._display.pixel(event.pos), hovering=not getattr(event, "touch", False))
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._go_down(self._display.pixel(event.pos), doubled=getattr(event, "clicks", 1) > 1)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT and self._press:
            press, self._press = self._press, None
            self._let_go(press, self._display.pixel(event.pos))
        elif event.type == pygame.MOUSEWHEEL:
            self._wheel(getattr(event, "precise_y", event.y))
        elif event.type == pygame.WINDOWLEAVE:
            self._painter.hover = None
        elif event.type == pygame.DROPFILE:
            self._dropped.append(event.file)
        elif event.type == pygame.DROPCOMPLETE and self._dropped:
            self._act(commands.Drop(tuple(natsorted(self._dropped, alg=ns.PATH | ns.IGNORECASE))))
            self._dropped.clear()

    @property
    def dragging(self) -> bool:
        return self.pen.down or (self._press is not None and bool(self._path))

    def _write(self, event: pygame.Event) -> None:
        if event.type == pygame.MOUSEMOTION:
            self.pen.move(self._display.pixel(event.pos))
        elif event.type == pygame.WINDOWFOCUSLOST or (
            event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT
        ):
            self.pen.lift()

    def _go_down(self, pixel: tuple[int, int], *, doubled: bool) -> None:
        if self.pen.go_down(pixel):
            return
        canvas = self._painter.canvas
        scroller = canvas.scroller if canvas.scroller and canvas.scroller.area.collidepoint(pixel) else None
        x, _ = pixel
        on_scroll_bar = scroller is not None and x > scroller.area.right - canvas.px(SCROLL_BAR)
        self._press = Press(pixel, scroller, scroller.offset if scroller else 0, on_scroll_bar, doubled)
        self._path.clear()
        self._painter.focus = None
        if scroller:
            scroller.jump(scroller.offset)

    def _move(self, pixel: tuple[int, int], *, hovering: bool) -> None:
        painter = self._painter
        press = self._press
        _, y = pixel
        if press and press.scroller and (self._path or abs(y - press.pixel[1]) > painter.canvas.px(SLOP)):
            scroller = press.scroller
            gearing = 1 + scroller.most / scroller.area.height if press.on_scroll_bar else -1
            scroller.jump(press.offset + gearing * (y - press.pixel[1]))
            self._path.append((time.perf_counter(), y))
        painter.hover = painter.canvas.target_at(pixel) if hovering and not self.dragging else None
        self._act(commands.ShowButtons())

    def _let_go(self, press: Press, pixel: tuple[int, int]) -> None:
        painter = self._painter
        now = time.perf_counter()
        across, down = pixel[0] - press.pixel[0], pixel[1] - press.pixel[1]
        if press.scroller and self._path:
            heights = [y for then, y in self._path if then > now - SPEED_SECONDS]
            if heights and not press.on_scroll_bar:
                press.scroller.fling((heights[0] - heights[-1]) / SPEED_SECONDS, now)
        elif painter.music and not painter.panel and abs(across) > max(painter.canvas.px(SWIPE), abs(down)):
            self._act(Turn(BACK if across > 0 else FORWARD))
        elif not self._is_stray(press):
            self._click(press.pixel)

    def _is_stray(self, press: Press) -> bool:
        """People double-click folders and covers. The second click is not meant for what the first has brought up."""
        painter = self._painter
        panel = painter.snapshot.panel if painter.snapshot else None
        under = (painter.music is None, panel.title if panel else None)
        if press.doubled and under != self._clicked:
            return True
        self._clicked = under
        return False

    def _click(self, pixel: tuple[int, int]) -> None:
        painter = self._painter
        canvas = painter.canvas
        self._act(commands.ShowButtons())
        if (target := canvas.target_at(pixel)) is not None:
            self._act(canvas.targets[target].action)
        elif painter.panel and not painter.panel.card.collidepoint(pixel):
            self._act(commands.Cancel())
        elif painter.field:
            self._display.ask_for_keyboard()
        elif painter.panel or not painter.music:
            return
        elif bar_area(canvas.rect).collidepoint(pixel):
            self._act(commands.StopPicking())
        else:
            x, _ = pixel
            self._act(commands.PointAt(painter.music.place_under(pixel), across=x / canvas.rect.width))

    def _wheel(self, notches: float) -> None:
        painter = self._painter
        now = time.perf_counter()
        painter.hover = None
        if scroller := painter.canvas.scroller:
            scroller.glide(-notches * painter.canvas.px(WHEEL_STEP), now)
        elif notches and not painter.panel:
            due = now > self._wheeled + WHEEL_SECONDS
            if due or notches != round(notches):  # a touchpad sends fractions, and coasts for a second or more
                self._wheeled = now
            if due:
                self._act(Turn(BACK if notches > 0 else FORWARD))
