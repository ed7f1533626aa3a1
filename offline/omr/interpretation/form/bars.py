"""Barlines, the signs that stand at them, and the bars between them."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum, auto
from itertools import pairwise

import numpy as np

from .....models.detector.symbols import Kind, Symbols, Trait, of_kind
from .....models.sheet import CONFIDENT, Record
from ...leaf import Line, steps_above_middle
from ..notes.abbreviations import Span, two_bar_repeats
from .meters import Meter, read_meter

CENTRED = 2  # steps from a staff's middle line, within which these signs are found
MEAN_WEIGHT = 0.6  # in a sign's confidence: that of its mean over the staves
WEAKEST_WEIGHT = 0.4  # and that of its weakest staff

# Confidences.
LEAST_BARLINE = 0.33
PLAIN = 0.1  # that a barline is double or heavy, below which it is plain
CLOSING = 0.25  # the same, above which it can close a section
DOTS_AT_PLAIN_BARLINE = 0.4  # the share of their confidence that they keep
MISPLACED = 0.3  # the same, for a sign that is not where it belongs

# In staff spaces.
ONE_SIGN = 1.2  # across, between the parts of a sign on different staves
CLEF_WIDTH = 3
LONGEST_TAIL = 14  # of empty staff after the last barline, that is not a bar
DOTS_REACH = 2.5
BAR_BEFORE_NOTE = 2  # where a line's first bar is taken to start
ENDING_INSET = 1.5  # from a barline to its ending's number
ENDING_REACH = 5
BACKWARD_WEIGHT = 3  # of the distance to a barline that lies before a closing sign
NOT_CLOSING_COST = 25
NARROWEST_EMPTY_BAR = 5
LEAST_EMPTY_ROOM = 3.5  # in such a bar, after any clef, key and time signature
HALF_SIGN = 1  # from the centre of a time signature or the like to where notes may stand
PREAMBLE_STEP = 5  # at most, between the signs that open a bar


class Mark(IntEnum):  # which is hashed faster than an Enum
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
    OPEN = auto()  # a line ends with no barline


Marks = defaultdict[Mark, float]  # the confidence in each


def merge(into: Marks, marks: Marks) -> None:
    for mark, confidence in marks.items():
        into[mark] = max(into[mark], confidence)


def closing_of(marks: Marks) -> float:
    """The confidence that a barline with these marks is heavy or double."""
    return max(marks[Mark.HEAVY], marks[Mark.DOUBLE])


@dataclass
class Barline:
    """A barline, or either end of a line, with the confidence in each mark there."""

    x: float
    marks: Marks = field(default_factory=lambda: defaultdict(float))
    meter: Meter | None = None  # a time signature between this and the next

    def note(self, mark: Mark, confidence: float) -> None:
        self.marks[mark] = max(self.marks[mark], float(confidence))

    @property
    def closing(self) -> float:
        return closing_of(self.marks)


def read_barlines(line: Line) -> list[Barline]:
    """From left to right; the first is the line's start and the last is its end."""
    barlines = _printed_barlines(line)
    heads = of_kind(line.symbols[line.symbols["confidence"] > CONFIDENT], Kind.FILLED, Kind.WHOLE)
    right = float(line.staves["right"][line.piano].max())
    last = barlines[-1].x
    is_open = bool((heads["x"] > last).any())
    if len(barlines) == 1 or is_open or right - last > LONGEST_TAIL * line.space:
        barlines.append(Barline(right))
        barlines[-1].note(Mark.OPEN, is_open)

    _attach_repeat_dots(line, barlines)
    first_note = heads["x"].min(initial=barlines[1].x)
    for meters, confidence in _across_staves(line, Kind.METER):
        x = float(meters["x"].mean())
        if x < first_note:
            barlines[0].note(Mark.OPENING_METER, confidence)
        meter = read_meter(line, x)
        if confidence > (LEAST_BARLINE if meter.unit else CONFIDENT):
            before = next((barline for barline in reversed(barlines) if barline.x < x), barlines[0])
            before.meter = meter
    for sign in of_kind(line.symbols, Kind.FIRST_ENDING, Kind.FINE):
        _attach_sign(sign, barlines, first_note, line.space)
    return barlines


def room_for_notes(line: Line, barlines: list[Barline], onsets: np.ndarray) -> list[Span | None]:
    """Between each two barlines; None where that is no bar, as after a clef and before a repeat sign."""
    symbols = line.symbols[line.symbols["confidence"] > CONFIDENT]
    in_key = symbols["traits"][:, Trait.IN_KEY] > CONFIDENT
    is_accidental = (symbols["kind"] >= Kind.SHARP) & (symbols["kind"] <= Kind.NATURAL)
    opening = np.isin(symbols["kind"], [Kind.G_CLEF, Kind.F_CLEF, Kind.C_CLEF, Kind.METER, Kind.REPEAT_DOTS])
    preamble = symbols["x"][opening | (is_accidental & in_key)]
    spans: list[Span | None] = []
    for left, right in pairwise(barlines):
        first_note = onsets[onsets > left.x].min(initial=right.x)
        start = left.x
        for x in preamble[(preamble > left.x) & (preamble < first_note)].tolist():
            if x < start + PREAMBLE_STEP * line.space or left is barlines[0]:
                start = min(x + HALF_SIGN * line.space, first_note - 1)
        is_wide = right.x - left.x > NARROWEST_EMPTY_BAR * line.space
        has_room = right.x - start > LEAST_EMPTY_ROOM * line.space
        spans.append(Span(start, right.x) if first_note < right.x or (is_wide and has_room) else None)
    return spans


def _printed_barlines(line: Line) -> list[Barline]:
    """The line's start, and the barlines after its clef."""
    start = float(line.left)
    barlines = [Barline(start)]
    for signs, confidence in _across_staves(line, Kind.BARLINE, Kind.HEAVY_BARLINE):
        if confidence > LEAST_BARLINE and signs["x"].mean() > start + CLEF_WIDTH * line.space:
            barline = Barline(float(np.average(signs["x"], weights=signs["confidence"])))
            for kind, mark in ((Kind.DOUBLE_BARLINE, Mark.DOUBLE), (Kind.HEAVY_BARLINE, Mark.HEAVY)):
                barline.note(mark, min(of_kind(signs, kind)["confidence"].sum() / len(line.piano), 1))
            barlines.append(barline)
    for x in two_bar_repeats(line).tolist():
        if min(abs(barline.x - x) for barline in barlines) > DOTS_REACH * line.space:
            barlines.append(Barline(x))
    return sorted(barlines, key=lambda barline: barline.x)


def _across_staves(line: Line, first: Kind, last: Kind | None = None) -> list[tuple[Symbols, float]]:
    """Signs that stand one above the other, and the confidence that they are on all the piano's staves."""
    on_staves = []
    for staff in line.piano:
        signs = line.on_staff(staff, first, last)
        on_staves.append(signs[np.abs(steps_above_middle(line.staves[staff], signs)) < CENTRED])
    signs = np.concatenate(on_staves)
    if not len(signs):
        return []
    staves = np.repeat(np.arange(len(on_staves)), [len(part) for part in on_staves])
    order = np.argsort(signs["x"])
    breaks = np.flatnonzero(np.diff(signs["x"][order]) > ONE_SIGN * line.space) + 1
    found = []
    for rows in np.split(order, breaks):
        by_staff = np.bincount(staves[rows], signs["confidence"][rows], len(on_staves)).clip(max=1)
        # A stem can pass for a barline on one staff, but seldom on all.
        confidence = float(MEAN_WEIGHT * by_staff.mean() + WEAKEST_WEIGHT * by_staff.min())
        found.append((signs[rows], confidence))
    return found


def _attach_repeat_dots(line: Line, barlines: list[Barline]) -> None:
    for dots, confidence in _across_staves(line, Kind.REPEAT_DOTS):
        x = float(dots["x"].mean())
        nearest = min(barlines, key=lambda barline: abs(barline.x - x))
        of_bar_repeat = (np.abs(two_bar_repeats(line) - x) < DOTS_REACH * line.space).any()
        if abs(nearest.x - x) < DOTS_REACH * line.space and not of_bar_repeat:
            if nearest.closing < PLAIN:
                confidence *= DOTS_AT_PLAIN_BARLINE
            nearest.note(Mark.REPEAT_END if x < nearest.x else Mark.REPEAT_START, confidence)


def _attach_sign(sign: Record, barlines: list[Barline], first_note: float, space: float) -> None:
    """Note an ending's number, a segno, a coda, a da capo or the like at the barline that it belongs to."""
    mark = Mark[Kind(sign["kind"]).name]
    offsets = (np.array([barline.x for barline in barlines]) - sign["x"]) / space
    if mark in (Mark.DA_CAPO, Mark.DAL_SEGNO, Mark.FINE):  # these end at a closing barline
        closing = np.array([barline.closing > CLOSING for barline in barlines])
        costs = np.where(offsets < 0, -BACKWARD_WEIGHT * offsets, offsets) + NOT_CLOSING_COST * ~closing
        is_spelt = sign["confidence"] == 1  # by the file, so it holds even at a plain barline
        if is_spelt:
            own_end = min(np.searchsorted(offsets, 0), len(offsets) - 1)
            costs[own_end + 1 :] = costs[: max(own_end - 1, 0)] = np.inf
        well_placed = is_spelt or closing[costs.argmin()]
    else:
        offsets[0] = min((first_note - sign["x"]) / space - BAR_BEFORE_NOTE, 0)  # the first bar starts after the clef
        is_ending = mark in (Mark.FIRST_ENDING, Mark.SECOND_ENDING)
        costs = np.abs(offsets + ENDING_INSET if is_ending else offsets)
        well_placed = not is_ending or costs.min() < ENDING_REACH
    confidence = sign["confidence"] if well_placed else sign["confidence"] * MISPLACED
    barlines[int(costs.argmin())].note(mark, confidence)
