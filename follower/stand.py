"""The follower and the turner together: what the window, a headless replay and the tests all drive."""

from collections.abc import Iterator
from typing import Any

from ..models.performance import Note, Performance
from ..models.sheet import Sheet
from .layout.view import Screen, View
from .position import Follower, Position
from .turner import Turner

Point = dict[str, Any]


class Stand:
    """A music stand with no clock. Its `position` and `view` answer the notes and the times that it is given.

    The default screen is one page high. `within` holds following to some columns.
    """

    def __init__(self, sheet: Sheet, screen: Screen | None = None, within: range | None = None) -> None:
        self.sheet = sheet
        self._follower = Follower(sheet, within=within) if len(sheet.columns) else None
        self.screen = screen or Screen(sheet)
        self._turner = Turner(sheet, self.screen)
        self._reported: tuple | None = None

    @property
    def position(self) -> Position:
        return self._follower.position if self._follower else Position(0)

    @property
    def view(self) -> View:
        return self._turner.view

    def hear(self, note: Note, time: float | None = None) -> None:
        """`time` is the present, where that is later than the note: a transcriber reports late."""
        if self._follower:
            self._follower.hear(note)
        self.wait(note.time if time is None else time)

    def wait(self, time: float) -> None:
        """Time has passed with no new note."""
        if self._follower:
            self._turner.update(self.position, time)

    def turn(self, direction: int, time: float) -> None:
        """The player turns forward (1) or back (-1) by hand."""
        self._look_at(self._turner.turn_by_hand(direction, time))

    def open_at(self, leaf: int, time: float) -> None:
        self._look_at(self._turner.open_at(leaf, time))

    def move_to(self, column: int) -> None:
        """The player points at where they are."""
        if self._follower:
            self._follower.move_to(column)
            self._turner.bring_into_view(column)

    def change_screen(self, screen: Screen) -> None:
        """Keep the place, and the line being played on screen."""
        old = self._turner
        self.screen, self._turner = screen, Turner(self.sheet, screen)
        self._turner.open_at(min(map(screen.leaf_showing, old.view)), -float("inf"))
        if self._follower and old.shows(self.position.column):
            self._turner.bring_into_view(self.position.column)

    def news(self, time: float) -> Point | None:
        """A point of the trace, if the cursor, the state or the view has changed since the last one."""
        position = self.position
        now = (position.column, position.state, position.confidence > 0, self.view)
        if now == self._reported or not self._follower:
            return None
        self._reported = now
        return {
            "time": time,
            **self.sheet.point(position.column),
            "state": str(position.state),
            "confidence": round(position.confidence, 3),
            "visible": [{name: round(value, 5) for name, value in band._asdict().items()} for band in self.view],
        }

    def _look_at(self, columns: range) -> None:
        if self._follower and columns:
            self._follower.look_at(columns.start, columns.stop)


def replay(sheet: Sheet, performance: Performance) -> Iterator[Point]:
    """Follow a performance as if it were being played, as fast as possible, and yield its trace."""
    stand = Stand(sheet)
    if point := stand.news(0.0):
        yield point
    for note, time in performance.as_heard():
        stand.hear(note, time)
        if point := stand.news(time):
            yield point
