"""Lines one under another, whatever their pages, in the order in which they will be played."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from ...models.sheet import Sheet
from .view import SLACK, Inset, Layout, Need, Screen


class Scroll(Screen):
    """A screen `height` pages high. The inset takes the place of the finished line at its top."""

    def __init__(self, sheet: Sheet, height: float) -> None:
        super().__init__(sheet)
        self.height = height

    def is_like(self, other: Screen) -> bool:
        return isinstance(other, Scroll) and self.height == other.height

    def reach(self, along: float, lead: float) -> float:
        """From the line's end, so that the scroll moves as a line begins and not in the middle of it."""
        return int(along) + 1 - along + lead

    def open_at(self, leaf: int) -> Layout:
        return self._stack([min(self.strips_on(leaf).start, len(self.leaf_of) - 1)])

    def turned(self, layout: Layout, direction: int) -> Layout:
        """By a screenful less one line, which the eye can hold on to."""
        first = layout.strips[0]
        onward = range(first, len(self.leaf_of)) if direction > 0 else range(first, -1, -1)
        step = max(len(self._fitting(onward, self.height)) - 1, 1)
        return self._stack([onward[min(step, len(onward) - 1)]])

    def arrange(self, old: Layout, needs: Sequence[Need], spared: Collection[int]) -> Layout:
        played = needs[0].strip
        needs = self._nearest(needs)
        strips = [need.strip for need in needs]
        inset_stays = old.inset is None or (old.inset.need.strip != played and old.inset.need.strip in spared)
        if inset_stays and all(map(old.shows, strips)):
            return old
        as_printed = range(min(strips), max(strips) + 1)
        if self._fits(as_printed):
            lead_in = [as_printed.start - 1, *as_printed]
            keeps_last_line = lead_in[0] in spared and lead_in[0] in old.strips and self._fits(lead_in)
            return self._stack(lead_in if keeps_last_line else as_printed)
        way = [need.strip for need in needs if need.likely]
        other = next((need for need in needs if not need.likely), None)
        return self._stack(way, other and Inset(other, side=0, top=0.0))

    def _nearest(self, needs: Sequence[Need]) -> list[Need]:
        """Those that there is room for: the likelier way's next line, then the nearest. One at most is off that way."""
        way = [need for need in needs if need.likely]
        other = [need for need in needs if not need.likely][:1]
        chosen = way[:2] + sorted(way[2:] + other, key=lambda need: need.distance)
        return chosen[: len(self._fitting((need.strip for need in chosen), self.height))]

    def _fits(self, strips: Sequence[int]) -> bool:
        return len(self._fitting(strips, self.height)) == len(strips)

    def _fitting(self, strips: Iterable[int], room: float) -> list[int]:
        """The first few, and one at least."""
        fitting: list[int] = []
        for strip in strips:
            room -= self._height(strip)
            if fitting and room < -SLACK:
                break
            fitting.append(strip)
        return fitting

    def _stack(self, first: Sequence[int], inset: Inset | None = None) -> Layout:
        """These strips, then those that follow the last of them, down to the screen's edge."""
        bands = [self._inset_band(inset)] if inset else []
        top = self._height(inset.need.strip) if inset else 0.0
        taken = [*first, inset.need.strip] if inset else first
        following = (strip for strip in range(first[-1] + 1, len(self.leaf_of)) if strip not in taken)
        whole = []
        for strip in chain(first, following):
            band = self._line(strip, top)
            room = self.height - top
            if whole and self._height(strip) > room + SLACK:
                bands += [band._replace(bottom=band.top + room)] if room > 0 else []
                break
            bands.append(band)
            whole.append(strip)
            top += self._height(strip)
        return Layout(tuple(bands), tuple(whole), inset)
