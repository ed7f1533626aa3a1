"""An engraved page in the form in which the OMR's rules take a scanned one."""

from itertools import pairwise
from typing import Any

import numpy as np

from ....models.detector.symbols import SPACE, SYMBOL, Kind, Symbols
from ....models.sheet import Record
from ...omr.detection.deskew import GRID
from ...omr.interpretation.system import EngravedLeaf, StatedBar
from ...omr.leaf import STAFF, UNSTATED, new_staff
from .encoding import Notation
from .layout import HEIGHT, MARGIN, STAFF_SPACE, UNITS_PER_PIXEL, WIDTH, DrawnSystem
from .stated.form import headings, is_short

SCALE = SPACE / STAFF_SPACE / UNITS_PER_PIXEL  # a leaf's pixels to one of the SVG's units
INK_REACH = 6 * SPACE  # pixels beyond a system's outermost notehead or middle line

Measures = dict[str, tuple[int | None, int, int, bool, str | None]]  # a StatedBar but for its place, by anchor


def leaves_of(pages: list[list[DrawnSystem]], notation: Notation, title: str) -> list[EngravedLeaf]:
    """`title` is the whole score's, which heads its first piece unless that has a name of its own."""
    bars = notation.written.bars
    named = headings(bars)
    named[0] = named.get(0) or title
    measures = {
        bar.anchor: (bar.number, bar.count, bar.unit, is_short(bar), named.get(row)) for row, bar in enumerate(bars)
    }
    return [_leaf_of(systems, notation, measures) for systems in pages]


def _leaf_of(systems: list[DrawnSystem], notation: Notation, measures: Measures) -> EngravedLeaf:
    bars = []
    staves = []
    owners = []
    pitches = []
    for number, system in enumerate(systems):
        rows = {name: row for row, name in enumerate(system.staves, len(staves))}
        staves += _staves(system, number, notation)
        bars += [
            StatedBar(number, _in_pixels(end), *measures[name])
            for name, end in system.bar_ends.items()
            if name in measures
        ]
        for symbol, name, home in zip(system.rows, system.names, system.homes):
            owners.append(rows[home or system.nearest_staff(symbol["y"])[0]])
            pitches.append(notation.pitch(name) if name else UNSTATED)
    return EngravedLeaf(
        span=np.array([0.0, 1.0]),
        grid=_flat_grid(),
        staves=np.array(staves, STAFF),
        bounds=_bounds(systems),
        symbols=_symbols(systems),
        owners=np.array(owners, int),
        pitches=np.array(pitches, int),
        bars=bars,
    )


def _in_pixels(coordinate: Any) -> Any:
    """An x or a y, from the corner of the margins in the SVG's units to that of the page in the leaf's pixels."""
    return SCALE * (coordinate + MARGIN * UNITS_PER_PIXEL)


def _staves(system: DrawnSystem, number: int, notation: Notation) -> list[Record]:
    has_piano = not notation.piano_staves.isdisjoint(system.staves)
    return [
        new_staff(
            left=_in_pixels(staff.left),
            right=_in_pixels(staff.right),
            space=SCALE * staff.space,
            middle=_in_pixels(staff.middle),
            system=number,
            optional=has_piano and name not in notation.piano_staves,
        )
        for name, staff in system.staves.items()
    ]


def _bounds(systems: list[DrawnSystem]) -> np.ndarray:
    """Two systems meet halfway between their ink."""
    tops = []
    bottoms = []
    for system in systems:
        heights = [staff.middle for staff in system.staves.values()]
        heights += [symbol["y"] for symbol in system.rows if symbol["kind"] <= Kind.WHOLE]
        tops.append(_in_pixels(min(heights)) - INK_REACH)
        bottoms.append(_in_pixels(max(heights)) + INK_REACH)
    between = [(bottom + next_top) / 2 for bottom, next_top in zip(bottoms, tops[1:])]
    return np.array(list(pairwise(tops[:1] + between + bottoms[-1:])))


def _symbols(systems: list[DrawnSystem]) -> Symbols:
    symbols = np.concatenate([np.zeros(0, SYMBOL), *(system.symbols for system in systems)])
    for name in ("x", "y"):
        symbols[name] = _in_pixels(symbols[name])
    for name in ("width", "height"):
        symbols[name] = SCALE * symbols[name]
    return symbols


def _flat_grid() -> np.ndarray:
    """The warp of a page that needs no deskewing."""
    width = WIDTH * SPACE / STAFF_SPACE
    height = HEIGHT * SPACE / STAFF_SPACE
    xs = np.arange(GRID / 2, width + GRID, GRID) / width
    ys = np.arange(GRID / 2, height + GRID, GRID) / height
    return np.stack(np.meshgrid(xs, ys), -1)
