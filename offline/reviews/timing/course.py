"""The course of a take: its chords in turn, how each was reached, and where the player stopped."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....models.sheet import Sheet, length_of_gap
from ..playing import Playing

BREAK = 12.0  # seconds of silence: the player has done something else
LEAST_STOP = 1.0  # seconds
INSTANT = 0.001  # seconds: no chord is expected to be shorter, though a file may strike them all at once
STOP_FACTOR = 3.0  # times the usual time for so much printed room
LENGTHENED = 0.6  # the share of a stop by which its bar must be longer than usual. Otherwise it is a rest
SEAMLESS = 2.0  # times the usual time, within which a way back was planned
BROADENING = 4  # chords before a barline, each held longer than the last, which make a ritardando
BROADER = 1.05  # times as long, at least
GAPS = (2, 14)  # staff spaces: beyond these, the room after a column says nothing of its length
CONTEXT = 12  # chords either side that show the usual pace,
BAR_CONTEXT = 4  # and bars
MOST_LOST = 12  # notes that fit nowhere, across which the playing still goes on
NEAR_JUMP = 3  # columns by which a path may miss either end of a written jump, or of a piece
STEP_ON = 2  # bars with notes: more is a leap
FARTHEST_RESTART = 32  # bars back


class Way(IntEnum):
    """How a chord was reached from the one before."""

    ON = 0
    JUMP = 1  # written, or a repeat that was not read, or a loop that was played in time
    STOP = 2  # on, after a hesitation or a fermata
    RESTART = 3  # the player broke off and went back
    AFRESH = 4  # after a break, or from another passage


class Course(NamedTuple):
    """One entry for each chord."""

    times: np.ndarray
    columns: np.ndarray
    bars: np.ndarray
    ways: np.ndarray

    @property
    def entries(self) -> np.ndarray:
        """The chords with which a pass through a bar begins."""
        return np.flatnonzero((np.diff(self.bars, prepend=-1) != 0) | ~np.isin(self.ways, (Way.ON, Way.STOP)))


class Stop(NamedTuple):
    time: float  # of the chord before it
    column: int  # that was waited for, or broken off at
    restart: int | None  # the column that the player went back to


def course_of(sheet: Sheet, playing: Playing) -> Course:
    """Of a Playing with some notes that were found."""
    found = np.flatnonzero(playing.found)
    parted = (np.diff(playing.columns[found]) != 0) | (np.diff(playing.times[found]) > BREAK)
    starts = np.append(0, np.flatnonzero(parted) + 1)
    firsts, lasts = found[starts], found[np.append(starts[1:], len(found)) - 1]
    columns = playing.columns[firsts]
    course = Course(playing.times[firsts], columns, sheet.columns["bar"][columns], np.full(len(firsts), Way.AFRESH))
    if len(firsts) > 1:
        silences = np.maximum.reduceat(np.diff(playing.times)[: firsts[-1]], firsts[:-1])
        interrupted = (silences > BREAK) | (firsts[1:] - lasts[:-1] > MOST_LOST)
        course.ways[1:] = np.where(interrupted, Way.AFRESH, _ways(sheet, course, silences))
        course.ways[_hesitations(sheet, course, silences) + 1] = Way.STOP
    return course


def stops_of(course: Course, is_free: Callable[[int], bool]) -> list[Stop]:
    """A wait is none in a bar that `is_free` to take its time."""
    times, columns, bars = course.times.tolist(), course.columns.tolist(), course.bars.tolist()
    stops = []
    for row in np.flatnonzero(np.isin(course.ways, (Way.STOP, Way.RESTART))).tolist():
        if course.ways[row] == Way.RESTART:
            stops.append(Stop(times[row - 1], columns[row - 1], restart=columns[row]))
        elif not is_free(bars[row - 1]):
            stops.append(Stop(times[row - 1], columns[row], restart=None))
    return stops


def ritardandos(sheet: Sheet, course: Course) -> np.ndarray:
    """For each bar, whether it broadens into the next on most passes. Hands that are in trouble slow unevenly."""
    entries = course.entries
    ends = entries[(entries >= BROADENING) & (course.ways[entries] == Way.ON)]
    if not len(ends):
        return np.zeros(len(sheet.bars), bool)
    slowness = np.diff(course.times) / _usual_waits(sheet, course)
    last = slowness[ends[:, None] - np.arange(BROADENING, 0, -1)]
    broadens = (last[:, 1:] > BROADER * last[:, :-1]).all(axis=1)
    votes = np.bincount(course.bars[ends - 1], np.where(broadens, 1, -1), len(sheet.bars))
    return votes > 0


def running_median(values: np.ndarray, reach: int) -> np.ndarray:
    """Of each value and so many either side."""
    return np.median(sliding_window_view(np.pad(values, reach, "symmetric"), 2 * reach + 1), axis=1)


def _ways(sheet: Sheet, course: Course, silences: np.ndarray) -> np.ndarray:
    """For each chord but the first, by where it lies. A stop is still ON here."""
    before, after = course.columns[:-1], course.columns[1:]
    pieces = sheet.bars["piece"][course.bars]
    bar_ends = np.diff(sheet.columns["bar"], append=len(sheet.bars)) != 0
    bars_on = np.diff((np.cumsum(bar_ends) - bar_ends)[course.columns])
    written = np.zeros(len(before), bool)
    for source, target in sheet.jumps[["source", "target"]].tolist():
        written |= (abs(before - source) <= NEAR_JUMP) & (abs(after - target) <= NEAR_JUMP)
    finished = before + NEAR_JUMP >= np.append(sheet.pieces["column"][1:], len(sheet.columns))[pieces[:-1]]
    back = (after < before) & (bars_on >= -FARTHEST_RESTART)
    seamless = bar_ends[before] & bar_ends[after - 1] & (silences < SEAMLESS * _usual_waits(sheet, course))
    over_an_ending = written & (after > before + 1) & (bars_on > 1)
    on = (after >= before) & (bars_on <= STEP_ON) & ~over_an_ending
    conditions = [np.diff(pieces) != 0, on, written | (back & seamless), back & ~finished]
    return np.select(conditions, [Way.AFRESH, Way.ON, Way.JUMP, Way.RESTART], Way.AFRESH)


def _usual_waits(sheet: Sheet, course: Course) -> np.ndarray:
    """How long each chord would last at the pace of those round it, with any columns that are passed over."""
    lengths = length_of_gap(np.clip(sheet.columns["gap"].astype(float), *GAPS))
    along = np.cumsum(lengths) - lengths
    own = lengths[course.columns[:-1]]
    room = np.where(np.diff(course.bars) <= STEP_ON, np.maximum(np.diff(along[course.columns]), own), own)
    return np.maximum(room * running_median(np.diff(course.times) / room, CONTEXT), INSTANT)


def _hesitations(sheet: Sheet, course: Course, silences: np.ndarray) -> np.ndarray:
    """The chords that are held far longer than their printed room asks for, and that put their bar out of time.

    A stop comes all at once. After a chord that was slow too, it is a ritardando or a slower tempo.
    """
    going_on = course.ways[1:] == Way.ON
    slowness = silences / _usual_waits(sheet, course)
    slowness_before = np.append(1, np.where(going_on, slowness, 1)[:-1])
    sudden = slowness > STOP_FACTOR * np.maximum(slowness_before, 1)
    rows = np.flatnonzero(going_on & sudden & (silences > LEAST_STOP))
    entries = course.entries
    if len(entries) < 2:
        return rows
    seconds = np.diff(course.times[entries], append=course.times[-1])
    usual = running_median(seconds, BAR_CONTEXT)
    passes = entries.searchsorted(rows, "right") - 1
    bars = np.maximum(np.diff(course.bars)[rows], 1)  # with those that hold only rests
    return rows[seconds[passes] - bars * usual[passes] > LENGTHENED * silences[rows]]
