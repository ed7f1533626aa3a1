"""The order of playing: where repeats, endings, da capos and codas lead."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .....models.sheet import JUMP, JumpKind, Table
from ..directions import MIDDLE_PART
from .bars import Mark, Marks, closing_of

# The marks that stand just before each column; one past the last column stands for the end.
ColumnMarks = dict[int, Marks]

# Levels of confidence in a mark or a jump.
LEAST_KEPT = 0.05
SEEN = 0.15
CLEAR = 0.25
SURE = 0.45

LONGEST_ENDING = 12  # in bars
SHORTEST_RETURN = 4  # bars that a da capo or a dal segno goes back; over fewer, it is some other word
ENDINGS_IMPLY_REPEAT = 0.6  # of the confidence in the second ending
ENDING_LENGTHS = (0.6, 0.3, 0.2, 0.2)  # the confidence that a first ending lasts one bar, two bars, and so on

# How strongly each mark suggests that a repeat goes back to it.
BACK_TO_REPEAT_END = 0.8
BACK_TO_HEAVY = 0.3
HINT_GAIN = 1.5  # on those two, and on a repeat's start
BACK_TO_DOUBLE = 0.1

# The share of its confidence that a da capo with no Fine gives to each start.
TO_PIECE_BEFORE = 0.8
TO_OWN_PIECE = 0.6


class Jump(NamedTuple):
    instead_of: int  # the column that is left out
    target: int  # the one played in its stead
    kind: JumpKind
    confidence: float


def read_jumps(marks: ColumnMarks, pieces: Table, count: int) -> Table:
    """The JUMP table of a score with `count` columns. Of the jumps between two columns, the surest is kept.

    A jump to the end of the score has `count` as its target.
    """
    best: dict[tuple[int, int], Jump] = {}
    for jump in _candidates(marks, pieces, count):
        leads_elsewhere = jump.instead_of > 0 and jump.target != jump.instead_of
        ends = (jump.instead_of - 1, jump.target)
        to_beat = best[ends].confidence if ends in best else LEAST_KEPT
        if leads_elsewhere and jump.confidence > to_beat:
            best[ends] = jump
    rows = [(source, target, jump.kind, jump.confidence) for (source, target), jump in sorted(best.items())]
    return np.array(rows, JUMP)


def _candidates(marks: ColumnMarks, pieces: Table, count: int) -> Iterator[Jump]:
    columns = sorted(marks)
    starts = pieces["column"].tolist()

    def between(first: int, last: int) -> ColumnMarks:
        return {column: marks[column] for column in columns[bisect_left(columns, first) : bisect_right(columns, last)]}

    for index, (start, end) in enumerate(pairwise([*starts, count])):
        title = str(pieces["title"][index])
        stands_alone = not index or (title and not MIDDLE_PART.search(title))
        start_before = start if stands_alone else starts[index - 1]
        yield from _repeats(between(start, end), start)
        yield from _returns(between(start_before, end), start_before, start, end)


def _repeats(marks: ColumnMarks, start: int) -> Iterator[Jump]:
    """The repeats and endings of the piece that begins at `start`."""
    columns = list(marks)
    for index, end in enumerate(columns):
        bars_before = columns[max(index - LONGEST_ENDING, 0) : index]
        first_ending = _first_ending(marks, bars_before, start)
        second_ending = marks[end][Mark.SECOND_ENDING]
        confidence = marks[end][Mark.REPEAT_END]
        if first_ending is not None and closing_of(marks[end]) > SEEN:
            confidence = max(confidence, ENDINGS_IMPLY_REPEAT * second_ending)
        if confidence < SEEN or end == start:
            continue

        unshared = confidence  # shared out among the columns that it could go back to, nearest first
        for column in reversed(columns[:index]):
            chance = 1.0 if column == start else _chance_of_repeat_start(marks[column])
            yield Jump(end, column, JumpKind.REPEAT, unshared * chance)
            unshared *= 1 - chance
            if unshared < LEAST_KEPT:
                break

        if first_ending is not None:
            yield Jump(first_ending, end, JumpKind.ENDING, max(marks[first_ending][Mark.FIRST_ENDING], second_ending))
        elif second_ending > SEEN and end != columns[-1]:  # the first ending was not read, so its length is a guess
            for column, share in zip(reversed(bars_before[1:]), ENDING_LENGTHS):
                yield Jump(column, end, JumpKind.ENDING, share * second_ending)


def _first_ending(marks: ColumnMarks, bars: list[int], start: int) -> int | None:
    """The one of `bars` that opens a first ending, if no repeat sign closes it within them."""
    first = max(bars, key=lambda column: marks[column][Mark.FIRST_ENDING], default=start)
    is_seen = first > start and marks[first][Mark.FIRST_ENDING] > SEEN
    is_closed = any(marks[column][Mark.REPEAT_END] > SURE for column in bars if column > first)
    return first if is_seen and not is_closed else None


def _chance_of_repeat_start(marks: Marks) -> float:
    clear = defaultdict(float, {mark: confidence for mark, confidence in marks.items() if confidence > CLEAR})
    hint = max(clear[Mark.REPEAT_START], BACK_TO_REPEAT_END * clear[Mark.REPEAT_END], BACK_TO_HEAVY * clear[Mark.HEAVY])
    return min(max(HINT_GAIN * hint, BACK_TO_DOUBLE * clear[Mark.DOUBLE]), 1.0)


def _returns(marks: ColumnMarks, start_before: int, start: int, end: int) -> Iterator[Jump]:
    """Da capo and dal segno. A trio is printed like a new piece, so they may lead into the piece before."""

    def having(mark: Mark, first: int, last: int) -> list[int]:
        return [column for column, here in marks.items() if first <= column <= last and here[mark] > CLEAR]

    for column in sorted({*having(Mark.DA_CAPO, start + 1, end), *having(Mark.DAL_SEGNO, start + 1, end)}):
        confidence = max(marks[column][Mark.DA_CAPO], marks[column][Mark.DAL_SEGNO])
        segnos = having(Mark.SEGNO, start_before, column - 1)
        kind = JumpKind.DA_CAPO
        if segnos and marks[column][Mark.DAL_SEGNO] > CLEAR:
            kind = JumpKind.DAL_SEGNO
            targets = {segnos[-1]: confidence}
        elif having(Mark.FINE, start + 1, column - 1) or start == start_before:
            targets = {start: confidence}
        else:
            targets = {start_before: TO_PIECE_BEFORE * confidence, start: TO_OWN_PIECE * confidence}
        if sum(max(targets) <= other < column for other in marks) < SHORTEST_RETURN:
            continue
        for target, chance in targets.items():
            yield Jump(column, target, kind, chance)

        first = min(targets) + 1
        for fine in having(Mark.FINE, first, column - 1):
            yield Jump(fine, column, JumpKind.FINE, marks[fine][Mark.FINE])
        coda = min(having(Mark.CODA, column, end), default=column)
        for sign in having(Mark.CODA, first, column - 1):
            yield Jump(sign, coda, JumpKind.CODA, marks[sign][Mark.CODA])
