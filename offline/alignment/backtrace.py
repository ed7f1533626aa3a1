"""The cheapest path through a whole performance: the live DTW, traced back from the last note."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...follower.dtw.costs import Costs
from ...follower.dtw.warp import Warp
from ...models.compiling import compiled
from ...models.performance import Note
from ...models.sheet import Sheet

CONTEXT = 20  # notes either side on which a note's confidence is judged
CONVINCING = 0.62  # the share of those that are printed exactly, at which confidence is a half


class NotePath(NamedTuple):
    """One entry for each played note."""

    columns: np.ndarray  # where the player was
    heads: np.ndarray  # the row in the Sheet's heads that it was taken for, or -1
    confidence: np.ndarray


def trace_notes(sheet: Sheet, notes: Sequence[Note], costs: Costs | None = None) -> NotePath:
    if not notes:
        return NotePath(np.zeros(0, int), np.zeros(0, int), np.zeros(0))
    warp, history = Warp(sheet, costs), []
    for note in notes:
        warp.add(note)
        history.append(_links(warp.cells))
    path, cell = np.zeros((len(notes), 4), np.int32), 0
    for index in reversed(range(len(notes))):
        path[index] = history[index][cell]
        cell = path[index, 3]
    columns, taken, leapt, _ = path.T
    heads = np.where(taken >= 0, warp.targets.heads["row"][taken], -1)
    exact = (heads >= 0) & (sheet.heads["pitch"][heads] == [note.pitch for note in notes])
    # Any music fits somewhere in short snatches, so each leap counts against the notes round it.
    window = np.ones(2 * CONTEXT + 1)
    weights = np.array([note.certainty for note in notes]) ** 2
    support, count = (
        np.convolve(values, window)[CONTEXT:-CONTEXT]
        for values in (exact * weights - 4.0 * leapt * (np.arange(len(notes)) > 0), weights)
    )
    confidence = 1 / (1 + np.exp(15 * (CONVINCING - support / count)))
    return NotePath(np.maximum(columns, 0), heads, confidence)


@compiled()
def _links(cells: np.ndarray) -> np.ndarray:
    links = np.empty((len(cells), 4), np.int32)
    for row, cell in enumerate(cells):
        links[row, 0] = cell["column"]
        links[row, 1] = cell["head"]
        links[row, 2] = cell["leapt"]
        links[row, 3] = cell["parent"]
    return links
