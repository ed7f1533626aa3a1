"""Pages with music that could not be read. They cannot be followed, and are still turned to."""

import numpy as np

from ..models.sheet import Sheet


def after_unread(sheet: Sheet) -> dict[int, int]:
    """The columns at which the music goes on after unread leaves, each with the first of those leaves.

    Unread leaves at the book's end are listed under the number of columns. One that was read in part is followed
    like any other.
    """
    unread = np.setdiff1d(np.flatnonzero(sheet.leaves["unread"]), sheet.strips["leaf"])
    leaf_of = sheet.strips["leaf"][sheet.columns["strip"]]
    found: dict[int, int] = {}
    for leaf in np.setdiff1d(unread, unread + 1).tolist():  # the first of each run, which may be hundreds long
        if (earlier := leaf_of[leaf_of < leaf]).size:
            found.setdefault(int(np.flatnonzero(leaf_of == earlier.max())[-1]) + 1, leaf)
    return found
