"""What the player's instrument says: notes, taught pedals, and the playing that may be kept as a take."""

import queue
import struct
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mido

from ...follower.sources.keyboard import Keyboard
from ...follower.sources.microphone import Microphone
from ...follower.sources.source import Heard, Source
from ...models.performance import PLAYED
from ...offline.exports.midi import write_messages
from ..library.store import Settings

PEDALS = {"pedal_next": "Next page", "pedal_previous": "Previous page", "pedal_freeze": "Freeze"}
HIGH_RESOLUTION_VELOCITY = 88  # a controller that some keyboards send before every note
BANK_SELECT = (0, 32)
DOWN, UP = 64, 40  # a half pedal hovers, so it must come well up before it counts again
MOST_MESSAGES = 1_000_000  # of playing not yet kept: ten hours or so
MESSAGE = struct.Struct("<d4p")  # its time and its bytes: as objects, an afternoon's would fill 50 MB


def switch_name(message: Any) -> str | None:
    """The pedal, key or button that a message comes from."""
    if message.type in ("note_on", "note_off"):
        return f"note {message.note}"
    if message.type == "control_change" and message.control not in (HIGH_RESOLUTION_VELOCITY, *BANK_SELECT):
        return f"control {message.control}"
    return f"program {message.program}" if message.type == "program_change" else None


class Inputs:
    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[Heard | None] = queue.SimpleQueue()
        self.source = Source()
        self.microphone: str | None = None  # its name, while one is on
        self.last_note = -float("inf")
        self._down: set[str] = set()
        self._playing = bytearray()
        self.unkept_notes = 0

    def deliver(self, heard: Heard | None = None) -> None:
        """From any thread. With nothing, it only wakes the window."""
        self._queue.put(heard)

    def use(self, source: Source) -> None:
        self.source.close()
        self.source, self.microphone = source, None

    def use_keyboard(self, name: str | None, thru: str | None) -> None:
        self.use(Source())  # some systems open a port only once
        self.use(Keyboard(self.deliver, name, thru))

    def use_microphone(self, name: str) -> None:
        self.use(Source())
        self.use(Microphone(self.deliver, name))
        self.microphone = name

    def wait(self, seconds: float) -> Iterator[Heard | None]:
        """What has come, as soon as anything has."""
        try:
            yield self._queue.get(timeout=seconds)
        except queue.Empty:
            return
        for _ in range(self._queue.qsize()):
            yield self._queue.get()

    def pressed(self, message: Any) -> str | None:
        """The switch that this message presses, if it does."""
        if (name := switch_name(message)) is None or message.type == "program_change":
            return name
        if message.type != "control_change":
            return name if message.type == "note_on" and message.velocity else None
        was_down = name in self._down
        if message.value >= DOWN:
            self._down.add(name)
        elif message.value < UP:
            self._down.discard(name)
        return name if name in self._down and not was_down else None

    def note_down(self, heard: Heard, settings: Settings) -> None:
        """Add to the playing that may be kept, at the pitch of the page."""
        if heard.note and heard.note.certainty >= PLAYED:
            self.last_note = time.perf_counter()
        if (message := heard.message) is not None:
            if hasattr(message, "note"):
                message = message.copy(note=min(max(message.note - settings.transposition, 0), 127))
            self._playing += MESSAGE.pack(heard.time, message.bin())
            del self._playing[: -MOST_MESSAGES * MESSAGE.size]
            self.unkept_notes += heard.note is not None

    def keep_take(self, path: Path) -> None:
        (start, _), playing = MESSAGE.unpack_from(self._playing), MESSAGE.iter_unpack(bytes(self._playing))
        write_messages(path, ((moment - start, mido.Message.from_bytes(data)) for moment, data in playing))
        self.start_take()

    def start_take(self) -> None:
        self._playing.clear()
        self.unkept_notes = 0
