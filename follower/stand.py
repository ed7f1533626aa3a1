"""The follower and the turner together: what the window, a headless replay and the tests all drive."""

from collections.abc import Iterator
from typing import Any

from ..offline.performance import Note, Performance
from ..offline.sheet import Sheet
from .following import Follower
from .turning import Turner

Point = dict[str, Any]


class Stand:
    """A music stand with no clock. Its `position` and `view` answer the notes and the times that it is given."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._follower, self._turner = Follower(sheet), Turner(sheet)
        self.position, self.view = self._follower.position, self._turner.view
        self._reported: tuple | None = None

    def hear(self, note: Note) -> None:
        self.position = self._follower.hear(note)
        self.wait(note.time)

    def wait(self, time: float) -> None:
        """Time has passed with no new note."""
        self.view = self._turner.update(self.position, time)

    def turn(self, direction: int, time: float) -> None:
        """The player turns forward (1) or back (-1) by hand."""
        columns = self._turner.turn_by_hand(direction, time)
        self.view = self._turner.view
        if columns:
            self.position = self._follower.look_at(columns.start, columns.stop)

    def news(self, time: float) -> Point | None:
        """A point of the trace, if the cursor, the state or the view has changed since the last one."""
        now = (self.position.column, self.position.state, self.view)
        if now == self._reported:
            return None
        self._reported = now
        return {
            "time": time,
            **self.sheet.point(self.position.column),
            "state": str(self.position.state),
            "confidence": round(self.position.confidence, 3),
            "visible": [{name: round(value, 5) for name, value in band._asdict().items()} for band in self.view],
        }


def replay(sheet: Sheet, performance: Performance) -> Iterator[Point]:
    """Follow a performance as if it were being played, as fast as possible, and yield its trace."""
    stand = Stand(sheet)
    for note in (None, *performance.notes):
        if note:
            stand.hear(note)
        if point := stand.news(note.time if note else 0.0):
            yield point
