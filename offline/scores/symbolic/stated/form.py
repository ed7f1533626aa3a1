"""A score's pieces, upbeats and order of playing, from what its bars state."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby, pairwise

import numpy as np

from .....models.sheet import JUMP, JumpKind, Table
from ....omr.interpretation.directions import MIDDLE_PART, NUMBERED, VARIATION
from .written import ZERO, Sign, WrittenBar

CLOSING = {Sign.DOUBLE, Sign.FINAL, Sign.REPEAT_END}
ROUNDING = Fraction(1, 50)  # quarter notes, which tuplets can lose
IMPLIED = 0.3  # the confidence in a jump that the score leaves open

Jump = tuple[int, int, JumpKind, float]  # a row of a JUMP table


def headings(bars: list[WrittenBar]) -> dict[int, str]:
    """Of the bars that begin a piece, by row. A heading may be empty."""
    found = {}
    last_number = 0
    for row, bar in enumerate(bars):
        restarts = bar.number is not None and bar.number <= 1 < last_number
        begins = not row or bar.heading is not None or restarts or _opens(bars[row - 1], bar)
        names = [words for words in bar.words if VARIATION.match(words) or (begins and NUMBERED.match(words))]
        if begins or names:
            found[row] = bar.heading or next(iter(names), "")
        last_number = last_number if bar.number is None else bar.number
    return found


def _opens(before: WrittenBar, bar: WrittenBar) -> bool:
    """Whether the signatures stated after a barline begin a piece. A song may change its time after a repeat."""
    return bar.states_meter and (bar.states_key if Sign.REPEAT_END in before.signs else Sign.FINAL in before.signs)


def is_short(bar: WrittenBar) -> bool:
    return bar.length < bar.full - ROUNDING


def lacking(bars: list[WrittenBar]) -> list[Fraction]:
    """How much of its time signature has gone by as each bar starts: it may be an upbeat, or the rest of a bar."""
    firsts = headings(bars)
    gone: list[Fraction] = []
    before_endings = 0
    for row, bar in enumerate(bars):
        before = row - 1
        if bar.ending and row and bars[before].ending != bar.ending:
            before_endings = before = before_endings if bars[before].ending else before
        filled = gone[before] + bars[before].length if row else ZERO
        following = bars[row + 1].length if row + 1 < len(bars) else ZERO
        if not is_short(bar):
            gone.append(ZERO)
        elif row and row not in firsts and filled + bar.length <= bar.full + ROUNDING and is_short(bars[before]):
            gone.append(filled)
        elif following and (not row or _is_upbeat(bars[row - 1], bar, following, is_first=row in firsts)):
            gone.append(bar.full - bar.length)
        else:
            gone.append(ZERO)
    return gone


def _is_upbeat(before: WrittenBar, bar: WrittenBar, following: Fraction, *, is_first: bool) -> bool:
    """A short bar that opens a section, and that the next bar does not fill up."""
    opens = is_first or bool(before.signs & CLOSING) or Sign.REPEAT_START in bar.signs
    closes = bool(bar.ending or bar.signs & {Sign.FINAL, Sign.REPEAT_END})
    return opens and not closes and bar.length + following > bar.full


def read_jumps(bars: list[WrittenBar]) -> Table:
    """A JUMP table of bars. A jump from Fine to the end of the score has `len(bars)` as its target."""
    pieces = headings(bars)
    surest: dict[tuple[int, int], Jump] = {}
    jumps = [*_repeats(bars, pieces), *_endings(bars), *_returns(bars, pieces)]
    for jump in sorted(jumps, key=lambda jump: -jump[-1]):
        if jump[1] != jump[0] + 1:
            surest.setdefault(jump[:2], jump)
    return np.array(sorted(surest.values()), JUMP)


def _repeats(bars: list[WrittenBar], pieces: dict[int, str]) -> Iterator[Jump]:
    """With no sign to go back to, a repeat starts after the last one and its endings, or with its piece."""
    start = 0
    is_signed = has_ended = False
    for row, bar in enumerate(bars):
        follows = has_ended and min(bar.ending, default=1) == 1
        is_upbeat_before = start == row - 1 and is_short(bars[start])  # a heading may stand over the first whole bar
        if Sign.REPEAT_START in bar.signs or follows or (row in pieces and not is_signed and not is_upbeat_before):
            start, is_signed, has_ended = row, Sign.REPEAT_START in bar.signs, False
        if Sign.REPEAT_END in bar.signs:
            yield row, start, JumpKind.REPEAT, 1.0
            has_ended = True


def _endings(bars: list[WrittenBar]) -> Iterator[Jump]:
    """From before a first ending to what follows each ending that goes back. Some brackets stop short of the sign."""
    brackets = [(ending, next(rows)) for ending, rows in groupby(range(len(bars)), lambda row: bars[row].ending)]
    firsts = [row for ending, row in brackets if 1 in ending]
    for first, end in pairwise([*firsts, len(bars)]):
        later = [row for ending, row in brackets if ending and first < row < end]
        after = [row + 1 for row in range(first, end) if Sign.REPEAT_END in bars[row].signs]
        for target in later or after[:1]:
            if first and target < len(bars):
                yield first - 1, target, JumpKind.ENDING, 1.0


def _returns(bars: list[WrittenBar], pieces: dict[int, str]) -> Iterator[Jump]:
    """Da capo and dal segno, with their Fine and coda. A trio may be numbered like a piece, and lead into the last."""

    def having(signs: set[Sign], rows: range) -> list[int]:
        return [row for row in rows if bars[row].signs & signs]

    for row in having({Sign.DA_CAPO, Sign.DAL_SEGNO}, range(len(bars))):
        *earlier, own = [first for first in pieces if first <= row]
        stands_alone = not earlier or (pieces[own] and not MIDDLE_PART.search(pieces[own]))
        before = own if stands_alone else earlier[-1]
        segnos = having({Sign.SEGNO}, range(before, row + 1))
        kind = JumpKind.DAL_SEGNO if segnos and Sign.DAL_SEGNO in bars[row].signs else JumpKind.DA_CAPO
        if kind == JumpKind.DAL_SEGNO:
            target = segnos[-1]
        elif having({Sign.FINE, Sign.TO_CODA}, range(own, row)):
            target = own
        else:
            target = before
            yield row, own, kind, IMPLIED
        yield row, target, kind, 1.0

        again = range(target, row)
        exits = having({Sign.TO_CODA}, again) or [sign - 1 for sign in having({Sign.CODA}, range(target + 1, row + 1))]
        end = min((first for first in pieces if first > row + 1), default=len(bars))
        coda = min(having({Sign.CODA}, range(row + 1, end)), default=row + 1)
        yield from ((source, coda, JumpKind.CODA, 1.0) for source in exits if coda < len(bars))
        fines = having({Sign.FINE}, again)
        yield from ((source, row + 1, JumpKind.FINE, 1.0) for source in fines)
        if not fines and not exits:  # it may end with any section
            yield from ((source, row + 1, JumpKind.FINE, IMPLIED) for source in having(CLOSING, again))
