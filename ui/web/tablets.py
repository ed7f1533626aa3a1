"""Starting and stopping the server, as the controller wants it."""

import threading
from concurrent.futures import Future
from functools import partial

from ...models.errors import describe
from ..controller.controller import Controller
from .screens import Ask, RemoteScreens

CLOSING_SECONDS = 2.0


class Tablets:
    """It is called on the controller's thread, and never waits for a device. The server has a thread of its own.

    By default it listens at the computer's address on the home network.
    """

    def __init__(self, controller: Controller, ask: Ask, address: str | None = None, port: int | None = None) -> None:
        self._controller = controller
        self._ask = ask
        self._place = (address, port)
        self._screens = RemoteScreens(controller)
        self._thread: threading.Thread | None = None
        self._stopped: Future[None] | None = None  # the running server ends when this is done

    def tick(self) -> None:
        wanted = self._controller.sharing.wanted
        if wanted and not self._stopped:
            self._stopped = Future()
            self._thread = threading.Thread(target=self._serve, args=(self._stopped,), daemon=True)
            self._thread.start()
        elif not wanted:
            self._stop()
        self._screens.publish()

    def close(self) -> None:
        self._stop()
        if self._thread:
            self._thread.join(CLOSING_SECONDS)

    def _stop(self) -> None:
        if self._stopped:
            self._stopped.set_result(None)
            self._stopped = None
            self._screens.close()

    def _serve(self, stopped: Future[None]) -> None:
        """On the server's thread."""

        def report(address: str = "", failure: str = "") -> None:
            self._ask(partial(self._take_report, stopped, address, failure))

        try:
            from .server import Server  # slow to load, and most runs have no use for it

            Server(self._controller, self._screens, self._ask).run(*self._place, report, stopped)
        except Exception as error:
            report(failure=describe(error))

    def _take_report(self, stopped: Future[None], address: str, failure: str) -> None:
        sharing = self._controller.sharing
        if stopped is not self._stopped or not sharing.wanted:
            return
        sharing.address = address
        if failure:
            sharing.stop(failure)
            self._stop()
