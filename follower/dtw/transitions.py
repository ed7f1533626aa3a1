"""The two ways in which a hypothesis goes on: the note stays in its column, or opens a later one."""

from typing import NamedTuple

import numpy as np

from ...models.compiling import kernel
from ...models.sheet import Record
from .accompaniment import accompanying, refund
from .beam import NONE, Candidates, extend, limit_for
from .jumps import jump_cost, passing_cost, take_jump
from .matching import best_match, dismissal, no_head, take, unplayed, unprinted
from .observation import ramp
from .reference import Reference
from .rests import LONGEST_REST

LEADERS = 6  # only so many hypotheses may make a skip
SHORT_SKIP = 5.0  # that costs more than this

# Seconds from which something begins to count, and from which it counts in full.
SPREAD_CHORD = (0.03, 0.2)  # between two notes of a chord
LATE_NOTE = (0.05, 0.4)  # since the next column was opened
NEW_CHORD = (0.015, 0.075)  # between two columns
TREMOLO_SECONDS = 0.4
SHORTEST_COLUMN = 0.03  # seconds

MOST_OVERSTAY = 2.0  # printed lengths
MOST_SLOWING = 1.5  # in the log of the tempo: a longer wait is a hesitation, and costs no more
MOST_TEMPO_STEP = 1.0
MOST_HEADS_RESTED = 2.0  # that count against a hand at one step
UNPRINTED_SHARE = 0.4  # of the most that an unprinted note costs,
UNPRINTED_SLOPE = 0.15  # and more of it for each nat by which it fits the column badly


class Passage(NamedTuple):
    """What a hypothesis has gone over on its way to a later column."""

    cost: float  # with the hypothesis's own
    toll: float  # for written jumps, taken or left
    length: float
    missed_upper: float  # heads
    missed_lower: float
    last_column: int
    last_played: int


@kernel
def stay(reference: Reference, candidates: Candidates, hypothesis: Record, note: Record, costs: Record) -> None:
    """The note is one more of this column, a late one of the column before, or an extra one."""
    heads = reference.heads
    column = reference.columns[hypothesis.column]
    held = note.time - hypothesis.entered
    quick = note.silence < TREMOLO_SECONDS

    match = best_match(heads, column, hypothesis.played, hypothesis, note, costs)
    overstay = min(held / (np.exp(hypothesis.tempo) * column.length), MOST_OVERSTAY)
    cost = match.cost + costs.spread_chord * ramp(note.silence, *SPREAD_CHORD) + costs.overstay * overstay
    extra = unprinted(heads, column, hypothesis.played, note, quick, costs)

    late = False
    if hypothesis.previous != NONE:
        previous = reference.columns[hypothesis.previous]
        late_match = best_match(heads, previous, hypothesis.played_previous, hypothesis, note, costs)
        late_cost = late_match.cost + costs.late + costs.spread_chord * ramp(held, *LATE_NOTE)
        late = late_cost < cost
        if late:
            match = late_match
            cost = late_cost
        late_extra = unprinted(heads, previous, hypothesis.played_previous, note, quick, costs) + costs.late_extra
        extra = min(extra, late_extra)

    extra = min(
        extra, note.unprinted * (UNPRINTED_SHARE + UNPRINTED_SLOPE * extra), dismissal(heads, column, note, costs)
    )
    if column.tune:
        extra = min(extra, accompanying(column, hypothesis, note, costs))
    extra += costs.unfinished * hypothesis.overdue
    row = extend(candidates, hypothesis, hypothesis.column, True, hypothesis.cost + min(cost, extra), costs)
    if row == NONE:
        return
    child = candidates.hypotheses[row]
    if cost <= extra:
        take(child, heads, match, costs)
        if late:
            child.played_previous |= 1 << (match.head - reference.columns[hypothesis.previous].first_head)
        else:
            child.played |= 1 << (match.head - column.first_head)
    elif column.tune:
        child.accompanied = True
        child.surcharge = refund(hypothesis, note) + max(extra - costs.under_tune, 0.0)
    if held > SPREAD_CHORD[0]:
        upper, lower = unplayed(heads, column, child.played, note, costs)
        child.overdue = (
            costs.overdue * ramp(held, *SPREAD_CHORD) * _missed_cost(_missed(child, upper, lower, note, costs), costs)
        )


@kernel
def _missed(hypothesis: Record, upper: float, lower: float, note: Record, costs: Record) -> float:
    """How many of each hand's unplayed heads count as left out."""
    missed = upper * hypothesis.playing[0] + lower * hypothesis.playing[1]
    return missed * costs.unheard if note.certainty < 1 else missed


@kernel
def _missed_cost(missed: float, costs: Record) -> float:
    return costs.missed * min(missed, 1 + costs.missed_together * missed)


@kernel
def advance(reference: Reference, candidates: Candidates, hypothesis: Record, note: Record, costs: Record) -> None:
    """The note opens a later column: straight on, or by one of the written jumps on the way."""
    farthest = reference.columns[_walk(reference, candidates, hypothesis, note, costs, NONE)]
    for jump in range(reference.columns[hypothesis.column].first_jump, farthest.first_jump + farthest.jumps):
        _walk(reference, candidates, hypothesis, note, costs, jump)


@kernel
def _walk(
    reference: Reference, candidates: Candidates, hypothesis: Record, note: Record, costs: Record, jump: int
) -> int:
    """Try each column that skipping can reach, by way of `jump` unless that is NONE. Returns the last that it left."""
    start = hypothesis.cost + _hurry(reference.columns[hypothesis.column], hypothesis, note, costs)
    passage = Passage(start, 0.0, 0.0, 0.0, 0.0, hypothesis.column, 0)
    column = hypothesis.column
    awaited = jump != NONE
    for skipped in range(LONGEST_REST):
        left = _leave(reference, passage, column, skipped > 0, hypothesis, note, costs)
        too_far = skipped > 0 and hypothesis.row >= LEADERS and left.cost > start + SHORT_SKIP
        if too_far or left.cost > limit_for(candidates, hypothesis, costs):
            break
        if awaited and reference.jumps[jump].source == column:
            passage = _tolled(left, jump_cost(reference.jumps[jump], hypothesis, costs))
            column = reference.jumps[jump].target
            awaited = False
        else:
            passage = _tolled(left, _passing(reference, column, hypothesis, costs))
            column += 1
        if column >= len(reference.columns):
            break
        if not awaited:
            row = _enter(reference, candidates, hypothesis, note, costs, passage, column, skipped > 0)
            if row != NONE and jump != NONE:
                take_jump(candidates.hypotheses[row], reference.jumps[jump])
    return passage.last_column


@kernel
def _hurry(column: Record, hypothesis: Record, note: Record, costs: Record) -> float:
    """The cost of leaving a column so soon."""
    soon = 1 - ramp(note.time - hypothesis.entered, *NEW_CHORD)
    return costs.hurried * soon * (1 - (1 - costs.hurried_grace) * column.grace)


@kernel
def _leave(
    reference: Reference, passage: Passage, column: int, skipped: bool, hypothesis: Record, note: Record, costs: Record
) -> Passage:
    """The passage, with one more column and its unplayed heads behind it."""
    played = 0 if skipped else hypothesis.played
    upper, lower = unplayed(reference.heads, reference.columns[column], played, note, costs)
    missed = _missed(hypothesis, upper, lower, note, costs)
    cost = _missed_cost(missed, costs)
    if skipped:
        cost += costs.silent_column + costs.skipped_column * min(missed, 1.0)
    return Passage(
        cost=passage.cost + cost,
        toll=passage.toll,
        length=passage.length + reference.columns[column].length,
        missed_upper=passage.missed_upper + upper,
        missed_lower=passage.missed_lower + lower,
        last_column=column,
        last_played=played,
    )


@kernel
def _tolled(passage: Passage, toll: float) -> Passage:
    return Passage(
        cost=passage.cost,
        toll=passage.toll + toll,
        length=passage.length,
        missed_upper=passage.missed_upper,
        missed_lower=passage.missed_lower,
        last_column=passage.last_column,
        last_played=passage.last_played,
    )


@kernel
def _passing(reference: Reference, column: int, hypothesis: Record, costs: Record) -> float:
    """The toll for going straight on from a column."""
    first = reference.columns[column].first_jump
    toll = costs.over_unread if reference.columns[column].before_unread else 0.0
    for jump in range(first, first + reference.columns[column].jumps):
        toll += passing_cost(reference.jumps[jump], hypothesis, costs)
    return toll


@kernel
def _enter(
    reference: Reference,
    candidates: Candidates,
    hypothesis: Record,
    note: Record,
    costs: Record,
    passage: Passage,
    column: int,
    skipped: bool,
) -> int:
    """The note is the first of a column. Returns the new hypothesis's row, or NONE."""
    match = best_match(reference.heads, reference.columns[column], 0, hypothesis, note, costs)
    if match.cost > costs.extra and not skipped:  # a wrong note may open the very next column
        match = no_head(costs.extra)
    cost = passage.cost + passage.toll + match.cost
    if match.head != NONE and not note.covered:
        cost -= costs.refund * refund(hypothesis, note)
    if cost > min(limit_for(candidates, hypothesis, costs) + passage.toll, candidates.tally.limit):
        return NONE
    slowing = np.log(max(note.time - hypothesis.entered, SHORTEST_COLUMN) / passage.length) - hypothesis.tempo
    cost += costs.off_tempo * np.log1p((min(slowing, MOST_SLOWING) / costs.tempo_spread) ** 2)
    row = extend(candidates, hypothesis, column, False, cost, costs)
    if row == NONE:
        return NONE

    child = candidates.hypotheses[row]
    child.toll += passage.toll
    if column > hypothesis.column and reference.columns[column].opening == 1:  # the next piece, as in a setlist
        child.returned = False
    child.entered = note.time
    child.previous = passage.last_column
    child.played_previous = passage.last_played
    child.tempo += costs.tempo_memory * min(max(slowing, -MOST_TEMPO_STEP), MOST_TEMPO_STEP)
    if reference.columns[column].tune:
        child.playing[0] = 1
    else:
        _rest_hands(child, passage, costs)
    child.played = 0
    if match.head != NONE:
        child.played = 1 << (match.head - reference.columns[column].first_head)
        take(child, reference.heads, match, costs)
    return row


@kernel
def _rest_hands(hypothesis: Record, passage: Passage, costs: Record) -> None:
    """A hand whose heads go unplayed counts as resting. One hand at least is playing."""
    playing = hypothesis.playing
    playing[0] *= 1 - costs.hand_memory * min(passage.missed_upper, MOST_HEADS_RESTED)
    playing[1] *= 1 - costs.hand_memory * min(passage.missed_lower, MOST_HEADS_RESTED)
    lift = 1 - max(playing[0], playing[1])
    playing[0] += lift
    playing[1] += lift
