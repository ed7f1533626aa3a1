"""Finding bars. A bar is named by its first column."""

from collections.abc import Sequence

from ....models.sheet import Sheet
from ...library.marks import Place


def first_column(sheet: Sheet, column: int) -> int:
    """Of the bar that a column is in."""
    bars = sheet.columns["bar"]
    return int(bars.searchsorted(bars[column]))


def last_column(sheet: Sheet, column: int) -> int:
    """Of the bar that a column is in."""
    bars = sheet.columns["bar"]
    return int(bars.searchsorted(bars[column], side="right")) - 1


def neighbouring_bar(sheet: Sheet, column: int, direction: int) -> int:
    """The next bar, or the nearest start of a bar before the column."""
    neighbour = last_column(sheet, column) + 1 if direction > 0 else column - 1
    return first_column(sheet, min(max(neighbour, 0), len(sheet.columns) - 1))


def bars_named(sheet: Sheet, columns: Sequence[int]) -> str:
    """From the first of the columns to the last."""
    first = sheet.point(columns[0])
    last = sheet.point(columns[-1])
    bars = f"bar {first['bar']}" if first["bar"] == last["bar"] else f"bars {first['bar']}–{last['bar']}"
    return f"{bars}, p. {first['page'] + 1}"


def bar_at(sheet: Sheet, place: Place) -> int | None:
    """None for a place that is on no line of music."""
    nearest = sheet.column_near(place.page, place.x, place.y)
    if nearest is None:
        return None
    strip_row = sheet.columns["strip"][nearest]
    strip = sheet.strips[strip_row]
    if not (strip["left"] <= place.x <= strip["right"] and strip["above"] <= place.y <= strip["below"]):
        return None
    bars = sheet.bars[sheet.bars["strip"] == strip_row]
    bar = bars[max(bars["left"].searchsorted(place.x) - 1, 0)]
    return min(int(bar["column"]), len(sheet.columns) - 1)  # the last bars may hold only rests
