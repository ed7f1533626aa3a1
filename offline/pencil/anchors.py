"""Keeping marks with their notes when a symbolic score is engraved again, with other line breaks or other bars."""

import zlib
from collections import defaultdict

import numpy as np

from ...models.sheet import Sheet
from .marks import Anchor, PencilMark


class Anchors:
    def __init__(self, sheet: Sheet) -> None:
        heads = sheet.heads[~sheet.heads["copied"]]
        # In an order that no spacing changes.
        self._heads = heads[np.lexsort((heads["pitch"], heads["hand"], heads["column"]))]
        self._aspect = float(sheet.leaves["aspect"][0])
        self._bars = sheet.columns["bar"][self._heads["column"]]
        self._pages = sheet.strips["page"][sheet.columns["strip"][self._heads["column"]]]
        self._starts = self._bars.searchsorted(np.arange(len(sheet.bars) + 1))
        pitches = np.split(self._heads["pitch"].astype(np.uint8), self._starts[1:-1])
        self._notes = [zlib.crc32(in_bar.tobytes()) for in_bar in pitches]
        self._bars_with = defaultdict(list)
        for bar, notes in enumerate(self._notes):
            self._bars_with[notes].append(bar)

    def anchored(self, mark: PencilMark) -> PencilMark:
        """To the notehead nearest its middle, if its page has one."""
        rows = np.flatnonzero(self._pages == mark.page)
        if not len(rows):
            return mark._replace(anchor=None)
        x, y = mark.places.mean(0)
        heads = self._heads[rows]
        row = int(rows[np.hypot((heads["x"] - x) * self._aspect, heads["y"] - y).argmin()])
        return mark._replace(anchor=self._anchor(row))

    def placed(self, mark: PencilMark) -> PencilMark | None:
        """Where its notehead is now. None if it has none, or that is gone."""
        old = mark.anchor
        if old is None or (bar := self._bar_of(old)) is None:
            return None
        row = min(self._starts[bar] + old.head, self._starts[bar + 1] - 1)
        if row < self._starts[bar]:
            return None
        new = self._anchor(row)
        if (new.x, new.y) != (old.x, old.y):
            mark = mark.moved((1, 1), (new.x - old.x, new.y - old.y))
        return mark._replace(page=int(self._pages[row]), anchor=new)

    def _anchor(self, row: int) -> Anchor:
        bar = int(self._bars[row])
        x, y = self._heads[["x", "y"]][row].tolist()
        return Anchor(bar, len(self._notes), self._notes[bar], int(row - self._starts[bar]), x, y)

    def _bar_of(self, anchor: Anchor) -> int | None:
        """A bar moves by no more than the bars that were added or removed. If none were, it may have been corrected."""
        added = len(self._notes) - anchor.bars
        if not added:
            return anchor.bar
        first, last = sorted((anchor.bar, anchor.bar + added))
        alike = [bar for bar in self._bars_with.get(anchor.notes, ()) if first <= bar <= last]
        # With one edit, a bar is either where it was or has moved the whole way.
        return min(alike, key=lambda bar: min(bar - first, last - bar), default=None)
