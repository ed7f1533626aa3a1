"""A performance, delivered in real time as if it were being played."""

import threading
import time
from typing import Protocol

from ...models.performance import Performance
from .source import Deliver, Heard, Source


class Sound(Protocol):
    def play(self) -> object: ...
    def stop(self) -> object: ...


class Playback(Source):
    """Begins at `start`, when there is something to follow it on. `sound` is played along with it."""

    def __init__(self, deliver: Deliver, performance: Performance, name: str, sound: Sound | None = None) -> None:
        self._deliver = deliver
        self._performance = performance
        self._sound = sound
        self._closed = threading.Event()
        self._started = False
        self.status = f"Playing {name}"

    def start(self) -> None:
        if self._started:
            return
        self._started = True
        if self._sound:
            self._sound.play()
        threading.Thread(target=self._run, args=(time.perf_counter(),), daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        if self._sound:
            self._sound.stop()

    def _run(self, began: float) -> None:
        for note, known in self._performance.as_heard():
            if self._closed.wait(began + known - time.perf_counter()):
                return
            self._deliver(Heard(began + known, note._replace(time=began + note.time)))
        self.status = "Played to the end"
