"""Tempo in beats a minute, from the time signature and the times at which barlines were crossed.

Note lengths are not read. So time is measured only between downbeats that were struck, and the bars between two of
those share it: an upbeat or a bar that begins with a rest or a tie never looks fast.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....models.notation import is_compound
from ....models.sheet import CONFIDENT, Sheet, Table, length_of_gap
from ..pitches.witnesses import is_stated
from .barlines import barline_time
from .course import BAR_CONTEXT, GAPS, Course, Way, running_median

# One pass through a bar. Its tempo is NaN if it was not played through in one go.
PASS = np.dtype([("bar", "i4"), ("time", "f8"), ("tempo", "f8")])

MINUTE = 60.0
SHORTEST_BAR = 0.2  # seconds
MOST_SHARING = 4  # bars with notes between two downbeats
USUAL_BARS = 16  # either side of a bar, which show the usual tempo there
PLAIN_BARS = 0.3  # the quantile of the room between a barline and its first note at which nothing stands there
REST_ROOM = 1.9  # times that room, from which a rest does
ACCIDENTAL_ROOM = 0.9  # more
SAME_ENTRY = 0.2  # the share by which that room may differ between two bars that open alike
ODD_LENGTH = 1.28  # times the usual bar, or as much less: perhaps a barline or a time signature was misread
SAME_PACE = 0.4  # the share of that difference within which the pace of its notes shows that it was
NOTE_NAMES = {1: "whole", 2: "half", 4: "quarter", 8: "eighth", 16: "sixteenth", 32: "32nd", 64: "64th"}


class Beat(NamedTuple):
    """The note that a metronome would click. With a unit of 0, no time signature was read, and it is the bar."""

    unit: int = 0
    dotted: bool = False

    @property
    def name(self) -> str:
        return f"{'dotted ' * self.dotted}{NOTE_NAMES.get(self.unit, f'1/{self.unit}')} note" if self.unit else "bar"


def beat_of(sheet: Sheet, bar: int) -> Beat:
    count, unit = sheet.bars[["beats", "unit"]][bar].tolist()
    return Beat(unit // 2, dotted=True) if is_compound(count, unit) else Beat(unit)


def passes_of(sheet: Sheet, course: Course) -> Table:
    """A PASS for each time that a bar was entered."""
    entries = course.entries
    passes = np.zeros(len(entries), PASS)
    passes["bar"] = course.bars[entries]
    passes["time"] = course.times[entries]
    passes["tempo"] = np.nan
    spans = [part for span in _spans(sheet, course) for part in _parted(sheet, course, entries, span)]
    if spans:
        for span, odd in zip(spans, _is_odd(sheet, passes, spans)):
            if not odd:
                passes["tempo"][span.first : span.stop] = span.tempo
    untimed = np.isnan(passes["tempo"])
    passes["tempo"][untimed] = _from_entries(sheet, course)[untimed]
    return passes


def bar_tempos(sheet: Sheet, passes: Table) -> tuple[np.ndarray, np.ndarray]:
    """Each bar's median tempo, and the usual tempo round it among bars with the same beat; or NaN."""
    tempo, usual = np.full((2, len(sheet.bars)), np.nan)
    timed = np.sort(passes[~np.isnan(passes["tempo"])], order=["bar", "tempo"])
    bars, firsts, counts = np.unique(timed["bar"], return_index=True, return_counts=True)
    tempo[bars] = (timed["tempo"][firsts + counts // 2] + timed["tempo"][firsts + (counts - 1) // 2]) / 2
    kinds = [(int(sheet.bars["piece"][bar]), beat_of(sheet, bar)) for bar in bars]
    for kind in set(kinds):
        alike = bars[[other == kind for other in kinds]]
        usual[alike] = [typical(tempo[alike[abs(alike - bar) <= USUAL_BARS]]) for bar in alike]
    return tempo, usual


def typical(tempos: np.ndarray) -> float:
    """The mean of the middle half. A median would take one side, where phrases hurry and linger by turns."""
    quarter = (len(tempos) + 1) // 4
    return float(np.sort(tempos)[quarter : len(tempos) - quarter].mean())


class _Span(NamedTuple):
    """The passes from one downbeat to another."""

    first: int
    stop: int
    began: float
    seconds: float
    beats: float

    @property
    def tempo(self) -> float:
        return MINUTE * self.beats / self.seconds


def _beats_in(count: int, unit: int) -> int:
    return count // 3 if is_compound(count, unit) else count or 1


def _beats(sheet: Sheet) -> np.ndarray:
    """In each row of the bars, if it is whole. A rest of several bars has those of them all."""
    bars = sheet.bars
    beats = [_beats_in(count, unit) for count, unit in bars[["beats", "unit"]].tolist()]
    empty = np.diff(bars["column"], append=len(sheet.columns)) == 0
    return np.array(beats) * np.where(empty, np.diff(bars["number"], append=0).clip(1), 1)


def _downbeat_times(sheet: Sheet, course: Course) -> np.ndarray:
    """For each pass, when the downbeat of its bar was struck, not counting grace notes. NaN if it was not."""
    full_size = np.unique(sheet.heads["column"][sheet.heads["small"] < CONFIDENT])
    downbeats = np.append(full_size, -1)[full_size.searchsorted(sheet.bars["column"])]
    downbeats[_opens_with_rest(sheet)] = -1
    struck = np.flatnonzero(course.columns == downbeats[course.bars])
    entries = course.entries
    times = np.full(len(entries), np.nan)
    times[entries.searchsorted(struck, "right") - 1] = course.times[struck]
    return times


def _spans(sheet: Sheet, course: Course) -> Iterator[_Span]:
    """From each downbeat that was struck to the next, unless the player stopped or broke off between them."""
    entries = course.entries
    bars, ways = course.bars[entries].tolist(), course.ways[entries].tolist()
    downbeats = _downbeat_times(sheet, course).tolist()
    stopped = np.maximum.reduceat(np.append(course.ways[1:] == Way.STOP, False), entries).tolist()
    beats, partial = _beats(sheet).tolist(), sheet.bars["partial"].tolist()
    first = None  # the pass at the last downbeat, unless the playing has broken off since
    counted = 0.0
    half_done = False  # the pass before was of the first part of a split bar
    for row, (bar, way, time) in enumerate(zip(bars, ways, downbeats)):
        if way in (Way.RESTART, Way.AFRESH) or stopped[row - 1]:
            first = None
        elif way == Way.ON:
            counted += sum(beats[bars[row - 1] + 1 : bar])
        completes = half_done and partial[bar] and way not in (Way.RESTART, Way.AFRESH)
        if half_done and not completes:  # an upbeat, of a length that nobody knows
            first = None
        if not (completes or np.isnan(time)):
            if first is not None and row - first <= MOST_SHARING and time - downbeats[first] > SHORTEST_BAR:
                yield _Span(first, row, downbeats[first], time - downbeats[first], counted)
            first, counted = row, 0.0
        counted += 0 if completes else beats[bar]
        half_done = partial[bar] and not completes


def _parted(sheet: Sheet, course: Course, entries: np.ndarray, span: _Span) -> list[_Span]:
    """Two whole bars in one time signature, each by itself."""
    if span.stop - span.first != 2:
        return [span]
    start, middle, stop = entries[span.first : span.stop + 1]
    before, after = sheet.bars[["beats", "unit", "partial"]][course.bars[[start, middle]]].tolist()
    count, unit, partial = before
    beats = _beats_in(count, unit)
    first, second = course.times[start:middle], course.times[middle:stop]
    if before != after or partial or not unit or span.beats != 2 * beats or second[0] <= first[-1]:
        return [span]
    end = span.began + span.seconds
    barline = barline_time(span.began, first, second, end, beats)
    return [
        _Span(span.first, span.first + 1, span.began, barline - span.began, beats),
        _Span(span.first + 1, span.stop, barline, end - barline, beats),
    ]


def _from_entries(sheet: Sheet, course: Course) -> np.ndarray:
    """The tempo of each pass that is entered after its downbeat, and just as late as the next. NaN for the others."""
    entries = course.entries
    bars = sheet.bars[course.bars[entries]]
    rooms = sheet.columns["x"][course.columns[entries]] - bars["left"]
    late = np.isnan(_downbeat_times(sheet, course)) & ~bars["partial"]
    neighbours = np.diff(course.bars[entries]) == 1
    alike = neighbours & late[:-1] & late[1:] & (abs(np.diff(rooms)) < SAME_ENTRY * rooms[1:])
    going_on = np.maximum.reduceat(np.append(course.ways[1:], Way.ON), entries)[:-1] == Way.ON
    seconds = np.maximum(np.diff(course.times[entries]), SHORTEST_BAR)
    tempos = MINUTE * _beats(sheet)[course.bars[entries[:-1]]] / seconds
    return np.append(np.where(alike & going_on, tempos, np.nan), np.nan)


def _opens_with_rest(sheet: Sheet) -> np.ndarray:
    """For each bar, whether more room stands before its first note than clefs, signatures and accidentals explain."""
    bars, heads = sheet.bars, sheet.heads
    rooms = sheet.columns["x"].take(bars["column"], mode="clip") - bars["left"]
    opens_line = np.diff(bars["strip"], prepend=-1) != 0
    plain = np.quantile(rooms if opens_line.all() else rooms[~opens_line], PLAIN_BARS)
    keys = heads["key"].take(heads["column"].searchsorted(bars["column"]), mode="clip")
    for key in np.unique(keys):
        alike = opens_line & (keys == key)
        rooms[alike] -= np.quantile(rooms[alike], PLAIN_BARS) - plain if alike.any() else 0
    accidental = np.isin(bars["column"], heads["column"][heads["marked"] > 0])
    signatures = np.column_stack([bars["beats"], bars["unit"], keys, bars["piece"]])
    signed = np.diff(signatures, axis=0, prepend=-1).any(axis=1) | np.isin(bars["column"], sheet.jumps["target"])
    return (rooms > (REST_ROOM + ACCIDENTAL_ROOM * accidental) * plain) & ~signed


def _is_odd(sheet: Sheet, passes: Table, spans: list[_Span]) -> np.ndarray:
    """Which spans are not as long as they were read: their tempo stands out, and the pace of their notes does not."""
    if is_stated(sheet.heads).all():
        return np.zeros(len(spans), bool)
    lengths = length_of_gap(np.clip(sheet.columns["gap"], *GAPS))
    rooms = np.bincount(sheet.columns["bar"], lengths, len(sheet.bars))[passes["bar"]]
    measures = np.log([(span.tempo, rooms[span.first : span.stop].sum() / span.seconds) for span in spans]).T
    tempo, pace = (measure - running_median(measure, BAR_CONTEXT) for measure in measures)
    return (abs(tempo) > np.log(ODD_LENGTH)) & (pace * np.sign(tempo) < SAME_PACE * abs(tempo))
