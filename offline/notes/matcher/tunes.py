"""A lead sheet's tune, picked out of any accompaniment by the live follower."""

from collections.abc import Sequence
from statistics import mode

import numpy as np

from ....follower.dtw.shifts import unshifted
from ....models.notation import OCTAVE
from ....models.performance import Note
from ....models.sheet import CONFIDENT
from ...alignment.align import is_same_piece
from ...alignment.backtrace import back_trace
from ..score import Score
from ..unprinted import imagined

UNACCOMPANIED = 0.8  # the share of the played notes that are the tune, if it is played alone
LEAST_FIT = 0.2
ACCOMPANYING = 0.01  # the certainty given to the rest


def tune_brought_out(tune: Score, played: Sequence[Note]) -> tuple[list[Note], int]:
    """The tune at its written pitch, with any accompaniment as notes that are hardly there; and the shift.

    Another song gives no notes. The matcher could not refuse those that had been picked because they fit.
    """
    _, sheet = imagined(tune)
    traced = back_trace(sheet, played)
    shift = mode(traced.shifts.tolist())
    notes = [unshifted(note, shift) for note in played]
    if np.mean(traced.heads >= 0) > UNACCOMPANIED:
        return notes, shift
    if not is_same_piece(traced.fit > CONFIDENT):
        return [], 0
    for row, (note, head, fit) in enumerate(zip(notes, traced.heads.tolist(), traced.fit.tolist())):
        if head < 0 or fit < LEAST_FIT:
            notes[row] = note._replace(certainty=ACCOMPANYING)
        elif note.pitch == sheet.heads["pitch"][head] + OCTAVE:
            notes[row] = unshifted(note, OCTAVE)
    return notes, shift
