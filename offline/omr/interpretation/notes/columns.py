"""Which noteheads of a line are struck together."""

import numpy as np

from .....models.detector.symbols import Kind, Trait, of_kind
from .....models.sheet import CONFIDENT, Table
from ...leaf import Line

# In staff spaces.
TOGETHER = 0.62  # between heads that still stand in one column
WHOLE_SHIFT = 0.15  # wide heads are lined up with narrow ones by their left edges as often as by their centres
LEAST_ASIDE = 0.5  # by which a head is set aside to avoid a collision
MOST_ASIDE_IN_SECOND = 1.3
MOST_ASIDE = 2.1

# The detector's chance that a head is struck with the one on its left.
MAY_JOIN = 0.1  # enough where the two are a second apart
DOES_JOIN = 0.55
WIDEST_COLLISION = 7  # steps
DISPLACED_WEIGHT = 0.01  # of such a head, in its column's x


def group_columns(line: Line, heads: Table) -> tuple[np.ndarray, np.ndarray]:
    """Each head's column, counted from the line's start, and each column's x."""
    shifts = np.where(heads["kind"] == Kind.WHOLE, WHOLE_SHIFT * line.space, 0)
    xs = (heads["x"] - shifts) / line.space
    columns = _cluster(xs)

    joins_left = of_kind(line.symbols, Kind.FILLED, Kind.WHOLE)["traits"][:, Trait.JOINS_LEFT]
    displaced = np.zeros(len(heads), bool)
    for row in np.flatnonzero(joins_left > MAY_JOIN).tolist():
        _join_second(row, float(joins_left[row]), heads, xs, columns, displaced)

    _, columns = np.unique(columns, return_inverse=True)
    weights = heads["confidence"] * np.where(displaced, DISPLACED_WEIGHT, 1)
    return columns, np.bincount(columns, weights * heads["x"]) / np.bincount(columns, weights)


def _cluster(xs: np.ndarray) -> np.ndarray:
    """From left to right, a head opens a new column when it is too far from the mean of the last one."""
    columns = np.zeros(len(xs), int)
    column = 0
    members: list[float] = []
    for x, row in sorted(zip(xs.tolist(), range(len(xs)))):
        if members and x - sum(members) / len(members) > TOGETHER:
            column += 1
            members = []
        members.append(x)
        columns[row] = column
    return columns


def _join_second(
    row: int, chance: float, heads: Table, xs: np.ndarray, columns: np.ndarray, displaced: np.ndarray
) -> None:
    """Put a head that was set aside into one column with its neighbour. Updates `columns` and `displaced`."""
    own_staff = heads["staff"] == heads["staff"][row]
    aside = xs[row] - xs
    intervals = np.abs(heads["step"] - heads["step"][row])
    touching = (intervals == 1) & (aside < MOST_ASIDE_IN_SECOND) & (heads["small"] < CONFIDENT)
    colliding = (chance > DOES_JOIN) & (aside < MOST_ASIDE) & (intervals <= WIDEST_COLLISION)
    neighbours = own_staff & (aside > LEAST_ASIDE) & (touching | colliding)
    if not neighbours.any():
        return
    own_column = columns[row]
    left_column = columns[neighbours].max()
    if own_column == left_column:
        return
    in_line, set_aside = left_column, own_column
    if _claim(columns == own_column, own_staff, xs) > _claim(columns == left_column, own_staff, xs):
        in_line, set_aside = set_aside, in_line
    moved = own_staff & (columns == set_aside)
    columns[moved] = in_line
    displaced[moved] = True


def _claim(in_column: np.ndarray, own_staff: np.ndarray, xs: np.ndarray) -> tuple[int, float]:
    """How surely these heads are the side of a chord that is in line with the other staves.

    In tight print both sides may stand by a note of theirs. Then more heads decide, or else being nearer to it.
    """
    own, others = xs[in_column & own_staff], xs[in_column & ~own_staff]
    return (len(own), -np.abs(own[:, None] - others).min()) if len(others) else (0, 0.0)
