"""The two halves of a round of the app's loop. Between them a window takes its own events, and after them it draws."""

import time
from typing import Self

from ..controller.controller import Controller
from ..web.tablets import Tablets
from .host import Errand, LiveHost

# A note, or a tablet's command, ends either wait at once.
POLL_SECONDS = 0.025  # between two rounds
RESTING_SECONDS = 0.25  # between two rounds while nothing is happening, so that a laptop can sleep
REST_AFTER = 0.5  # seconds


class Loop:
    """`address` and `port` are where tablets are served, once the user asks for that."""

    def __init__(
        self, controller: Controller, host: LiveHost, address: str | None = None, port: int | None = None
    ) -> None:
        self._controller = controller
        self._host = host
        self._stirred = time.perf_counter()
        self.tablets = Tablets(controller, host.ask, address, port)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.tablets.close()

    @property
    def seconds_still(self) -> float:
        return time.perf_counter() - self._stirred

    @property
    def resting(self) -> bool:
        """Only the clock can change anything, as when a notice ends."""
        return self.seconds_still > REST_AFTER

    def stir(self) -> None:
        """Something has happened, and more may follow from it."""
        self._stirred = time.perf_counter()

    def round(self) -> None:
        """Both halves, where there is no window."""
        self.listen(RESTING_SECONDS if self.resting else POLL_SECONDS)
        self.tick(time.perf_counter())

    def listen(self, seconds: float) -> bool:
        """Pass on the notes and the tablets' commands. Returns whether the host was woken."""
        woken = False
        for arrival in self._host.wait(seconds):
            self.stir()
            if arrival is None:
                woken = True
            elif isinstance(arrival, Errand):
                arrival.run()
            else:
                self._controller.hear(arrival, time.perf_counter())
        if self._host.working or self._controller.sounding:
            self.stir()
        return woken

    def tick(self, now: float) -> None:
        """Let time pass, and tell the tablets what has changed."""
        self._controller.tick(now)
        self.tablets.tick()
