"""Signs that stand for notes which are not printed: bar repeats and tremolos."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .....models.detector.symbols import Kind, of_kind
from .....models.notation import OUTER_LINE
from .....models.sheet import CONFIDENT, Table
from ...leaf import Line, middle_at, steps_above_middle
from .staves import ranks_of

LEAST_CONFIDENCE = 0.35
SPANS = {Kind.BAR_REPEAT: 1, Kind.TWO_BAR_REPEAT: 2}  # the bars that each repeats
AMONG_FILLED = 0.5  # the share of their confidence that strokes keep between filled heads, where they may be beams
TIME_POWER = 1.7  # within one bar, a note lasts as its room to this power
TOGETHER = 0.4  # of the time to its neighbour, by which a repeated chord may miss a written one

# In staff spaces.
LEAD = 1.5  # from a bar's start to its first note, unless it starts with a rest
LEAST_REST = 1.5
ON_BARLINE = 2  # where a two-bar repeat stands
WITHIN_SIGN = 2  # a dot or a slash can pass for a notehead
ON_STEM = 1.0  # across, from a tremolo's strokes to its heads
LONGEST_STEM = 7
WIDEST_TREMOLO = 25  # from the strokes between two chords to either


class Span(NamedTuple):
    """A bar's room for notes, after any clef, key and time signature."""

    start: float
    end: float


class Notes(NamedTuple):
    """The notes of one bar, in the leaf's pixels."""

    heads: Table
    onsets: np.ndarray  # the x of each head's column
    ranks: np.ndarray  # of each head's staff
    span: Span
    stretch: float = 1.0  # how much wider the bar would be with its notes written out


def mark_tremolos(line: Line, heads: Table) -> None:
    """Strokes on a stem repeat its chord, and strokes between two chords make them alternate."""
    is_small = heads["small"] > CONFIDENT
    for staff in range(len(line.staves)):
        for sign in line.on_staff(staff, Kind.TREMOLO):
            across = (heads["x"] - sign["x"]) / line.space
            near = (heads["staff"] == staff) & (np.abs(heads["y"] - sign["y"]) < LONGEST_STEM * line.space)
            shaken = near & (np.abs(across) < ON_STEM)
            confidence = sign["confidence"]
            if not shaken.any():
                before, after = (_next_chord(near, distances) for distances in (-across, across))
                shaken = (before | after) & before.any() & after.any()
                confidence *= AMONG_FILLED if (heads["kind"][shaken] == Kind.FILLED).all() else 1
            if not is_small[shaken].any():  # a grace note has a stroke too
                heads["tremolo"][shaken] = np.maximum(heads["tremolo"][shaken], confidence)


def _next_chord(near: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Which of the `near` heads come first on one side of a tremolo's strokes."""
    on_side = near & (distances > 0) & (distances < WIDEST_TREMOLO)
    return on_side & (distances < distances[on_side].min(initial=np.inf) + 2 * ON_STEM)


class BarRepeats:
    """Writes out the bars that a sign repeats. It is given every bar of the score in turn."""

    def __init__(self) -> None:
        self._before: deque[Notes] = deque(maxlen=max(SPANS.values()))

    def written_out(self, line: Line, heads: Table, onsets: np.ndarray, span: Span) -> Notes:
        """A bar's printed heads, and copies of those that its signs stand for."""
        ranks = np.array(ranks_of(line))
        signs = self._signs(line, heads, span)
        printed = ~np.isin(heads["staff"], list(signs))
        notes = Notes(heads[printed], onsets[printed], ranks[heads["staff"][printed]], span)
        for back in set(signs.values()):
            staves = {int(ranks[staff]): staff for staff in signs if signs[staff] == back}
            notes = _with_copies(line, notes, self._before[-back], staves)
        self._before.append(notes)
        return notes

    def _signs(self, line: Line, heads: Table, span: Span) -> dict[int, int]:
        """How many bars back each staff with a sign finds its notes."""
        found = {}
        for row in np.flatnonzero(np.isin(line.symbols["kind"], list(SPANS))).tolist():
            sign = line.symbols[row]
            staff = int(line.owners[row])
            back = SPANS[Kind(sign["kind"])]
            reach = ON_BARLINE * line.space * (back - 1)
            in_bar = span.start - reach < sign["x"] < span.end + reach
            on_staff = abs(steps_above_middle(line.staves[staff], sign)) < OUTER_LINE
            others = heads[(heads["staff"] == staff) & (np.abs(heads["x"] - sign["x"]) > WITHIN_SIGN * line.space)]
            alone = not (others["confidence"] > CONFIDENT).any()
            if in_bar and on_staff and alone and sign["confidence"] > LEAST_CONFIDENCE and back <= len(self._before):
                found[staff] = back
        return found


def two_bar_repeats(line: Line) -> np.ndarray:
    """The x of each. It stands on a barline, and may hide it."""
    signs = of_kind(line.symbols, Kind.TWO_BAR_REPEAT)
    return signs["x"][signs["confidence"] > LEAST_CONFIDENCE]


def _with_copies(line: Line, notes: Notes, source: Notes, staves: dict[int, int]) -> Notes:
    """Add the source's heads of some staves. `staves` gives the row in this line for each of their ranks."""
    chosen = np.isin(source.ranks, list(staves))
    if not chosen.any():
        return notes
    source_xs, source_columns = np.unique(source.onsets, return_inverse=True)
    used, columns = np.unique(source_columns[chosen], return_inverse=True)
    xs = _placed(source_xs, used, source.span, notes, line.space)

    copies = source.heads[chosen]
    copies["copied"] = True
    copies["tied"][columns == 0] = 0  # that tie came from the bar before the source
    copies["staff"] = [staves[rank] for rank in source.ranks[chosen].tolist()]
    copies["x"] = xs[columns]
    for head in copies:
        staff = line.staves[head["staff"]]
        head["y"] = middle_at(staff, head["x"]) - head["step"] * staff["space"] / 2
    stretch = source.stretch * (source.span.end - source.span.start) / (notes.span.end - notes.span.start)
    return Notes(
        np.concatenate([notes.heads, copies]),
        np.append(notes.onsets, xs[columns]),
        np.append(notes.ranks, source.ranks[chosen]),
        notes.span,
        max(stretch, notes.stretch),
    )


def _placed(source_xs: np.ndarray, used: np.ndarray, source: Span, notes: Notes, space: float) -> np.ndarray:
    """Where the `used` ones of a bar's columns stand when it is repeated beside other notes, or none."""
    span = notes.span
    if not len(notes.heads):
        return np.interp(source_xs[used], source, span)
    written_xs = np.unique(notes.onsets)
    written = _times(written_xs, span, space)
    times = _times(source_xs, source, space)[used]
    start = min(span.start + LEAD * space, written_xs[0])
    xs = np.interp(times, [0, *written, 1], [start, *written_xs, span.end])

    misses = np.abs(times[:, None] - written)
    for row, nearest in enumerate(misses.argmin(1)):
        if misses[:, nearest].argmin() == row:
            room = min(_room(times, row), _room(written, nearest))
            xs[row] = written_xs[nearest] if misses[row, nearest] < TOGETHER * room else xs[row]
    return xs


def _times(xs: np.ndarray, span: Span, space: float) -> np.ndarray:
    """The share of its bar that has gone by at each column, judged by the spacing."""
    gaps = np.diff([span.start + LEAD * space, *xs, span.end]).clip(min=1)
    if gaps[0] < LEAST_REST * space:
        gaps[0] = 0
    ends = np.cumsum(gaps**TIME_POWER)
    return ends[:-1] / ends[-1]


def _room(times: Sequence[float] | np.ndarray, row: int) -> float:
    """The time from one column to the nearer of its neighbours."""
    return float(np.diff([-np.inf, *times, 1])[row : row + 2].min())
