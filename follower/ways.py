"""Where the music can go from a position, and which way is the likelier."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ..models.sheet import CONFIDENT, JumpKind, Record, Sheet
from .dtw.jumps import is_due
from .growth import Moved
from .layout.view import Need
from .position import Position
from .unread import after_unread

LIKELY_JUMP = 0.25  # the confidence from which a jump that was read is prepared for
NEAR_JUMP = 0.4  # lines from a jump's ends, within which the player is still taken to be at them


class Ways:
    """At each written jump it expects what the player did there last time, and else what the score asks for."""

    def __init__(self, sheet: Sheet) -> None:
        self.along: list[float] = sheet.along().tolist()
        self._ends = _ends(sheet)
        self.revise(sheet)

    def revise(self, sheet: Sheet) -> None:
        """Take other jumps, on the same pages."""
        self._jumps_from: dict[int, list[Record]] = defaultdict(list)
        for jump in sheet.jumps[sheet.jumps["confidence"] >= LIKELY_JUMP]:
            self._jumps_from[int(jump["source"])].append(jump)
        self._sources = sorted({*self._jumps_from, *self._ends})
        self._source_along = [self.along[source] for source in self._sources]
        self._taken: dict[tuple[int, int, bool], bool] = {}  # by source, target, and whether it was due

    def learn_from(self, other: "Ways", moved: Moved) -> None:
        """What the player did at the jumps of an earlier Sheet of these pages."""
        self._taken = {
            (int(moved.columns[source]), int(moved.columns[target]), due): taken
            for (source, target, due), taken in other._taken.items()
        }

    def ahead(self, position: Position, reach: float) -> list[Need]:
        """The lines within `reach` lines of playing, once each: the likelier way in order, then the others."""
        start = Need(int(self.along[position.column]), position.column)
        needs: dict[int, Need] = {}
        found = self._walk(position, start, reach, passed=())
        for need in sorted(found, key=lambda need: (not need.likely, need.distance)):
            needs.setdefault(need.strip, need)
        return list(needs.values())

    def learn(self, before: Position, after: Position) -> bool:
        """Note which jumps the player took or left out between two positions. Returns whether they took one."""
        old = self.along[before.column]
        new = self.along[after.column]
        jumped = False
        first = bisect_left(self._source_along, old - NEAR_JUMP)
        last = bisect_left(self._source_along, old + NEAR_JUMP)
        for source in self._sources[first:last]:
            for jump in self._jumps_from[source]:
                from_target = abs(new - self.along[jump["target"]])
                if from_target < min(NEAR_JUMP, abs(new - old) / 2):
                    self._taken[_occasion(jump, before)] = True
                    jumped = True
                elif 0 < new - self.along[source] - NEAR_JUMP < NEAR_JUMP:
                    self._taken[_occasion(jump, before)] = False
        return jumped

    def _walk(self, position: Position, start: Need, reach: float, passed: tuple[int, ...]) -> Iterator[Need]:
        """The lines up to the next jump, and those of each way from there. `passed` are the jumps' sources so far."""
        origin = self.along[start.column] - start.distance
        source = self._sources[bisect_left(self._sources, start.column)]
        distance = self.along[source] - origin
        yield start
        for strip in range(start.strip + 1, int(origin + min(distance, reach)) + 1):
            yield Need(strip, bisect_left(self.along, strip), strip - origin, start.likely, start.jump)
        if distance > reach or source in passed:
            return
        ways = self._ways_from(source, position)
        # A first ending's repeat is prepared along with the way that skips it, so that the screen changes once.
        ending = max((self.along[column] for column, kind in ways[1:] if kind == JumpKind.ENDING), default=0.0)
        further = ending - self.along[source] if 0 < ending - self.along[source] < 1 else 0.0
        for rank, (column, kind) in enumerate(ways):
            likely = start.likely and rank == 0
            if start.likely or rank == 0:
                jump = start.jump if kind is None and rank == 0 else kind
                onward = Need(int(self.along[column]), column, distance, likely, jump)
                yield from self._walk(position, onward, reach + further * likely, (*passed, source))

    def _ways_from(self, source: int, position: Position) -> list[tuple[int, JumpKind | None]]:
        """The column that each way leads to, and its jump if it has one. The likeliest is first."""
        expected: list[tuple[int, JumpKind | None]] = []
        possible: list[tuple[int, JumpKind | None]] = []
        for jump in sorted(self._jumps_from.get(source, ()), key=_precedence):
            way = (int(jump["target"]), JumpKind(jump["kind"]))
            if self._is_expected(jump, position):
                expected.append(way)
            elif _is_possible(jump, position):
                possible.append(way)
        going_on = [] if source in self._ends else [(source + 1, None)]
        return [*expected[:1], *going_on, *expected[1:], *possible]

    def _is_expected(self, jump: Record, position: Position) -> bool:
        if jump["kind"] == JumpKind.LOOP:
            return True
        if jump["kind"] == JumpKind.ENDING and (repeats := self._repeats_under(jump)):
            return not any(self._is_expected(repeat, position) for repeat in repeats)
        left_out = jump["kind"] == JumpKind.REPEAT and position.returned  # by custom, after a da capo
        asked_for = is_due(jump, position.repeated, position.returned) and not left_out
        return self._taken.get(_occasion(jump, position), asked_for and jump["confidence"] >= CONFIDENT)

    def _repeats_under(self, ending: Record) -> list[Record]:
        """Those that close a first ending."""
        first = bisect_left(self._sources, ending["source"])
        last = bisect_left(self._sources, ending["target"])
        jumps = (jump for source in self._sources[first:last] for jump in self._jumps_from[source])
        return [jump for jump in jumps if jump["kind"] == JumpKind.REPEAT]


def _ends(sheet: Sheet) -> set[int]:
    """The columns from which the next is not played: the last of the book, of a duet's Secondo, or before a gap."""
    facing = sheet.bars["facing"][sheet.columns["bar"]]
    secondo = np.flatnonzero((facing[:-1] > 0) & (facing[1:] < 0))
    return {*secondo.tolist(), *(column - 1 for column in (*after_unread(sheet), len(facing)) if column)}


def _precedence(jump: Record) -> tuple[bool, bool, float]:
    """A loop comes before all that is written, and a repeat before a da capo at the same bar line."""
    return jump["kind"] != JumpKind.LOOP, jump["kind"] != JumpKind.REPEAT, -jump["confidence"]


def _occasion(jump: Record, position: Position) -> tuple[int, int, bool]:
    return int(jump["source"]), int(jump["target"]), bool(is_due(jump, position.repeated, position.returned))


def _is_possible(jump: Record, position: Position) -> bool:
    """Any jump back may be practised once more."""
    if jump["target"] <= jump["source"]:
        return True
    return jump["confidence"] >= CONFIDENT and is_due(jump, position.repeated, position.returned)
