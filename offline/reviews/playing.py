"""A take, and its notes on the page, which are all that the parts of a review look at."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...models.performance import PLAYED, Performance
from ...models.sheet import CONFIDENT, Sheet
from ..alignment.backtrace import NotePath, back_trace
from ..performances.midi import is_midi, read_midi
from ..performances.reading import read_performance

HEARD = 0.85  # the certainty of a note that a microphone heard, since a MIDI file does not keep its own
RINGING = 0.7  # seconds for such a note, whose end was not heard


class Take(NamedTuple):
    path: Path  # a MIDI file, or a recording
    began: datetime
    microphone: bool

    def read(self) -> Performance:
        """With the notes as long as they rang."""
        if not is_midi(self.path):
            return read_performance(self.path)
        performance = read_midi(self.path, sustained=True)
        if not self.microphone:
            return performance
        notes = [note._replace(certainty=HEARD) for note in performance.notes]
        return replace(performance, notes=notes, releases=[note.time + RINGING for note in notes])


class Playing(NamedTuple):
    """One entry for each note, in order of time."""

    times: np.ndarray
    pitches: np.ndarray  # as the page would name the key
    shifts: np.ndarray  # semitones by which it sounded above that
    columns: np.ndarray
    heads: np.ndarray  # that it was taken for, or -1
    found: np.ndarray  # whether it is of this score, and not of scales, doodling or another piece


def playing_of(sheet: Sheet, performance: Performance, traced: NotePath | None = None) -> Playing:
    """Without the notes that a transcriber doubts. It is slow unless the performance has been `traced` already."""
    traced = traced or back_trace(sheet, performance.notes)
    times, pitches, _, certainties = np.array(performance.notes).reshape(-1, 4).T
    order = np.argsort(times, kind="stable")
    rows = order[certainties[order] >= PLAYED]
    fields = (times, pitches.astype(int) - traced.shifts, traced.shifts, traced.columns, traced.heads)
    return Playing(*(field[rows] for field in fields), found=traced.fit[rows] > CONFIDENT)
