"""What was seen on one leaf, before it is read as music. A leaf is a page, or half of a two-page scan."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from ...models.detector.symbols import Kind, Symbols, of_kind
from ...models.sheet import KNOTS, Record, Table
from .detection.deskew import GRID

UNSTATED = -1  # a pitch that the file does not give
KNOTS_KEPT = 256  # staves, whose knots are asked for again and again

STAFF = np.dtype(
    [
        ("left", "f4"),
        ("right", "f4"),
        ("space", "f4"),
        ("middle", "f4", KNOTS),  # the middle line's height at even steps from left to right
        ("system", "i4"),
        ("optional", "?"),  # an ossia, a part for another player, or tablature
    ]
)


def new_staff(
    *, left: float, right: float, space: float, middle: ArrayLike, system: int = 0, optional: bool = False
) -> Record:
    return np.array([(left, right, space, middle, system, optional)], STAFF)[0]


@dataclass
class Leaf:
    """Everything is in straightened pixels; `grid` leads back to the page."""

    span: np.ndarray  # the leaf's left and right edge, as fractions of the page
    grid: np.ndarray
    staves: Table
    bounds: np.ndarray  # (systems, 2): the heights between which each system's ink lies
    symbols: Symbols
    owners: np.ndarray  # each symbol's row in `staves`
    pitches: np.ndarray  # each symbol's MIDI pitch where the file states it, else UNSTATED

    def to_page(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From straightened pixels to fractions of the page."""
        cells = np.array(np.broadcast_arrays(y, x)) / GRID - 0.5
        across = ndimage.map_coordinates(self.grid[..., 0], cells, order=1, mode="nearest")
        down = ndimage.map_coordinates(self.grid[..., 1], cells, order=1, mode="nearest")
        return across.clip(0, 1), down.clip(0, 1)


@dataclass(frozen=True)
class Line:
    """One system of a leaf, with its symbols from left to right."""

    staves: Table
    symbols: Symbols
    owners: np.ndarray
    pitches: np.ndarray

    @cached_property
    def space(self) -> float:
        return float(self.staves["space"][self.piano].max())

    @cached_property
    def piano(self) -> np.ndarray:
        """The rows of the staves that the pianist plays."""
        return np.flatnonzero(~self.staves["optional"])

    @cached_property
    def left(self) -> np.float32:
        """Where the piano's staves begin."""
        return self.staves["left"][self.piano].min()

    def on_staff(self, staff: int, first: Kind, last: Kind | None = None) -> Symbols:
        return of_kind(self.symbols[self.owners == staff], first, last)


def lines_of(leaf: Leaf) -> list[Line]:
    """Its systems, from the top down."""
    order = np.argsort(leaf.symbols["x"], kind="stable")
    lines = []
    for system in range(len(leaf.bounds)):
        staves = np.flatnonzero(leaf.staves["system"] == system)
        rows = order[np.isin(leaf.owners[order], staves)]
        owners = np.searchsorted(staves, leaf.owners[rows])
        lines.append(Line(leaf.staves[staves], leaf.symbols[rows], owners, leaf.pitches[rows]))
    return lines


def middle_at(staff: Record, x: np.ndarray) -> np.ndarray:
    """The height of the middle line at each x."""
    return np.interp(x, _knots(staff["left"], staff["right"]), staff["middle"])


@lru_cache(KNOTS_KEPT)
def _knots(left: np.float32, right: np.float32) -> np.ndarray:
    return np.linspace(left, right, KNOTS)


def steps_above_middle(staff: Record, symbols: Symbols) -> np.ndarray:
    return 2 * (middle_at(staff, symbols["x"]) - symbols["y"]) / staff["space"]


def alongside(staff: Record, symbols: Symbols) -> np.ndarray:
    """Which symbols lie between a staff's ends, or just beyond them, at any height."""
    return (symbols["x"] > staff["left"] - staff["space"]) & (symbols["x"] < staff["right"] + 2 * staff["space"])
