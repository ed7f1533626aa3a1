"""Following a piano whose keys may all sound a semitone out.

A transcriber finds a piano's tuning only to the nearest semitone: at A = 415 Hz every key sounds like the one below.
The score can tell. So a DTW runs for each shift, until one of them has clearly explained the playing best.
"""

from collections.abc import Sequence

from ...models.performance import PITCHES, PLAYED, Note
from ...models.sheet import Sheet, Table
from .beam import NONE
from .costs import Costs
from .online import OnlineDTW

SHIFTS = (0, -1, 1)  # semitones by which a piano sounds above the page
MOST_BEHIND = 40.0  # nats that are remembered against a shift
TAKING_OVER = 12.0  # by which another must lead,
CONVINCING = 25.0  # and the evidence that it must have
LOST_NOTES = 60  # without such evidence, after which all shifts are tried again


class ShiftSearch:
    """An online DTW for each shift. `leader` is the one to believe. A keyboard's notes are never shifted."""

    def __init__(self, sheet: Sheet, costs: Costs | None = None, within: range | None = None) -> None:
        in_tune = OnlineDTW(sheet, costs, within)
        self.dtws = {shift: in_tune.another() if shift else in_tune for shift in SHIFTS}
        self.shift = 0
        self.decided = False
        self._leads: dict[int, float] = dict.fromkeys(SHIFTS, 0.0)  # over the leader, in nats
        self._lost_notes = 0

    @property
    def leader(self) -> OnlineDTW:
        return self.dtws[self.shift]

    @property
    def beam(self) -> Table:
        return self.leader.beam

    def step(self, note: Note, origin: int = NONE) -> None:
        if note.certainty == 1:
            self.leader.step(note, origin)
            return
        paid = self.leader.step(unshifted(note, self.shift), origin)
        convincing = _is_convincing(self.leader)
        self._lost_notes = 0 if convincing else self._lost_notes + (note.certainty >= PLAYED)
        if self.decided and self._lost_notes < LOST_NOTES:
            return

        rivals = [shift for shift in SHIFTS if shift != self.shift]
        for shift in rivals:
            gain = paid - self.dtws[shift].step(unshifted(note, shift))
            self._leads[shift] = max(self._leads[shift] + gain, -MOST_BEHIND)
        best = max(rivals, key=self._leads.__getitem__)
        self.decided = convincing and self._leads[best] == -MOST_BEHIND
        if self._leads[best] > TAKING_OVER and _is_convincing(self.dtws[best]):
            self._leads = {shift: lead - self._leads[best] for shift, lead in self._leads.items()}
            self.shift = best


def find_shift(sheet: Sheet, notes: Sequence[Note], costs: Costs | None = None) -> int:
    """The semitones by which a transcribed performance sounds above the page."""
    if all(note.certainty == 1 for note in notes):
        return 0
    search = ShiftSearch(sheet, costs)
    for note in notes:
        search.step(note)
        if search.decided:
            break
    return search.shift


def unshifted(note: Note, shift: int) -> Note:
    """With the pitch of the key that was struck."""
    return note._replace(pitch=min(max(note.pitch - shift, 0), PITCHES - 1)) if shift else note


def _is_convincing(dtw: OnlineDTW) -> bool:
    return dtw.beam["evidence"][0] >= CONVINCING
