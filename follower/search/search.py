"""Which score is being played: notes go in, and once one score stands out, a match comes out.

Any playing fits somewhere in a library for a while, and plain playing fits longer. So evidence counts only as far as
it passes the *chance level*: the most that the same notes give for any other music. That is the best score that is no
edition of the leader, or else the leader read backwards, which has its key and its figures and is there in a library
of any size.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ...models.performance import PIANO, PLAYED, Note
from ...models.sheet import Table
from ..dtw.shifts import SHIFTS, unshifted
from .alignment import align_alone
from .cells import FENCE, QUANTA, ROWS, Cells
from .index import Index
from .match import Match, traced_back
from .steps import STEP_TABLE, Listener, lowered

# Evidence
CERTAIN = 12 * QUANTA  # over the chance level
PATIENCE = 24 * QUANTA  # over it, up to which the edition that is preferred is waited for
CERTAIN_SHIFT = 16 * QUANTA  # over any other shift
LEAST_CHANCE_LEVEL = 10 * QUANTA
FRESH_LEVEL = 12 * QUANTA  # to which a pause brings that down: a few notes at some piece's opening
BEYOND_CHANCE = 40 * QUANTA  # no other music gets so much

MOST_EDITIONS = 12
EDITION_NOTES = 20  # in a row beyond chance, which make a score an edition however badly it was read
PAUSE_SECONDS = 1.0
FAINT = 0.1  # the certainty below which a note changes nothing
KEPT_NOTES = 128
BACKWARDS_CELLS = 4000  # on either side of the leader's best
UNMATCHED_NOTES = 40  # after which other shifts are tried,
SHIFTED_NOTES = 56  # on so many at most

Attempt = Callable[[], Match | None]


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
        preferred: Keys of scores. Of two editions, the one that comes first here is found.
    """

    def __init__(self, index: Index, preferred: Sequence[str] = ()) -> None:
        self.preferred = preferred
        self._pauses = Pauses()
        self._listener = Listener()
        self._notes: deque[Note] = deque(maxlen=KEPT_NOTES)
        self._steps: Table = np.zeros(0, STEP_TABLE)  # one for each of them
        self._unmatched = 0  # notes since the last match, or the last try under other shifts
        self._index = index
        self._evidence = index.no_evidence()  # for a path that ends in each cell
        self._leads = np.zeros(len(index.keys), np.uint8)  # the most of it in each score
        self._beyond_chance = np.zeros(len(index.keys), int)  # for how many notes that has been so
        self._editions: dict[tuple[int, int], bool] = {}  # by score and leader, since the pause

    def use(self, index: Index) -> None:
        """Search other scores from the next note on. Those that stay keep their evidence."""
        if index is self._index:
            return
        evidence = index.no_evidence()
        for key in index.spans.keys() & self._index.spans.keys():
            evidence[index.spans[key]] = self._evidence[self._index.spans[key]]
        self._index = index
        self._evidence = evidence
        self._leads = np.zeros(len(index.keys), np.uint8)
        self._beyond_chance = np.zeros(len(index.keys), int)
        self._editions.clear()

    def hear(self, note: Note, open_key: str | None = None) -> Match | None:
        """Take the next note. If the score `open_key` has the music that is found, the match is in that one."""
        since_pause = self._pauses.notes_before(note)
        if note.certainty < FAINT or note.pitch not in PIANO or not self._index.keys:
            return None
        fade = 0
        if since_pause == 0:  # another piece may begin, which must not have to catch up with luck in the last
            self._editions.clear()
            _, chance_level = self._ranking()
            fade = max(chance_level - FRESH_LEVEL, 0)
        step = np.array([self._listener.step(note, since_pause, fade)], STEP_TABLE)
        self._notes.append(note)
        self._steps = np.concatenate([self._steps, step])[-KEPT_NOTES:]
        self._leads = self._index.align(self._evidence, step)
        self._beyond_chance = (self._beyond_chance + 1) * (self._leads >= BEYOND_CHANCE)
        match = self._match(open_key)
        self._unmatched = 0 if match else self._unmatched + (note.certainty >= PLAYED)
        return match

    def other_shifts(self, open_key: str | None = None) -> Attempt | None:
        """Now and then while nothing is found: work that tries the last notes as if the instrument were transposed.

        It takes some hundred times as long as a note, and may be done on another thread.
        """
        if self._unmatched < UNMATCHED_NOTES:
            return None
        self._unmatched = 0
        notes = list(self._notes)[-SHIFTED_NOTES:]
        return partial(_shifted_match, self._index, self.preferred, open_key, notes, self._steps[-SHIFTED_NOTES:])

    def _match(self, open_key: str | None) -> Match | None:
        if self._leads.max() < LEAST_CHANCE_LEVEL + CERTAIN:
            return None
        keys = self._index.keys
        editions, chance_level = self._ranking()
        leader = editions[0]
        if self._leads[leader] < chance_level + CERTAIN:
            return None
        chance_level = max(chance_level, self._lead_backwards(leader))
        margins = {score: int(self._leads[score]) - chance_level for score in editions}
        if margins[leader] < CERTAIN:
            return None
        if open_key in self._index.scores and self._is_edition(keys.index(open_key), leader):
            return self._match_in(keys.index(open_key))

        ranks = {key: rank for rank, key in enumerate(self.preferred)}
        editions.sort(key=lambda score: ranks.get(keys[score], len(ranks)))
        if margins[editions[0]] < CERTAIN and margins[leader] < PATIENCE:
            return None
        return self._match_in(next(score for score in editions if margins[score] >= CERTAIN))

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
        if score == leader or self._beyond_chance[score] >= EDITION_NOTES:
            return True
        if (score, leader) not in self._editions:
            keys = self._index.keys
            column = self._cells(leader).columns[self._best_cell(leader)]
            self._editions[score, leader] = self._index.has_music_of(keys[score], keys[leader], int(column))
        return self._editions[score, leader]

    def _lead_backwards(self, score: int) -> int:
        best = self._best_cell(score)
        table = self._cells(score).table[:, max(best - BACKWARDS_CELLS, 0) : best + BACKWARDS_CELLS]
        return int(align_alone(table[:, ::-1].copy(), np.zeros(table.shape[1], np.uint8), self._steps)[-1])

    def _match_in(self, score: int) -> Match:
        key = self._index.keys[score]
        return traced_back(key, self._cells(score), self._best_cell(score), self._notes, self._steps)

    def _cells(self, score: int) -> Cells:
        return self._index.scores[self._index.keys[score]]

    def _best_cell(self, score: int) -> int:
        return int(self._evidence[self._index.spans[self._index.keys[score]]].argmax())


def _shifted_match(
    index: Index, preferred: Sequence[str], open_key: str | None, notes: list[Note], steps: Table
) -> Match | None:
    """Its notes are as they were played. A follower must find the shift for itself, which is a second test."""
    shifted = (lowered(steps, shift) for shift in SHIFTS.tolist())
    leads = np.array([int(index.align(index.no_evidence(), own).max()) if len(own) else 0 for own in shifted])
    runner_up, best = leads.argsort()[-2:]
    shift = int(SHIFTS[best])
    if shift == 0 or leads[best] < leads[runner_up] + CERTAIN_SHIFT:
        return None
    search = LibrarySearch(index, preferred)
    *_, match = (search.hear(unshifted(note, shift), open_key) for note in notes)
    return match and match._replace(notes=tuple(notes[-len(match.notes) :]))


def warm_up_search() -> None:
    """Compile or load the search now, and not at the first key."""
    steps = np.array([Listener().step(Note(0, PIANO.start), 0, 0)], STEP_TABLE)
    align_alone(np.zeros((ROWS, FENCE), np.uint8), np.zeros(FENCE, np.uint8), steps)
