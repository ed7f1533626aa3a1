"""The controller's screens that are on other devices. All of this runs on the controller's thread."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from ...follower.layout.geometry import Shape
from ...offline.scores.pages.document import Document
from ..controller import commands
from ..controller.commands import Command
from ..controller.controller import Controller
from ..controller.score.leafing import Leafing
from ..controller.snapshot import LibrarySnapshot, Menu, Snapshot
from ..library.devices import Device
from .wire import token_of

Ask = Callable[[Callable[[], Any]], Future]  # has the controller's thread do something


class Frame(NamedTuple):
    """All that a device's screen is made from. Another thread may use it."""

    snapshot: Snapshot
    document: Document | None
    edition: str  # differs whenever the pictures of the pages do
    leafing: Leafing | None


@dataclass(eq=False)
class RemoteScreen:
    device: Device
    show: Callable[[Frame | None], object]  # must not wait. None says that the device is no longer paired
    name: str = ""
    frame: Frame | None = None  # the last that it was given


class RemoteScreens:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._screens: list[RemoteScreen] = []
        self._edition: tuple[tuple, str] = ((), "")  # with what it was worked out from

    def join(self, screen: RemoteScreen, shape: Shape, *, full_screen: bool, turned_to: tuple[str, int]) -> None:
        """`turned_to` is an edition and a page of it, which the device reached while it was on its own."""
        taken = {other.name for other in self._screens}
        names = (f"device {screen.device.id}.{number}" for number in count(1))
        screen.name = next(name for name in names if name not in taken)  # so it finds the library as it left it
        self._screens.append(screen)
        self._controller.set_screen(screen.name, shape, screen.device)
        if full_screen:
            self.act(screen, commands.ToggleFullScreen())
        edition, page = turned_to
        if edition and edition == self._frame(screen).edition:
            self.act(screen, commands.GoToPage(page))

    def resize(self, screen: RemoteScreen, shape: Shape) -> None:
        if screen in self._screens:
            self._controller.set_screen(screen.name, shape)

    def leave(self, screen: RemoteScreen) -> None:
        if screen in self._screens:
            self._screens.remove(screen)
            self._controller.remove_screen(screen.name)

    def act(self, screen: RemoteScreen, command: Command) -> None:
        if screen not in self._screens:
            return
        panel = self._controller.snapshot(screen.name).panel
        rows = [row.command for row in panel.rows] if isinstance(panel, Menu) else []
        meant = commands.Choose(rows.index(command)) if command in rows else command
        self._controller.handle(screen.name, meant, time.perf_counter())

    def publish(self) -> None:
        """Give each screen its frame, if that has changed."""
        for screen in list(self._screens):
            if screen.device.id in self._controller.sharing.removed:
                screen.show(None)
                self.leave(screen)
            elif (frame := self._frame(screen)) != screen.frame:
                screen.frame = frame
                screen.show(frame)

    def close(self) -> None:
        for screen in list(self._screens):
            self.leave(screen)

    def _frame(self, screen: RemoteScreen) -> Frame:
        controller = self._controller
        snapshot = controller.snapshot(screen.name)
        return Frame(snapshot, controller.document, self._edition_of(snapshot), controller.leafing(screen.name))

    def _edition_of(self, snapshot: Snapshot) -> str:
        """A reading may put pages upright, and those on screen first."""
        document = self._controller.document
        if document is None or isinstance(snapshot.scene, LibrarySnapshot):
            self._edition = ((), "")
            return ""
        music = snapshot.scene.music
        inputs = (music.document, document, [document.posture(part.band.page) for part in music.bands])
        if inputs != self._edition[0]:
            postures = [document.posture(page) for page in range(len(document))]
            self._edition = (inputs, token_of((music.document, postures)))
        return self._edition[1]
