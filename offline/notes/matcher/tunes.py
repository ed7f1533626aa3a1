"""A lead sheet's tune, picked out of any accompaniment by the live follower."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import mode

import numpy as np

from ....follower.dtw.shifts import unshifted
from ....models.notation import OCTAVE, position_of
from ....models.performance import Note
from ....models.sheet import COLUMN, HEAD, STAFF_LINE, STRIP, Sheet, Table, gap_of_length, pieces_at
from ...alignment.backtrace import back_trace
from .timing import chords_of

SHORTEST = 1e-3  # seconds
USUAL_GAP = 3.5  # staff spaces after a note
UNACCOMPANIED = 0.8  # the share of the played notes that are the tune, if it is played alone
LEAST_FIT = 0.2
ACCOMPANYING = 0.01  # the certainty given to the rest


def tune_brought_out(tune: Table, played: Sequence[Note]) -> tuple[list[Note], int]:
    """The tune at its written pitch, with any accompaniment as notes that are hardly there; and the shift."""
    traced = back_trace(_as_lead_sheet(tune), played)
    shift = mode(traced.shifts.tolist())
    notes = [unshifted(note, shift) for note in played]
    if np.mean(traced.heads >= 0) > UNACCOMPANIED:
        return notes, shift
    for row, (note, head, fit) in enumerate(zip(notes, traced.heads.tolist(), traced.fit.tolist())):
        if head < 0 or fit < LEAST_FIT:
            notes[row] = note._replace(certainty=ACCOMPANYING)
        elif note.pitch == tune["pitch"][head] + OCTAVE:
            notes[row] = unshifted(note, OCTAVE)
    return notes, shift


def _as_lead_sheet(tune: Table) -> Sheet:
    """What the follower needs of a Sheet: one staff, with a column for each chord."""
    chords = chords_of(tune)
    heads = np.zeros(len(tune), HEAD)
    heads["column"] = chords
    heads["pitch"] = tune["pitch"]
    heads["step"] = position_of(tune["pitch"])
    heads["confidence"] = 1
    heads["small"] = tune["grace"]
    heads["ornament"] = tune["ornament"]
    columns = np.zeros(chords[-1] + 1, COLUMN)
    onsets = tune["onset"][np.searchsorted(chords, np.arange(len(columns)))]
    lengths = np.maximum(np.diff(onsets, append=tune["offset"].max()), SHORTEST)
    columns["gap"] = USUAL_GAP * gap_of_length(lengths / np.median(lengths))  # as if engraved
    line = {"strips": np.zeros(1, STRIP), "staves": np.zeros(1, STAFF_LINE)}
    return replace(Sheet.unread([]), heads=heads, columns=columns, pieces=pieces_at([0]), **line)
