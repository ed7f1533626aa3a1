"""Score following by online DTW: a Viterbi beam search over a Sheet's columns, with one step for each played note.

State
    A hypothesis (`beam.HYPOTHESIS`) is a column together with the cheapest way found of reaching it: which of its heads
    have been played, the tempo, which hands are playing, whether the clef or the key was misread, and which pass of a
    repeat this is. The beam holds those that cost little more than the best. They gather in windows: one round the
    player, and others wherever the music fits as well.

Recurrence
    With D(n, c) the least cost of the first n notes that ends in column c, and m(n, c) the cost of matching note n's
    bootleg column to c (`matching`):

        D(n, c) = m(n, c) + min( D(n - 1, c)      + stay             the same chord           `transitions.stay`
                                 D(n - 1, b)      + advance(b, c)    on from an earlier b,    `transitions.advance`
                                                                     or by a written jump
                                 min D(n - 1, .)  + leap(c) )        a restart, anywhere      `leaps.leap`

    Costs are in nats (`costs`). A step depends on the past only, and takes about the same time in any size of book.
    A transcribed note may also be dismissed as a false onset, which is one more way to stay.
    Each hypothesis names its parent, so a back-trace from the last note gives the best whole path.

Sources
    Bootleg space is from Tanprasert, Jenrungrot, Müller and Tsai, "MIDI-Sheet Music Alignment Using Bootleg Score
    Synthesis" (2019). The errors that a note may be (missing, extra, wrong, or out of order in its chord) are those of
    the HMM that Simonetta, Ntalampiras and Avanzini use in "Audio-to-Score Alignment Using Deep Automatic Music
    Transcription" (2021).
"""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from ...models.compiling import compiled, specialised
from ...models.performance import PITCHES, Note
from ...models.sheet import Sheet, Table
from ..bootleg import bootleg_column
from .beam import (
    COLUMN_FIELDS,
    HYPOTHESIS,
    MOST_ALIVE,
    MOST_CANDIDATES,
    NONE,
    RANK,
    SLOTS_PER_COLUMN,
    TALLY,
    Candidates,
    Lineage,
    clear,
    first_beam,
    limit_for,
    prune,
)
from .costs import IMPOSSIBLE, Costs
from .cursor import WINDOW
from .leaps import HABIT_STEP, LEAD, Search, account, first_origin, is_on_a_tune, leap
from .matching import learn
from .observation import BREAK_SECONDS, first_observation, learn_accompaniment, observe, remember
from .reference import Reference, reference_of
from .rests import rest_ahead, rest_seconds
from .transitions import advance, stay

EVIDENCE_AFTER_A_BREAK = 11.0  # anything may come next, so the old path has to prove itself again
RESTART_REACH = 4  # columns that may have been played before a restart is noticed
PRACTISED = 0.9  # how familiar a restart makes its columns,
PRACTISED_FADING = 0.7  # and what is left of that at each restart after it
MOST_PRACTISED = 1.6


class Workspace(NamedTuple):
    """What a step keeps for the next. A single record is held as a table of one row, which Numba takes far faster."""

    costs: Table
    note: Table
    beam: Table  # with room to spare
    ranks: Table
    candidates: Table
    rows: np.ndarray
    tally: Table
    leads: Table
    origin: Table


def _new_workspace(costs: Costs, columns: int) -> Workspace:
    return Workspace(
        costs=costs.table(),
        note=first_observation(),
        beam=first_beam(),
        ranks=np.zeros(MOST_ALIVE, RANK),
        candidates=np.zeros(MOST_CANDIDATES, HYPOTHESIS),
        rows=np.zeros(SLOTS_PER_COLUMN * columns, np.int32),
        tally=np.zeros(1, TALLY),
        leads=np.zeros(columns, LEAD),
        origin=first_origin(),
    )


class OnlineDTW:
    """`within` holds the hypotheses to some columns."""

    def __init__(self, sheet: Sheet, costs: Costs | None = None, within: range | None = None) -> None:
        self._costs = costs or Costs()
        self._begin(len(sheet.columns))
        self._refer_to(sheet, within or range(len(sheet.columns)))

    def _begin(self, columns: int) -> None:
        self._workspace = workspace = _new_workspace(self._costs, columns)
        self._alive = 1
        self.rest = 0  # columns after the best hypothesis's in which the hands that are playing have nothing
        # These are read at every note, and NumPy is slow to find a field by its name.
        self._columns = workspace.beam["column"]
        self._evidences = workspace.beam["evidence"]
        self._leaps = workspace.beam["leaps"]
        self._landings = workspace.beam["landed"]
        self._clef_errors = workspace.beam["clef_error"]
        self._habit = workspace.origin["habit"]

    def _refer_to(self, sheet: Sheet, within: range) -> None:
        self.reference = reference_of(sheet, self._costs, within)
        any_note = (0.0, 0, 1.0, bootleg_column(0))
        self._step = specialised(_step, self.reference, self._workspace, self._alive, NONE, *any_note)

    def another(self) -> Self:
        """A DTW that has heard nothing, on the same reference and with the same hints."""
        other = copy(self)
        other._begin(len(self._workspace.leads))
        other._workspace.leads["hint"] = self._workspace.leads["hint"]
        other._workspace.origin["hint"] = self._workspace.origin["hint"]
        return other

    @property
    def beam(self) -> Table:
        """The hypotheses after the notes so far, cheapest first. The next step writes over them."""
        return self._workspace.beam[: self._alive]

    @property
    def column(self) -> int:
        """Of the best hypothesis."""
        return self._columns.item(0)

    @property
    def evidence(self) -> float:
        """For the best hypothesis."""
        return self._evidences.item(0)

    @property
    def lineage(self) -> Lineage:
        """Of the best hypothesis."""
        return Lineage(self._leaps.item(0), self._landings.item(0))

    @property
    def rest_seconds(self) -> float:
        """How long the columns of `rest` take."""
        return self._workspace.note["rest"].item()

    @property
    def both_clefs_misread(self) -> bool:
        """According to the best hypothesis."""
        return self._clef_errors.item(0, 0) != 0 and self._clef_errors.item(0, 1) != 0

    def step(self, note: Note, origin: int = NONE) -> float:
        """Take one note, and return what it added to the least cost.

        Leaps are measured from the column `origin`, by default that of the best hypothesis.
        """
        if not 0 <= note.pitch < PITCHES:
            raise ValueError(f"A MIDI pitch is from 0 to {PITCHES - 1}, not {note.pitch}.")
        pitch = int(note.pitch)
        self._alive, self.rest, paid = self._step(
            self.reference,
            self._workspace,
            self._alive,
            origin,
            note.time,
            pitch,
            note.certainty,
            bootleg_column(pitch),
        )
        return paid

    def hint(self, columns: slice, strength: float) -> None:
        """The player has said that they are in these columns. It takes the place of any hint before."""
        self._workspace.leads["hint"] = 0
        self._workspace.leads["hint"][columns] = strength
        self._workspace.origin["hint"] = strength

    @property
    def habit(self) -> float:
        """From 0 to 1: how much the player has been restarting."""
        return self._habit.item()

    def note_start(self, column: int, *, again: bool) -> None:
        """The player is known to have begun at this column. Leaps to it become likelier, and after a restart any."""
        self._workspace.leads["practised"] *= PRACTISED_FADING
        self._practise(column, PRACTISED)
        if again:
            self._workspace.origin["habit"] += HABIT_STEP * (1 - self.habit)

    def correct_start(self, wrong: int, right: int) -> None:
        """The last start turns out to have been in another printing."""
        self._practise(wrong, -PRACTISED)
        self._practise(right, PRACTISED)

    def _practise(self, column: int, amount: float) -> None:
        practised = self._workspace.leads["practised"][max(column - RESTART_REACH, 0) : column + 1]
        practised[:] = (practised + amount).clip(0, MOST_PRACTISED)

    def revise(self, sheet: Sheet, within: range) -> None:
        """Take other jumps, pitches and bounds for the same columns, and keep the hypotheses that are within them."""
        learnt = self.reference.heads["known_error"]
        self._refer_to(sheet, within)
        self.reference.heads["known_error"] = learnt
        self.keep_within(within)

    def grow(self, sheet: Sheet, moved: np.ndarray, within: range) -> None:
        """Take the music of other pages, in which the columns have `moved`. Hypotheses on pages that are gone end."""
        columns = len(sheet.columns)
        leads = np.zeros(columns, LEAD)
        kept = np.flatnonzero(moved != NONE)
        leads[moved[kept]] = self._workspace.leads[kept]
        self._workspace = self._workspace._replace(rows=np.zeros(SLOTS_PER_COLUMN * columns, np.int32), leads=leads)
        self._refer_to(sheet, within)
        for name in COLUMN_FIELDS:
            self.beam[name] = moved[self.beam[name]]
        self.keep_within(within)

    def keep_within(self, columns: range) -> None:
        """Drop the hypotheses outside these columns. With none left, the player may start anywhere again."""
        kept = self.beam[(self.beam["column"] >= columns.start) & (self.beam["column"] < columns.stop)]
        if not len(kept):
            kept = self.beam[:1]
            kept["column"] = kept["previous"] = kept["repeated"] = NONE
            kept["evidence"] = 0
            self._workspace.origin["waiting"] = 0
            self._workspace.origin["adrift"] = self._workspace.origin["running"] = IMPOSSIBLE
        self._keep(kept)

    def prefer(self, column: int, margin: float) -> None:
        """Put every other window at least so far behind the one round this column."""
        beam = self.beam
        near = np.abs(beam["column"] - column) <= WINDOW
        if near.any():
            best = beam[near][0]
            for name in ("cost", "toll"):  # forgetting draws a cost back towards its toll
                beam[name][~near] = np.maximum(beam[name][~near], best[name] + margin)
            self._keep(beam[np.argsort(beam["cost"], kind="stable")])

    def go_with(self, lineage: Lineage, left: Lineage, margin: float) -> None:
        """The player has been found in one lineage, having `left` another.

        Only that other can win them back by having leapt less. A twin passage that was never theirs would need this
        leap too, so its toll is raised to at least the `margin` over theirs.
        """
        beam = self.beam
        tolls = beam["toll"]
        own = tolls[lineage.holds(beam)][0]
        strangers = (tolls < own - self._costs.loyalty) & ~left.holds(beam)
        tolls[strangers] = own + margin

    def _keep(self, hypotheses: Table) -> None:
        """These are the beam now, cheapest first."""
        hypotheses["cost"] -= hypotheses["cost"][0]
        hypotheses["row"] = np.arange(len(hypotheses))
        self._alive = len(hypotheses)
        self.beam[:] = hypotheses


@compiled(nogil=True, allocates=False)
def _step(
    reference: Reference,
    workspace: Workspace,
    alive: int,
    origin: int,
    time: float,
    pitch: int,
    certainty: float,
    bootleg: np.ndarray,
) -> tuple[int, int, float]:
    """Returns how many hypotheses are alive, the rest after the best, and what the note added to the least cost."""
    beam = workspace.beam
    costs = workspace.costs[0]
    note = workspace.note[0]
    candidates = Candidates(workspace.candidates, workspace.rows, workspace.tally[0])
    search = Search(workspace.leads, workspace.origin[0])
    search.origin.column = origin

    observe(note, time, pitch, certainty, bootleg, costs)
    clear(candidates)
    for row in range(alive):
        hypothesis = beam[row]
        if note.idle > BREAK_SECONDS:
            hypothesis.evidence = min(hypothesis.evidence, EVIDENCE_AFTER_A_BREAK)
        if hypothesis.column != NONE and hypothesis.cost < limit_for(candidates, hypothesis, costs):
            stay(reference, candidates, hypothesis, note, costs)
            advance(reference, candidates, hypothesis, note, costs)
    if not note.faint:
        leap(reference, search, candidates, beam[0], note, costs)
        remember(note)
    if not candidates.tally.count:  # the player has not begun, and this note begins nothing
        return 1, 0, min(costs.warming_up, note.dismissal)
    account(search.origin, candidates.tally.least, is_on_a_tune(reference, beam[0]), note, costs)
    alive = prune(candidates, workspace.ranks, beam, note.elsewhere, costs)
    learn(reference.heads, beam[0], costs)
    if beam[0].evidence >= costs.enough_evidence and is_on_a_tune(reference, beam[0]) and not note.faint:
        learn_accompaniment(note, beam[0].head == NONE)
    rest = rest_ahead(reference.heads, reference.columns, beam[0].column, note)
    note.rest = rest_seconds(reference.columns, beam[0], rest, costs)
    return alive, rest, candidates.tally.least
