"""A position and the time go in, a view comes out."""

from collections import deque

import numpy as np

from ..models.sheet import Sheet
from .dtw.jumps import is_due
from .layout.view import Layout, Screen, View
from .position import Position, State

LEAD = 4.0  # seconds for which a line is on screen before it is played
LEAST_LEAD, MOST_LEAD = 0.6, 2.0  # in lines
LINGER = 0.4  # of a line, for which what was just played or could have been jumped to stays
PACE_SECONDS = 8.0
HAND_TURN_SECONDS = 4.0  # for which nothing undoes a turn by hand
LONGEST_LOOP = 4  # in lines
LIKELY_JUMP = 0.25


class Turner:
    """Decides what is on screen. It replaces only what is finished, and holds still when unsure."""

    def __init__(self, sheet: Sheet, screen: Screen | None = None) -> None:
        self.screen = screen or Screen(sheet)
        self._strip_of: list[int] = sheet.columns["strip"].tolist()
        self._along = sheet.along()
        self.revise(sheet)
        self._layout, self.view = self.screen.open_at(self.screen.leaf_of[self._strip_of[0]] if self._strip_of else 0)
        self._last: Position | None = None
        self._trail: deque[tuple[float, float]] = deque()  # recent times and places, for the pace
        self._loop, self._tried = range(0), ()
        self._turned_by_hand: float | None = None

    def revise(self, sheet: Sheet) -> None:
        """Take other jumps, on the same pages. The view stays."""
        self._jumps = sheet.jumps[sheet.jumps["confidence"] >= LIKELY_JUMP]
        self._jump_places = self._along[self._jumps["source"]]

    def update(self, position: Position, time: float) -> View:
        if self._turned_by_hand is not None and time < self._turned_by_hand + HAND_TURN_SECONDS:
            return self.view
        if position is self._last:
            return self.view
        self._last, strip = position, self._strip_of[position.column]
        if position.state != State.FOLLOWING or not (position.settled or strip in self._layout):
            return self.view
        if self._turned_by_hand is not None and 0 < min(self._layout, default=-1) - strip <= 2:
            return self.view  # the player turned early, and is finishing the page from memory
        self._turned_by_hand = None
        self._track(float(self._along[position.column]), time)
        self._turn(position, strip)
        return self.view

    def turn_by_hand(self, direction: int, time: float) -> range:
        """Turn forward (1) or back (-1). Returns the columns now on screen."""
        return self._show(*self.screen.turned(self.view, direction), time)

    def open_at(self, leaf: int, time: float) -> range:
        return self._show(*self.screen.open_at(leaf), time)

    def go_along(self, leaf: int, columns: range, time: float) -> None:
        """Another screen was turned by hand to this leaf and these columns. Turn too, unless their start shows."""
        if self.shows(columns.start) if columns else leaf in self.leaves():
            return
        self.open_at(leaf, time)
        if columns and not self.shows(columns.start):
            self.bring_into_view(columns.start)
            self._turned_by_hand = time

    def leaves(self) -> list[int]:
        """Those on screen, wholly or in part."""
        return [self.screen.leaf_showing(band) for band in self.view]

    def shows(self, column: int) -> bool:
        return self._strip_of[column] in self._layout

    def bring_into_view(self, column: int) -> None:
        """The player has said where they are."""
        self._turned_by_hand = None
        if (strip := self._strip_of[column]) not in self._layout:
            self._layout = self.screen.arrange({}, [strip], [])
            self.view = self.screen.bands(self._layout)

    def _show(self, layout: Layout, view: View, time: float) -> range:
        self._layout, self.view = layout, view
        self._turned_by_hand, self._loop = time, range(0)
        return range(*np.searchsorted(self._strip_of, [min(layout, default=0), max(layout, default=-1) + 1]))

    def _track(self, place: float, time: float) -> None:
        last = self._trail[-1][1] if self._trail else place
        if -LONGEST_LOOP < place - last < -0.15:
            self._loop = range(int(place), int(last) + 1)
        elif not self._loop.start <= place < self._loop.stop + LINGER:
            self._loop = range(0)
        if not -0.15 < place - last < 0.6:
            self._trail = deque((moment, spot + place - last) for moment, spot in self._trail)
        self._trail.append((time, place))
        while self._trail[0][0] < time - PACE_SECONDS and len(self._trail) > 2:
            self._trail.popleft()

    def _turn(self, position: Position, strip: int) -> None:
        (then, before), (now, place) = self._trail[0], self._trail[-1]
        lead = min(max(LEAD * (place - before) / max(now - then, 1.0), LEAST_LEAD), MOST_LEAD)
        # The last notes of a line can be long, or followed by rests.
        lead = max(lead, min(float(self._along[min(position.column + 3, len(self._along) - 1)]) - place, MOST_LEAD))
        needed = self._ahead(position, place, place + lead)
        hidden = any(later not in self._layout for later in self.screen.upcoming(strip))
        missing = any(wanted not in self._layout for wanted in needed)
        if not missing and not hidden:
            return
        just_played = [strip - 1] if missing or place - strip < LINGER else []
        spared = [*self._ahead(position, place - LINGER, place + lead + 1), *self._loop, *just_played]
        if (self._layout, needed, spared) == self._tried:
            return
        self._tried = (self._layout, needed, spared)
        layout = self.screen.arrange(self._layout, needed, spared)
        gained = layout.keys() - self._layout.keys()
        if gained & set(needed) or (gained and all(later in layout for later in self.screen.upcoming(strip))):
            self._layout, self.view = layout, self.screen.bands(layout)

    def _ahead(self, position: Position, start: float, end: float) -> list[int]:
        """The strips that may be played between two places, most urgent first."""
        strip, last = self._strip_of[position.column], self._strip_of[-1]
        distances = {other: abs(other - strip) - 0.5 for other in range(max(int(start), 0), min(int(end), last) + 1)}
        first, stop = np.searchsorted(self._jump_places, [start, end])
        for jump, source in zip(self._jumps[first:stop], self._jump_places[first:stop]):
            if is_due(jump, position.repeated, position.returned):
                target = float(self._along[jump["target"]])
                for other in range(int(target), min(int(target + min(end - source, 0.4)), last) + 1):
                    distances.setdefault(
                        other, int(source) - strip + other - int(target) + 0.7 - jump["confidence"] / 2
                    )
        return sorted(distances, key=lambda other: -1 if other == strip else distances[other])
