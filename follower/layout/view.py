"""What a turner asks of a screen, and what the screen answers. Heights are in page heights, from the top."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...models.sheet import JumpKind, Sheet
from ..growth import Moved

SLACK = 0.004  # by which the edges of two lines may overlap


class Band(NamedTuple):
    """Part of a page, in fractions of it, and where it stands on the screen."""

    page: int
    top: float
    bottom: float
    left: float
    right: float
    screen_top: float
    side: int = 0  # 1 for the right one of two pages
    inset: bool = False


View = tuple[Band, ...]


class Need(NamedTuple):
    """A line that may soon be played."""

    strip: int
    column: int  # at which the player would come into it
    distance: float = 0.0  # from the player, in lines
    likely: bool = True  # it is on the likelier way
    jump: JumpKind | None = None  # the last on the way to it, or None for going on


class Inset(NamedTuple):
    """One line in a frame, over other music."""

    need: Need
    side: int
    top: float


class Layout(NamedTuple):
    view: View
    strips: tuple[int, ...]  # that show whole, apart from the inset's
    inset: Inset | None = None

    def shows(self, strip: int) -> bool:
        return strip in self.strips or (self.inset is not None and self.inset.need.strip == strip)


class Screen(ABC):
    """A way to lay a sheet's lines out. It keeps no state: layouts go in and come out."""

    def __init__(self, sheet: Sheet) -> None:
        self.leaf_of: list[int] = sheet.strips["leaf"].tolist()
        self._above: list[float] = sheet.strips["above"].tolist()
        self._below: list[float] = sheet.strips["below"].tolist()
        self._leaves: list[tuple[int, float, float]] = sheet.leaves[["page", "left", "right"]].tolist()
        self._strips_on = _strips_by_leaf(self.leaf_of, len(self._leaves))

    @abstractmethod
    def is_like(self, other: "Screen") -> bool:
        """Whether a layout that suits one suits the other."""

    @abstractmethod
    def open_at(self, leaf: int) -> Layout: ...

    @abstractmethod
    def turned(self, layout: Layout, direction: int) -> Layout:
        """After a turn by hand, forward (1) or back (-1)."""

    @abstractmethod
    def arrange(self, old: Layout, needs: Sequence[Need], spared: Collection[int]) -> Layout:
        """Show as many needs as there is room for, and change as little as possible.

        Args:
            old: What is on screen.
            needs: The line being played, then the rest of the likelier way in order, then the other ways.
            spared: Strips that stay on screen unless their room is needed.
        """

    def same_view(self, layout: Layout, earlier: "Screen", moved: Moved) -> Layout:
        """The nearest to what was shown on an earlier Sheet of these pages, with the music of others."""
        band = min((band for band in layout.view if not band.inset), key=lambda band: (band.page, band.left))
        middle = (band.page, (band.left + band.right) / 2)
        return self.open_at(bisect_left(self._leaves, middle) - 1)

    def reach(self, along: float, lead: float) -> float:
        """How many lines ahead of a player to prepare, so that each line is there `lead` lines early at least."""
        return lead

    def for_both_players(self, needs: list[Need]) -> list[Need]:
        """With the lines that a duet's other player needs meanwhile, if the screen has room for their page."""
        return needs

    def begin_unread(self, layout: Layout, played: int, leaf: int) -> Layout:
        """Show as much of a leaf that has no lines as there is room for beside the strip being played."""
        return layout

    def strips_on(self, leaf: int) -> range:
        """If it has none, the empty range is at the next music."""
        return self._strips_on[leaf]

    def leaf_showing(self, band: Band) -> int:
        return bisect_left(self._leaves, (band.page, band.left))

    def _height(self, strip: int) -> float:
        return self._below[strip] - self._above[strip]

    def _band(self, leaf: int, top: float, bottom: float, side: int = 0) -> Band:
        """At its own height."""
        page, left, right = self._leaves[leaf]
        return Band(page, top, bottom, left, right, screen_top=top, side=side)

    def _line(self, strip: int, screen_top: float) -> Band:
        return self._band(self.leaf_of[strip], self._above[strip], self._below[strip])._replace(screen_top=screen_top)

    def _inset_band(self, inset: Inset) -> Band:
        return self._line(inset.need.strip, inset.top)._replace(side=inset.side, inset=True)


def _strips_by_leaf(leaf_of: list[int], leaves: int) -> list[range]:
    """A leaf's strips stand together, but a duet's leaves are not in order."""
    counts = Counter(leaf_of)
    firsts = {leaf: strip for strip, leaf in reversed(list(enumerate(leaf_of)))}
    ranges = []
    first = len(leaf_of)
    for leaf in reversed(range(leaves)):
        first = firsts.get(leaf, first)
        ranges.append(range(first, first + counts[leaf]))
    return ranges[::-1]
