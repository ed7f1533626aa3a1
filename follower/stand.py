"""One follower, and a page turner for each screen."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any

from ..models.performance import Note, Performance
from ..models.sheet import DIGITS, Sheet
from .dtw.beam import NONE
from .growth import moved_rows
from .layout.paged import PagedScreen
from .layout.view import Band, Layout, Screen, View
from .position import Follower, Position
from .turner import USUAL_LEAD, Turner

Point = dict[str, Any]
LONG_AGO = -float("inf")  # the time of a turn that following may undo at once
ONLY_SCREEN = ""  # the name of the screen that a Stand begins with


class Stand:
    """A music stand: notes go in, and the player's position and the view of the pages come out.

    It has no clock, thread or queue. Times are in seconds, on any one clock that never goes back.

    Args:
        sheet: The score. One with no columns yet can only be turned by hand.
        screen: The layout to turn for. By default it is one page high, with half-page turns.
        within: The columns that following is held to, such as those of one piece. By default, all.

    Attributes:
        sheet: The score, as last given.
    """

    def __init__(self, sheet: Sheet, screen: Screen | None = None, within: range | None = None) -> None:
        self.sheet = sheet
        self._within = within
        self._follower = Follower(sheet, within=within) if len(sheet.columns) else None
        self._turners = {ONLY_SCREEN: Turner(sheet, screen or PagedScreen(sheet))}
        self._lead = USUAL_LEAD
        self._traced: tuple | None = None
        self._held: dict[str, Callable[[], object] | None] = {}  # screens, each with a turn by hand that it has missed

    @property
    def position(self) -> Position:
        """Where the follower takes the player to be, and how sure it is."""
        return self._follower.position if self._follower else Position(0)

    @property
    def view(self) -> View:
        """The bands of pages on the first screen, from its top down. Their edges are fractions of the page."""
        return self.layout_on(None).view

    def layout_on(self, screen: str | None) -> Layout:
        """What one screen shows.

        Args:
            screen: A name given to `set_screens`, or None for the first screen.

        Returns:
            Its view, the lines that show whole, and its inset if it has one.
        """
        return self._turner(screen).layout

    def hear(self, note: Note, time: float | None = None) -> None:
        """Follow one played note, and turn whichever screens are due.

        Args:
            note: The note, which is no earlier than the one before.
            time: The present in seconds, where that is later than the note: a transcriber reports late.
        """
        if self._follower:
            self._follower.hear(note)
        self.wait(note.time if time is None else time)

    def wait(self, time: float) -> None:
        """Let time pass with no new note, so that a turn which was held back can happen.

        Args:
            time: The present, in seconds.
        """
        if self._follower:
            for name, turner in self._turners.items():
                if name not in self._held:
                    turner.update(self._follower.position, time)

    def hold(self, screens: Collection[str]) -> None:
        """Keep these screens still, unless they are turned themselves. Any other that was held catches up.

        Args:
            screens: Their names.
        """
        held, self._held = self._held, {name: self._held.get(name) for name in screens}
        for name, missed in held.items():
            if missed and name not in screens:
                missed()

    def turn(self, direction: int, time: float, screen: str | None = None, *, browsing: bool = False) -> None:
        """Turn by hand. The follower looks there, and screens that do not show that music turn to it too.

        Args:
            direction: 1 for forward, or -1 for back.
            time: The present, in seconds. Following does not undo the turn for a few seconds.
            screen: The name of the screen that was turned, or None for the first.
            browsing: The player is only looking, so the follower is told nothing.
        """
        turner = self._turner(screen)
        columns = turner.turn_by_hand(direction, time)
        self._after_hand_turn(turner, columns, time, browsing)

    def open_at(self, leaf: int, time: float = LONG_AGO, screen: str | None = None, *, browsing: bool = False) -> None:
        """Turn by hand to any leaf, as `turn` does to the next.

        Args:
            leaf: A row of the sheet's leaves: a page, or half of one that holds two.
            time: The present, in seconds. Without it, following may turn away again at once.
            screen: The name of the screen that was turned, or None for the first.
            browsing: The player is only looking, so the follower is told nothing.
        """
        turner = self._turner(screen)
        columns = turner.open_at(leaf, time)
        self._after_hand_turn(turner, columns, time, browsing)

    def move_to(self, column: int) -> None:
        """The player says where they will go on. Every screen shows that line.

        Args:
            column: A row of the sheet's columns.
        """
        if self._follower:
            self._follower.move_to(column)
            self.bring_into_view(column)

    def bring_into_view(self, column: int) -> None:
        """Show a column's line on every screen, and tell the follower nothing.

        Args:
            column: A row of the sheet's columns.
        """
        for name, turner in self._turners.items():
            self._unless_held(name, partial(turner.bring_into_view, column))

    def revise(self, sheet: Sheet, within: range | None = None) -> None:
        """Take other jumps, or other columns to be held to. The position and the views stay, unless shut out.

        Args:
            sheet: The same pages and columns, with any jumps.
            within: The columns that following is held to. By default, all.
        """
        self.sheet = sheet
        for turner in self._turners.values():
            turner.revise(sheet)
        shut_out = within is not None and within != self._within and self.position.column not in within
        self._within = within
        if self._follower:
            self._follower.revise(sheet, within)
            if shut_out:
                self.bring_into_view(self.position.column)

    def grow(self, sheet: Sheet, screens: Mapping[str, Screen], within: range | None = None) -> None:
        """Take the music of other pages, as when more of a book has been read. The position and the views stay.

        Args:
            sheet: The same pages. It has music, as the present one must, and may have lost that of distant pages.
            screens: The layouts for it, by the names given to `set_screens`.
            within: The columns that following is held to. By default, all.
        """
        assert self._follower
        moved = moved_rows(self.sheet, sheet)
        in_hand = bool(self.layout_on(None).strips) and moved.columns[self.position.column] != NONE
        self.sheet = sheet
        self._within = within
        self._follower.grow(sheet, moved.columns, within)
        self._held = dict.fromkeys(self._held)
        self._turners = {
            name: turner.grown(sheet, screens.get(name) or PagedScreen(sheet), moved)
            for name, turner in self._turners.items()
        }
        if not in_hand:  # the player has turned to pages that were still to be read
            self._look_at(self._turner(None).columns())

    def set_screens(self, screens: Mapping[str, Screen]) -> None:
        """Add, change and remove screens. Each keeps its music, and a new one opens where the first is.

        Args:
            screens: All that there are, by name. With none, the old ones go on turning for whichever comes next.
        """
        first = self._turner(None)
        turners = {}
        for name, screen in screens.items():
            model = self._turners.get(name, first)
            turner = self._turners.get(name) or Turner(self.sheet, screen, self._lead)
            if turner is not model or not turner.screen.is_like(screen):
                cursor_shows = self._follower is not None and model.shows(self.position.column)
                turner.refit(screen, min(model.leaves()), self.position.column if cursor_shows else None)
            turners[name] = turner
        self._turners = turners or self._turners

    def set_lead(self, seconds: float) -> None:
        """Say how early to turn.

        Args:
            seconds: For which a line is on screen before it is played, at the player's tempo.
        """
        self._lead = seconds
        for turner in self._turners.values():
            turner.lead = seconds

    def trace_point(self, time: float) -> Point | None:
        """The next point of the trace, for the first screen.

        Args:
            time: The point's time, in seconds.

        Returns:
            None if the cursor, the state and the view are as they were at the last point.
        """
        position = self.position
        traced = (position.column, position.state, position.confidence > 0, self.view)
        if traced == self._traced or not self._follower:
            return None
        self._traced = traced
        return {
            "time": time,
            **self.sheet.point(position.column),
            "state": str(position.state),
            "confidence": round(position.confidence, 3),
            "visible": [_traced_band(band) for band in self.view],
        }

    def _turner(self, screen: str | None) -> Turner:
        return next(iter(self._turners.values())) if screen is None else self._turners[screen]

    def _unless_held(self, screen: str, turn: Callable[[], object]) -> None:
        if screen in self._held:
            self._held[screen] = turn
        else:
            turn()

    def _after_hand_turn(self, turned: Turner, columns: range, time: float, browsing: bool) -> None:
        for name, turner in self._turners.items():
            if turner is not turned:
                self._unless_held(name, partial(turner.go_along, min(turned.leaves()), columns, time))
            elif name in self._held:
                self._held[name] = None
        if not browsing:
            self._look_at(columns)

    def _look_at(self, columns: range) -> None:
        if self._follower and columns:
            self._follower.look_at(columns.start, columns.stop)
        else:
            for turner in self._turners.values():
                turner.pass_over(self.position)


def _traced_band(band: Band) -> dict[str, float]:
    traced = {name: round(value, DIGITS) for name, value in band._asdict().items() if name != "inset"}
    return {**traced, "inset": True} if band.inset else traced


def replay(sheet: Sheet, performance: Performance) -> Iterator[Point]:
    """Follow a performance as if it were being played, as fast as possible, on a screen one page high.

    Args:
        sheet: The score.
        performance: The playing. Transcribed notes are heard when they became known, if it says when that was.

    Yields:
        The trace: the opening view at time 0, then a point whenever the cursor, the state or the view changes.
        Times are in seconds on the performance's clock. docs/files.md lists the keys.
    """
    stand = Stand(sheet)
    if point := stand.trace_point(0.0):
        yield point
    for note, time in performance.as_heard():
        stand.hear(note, time)
        if point := stand.trace_point(time):
            yield point
