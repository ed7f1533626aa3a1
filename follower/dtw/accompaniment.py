"""Playing that is not printed where the player reads: chords under a lead sheet's tune, and a duet's other player."""

import numpy as np

from ...models.compiling import kernel
from ...models.notation import LETTERS, OCTAVE
from ...models.performance import CHORD_SECONDS, PITCHES
from ...models.sheet import CONFIDENT, Hand, Record, Sheet, Table
from .observation import ramp

OVERDUE = (1.3, 3.0)  # printed lengths from which the tune's next note begins to be missed, and is missed in full


def tune_columns(sheet: Sheet) -> np.ndarray:
    """Which columns stand on a line of one staff. Such a line gives a tune, and leaves the rest to the player."""
    own = sheet.staves[sheet.staves["hand"] != Hand.OTHER]
    return np.bincount(own["strip"], minlength=len(sheet.strips))[sheet.columns["strip"]] == 1


def describe_tunes(columns: Table, sheet: Sheet, printed: Table) -> None:
    """Fill in the reference columns' `tune`, `ceiling` and `sustain`."""
    is_tune = tune_columns(sheet)
    tops = np.maximum.reduceat(printed["pitch"], columns["first_head"]).clip(0, PITCHES - 1)
    struck = np.minimum.reduceat(printed["tied"], columns["first_head"]) < CONFIDENT
    notes = np.cumsum(struck)  # tied columns are one note
    next_tops = np.append(tops[struck], 0)[notes]
    columns["tune"] = tops * is_tune
    columns["ceiling"] = np.maximum(tops, next_tops) * is_tune  # a chord's lower keys often come just before its top
    columns["sustain"] = np.bincount(notes, columns["length"])[notes]


@kernel
def accompanying(column: Record, hypothesis: Record, note: Record, costs: Record) -> float:
    """The cost of taking the note for the accompaniment of a tune's column."""
    held = note.time - hypothesis.entered
    cost = note.under_tune
    if held <= CHORD_SECONDS:
        if not _is_under(column.tune + 1, hypothesis, note) and note.pitch != column.tune + OCTAVE:
            cost += costs.covered_tune
    elif not _is_under(column.ceiling, hypothesis, note):
        cost += costs.over_tune
    length = np.exp(hypothesis.tempo) * column.sustain
    waited = min(note.silence / length, 1.0)  # by time, or a busy accompaniment would pay more for the same wait
    return cost + costs.tune_overdue * waited * ramp(held / length, *OVERDUE)


@kernel
def _is_under(pitch: int, hypothesis: Record, note: Record) -> bool:
    """Whether the note is below this printed pitch, in the octave in which the tune is being played."""
    return note.pitch < pitch + OCTAVE * (hypothesis.clef_error[0] == LETTERS)


@kernel
def refund(hypothesis: Record, note: Record) -> float:
    """What the earlier keys of the note's chord were charged for looking like the tune, if it now comes on top."""
    return hypothesis.surcharge if note.silence <= CHORD_SECONDS else 0.0
