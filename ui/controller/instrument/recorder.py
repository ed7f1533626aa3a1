"""A keyboard's playing, held in memory until it is kept as a take."""

import struct
from pathlib import Path

from ....follower.sources.source import Heard
from ....models.performance import PITCHES

MOST_MESSAGES = 1_000_000  # ten hours or so
MESSAGE = struct.Struct("<d4p")  # its time and its bytes: as objects, an afternoon's would fill 50 MB


class Recorder:
    def __init__(self) -> None:
        self.notes = 0  # how many have been struck since the take began
        self._messages = bytearray()

    def add(self, heard: Heard, transposition: int) -> None:
        """Takes are at the pitch of the page."""
        message = heard.message
        if transposition and hasattr(message, "note"):
            message = message.copy(note=min(max(message.note - transposition, 0), PITCHES - 1))
        self._messages += MESSAGE.pack(heard.time, message.bin())
        del self._messages[: -MOST_MESSAGES * MESSAGE.size]
        if heard.note:
            self.notes += 1

    def keep(self, path: Path) -> None:
        """Write the take, and begin the next."""
        import mido  # slow to load, and a headless replay has no use for it

        from ....offline.exports.midi import write_messages

        start, _ = MESSAGE.unpack_from(self._messages)
        timed = MESSAGE.iter_unpack(bytes(self._messages))
        write_messages(path, ((time - start, mido.Message.from_bytes(data)) for time, data in timed))
        self.clear()

    def clear(self) -> None:
        self._messages.clear()
        self.notes = 0
