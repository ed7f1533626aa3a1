"""A position and the time go in, a view comes out.

1. The line being played is never hidden. Only what is finished is replaced.
2. Every line stands where it stands on its page. The screens in `layout` see to that.
3. The lead is in seconds at the player's tempo. A page stays until its room is needed.
4. Where the music can go two ways, the likelier gets the ordinary turn, and the other an inset.
5. When the follower is unsure, the view holds still.
6. The player's own turn or click wins at once.
"""

from bisect import bisect_left
from collections import deque
from typing import NamedTuple

from ..models.sheet import Sheet
from .dtw.beam import NONE
from .growth import Moved
from .layout.view import Layout, Need, Screen
from .position import CERTAIN, Position, State, moved_position
from .unread import after_unread
from .ways import Ways

USUAL_LEAD = 4.0  # seconds for which a line is on screen before it is played
SLOWEST_PACE = 0.15  # lines a second. Outside these the pace is not believed
FASTEST_PACE = 0.5
PACE_SECONDS = 8.0  # over which it is measured
LEAST_PACE_SECONDS = 1.0
LEAST_COLUMNS_AHEAD = 3  # the last notes of a line can be long, or followed by rests
DOUBTED_COLUMNS = 3  # of the less likely way, which are played before the likelier is given up,
ALIKE_COLUMNS = 6  # or so many in the inset, while the two ways fit alike
INSET_PRACTISED = 0.6  # of an inset's line, which may be practised there before the rest of its page is needed
LINGER = 0.4  # lines of playing, for which a line stays after it was last needed
STEP_BACK = -0.15  # lines. A move between these two is playing on, and any other is a jump or a leap
STEP_ON = 0.6
LONGEST_PRACTICE = 4  # lines by which a player may go back and be expected to come the same way again
HAND_TURN_SECONDS = 4.0  # for which nothing undoes a turn by hand
FROM_MEMORY = 2  # lines that a player may finish after turning early
UNREAD_SECONDS = 90.0  # that a page may take to play
LEAVING_UNREAD = 20.0  # the evidence for leaving an unread page: in a page of notes, a few fit somewhere by chance
FOUND_WITHIN = 32  # columns after it, within which the player is found again


class Progress(NamedTuple):
    time: float
    played: float  # lines in all, not counting jumps and leaps


class Turner:
    """Decides what is on one screen.

    Attributes:
        layout: What is on it now.
        lead: Seconds for which a line is on screen before it is played.
    """

    def __init__(self, sheet: Sheet, screen: Screen, lead: float = USUAL_LEAD) -> None:
        self.screen = screen
        self.lead = lead
        self._strip_of: list[int] = sheet.columns["strip"].tolist()
        self._ways = Ways(sheet)
        self._unread_after = {self._strip_of[column - 1]: leaf for column, leaf in after_unread(sheet).items()}
        self._unread_ahead: int | None = None  # the leaf that the player is about to go on to, unfollowed,
        self._unread_shown: tuple[int, float] | None = None  # or has gone on to, and when
        self.layout = screen.open_at(screen.leaf_of[self._strip_of[0]] if self._strip_of else 0)
        self._considered: Position | None = None
        self._followed: Position | None = None  # the last position that was acted on
        self._progress: deque[Progress] = deque()
        self._played = 0.0
        self._needed_at: dict[int, float] = {}  # for each strip, how much had been played when it was last needed
        self._needs: list[Need] = []  # that the layout was last found to suit
        self._doubted = 0  # columns since then, at which a change was put off
        self._practised = range(0)  # the strips from where the player went back to, to where they were
        self._turned_by_hand: float | None = None

    def revise(self, sheet: Sheet) -> None:
        """Take other jumps, on the same pages. The view stays."""
        self._ways.revise(sheet)

    def grown(self, sheet: Sheet, screen: Screen, moved: Moved) -> "Turner":
        """One for a Sheet with the music of other pages, which goes on with this view and this player."""
        grown = Turner(sheet, screen, self.lead)
        grown._ways.learn_from(self._ways, moved)
        grown._turned_by_hand = self._turned_by_hand
        grown._progress = self._progress
        grown._played = self._played
        grown.layout = screen.same_view(self.layout, self.screen, moved)
        if self._followed and moved.columns[self._followed.column] != NONE:
            grown._followed = moved_position(self._followed, moved.columns)
            grown._needed_at = {int(moved.strips[strip]): at for strip, at in self._needed_at.items()}
            grown._needed_at.pop(NONE, None)
            if self._practised and (first := int(moved.strips[self._practised.start])) != NONE:
                grown._practised = range(first, min(first + len(self._practised), len(sheet.strips)))
        return grown

    def pass_over(self, position: Position) -> None:
        """Do not turn back for this position, which was reached before a turn by hand."""
        self._considered = position

    def refit(self, screen: Screen, leaf: int, column: int | None) -> None:
        """Take another screen, and open it at this leaf. The column, if there is one, stays in view."""
        self.screen = screen
        self.layout = screen.open_at(leaf)
        self._forget_the_way()
        if column is not None:
            self._place(column)

    def update(self, position: Position, time: float) -> None:
        """Turn, if it is due."""
        self._turn_to_unread(position, time)
        if position.state != State.FOLLOWING or (self._followed and position.column == self._followed.column):
            return
        strip = self._strip_of[position.column]
        if position is self._considered or self._defers_to_hand(strip, time) or self._keeps_unread(position, time):
            return
        self._considered = position
        if not position.settled and not self.layout.shows(strip):
            self._offer(Need(strip, position.column))
            return
        self._turned_by_hand = None
        self._unread_shown = None
        new_line = self._followed is None or strip != self._strip_of[self._followed.column]
        self._track(position, time)
        if self._reads_inset(position):
            return
        needs = self._ways.ahead(position, self._reach(position))
        self._unread_ahead = self._unread_after.get(strip) if len(needs) == 1 else None
        needs = self.screen.for_both_players(needs)
        for need in needs:
            self._needed_at[need.strip] = self._played
        if (
            new_line
            or self._doubted
            or self.layout.inset
            or any(need.strip not in self.layout.strips for need in needs)
        ):
            layout = self.screen.arrange(self.layout, needs, self._spared())
            if self._is_rash(layout, position):
                self._doubted += 1
                return
            self.layout = layout
        self._needs, self._doubted = needs, 0
        if self._unread_ahead is not None and not self.layout.inset:
            self.layout = self.screen.begin_unread(self.layout, strip, self._unread_ahead)

    def turn_by_hand(self, direction: int, time: float) -> range:
        """Turn forward (1) or back (-1). Returns the columns now on screen."""
        return self._show(self.screen.turned(self.layout, direction), time)

    def open_at(self, leaf: int, time: float) -> range:
        """Turn by hand to any leaf. Returns the columns now on screen."""
        return self._show(self.screen.open_at(leaf), time)

    def go_along(self, leaf: int, columns: range, time: float) -> None:
        """Another screen was turned by hand to this leaf and these columns. Turn too, unless their start shows."""
        if self.shows(columns.start) if columns else leaf in self.leaves():
            return
        self.open_at(leaf, time)
        if columns and not self.shows(columns.start):
            self.bring_into_view(columns.start)
            self._turned_by_hand = time

    def leaves(self) -> list[int]:
        """Those on screen, wholly or in part, apart from the inset's."""
        return [self.screen.leaf_showing(band) for band in self.layout.view if not band.inset]

    def columns(self) -> range:
        """Those on screen, apart from the inset's."""
        first = bisect_left(self._strip_of, min(self.layout.strips, default=0))
        end = bisect_left(self._strip_of, max(self.layout.strips, default=-1) + 1)
        return range(first, end)

    def shows(self, column: int) -> bool:
        return self.layout.shows(self._strip_of[column])

    def bring_into_view(self, column: int) -> None:
        """The player has said where they are."""
        self._turned_by_hand = None
        self._forget_the_way()
        self._place(column)

    def _place(self, column: int) -> None:
        strip = self._strip_of[column]
        if strip not in self.layout.strips:
            self.layout = self.screen.arrange(self.layout, [Need(strip, column)], spared=())

    def _show(self, layout: Layout, time: float) -> range:
        self.layout = layout
        self._turned_by_hand = time
        self._forget_the_way()
        return self.columns()

    def _defers_to_hand(self, strip: int, time: float) -> bool:
        if self._turned_by_hand is None:
            return False
        finishing_from_memory = 0 < min(self.layout.strips, default=-1) - strip <= FROM_MEMORY
        return finishing_from_memory or time < self._turned_by_hand + HAND_TURN_SECONDS

    def _offer(self, need: Need) -> None:
        """The player may have gone back a little. Show that line too, if that hides nothing they would else need."""
        if self._followed is None or not 0 < self._strip_of[self._followed.column] - need.strip <= LONGEST_PRACTICE:
            return
        kept = [strip for strip in self._spared() if strip in self.layout.strips]
        layout = self.screen.arrange(self.layout, [need], kept)
        if all(strip in layout.strips for strip in kept):
            self.layout = layout

    def _is_rash(self, layout: Layout, position: Position) -> bool:
        """Whether it takes away a line that the player may still be in, or may have jumped to.

        Even a cursor that is certain can be a column early, as when a chord is repeated over the line's end.
        """
        certain = position.confidence >= CERTAIN
        in_its_place = self._strip_of[position.column] in self.layout.strips
        if not in_its_place or self._doubted >= (1 if certain else DOUBTED_COLUMNS):
            return False
        possible = self._needs[:1] if certain else self._needs
        return any(self.layout.shows(need.strip) and not layout.shows(need.strip) for need in possible)

    def _reads_inset(self, position: Position) -> bool:
        """Whether the player is in the inset, and may well come back to the music around it."""
        column = position.column
        inset = self.layout.inset
        if inset is None or inset.need.strip != self._strip_of[column]:
            return False
        if not inset.need.likely:
            doubted = DOUBTED_COLUMNS if position.confidence >= CERTAIN else ALIKE_COLUMNS
            has_more = self.shows(self._further(column, LEAST_COLUMNS_AHEAD))
            return has_more and 0 <= column - inset.need.column < doubted
        practising = inset.need.strip in self._practised and self._practised.start in self.layout.strips
        return practising and self._ways.along[column] < inset.need.strip + INSET_PRACTISED

    def _keeps_unread(self, position: Position, time: float) -> bool:
        """An unread page is not left on a guess, nor for a while for a later printing of its music."""
        if self._unread_shown is None:
            return False
        leaf, since = self._unread_shown
        further_on = position.column >= bisect_left(self._strip_of, self.screen.strips_on(leaf).start) + FOUND_WITHIN
        return position.evidence < LEAVING_UNREAD or (further_on and time < since + UNREAD_SECONDS)

    def _turn_to_unread(self, position: Position, time: float) -> None:
        """Once the line before it is left, for nowhere or for somewhere further on."""
        if self._unread_ahead is None:
            return
        leaf = self._unread_ahead
        if position.state == State.UNSURE or self._strip_of[position.column] >= self.screen.strips_on(leaf).start:
            self.layout = self.screen.open_at(leaf)
            self._forget_the_way()
            self._unread_shown = (leaf, time)

    def _forget_the_way(self) -> None:
        self._unread_ahead = None
        self._unread_shown = None
        self._considered = None
        self._followed = None
        self._needed_at.clear()
        self._needs, self._doubted = [], 0
        self._practised = range(0)

    def _track(self, position: Position, time: float) -> None:
        """Take note of how the player came here."""
        before = self._followed or position
        old = self._ways.along[before.column]
        new = self._ways.along[position.column]
        jumped = self._ways.learn(before, position)
        if STEP_BACK < new - old < STEP_ON:
            self._played += new - old
            if new > self._practised.stop + LINGER:
                self._practised = range(0)
        elif -LONGEST_PRACTICE < new - old < 0:
            self._practised = range(int(new), int(old) + 1)
        elif not jumped:
            self._forget_the_way()
        self._followed = position
        self._progress.append(Progress(time, self._played))
        while self._progress[0].time < time - PACE_SECONDS and len(self._progress) > 2:
            self._progress.popleft()

    def _reach(self, position: Position) -> float:
        """How many lines ahead must be on screen."""
        then = self._progress[0]
        now = self._progress[-1]
        pace = (now.played - then.played) / max(now.time - then.time, LEAST_PACE_SECONDS)
        along = self._ways.along
        here = along[position.column]
        next_notes = along[self._further(position.column, LEAST_COLUMNS_AHEAD)] - here
        lead = max(self.lead * pace, self.lead * SLOWEST_PACE, next_notes)
        reach = self.screen.reach(here, min(lead, self.lead * FASTEST_PACE))
        if position.rest:  # no note will move the cursor on before that hand comes in again
            reach = max(reach, along[self._further(position.column, position.rest + 1)] - here)
        return reach

    def _further(self, column: int, count: int) -> int:
        """So many columns on, or the last."""
        return min(column + count, len(self._strip_of) - 1)

    def _spared(self) -> list[int]:
        self._needed_at = {strip: at for strip, at in self._needed_at.items() if self._played - at < LINGER}
        return [*self._needed_at, *self._practised]
