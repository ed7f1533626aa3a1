"""One device's WebSocket: frames go down, and messages come up. All of this runs on the server's thread."""

import asyncio
import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

import msgspec
from aiohttp import WSMsgType, web

from ...follower.layout.spreading import PageSize
from ..controller.commands import Command, Turn
from ..controller.pencil.ink import Ink
from ..controller.remote import for_device
from ..controller.snapshot import LibrarySnapshot, Music, Snapshot
from ..library.devices import Device
from ..screens.keys import EVERYWHERE
from ..screens.music import glide_between
from . import messages
from .limits import Allowances
from .screens import Ask, Frame, RemoteScreen, RemoteScreens
from .wire import Offers, Wire, encoded

BEAT_SECONDS = 1.0  # between two messages at most, so that a device notices when the network is gone
SILENT_SECONDS = 10.0  # after which a device is taken to be gone
MOST_UNSEEN = 4  # messages on their way. A slow device skips frames, and never falls behind
TURNING_KEYS = {key: command.direction for key, command in EVERYWHERE.items() if isinstance(command, Turn)}


class State(NamedTuple):
    """What the page holds."""

    snapshot: Snapshot
    edition: str
    link: str  # its name
    leafing: int  # grows whenever the views for turning by hand are worth fetching again


class Link:
    def __init__(
        self, socket: web.WebSocketResponse, device: Device, allowances: Allowances, screens: RemoteScreens, ask: Ask
    ) -> None:
        self.name = uuid4().hex
        self.device = device
        self.wire = Wire()
        self.frame: Frame | None = None  # the last that was sent
        self._socket = socket
        self._allowances = allowances
        self._screens = screens
        self._ask = ask
        self._screen = RemoteScreen(device, partial(_from_any_thread, asyncio.get_running_loop(), self._take))
        self._newest: Frame | None = None
        self._state: State | None = None
        self._leafing_offers: Offers = {}
        self._unseen = 0
        self._due = asyncio.Event()  # there is something to send
        self._ended = asyncio.Event()

    async def run(self, others: Iterable["Link"]) -> None:
        """Until the device leaves, falls silent or says what it may not, or `end`. `others` are its other links."""
        tasks = [asyncio.create_task(work) for work in (self._listen(others), self._speak(), self._ended.wait())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                with suppress(ConnectionError, TimeoutError, msgspec.DecodeError):
                    task.result()
        finally:
            for task in tasks:
                task.cancel()
            self.end()

    def end(self) -> None:
        """From now on, nothing that it says is carried out."""
        self._ended.set()
        self._ask(partial(self._screens.leave, self._screen))

    async def act(self, command: Command) -> None:
        await self._on_controller(partial(self._screens.act, self._screen, command))

    def page_size(self, token: str) -> PageSize | None:
        size = self.wire.offered(token, PageSize) or self._leafing_offers.get(token)
        return size if isinstance(size, PageSize) else None

    def ink(self, token: str) -> Ink | None:
        ink = self.wire.offered(token, Ink) or self._leafing_offers.get(token)
        return ink if isinstance(ink, Ink) else None

    def leafing(self) -> dict[str, Any]:
        """What the device needs to turn by itself. This is slow, and any thread may call it."""
        frame = self.frame
        offers: Offers = {}
        views = encoded(frame.leafing.views() if frame and frame.leafing else (), offers)
        self._leafing_offers = offers
        return {"edition": frame.edition if frame else "", "views": views, "keys": TURNING_KEYS}

    # Up

    async def _listen(self, others: Iterable["Link"]) -> None:
        room = await self._receive()
        if not isinstance(room, messages.Room):
            return
        for other in others:
            if other.name == room.replaces:
                other.end()  # or a turn that the network held up would be made a second time
        join = partial(self._screens.join, full_screen=room.full_screen, turned_to=(room.edition, room.page))
        await self._on_controller(partial(join, self._screen, room.shape))
        while message := await self._receive():
            if isinstance(message, messages.Seen) and self._unseen:
                self._unseen -= 1
                if self._newest is not self.frame:
                    self._due.set()
                continue
            await self._allowances.messages.spend()
            if isinstance(message, messages.Room):
                await self._on_controller(partial(self._screens.resize, self._screen, message.shape))
            elif command := self._command(message):
                await self.act(command)
            self._due.set()  # an answer shows that the network is there, even if nothing has changed

    async def _receive(self) -> messages.Message | None:
        async with asyncio.timeout(SILENT_SECONDS):
            received = await self._socket.receive()
        return messages.parsed(received.data) if received.type == WSMsgType.TEXT else None

    def _command(self, message: messages.Message) -> Command | None:
        if isinstance(message, messages.Press):
            return self.wire.offered(message.id, Command)
        return message.command(self._state.snapshot) if self._state else None

    async def _on_controller(self, work: Callable[[], object]) -> None:
        """One at a time, and for a small share of its time, so that no device can keep notes waiting."""
        seconds = await asyncio.wrap_future(self._ask(partial(_seconds_for, work)))
        await self._allowances.controller_seconds.spend(seconds)

    # Down

    def _take(self, frame: Frame | None) -> None:
        if frame is None:
            self.end()
        else:
            self._newest = frame
            self._due.set()

    async def _speak(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(BEAT_SECONDS):
                    await self._due.wait()
            self._due.clear()
            if self._newest and self._unseen < MOST_UNSEEN:
                self._unseen += 1
                await self._socket.send_str(json.dumps(self._news(self._newest), separators=(",", ":")))

    def _news(self, frame: Frame) -> dict[str, Any]:
        if frame is self.frame:
            return {}
        before, self.frame = self.frame, frame
        leafing = self._state.leafing if self._state else 0
        if before is None or (before.leafing, before.edition) != (frame.leafing, frame.edition):
            leafing += 1
        if before and before.edition != frame.edition:
            self._leafing_offers = {}
        self._state = State(for_device(frame.snapshot), frame.edition, self.name, leafing)
        news = {"state": self.wire.changes(self._state)}
        old, new = _music(before), _music(frame)
        if old and new and old.document == new.document and (glide := glide_between(old, new)):
            news["glide"] = glide._asdict()
        return news


def _music(frame: Frame | None) -> Music | None:
    return None if frame is None or isinstance(frame.snapshot.scene, LibrarySnapshot) else frame.snapshot.scene.music


def _seconds_for(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _from_any_thread(
    loop: asyncio.AbstractEventLoop, take: Callable[[Frame | None], None], frame: Frame | None
) -> None:
    with suppress(RuntimeError):  # the server has stopped
        loop.call_soon_threadsafe(take, frame)
