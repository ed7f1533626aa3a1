"""Which noteheads of a line are struck together."""

import numpy as np

from ....models.detector.symbols import Kind, Trait, of_kind
from ..leaf import Line

TOGETHER = 0.62  # staff spaces between heads that still stand in one column


def group_columns(line: Line, heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each head's column, counted from the line's start, and each column's x."""
    # Wide heads are lined up with narrow ones by their left edges as often as by their centres.
    xs = (heads["x"] - np.where(heads["kind"] == Kind.WHOLE, 0.15 * line.space, 0)) / line.space
    columns, start = np.zeros(len(heads), int), 0
    order = np.argsort(xs, kind="stable")
    for place in range(1, len(order)):
        apart = xs[order[place]] - xs[order[start:place]].mean() > TOGETHER
        start = place if apart else start
        columns[order[place]] = columns[order[place - 1]] + apart
    joins_left = of_kind(line.symbols, Kind.FILLED, Kind.WHOLE)["traits"][:, Trait.JOINS_LEFT]
    displaced = np.zeros(len(heads), bool)
    for row in np.flatnonzero(joins_left > 0.1).tolist():
        _join_second(row, float(joins_left[row]), heads, xs, columns, displaced)
    _, columns = np.unique(columns, return_inverse=True)
    weights = heads["confidence"] * np.where(displaced, 0.01, 1)
    return columns, np.bincount(columns, weights * heads["x"]) / np.bincount(columns, weights)


def _join_second(
    row: int, chance: float, heads: np.ndarray, xs: np.ndarray, columns: np.ndarray, displaced: np.ndarray
) -> None:
    """Put a head that was set aside to avoid a collision into one column with its neighbour."""
    own_staff, left = heads["staff"] == heads["staff"][row], xs[row] - xs
    intervals = np.abs(heads["step"] - heads["step"][row])
    touching = (intervals == 1) & (left < 1.3) & (heads["small"] < 0.5)
    beside = own_staff & (left > 0.5) & (touching | ((chance > 0.55) & (left < 2.1) & (intervals < 8)))
    if not beside.any():
        return
    here, there = columns[row], columns[beside].max()
    if (~own_staff & (columns == here)).any() and not (~own_staff & (columns == there)).any():
        here, there = there, here  # the other staff shows which of the two is in line
    moved = own_staff & (columns == here) & (here != there)
    columns[moved], displaced[moved] = there, True
