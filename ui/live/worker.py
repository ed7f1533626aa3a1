"""Slow work in a process of its own.

The window then never waits for Python's lock, gets back all the detector's memory, outlives a library's crash on a
damaged file, and can close at once.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any, ClassVar, NamedTuple, TypeVar

from ...models.errors import LeafturnError, describe, hush_pillow
from .heap import share_one_heap

T = TypeVar("T")

NICENESS = 19
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1")  # little memory, and no fan to be heard
PATIENCE = 600  # seconds of the processor's time that work at low priority may take between two reports
WATCH_SECONDS = 1
OBJECTS_BETWEEN_SWEEPS = 50_000  # imports make many lasting objects, and sweeping them slows the start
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

        With `progress` it is given a `progress` too, whose calls are passed on here, and return what that returns.

        Raises:
            LeafturnError: It failed, its process died, or the Worker was closed. Only the last is for good.
        """
        with self._one_call:
            try:
                answer = self._ask((function, arguments, progress is not None))
                while isinstance(answer, _Report) and progress:
                    answer = self._ask(progress(*answer.arguments))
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
                _kill(self._process.pid)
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
            _kill(process.pid)
            with suppress(OSError), process:  # closes its pipes, and waits for it
                pass


def _start(low_priority: bool) -> Popen:
    # -P keeps the current folder, which may hold anything, off the import path.
    command = [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve({low_priority})"]
    environment = os.environ | ONE_THREAD if low_priority else None
    start = partial(Popen, command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
    # In a group of its own it is spared Ctrl-C, which would pass for a crash on a bad file.
    if sys.platform == "win32":
        return start(creationflags=subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.IDLE_PRIORITY_CLASS * low_priority)
    return start(process_group=0)


def _kill(process_id: int) -> None:
    """Its group goes with it where the system allows, because Verovio may hang in a process of its own."""
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(process_id, signal.SIGTERM)
        else:
            os.killpg(process_id, signal.SIGKILL)


def _send(content: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(content))
    pipe.flush()


def serve(low_priority: bool) -> None:
    """The other process. It ends when the first one does, however that ends, and even in the middle of its work."""
    if low_priority and sys.platform != "win32":
        os.nice(NICENESS)
    hush_pillow()
    gc.set_threshold(OBJECTS_BETWEEN_SWEEPS)
    share_one_heap()
    link = _Link()
    if low_priority:
        threading.Thread(target=link.watch, daemon=True).start()
    while True:
        function, arguments, reports = link.receive()
        try:
            answer = function(*arguments, **{"progress": link.report} if reports else {})
        except LeafturnError as error:
            answer = type(error)(describe(error))
        except Exception as error:
            answer = LeafturnError(describe(error))
        link.send(answer)


class _Link:
    """The other process's ends of the pipes. They are moved out of the way of libraries that print or read."""

    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup(0), "rb")
        self._answers = os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)
        self._received = SimpleQueue()
        self._last_heard = 0.0
        threading.Thread(target=self._listen, daemon=True).start()

    def receive(self) -> Any:
        request = self._received.get()
        self._last_heard = time.process_time()
        return request

    def send(self, answer: object) -> None:
        _send(answer, self._answers)

    def report(self, *arguments: object) -> Any:
        self.send(_Report(arguments))
        return self.receive()

    def watch(self) -> None:
        """Nobody is there to give up on a file that hangs its parser."""
        while time.process_time() < self._last_heard + PATIENCE:
            time.sleep(WATCH_SECONDS)
        _kill(os.getpid())

    def _listen(self) -> None:
        try:
            while True:
                self._received.put(pickle.load(self._requests))
        finally:
            _kill(os.getpid())
