"""Laying lines of music on a screen that is one page high, without moving any that are there."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..offline.sheet import Sheet

Layout = dict[int, float]  # for each strip on screen, how far it stands below its place on its page
SLACK = 0.004  # of a page: strips of different pages may overlap this much


class Band(NamedTuple):
    """Part of a page, in fractions of it, and the height on the screen at which its top stands."""

    page: int
    top: float
    bottom: float
    left: float
    right: float
    screen_top: float


View = tuple[Band, ...]


class Screen:
    def __init__(self, sheet: Sheet) -> None:
        self._leaves = sheet.leaves
        self.leaf_of: list[int] = sheet.strips["leaf"].tolist()
        self._above: list[float] = sheet.strips["above"].tolist()
        self._below: list[float] = sheet.strips["below"].tolist()

    def strips_on(self, leaf: int) -> range:
        first, end = np.searchsorted(self.leaf_of, [leaf, leaf + 1])
        return range(first, end)

    def rest_of_leaf(self, strip: int) -> range:
        return range(strip + 1, self.strips_on(self.leaf_of[strip]).stop)

    def whole(self, leaf: int) -> View:
        page, left, right, _ = self._leaves[leaf].tolist()
        return (Band(page, 0.0, 1.0, left, right, 0.0),)

    def arrange(self, old: Layout, needed: list[int], spared: Iterable[int]) -> Layout:
        """A layout with the `needed` strips, the first of which is being played.

        Strips that are `spared` stay if there is room. What is left is filled with the music that follows.
        """
        layout = {needed[0]: old.get(needed[0], 0.0)}
        spared = [strip for strip in spared if strip in old]
        for strip in needed:
            if strip in old:
                self._put(layout, strip, old[strip])
        for strip in needed:
            self._find_room(layout, strip, {other: old[other] for other in spared})
        for strip in spared:
            self._put(layout, strip, old[strip])
        for strip in needed:
            self._grow(layout, strip, 1)
        for strip in old if needed[0] in old else []:
            self._put(layout, strip, old[strip])
        for strip in needed:
            self._grow(layout, strip, -1)
        return layout

    def bands(self, layout: Layout) -> View:
        """From the top of the screen down. Titles and margins are shown where there is room."""
        runs: list[list[int]] = []
        for strip in sorted(layout, key=lambda strip: self._above[strip] + layout[strip]):
            if runs and runs[-1][-1] == strip - 1 and self._same_band(layout, strip - 1, strip, layout[strip]):
                runs[-1].append(strip)
            else:
                runs.append([strip])
        bands, ceiling = [], 0.0
        for run, following in zip(runs, [*runs[1:], None]):
            offset, leaf = layout[run[0]], self.leaf_of[run[0]]
            floor = self._above[following[0]] + layout[following[0]] if following else 1.0
            strips, top, bottom = self.strips_on(leaf), self._above[run[0]], self._below[run[-1]]
            top = min(max(ceiling - offset, 0.0), top) if run[0] == strips[0] else top
            bottom = max(min(floor - offset, 1.0), bottom) if run[-1] == strips[-1] else bottom
            bands.append(self.whole(leaf)[0]._replace(top=top, bottom=bottom, screen_top=top + offset))
            ceiling = bottom + offset
        return tuple(bands)

    def _same_band(self, layout: Layout, other: int, strip: int, offset: float) -> bool:
        return self.leaf_of[other] == self.leaf_of[strip] and layout[other] == offset

    def _fits(self, layout: Layout, strip: int, offset: float) -> bool:
        top, bottom = self._above[strip] + offset + SLACK, self._below[strip] + offset - SLACK
        return top >= 0 and bottom <= 1 and all(
            self._same_band(layout, other, strip, offset)
            or bottom <= self._above[other] + place
            or self._below[other] + place <= top
            for other, place in layout.items()
        )

    def _put(self, layout: Layout, strip: int, offset: float) -> bool:
        if strip not in layout and self._fits(layout, strip, offset):
            layout[strip] = offset
        return strip in layout

    def _find_room(self, layout: Layout, strip: int, spared: Layout) -> None:
        """Under the line before it, else at its own place on its page, else in the highest gap."""
        goes_on = strip - 1 in layout and self.leaf_of[strip - 1] == self.leaf_of[strip]
        edges = sorted([0.0, *(self._below[other] + place for other, place in (spared | layout).items())])
        offsets = [*([layout[strip - 1]] if goes_on else []), 0.0, *(edge - self._above[strip] for edge in edges)]
        sparing = [offset for offset in offsets if self._fits(spared, strip, offset)]
        for offset in [*offsets[:goes_on], *sparing, *offsets]:
            if self._put(layout, strip, offset):
                return

    def _grow(self, layout: Layout, strip: int, direction: int) -> None:
        strips = self.strips_on(self.leaf_of[strip])
        while strip in layout and strip + direction in strips and self._put(layout, strip + direction, layout[strip]):
            strip += direction
