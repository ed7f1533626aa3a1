"""The cheapest path through a whole performance: the online DTW, and a Viterbi back-trace from the last note."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...follower.dtw.beam import NONE
from ...follower.dtw.costs import Costs
from ...follower.dtw.online import OnlineDTW
from ...models.compiling import compiled
from ...models.performance import Note
from ...models.sheet import Sheet, Table

CONTEXT = 20  # notes either side on which a note's confidence is judged
CONVINCING = 0.62  # the share of those that are printed exactly, at which confidence is a half
STEEPNESS = 15.0
LEAP_NOTES = 4.0  # any music fits somewhere in short snatches, so each leap counts against so many notes round it

# What the back-trace needs of a hypothesis.
LINK = np.dtype([("column", "i4"), ("head", "i4"), ("parent", "i2"), ("leapt", "?")], align=True)


class NotePath(NamedTuple):
    """One entry for each played note."""

    columns: np.ndarray  # where the player was
    heads: np.ndarray  # the row in the Sheet's heads that it was taken for, or -1
    confidence: np.ndarray


def back_trace(sheet: Sheet, notes: Sequence[Note], costs: Costs | None = None) -> NotePath:
    if not notes:
        return NotePath(np.zeros(0, int), np.zeros(0, int), np.zeros(0))
    dtw = OnlineDTW(sheet, costs)
    lattice = []
    for note in notes:
        dtw.step(note)
        lattice.append(_links(dtw.beam))

    path = np.zeros(len(notes), LINK)
    row = 0
    for index in reversed(range(len(notes))):
        link = path[index] = lattice[index][row]
        row = link["parent"]

    heads = np.where(path["head"] == NONE, NONE, dtw.reference.heads["row"][path["head"]])
    return NotePath(np.maximum(path["column"], 0), heads, _confidence(sheet, notes, heads, path["leapt"]))


def _confidence(sheet: Sheet, notes: Sequence[Note], heads: np.ndarray, leapt: np.ndarray) -> np.ndarray:
    exact = (heads != NONE) & (sheet.heads["pitch"][heads] == [note.pitch for note in notes])
    weights = np.array([note.certainty for note in notes]) ** 2
    support = exact * weights
    support[1:] -= LEAP_NOTES * leapt[1:]  # the first note has to begin somewhere
    return 1 / (1 + np.exp(STEEPNESS * (CONVINCING - _around(support) / _around(weights))))


def _around(values: np.ndarray) -> np.ndarray:
    return np.convolve(values, np.ones(2 * CONTEXT + 1))[CONTEXT:-CONTEXT]


@compiled()
def _links(beam: Table) -> Table:
    links: Table = np.empty(len(beam), LINK)
    for link, hypothesis in zip(links, beam):
        link.column = hypothesis.column
        link.head = hypothesis.head
        link.parent = hypothesis.parent
        link.leapt = hypothesis.leapt
    return links
