"""Listening back to a take, through a MIDI instrument or the speakers."""

import numpy as np

from ....follower.sources.keyboard import matching
from ....models.performance import Performance
from ....offline.reviews.playing import Playing
from ....offline.reviews.replay import Replay
from ..session import Session

SPEAKERS = ""
RINGING = 1.5  # seconds after the end, in which a microphone may still hear it


def output_of(session: Session) -> str:
    """The MIDI output that the user chose, else the one that they hear their playing on, else the SPEAKERS."""
    settings = session.settings
    outputs = session.host.midi_outputs()
    if settings.listen_through == SPEAKERS or settings.listen_through in outputs:
        return settings.listen_through
    if settings.thru in outputs:
        return settings.thru
    devices = {_device(name) for name in session.host.midi_inputs() if settings.midi in (None, name)}
    keyboards = (name for name in matching(outputs, None) if _device(name) in devices)
    return next(keyboards, SPEAKERS) if session.instrument.microphone is None else SPEAKERS


def _device(port: str) -> str:
    return port.split(":")[0]


class Listening:
    """Meanwhile the instrument is not heard: a microphone, or a keyboard that echoes, would make a take of it."""

    def __init__(self, session: Session, performance: Performance, playing: Playing, start: float) -> None:
        self.output = output_of(session)
        self.time = start  # on the take's clock
        self._session = session
        self._playing = playing
        self._replay = Replay(performance, start)
        self._player = session.host.player(self._replay.performance, self.output or None, session.now)
        self._stay_deaf()

    @property
    def failure(self) -> str:
        return self._player.failure

    @property
    def column(self) -> int | None:
        """None while the playing is not of this score."""
        row = max(int(np.searchsorted(self._playing.times, self.time, "right")) - 1, 0)
        return int(self._playing.columns[row]) if self._playing.found[row] else None

    def tick(self) -> bool:
        """Whether it goes on."""
        self._stay_deaf()
        began = self._player.began
        elapsed = 0.0 if began is None else self._session.now - began
        self.time = self._replay.take_time(elapsed)
        return not self.failure and elapsed < self._replay.performance.duration

    def close(self) -> None:
        self._player.close()
        self._stay_deaf()

    def _stay_deaf(self) -> None:
        self._session.instrument.deaf_until = self._session.now + RINGING
