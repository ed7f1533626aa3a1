"""Bar numbers: the printed ones, and between them the count that editions make.

An upbeat is bar 0. A bar that a repeat sign, a double bar or a line break splits counts once. A second ending has the
numbers of the first. Note lengths are not read, so a bar is known to be short by the little room that it takes.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from .....models.detector.symbols import Kind
from .....models.sheet import CONFIDENT
from .bars import CLOSING, Mark
from .jumps import LONGEST_ENDING
from .printed import PrintedBar

# The share of a whole bar, by the room taken.
ROOM_POWER = 1.0
NEIGHBOURS = 8  # bars on either side that show a whole one
OWN_LINE_WEIGHT = 3  # of those in the same line, since each line is stretched by itself
UPBEAT = 0.6  # less is an upbeat
AFTER_SPLIT = 0.55  # the same, after a double bar or a repeat sign
IN_UPBEAT_PIECE = 0.72  # and there, in a piece that began with an upbeat
BEFORE_SPLIT = 1.3
HALVES = 1.15  # two bars that come to less, round a line break, are one
LEAST_HALF_COLUMNS = 6
HEAD_QUARTERS = {Kind.FILLED: 0, Kind.HALF: 2, Kind.WHOLE: 4}  # that a bar with such a head lasts at least
LONGEST_UPBEAT = 0.5  # of a bar, if it has a hollow head

# Printed numbers, in staff spaces.
NUMBER = re.compile(r"[(\[]?(\d{1,4})[)\]]?")
HIGHEST = 6  # above the top line, or below the bottom one
LINE_START = (-6, 3.5)  # where the centre of a line's number lies
AT_BARLINE = 1.5
LAST_FINGER = 5
# What a printed number scores, against the one before it.
AGREES = 1.0
NEARLY_AGREES = 0.5
DISAGREES = -0.7
MOST_MISCOUNT = 2  # bars


def read_numbers(bars: Sequence[PrintedBar], printed: dict[PrintedBar, int]) -> tuple[np.ndarray, np.ndarray]:
    """The number of each bar of one piece, and whether it is shorter than its time signature."""
    shares = _shares(bars)
    doubts = _doubts(bars, shares)
    steps = np.where(doubts < 0, 0, [1, *(bar.rested for bar in bars[:-1])])
    anchors = [(row, printed[bar]) for row, bar in enumerate(bars) if bar in printed]
    if not any(bar.stated for bar in bars):
        anchors = _consistent(anchors, steps, bars)

    returns = _ending_returns(bars, steps)
    start, number = 0, 0
    for row, printed_number in anchors:
        between = slice(start, row + 1)
        missing = printed_number - number - steps[between].sum()
        if abs(missing + returns[between].sum()) < abs(missing):
            steps[between] -= returns[between]
        _mend(steps, between, printed_number - number, doubts, bars)
        start, number = row + 1, printed_number
    if not anchors:  # programs that print numbers mostly count on through endings
        steps -= returns

    continues = steps == 0
    partial = continues | np.append(continues[1:], continues[0] and shares[-1] < 1)
    stated = [bar.stated.partial if bar.stated else guess for bar, guess in zip(bars, partial)]
    return np.cumsum(steps), np.array(stated)


def printed_numbers(bars: Sequence[PrintedBar]) -> dict[PrintedBar, int]:
    """The numbers that the file gives, or that its text has at a line's start or at a barline."""
    found = {}
    by_system = defaultdict(list)
    for bar in bars:
        by_system[bar.system].append(bar)
        if bar.stated and bar.stated.number is not None:
            found[bar] = bar.stated.number
    for system, in_line in by_system.items():
        lefts = np.array([bar.left - system.strip["left"] for bar in in_line]) * system.aspect / system.space
        words = [system.in_spaces(word) for word in system.words if NUMBER.fullmatch(word.text)]
        for word in sorted(words, key=lambda word: -abs(word.bottom)):  # the nearest is written last
            if -HIGHEST < word.bottom < 1 or 0 < word.top - system.height < HIGHEST / 2:
                number = int(word.text.strip("([])"))
                centre = (word.left + word.right) / 2
                if LINE_START[0] < centre < LINE_START[1]:
                    found[in_line[0]] = number
                elif np.abs(lefts - centre).min() < AT_BARLINE and number > LAST_FINGER:
                    found[in_line[np.abs(lefts - centre).argmin()]] = number
    return found


def _shares(bars: Sequence[PrintedBar]) -> np.ndarray:
    """Each bar's room against that of its neighbours; 1 for a bar of rests."""
    rooms = np.array([(bar.gaps**ROOM_POWER).sum() for bar in bars])
    shares = np.ones(len(bars))
    for row in np.flatnonzero(rooms).tolist():
        near = [
            other for other in range(max(row - NEIGHBOURS, 0), min(row + NEIGHBOURS + 1, len(bars))) if other != row
        ]
        weights = [
            (OWN_LINE_WEIGHT if bars[other].system is bars[row].system else 1) * (rooms[other] > 0) for other in near
        ]
        if any(weights):
            shares[row] = rooms[row] / np.median(np.repeat(rooms[near], weights))
    return shares


def _doubts(bars: Sequence[PrintedBar], shares: np.ndarray) -> np.ndarray:
    """How far each bar is from going on with the bar before it, or from being an upbeat. Below 0 it does, or is."""
    doubts = np.zeros(len(bars))
    for row, bar in enumerate(bars):
        before = bars[row - 1]
        divided = max(bar.marks[mark] for mark in (Mark.DOUBLE, Mark.HEAVY)) > CLOSING
        if bar.stated and before.stated:
            continues = bar.stated.partial and (row == 0 or (before.stated.partial and doubts[row - 1] >= 0))
            doubts[row] = -1 if continues else 1
        elif row == 0:
            doubts[row] = shares[row] - UPBEAT + _is_long(bar)
        elif bar.marks[Mark.OPEN]:
            doubts[row] = -1
        elif divided and bar.marks[Mark.SECOND_ENDING] < CONFIDENT:
            limit = IN_UPBEAT_PIECE if doubts[0] < 0 else AFTER_SPLIT
            doubts[row] = max(shares[row] - limit + _is_long(bar), shares[row - 1] - BEFORE_SPLIT)
        else:
            doubts[row] = shares[row] + shares[row - 1] - HALVES
            if not bar.opens_line or min(len(bar.gaps), len(before.gaps)) <= LEAST_HALF_COLUMNS:
                doubts[row] += HALVES
    return doubts


def _is_long(bar: PrintedBar) -> bool:
    """Whether a hollow head shows the bar to be no upbeat."""
    return HEAD_QUARTERS[Kind(bar.longest_head)] > LONGEST_UPBEAT * bar.meter.quarters


def _ending_returns(bars: Sequence[PrintedBar], steps: np.ndarray) -> np.ndarray:
    """At each second ending, the bars by which its number goes back to that of the first."""
    returns = np.zeros(len(bars), int)
    first = None
    for row, bar in enumerate(bars):
        is_second = max(bar.marks[Mark.SECOND_ENDING], bar.marks[Mark.REPEAT_END]) > CONFIDENT
        if first is not None and is_second:
            returns[row] = steps[first + 1 : row + 1].sum() * (row - first <= LONGEST_ENDING)
            first = None
        elif bar.marks[Mark.FIRST_ENDING] > CONFIDENT:
            first = row
    return returns


def _consistent(anchors: list[tuple[int, int]], steps: np.ndarray, bars: Sequence[PrintedBar]) -> list[tuple[int, int]]:
    """The rows and numbers that bear each other out. The others are fingerings, page numbers and the like."""
    rows, numbers = np.array([(-1, 0), *anchors]).T
    offsets = numbers - np.append(np.cumsum(steps), 0)[rows]
    rests = np.append(np.cumsum([0, *(not len(bar.gaps) for bar in bars[:-1])]), 0)[rows]
    scores = np.zeros(len(rows))
    origins = np.zeros(len(rows), int)
    for index in range(1, len(rows)):
        misses = offsets[index] - offsets[:index]
        nearly = (np.abs(misses) <= MOST_MISCOUNT) | ((misses > 0) & (rests[:index] < rests[index]))
        through = scores[:index] + np.select([misses == 0, nearly], [AGREES, NEARLY_AGREES], DISAGREES)
        scores[index], origins[index] = through.max(), through.argmax()
    kept = []
    index = int(scores.argmax())
    while index:
        kept.append(anchors[index - 1])
        index = int(origins[index])
    return kept[::-1]


def _mend(steps: np.ndarray, between: slice, total: int, doubts: np.ndarray, bars: Sequence[PrintedBar]) -> None:
    """Change the steps up to a printed number, where they are most doubtful, so that they come to `total`."""
    rows = np.arange(len(steps))[between]
    missing = total - steps[between].sum()
    if -MOST_MISCOUNT <= missing < 0:
        whole = rows[steps[between] == 1]
        steps[whole[doubts[whole].argsort()[:-missing]]] = 0
    elif missing > 0:
        split = rows[steps[between] == 0]
        steps[split[(-doubts[split]).argsort()[:missing]]] = 1

    missing = total - steps[between].sum()
    after_rests = [row for before, row in pairwise([rows[0] - 1, *rows]) if row and not len(bars[before].gaps)]
    if missing > 0 and after_rests:
        steps[max(after_rests, key=lambda row: bars[row - 1].right - bars[row - 1].left)] += missing
    else:  # an excerpt begins at a later bar, and elsewhere the count starts afresh
        steps[rows[0] if rows[0] == 0 and missing > MOST_MISCOUNT else rows[-1]] += missing
