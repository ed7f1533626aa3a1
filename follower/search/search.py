"""Which score is being played: notes go in, and once one score stands out, a match comes out.

Any playing fits somewhere in a library for a while, and plain playing fits longer. So evidence counts only as far as
it passes the *chance level*: the most that the same notes give for any other music. That is the best score that is no
edition of the leader, or else the leader read backwards, which has its key and its figures and is there in a library
of any size.
"""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...models.performance import PLAYED, Note
from ...models.sheet import Sheet
from ..position import Follower
from .alignment import align
from .cells import ENTRY, FENCE, PIANO, QUANTA, ROWS, Cells
from .index import Index
from .steps import STEP_TABLE, Listener

CERTAIN = 12 * QUANTA  # over the chance level
LEAST_CHANCE_LEVEL = 10 * QUANTA
FRESH_LEVEL = 16 * QUANTA  # to which a pause brings it down: that of a few notes at some piece's opening
PATIENCE = 2  # times CERTAIN, up to which the edition that is preferred is waited for
MOST_EDITIONS = 12
PAUSE_SECONDS = 1.0
FAINT = 0.1  # the certainty below which a note changes nothing
KEPT_NOTES = 128
LOOKING_BACK = 256  # cells, for where a match began
HEAD_START = 10 * QUANTA  # for a path that is followed back, so that wrong notes at its end do not lose it


class Match(NamedTuple):
    """A score, and the notes that have been played of it from a column on."""

    key: str
    column: int
    notes: tuple[Note, ...]

    def follower(self, sheet: Sheet) -> Follower | None:
        """One that has heard the notes, if it bears the match out: it is sure enough of them to show their place."""
        follower = Follower(sheet)
        follower.move_to(self.column)
        for note in self.notes:
            follower.hear(note)
        return follower if follower.position.settled else None


class Pauses:
    """Counts the notes since the player last stopped."""

    def __init__(self) -> None:
        self._last_time = -math.inf
        self._notes = 0

    def notes_before(self, note: Note) -> int:
        """Since the pause. One that is doubtful neither counts nor ends a pause."""
        before = 0 if note.time - self._last_time >= PAUSE_SECONDS else self._notes
        if note.certainty >= PLAYED:
            self._last_time = note.time
            self._notes = before + 1
        return before


class LibrarySearch:
    """It has no clock, thread or queue.

    Attributes:
        preferred: Names of scores. Of two editions, the one that comes first here is found.
    """

    def __init__(self, index: Index) -> None:
        self.preferred: Sequence[str] = ()
        self._pauses = Pauses()
        self._listener = Listener()
        self._notes: deque[Note] = deque(maxlen=KEPT_NOTES)
        self._steps = np.zeros(0, STEP_TABLE)
        self._index = index
        self._evidence = np.zeros(index.table.shape[1], np.uint8)  # for a path that ends in each cell
        self._leads = np.zeros(len(index.keys), np.uint8)  # the most of it in each score
        self._editions: dict[tuple[int, int], bool] = {}

    def use(self, index: Index) -> None:
        """Search other scores from the next note on. Those that stay keep their evidence."""
        if index is self._index:
            return
        evidence = np.zeros(index.table.shape[1], np.uint8)
        for key in index.spans.keys() & self._index.spans.keys():
            evidence[index.spans[key]] = self._evidence[self._index.spans[key]]
        self._index = index
        self._evidence = evidence
        self._leads = np.zeros(len(index.keys), np.uint8)
        self._editions.clear()

    def forget(self) -> None:
        """What has been heard no longer counts."""
        if self._notes:
            self._listener = Listener()
            self._notes.clear()
            self._steps = self._steps[:0]
            self._evidence[:] = 0
            self._leads[:] = 0

    def hear(self, note: Note, open_key: str | None = None) -> Match | None:
        """Take the next note. If the score `open_key` has the music that is found, the match is in that one."""
        since_pause = self._pauses.notes_before(note)
        if note.certainty < FAINT or note.pitch not in PIANO or not self._index.keys:
            return None
        fade = 0
        if since_pause == 0:  # another piece may begin, which must not have to catch up with luck in the last
            self._editions.clear()
            fade = max(self._ranking()[1] - FRESH_LEVEL, 0)
        step = np.array([self._listener.step(note, since_pause, fade)], STEP_TABLE)
        self._notes.append(note)
        self._steps = np.concatenate([self._steps, step])[-KEPT_NOTES:]
        (self._leads,) = align(self._index.table, self._index.starts, self._evidence, step)
        return self._match(open_key) if self._leads.max() >= LEAST_CHANCE_LEVEL + CERTAIN else None

    def _match(self, open_key: str | None) -> Match | None:
        index = self._index
        editions, chance_level = self._ranking()
        leader = editions[0]
        if self._leads[leader] < chance_level + CERTAIN:
            return None
        chance_level = max(chance_level, self._lead_backwards(leader))
        margins = {score: int(self._leads[score]) - chance_level for score in editions}
        if margins[leader] < CERTAIN:
            return None
        if open_key in index.scores and self._is_edition(index.keys.index(open_key), leader):
            return self._trace_back(index.keys.index(open_key))

        order = {key: rank for rank, key in enumerate(self.preferred)} if len(editions) > 1 else {}
        editions.sort(key=lambda score: order.get(index.keys[score], len(order)))
        if margins[editions[0]] < CERTAIN and margins[leader] < PATIENCE * CERTAIN:
            return None
        return self._trace_back(next(score for score in editions if margins[score] >= CERTAIN))

    def _ranking(self) -> tuple[list[int], int]:
        """The leader with its editions, best first, and the most evidence for any other score."""
        leader, *others = np.argsort(~self._leads, kind="stable")[: MOST_EDITIONS + 1].tolist()
        editions = [leader]
        for score in others:
            if self._leads[score] <= LEAST_CHANCE_LEVEL or not self._is_edition(score, leader):
                return editions, max(int(self._leads[score]), LEAST_CHANCE_LEVEL)
            editions.append(score)
        return editions, LEAST_CHANCE_LEVEL

    def _is_edition(self, score: int, leader: int) -> bool:
        if (score, leader) not in self._editions:
            keys = self._index.keys
            column = self._cells(leader).columns[self._best_cell(leader)]
            self._editions[score, leader] = self._index.has_music_of(keys[score], keys[leader], int(column))
        return score == leader or self._editions[score, leader]

    def _cells(self, score: int) -> Cells:
        return self._index.scores[self._index.keys[score]]

    def _best_cell(self, score: int) -> int:
        return int(self._evidence[self._index.spans[self._index.keys[score]]].argmax())

    def _lead_backwards(self, score: int) -> int:
        table = self._cells(score).table[:, ::-1].copy()
        return int(_align_alone(table, np.zeros(table.shape[1], np.uint8), self._steps)[-1])

    def _trace_back(self, score: int) -> Match:
        """Align the notes from last to first with the cells before the best one. It began where that fits best."""
        cells = self._cells(score)
        last = self._best_cell(score)
        # The first cells of any table are a fence, and a path from there enters the next.
        way_back = np.arange(last + FENCE, max(last - LOOKING_BACK, 0), -1).clip(max=len(cells.columns) - 1)
        table = np.ascontiguousarray(cells.table[:, way_back])
        table[ENTRY] = 0
        table[ENTRY, FENCE] = HEAD_START
        steps = self._steps[::-1].copy()
        for name in ("stay", "advance"):  # these are of the silence before a note
            steps[name][1:] = steps[name][:-1].copy()
        steps["fade"] = 0
        steps["late"][0] = 0
        steps["late"][1:] = HEAD_START
        count = int(_align_alone(table, np.zeros(len(way_back), np.uint8), steps).argmax()) + 1
        evidence = np.zeros(len(way_back), np.uint8)
        _align_alone(table, evidence, steps[:count])
        column = int(cells.columns[way_back[evidence.argmax()]])
        return Match(self._index.keys[score], column, tuple(self._notes)[-count:])


def _align_alone(table: np.ndarray, evidence: np.ndarray, steps: np.ndarray) -> np.ndarray:
    return align(table, np.array([0, len(evidence)]), evidence, steps)[:, 0]


def warm_up_search() -> None:
    """Compile or load the alignment now, and not at the first key."""
    _align_alone(np.zeros((ROWS, FENCE), np.uint8), np.zeros(FENCE, np.uint8), np.zeros(1, STEP_TABLE))
