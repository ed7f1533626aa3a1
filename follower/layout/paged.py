"""One page, or two side by side.

Each leaf has its side of the screen, and each line its height there. A side shows one leaf, or the top of one and the
bottom of another with a cut between them. The inset stands in the cut.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ...models.sheet import Sheet
from ..dtw.beam import NONE
from ..growth import Moved
from .view import SLACK, Band, Inset, Layout, Need, Screen, View

WHOLE_PAGE = (0.0, 1.0)
MIDDLE = 0.5
OFF_MIDDLE = 0.6  # what a cut's distance from the middle costs, against the paper that it leaves blank
LINES_IN_HAND = 3  # a half turn is completed this early, in case the follower loses the player for a line
BESIDE = 0.1  # the most room between an inset and a place that it is next to
URGENT = 1.0  # lines ahead, from which the likelier way takes the inset if its own place is not free


class Gap(NamedTuple):
    """The heights between a side's two bands: none at a plain cut, and a line's at an inset."""

    top: float
    bottom: float


class PagedScreen(Screen):
    """`crop` is the part of each page's height that shows. With two sides, `first_left` is a leaf on the left."""

    def __init__(
        self, sheet: Sheet, sides: int = 1, crop: tuple[float, float] = WHOLE_PAGE, first_left: int = 0
    ) -> None:
        super().__init__(sheet)
        self._sides = sides
        self._crop = crop
        self._first_left = first_left % sides
        self._facing = _facing_strips(sheet) if sides > 1 else {}

    def is_like(self, other: Screen) -> bool:
        return (
            isinstance(other, PagedScreen)
            and self._sides == other._sides
            and self._crop == other._crop
            and self._first_left == other._first_left
        )

    def open_at(self, leaf: int) -> Layout:
        """The leaf whole, beside the one that faces it. Covers and blank pages show too."""
        left = leaf - self._side_of(leaf)
        leaves = range(max(left, 0), min(left + self._sides, len(self._leaves)))
        return self._layout(tuple(self._whole(other) for other in leaves), None)

    def turned(self, layout: Layout, direction: int) -> Layout:
        """A turn that is half done is first completed, or undone. After a page's end comes the next page."""
        bands = [band for band in layout.view if not band.inset]
        shown = [self.leaf_showing(band) for band in bands]
        leaf = max(shown) if direction > 0 else min(shown)
        only_its_end = all(band.top > 0 for band, other in zip(bands, shown) if other == leaf)
        if self.open_at(min(shown)) == self.open_at(max(shown)) or (direction > 0 and only_its_end):
            leaf += direction
        return self.open_at(min(max(leaf, 0), len(self._leaves) - 1))

    def arrange(self, old: Layout, needs: Sequence[Need], spared: Collection[int]) -> Layout:
        placed, homeless = self._share_out(old, needs)
        inset = self._choose_inset(old.inset, placed, homeless, spared)
        played = needs[0].strip
        if not old.shows(played):
            old = self._after_leap(old, played)
        if inset is None and len(self._leaves_of([*placed, *(strip for strip in spared if old.shows(strip))])) == 1:
            placed += self._unfinished(played)[:LINES_IN_HAND]
        view: list[Band] = []
        for side in range(self._sides):
            view += self._arrange_side(side, old, placed, inset, spared)
        return self._layout(tuple(view), inset)

    def same_view(self, layout: Layout, earlier: Screen, moved: Moved) -> Layout:
        """The very same, unless its pages have turned out to lie otherwise."""
        in_place = all(
            (band.page, band.left, band.right) in self._leaves and self._side_of(self.leaf_showing(band)) == band.side
            for band in layout.view
        )
        inset = layout.inset
        if inset:
            need = inset.need
            inset = inset._replace(
                need=need._replace(strip=int(moved.strips[need.strip]), column=int(moved.columns[need.column]))
            )
        if self.is_like(earlier) and in_place and not (inset and inset.need.strip == NONE):
            return self._layout(layout.view, inset)
        return super().same_view(layout, earlier, moved)

    def for_both_players(self, needs: list[Need]) -> list[Need]:
        return [
            need._replace(strip=strip) for need in needs for strip in (need.strip, *self._facing.get(need.strip, ()))
        ]

    def begin_unread(self, layout: Layout, played: int, leaf: int) -> Layout:
        side = self._side_of(leaf)
        bands = [self._whole(leaf)]
        if side == self._side_of(self.leaf_of[played]):
            cut = self._above[played]
            bands = [self._band(leaf, 0.0, cut, side), *self._down_from(self.leaf_of[played], cut)]
        bands += [band for band in layout.view if band.side != side]
        return self._layout(tuple(sorted(bands, key=lambda band: band.side)), None)

    # Which lines stand at their own places

    def _share_out(self, old: Layout, needs: Sequence[Need]) -> tuple[list[int], Need | None]:
        """The strips that get their own places, with the one being played first, and the need that gets the inset."""
        unfinished = self._unfinished(needs[0].strip)
        placed = [need.strip for need in needs if need.strip in unfinished]
        homeless = None
        for need in needs:
            if not need.likely:
                continue
            if not self._can_stand([*placed, need.strip]):
                homeless = need if need.distance < URGENT else None
                break
            placed.append(need.strip)
        for need in needs:
            if need.likely:
                continue
            # No page is turned for the other way, but it may use one that is there.
            at_hand = need.strip in old.strips or self.leaf_of[need.strip] in self._leaves_of(placed)
            if at_hand and self._can_stand([*placed, need.strip]):
                placed.append(need.strip)
            else:
                homeless = homeless or need
        return placed, homeless

    def _can_stand(self, strips: Sequence[int], inset: Inset | None = None) -> bool:
        """Whether they can all be at their own places at once."""
        for side in range(self._sides):
            on_side = self._on_side(strips, side)
            leaves = self._leaves_of(on_side)
            if len(leaves) > 2:
                return False
            if len(leaves) == 2:
                room = self._room_between(on_side)
                gap = self._gap_of(inset) if inset and inset.side == side else Gap(room.top, room.top)
                if gap.top < room.top - SLACK or gap.bottom > room.bottom + SLACK:
                    return False
        return inset is None or not any(self._covers(inset, strip) for strip in strips)

    def _after_leap(self, old: Layout, strip: int) -> Layout:
        """A facing page stays only if it is next to the one that the player went to."""
        leaf = self.leaf_of[strip]
        if any(abs(self.leaf_showing(band) - leaf) == 1 for band in old.view if not band.inset):
            return old
        return self.open_at(leaf)

    # The inset

    def _choose_inset(
        self, old: Inset | None, placed: list[int], homeless: Need | None, spared: Collection[int]
    ) -> Inset | None:
        if old and self._can_stand(placed, old):
            strip = old.need.strip
            if strip == placed[0]:
                stays = not self._waits_beside(old)  # the player's eyes are on it
            elif homeless:
                stays = strip == homeless.strip
            else:
                stays = strip in spared and strip not in placed and strip + 1 != placed[0]
            if stays:
                return old
        if homeless is None:
            return None
        free = (inset for inset in self._inset_places(homeless, placed[0]) if self._can_stand(placed, inset))
        return min(free, key=lambda inset: self._harm(inset, placed[0]), default=None)

    def _inset_places(self, need: Need, played: int) -> Iterator[Inset]:
        """The line's own place, and those that touch a line or an edge of the page being played."""
        yield Inset(need, self._side_of(self.leaf_of[need.strip]), self._above[need.strip])
        leaf = self.leaf_of[played]
        height = self._height(need.strip)
        highest, lowest = self._crop
        tops = [lowest - height]
        for strip in self.strips_on(leaf):
            tops += [self._above[strip] - height, self._below[strip]]
        yield from (Inset(need, self._side_of(leaf), top) for top in tops if highest <= top <= lowest - height)

    def _harm(self, inset: Inset, played: int) -> tuple[bool, bool, float]:
        """The least is best. At its own place a line need not move when its page comes."""
        strip = inset.need.strip
        hides_unfinished = any(self._covers(inset, other) for other in self._unfinished(played))
        from_home = self._from_home(inset)
        if from_home == 0 or self._waits_beside(inset):
            return False, hides_unfinished, from_home - 1
        hides_sequel = any(self._covers(inset, other) for other in range(strip, len(self.leaf_of))[:2])
        from_player = abs(inset.top - self._above[played])
        return hides_sequel, hides_unfinished, 1 - from_player if hides_unfinished else from_player

    def _from_home(self, inset: Inset) -> float:
        """How far it stands from its line's own place. The other side counts as a page's height away."""
        strip = inset.need.strip
        return abs(inset.top - self._above[strip]) + abs(inset.side - self._side_of(self.leaf_of[strip]))

    def _waits_beside(self, inset: Inset) -> bool:
        """Whether it is the likelier way, next to its own place. It then glides there as the player comes to it."""
        return inset.need.likely and self._from_home(inset) < self._height(inset.need.strip) + BESIDE

    def _gap_of(self, inset: Inset) -> Gap:
        return Gap(inset.top, inset.top + self._height(inset.need.strip))

    def _covers(self, inset: Inset, strip: int) -> bool:
        gap = self._gap_of(inset)
        overlaps = gap.top + SLACK < self._below[strip] and self._above[strip] < gap.bottom - SLACK
        return overlaps and self._side_of(self.leaf_of[strip]) == inset.side

    # Bands

    def _arrange_side(
        self, side: int, old: Layout, placed: list[int], inset: Inset | None, spared: Collection[int]
    ) -> list[Band]:
        bands = [band for band in old.view if band.side == side]
        strips = self._on_side(placed, side)
        inset = inset if inset and inset.side == side else None
        old_inset = old.inset if old.inset and old.inset.side == side else None
        if inset == old_inset and all(strip in old.strips for strip in strips):
            return bands
        for strip in self._on_side(list(spared), side):
            if strip in old.strips and self._can_stand([*strips, strip], inset):
                strips.append(strip)
        leaves = self._leaves_of(strips) or [self.leaf_showing(band) for band in bands if not band.inset][-1:]
        if inset:
            return self._around(inset, leaves)
        if len(leaves) < 2:
            return [self._whole(leaf) for leaf in leaves]
        upper, lower = leaves
        cut = self._best_cut(upper, lower, self._room_between(strips))
        return [*self._down_to(upper, cut), *self._down_from(lower, cut)]

    def _around(self, inset: Inset, leaves: list[int]) -> list[Band]:
        if not leaves:
            return [self._inset_band(inset)]
        gap = self._gap_of(inset)
        return [*self._down_to(leaves[0], gap.top), self._inset_band(inset), *self._down_from(leaves[-1], gap.bottom)]

    def _best_cut(self, upper: int, lower: int, room: Gap) -> float:
        def cost(cut: float) -> float:
            (top_band,) = self._down_to(upper, cut)
            (bottom_band,) = self._down_from(lower, cut)
            return bottom_band.top - top_band.bottom + OFF_MIDDLE * abs(cut - MIDDLE)

        cuts = [self._above[strip] for strip in self.strips_on(lower)]
        return min((cut for cut in cuts if room.top - SLACK <= cut <= room.bottom), key=cost)

    def _down_to(self, leaf: int, height: float) -> list[Band]:
        """The band of a leaf's whole lines above a height, if there are any."""
        bottoms = [self._below[strip] for strip in self.strips_on(leaf) if self._below[strip] <= height + SLACK]
        return [self._band(leaf, 0.0, max(bottoms), self._side_of(leaf))] if bottoms else []

    def _down_from(self, leaf: int, height: float) -> list[Band]:
        """The band of a leaf's whole lines below a height, if there are any."""
        tops = [self._above[strip] for strip in self.strips_on(leaf) if self._above[strip] >= height - SLACK]
        return [self._band(leaf, min(tops), 1.0, self._side_of(leaf))] if tops else []

    def _whole(self, leaf: int) -> Band:
        return self._band(leaf, 0.0, 1.0, self._side_of(leaf))

    def _layout(self, view: View, inset: Inset | None) -> Layout:
        strips = (
            strip
            for band in view
            if not band.inset
            for strip in self.strips_on(self.leaf_showing(band))
            if band.top <= self._above[strip] and self._below[strip] <= band.bottom
        )
        return Layout(view, tuple(strips), inset)

    # Sides and leaves

    def _side_of(self, leaf: int) -> int:
        return (leaf - self._first_left) % self._sides

    def _unfinished(self, played: int) -> range:
        return range(played, self.strips_on(self.leaf_of[played]).stop)

    def _on_side(self, strips: Sequence[int], side: int) -> list[int]:
        return [strip for strip in strips if self._side_of(self.leaf_of[strip]) == side]

    def _leaves_of(self, strips: Sequence[int]) -> list[int]:
        """From the top of the screen down."""
        return list(dict.fromkeys(self.leaf_of[strip] for strip in sorted(strips, key=self._above.__getitem__)))

    def _room_between(self, strips: Sequence[int]) -> Gap:
        """Between the strips of two leaves. Where they are in each other's way, its bottom is above its top."""
        upper, lower = self._leaves_of(strips)
        top = max(self._below[strip] for strip in strips if self.leaf_of[strip] == upper)
        bottom = min(self._above[strip] for strip in strips if self.leaf_of[strip] == lower)
        return Gap(top, bottom)


def _facing_strips(sheet: Sheet) -> dict[int, list[int]]:
    """For each strip of a duet, the other player's strips that have its bars."""
    bars = sheet.bars
    rows = bars["facing"].nonzero()[0]
    pairs = zip(bars["strip"][rows].tolist(), bars["strip"][rows + bars["facing"][rows]].tolist())
    facing: dict[int, list[int]] = {}
    for strip, other in dict.fromkeys(pairs):
        facing.setdefault(strip, []).append(other)
    return facing
