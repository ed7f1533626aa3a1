"""An engraved page in the form in which the reader takes a scanned one."""

from itertools import pairwise

import numpy as np

from ....models.detector.symbols import SPACE, SYMBOL, Kind
from ...omr.detection.deskew import GRID
from ...omr.leaf import STAFF, Leaf
from .layout import HEIGHT, MARGIN, STAFF_SPACE, UNITS_PER_PIXEL, WIDTH, DrawnSystem, Notation


def leaf_of(systems: list[DrawnSystem], notation: Notation) -> Leaf:
    scale, margin = SPACE / STAFF_SPACE / UNITS_PER_PIXEL, MARGIN * UNITS_PER_PIXEL
    staves, owners, pitches, bounds = [], [], [], []
    for number, system in enumerate(systems):
        rows = {name: len(staves) + index for index, name in enumerate(system.staves)}
        middles = {name: staff.middle for name, staff in system.staves.items()}
        for name, staff in system.staves.items():
            left, right, middle = (scale * (value + margin) for value in (staff.left, staff.right, staff.middle))
            optional = name not in notation.piano_staves and not notation.piano_staves.isdisjoint(rows)
            staves.append((left, right, scale * staff.space, middle, number, optional))
        for row, name, home in zip(system.rows, system.names, system.homes):
            owners.append(rows[home or min(middles, key=lambda other, y=row["y"]: abs(middles[other] - y))])
            pitches.append(notation.pitch(name) if name else -1)
        heights = [*middles.values(), *(row["y"] for row in system.rows if row["kind"] <= Kind.WHOLE)]
        bounds.append([scale * (min(heights) + margin) - 6 * SPACE, scale * (max(heights) + margin) + 6 * SPACE])
    for upper, lower in pairwise(bounds):
        upper[1] = lower[0] = (upper[1] + lower[0]) / 2
    symbols = np.concatenate([np.zeros(0, SYMBOL), *(system.symbols for system in systems)])
    for name in ("x", "y", "width", "height"):
        symbols[name] = scale * (symbols[name] + margin * (name in ("x", "y")))
    extents = (size * SPACE / STAFF_SPACE for size in (WIDTH, HEIGHT))
    grid = np.stack(np.meshgrid(*(np.arange(GRID / 2, extent + GRID, GRID) / extent for extent in extents)), -1)
    return Leaf(
        np.array([0.0, 1.0]), grid, np.array(staves, STAFF), np.array(bounds), symbols,
        np.array(owners, int), np.array(pitches, int),
    )  # fmt: skip
