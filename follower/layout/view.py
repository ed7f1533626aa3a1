"""Laying lines of music on the screen: by half pages, on two pages side by side, or as a scroll."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...models.sheet import Sheet

# For each strip on screen, how far it stands below its place on its page. The screen is measured in page
# heights, and a second page to the right counts as lying from 1 to 2.
Layout = dict[int, float]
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
    """One page, or two. Music that is on it never moves. `crop` is the part of each page's height that shows."""

    def __init__(self, sheet: Sheet, pages: int = 1, crop: tuple[float, float] = (0.0, 1.0)) -> None:
        self.pages, self.crop = pages, crop
        self._leaves = sheet.leaves
        self.leaf_of: list[int] = sheet.strips["leaf"].tolist()
        self._above: list[float] = sheet.strips["above"].tolist()
        self._below: list[float] = sheet.strips["below"].tolist()

    def is_like(self, other: "Screen") -> bool:
        """Whether a view that suits one suits the other."""
        return type(self) is type(other) and self.pages == other.pages and self.crop == other.crop

    def strips_on(self, leaf: int) -> range:
        return range(bisect_left(self.leaf_of, leaf), bisect_left(self.leaf_of, leaf + 1))

    def upcoming(self, strip: int) -> range:
        """The strips that should follow this one on screen, once the room for them is free."""
        end = strip + 1
        for page in range(self.pages):
            if not page or end < len(self.leaf_of):
                end = self.strips_on(self.leaf_of[end if page else strip]).stop
        return range(strip + 1, end)

    def open_at(self, leaf: int) -> tuple[Layout, View]:
        """Whole pages from this leaf on, covers and blank ones too."""
        leaves = range(leaf, min(leaf + self.pages, len(self._leaves)))
        layout = {strip: float(other - leaf) for other in leaves for strip in self.strips_on(other)}
        return layout, tuple(self._band(other, 0.0, 1.0, other - leaf) for other in leaves)

    def turned(self, view: View, direction: int) -> tuple[Layout, View]:
        """After a turn by hand, which first completes or undoes a turn that is half done."""
        shown = [self.leaf_showing(band) for band in view]
        if shown == list(range(shown[0], shown[0] + len(shown))) and len(shown) <= self.pages:
            leaf = shown[0] + direction * self.pages
            return self.open_at(shown[0] if leaf >= len(self._leaves) else max(leaf, 0))
        return self.open_at(max(shown) if direction > 0 else min(shown))

    def leaf_showing(self, band: Band) -> int:
        return int(np.flatnonzero((self._leaves["page"] == band.page) & (self._leaves["left"] == band.left))[0])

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
        for strip in self.upcoming(needed[0]):
            if self.leaf_of[strip] != self.leaf_of[needed[0]]:
                self._put(layout, strip, 1.0 * (self._above[needed[0]] + layout[needed[0]] < 1))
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
            strips, top, bottom = self.strips_on(leaf), self._above[run[0]], self._below[run[-1]]
            side = int(top + offset + SLACK)
            floor = min(self._above[following[0]] + layout[following[0]] if following else np.inf, side + 1)
            top = min(max(max(ceiling, side) - offset, 0.0), top) if run[0] == strips[0] else top
            bottom = max(min(floor - offset, 1.0), bottom) if run[-1] == strips[-1] else bottom
            bands.append(self._band(leaf, top, bottom, top + offset))
            ceiling = bottom + offset
        return tuple(bands)

    def _band(self, leaf: int, top: float, bottom: float, screen_top: float) -> Band:
        page, left, right, _ = self._leaves[leaf].tolist()
        return Band(page, top, bottom, left, right, float(screen_top))

    def _same_band(self, layout: Layout, other: int, strip: int, offset: float) -> bool:
        return self.leaf_of[other] == self.leaf_of[strip] and layout[other] == offset

    def _fits(self, layout: Layout, strip: int, offset: float) -> bool:
        top, bottom = self._above[strip] + offset + SLACK, self._below[strip] + offset - SLACK
        on_screen = any(side + self.crop[0] <= top and bottom <= side + self.crop[1] for side in range(self.pages))
        return on_screen and all(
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
        sides = sorted(map(float, range(self.pages)), key=lambda side: side in layout.values())
        edges = [side + self.crop[0] for side in sides]
        edges += sorted(self._below[other] + place for other, place in (spared | layout).items())
        offsets = [*([layout[strip - 1]] if goes_on else []), *sides, *(edge - self._above[strip] for edge in edges)]
        sparing = [offset for offset in offsets if self._fits(spared, strip, offset)]
        for offset in [*offsets[:goes_on], *sparing, *offsets]:
            if self._put(layout, strip, offset):
                return

    def _grow(self, layout: Layout, strip: int, direction: int) -> None:
        strips = self.strips_on(self.leaf_of[strip])
        while strip in layout and strip + direction in strips and self._put(layout, strip + direction, layout[strip]):
            strip += direction


class Scroll(Screen):
    """Lines one under another, whatever their pages, on a screen `height` pages high."""

    def __init__(self, sheet: Sheet, height: float) -> None:
        super().__init__(sheet, crop=(0.0, height))

    def upcoming(self, strip: int) -> range:
        return range(strip + 1, min(strip + 2, len(self.leaf_of)))

    def open_at(self, leaf: int) -> tuple[Layout, View]:
        return self._from(min(self.strips_on(leaf).start, len(self.leaf_of) - 1))

    def turned(self, view: View, direction: int) -> tuple[Layout, View]:
        """By a screenful less one line, which the eye can hold on to."""
        first = min(self.strips_on(self.leaf_showing(view[0])), key=lambda strip: abs(self._above[strip] - view[0].top))
        onward = range(first, len(self.leaf_of)) if direction > 0 else range(first, -1, -1)
        return self._from(onward[min(max(len(self._stack(onward)) - 1, 1), len(onward) - 1)])

    def arrange(self, old: Layout, needed: list[int], spared: Iterable[int]) -> Layout:
        finished = [strip for strip in old if strip < needed[0] and strip in spared]
        following = range(needed[0], len(self.leaf_of))[:20]
        for lead_in in (sorted(finished), []):
            layout = self._stack(dict.fromkeys([*lead_in, *needed, *following]))
            if all(strip in layout for strip in needed):
                break
        return layout

    def bands(self, layout: Layout) -> View:
        """What room is left shows the top of the next line."""
        last = next(reversed(layout))
        if last + 1 < len(self.leaf_of) and last + 1 not in layout:
            layout = layout | {last + 1: self._below[last] + layout[last] - self._above[last + 1]}
        edges = [
            (strip, self._above[strip], min(self._below[strip], self.crop[1] - offset), offset)
            for strip, offset in layout.items()
        ]
        return tuple(
            self._band(self.leaf_of[strip], top, bottom, top + offset)
            for strip, top, bottom, offset in edges
            if bottom > top
        )

    def _from(self, strip: int) -> tuple[Layout, View]:
        layout = self._stack(range(strip, len(self.leaf_of)))
        return layout, self.bands(layout)

    def _stack(self, strips: Iterable[int]) -> Layout:
        layout, height = {}, 0.0
        for strip in strips:
            offset = height - self._above[strip]
            height = self._below[strip] + offset
            if layout and height > self.crop[1] + SLACK:
                break
            layout[strip] = offset
        return layout
