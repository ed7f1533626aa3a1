"""A played note in bootleg space: every staff position on which it could be printed.

The idea is that of Tanprasert, Jenrungrot, Müller and Tsai, "MIDI-Sheet Music Alignment Using Bootleg Score Synthesis"
(2019). A key does not say how it is spelt, so its notehead is put on all the positions that some accidental would make
right. The online DTW and the block DTW both meet the page through these columns.
"""

import numpy as np

from ..models.notation import natural_pitch
from ..models.performance import PITCHES

POSITIONS = 70  # up the grand staff: ten octaves from the C below a piano's lowest key
MOST_ACCIDENTAL = 2  # a double sharp, or a double flat
NOWHERE = 99  # in a bootleg column: the note cannot be printed on this position

_SEMITONES_OFF = np.arange(PITCHES)[:, None] - natural_pitch(np.arange(POSITIONS))
_COLUMNS = np.where(np.abs(_SEMITONES_OFF) <= MOST_ACCIDENTAL, _SEMITONES_OFF, NOWHERE).astype(np.int8)


def bootleg_column(pitch: int) -> np.ndarray:
    """For each position, the accidental with which a head there sounds this MIDI pitch, or NOWHERE.

    An accidental counts semitones: 1 is a sharp and -1 a flat. On a staff, a head's position is its clef plus its step.
    """
    return _COLUMNS[pitch]


def usual_positions(pitch: int) -> np.ndarray:
    """Where a pitch is mostly printed: a white key on its own position, and a black key on the two beside it."""
    accidentals = np.abs(bootleg_column(pitch))
    natural = np.flatnonzero(accidentals == 0)
    return natural if len(natural) else np.flatnonzero(accidentals == 1)
