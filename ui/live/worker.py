"""Slow work in a process of its own.

The window then never waits for Python's lock, gets back all the detector's memory, outlives a library's crash on a
damaged file, and can close at once.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any, ClassVar, NamedTuple, TypeVar

from ...models.errors import LeafturnError, describe

T = TypeVar("T")

NICENESS = 19
PATIENCE = 600  # seconds of the processor's time that work at low priority may take between two reports
WATCH_SECONDS = 1
CLOSED = "The score was closed."
KILLED = "The reading was killed, perhaps for lack of memory. Open the score again to go on."


class _Report(NamedTuple):
    """What the work gave its `progress`. It waits for an answer."""

    arguments: tuple


class Worker:
    """Runs one function at a time. Its process starts when it is needed, and keeps what it has loaded.

    One of low priority gets only the time that nothing else wants. While any other Worker is busy it holds still, at
    its next call or report of progress.
    """

    _state: ClassVar = threading.Condition()
    _urgent: ClassVar[set["Worker"]] = set()  # those of ordinary priority that are busy

    def __init__(self, *, low_priority: bool = False) -> None:
        self._low_priority = low_priority
        self._process: Popen | None = None
        self._closed = False
        self._one_call = threading.Lock()

    def call(self, function: Callable[..., T], *arguments: object, progress: Callable[..., object] | None = None) -> T:
        """Wait for a module's function to run in the other process.

        With `progress` it is given a `progress` too, whose calls are passed on here, and wait until that returns.

        Raises:
            LeafturnError: It failed, its process died, or the Worker was closed. Only the last is for good.
        """
        with self._one_call:
            try:
                answer = self._ask((function, arguments, progress is not None))
                while isinstance(answer, _Report) and progress:
                    progress(*answer.arguments)
                    answer = self._ask(None)
            except BaseException:
                self._end_process()
                raise
            finally:
                with self._state:
                    self._urgent.discard(self)
                    self._state.notify_all()
        if isinstance(answer, LeafturnError):
            raise answer
        return answer  # pyright: ignore[reportReturnType]

    def close(self) -> None:
        """From any thread, and at once."""
        with self._state:
            self._closed = True
            self._state.notify_all()
            if self._process:
                self._process.kill()
        if self._one_call.acquire(blocking=False):  # a call that is under way clears up for itself
            self._end_process()
            self._one_call.release()

    def _ask(self, request: object) -> Any:
        with self._state:
            if self._low_priority:
                self._state.wait_for(lambda: self._closed or not self._urgent)
            else:
                self._urgent.add(self)
            if self._closed:
                raise LeafturnError(CLOSED)
            process = self._process = self._process or _start(self._low_priority)
        assert process.stdin and process.stdout
        try:
            _send(request, process.stdin)
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise LeafturnError(CLOSED if self._closed else KILLED) from error

    def _end_process(self) -> None:
        with self._state:
            process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:  # closes its pipes, and waits for it
                pass


def _start(low_priority: bool) -> Popen:
    # -P keeps the current folder, which may hold anything, off the import path.
    command = [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve({low_priority})"]
    environment = os.environ | {"OMP_NUM_THREADS": "1"} if low_priority else None
    flags = subprocess.IDLE_PRIORITY_CLASS if sys.platform == "win32" and low_priority else 0
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment, creationflags=flags)


def _send(content: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(content))
    pipe.flush()


def serve(low_priority: bool) -> None:
    """The other process. It ends when the first one does."""
    warnings.filterwarnings("ignore", module=r"PIL\.")
    requests = sys.stdin.buffer
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the answers
    last_heard = 0.0

    def exchange(answer: object) -> Any:
        nonlocal last_heard
        _send(answer, answers)
        request = pickle.load(requests)
        last_heard = time.process_time()
        return request

    def watch() -> None:
        """Nobody is there to give up on a file that hangs its parser."""
        while time.process_time() < last_heard + PATIENCE:
            time.sleep(WATCH_SECONDS)
        os._exit(1)

    if low_priority:
        if sys.platform != "win32":
            os.nice(NICENESS)
        threading.Thread(target=watch, daemon=True).start()
    request = pickle.load(requests)
    while True:
        function, arguments, reports = request
        named = {"progress": lambda *given: exchange(_Report(given))} if reports else {}
        try:
            answer = function(*arguments, **named)
        except Exception as error:
            answer = (
                type(error)(describe(error)) if isinstance(error, LeafturnError) else LeafturnError(describe(error))
            )
        request = exchange(answer)
