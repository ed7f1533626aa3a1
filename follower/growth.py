"""The same music on another Sheet of the same pages, as when more of a book has been read."""

from typing import NamedTuple

import numpy as np

from ..models.sheet import Sheet
from .dtw.beam import NONE


class Moved(NamedTuple):
    """For each old row the new one, or NONE if its page has no music now. Each ends with NONE, so that stays NONE."""

    strips: np.ndarray
    columns: np.ndarray


def moved_rows(old: Sheet, new: Sheet) -> Moved:
    """A line is where it was on its page. Its columns may differ a little, since the whole book decides some."""
    rows = {corner: row for row, corner in enumerate(_corners(new))}
    strips = np.array([*(rows.get(corner, NONE) for corner in _corners(old)), NONE])
    lines = strips[old.columns["strip"]]
    nearest = new.columns_nearest(lines + old.along() % 1)
    return Moved(strips, np.append(np.where(lines == NONE, NONE, nearest), NONE))


def _corners(sheet: Sheet) -> list[tuple[int, float, float]]:
    return sheet.strips[["page", "left", "top"]].tolist()
