"""A score's repeats, written out as they were played."""

from itertools import pairwise

import numpy as np

from ...models.sheet import JumpKind, Record, Sheet, Table
from ..alignment.backtrace import NotePath

NEAR = 6  # columns by which the path may miss either end of a jump


def passes(sheet: Sheet, path: NotePath) -> list[range]:
    """The stretches of columns between the written jumps that a performance takes, up to any closing Fine."""
    stretches = []
    start = 0
    returned = False
    for before, after in pairwise(path.columns.tolist()):
        jump = _jump_taken(sheet.jumps, before, after)
        if jump is not None and jump["source"] >= start:
            stretches.append(range(start, jump["source"] + 1))
            start = jump["target"]
            returned |= jump["kind"] in (JumpKind.DA_CAPO, JumpKind.DAL_SEGNO)
    fines = [source for source in sheet.fines["source"] if returned and source >= max(start, path.columns[-1] - NEAR)]
    return [*stretches, range(start, min(fines, default=len(sheet.columns) - 1) + 1)]


def _jump_taken(jumps: Table, before: int, after: int) -> Record | None:
    """The written jump that explains a move between two columns, and at least half its length."""
    if 0 <= after - before <= 1 or not len(jumps):
        return None
    misses = np.abs(jumps["source"] - before) + np.abs(jumps["target"] - after)
    length = abs(after - before - 1)
    return jumps[misses.argmin()] if misses.min() <= min(2 * NEAR, length // 2) else None


def unfold(notes: Table, stretches: list[range]) -> tuple[Table, np.ndarray]:
    """The notes in playing order on one running clock, and each one's row in `notes`."""
    parts = []
    rows = []
    for columns in stretches:
        chosen = np.flatnonzero((notes["column"] >= columns.start) & (notes["column"] < columns.stop))
        if not len(chosen):
            continue
        part = notes[chosen]
        if parts:
            _move_after(part, parts[-1])
        parts.append(part)
        rows.append(chosen)
    return np.concatenate(parts), np.concatenate(rows)


def _move_after(part: Table, previous: Table) -> None:
    """Shift a stretch of notes so that it starts where the previous one ends."""
    seconds = previous["offset"].max() - part["onset"].min()
    part["onset"] += seconds
    part["offset"] += seconds
    part["beat"] += (previous["beat"] + previous["beats"]).max() - part["beat"].min()
