"""Where the arrow keys take the keyboard's focus."""

from collections.abc import Sequence

from pygame import Rect

from .canvas import Target

ASIDE = 4  # how much more it counts to be out of line than to be far


def first_in_sight(targets: Sequence[Target], start: int) -> int:
    return next((index for index in range(start, len(targets)) if _in_sight(targets[index])), 0)


def neighbour(targets: Sequence[Target], start: int, direction: tuple[int, int]) -> int:
    """The nearest that way, inside what scrolls while there is one. At the end of a row, the next of its kind."""
    here = targets[start]
    across, _ = direction
    ways = [
        (there.scroller is not here.scroller and here.scroller is not None, distance, index)
        for index, there in enumerate(targets)
        if (there.scroller is here.scroller or _in_sight(there))
        and (distance := _distance(here.area, there.area, direction)) is not None
    ]
    if ways:
        *_, index = min(ways)
        return index
    onward = range(start + across, len(targets) if across > 0 else -1, across) if across else ()
    return next((index for index in onward if _alike(here, targets[index])), start)


def _alike(one: Target, other: Target) -> bool:
    return one.scroller is other.scroller and one.area.width == other.area.width


def _in_sight(target: Target) -> bool:
    return target.is_under(target.area.center)


def _distance(here: Rect, there: Rect, direction: tuple[int, int]) -> tuple[int, int] | None:
    """Between their edges, and then their centres. None unless `there` lies wholly that way."""
    across = there.left - here.right if there.centerx > here.centerx else here.left - there.right
    down = there.top - here.bottom if there.centery > here.centery else here.top - there.bottom
    x, y = direction
    ahead, aside = (across, down) if x else (down, across)
    shift = (there.centerx - here.centerx, there.centery - here.centery)
    if ahead < 0 or x * shift[0] + y * shift[1] <= 0 or (x and aside >= 0):
        return None
    return ahead + ASIDE * max(aside, 0), abs(shift[0]) + abs(shift[1])
