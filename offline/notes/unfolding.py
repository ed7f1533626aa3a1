"""A score's repeats, written out as they were played."""

from itertools import pairwise

import numpy as np

from ...models.sheet import Sheet
from ..alignment.backtrace import NotePath

NEAR = 6  # columns by which the path may miss either end of a jump


def passes(sheet: Sheet, path: NotePath) -> list[range]:
    """The stretches of columns between the written jumps that a performance takes."""
    stretches, start, jumps = [], 0, sheet.jumps
    for before, after in pairwise(path.columns.tolist()):
        misses = (
            np.abs(jumps["source"] - before) + np.abs(jumps["target"] - after) if not 0 <= after - before <= 1 else []
        )
        if len(misses) and np.min(misses) <= min(2 * NEAR, abs(after - before - 1) // 2):
            jump = jumps[np.argmin(misses)]
            if jump["source"] >= start:
                stretches.append(range(start, jump["source"] + 1))
                start = jump["target"]
    return [*stretches, range(start, len(sheet.columns))]


def unfold(notes: np.ndarray, stretches: list[range]) -> tuple[np.ndarray, np.ndarray]:
    """The notes in playing order on one running clock, and each one's row in `notes`."""
    parts, rows, ends = [], [], None
    for columns in stretches:
        chosen = np.flatnonzero((notes["column"] >= columns.start) & (notes["column"] < columns.stop))
        part = notes[chosen]
        if len(part):
            if ends:
                shift = ends[0] - part["onset"].min()
                part["onset"] += shift
                part["offset"] += shift
                part["beat"] += ends[1] - part["beat"].min()
            ends = part["offset"].max(), (part["beat"] + part["beats"]).max()
            parts.append(part)
            rows.append(chosen)
    return np.concatenate(parts), np.concatenate(rows)
