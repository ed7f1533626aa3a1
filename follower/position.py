"""A note goes in, a position comes out."""

from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ..models.compiling import compiled
from ..models.performance import Note
from ..models.sheet import COLUMN, HEAD, Sheet
from .dtw.costs import Costs
from .dtw.targets import targets_of
from .dtw.warp import Warp

SAME_PLACE = 12  # columns either side whose cells support the cursor
STEP_BACK, NOWHERE = 100, -1000  # columns
STEADINESS = 3.5  # nats by which another place must be better before the cursor goes there
TWIN_STEADINESS, TWIN_EVIDENCE = 10.0, 20.0  # the same, where both places have fitted for long
RESTART_REACH = 10  # columns that may have been played before a restart is noticed
ENOUGH_EVIDENCE = 8.0  # nats at which a place is as likely as music from elsewhere
ESTABLISHED = 16.0  # nats from which the view may go to a place
FOLLOWING = 0.5  # the confidence from which the state is "following"
PRACTISED_LURE = 0.9  # at a place restarted from
PRACTISED_FADING = 0.7  # what is left of that after each restart elsewhere
PRACTISED_PLACES = 8
SHOWN_LURE, POINTED_LURE = 1.0, 2.0  # on a page that the player turned to; at a bar that they pointed at


class State(StrEnum):
    LISTENING = "listening"  # no place has been found yet
    FOLLOWING = "following"
    UNSURE = "unsure"


class Position(NamedTuple):
    column: int
    state: State = State.LISTENING
    confidence: float = 0.0  # from 0 to 1
    evidence: float = 0.0  # nats in favour of this place since the player came to it
    repeated: int = -1  # the column from which a repeat was last taken
    returned: bool = False  # a da capo or dal segno has been taken


class Follower:
    """Finds and keeps the player's place. It has no clock: each note brings its own time.

    `within` holds it to some of the columns, such as those of one piece.
    """

    def __init__(self, sheet: Sheet, *, within: range | None = None, costs: Costs | None = None) -> None:
        self.position = Position(within.start if within else 0)
        self._sheet, self._warp = sheet, Warp(sheet, costs, within)
        self._lures = self._warp.targets.columns["lure"]
        self._restart: int | None = None  # where the cursor leapt to, until that is confirmed
        self._shown: slice | None = None
        self._practised: list[slice] = []  # the oldest first
        self._anchor = NOWHERE  # the last place that was well established

    def hear(self, note: Note) -> Position:
        self._warp.add(note, self._anchor if self._anchor != NOWHERE else None)
        column, share, evidence, repeated, returned = _verdict(self._warp.cells, self._anchor)
        if column < 0:
            return self.position
        confidence = share / (1 + np.exp((ENOUGH_EVIDENCE - evidence) / 2))
        state = State.FOLLOWING if confidence >= FOLLOWING else State.UNSURE
        if state == State.UNSURE and self.position.state == State.LISTENING:
            state = State.LISTENING
        if note.certainty < 1 and state != State.FOLLOWING:  # it may be talk, or a door
            self.position = self.position._replace(state=state, confidence=min(self.position.confidence, confidence))
            return self.position
        if not -2 <= column - self.position.column <= SAME_PLACE:
            self._restart = column
        if state == State.FOLLOWING:
            self._settle()
        if confidence > 0.9 or (state == State.FOLLOWING and evidence >= ESTABLISHED):
            self._anchor = column
        self.position = Position(column, state, float(confidence), evidence, repeated, returned)
        return self.position

    def revise(self, sheet: Sheet, within: range | None = None) -> Position:
        """Take other jumps, or other columns to be held to, on the same pages. The place is kept if it is within."""
        within = within or range(len(sheet.columns))
        self._warp.targets = targets_of(sheet, self._warp.costs, within)
        self._sheet, self._lures = sheet, self._warp.targets.columns["lure"]
        if self.position.column not in within:
            return self.move_to(within.start)
        self._warp.keep_within(within.start, within.stop)
        return self.position

    def look_at(self, first: int, end: int) -> Position:
        """The player has turned to these columns by hand, perhaps while finishing the lines before them."""
        strips = self._sheet.columns["strip"]
        lead_in = int(np.searchsorted(strips, strips[first] - 2))
        self._warp.keep_within(lead_in, end)
        self._lure(slice(first, end), SHOWN_LURE)
        if not lead_in <= self.position.column < end:
            self.position = Position(first)
        return self.position

    def move_to(self, column: int) -> Position:
        """The player says that they will go on from this column."""
        self._warp.keep_within(0, 0)
        self._lure(slice(column, column + 3), POINTED_LURE)
        self.position = Position(column)
        return self.position

    def _lure(self, columns: slice, strength: float) -> None:
        self._lures[:], self._shown, self._anchor = 0, columns, NOWHERE
        self._lures[columns] = strength

    def _settle(self) -> None:
        if self._shown is not None:
            self._lures[self._shown], self._shown = 0, None
        if self._restart is not None:
            if len(self._practised) == PRACTISED_PLACES:
                self._lures[self._practised.pop(0)] = 0
            self._practised.append(slice(max(self._restart - RESTART_REACH, 0), self._restart + 1))
            for age, place in reversed(list(enumerate(reversed(self._practised)))):
                self._lures[place] = PRACTISED_LURE * PRACTISED_FADING**age
            self._restart = None


def warm_up() -> None:
    """Compile or load the DTW now, and not at the first key."""
    heads = np.zeros(1, HEAD)
    heads["confidence"] = 1
    Follower(replace(Sheet.unread([]), columns=np.zeros(1, COLUMN), heads=heads)).hear(Note(0, 0))


@compiled()
def _verdict(cells: np.ndarray, anchor: int) -> tuple[int, float, float, int, bool]:
    """The best cell's column, the share of all the chance that lies near it, and what it knows.

    Cells at or a little before the `anchor` are favoured, so that like passages do not take turns.
    """
    favoured, established = np.zeros(len(cells), np.bool_), False
    for row, cell in enumerate(cells):
        by_a_jump = cell["jumped_from"] >= 0 and abs(cell["jumped_from"] - anchor) <= SAME_PLACE
        favoured[row] = by_a_jump or -STEP_BACK <= cell["column"] - anchor <= SAME_PLACE
        established |= favoured[row] and cell["evidence"] > TWIN_EVIDENCE
    chances = np.empty(len(cells))
    for row, cell in enumerate(cells):
        twin = established and cell["evidence"] > TWIN_EVIDENCE
        chances[row] = np.exp(-cell["cost"] - (0.0 if favoured[row] else TWIN_STEADINESS if twin else STEADINESS))
    best, near = cells[chances.argmax()], 0.0
    for row, cell in enumerate(cells):
        near += chances[row] * (abs(cell["column"] - best["column"]) <= SAME_PLACE)
    return best["column"], near / chances.sum(), best["evidence"], best["repeated"], best["returned"]
