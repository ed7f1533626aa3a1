"""The Sheet's tables, built from the heads and barlines of each line in turn."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ....models.detector.symbols import Kind
from ....models.notation import OUTER_LINE
from ....models.sheet import BAR, COLUMN, CONFIDENT, JumpKind, Sheet, Table
from ..leaf import Leaf, Line, steps_above_middle
from .form.bars import Barline, Marks, merge, room_for_notes
from .form.jumps import ColumnMarks, read_jumps
from .form.meters import Meter, read_number
from .form.numbering import printed_numbers, read_numbers
from .form.pieces import read_pieces
from .form.printed import PrintedBar
from .notes.abbreviations import LEAD, BarRepeats, Notes, Span
from .notes.columns import group_columns
from .system import System

FAINT = 0.3  # a confidence: a bar with no surer head holds only rests
CENTRED = 2.5  # staff spaces from the middle of a long rest to the digits above it


class Builder:
    """The tables grow a system at a time."""

    def __init__(self) -> None:
        self.systems: list[System] = []
        self.bars: list[PrintedBar] = []
        self.columns: list[Table] = []
        self.heads: list[Table] = []
        self.column_count = 0
        self.staff_count = 0
        self.marks: Marks = defaultdict(float)  # since the last bar
        self.meter = Meter()
        self.repeats = BarRepeats()

    def add(self, system: System, heads: Table, barlines: list[Barline]) -> None:
        """`heads` are in the leaf's pixels, and count their staves from the system's first."""
        line = system.line
        head_columns, xs = group_columns(line, heads)
        onsets = xs[head_columns]
        edges = np.array([barline.x for barline in barlines])
        page_edges, _ = system.between_hands(edges)
        head_bars = np.searchsorted(edges[1:-1], onsets, "right")
        in_line = []
        spans = [*room_for_notes(line, barlines, onsets), None]  # nothing stands after the line's end
        for index, (barline, span) in enumerate(zip(barlines, spans)):
            merge(self.marks, barline.marks)
            self.meter = barline.meter or self.meter
            if span:
                own = head_bars == index
                own &= (heads["confidence"][own] > FAINT).any()
                notes = self.repeats.written_out(line, heads[own], onsets[own], span)
                self._add_bar(system, notes, page_edges[index : index + 2], barlines[index + 1], opens_line=not in_line)
                in_line.append(notes)
        if in_line:
            self._add_notes(system, in_line, edges[-1])
        self.systems.append(system)
        self.staff_count += len(system.staves)

    def _add_bar(self, system: System, notes: Notes, edges: np.ndarray, end: Barline, *, opens_line: bool) -> None:
        stated = next((bar for bar in system.stated if bar.right > sum(notes.span) / 2), None)
        sure = notes.heads[(notes.heads["confidence"] > CONFIDENT) & (notes.heads["small"] < CONFIDENT)]
        bar = PrintedBar(
            system,
            *edges.tolist(),
            column=self.column_count,
            marks=self.marks,
            closing=end.closing,
            opens_line=opens_line,
            meter=Meter(stated.beats, stated.unit) if stated else self.meter,
            gaps=_gaps_in(notes, system.line.space),
            longest_head=int(sure["kind"].max(initial=Kind.FILLED)),
            rested=1 if len(notes.heads) else _bars_rested(system.line, notes.span),
            stated=stated,
        )
        self.bars.append(bar)
        self.marks = defaultdict(float)
        self.column_count += len(np.unique(notes.onsets))

    def _add_notes(self, system: System, in_line: list[Notes], end: float) -> None:
        """The columns and heads of the bars that were just added."""
        space = system.line.space
        heads = np.concatenate([notes.heads for notes in in_line])
        onsets = np.concatenate([notes.onsets for notes in in_line])
        xs, firsts, head_columns = np.unique(onsets, return_index=True, return_inverse=True)
        bars = np.repeat(np.arange(len(in_line)), [len(notes.heads) for notes in in_line])[firsts]

        columns = np.zeros(len(xs), COLUMN)
        columns["strip"] = len(self.systems)
        columns["bar"] = len(self.bars) - len(in_line) + bars
        gaps = np.diff(xs, append=xs.max(initial=end) + space) / space  # a head may stand beyond its staff's end
        columns["gap"] = gaps * np.array([notes.stretch for notes in in_line])[bars]
        columns["x"], columns["y"] = system.between_hands(xs)
        self.columns.append(columns)

        _move_to_page(heads, system.leaf)
        heads["column"] = self.column_count - len(columns) + head_columns
        heads["staff"] += self.staff_count
        self.heads.append(heads[np.lexsort((heads["pitch"], heads["column"]))])

    def sheet(self, leaves: Table) -> Sheet:
        blank = replace(Sheet.unread([]), leaves=leaves)
        if not self.column_count:
            return blank
        printed = printed_numbers(self.bars)
        firsts, pieces = read_pieces(self.bars, printed, self.column_count)
        jumps = read_jumps(self._column_marks(), pieces, self.column_count)
        to_end = jumps["target"] == self.column_count
        strips = {system: row for row, system in enumerate(self.systems)}
        bars = np.zeros(len(self.bars), BAR)
        bars[["strip", "column", "left", "right", "beats", "unit"]] = [
            (strips[bar.system], bar.column, bar.left, bar.right, *bar.meter) for bar in self.bars
        ]
        for piece, (first, end) in enumerate(pairwise([*firsts, len(bars)])):
            bars["piece"][first:end] = piece
            bars["number"][first:end], bars["partial"][first:end] = read_numbers(self.bars[first:end], printed)
        staves = np.concatenate([system.staves for system in self.systems])
        staves["strip"] = np.repeat(np.arange(len(strips)), [len(system.staves) for system in self.systems])
        return replace(
            blank,
            strips=np.array([system.strip for system in self.systems]),
            staves=staves,
            columns=np.concatenate(self.columns),
            heads=np.concatenate(self.heads),
            bars=bars,
            jumps=jumps[~to_end],
            pieces=pieces,
            fines=jumps[to_end & (jumps["kind"] == JumpKind.FINE)],
        )

    def _column_marks(self) -> ColumnMarks:
        marks: ColumnMarks = defaultdict(lambda: defaultdict(float))
        for bar in self.bars:
            merge(marks[bar.column], bar.marks)
        merge(marks[self.column_count], self.marks)
        return dict(marks)


def _move_to_page(heads: Table, leaf: Leaf) -> None:
    """Turn the heads' boxes from the leaf's pixels into fractions of the page."""
    right, bottom = leaf.to_page(heads["x"] + heads["width"] / 2, heads["y"] + heads["height"] / 2)
    heads["x"], heads["y"] = leaf.to_page(heads["x"], heads["y"])
    heads["width"] = 2 * (right - heads["x"])
    heads["height"] = 2 * (bottom - heads["y"])


def _gaps_in(notes: Notes, space: float) -> np.ndarray:
    """For PrintedBar.gaps."""
    xs, columns = np.unique(notes.onsets, return_inverse=True)
    if not len(xs):
        return xs
    is_struck = np.bincount(columns, notes.heads["small"] < CONFIDENT) > 0
    gaps = np.diff([notes.span.start + LEAD * space, *xs, notes.span.end]).clip(min=0)
    return notes.stretch * gaps[[True, *is_struck]] / space


def _bars_rested(line: Line, span: Span) -> int:
    """The number over a bar of rests, or 1. It may stand over each staff, or between them."""
    votes: defaultdict[int, float] = defaultdict(float)
    for staff in line.piano:
        digits = line.on_staff(staff, Kind.DIGIT_0, Kind.DIGIT_9)
        is_outside = np.abs(steps_above_middle(line.staves[staff], digits)) > OUTER_LINE
        is_centred = np.abs(digits["x"] - (span.start + span.end) / 2) < CENTRED * line.space
        number, confidence = read_number(digits[is_outside & is_centred & (digits["confidence"] > FAINT)], line.space)
        votes[number] += confidence
    number = max(votes, key=votes.__getitem__)
    return max(number, 1) if votes[number] > CONFIDENT else 1
