"""Put the leaves of a score together into a Sheet."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ....models.detector.symbols import Kind, of_kind
from ....models.sheet import (
    BAR,
    COLUMN,
    CONFIDENT,
    HEAD,
    KNOTS,
    LEAF,
    STAFF_LINE,
    STRIP,
    JumpKind,
    Record,
    Sheet,
    Table,
)
from ..leaf import Leaf, Line, lines_of, middle_at
from .bars import Barline, Mark, read_barlines
from .clefs import read_clefs
from .columns import group_columns
from .jumps import Marks, read_jumps, read_pieces
from .keys import read_keys
from .pitches import Ties, hand_of, read_heads

ROOM = 0.1  # of a system's height, always shown above and below it
LEAST_CONFIDENCE = 0.2  # of a notehead

# In staff spaces.
INDENT = 3  # from which a line counts as indented
CLEF_WIDTH = 2.5
METER_REACH = 13  # after the clef, within which a time signature opens its line
NARROWEST_EMPTY_BAR = 5


class System(NamedTuple):
    """A line, and where it was found."""

    line: Line
    leaf: Leaf
    leaf_row: int
    page: int
    bounds: np.ndarray  # the heights between which its ink lies


def assemble(pages: Sequence[Sequence[Leaf]], aspects: Sequence[float]) -> Sheet:
    """The Sheet of a score, from each page's leaves and its width over its height."""
    leaves = []
    systems = []
    for page, halves in enumerate(pages):
        for leaf in halves:
            for bounds, line in zip(leaf.bounds, lines_of(leaf)):
                systems.append(System(_without_stray_heads(line), leaf, leaf_row=len(leaves), page=page, bounds=bounds))
            left, right = leaf.span
            leaves.append(_record(LEAF, page=page, left=left, right=right, aspect=aspects[page]))

    lines = [system.line for system in systems]
    clefs = read_clefs(lines)
    keys = read_keys(lines, clefs)
    builder = _Builder()
    ties: Ties = {}
    for system, line_clefs, line_keys in zip(systems, clefs, keys):
        barlines = read_barlines(system.line)
        barlines[0].note(Mark.INDENT, _is_indented(system, barlines[0]))
        edges = np.array([barline.x for barline in barlines])
        builder.add(system, read_heads(system.line, line_clefs, line_keys, edges, ties), barlines)
    return builder.sheet(np.array(leaves, LEAF))


def _record(dtype: np.dtype, **fields: object) -> Record:
    """One row of a table, with zero in the fields that are not named."""
    return np.array([tuple(fields.get(name, 0) for name in dtype.names or ())], dtype)[0]


def _without_stray_heads(line: Line) -> Line:
    """The bowls of clefs and digits look like noteheads, and a metronome mark holds a real one."""
    xs = line.symbols["x"]
    confidences = line.symbols["confidence"]
    start = line.left + CLEF_WIDTH * line.space
    opening = line.symbols[(confidences > CONFIDENT) & (xs < start + METER_REACH * line.space)]
    meters = of_kind(opening, Kind.METER)["x"]
    if len(meters) >= len(line.piano) and np.ptp(meters) < line.space:
        start = meters.max() + line.space
    keep = (line.symbols["kind"] > Kind.WHOLE) | ((confidences >= LEAST_CONFIDENCE) & (xs > start))
    return Line(line.staves, line.symbols[keep], line.owners[keep], line.pitches[keep])


def _is_indented(system: System, start: Barline) -> bool:
    staves = system.leaf.staves
    margin = staves["left"][~staves["optional"]].min()
    return start.x > margin + INDENT * system.line.space


def _places_between_hands(system: System, xs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The page's x and y, halfway between the piano's outer staves."""
    line = system.line
    upper = middle_at(line.staves[line.piano[0]], xs)
    lower = middle_at(line.staves[line.piano[-1]], xs)
    return system.leaf.to_page(xs, (upper + lower) / 2)


def _move_to_page(heads: Table, leaf: Leaf) -> None:
    """Turn the heads' boxes from the leaf's pixels into fractions of the page."""
    right, bottom = leaf.to_page(heads["x"] + heads["width"] / 2, heads["y"] + heads["height"] / 2)
    heads["x"], heads["y"] = leaf.to_page(heads["x"], heads["y"])
    heads["width"] = 2 * (right - heads["x"])
    heads["height"] = 2 * (bottom - heads["y"])


class _Builder:
    """The Sheet's tables, which grow a system at a time."""

    def __init__(self) -> None:
        self.strips: list[Record] = []
        self.staves: list[Record] = []
        self.bars: list[Record] = []
        self.columns: list[Table] = [np.zeros(0, COLUMN)]
        self.heads: list[Table] = [np.zeros(0, HEAD)]
        self.marks: Marks = {}
        self.column_count = 0

    def add(self, system: System, heads: Table, barlines: list[Barline]) -> None:
        """`heads` are in the leaf's pixels, and count their staves from the system's first."""
        space = system.line.space
        head_columns, xs = group_columns(system.line, heads)
        edges = np.array([barline.x for barline in barlines])
        firsts = np.array([0, *np.searchsorted(xs, edges[1:-1]), len(xs)])  # the column after each barline

        columns = np.zeros(len(xs), COLUMN)
        columns["strip"] = len(self.strips)
        columns["gap"] = np.diff(xs, append=edges[-1] + space) / space
        columns["x"], columns["y"] = _places_between_hands(system, xs)
        self._add_marks(barlines, firsts)
        self._add_bars(system, barlines, firsts, columns)
        self.columns.append(columns)

        _move_to_page(heads, system.leaf)
        heads["column"] = self.column_count + head_columns
        heads["staff"] += len(self.staves)
        self.heads.append(heads[np.lexsort((heads["pitch"], heads["column"]))])

        self._add_strip(system)
        self.column_count += len(columns)

    def _add_marks(self, barlines: list[Barline], firsts: np.ndarray) -> None:
        for barline, first in zip(barlines, firsts):
            marks = self.marks.setdefault(self.column_count + int(first), defaultdict(float))
            for mark, confidence in barline.marks.items():
                marks[mark] = max(marks[mark], confidence)

    def _add_bars(self, system: System, barlines: list[Barline], firsts: np.ndarray, columns: Table) -> None:
        """Also gives each of `columns` its bar."""
        edges = np.array([barline.x for barline in barlines])
        page_edges, _ = _places_between_hands(system, edges)
        for index, (first, end) in enumerate(pairwise(firsts)):
            is_wide = edges[index + 1] - edges[index] > NARROWEST_EMPTY_BAR * system.line.space
            is_preamble = index == 0 and barlines[1].marks[Mark.REPEAT_START] > 0
            if end > first or (is_wide and not is_preamble):
                columns["bar"][first:end] = len(self.bars)
                bar = _record(
                    BAR,
                    strip=len(self.strips),
                    column=self.column_count + first,
                    left=page_edges[index],
                    right=page_edges[index + 1],
                )
                self.bars.append(bar)

    def _add_strip(self, system: System) -> None:
        """The strip and its staves."""
        line = system.line
        leaf = system.leaf
        left = top = np.inf
        right = bottom = -np.inf
        for number, staff in enumerate(line.staves):
            xs = np.linspace(staff["left"], staff["right"], KNOTS)
            _, top_line = leaf.to_page(xs, staff["middle"] - 2 * staff["space"])
            _, bottom_line = leaf.to_page(xs, staff["middle"] + 2 * staff["space"])
            x, y = leaf.to_page(xs, staff["middle"])
            space = np.mean(bottom_line - top_line) / 4
            hand = hand_of(line, number)
            self.staves.append(_record(STAFF_LINE, strip=len(self.strips), hand=hand, space=space, x=x, y=y))
            left = min(left, x[0])
            right = max(right, x[-1])
            top = min(top, top_line.min())
            bottom = max(bottom, bottom_line.max())

        xs = np.linspace(line.staves["left"].min(), line.staves["right"].max(), KNOTS)
        upper_bound, lower_bound = system.bounds
        _, upper_cut = leaf.to_page(xs, np.array(upper_bound))
        _, lower_cut = leaf.to_page(xs, np.array(lower_bound))
        room = ROOM * (bottom - top)
        strip = _record(
            STRIP,
            leaf=system.leaf_row,
            page=system.page,
            left=left,
            right=right,
            top=top,
            bottom=bottom,
            above=max(min(upper_cut.min(), top - room), 0),
            below=min(max(lower_cut.max(), bottom + room), 1),
        )
        self.strips.append(strip)

    def sheet(self, leaves: Table) -> Sheet:
        pieces = read_pieces(self.marks, self.column_count)
        bars = np.array(self.bars, BAR)
        bars["piece"] = np.searchsorted(pieces["column"], bars["column"], "right") - 1
        first_of_piece = np.searchsorted(bars["piece"], bars["piece"])
        bars["number"] = np.arange(len(bars)) - first_of_piece + 1
        strips = np.array(self.strips, STRIP)
        for piece, strip in zip(pieces, strips[bars["strip"][np.unique(first_of_piece)]]):
            piece["page"], piece["top"], piece["bottom"] = strip["page"], max(strip["above"] - 0.04, 0), strip["below"]
            piece["left"], piece["right"] = strip["left"], strip["right"]
        jumps = read_jumps(self.marks, pieces, self.column_count)
        to_end = jumps["target"] == self.column_count
        return Sheet(
            leaves=leaves,
            strips=strips,
            staves=np.array(self.staves, STAFF_LINE),
            columns=np.concatenate(self.columns),
            heads=np.concatenate(self.heads),
            bars=bars,
            jumps=jumps[~to_end],
            pieces=pieces,
            fines=jumps[to_end & (jumps["kind"] == JumpKind.FINE)],
        )
