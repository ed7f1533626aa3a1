"""The one source that is listened to, and what is known of the playing that came from it."""

import numpy as np

from ....follower.sources.source import Heard, Source
from ....models.performance import PITCHES, PLAYED, Note, Performance
from ..host import Host
from .recorder import Recorder

LEVEL_STEPS = 12  # of the meter: finer ones would have every screen drawn again all the time


class Instrument:
    def __init__(self, host: Host, recorder: Recorder) -> None:
        self._host = host
        self.source = Source()
        self.microphone: str | None = None  # its name, while one is on
        self.replaying = False
        self.last_note = -float("inf")  # when it came
        self.deaf_until = -float("inf")  # while what it hears may be leafturn's own playing
        self.recorder = recorder
        self._replay_began: float | None = None

    @property
    def level(self) -> float | None:
        """Of the microphone while it is on, from 0 to 1."""
        level = self.source.level
        return None if level is None else round(LEVEL_STEPS * min(float(level), 1.0)) / LEVEL_STEPS

    def use_keyboard(self, name: str | None, thru: str | None) -> None:
        self.close()
        self.source = self._host.keyboard(name, thru)

    def use_microphone(self, name: str) -> None:
        self.close()
        self.source = self._host.microphone(name)
        self.microphone = name

    def use_replay(self, performance: Performance, name: str, sound: np.ndarray | None = None) -> None:
        self.close()
        self.source = self._host.playback(performance, name, sound)
        self.replaying = True

    def start_replay(self, now: float) -> None:
        """If one is waiting for its score to be read."""
        if self.replaying and self._replay_began is None:
            self._replay_began = now
            self.source.start()

    def replay_time(self, now: float) -> float:
        return 0.0 if self._replay_began is None else now - self._replay_began

    def take_in(self, heard: Heard, transposition: int, now: float) -> Note | None:
        """Record some playing. Returns the note that it strikes, if any, at the pitch of the page."""
        if now < self.deaf_until:
            return None
        from_keyboard = heard.message is not None
        if from_keyboard:
            self.recorder.add(heard, transposition)
        elif heard.note and self.microphone is not None:
            self.recorder.add_transcribed(heard.note)
        note = heard.note
        if note is None:
            return None
        if note.certainty >= PLAYED:
            self.last_note = now
        if from_keyboard and transposition:
            note = note._replace(pitch=note.pitch - transposition)
        return note if 0 <= note.pitch < PITCHES else None

    def close(self) -> None:
        """This comes before opening another source, because some systems open a port only once."""
        self.source.close()
        self.source = Source()
        self.microphone = None
        self.replaying = False
        self._replay_began = None
