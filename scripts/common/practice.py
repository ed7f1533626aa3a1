"""Generated playing, for benchmarks."""

from pathlib import Path

import numpy as np

from leafturn.models.sheet import CONFIDENT
from leafturn.offline import Note, Performance, Sheet
from leafturn.offline.exports.midi import write_notes

SLIP_CHANCE = 0.02  # that a note is a semitone high
RESTART_CHANCE = 1 / 150  # after each column
RESTART_COLUMNS = (10, 60)  # how far back it goes
UNEVENNESS = 0.1  # the spread of the log of a column's time

# In seconds.
COLUMN_TIME = 0.15
HOLD = 0.14
RESTART_PAUSE = 2


def held_briefly(notes: list[Note], duration: float) -> Performance:
    return Performance(notes, [note.time + HOLD for note in notes], duration)


def practice(sheet: Sheet, seconds: float, columns: list[int] | None = None, *, restarts: bool = True) -> Performance:
    """Ten notes a second from the sheet, with a slip in fifty, going back every 150 columns or so.

    `columns` collects each note's column.
    """
    rng = np.random.default_rng(0)
    first_heads = np.searchsorted(sheet.heads["column"], np.arange(len(sheet.columns) + 1))
    notes = []
    column = 0
    now = 0.0
    while now < seconds:
        heads = sheet.heads[first_heads[column] : first_heads[column + 1]]
        for pitch in heads["pitch"][heads["tied"] < CONFIDENT].tolist():
            notes.append(Note(now, pitch + 1 if rng.random() < SLIP_CHANCE else pitch))
            if columns is not None:
                columns.append(column)
        column = (column + 1) % len(sheet.columns)
        now += COLUMN_TIME * rng.lognormal(0, UNEVENNESS)
        if restarts and rng.random() < RESTART_CHANCE:
            column = max(column - int(rng.integers(*RESTART_COLUMNS)), 0)
            now += RESTART_PAUSE
    return held_briefly(notes, now)


def save(path: Path, performance: Performance) -> Path:
    write_notes(path, [(note.time, end, note.pitch, 64) for note, end in zip(performance.notes, performance.releases)])
    return path
