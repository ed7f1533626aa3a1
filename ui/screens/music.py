"""How music is tinted, how it moves, and what lies under a finger."""

from typing import NamedTuple

from ...follower.layout.geometry import LayoutKind, ShownBand
from ...follower.position import State
from ..controller.snapshot import Music
from ..library.marks import Place

GLIDE_SECONDS = 0.3
LOOP_STRENGTH = 0.14
INSET_STRENGTH = 0.07
CURSOR_STRENGTH = {State.FOLLOWING: 0.42, State.UNSURE: 0.17, State.LISTENING: 0.17}


class Glide(NamedTuple):
    """The columns of pixels from `left` to `right` begin `drop` pixels lower, and come to rest."""

    left: int
    right: int
    drop: int


def place_under(music: Music, pixel: tuple[int, int]) -> Place | None:
    for part in music.bands:
        if part.shown.holds(*pixel):
            return Place(part.band.page, *part.place(pixel))
    return None


def glide_between(old: Music, new: Music) -> Glide | None:
    """A line that must move glides, so that the eye can stay on it. A change of size does not."""
    if new.bands == old.bands or new.layout != old.layout:
        return None
    for after in new.bands:
        for before in old.bands:
            if before.size == after.size and _goes_over(before, after, new):
                left = min(part.shown.left for part in new.bands if part.band.side == after.band.side)
                return Glide(left, after.shown.left + after.shown.width, before.page.top - after.page.top)
    return None


def _goes_over(before: ShownBand, after: ShownBand, new: Music) -> bool:
    """Whether the eye will follow a line from one band into the other: in a scroll, or out of the inset."""
    if after.band.inset or before.band.side != after.band.side:
        return False
    if new.layout == LayoutKind.SCROLL:
        return before.band.top == after.band.top and before.band.bottom == after.band.bottom
    if not before.band.inset or new.inset or new.cursor is None:
        return False
    line = before.shown._replace(top=before.shown.top + after.page.top - before.page.top)
    cursor = new.cursor.box
    return line.holds(cursor.left + cursor.width // 2, cursor.top + cursor.height // 2)
