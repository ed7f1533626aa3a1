"""Barlines, and the signs that stand at them."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from ....models.detector.symbols import Kind, Symbols, of_kind
from ..leaf import Line, steps_above_middle


class Mark(Enum):
    DOUBLE = auto()
    HEAVY = auto()
    REPEAT_START = auto()
    REPEAT_END = auto()
    FIRST_ENDING = auto()
    SECOND_ENDING = auto()
    SEGNO = auto()
    CODA = auto()
    DA_CAPO = auto()
    DAL_SEGNO = auto()
    FINE = auto()
    OPENING_METER = auto()  # a time signature at the start of a line
    INDENT = auto()


@dataclass
class Barline:
    """A barline, or either end of a line, with the confidence in each mark there."""

    x: float
    marks: defaultdict[Mark, float] = field(default_factory=lambda: defaultdict(float))

    def note(self, mark: Mark, confidence: float) -> None:
        self.marks[mark] = max(self.marks[mark], float(confidence))


def read_barlines(line: Line) -> list[Barline]:
    """From left to right; the first is the line's start and the last is its end."""
    piano, space = line.staves[line.piano], line.space
    barlines = [Barline(float(piano["left"].min()))]
    for signs, strength in _across_staves(line, Kind.BARLINE, Kind.HEAVY_BARLINE):
        if strength > 0.33 and signs["x"].mean() > barlines[0].x + 3 * space:
            barlines.append(Barline(float(np.average(signs["x"], weights=signs["confidence"]))))
            for kind, mark in ((Kind.DOUBLE_BARLINE, Mark.DOUBLE), (Kind.HEAVY_BARLINE, Mark.HEAVY)):
                barlines[-1].note(mark, min(of_kind(signs, kind)["confidence"].sum() / len(piano), 1))
    right = float(piano["right"].max())
    heads = of_kind(line.symbols[line.symbols["confidence"] > 0.5], Kind.FILLED, Kind.WHOLE)
    if len(barlines) == 1 or (heads["x"] > barlines[-1].x).any() or right - barlines[-1].x > 14 * space:
        barlines.append(Barline(right))
    for dots, strength in _across_staves(line, Kind.REPEAT_DOTS, Kind.REPEAT_DOTS):
        x = float(dots["x"].mean())
        nearest = min(barlines, key=lambda barline: abs(barline.x - x))
        if abs(nearest.x - x) < 2.5 * space:
            plain = max(nearest.marks[Mark.HEAVY], nearest.marks[Mark.DOUBLE]) < 0.1
            nearest.note(Mark.REPEAT_END if x < nearest.x else Mark.REPEAT_START, strength * (0.4 if plain else 1))
    first_note = heads["x"].min(initial=barlines[1].x)
    for meters, strength in _across_staves(line, Kind.METER, Kind.METER):
        if meters["x"].mean() < first_note:
            barlines[0].note(Mark.OPENING_METER, strength)
    for sign in of_kind(line.symbols, Kind.FIRST_ENDING, Kind.FINE):
        _attach(sign, barlines, first_note, space)
    return barlines


def _across_staves(line: Line, first: Kind, last: Kind) -> list[tuple[Symbols, float]]:
    """Signs that stand one above the other, and the share of the piano's staves on which they were seen."""
    on_staves = []
    for staff in line.piano:
        signs = line.on_staff(staff, first, last)
        on_staves.append(signs[np.abs(steps_above_middle(line.staves[staff], signs)) < 2])
    signs = np.concatenate(on_staves)
    staves = np.repeat(np.arange(len(on_staves)), [len(part) for part in on_staves])
    order = np.argsort(signs["x"])
    clusters = np.split(order, np.flatnonzero(np.diff(signs["x"][order]) > 1.2 * line.space) + 1)
    shares = [np.bincount(staves[rows], signs["confidence"][rows], len(on_staves)).clip(max=1) for rows in clusters]
    # A stem can pass for a barline on one staff, but seldom on all.
    return [
        (signs[rows], float(0.6 * share.mean() + 0.4 * share.min()))
        for rows, share in zip(clusters, shares)
        if len(rows)
    ]


def _attach(sign: np.void, barlines: list[Barline], first_note: float, space: float) -> None:
    mark, confidence = Mark[Kind(sign["kind"]).name], sign["confidence"]
    offsets = (np.array([barline.x for barline in barlines]) - sign["x"]) / space
    if mark in (Mark.DA_CAPO, Mark.DAL_SEGNO, Mark.FINE):  # these end at a closing barline
        closing = np.array([max(b.marks[Mark.HEAVY], b.marks[Mark.DOUBLE]) > 0.25 for b in barlines])
        costs = np.where(offsets < 0, -3 * offsets, offsets) + 25 * ~closing
        confidence *= 1 if closing[costs.argmin()] else 0.3
    else:
        offsets[0] = min((first_note - sign["x"]) / space - 2, 0)  # a line's first bar starts after its clef
        costs = np.abs(offsets + (0 if mark in (Mark.SEGNO, Mark.CODA) else 1.5))
        confidence *= 1 if costs.min() < 5 or mark in (Mark.SEGNO, Mark.CODA) else 0.3
    barlines[int(costs.argmin())].note(mark, confidence)
