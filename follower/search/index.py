"""A library's scores in one table."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from ...models.sheet import Table
from .alignment import align
from .cells import ROWS, TUNE, Cells

SHINGLE = 4  # columns in a row, whose bytes fill one number
SURROUNDINGS = 48  # columns either side of a passage
SAME_MUSIC = 0.25  # the share of their shingles that another edition has too, in spite of misreadings


class Index:
    """It never changes, so the next one can be built on another thread while this one is searched.

    Attributes:
        keys: The name of each score.
        table: Their cells, side by side.
        spans: Where each score's are, by name.
        scores: The cells of each, by name, with a view of `table`.
    """

    def __init__(self, scores: Mapping[str, Cells]) -> None:
        self.keys = list(scores)
        self.table = np.concatenate([np.zeros((ROWS, 0), np.uint8), *(cells.table for cells in scores.values())], 1)
        self._starts = np.cumsum([0, *(len(cells.columns) for cells in scores.values())])
        self.spans = {key: slice(*ends) for key, ends in zip(scores, pairwise(self._starts.tolist()))}
        self.scores = {key: cells._replace(table=self.table[:, self.spans[key]]) for key, cells in scores.items()}
        self._has_tune = np.array([cells.table[TUNE].any() for cells in scores.values()], bool)

    def no_evidence(self) -> np.ndarray:
        return np.zeros(self.table.shape[1], np.uint8)

    def align(self, evidence: np.ndarray, steps: Table) -> np.ndarray:
        """Take these steps, changing each cell's `evidence`. Returns the most that each score then has."""
        return align(self.table, self._starts, self._has_tune, evidence, steps)[-1]

    def has_music_of(self, key: str, other: str, column: int) -> bool:
        """Whether a score prints the music that another has round a column: it is an edition, or a book with it in."""
        passage = self.scores[other].chords[max(column - SURROUNDINGS, 0) : column + SURROUNDINGS]
        wanted = np.unique(_shingles(passage))
        shingles = _shingles(self.scores[key].chords)
        hits = np.flatnonzero(np.isin(shingles, wanted))
        if not len(hits):
            return False
        # A thick book has most runs of a few chords somewhere, so they must be together too.
        ends = np.searchsorted(hits, hits + 2 * SURROUNDINGS)
        first = (ends - np.arange(len(hits))).argmax()
        return len(np.unique(shingles[hits[first : ends[first]]])) > SAME_MUSIC * len(wanted)


def _shingles(chords: np.ndarray) -> np.ndarray:
    shifted = [chords[shift : shift - SHINGLE] for shift in range(SHINGLE)]
    return np.stack(shifted, axis=1).view(np.uint32).ravel()
