"""The order of playing: where pieces begin, and where repeats, endings, da capos and codas lead."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ....models.sheet import JUMP, PIECE, JumpKind
from .bars import Mark

# The marks that stand just before each column; one past the last column stands for the end.
Marks = dict[int, defaultdict[Mark, float]]
Jump = tuple[int, int, JumpKind, float]  # the column that is left out, and the one played in its place

LEAST_KEPT, SEEN, SURE = 0.05, 0.15, 0.45
LONGEST_ENDING = 12  # in bars


def read_pieces(marks: Marks, count: int) -> np.ndarray:
    pieces = [(0, 1.0)]
    for column, here in sorted(marks.items()):
        closed = here[Mark.HEAVY] > 0.3
        final = closed and here[Mark.REPEAT_END] < SEEN and here[Mark.REPEAT_START] < SEEN
        signs = (here[Mark.OPENING_METER] > 0.3) + (here[Mark.INDENT] > 0)
        if 0 < column < count and (signs + closed >= 2):
            pieces.append((column, min(0.3 * (signs + closed + final), 1.0)))
    return np.array(pieces, PIECE)


def read_jumps(marks: Marks, pieces: np.ndarray, count: int) -> np.ndarray:
    best: dict[tuple[int, int], tuple[float, JumpKind]] = {}
    columns, starts = sorted(marks), [int(start) for start in pieces["column"]]

    def between(first: int, last: int) -> Marks:
        return {column: marks[column] for column in columns[bisect_left(columns, first) : bisect_right(columns, last)]}

    for index, (start, end) in enumerate(zip(starts, [*starts[1:], count])):
        before = starts[max(index - 1, 0)]
        returns = _returns(between(before, end), before, start, end)
        for place, target, kind, confidence in (*_repeats(between(start, end), start), *returns):
            if place > 0 and place != target < count and confidence > best.get((place - 1, target), (LEAST_KEPT,))[0]:
                best[place - 1, target] = (confidence, kind)
    return np.array([(*ends, kind, confidence) for ends, (confidence, kind) in sorted(best.items())], JUMP)


def _repeats(marks: Marks, start: int) -> Iterator[Jump]:
    columns = list(marks)
    for index, end in enumerate(columns):
        endings = columns[max(index - LONGEST_ENDING, 0) : index]
        first = max(endings, key=lambda column: marks[column][Mark.FIRST_ENDING], default=start)
        has_first = first > start and marks[first][Mark.FIRST_ENDING] > SEEN
        has_first &= not any(marks[c][Mark.REPEAT_END] > SURE for c in endings if c > first)
        second = marks[end][Mark.SECOND_ENDING]
        confidence = max(marks[end][Mark.REPEAT_END], 0.6 * second * has_first)
        if confidence < SEEN or end == start:
            continue
        left = confidence  # shared out among the places it could go back to, nearest first
        for column in columns[:index][::-1]:
            here = defaultdict(float, {mark: chance for mark, chance in marks[column].items() if chance > 0.25})
            hint = max(here[Mark.REPEAT_START], 0.8 * here[Mark.REPEAT_END], 0.3 * here[Mark.HEAVY])
            chance = 1.0 if column == start else min(max(1.5 * hint, 0.1 * here[Mark.DOUBLE]), 1.0)
            yield end, column, JumpKind.REPEAT, left * chance
            left *= 1 - chance
            if left < LEAST_KEPT:
                break
        if has_first:
            yield first, end, JumpKind.ENDING, max(marks[first][Mark.FIRST_ENDING], second)
        elif second > SEEN:  # the first ending's number was not read, so its length is a guess
            for column, share in zip(endings[:0:-1], (0.6, 0.3, 0.2, 0.2)):
                yield column, end, JumpKind.ENDING, share * second


def _returns(marks: Marks, before: int, start: int, end: int) -> Iterator[Jump]:
    """Da capo and dal segno. A trio is printed like a new piece, so they may lead into the piece before."""

    def having(mark: Mark, first: int, last: int) -> list[int]:
        return [column for column, here in marks.items() if first <= column <= last and here[mark] > 0.25]

    for place in sorted({*having(Mark.DA_CAPO, start + 1, end), *having(Mark.DAL_SEGNO, start + 1, end)}):
        confidence = max(marks[place][Mark.DA_CAPO], marks[place][Mark.DAL_SEGNO])
        segnos = having(Mark.SEGNO, before, place - 1)
        if segnos and marks[place][Mark.DAL_SEGNO] > 0.25:
            targets, kind = {segnos[-1]: confidence}, JumpKind.DAL_SEGNO
        elif having(Mark.FINE, start + 1, place - 1):
            targets, kind = {start: confidence}, JumpKind.DA_CAPO
        else:
            targets, kind = {before: 0.8 * confidence, start: 0.6 * confidence}, JumpKind.DA_CAPO
        yield from ((place, target, kind, chance) for target, chance in targets.items())
        first = min(targets) + 1
        for fine in having(Mark.FINE, first, place - 1):
            yield fine, place, JumpKind.FINE, marks[fine][Mark.FINE]
        for sign in having(Mark.CODA, first, place - 1):
            yield sign, [*having(Mark.CODA, place, end), place][0], JumpKind.CODA, marks[sign][Mark.CODA]
