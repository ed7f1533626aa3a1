"""Score following: a note goes in, and a position comes out."""

import math
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ..models.compiling import specialised
from ..models.performance import PLAYED, Note
from ..models.sheet import COLUMN, CONFIDENT, HEAD, STRIP, Sheet
from .dtw.beam import NONE, first_beam
from .dtw.costs import Costs
from .dtw.cursor import choose_cursor
from .dtw.observation import SHORTEST_BREAK
from .dtw.reference import reference_of
from .dtw.restarts import Restarts
from .dtw.shifts import DOUBTED_NOTES, ShiftSearch, longest_chains

EVIDENCE_SCALE = 2.0
CERTAIN = 0.9  # the confidence at which the cursor begins to favour where it is
MOST_LOST_NOTES = 50

TURNED_HINT = 1.0  # on a page that the player turned to
POINTED_HINT = 2.0  # at a bar that they pointed at
POINTED_COLUMNS = 3
LEAD_IN = 2  # lines that they may still be finishing when they turn


class State(StrEnum):
    """What the follower can say: `listening` before it has found the player, then `following` or `unsure`."""

    LISTENING = "listening"
    FOLLOWING = "following"
    UNSURE = "unsure"


class Position(NamedTuple):
    """The follower's answer.

    Attributes:
        column: The row in the Sheet's columns where the cursor is. `Sheet.point` gives its page and bar.
        state: `listening`, `following` or `unsure`.
        confidence: The chance that the player is here. In a passage printed twice it may be a half while following.
        evidence: Nats in favour of this path, against other music, since the player came to it.
        repeated: The column from which a repeat was last taken, or -1.
        returned: Whether a da capo or dal segno has been taken.
        settled: Whether the evidence is enough for the view to leave what it shows and go here.
        shift: The semitones by which the instrument has been found to sound above the page.
        rest: The columns after this one until a hand that plays alone comes in again.
    """

    column: int
    state: State = State.LISTENING
    confidence: float = 0.0
    evidence: float = 0.0
    repeated: int = NONE
    returned: bool = False
    settled: bool = False
    shift: int = 0
    rest: int = 0


class Follower:
    """Finds and keeps a player's position in a score. It has no clock, thread or queue: each note brings its time.

    Args:
        sheet: From `read_sheet`.
        within: Holds following to some of the columns, such as those of one piece.
        costs: The DTW's prices, for research.

    Attributes:
        position: The latest answer.
    """

    def __init__(self, sheet: Sheet, *, within: range | None = None, costs: Costs | None = None) -> None:
        self.position = Position(within.start if within else 0)
        self._sheet = sheet
        self._costs = costs or Costs()
        self._search = ShiftSearch(sheet, self._costs, within)
        self._choose_cursor = specialised(choose_cursor, self._search.leader.beam, NONE, 0, 0.0, 0.0)
        self._anchor = NONE  # the last column that was well established
        self._restarts = Restarts(self._costs)
        self._last_time = 0.0  # of a note that was surely played
        self._hinted = False
        self._lost_notes = 0.0  # that lately fitted nowhere
        self._evidence = 0.0  # after the last note

    def hear(self, note: Note) -> Position:
        """Take the next note that was played.

        Args:
            note: Notes come in the order in which they were heard.

        Returns:
            Where the player is now. It depends on this note and those before it only.

        Raises:
            ValueError: The pitch is not from 0 to 127.
        """
        costs = self._costs
        origin = self._anchor
        if note.certainty >= PLAYED:
            if origin != NONE and self._follows_a_break(note):
                # The cursor need not hold on to where it was, but a break is no reason to go to a twin.
                self._search.leader.prefer(origin, costs.steadiness)
                self._anchor = NONE
            self._last_time = note.time
        self._search.step(note, origin)
        leader = self._search.leader
        rest = self.position.rest
        cursor = self._choose_cursor(leader.beam, self._anchor, rest, costs.steadiness, costs.twin_steadiness)
        if cursor.column == NONE:
            return self.position

        # Any music fits somewhere for a few notes. The longer nothing has fitted, the more it takes to convince.
        clear_evidence = cursor.evidence - costs.lost_note * self._lost_notes
        fit = 1 / (1 + math.exp((costs.enough_evidence - clear_evidence) / EVIDENCE_SCALE))
        state = self._state_at(fit * cursor.share)
        following = state == State.FOLLOWING
        settled = following and clear_evidence >= self._settling_evidence()
        self._count_lost(note, cursor.evidence, settled)
        if note.certainty < 1 and state == State.LISTENING and cursor.evidence < costs.first_evidence:
            return self.position  # it may be talk, or a door

        if following:
            self._restarts.notice(leader, cursor.leaps, cursor.landed, settled=settled)
        if following and self._hinted:  # the hint has done its work
            leader.hint(slice(0), 0.0)
            self._hinted = False
        if settled or fit * cursor.share > CERTAIN:
            self._anchor = cursor.column
        self.position = Position(
            column=cursor.column,
            state=state,
            confidence=fit * min(cursor.share, cursor.twin_share),
            evidence=cursor.evidence,
            repeated=cursor.repeated,
            returned=cursor.returned,
            settled=settled,
            shift=self._search.shift,
            rest=leader.rest if leader.column == cursor.column else 0,
        )
        return self.position

    def revise(self, sheet: Sheet, within: range | None = None) -> Position:
        """Take other jumps, or other columns to be held to, on the same pages. The position stays if it is within."""
        within = within or range(len(sheet.columns))
        self._sheet = sheet
        self._search.leader.revise(sheet, within)
        self._search.look_near(self.position.column)
        if self.position.column not in within:
            return self.move_to(within.start)
        return self.position

    def grow(self, sheet: Sheet, moved: np.ndarray, within: range | None = None) -> Position:
        """Take the music of other pages. `moved` has each old column's new row or -1, and then one more -1."""
        within = within or range(len(sheet.columns))
        self._sheet = sheet
        self._search.grow(sheet, moved, within)
        self._anchor = int(moved[self._anchor])
        self._restarts.grow(moved)
        self.position = moved_position(self.position, moved)
        return self.position if self.position.column in within else self.move_to(within.start)

    def look_at(self, first: int, end: int) -> Position:
        """The player has turned to these columns by hand, perhaps while finishing the lines before them."""
        strips = self._sheet.columns["strip"]
        reach = range(int(np.searchsorted(strips, strips[first] - LEAD_IN)), end)
        self._search.leader.keep_within(reach)
        self._hint(slice(first, end), TURNED_HINT)
        if self.position.column not in reach:
            self.position = Position(first, shift=self._search.shift)
        return self.position

    def move_to(self, column: int) -> Position:
        """The player says that they will go on from this column."""
        self._search.leader.keep_within(range(0))
        self._hint(slice(column, column + POINTED_COLUMNS), POINTED_HINT)
        self.position = Position(column, shift=self._search.shift)
        return self.position

    def _follows_a_break(self, note: Note) -> bool:
        silence = note.time - self._last_time
        return silence > SHORTEST_BREAK and silence > SHORTEST_BREAK + self._search.leader.rest_seconds

    def _state_at(self, confidence: float) -> State:
        if confidence >= CONFIDENT:
            return State.FOLLOWING
        return State.LISTENING if self.position.state == State.LISTENING else State.UNSURE

    def _settling_evidence(self) -> float:
        return self._costs.settling_evidence - self._costs.habit_settling * self._search.leader.habit

    def _count_lost(self, note: Note, evidence: float, settled: bool) -> None:
        if settled:
            self._lost_notes = 0.0
        elif evidence >= self._costs.enough_evidence:
            self._lost_notes = max(self._lost_notes - note.certainty, 0.0)
        elif evidence <= self._evidence and note.certainty >= PLAYED:
            self._lost_notes = min(self._lost_notes + 1, MOST_LOST_NOTES)
        self._evidence = evidence

    def _hint(self, columns: slice, strength: float) -> None:
        self._search.leader.hint(columns, strength)
        self._search.look_near(columns.start)
        self._hinted = True
        self._lost_notes = 0.0
        self._anchor = NONE


def moved_position(position: Position, moved: np.ndarray) -> Position:
    """On a Sheet in which the columns have `moved`, as for `Follower.grow`."""
    return position._replace(column=int(moved[position.column]), repeated=int(moved[position.repeated]))


def warm_up() -> None:
    """Compile or load the DTW now, and not at the first key."""
    follower = Follower(_one_note())
    for count in range(DOUBTED_NOTES):  # enough for a shift to be sought
        follower.hear(Note(count, count))


def warm_up_all_but_step() -> None:
    """What `warm_up` comes to last. Another process can compile this meanwhile, into the same cache."""
    costs = Costs()
    choose_cursor(first_beam()[:1], NONE, 0, costs.steadiness, costs.twin_steadiness)
    longest_chains(reference_of(_one_note(), costs, range(1)), np.zeros(1, np.int64), 0)


def _one_note() -> Sheet:
    heads = np.zeros(1, HEAD)
    heads["confidence"] = 1
    return replace(Sheet.unread([1]), strips=np.zeros(1, STRIP), columns=np.zeros(1, COLUMN), heads=heads)
