"""Searching the whole book for where the player may have leapt to, or begun."""

from typing import NamedTuple

import numpy as np

from ...models.compiling import kernel
from ...models.notation import OCTAVE
from ...models.sheet import Record, Table
from .beam import NONE, Candidates, extend
from .costs import IMPOSSIBLE
from .reference import Reference, posting_from

NEAR_SEEDS = 160  # columns round the player at which a single note may start a hypothesis
NEAR_SEEDS_BEHIND = 106  # of those
FAR_SEEDS = 64  # in the rest of the book,
FAR_RUN = 4  # after more than so many notes in a row have led up to one
RUN_REACH = 2  # columns from one note of a run to the next
LONGEST_RUN = 16
NOTE_IN_A_RUN = 1.0  # what each is taken to cost

MISFIT_MEMORY = 0.01  # the newest note's share
HABIT_MEMORY = 0.002  # the share that each note takes away
HABIT_STEP = 0.5  # and of what is lacking, that each restart adds

NEAR_COLUMNS = 30  # within which distance hardly counts
FAR_COLUMNS = 1500  # beyond which it counts no more
LEAST_FAMILIAR = 0.05

# What is known of each column as the target of a leap.
LEAD = np.dtype(
    [
        ("hint", "f4"),  # how strongly the player has said that they are here
        ("practised", "f4"),  # how lately and how often they restarted here
        ("run", "i4"),  # how many notes in a row led up to it,
        ("run_end", "i4"),  # and the number of the last of them,
        ("tune", "i4"),  # with its pitch if it was a tune's, and else 0
    ]
)
# What is known of the player, as the origin of a leap.
ORIGIN = np.dtype(
    [
        ("column", "i4"),  # from which leaps are measured, or NONE for the best hypothesis's
        ("hint", "f8"),  # the strength of the hint that is in force
        ("misfit", "f8"),  # what a note has lately cost
        ("habit", "f8"),  # from 0 to 1: how much the player has been restarting
        # The rest are costs of being nowhere on the page, over that of the best hypothesis.
        ("waiting", "f8"),  # the player has not begun
        ("adrift", "f8"),  # they have leapt, and no note has fitted since
        ("running", "f8", LONGEST_RUN + 1),  # they leapt so many notes ago, and every note has fitted
    ],
    align=True,
)


def first_origin() -> Table:
    origin = np.zeros(1, ORIGIN)
    origin["misfit"] = NOTE_IN_A_RUN
    origin["adrift"] = origin["running"] = IMPOSSIBLE
    return origin


class Search(NamedTuple):
    leads: Table
    origin: Record


@kernel
def leap(
    reference: Reference, search: Search, candidates: Candidates, best: Record, note: Record, costs: Record
) -> None:
    """Start hypotheses at columns that hold the pitch: at all that are near, and at far ones after a run of notes."""
    first = reference.starts[note.pitch]
    end = reference.starts[note.pitch + 1]
    left = best.column if search.origin.column == NONE else search.origin.column
    first_near = max(min(posting_from(reference, note.pitch, left) - NEAR_SEEDS_BEHIND, end - NEAR_SEEDS), first)
    leaving = _leaving_cost(reference, search.origin, best, note, costs)
    search.origin.running[0] = leaving
    search.origin.adrift = min(search.origin.adrift, leaving)
    waiting = search.origin.waiting < costs.beam
    # A note that fits where the player was says nothing for a leap, unless a pause came before it.
    doubted = candidates.tally.least > costs.good_fit or note.pause > 0 or search.origin.adrift < leaving or waiting

    far_seeds = 0
    for index in range(end - 1, first - 1, -1):  # backwards, so that a note does not lengthen its own run
        column = reference.postings[index]
        run = _lengthen_run(reference, search.leads, column, note)
        if not doubted:
            continue
        lead = search.leads[column]
        target = reference.columns[column]
        familiar = lead.hint > 0 or _familiarity(target, lead, note, costs) > LEAST_FAMILIAR
        near = familiar or first_near <= index < first_near + NEAR_SEEDS
        if not near and (run < FAR_RUN or far_seeds == FAR_SEEDS):
            continue
        # A far run began some notes ago, and has been spared what they cost the best hypothesis.
        spared_notes = 0 if near else min(run, LONGEST_RUN)
        cost, toll = _price(target, lead, column, left, spared_notes, search.origin, note, costs)
        if cost < candidates.tally.limit:
            far_seeds += not near
            row = extend(candidates, best, column, False, cost, costs)
            if row != NONE:
                _land(candidates.hypotheses[row], reference, note, toll)


@kernel
def account(origin: Record, paid: float, on_a_tune: bool, note: Record, costs: Record) -> None:
    """The best hypothesis has `paid` for the note."""
    origin.adrift += min(note.under_tune if on_a_tune else costs.extra, note.dismissal) - paid
    if origin.waiting < costs.beam:
        warming_up = max(costs.warming_up, note.under_tune) if on_a_tune else costs.warming_up
        origin.waiting += min(warming_up, note.dismissal) - paid
    if note.faint:
        return
    for notes in range(LONGEST_RUN, 0, -1):
        origin.running[notes] = origin.running[notes - 1] + min(NOTE_IN_A_RUN, note.dismissal) - paid
    if not on_a_tune:  # what an accompaniment costs is no sign of slips
        origin.misfit += MISFIT_MEMORY * (min(paid, costs.extra) - origin.misfit)
    origin.habit *= 1 - HABIT_MEMORY


@kernel
def _price(
    target: Record, lead: Record, column: int, left: int, spared_notes: int, origin: Record, note: Record, costs: Record
) -> tuple[float, float]:
    """The cost and the toll of coming to a column: by a leap from the column `left`, or as the first start."""
    landing = _landing_cost(target, lead, column - left, note, costs)
    cost = min(origin.adrift, origin.running[spared_notes]) + landing
    if origin.waiting < costs.beam:
        start = _start_cost(target, lead, column, origin, costs)
        if origin.waiting + start < cost:
            return origin.waiting + start, start
    return cost, costs.leap + landing  # the toll has no bonus, so that going on wins in the end if it fits as well


@kernel
def _leaving_cost(reference: Reference, origin: Record, best: Record, note: Record, costs: Record) -> float:
    if best.column == NONE:
        return IMPOSSIBLE
    usual = costs.leap + costs.leap_misfit * origin.misfit - costs.habit_bonus * origin.habit
    if is_on_a_tune(reference, best):
        usual -= costs.tune_leap
    return max(usual - costs.pause_bonus * note.pause, costs.least_leap)


@kernel
def is_on_a_tune(reference: Reference, hypothesis: Record) -> bool:
    return hypothesis.column != NONE and reference.columns[hypothesis.column].tune > 0


@kernel
def _lengthen_run(reference: Reference, leads: Table, column: int, note: Record) -> int:
    """Count the note in at a column, and return how many notes in a row led up to it.

    A tune's run goes on through any notes that are lower.
    """
    run = 0
    for earlier in range(max(column - RUN_REACH, 0), column + 1):
        run_end = leads[earlier].run_end
        if run_end == note.number or (run_end == note.overtopped[leads[earlier].tune] and earlier < column):
            run = max(run, leads[earlier].run)
    leads[column].run = run + 1
    leads[column].run_end = note.number + 1
    leads[column].tune = note.pitch if reference.columns[column].tune else 0
    return run


@kernel
def _land(child: Record, reference: Reference, note: Record, toll: float) -> None:
    """The player has leapt from the best hypothesis, of which `child` is a copy in its new column."""
    column = child.column
    child.leapt = True
    child.leaps += 1
    child.landed = column
    child.toll += toll
    child.entered = note.time
    child.previous = NONE
    child.jumped_from = NONE
    child.clef_error[0] = 0
    child.clef_error[1] = 0
    child.key = child.key_as_read

    target = reference.columns[column]
    if target.opening > 0:  # the piece is being played afresh
        child.returned = False
    if target.opening > 0 or column > child.repeated:
        child.repeated = NONE
    child.played = 0
    for rank in range(target.heads):
        head = reference.heads[target.first_head + rank]
        if head.pitch == note.pitch or head.pitch + OCTAVE * np.sign(head.other_octave) == note.pitch:
            child.clef_error[head.hand] = 0 if head.pitch == note.pitch else head.other_octave
            child.played = 1 << rank
            child.head = target.first_head + rank


@kernel
def _start_cost(target: Record, lead: Record, column: int, origin: Record, costs: Record) -> float:
    """Of beginning to play at a column. A hint is only a price, so playing that fits elsewhere soon outweighs it."""
    entry = 0.0 if target.opening > 0 else target.entry
    if lead.hint > 0 or target.looped:
        return entry + costs.hint_bonus * (1 - target.opening)
    cost = entry + costs.start_elsewhere * (1 - target.opening) + costs.start_distance * _distance_cost(column, costs)
    return max(cost, costs.against_hint * origin.hint)


@kernel
def _landing_cost(target: Record, lead: Record, distance: int, note: Record, costs: Record) -> float:
    """What it adds to the cost of a leap to land in a column, so many columns further on."""
    if lead.hint > 0:
        return target.entry - costs.hint_bonus * lead.hint
    cost = _distance_cost(distance, costs) + (costs.leap_forward if distance > 0 else 0.0)
    familiarity = _familiarity(target, lead, note, costs)
    if familiarity > LEAST_FAMILIAR:
        cost = min(cost, costs.leap_to_familiar - costs.familiarity_bonus * familiarity)
    return target.entry + cost


@kernel
def _familiarity(target: Record, lead: Record, note: Record, costs: Record) -> float:
    """A loop, a practised passage or a piece's opening is likely from anywhere."""
    opening = target.opening * (costs.opening_familiarity + costs.opening_after_break * note.after_break)
    return max(lead.practised, opening, 1.0 if target.looped else 0.0)


@kernel
def _distance_cost(distance: int, costs: Record) -> float:
    return costs.leap_distance * np.log(1 + min(abs(distance), FAR_COLUMNS) / NEAR_COLUMNS)
