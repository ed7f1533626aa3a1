"""The host of a controller that a pianist is using."""

import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, Self, TypeVar

import numpy as np

from ...follower.sources.keyboard import Keyboard
from ...follower.sources.microphone import Microphone, microphones
from ...follower.sources.playback import Playback, Sound
from ...follower.sources.ports import OWN_NAME, lasting_name, midi_system
from ...follower.sources.source import Heard, Source
from ...models.errors import LeafturnError
from ...models.performance import Performance
from ...offline.scores.pages.document import Document
from ...offline.scores.reading import read_sheet
from ..controller.host import Host, Player, Reading
from ..library.upkeep.labour import LASTING, Lane
from .players import MidiPlayer, SpeakerPlayer
from .reading import BackgroundReading
from .worker import Worker

T = TypeVar("T")
Speaker = Callable[[np.ndarray], Sound | None]


class Errand(NamedTuple):
    work: Callable[[], object]
    result: Future

    def run(self) -> None:
        if self.result.set_running_or_notify_cancel():
            try:
                self.result.set_result(self.work())
            except Exception as error:
                self.result.set_exception(error)


class LiveHost(Host):
    """Works on other threads, and gathers what the devices hear in one queue for the controller's thread.

    `device` is where the detector runs, and `speaker` makes the demo's sound playable.
    """

    def __init__(self, device: str | None = None, speaker: Speaker | None = None) -> None:
        super().__init__(partial(read_sheet, device=device))
        self._device = device
        self._speaker = speaker
        self._queue: queue.SimpleQueue[Heard | Errand | None] = queue.SimpleQueue()
        self._threads = {lane: ThreadPoolExecutor(1) for lane in Lane}
        self._unfinished: set[Future] = set()
        self._workers: dict[Lane, Worker] = {}
        self._lock = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
        for lane in Lane:
            self.release(lane)
        for lane, thread in self._threads.items():
            thread.shutdown(cancel_futures=lane not in LASTING)

    @property
    def working(self) -> bool:
        return bool(self._unfinished)

    def deliver(self, heard: Heard) -> None:
        """From any thread."""
        self._queue.put(heard)

    def wake(self) -> None:
        """From any thread: something has been finished that is worth a look."""
        self._queue.put(None)

    def ask(self, work: Callable[[], T]) -> Future[T]:
        """From any thread: have the controller's thread do this, in its turn among the notes."""
        errand = Errand(work, Future())
        self._queue.put(errand)
        return errand.result

    def wait(self, seconds: float) -> Iterator[Heard | Errand | None]:
        """What has come, as soon as anything has. None stands for a `wake`."""
        try:
            yield self._queue.get(timeout=seconds)
        except queue.Empty:
            return
        for _ in range(self._queue.qsize()):
            yield self._queue.get()

    def submit(self, work: Callable[[], T], lane: Lane = Lane.ASKED) -> Future[T]:
        future = self._threads[lane].submit(work)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def apart(self, lane: Lane, function: Callable[..., T], *arguments: object) -> T:
        with self._lock:
            if self._closed:
                raise CancelledError
            if lane not in self._workers:
                self._workers[lane] = Worker(low_priority=lane != Lane.SCORE)
            worker = self._workers[lane]
        try:
            return worker.call(function, *arguments, progress=_between_pages if lane == Lane.READING else None)
        except LeafturnError:
            if self._closed:  # we killed it, and the file is not to blame
                raise CancelledError from None
            raise

    def release(self, lane: Lane) -> None:
        with self._lock:
            worker = self._workers.pop(lane, None)
        if worker:
            worker.close()

    def read(self, document: Document) -> Reading:
        return BackgroundReading(document, self._device, self.wake)

    def keyboard(self, name: str | None, thru: str | None) -> Source:
        return Keyboard(self.deliver, name, thru)

    def microphone(self, name: str) -> Source:
        return Microphone(self.deliver, name)

    def playback(self, performance: Performance, name: str, sound: np.ndarray | None) -> Source:
        playable = self._speaker(sound) if self._speaker and sound is not None else None
        return Playback(self.deliver, performance, name, playable)

    def player(self, performance: Performance, output: str | None, now: float) -> Player:
        return SpeakerPlayer(performance) if output is None else MidiPlayer(performance, output)

    def midi_inputs(self) -> list[str]:
        system = midi_system()
        return _others(system.inputs()) if system else []

    def midi_outputs(self) -> list[str]:
        system = midi_system()
        return _others(system.outputs()) if system else []

    def microphones(self) -> list[str]:
        try:
            return microphones()
        except LeafturnError:  # the source itself says what is wrong, once it is chosen
            return []


def _between_pages(*_: object) -> None:
    """Nothing is shown, but a report is where a Worker of low priority gives way to others."""


def _others(ports: list[str]) -> list[str]:
    return [lasting_name(name) for name in ports if OWN_NAME not in name]
