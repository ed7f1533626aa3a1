"""What was seen on one leaf, before it is read as music. A leaf is a page, or half of a two-page scan."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...models.detector.symbols import Kind, Symbols, of_kind
from ...models.sheet import KNOTS, Record, Table
from .detection.deskew import GRID

STAFF = np.dtype(
    [
        ("left", "f4"),
        ("right", "f4"),
        ("space", "f4"),
        ("middle", "f4", KNOTS),  # the middle line's height at even steps from left to right
        ("system", "i4"),
        ("optional", "?"),  # an ossia, or a part for another player
    ]
)


@dataclass
class Leaf:
    """Everything is in straightened pixels; `grid` leads back to the page."""

    span: np.ndarray  # the leaf's left and right edge, as fractions of the page
    grid: np.ndarray
    staves: Table
    bounds: np.ndarray  # (systems, 2): the heights between which each system's ink lies
    symbols: Symbols
    owners: np.ndarray  # each symbol's row in `staves`
    pitches: np.ndarray  # each symbol's MIDI pitch where the file states it, else -1

    def to_page(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cells = np.stack(np.broadcast_arrays(y, x)) / GRID - 0.5
        across, down = (ndimage.map_coordinates(self.grid[..., i], cells, order=1, mode="nearest") for i in (0, 1))
        return np.clip(across, 0, 1), np.clip(down, 0, 1)


@dataclass
class Line:
    """One system of a leaf, with its symbols from left to right."""

    staves: Table
    symbols: Symbols
    owners: np.ndarray
    pitches: np.ndarray

    @property
    def space(self) -> float:
        return float(self.staves["space"].max())

    @property
    def piano(self) -> np.ndarray:
        """The rows of the staves that the pianist plays."""
        return np.flatnonzero(~self.staves["optional"])

    def on_staff(self, staff: int, first: Kind, last: Kind | None = None) -> Symbols:
        return of_kind(self.symbols[self.owners == staff], first, last)


def lines_of(leaf: Leaf) -> list[Line]:
    order = np.argsort(leaf.symbols["x"], kind="stable")
    lines = []
    for system in range(len(leaf.bounds)):
        staves = np.flatnonzero(leaf.staves["system"] == system)
        rows = order[np.isin(leaf.owners[order], staves)]
        owners = np.searchsorted(staves, leaf.owners[rows])
        lines.append(Line(leaf.staves[staves], leaf.symbols[rows], owners, leaf.pitches[rows]))
    return lines


def middle_at(staff: Record, x: np.ndarray) -> np.ndarray:
    return np.interp(x, np.linspace(staff["left"], staff["right"], KNOTS), staff["middle"])


def steps_above_middle(staff: Record, symbols: Symbols) -> np.ndarray:
    return 2 * (middle_at(staff, symbols["x"]) - symbols["y"]) / staff["space"]
