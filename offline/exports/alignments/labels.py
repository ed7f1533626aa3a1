"""Bars as labels, and beats as beat trackers list them."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from ....models.sheet import CONFIDENT
from ...notes.results import NoteAlignment, Row
from .beats import beat_times

LONGEST_STRAGGLE = 1.0  # seconds, by which a bar's last notes may follow the first of the next


class Label(NamedTuple):
    start: float
    end: float
    piece: int
    bar: int


def bars_of_notes(alignment: NoteAlignment) -> list[Label]:
    """From each downbeat to the next, or to the end of its attempt."""
    downbeats = [beat for beat in beat_times(alignment) if beat["downbeat"]]
    ends = {attempt["attempt"]: attempt["end"] for attempt in alignment.attempts}
    labels = []
    for attempt, beats in groupby(downbeats, itemgetter("attempt")):
        labels += _labels(list(beats), ends[attempt])
    return labels


def bars_of_path(path: Sequence[Row], end: float) -> list[Label]:
    """From each bar's first chord, since the rhythm of a page is not read."""
    firsts: list[Row] = []
    for point in path:
        if point.get("confidence", 1) > CONFIDENT and not (firsts and _goes_with(firsts[-1], point)):
            firsts.append(point)
    return _labels(firsts, end)


def _goes_with(first: Row, point: Row) -> bool:
    """Whether a point is in the bar that `first` began, or is a late note of the bar before."""
    is_late = point["bar"] == first["bar"] - 1 and point["time"] - first["time"] < LONGEST_STRAGGLE
    return point["piece"] == first["piece"] and (point["bar"] == first["bar"] or is_late)


def _labels(starts: Sequence[Row], end: float) -> list[Label]:
    ends = [start["time"] for start in starts[1:]] + [end]
    return [Label(row["time"], max(until, row["time"]), row["piece"], row["bar"]) for row, until in zip(starts, ends)]


def label_lines(labels: Sequence[Label]) -> list[str]:
    """Start, end and name, between tabs: Audacity imports these as labels, and Sonic Visualiser as regions."""
    several_pieces = len({label.piece for label in labels}) > 1
    return [
        f"{start:.6f}\t{end:.6f}\t{f'piece {piece + 1}, ' * several_pieces}bar {bar}"
        for start, end, piece, bar in labels
    ]


def beat_lines(alignment: NoteAlignment) -> list[str]:
    """A time and the beat's number in its bar, as madmom writes them and mir_eval reads them."""
    return [f"{beat['time']:.6f}\t{beat['number']}" for beat in beat_times(alignment)]
