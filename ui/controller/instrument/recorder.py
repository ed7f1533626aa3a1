"""The playing of one sitting, which is saved as a take while it goes on."""

import struct
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from math import inf
from pathlib import Path

import numpy as np

from ....follower.sources.source import Heard
from ....models.errors import LeafturnError, describe
from ....models.performance import PITCHES, PLAYED, Note
from ...library.store import Store
from ...library.takes import MESSAGE, NOTE_ON, count_notes, write_take
from ...library.upkeep.labour import Labour, Lane

SAVE_SECONDS = 2.0  # of playing, which is the most that a crash can cost
SITTING_ENDS = 300.0  # seconds of silence
LEAST_NOTES = 12  # fewer are someone trying the keyboard, or a noise in the room
# A take ends at the first pause past these, well within what a MIDI file may hold.
LONG_SECONDS = 4 * 3600.0
LONG_MESSAGES = 200_000
MOST_MESSAGES = 1_000_000  # held in memory when takes are not kept: ten hours or so
HEARD_SECONDS = 0.2  # for which a note from the microphone is held, since its end is not heard
PACKED = struct.Struct("<d4p")  # a MESSAGE: as objects, an afternoon's would fill 50 MB


@dataclass
class _Take:
    key: str | None  # of the score. Playing with none open is held only in case one is found by it
    messages: bytearray = field(default_factory=bytearray)
    notes: int = 0
    microphone: bool = False
    began: float = 0.0  # on the notes' clock
    last_note: float = 0.0
    saved: int = 0  # bytes of the messages
    failed: bool = False  # to be saved, which has been said
    # The rest is the writing lane's.
    path: Path | None = None
    written: float = -inf  # the time of the last message that was
    deleted: float = -inf  # what was written until then has been deleted, and must not come back


class Recorder:
    """Each saving writes the whole take under its name, so that after any crash it is a MIDI file like the others.

    Attributes:
        automatic: Whether sittings are kept without being asked for.
    """

    def __init__(self, store: Store, labour: Labour) -> None:
        self.automatic = False
        self._store = store
        self._labour = labour
        self._take = _Take(None)
        self._now = 0.0
        self._next_saving = -inf
        self._writing: list[tuple[_Take, Future[None]]] = []

    @property
    def notes(self) -> int:
        """How many have been struck since the take began."""
        return self._take.notes

    def add(self, heard: Heard, transposition: int) -> None:
        """From a keyboard. Takes are at the pitch of the page."""
        message = heard.message
        if transposition and hasattr(message, "note"):
            message = message.copy(note=min(max(message.note - transposition, 0), PITCHES - 1))
        self._append(heard.time, message.bin(), struck=heard.note is not None, microphone=False)

    def add_transcribed(self, note: Note) -> None:
        """From the microphone, of which only the notes are kept."""
        if note.certainty >= PLAYED:
            self._append(note.time, bytes([NOTE_ON, note.pitch, note.velocity]), struck=True, microphone=True)
            self._append(note.time + HEARD_SECONDS, bytes([NOTE_ON, note.pitch, 0]), struck=False, microphone=True)

    def tick(self, now: float) -> None:
        """Raises, once for each take, what keeps it from being saved."""
        self._now = now
        self._report()
        take = self._take
        if self.automatic and take.messages:
            silence = now - take.last_note
            long = now > take.began + LONG_SECONDS or len(take.messages) > LONG_MESSAGES * PACKED.size
            if silence > (SAVE_SECONDS if long else SITTING_ENDS):
                self.play_from(take.key)
            elif now >= self._next_saving and not self._writing:
                self._save_if_due()

    def play_from(self, key: str | None, since: float | None = None) -> None:
        """End the take, and begin one of this score with what has been played `since`."""
        old = self._take
        new = _Take(key, microphone=old.microphone, last_note=old.last_note)
        if since is not None:
            messages = np.frombuffer(bytes(old.messages), MESSAGE)
            later = messages["time"] >= since
            old.messages, old.notes = bytearray(messages[~later].tobytes()), count_notes(messages[~later])
            new.messages, new.notes = bytearray(messages[later].tobytes()), count_notes(messages[later])
            new.began = since
        if old.saved and old.notes < LEAST_NOTES:
            self.discard()
        else:
            self._save_if_due()
        self._take = new

    def keep(self) -> None:
        """End the take and save it, however short. If that fails it goes on."""
        take = self._take
        self._labour.submit(partial(self._write, take, bytes(take.messages), self._began()), Lane.WRITING).result()
        self._take = _Take(take.key)

    def discard(self) -> None:
        """Forget the take, and what has been saved of it."""
        take = self._take
        self._take = _Take(take.key)
        self._labour.submit(lambda: take.path and take.path.unlink(missing_ok=True), Lane.WRITING)

    def let_go_of(self, takes: list[Path]) -> None:
        """These are about to be deleted, and must not be written again."""
        for _, writing in self._writing:
            writing.exception()  # waits for it
        if self._take.path in takes:
            self._take = _Take(self._take.key)

    def _append(self, moment: float, data: bytes, *, struck: bool, microphone: bool) -> None:
        if self._take.messages and microphone != self._take.microphone:
            self.play_from(self._take.key)
        take = self._take
        if not take.messages:
            take.began = take.last_note = moment
            take.microphone = microphone
        take.messages += PACKED.pack(moment, data)
        del take.messages[: -MOST_MESSAGES * PACKED.size]
        if struck:
            take.notes += 1
            take.last_note = moment

    def _began(self) -> float:
        """In seconds since the epoch."""
        return time.time() - max(self._now - self._take.began, 0)

    def _save_if_due(self) -> None:
        take = self._take
        if self.automatic and take.key and take.notes >= LEAST_NOTES and take.saved != len(take.messages):
            take.saved = len(take.messages)
            self._next_saving = self._now + SAVE_SECONDS
            work = partial(self._write, take, bytes(take.messages), self._began())
            self._writing.append((take, self._labour.submit(work, Lane.WRITING)))

    def _write(self, take: _Take, packed: bytes, began: float) -> None:
        assert take.key
        if take.path and not take.path.exists():  # in another window, or by hand
            take.path, take.deleted = None, take.written
        messages = np.frombuffer(packed, MESSAGE)
        messages = messages[messages["time"] > take.deleted]
        if count_notes(messages):
            path = take.path or self._store.new_take(take.key, began + max(take.deleted - take.began, 0))
            write_take(path, messages, microphone=take.microphone)
            take.path, take.written = path, float(messages["time"].max())

    def _report(self) -> None:
        while self._writing and self._writing[0][1].done():
            take, future = self._writing.pop(0)
            if error := future.exception():
                take.saved = -1  # so that it is tried again
                said, take.failed = take.failed or bool(self._store.trouble), True
                if not said:
                    raise LeafturnError(f"This sitting cannot be kept as a take. {describe(error)}")
