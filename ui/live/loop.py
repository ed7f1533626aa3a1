"""The two halves of a round of the app's loop. Between them a window takes its own events, and after them it draws."""

import time
from typing import Self

from ..controller.controller import Controller
from ..web.tablets import Tablets
from .host import Errand, LiveHost

POLL_SECONDS = 0.025  # the longest wait. A note, or a tablet's command, ends it at once


class Loop:
    """`address` and `port` are where tablets are served, once the user asks for that."""

    def __init__(
        self, controller: Controller, host: LiveHost, address: str | None = None, port: int | None = None
    ) -> None:
        self._controller = controller
        self._host = host
        self.tablets = Tablets(controller, host.ask, address, port)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.tablets.close()

    def round(self) -> None:
        """Both halves, where there is no window."""
        self.listen()
        self.tick(time.perf_counter())

    def listen(self, seconds: float = POLL_SECONDS) -> bool:
        """Pass on the notes and the tablets' commands. Returns whether the host was woken."""
        woken = False
        for arrival in self._host.wait(seconds):
            if arrival is None:
                woken = True
            elif isinstance(arrival, Errand):
                arrival.run()
            else:
                self._controller.hear(arrival, time.perf_counter())
        return woken

    def tick(self, now: float) -> None:
        """Let time pass, and tell the tablets what has changed."""
        self._controller.tick(now)
        self.tablets.tick()
