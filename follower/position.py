"""Score following: a note goes in, and a position comes out."""

import math
from collections import deque
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ..models.performance import Note
from ..models.sheet import COLUMN, CONFIDENT, HEAD, Sheet
from .dtw.beam import NONE
from .dtw.costs import Costs
from .dtw.cursor import WINDOW, choose_cursor
from .dtw.online import OnlineDTW

ENOUGH_EVIDENCE = 8.0  # nats at which a path is as likely as music from elsewhere
EVIDENCE_SCALE = 2.0
ESTABLISHED = 16.0  # nats from which the view may go to a path
CERTAIN = 0.9  # the confidence that establishes one too

SLIP_BACK = 2  # columns by which the cursor may go back without a restart
RESTART_REACH = 10  # columns that may have been played before a restart is noticed
PRACTISED_RESTARTS = 8  # that are remembered
PRACTISED = 0.9  # how familiar the last one is,
PRACTISED_FADING = 0.7  # and what is left of that after each restart elsewhere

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
        confidence: From 0 to 1.
        evidence: Nats in favour of this path, against other music, since the player came to it.
        repeated: The column from which a repeat was last taken, or -1.
        returned: Whether a da capo or dal segno has been taken.
    """

    column: int
    state: State = State.LISTENING
    confidence: float = 0.0
    evidence: float = 0.0
    repeated: int = NONE
    returned: bool = False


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
        self._dtw = OnlineDTW(sheet, costs, within)
        self._anchor = NONE  # the last column that was well established
        self._restart = NONE  # where the cursor leapt to, until that is confirmed
        self._hinted = slice(0)
        self._practised: deque[slice] = deque(maxlen=PRACTISED_RESTARTS)  # the oldest first

    def hear(self, note: Note) -> Position:
        """Take the next note that was played.

        Args:
            note: Notes come in the order in which they were heard.

        Returns:
            Where the player is now. It depends on this note and those before it only.

        Raises:
            ValueError: The pitch is not from 0 to 127.
        """
        self._dtw.step(note, self._anchor)
        row, share = choose_cursor(self._dtw.beam, self._anchor)
        hypothesis = self._dtw.beam[row]
        column = int(hypothesis["column"])
        if column == NONE:
            return self.position
        evidence = float(hypothesis["evidence"])
        confidence = share / (1 + math.exp((ENOUGH_EVIDENCE - evidence) / EVIDENCE_SCALE))
        state = self._state_at(confidence)

        if note.certainty < 1 and state != State.FOLLOWING:  # it may be talk, or a door
            self.position = self.position._replace(state=state, confidence=min(self.position.confidence, confidence))
            return self.position
        if not -SLIP_BACK <= column - self.position.column <= WINDOW:
            self._restart = column
        if state == State.FOLLOWING:
            self._confirm()
            if confidence > CERTAIN or evidence >= ESTABLISHED:
                self._anchor = column
        self.position = Position(
            column=column,
            state=state,
            confidence=confidence,
            evidence=evidence,
            repeated=int(hypothesis["repeated"]),
            returned=bool(hypothesis["returned"]),
        )
        return self.position

    def revise(self, sheet: Sheet, within: range | None = None) -> Position:
        """Take other jumps, or other columns to be held to, on the same pages. The position stays if it is within."""
        within = within or range(len(sheet.columns))
        self._sheet = sheet
        self._dtw.revise(sheet, within)
        if self.position.column not in within:
            return self.move_to(within.start)
        return self.position

    def look_at(self, first: int, end: int) -> Position:
        """The player has turned to these columns by hand, perhaps while finishing the lines before them."""
        strips = self._sheet.columns["strip"]
        reach = range(int(np.searchsorted(strips, strips[first] - LEAD_IN)), end)
        self._dtw.keep_within(reach)
        self._hint(slice(first, end), TURNED_HINT)
        if self.position.column not in reach:
            self.position = Position(first)
        return self.position

    def move_to(self, column: int) -> Position:
        """The player says that they will go on from this column."""
        self._dtw.keep_within(range(0))
        self._hint(slice(column, column + POINTED_COLUMNS), POINTED_HINT)
        self.position = Position(column)
        return self.position

    def _state_at(self, confidence: float) -> State:
        if confidence >= CONFIDENT:
            return State.FOLLOWING
        return State.LISTENING if self.position.state == State.LISTENING else State.UNSURE

    def _hint(self, columns: slice, strength: float) -> None:
        hints = self._dtw.leads["hint"]
        hints[self._hinted] = 0
        hints[columns] = strength
        self._hinted = columns
        self._anchor = NONE

    def _confirm(self) -> None:
        """The player has been found, so a hint has done its work, and a restart is remembered as practised."""
        if self._hinted.stop:
            self._dtw.leads["hint"][self._hinted] = 0
            self._hinted = slice(0)
        if self._restart == NONE:
            return
        practised = self._dtw.leads["practised"]
        for columns in self._practised:
            practised[columns] = 0
        self._practised.append(slice(max(self._restart - RESTART_REACH, 0), self._restart + 1))
        for count, columns in enumerate(self._practised, 1):
            practised[columns] = PRACTISED * PRACTISED_FADING ** (len(self._practised) - count)
        self._restart = NONE


def warm_up() -> None:
    """Compile or load the DTW now, and not at the first key."""
    heads = np.zeros(1, HEAD)
    heads["confidence"] = 1
    Follower(replace(Sheet.unread([]), columns=np.zeros(1, COLUMN), heads=heads)).hear(Note(0, 0))
