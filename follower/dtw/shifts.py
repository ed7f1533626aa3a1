"""Following an instrument that sounds higher or lower than the page.

A keyboard may be transposed or shifted by octaves, and at A = 415 Hz every key of a piano sounds like the one below.
While the playing fits nowhere, a cheap search proposes the shift under which it would fit best. A rival DTW then hears
the same notes under that shift, and takes over if it explains them clearly better.
"""

from collections import deque
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ...models.compiling import compiled
from ...models.notation import OCTAVE
from ...models.performance import CHORD_SECONDS, PITCHES, PLAYED, Note
from ...models.sheet import Sheet
from .beam import NONE
from .costs import Costs
from .leaps import RUN_REACH
from .online import OnlineDTW
from .reference import Reference, posting_from

SHIFTS = np.array([-2 * OCTAVE, *range(-OCTAVE, OCTAVE + 1), 2 * OCTAVE])  # semitones above the page

# Proposing a shift
DOUBTED_NOTES = 12  # in a row, from which one is proposed,
PROPOSAL_INTERVAL = 6  # and again after so many more
RECENT_NOTES = 32  # that it is judged on
REACH = 1500  # columns either side of where the player was last known to be
NEAR_UNREAD = 24  # columns from a page that could not be read, within which none is
TUNE_RANGE = 10  # semitones below the highest of them, within which a lead sheet's tune is sought
LEAST_GAIN = 2.0  # of its best chain over that of the present shift

# Trying it
CATCHING_UP = 4  # notes that a rival hears at each step, so that no key waits long
TRIAL_NOTES = 24  # after which a rival that fits nowhere is dropped
MOST_BEHIND = 30.0  # nats, at which any is
TAKING_OVER = 15.0  # by which it must lead,
CONVINCING = 28.0  # and the evidence that it must have


class Heard(NamedTuple):
    number: int  # of notes before it
    note: Note
    paid: float  # by the leader


@dataclass
class Rival:
    shift: int
    dtw: OnlineDTW
    first: int  # the number of the first note that it was given
    unheard: deque[Heard]
    notes: int = 0  # that it has heard
    lead: float = 0.0  # over the leader, in nats


class ShiftSearch:
    """An online DTW that finds the instrument's shift.

    Attributes:
        leader: The DTW to believe.
        shift: The semitones by which it takes the notes to sound above the page.
    """

    def __init__(self, sheet: Sheet, costs: Costs | None = None, within: range | None = None) -> None:
        self._costs = costs or Costs()
        self.leader = OnlineDTW(sheet, self._costs, within)
        self.shift = 0
        self._rival: Rival | None = None
        self._recent: deque[Heard] = deque(maxlen=RECENT_NOTES)
        self._count = 0  # of the notes heard
        self._doubted = 0  # of those, in a row
        self._sure_until = 0  # the count when the shift was last beyond doubt
        self._near = within.start if within else 0  # the column where the player was last known to be
        self._changes: list[tuple[int, int]] = []  # a note's number, and the shift from there on

    def step(self, note: Note, origin: int = NONE) -> None:
        """Take one note. Leaps are measured from the column `origin`, as in `OnlineDTW.step`."""
        heard = Heard(self._count, note, self.leader.step(unshifted(note, self.shift), origin))
        self._count += 1
        if note.certainty < PLAYED:
            return
        self._recent.append(heard)
        self._weigh_doubt()
        if self._rival:
            self._rival.unheard.append(heard)
            self._try(self._rival)
        elif self._doubted >= DOUBTED_NOTES and self._doubted % PROPOSAL_INTERVAL == 0:
            self._rival = self._propose()

    def look_near(self, column: int) -> None:
        """The player has said where they are, so what they played before says nothing of the shift."""
        self._near = column
        self._rival = None
        self._recent.clear()
        self._doubted = 0

    def grow(self, sheet: Sheet, moved: np.ndarray, within: range) -> None:
        """As `OnlineDTW.grow`. A shift that is on trial is proposed again, from the same notes."""
        self.leader.grow(sheet, moved, within)
        self._near = max(int(moved[self._near]), within.start)
        self._rival = None

    def shifts(self) -> np.ndarray:
        """The shift of each note so far, as it looks with hindsight."""
        shifts = np.zeros(self._count, int)
        for first, shift in self._changes:
            shifts[first:] = shift
        return shifts

    def _weigh_doubt(self) -> None:
        """An instrument that is an octave out can be followed as two misread clefs, so those raise doubt too."""
        evidence = self.leader.evidence
        if evidence < self._costs.settling_evidence or self.leader.both_clefs_misread:
            self._doubted += 1
            return
        self._doubted = 0
        if evidence >= CONVINCING:
            self._sure_until = self._count
            self._near = self.leader.column

    def _propose(self) -> Rival | None:
        reference = self.leader.reference
        if reference.columns["before_unread"][max(self._near - NEAR_UNREAD, 0) : self._near + NEAR_UNREAD].any():
            return None  # the player is on that page, whose music may well return in another key
        notes = [heard.note for heard in self._recent]
        if reference.columns["tune"][min(self._near, len(reference.columns) - 1)]:
            notes = _skyline(notes)
        pitches = np.array([note.pitch for note in notes], np.int64)
        chains = longest_chains(reference, pitches, self._near)
        shift = int(SHIFTS[np.lexsort((np.abs(SHIFTS), -chains))[0]])
        if chains.max() < chains[SHIFTS.searchsorted(self.shift)] + LEAST_GAIN:
            return None
        return Rival(shift, self.leader.another(), self._recent[0].number, deque(self._recent))

    def _try(self, rival: Rival) -> None:
        for _ in range(min(CATCHING_UP, len(rival.unheard))):
            heard = rival.unheard.popleft()
            rival.lead += heard.paid - rival.dtw.step(unshifted(heard.note, rival.shift), self._near)
            rival.notes += 1
        if rival.unheard:
            return
        evidence = rival.dtw.evidence
        if rival.lead > TAKING_OVER and evidence >= CONVINCING:
            self._changes.append((min(self._sure_until, rival.first), rival.shift))
            self.leader = rival.dtw
            self.shift = rival.shift
            self.look_near(rival.dtw.column)
        elif rival.lead < -MOST_BEHIND or (rival.notes >= TRIAL_NOTES and evidence < self._costs.enough_evidence):
            self._rival = None


def _skyline(notes: list[Note]) -> list[Note]:
    """Those that may be a tune: each on top of its chord, and high among the rest."""
    tops: list[Note] = []
    for note in notes:
        if tops and note.time - tops[-1].time <= CHORD_SECONDS:
            tops[-1] = max(tops[-1], note, key=attrgetter("pitch"))
        else:
            tops.append(note)
    lowest = max(note.pitch for note in tops) - TUNE_RANGE
    return [note for note in tops if note.pitch >= lowest]


def longest_chains(reference: Reference, pitches: np.ndarray, near: int) -> np.ndarray:
    """For each of SHIFTS, the best chain of these notes through columns that hold them, in order and close together.

    A chain gains 1 for each note that it takes, and loses 1 for each that it passes over.
    """
    first = max(near - REACH, 0)
    is_tune = reference.columns["tune"][first : first + 2 * REACH] > 0
    standing = np.zeros((len(SHIFTS), RUN_REACH + len(is_tune)), np.int8)
    longest = np.zeros(len(SHIFTS), np.int64)
    _chain(reference, pitches - SHIFTS[:, None], first, is_tune, standing, longest)
    return longest


@compiled(nogil=True)
def _chain(
    reference: Reference,
    pitches: np.ndarray,
    first: int,
    is_tune: np.ndarray,
    standing: np.ndarray,
    longest: np.ndarray,
) -> None:
    """`pitches`, `standing` and `longest` have a row for each shift. `is_tune` begins at the column `first`.

    A column's standing is the best chain that ends there plus the number of its last note, so that it need not be
    lowered for each note that is passed over. RUN_REACH empty columns come before the first.
    """
    for shift in range(len(pitches)):
        own = standing[shift]
        best = 0
        for number in range(pitches.shape[1]):
            pitch = pitches[shift, number]
            if not 0 <= pitch < PITCHES:
                continue
            start = posting_from(reference, pitch, first)
            end = posting_from(reference, pitch, first + len(is_tune))
            for posting in range(end - 1, start - 1, -1):  # backwards, so that a note does not lengthen its own chain
                row = np.uint64(reference.postings[posting] - first)  # unsigned, or Numba tests each index's sign
                here = row + np.uint64(RUN_REACH)
                before = 0 if is_tune[row] else own[here]  # a tune has one note to a column
                for earlier in range(RUN_REACH):
                    before = max(before, own[row + np.uint64(earlier)])
                length = max(before - number + 1, 0) + 1
                own[here] = length + number
                best = max(best, length)
        longest[shift] = best


def unshifted(note: Note, shift: int) -> Note:
    """With the pitch that is printed for it."""
    return note._replace(pitch=min(max(note.pitch - shift, 0), PITCHES - 1)) if shift else note
