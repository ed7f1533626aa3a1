"""A score that is read in simulated time, from the pages on screen outwards."""

import random
from collections.abc import Set

import numpy as np

from leafturn import LeafturnError, Sheet, read_sheet
from leafturn.offline.scores.excerpts import REACHES, Excerpt
from leafturn.offline.scores.pages.document import Document
from leafturn.offline.scores.reading import recalled_sheet
from leafturn.ui.controller.host import Reading
from leafturn.ui.controller.setlist.joining import REFERENCES, _cut, _rows_of

UNREAD_CHANCE = 0.3  # that a score is taken not to be in the cache
# In seconds.
LONGEST_RECALL = 1.5
LONGEST_READING = 120.0
LONGEST_EXCERPT = 3.0


class SimulatedReading(Reading):
    def __init__(self, document: Document, now: float, rng: random.Random) -> None:
        super().__init__()
        if rng.random() > UNREAD_CHANCE:
            self.cached = recalled_sheet(document)
        self.over = False
        self._document = document
        self._rng = rng
        self._whole = self.cached or _sheet_of(document)
        self._ends = now + rng.uniform(0, LONGEST_RECALL if self.cached else LONGEST_READING)
        self._next_excerpt = now

    def close(self) -> None:
        self.over = True

    def advance(self, now: float) -> None:
        if now >= self._ends:
            self.over = True
            self.sheet = self._whole
            self.failure = "" if self.sheet else "No music was found."
        elif now >= self._next_excerpt and self._whole and self.shown and not self.cached:
            self._next_excerpt = now + self._rng.uniform(0, LONGEST_EXCERPT)
            before, after = self._rng.choice(REACHES)
            pages = set(range(max(min(self.shown) - before, 0), min(max(self.shown) + after + 1, len(self._document))))
            if len(pages) < len(self._document) and (not self.excerpt or pages & self.excerpt.pending):
                self.excerpt = _excerpt(self._whole, pages) or self.excerpt


def _sheet_of(document: Document) -> Sheet | None:
    try:
        return read_sheet(document)
    except LeafturnError:
        return None


def _excerpt(sheet: Sheet, pages: Set[int]) -> Excerpt | None:
    """Cut out of the whole, where the app reads it afresh."""
    columns = np.flatnonzero(np.isin(sheet.strips["page"][sheet.columns["strip"]], list(pages))).tolist()
    if not columns:
        return None
    rows = _rows_of(sheet, range(columns[0], columns[-1] + 1))
    tables = _cut(sheet, rows)
    for name, table in tables.items():
        for field, other in REFERENCES[name].items():
            table[field] -= 0 if other in ("pages", "leaves") else rows[other].start
    tables["pieces"]["column"][0] = 0  # it may have begun on an earlier page
    leaves = tables["leaves"] = sheet.leaves.copy()
    pending = frozenset(leaves["page"].tolist()) - pages
    leaves["unread"] |= np.isin(leaves["page"], list(pending))
    jumps = tables.pop("jumps")
    return Excerpt(Sheet(**tables, jumps=jumps[jumps["target"] < len(columns)], fines=jumps[:0]), pending)
