"""A performance as notes and as sound, each made when a method first needs it."""

from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np

from ...models.performance import Performance
from ..performances.midi import is_midi
from ..performances.reading import PerformanceLike, read_performance
from .synthesis import RATE, synthesise

PIANO_CERTAINTY = 0.99  # the transcriber's median; winds and strings get 0.87 to 0.98
PIANO_FADING = 0.9  # the level 0.2 s after a chord, against that at its start
ALONE = 0.25  # seconds before the next onset
TINY = 1e-9


class Recording:
    def __init__(self, source: PerformanceLike, transcription: PerformanceLike | None) -> None:
        self._source = Path(source) if isinstance(source, str | PathLike) else read_performance(source)
        self._is_midi = isinstance(self._source, Performance) or is_midi(self._source)
        self._transcription = transcription

    @cached_property
    def heard(self) -> Performance:
        return read_performance(self._transcription or self._source)

    @cached_property
    def sound(self) -> np.ndarray:
        from ..performances.sound import read_sound

        if self._is_midi or isinstance(self._source, Performance):
            return synthesise(self.heard)
        return read_sound(self._source, RATE)

    @cached_property
    def default_method(self) -> str:
        if self._is_midi:
            return "matcher"
        return "eife" if self._transcription or self._is_piano() else "seba"

    def _is_piano(self) -> bool:
        """Its notes are clear to a transcriber that knows only pianos, or they fade once struck."""
        notes = self.heard.surely_played().notes
        if not notes or np.median([note.certainty for note in notes]) >= PIANO_CERTAINTY:
            return bool(notes)
        times = np.array([note.time for note in notes])
        starts = (times[np.diff(times, append=self.heard.duration) > ALONE] * RATE).astype(int)
        thirds = [np.array_split(self.sound[start : start + int(ALONE * RATE)], 3) for start in starts]
        fadings = [last.std() / (first.std() + TINY) for first, _, last in thirds]
        return bool(fadings and np.median(fadings) < PIANO_FADING)
