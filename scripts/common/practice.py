"""Generated playing, for benchmarks."""

import numpy as np

from leafturn.offline import Note, Performance, Sheet


def practice(sheet: Sheet, seconds: float, columns: list[int] | None = None) -> Performance:
    """Ten notes a second from the sheet, with a slip in fifty, going back every 150 columns or so.

    `columns` collects each note's column.
    """
    rng, notes, column, now = np.random.default_rng(0), [], 0, 0.0
    firsts = np.searchsorted(sheet.heads["column"], np.arange(len(sheet.columns) + 1))
    while now < seconds:
        heads = sheet.heads[firsts[column] : firsts[column + 1]]
        notes += [Note(now, int(pitch) + int(rng.random() < 0.02)) for pitch in heads["pitch"][heads["tied"] < 0.5]]
        if columns is not None:
            columns += [column] * (len(notes) - len(columns))
        column, now = (column + 1) % len(sheet.columns), now + 0.15 * rng.lognormal(0, 0.1)
        if rng.random() < 1 / 150:
            column, now = max(column - int(rng.integers(10, 60)), 0), now + 2
    return Performance(notes, [note.time + 0.14 for note in notes], now)
