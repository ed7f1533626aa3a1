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
from .jumps import LONGEST_ENDING, SEEN
from .printed import PrintedBar

# The share of a whole bar, by the room taken.
NEIGHBOURS = 8  # bars on either side that show a whole one
OWN_LINE_WEIGHT = 3  # of those in the same line, since each line is stretched by itself
UPBEAT = 0.6  # less is an upbeat
SHORT = 0.75  # the same, where a split bar bears it out; and the most for such a bar's second part
# Two bars that come to less are the parts of one: round a double bar or a repeat sign,
PARTS = 1.1
PARTS_AFTER_UPBEAT = 1.45  # there, in a piece that began with an upbeat,
HALVES = 1.15  # and round a line break
LEAST_HALF_COLUMNS = 6
HOLLOW = {Kind.FILLED: 0, Kind.HALF: 0.35, Kind.WHOLE: 1}  # how much longer than it looks a bar with such a head is
ENDINGS_SEEN = 0.4  # the confidence in a first and a second ending together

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
    rooms = np.array([bar.gaps.sum() for bar in bars])
    shares = np.ones(len(bars))
    for row in np.flatnonzero(rooms).tolist():
        around = range(max(row - NEIGHBOURS, 0), min(row + NEIGHBOURS + 1, len(bars)))
        if near := [other for other in around if other != row and rooms[other] > 0]:
            weights = [OWN_LINE_WEIGHT if bars[other].system is bars[row].system else 1 for other in near]
            shares[row] = rooms[row] / np.median(np.repeat(rooms[near], weights))
    return shares


def _doubts(bars: Sequence[PrintedBar], shares: np.ndarray) -> np.ndarray:
    """How far each bar is from going on with the bar before it, or from being an upbeat. Below 0 it does, or is."""
    if all(bar.stated for bar in bars):
        return _stated_doubts([bool(bar.stated and bar.stated.partial) for bar in bars])
    lengths = shares + [HOLLOW[Kind(bar.longest_head)] for bar in bars]
    pairs = shares + np.roll(shares, 1)
    divided = np.array([row > 0 and _is_divided(bar) for row, bar in enumerate(bars)])
    has_split = (divided & (lengths < SHORT) & (pairs < PARTS)).any()
    upbeat = lengths[0] - (SHORT if has_split else UPBEAT)

    doubts = pairs.copy()
    doubts[divided] = np.maximum(lengths - SHORT, pairs - (PARTS_AFTER_UPBEAT if upbeat < 0 else PARTS))[divided]
    for row, (before, bar) in enumerate(pairwise(bars), 1):
        if bar.marks[Mark.OPEN]:
            doubts[row] = -1
        elif bar.opens_line and not divided[row] and min(len(bar.gaps), len(before.gaps)) > LEAST_HALF_COLUMNS:
            doubts[row] -= HALVES
    doubts[0] = upbeat
    return doubts


def _stated_doubts(partial: list[bool]) -> np.ndarray:
    """Of two short bars in a row, the second goes on with the first."""
    continues = [partial[0]]
    for before, own in pairwise(partial):
        continues.append(own and before and not continues[-1])
    return np.where(continues, -1.0, 1.0)


def _is_divided(bar: PrintedBar) -> bool:
    """Whether it follows a barline that may stand in mid-bar."""
    return bar.divided > CLOSING and bar.marks[Mark.SECOND_ENDING] < CONFIDENT


def _ending_returns(bars: Sequence[PrintedBar], steps: np.ndarray) -> np.ndarray:
    """At each second ending, the bars by which its number goes back to that of the first."""
    returns = np.zeros(len(bars), int)
    closed = 0  # the row after the last repeat sign
    for row, bar in enumerate(bars):
        if max(bar.marks[Mark.SECOND_ENDING], bar.marks[Mark.REPEAT_END]) < CONFIDENT or bar.divided < SEEN:
            continue
        rows = range(max(row - LONGEST_ENDING, closed + 1), row)
        first = max(rows, key=lambda other: bars[other].marks[Mark.FIRST_ENDING], default=row)
        seen = bars[first].marks[Mark.FIRST_ENDING]
        if rows and seen + bar.marks[Mark.SECOND_ENDING] > ENDINGS_SEEN:
            first = first if seen > SEEN else row - 1  # most first endings last one bar
            returns[row] = steps[first + 1 : row + 1].sum()
        closed = row
    return returns


def _consistent(anchors: list[tuple[int, int]], steps: np.ndarray, bars: Sequence[PrintedBar]) -> list[tuple[int, int]]:
    """The rows and numbers that bear each other out. The others are fingerings, page numbers and the like."""
    rows, numbers = np.array([(-1, 0), *anchors]).T  # a Viterbi search for the best chain, from a bar 0 before them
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
    elif rows[0] == 0 and missing > MOST_MISCOUNT:  # an excerpt begins at a later bar
        steps[0] += missing
    else:  # the count starts afresh
        steps[rows[-1]] += missing
