"""What every source of notes offers."""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

from ...models.performance import Note


class Heard(NamedTuple):
    """A keyboard sends every message; only those that strike a key have a note.

    `time` is `time.perf_counter`'s: on Windows, `time.monotonic` moves in steps of 16 ms.
    """

    time: float
    note: Note | None
    message: Any = None  # mido's


Deliver = Callable[[Heard], object]  # called from any thread
CLOSING_SECONDS = 5.0  # for which a driver that hangs is waited for
DOZE_AFTER = 60.0  # seconds without input, after which devices are looked at less often, so that a laptop can sleep
DOZING_SECONDS = 0.05  # between those looks. Only the first key waits
SOCKET_NUMBER = re.compile(r"(^|(?<=\())\d+- ")  # in "2- Piano" and "Microphone (2- Yeti)"
_HUSHING = threading.RLock()


class Source:
    """A source that is silent, and the base of the others. As a context manager, it closes on leaving."""

    status = ""  # a few words on what is being listened to, or on what is wrong
    trouble = False
    level: float | None = None  # of a microphone, from 0 to 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        """There is now a score to follow. A source that can wait for that begins here; it may be told again."""

    def close(self) -> None:
        """Stop delivering, and let go of any device."""


def named(names: list[str], wanted: str) -> list[str]:
    """The devices with just this name, else those whose names contain it.

    Else those that do but for the number that Windows gives a device when it is plugged into another USB socket.
    """
    unnumbered = SOCKET_NUMBER.sub("", wanted).lower()
    return (
        [name for name in names if name == wanted]
        or [name for name in names if wanted.lower() in name.lower()]
        or [name for name in names if unnumbered in SOCKET_NUMBER.sub("", name).lower()]
    )


@contextmanager
def hushed() -> Iterator[None]:
    """ALSA and JACK print to standard error while they are probed, and Python cannot ask them not to."""
    if sys.__stderr__ is None:
        yield
        return
    with _HUSHING, open(os.devnull, "wb") as nowhere:
        saved = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)
