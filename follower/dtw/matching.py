"""The local cost: a played note's bootleg column against a printed column.

Staff positions are matched first. The clef, the key and the accidentals that were read then sharpen the match, but
they are evidence and never a veto: a hypothesis may hold that a clef or a key was misread, and pays for that once.
"""

from typing import NamedTuple

from ...models.compiling import kernel
from ...models.notation import FIFTHS, KEY_ACCIDENTALS, LETTERS, MOST_FIFTHS
from ...models.sheet import Record, Table
from ..bootleg import NOWHERE, POSITIONS
from .beam import NONE
from .costs import IMPOSSIBLE
from .keys import NEIGHBOURING, has_key

PARTIALS = (-12, 12, 19, 24, 28)  # semitones from a key to those that its sound may be taken for
HAND_RETURNING = 2.0  # how much faster a hand counts as playing again than as resting


class Match(NamedTuple):
    """A note taken for a head, and what must then be true of the clef and the key."""

    cost: float
    head: int  # its row in the reference, or NONE
    clef_error: int
    key: int


@kernel
def no_head(cost: float) -> Match:
    return Match(cost, NONE, 0, 0)


@kernel
def best_match(heads: Table, column: Record, played: int, hypothesis: Record, note: Record, costs: Record) -> Match:
    """The cheapest of the column's heads that are not yet `played`."""
    best = no_head(IMPOSSIBLE)
    for rank in range(column.heads):
        if played >> rank & 1:
            continue
        head = heads[column.first_head + rank]
        cost, clef_error, key = _explain(head, hypothesis, note, costs)
        cost += head.cost + costs.resting_hand * (1 - hypothesis.playing[head.hand])
        if head.tune and note.covered:
            cost += costs.covered_tune
        if cost < best.cost:
            best = Match(cost, column.first_head + rank, clef_error, key)
    return best


@kernel
def _explain(head: Record, hypothesis: Record, note: Record, costs: Record) -> tuple[float, int, int]:
    """The cost of taking the note for one head, with the clef's error and the key that this needs."""
    clef_error = hypothesis.clef_error[head.hand]
    key = hypothesis.key if hypothesis.key_as_read == head.key else head.key

    if _sounds(note, head, head.position + clef_error, key):
        cost = _in_misread_clef(head, clef_error, costs) if clef_error else 0.0
        if key != head.key and not _sounds(note, head, head.position + clef_error, head.key):
            cost += costs.in_misread_key
        return cost, clef_error, key

    accidental = note.bootleg[head.position]
    if accidental == head.accidental:  # it was read rightly after all
        cost = _clef_restored(head, costs) if clef_error else 0.0
        return cost, 0, key if _sounds(note, head, head.position, key) else head.key

    if head.known_error and _sounds(note, head, head.position + head.known_error, key):
        return costs.in_misread_clef, head.known_error, key

    interval = abs(note.pitch - head.pitch)
    if interval <= NEIGHBOURING:
        cost = costs.ornament if head.ornament else costs.semitone if interval == 1 else costs.tone
        if abs(accidental) <= 1 and interval == 1 and not head.marked:  # the position is right, so the key may be wrong
            other_key = _nearest_key(key, head.position, accidental)
            further = (other_key - key) * (key - head.key) > 0
            key_cost = costs.key_refined if further else costs.misread_key
            if key_cost <= cost:
                return key_cost, clef_error, other_key
        return cost, clef_error, key

    if head.other_octave and _sounds(note, head, head.position + head.other_octave, key):
        return costs.other_octave, head.other_octave, key
    for other_error in (LETTERS, -LETTERS, head.other_clef):
        if _sounds(note, head, head.position + other_error, key):
            return costs.misread_clef, other_error, key
    return IMPOSSIBLE, clef_error, key


@kernel
def _in_misread_clef(head: Record, clef_error: int, costs: Record) -> float:
    return costs.in_other_octave if clef_error == head.other_octave else costs.in_misread_clef


@kernel
def _clef_restored(head: Record, costs: Record) -> float:
    return costs.other_octave if head.tune else costs.clef_restored


@kernel
def _sounds(note: Record, head: Record, position: int, key: int) -> bool:
    """Whether the head gives the note, if it stands on this position and in this key."""
    if not 0 <= position < POSITIONS or note.bootleg[position] == NOWHERE:
        return False
    accidental = head.accidental if head.marked else KEY_ACCIDENTALS[key + MOST_FIFTHS, position % LETTERS]
    return note.bootleg[position] == accidental


@kernel
def _nearest_key(key: int, position: int, accidental: int) -> int:
    """The key nearest round the circle of fifths that gives a position this accidental."""
    sharpest = FIFTHS[position % LETTERS] + LETTERS * accidental
    return min(max(key, sharpest - LETTERS + 1), sharpest)


@kernel
def take(hypothesis: Record, heads: Table, match: Match, costs: Record) -> None:
    """The hypothesis takes the note for a head, and believes what that needs."""
    head = heads[match.head]
    hypothesis.head = match.head
    hypothesis.clef_error[head.hand] = match.clef_error
    hypothesis.key = match.key
    hypothesis.key_as_read = head.key
    hypothesis.playing[head.hand] += HAND_RETURNING * costs.hand_memory * (1 - hypothesis.playing[head.hand])


@kernel
def learn(heads: Table, best: Record, costs: Record) -> None:
    """Remember a misread clef or octave line, so that practising the passage does not pay for it at every pass."""
    if best.head != NONE and best.evidence >= costs.learning_evidence:
        head = heads[best.head]
        if best.clef_error[head.hand] and not head.tune:
            head.known_error = best.clef_error[head.hand]


@kernel
def unprinted(heads: Table, column: Record, played: int, note: Record, quick: bool, costs: Record) -> float:
    """The cost of a note that takes no head, given the column that it is played in."""
    restruck = quick and has_key(column.restruck, note.pitch)
    best = costs.tremolo if restruck or has_key(column.implied, note.pitch) else costs.extra
    for rank in range(column.heads):
        head = heads[column.first_head + rank]
        interval = abs(note.pitch - head.pitch)
        if interval > NEIGHBOURING:
            continue
        if head.ornament:
            best = min(best, costs.ornament)
        elif interval == 0 and played >> rank & 1:
            best = min(best, costs.struck_again)
        else:
            best = min(best, costs.neighbour)
    return best


@kernel
def dismissal(heads: Table, column: Record, note: Record, costs: Record) -> float:
    """The cost of taking the note for a false onset. Transcribers hear those most on the partials of true ones."""
    if note.certainty < 1:
        for rank in range(column.heads):
            if note.pitch - heads[column.first_head + rank].pitch in PARTIALS:
                return note.dismissal - costs.partial
    return note.dismissal


@kernel
def unplayed(heads: Table, column: Record, played: int, note: Record, costs: Record) -> tuple[float, float]:
    """How many heads a column is left with, in the upper hand and in the lower."""
    upper = 0.0
    lower = 0.0
    for rank in range(column.heads):
        if played >> rank & 1:
            continue
        head = heads[column.first_head + rank]
        weight = head.weight if note.lowest <= head.pitch <= note.highest else head.weight * note.out_of_range
        if head.hand:
            lower += weight
        else:
            upper += weight
    return upper, lower
