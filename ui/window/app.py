"""The window's loop: notes and events go to the controller, and its snapshot is drawn whenever it has changed."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import pygame

from ...follower.layout.geometry import Shape
from ...follower.sources.source import DOZE_AFTER, DOZING_SECONDS
from ..controller.commands import Command, PageFailed
from ..controller.controller import Controller
from ..controller.session import Trace
from ..library.store import Store
from ..live.host import LiveHost
from ..live.loop import POLL_SECONDS, RESTING_SECONDS, Loop
from .display import Display, speaker
from .drawing.bar import music_area
from .drawing.painter import Painter
from .keys import Keys
from .pointer import Pointer
from .widgets.canvas import Action

SCREEN = "window"  # its name among the controller's screens
FRAME_SECONDS = 0.008  # between two rounds, while something moves
TYPING = (pygame.KEYDOWN, pygame.TEXTINPUT, pygame.TEXTEDITING)


class App:
    def __init__(self, display: Display, controller: Controller, host: LiveHost) -> None:
        self.display = display
        self.controller = controller
        self.host = host
        self.loop = Loop(controller, host)
        self._shape = self._room_for_music()
        controller.set_screen(SCREEN, self._shape)
        self.painter = Painter(display.surface, controller.picture, host.wake)
        self._keys = Keys(self.painter, self._act)
        self._pointer = Pointer(display, self.painter, self._act)
        self._stale = True  # the picture on screen is out of date

    def run(self) -> None:
        while not self._keys.quitting:
            self.step()

    def step(self) -> None:
        for event in self._wait():
            self._handle(event)
        self._pointer.pen.hold()
        if self._stale:  # a new size comes with an event, and a failed page with a wake
            self._fit_shape()
            if failure := self.painter.take_failure():
                self.send(PageFailed(failure))
        now = time.perf_counter()
        self.loop.tick(now)
        self._take_snapshot(now)
        if self._stale or self.painter.moving(now):
            self._stale = False
            self.loop.stir()
            self.painter.draw(self.display.surface, now)
            self.display.window.flip()
            self.display.adjust_typing(self.painter.canvas.caret, repeating=self.painter.browsing)

    def send(self, command: Command) -> None:
        now = time.perf_counter()
        self.controller.handle(SCREEN, command, now)
        self._take_snapshot(now)  # the next event may be meant for a menu that this one opened

    def _wait(self) -> list[pygame.Event]:
        """Until the next round is due. SDL's events cannot end a wait, so they are looked for even at rest."""
        began = time.perf_counter()
        lively = self._pointer.dragging or self.painter.moving(began)
        between_looks = DOZING_SECONDS if self.loop.seconds_still > DOZE_AFTER else POLL_SECONDS
        while True:
            self._stale |= self.loop.listen(FRAME_SECONDS if lively else between_looks)
            events = pygame.event.get()
            if events or lively or not self.loop.resting or time.perf_counter() > began + RESTING_SECONDS:
                return events

    def _handle(self, event: pygame.Event) -> None:
        self.loop.stir()
        hover = self.painter.hover
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self._keys.quitting = True
        elif event.type in TYPING:
            self._keys.handle(event)
        else:
            self._pointer.handle(event)
        self._stale |= event.type != pygame.MOUSEMOTION or self._pointer.dragging or hover != self.painter.hover

    def _act(self, action: Action) -> None:
        if command := action if isinstance(action, Command) else action():
            self.send(command)

    def _take_snapshot(self, now: float) -> None:
        snapshot = self.controller.snapshot(SCREEN)
        if snapshot != self.painter.snapshot:
            self.painter.take(snapshot, self.controller.document, now)
            self.display.adjust(title=snapshot.title, full_screen=snapshot.full_screen, awake=snapshot.awake)
            self._stale = True

    def _fit_shape(self) -> None:
        shape = self._room_for_music()
        if shape != self._shape:
            self._shape = shape
            self.controller.set_screen(SCREEN, shape)

    def _room_for_music(self) -> Shape:
        area = music_area(self.display.surface.get_rect())
        return Shape(area.width, area.height)


@contextmanager
def open_app(
    display: Display, store: Store, device: str | None = None, trace: Trace | None = None, *, name_scores: bool = False
) -> Iterator[App]:
    """A window at the library, with a controller of its own. `device` is where the detector runs."""
    with ExitStack() as stack:
        host = stack.enter_context(LiveHost(device, speaker))
        controller = Controller(store, host, time.perf_counter(), trace=trace, name_scores=name_scores)
        stack.enter_context(controller)
        app = App(display, controller, host)
        stack.enter_context(app.loop)
        stack.callback(app.painter.close)
        stack.callback(display.window.hide)  # first, because the rest may take a moment
        yield app
