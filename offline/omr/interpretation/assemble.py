"""Put the leaves of a score together into a Sheet."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ....models.detector.symbols import Kind, of_kind
from ....models.sheet import BAR, COLUMN, HEAD, KNOTS, LEAF, STAFF_LINE, STRIP, Sheet
from ..leaf import Leaf, Line, lines_of, middle_at
from .bars import Barline, Mark, read_barlines
from .clefs import read_clefs
from .columns import group_columns
from .jumps import Marks, read_jumps, read_pieces
from .keys import read_keys
from .pitches import Ties, hand_of, read_heads

ROOM = 0.1  # of a system's height, always shown above and below it
LEAST_CONFIDENCE = 0.2


def assemble(pages: Sequence[Sequence[Leaf]], aspects: Sequence[float]) -> Sheet:
    leaves = [(page, leaf) for page, halves in enumerate(pages) for leaf in halves]
    placed = [
        (index, bounds, _without_stray_heads(line))
        for index, (_, leaf) in enumerate(leaves)
        for bounds, line in zip(leaf.bounds, lines_of(leaf))
    ]
    lines = [line for *_, line in placed]
    clefs = read_clefs(lines)
    builder = _Builder()
    for (index, bounds, line), line_clefs, keys in zip(placed, clefs, read_keys(lines, clefs)):
        page, leaf = leaves[index]
        barlines = read_barlines(line)
        lefts = leaf.staves["left"][~leaf.staves["optional"]]
        barlines[0].note(Mark.INDENT, barlines[0].x > lefts.min() + 3 * line.space)
        heads = read_heads(line, line_clefs, keys, np.array([barline.x for barline in barlines]), builder.ties)
        builder.add_notes(leaf, line, heads, barlines)
        builder.add_strip(leaf, line, index, page, bounds)
    return builder.sheet(np.array([(page, *leaf.span, aspects[page]) for page, leaf in leaves], LEAF))


def _without_stray_heads(line: Line) -> Line:
    """The bowls of clefs and digits look like noteheads, and a metronome mark holds a real one."""
    xs, confidences = line.symbols["x"], line.symbols["confidence"]
    start = line.staves["left"][line.piano].min() + 2.5 * line.space
    meters = of_kind(line.symbols[(confidences > 0.5) & (xs < start + 13 * line.space)], Kind.METER)["x"]
    if len(meters) >= len(line.piano) and np.ptp(meters) < line.space:
        start = meters.max() + line.space
    keep = (line.symbols["kind"] > Kind.WHOLE) | ((confidences >= LEAST_CONFIDENCE) & (xs > start))
    return Line(line.staves, line.symbols[keep], line.owners[keep], line.pitches[keep])


def _middle(line: Line, xs: np.ndarray) -> np.ndarray:
    return (middle_at(line.staves[line.piano[0]], xs) + middle_at(line.staves[line.piano[-1]], xs)) / 2


class _Builder:
    def __init__(self) -> None:
        self.strips: list[tuple] = []
        self.staves: list[tuple] = []
        self.bars: list[tuple] = []
        self.columns, self.heads = [np.zeros(0, COLUMN)], [np.zeros(0, HEAD)]
        self.marks: Marks = {}
        self.ties: Ties = {}
        self.count = 0  # of columns

    def add_notes(self, leaf: Leaf, line: Line, heads: np.ndarray, barlines: list[Barline]) -> None:
        numbers, xs = group_columns(line, heads)
        edges = np.array([barline.x for barline in barlines])
        firsts = np.array([0, *np.searchsorted(xs, edges[1:-1]), len(xs)])
        columns = np.zeros(len(xs), COLUMN)
        columns["strip"] = len(self.strips)
        columns["gap"] = np.diff(xs, append=edges[-1] + line.space) / line.space
        columns["x"], columns["y"] = leaf.to_page(xs, _middle(line, xs))
        for barline, first in zip(barlines, firsts):
            marks = self.marks.setdefault(self.count + int(first), defaultdict(float))
            marks.update({mark: max(marks[mark], confidence) for mark, confidence in barline.marks.items()})
        on_page = leaf.to_page(edges, _middle(line, edges))[0]
        for index, (first, end) in enumerate(pairwise(firsts)):
            is_preamble = index == 0 and barlines[1].marks[Mark.REPEAT_START] > 0
            if end > first or (edges[index + 1] - edges[index] > 5 * line.space and not is_preamble):
                columns["bar"][first:end] = len(self.bars)
                self.bars.append((len(self.strips), 0, 0, self.count + first, *on_page[index : index + 2]))
        right, bottom = leaf.to_page(heads["x"] + heads["width"] / 2, heads["y"] + heads["height"] / 2)
        heads["x"], heads["y"] = leaf.to_page(heads["x"], heads["y"])
        heads["width"], heads["height"] = 2 * (right - heads["x"]), 2 * (bottom - heads["y"])
        heads["column"] = self.count + numbers
        heads["staff"] += len(self.staves)
        self.columns.append(columns)
        self.heads.append(heads[np.lexsort((heads["pitch"], heads["column"]))])
        self.count += len(xs)

    def add_strip(self, leaf: Leaf, line: Line, index: int, page: int, bounds: np.ndarray) -> None:
        outer = []
        for number, staff in enumerate(line.staves):
            xs = np.linspace(staff["left"], staff["right"], KNOTS)
            top, bottom = (leaf.to_page(xs, staff["middle"] + side * staff["space"])[1] for side in (-2, 2))
            middle = leaf.to_page(xs, staff["middle"])
            self.staves.append((len(self.strips), hand_of(line, number), np.mean(bottom - top) / 4, *middle))
            outer.append((middle[0][0], middle[0][-1], top.min(), bottom.max()))
        (left, _, top, _), (_, right, _, bottom) = np.min(outer, 0), np.max(outer, 0)
        xs = np.linspace(line.staves["left"].min(), line.staves["right"].max(), KNOTS)
        room = ROOM * (bottom - top)
        above, below = (leaf.to_page(xs, np.array(height))[1] for height in bounds)
        above, below = max(min(above.min(), top - room), 0), min(max(below.max(), bottom + room), 1)
        self.strips.append((index, page, left, right, top, bottom, above, below))

    def sheet(self, leaves: np.ndarray) -> Sheet:
        pieces, bars = read_pieces(self.marks, self.count), np.array(self.bars, BAR)
        bars["piece"] = np.searchsorted(pieces["column"], bars["column"], "right") - 1
        bars["number"] = np.arange(len(bars)) - np.searchsorted(bars["piece"], bars["piece"]) + 1
        return Sheet(
            leaves=leaves,
            strips=np.array(self.strips, STRIP),
            staves=np.array(self.staves, STAFF_LINE),
            columns=np.concatenate(self.columns),
            heads=np.concatenate(self.heads),
            bars=bars,
            jumps=read_jumps(self.marks, pieces, self.count),
            pieces=pieces,
        )
