"""A computer in simulated time: slow work ends at random later moments, and devices come and go."""

import random
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple, TypeVar

from leafturn import LeafturnError
from leafturn.follower.sources.source import Source
from leafturn.offline.scores.pages.document import Document
from leafturn.ui.controller.host import Host, Reading
from leafturn.ui.library.upkeep.labour import Lane

from .reading import SimulatedReading

T = TypeVar("T")
LONGEST_WORK = 1.5  # seconds


class Task(NamedTuple):
    due: float
    work: Callable[[], object]
    future: Future


class LaneFuture(Future):
    """Whoever waits for it does the lane's work up to it, as a thread would meanwhile."""

    def __init__(self, work_on: Callable[[], None]) -> None:
        super().__init__()
        self._work_on = work_on

    def result(self, timeout: float | None = None) -> Any:
        self.exception()
        return super().result()

    def exception(self, timeout: float | None = None) -> BaseException | None:
        while not self.done():
            self._work_on()
        return super().exception()


class SimulatedHost(Host):
    """`fail` is told of every unforeseen exception in the work, even if nobody asks for its result."""

    def __init__(self, rng: random.Random, fail: Callable[[Exception], object]) -> None:
        super().__init__()
        self.now = 0.0
        self.plugged_in = True
        self.sources: list[Device] = []  # that are open
        self._rng = rng
        self._fail = fail
        self._lanes: dict[Lane, deque[Task]] = {lane: deque() for lane in Lane}
        self._readings: list[SimulatedReading] = []

    def advance(self, now: float) -> None:
        self.now = now
        for tasks in self._lanes.values():
            while tasks and tasks[0].due <= now:
                self._work_on(tasks)
        self._readings = [reading for reading in self._readings if not reading.over]
        for reading in self._readings:
            reading.advance(now)

    def submit(self, work: Callable[[], T], lane: Lane = Lane.ASKED) -> Future[T]:
        tasks = self._lanes[lane]
        seconds = 0 if lane == Lane.SEARCH else LONGEST_WORK * self._rng.random() ** 3
        tasks.append(Task(self.now + seconds, work, LaneFuture(partial(self._work_on, tasks))))
        return tasks[-1].future

    def read(self, document: Document) -> Reading:
        self._readings.append(SimulatedReading(document, self.now, self._rng))
        return self._readings[-1]

    def keyboard(self, name: str | None, thru: str | None) -> Source:
        return Device(self)

    def microphone(self, name: str) -> Source:
        return Device(self)

    def midi_inputs(self) -> list[str]:
        return ["Piano"] * self.plugged_in

    def midi_outputs(self) -> list[str]:
        return ["Piano", "Synthesiser"] * self.plugged_in

    def microphones(self) -> list[str]:
        return ["Webcam"] * self.plugged_in

    def plug(self, plugged_in: bool) -> None:
        self.plugged_in = plugged_in
        for source in self.sources:
            source.notice(plugged_in)

    def _work_on(self, tasks: deque[Task]) -> None:
        task = tasks.popleft()
        if not task.future.set_running_or_notify_cancel():
            return
        try:
            task.future.set_result(task.work())
        except Exception as error:
            if not isinstance(error, LeafturnError):
                self._fail(error)
            task.future.set_exception(error)


class Device(Source):
    def __init__(self, host: SimulatedHost) -> None:
        self._open = host.sources
        self._open.append(self)
        self.notice(host.plugged_in)

    def notice(self, plugged_in: bool) -> None:
        self.trouble = not plugged_in
        self.status = "Piano" if plugged_in else "Nothing is plugged in"

    def close(self) -> None:
        self._open.remove(self)
