"""The rules of notation that turn a staff position into a pitch.

A *position* counts lines and spaces up the grand staff, with middle C at 28, so it is a letter and an octave. A clef
is known by the position of its staff's middle line, and a *step* counts up from that line: position = clef + step.
"""

import numpy as np
from numpy.typing import ArrayLike

LETTERS = 7  # positions to an octave, with C as 0
OCTAVE = 12  # semitones
MIDDLE_C = 28
TREBLE = 34
BASS = 22
OUTER_LINE = 4  # steps from a staff's middle line to its top or bottom one

SEMITONES = np.array([0, 2, 4, 5, 7, 9, 11])  # of each letter above C
FIFTHS = np.array([1, 3, 5, 0, 2, 4, 6])  # each letter's turn among the sharps: F is first
MOST_FIFTHS = 7  # sharps or flats in a key signature
RELATIVE_MINOR = 3  # fifths above its major key
LETTER_NAMES = "CDEFGAB"


def natural_pitch(position: ArrayLike) -> np.ndarray:
    """The MIDI pitch of each position, with no accidental."""
    octaves, letters = np.divmod(position, LETTERS)
    return OCTAVE * (octaves + 1) + SEMITONES[letters]


def position_of(pitch: ArrayLike) -> np.ndarray:
    """The position of each MIDI pitch, with black keys spelt as sharps."""
    octaves, semitones = np.divmod(pitch, OCTAVE)
    return LETTERS * (octaves - 1) + np.searchsorted(SEMITONES, semitones, "right") - 1


# KEY_ACCIDENTALS[key + MOST_FIFTHS, letter] is 1 for a sharp and -1 for a flat. A key counts sharps, or flats below 0.
KEYS = np.arange(-MOST_FIFTHS, MOST_FIFTHS + 1)
KEY_ACCIDENTALS = (KEYS[:, None] - FIFTHS + LETTERS - 1) // LETTERS


def key_accidental(key: int, position: int) -> int:
    """The same for one position, and for keys beyond seven sharps or flats too."""
    return (key - int(FIFTHS[position % LETTERS]) + LETTERS - 1) // LETTERS


def spelt(fifths_above_c: int) -> tuple[int, int]:
    """The letter and the alteration of a place in the line of fifths: F is -1, and F sharp is 6."""
    alteration, turn = divmod(fifths_above_c + 1, LETTERS)
    return FIFTHS.tolist().index(turn), alteration


def key_name(key: int, *, minor: bool) -> str:
    """Such as Eb or F#m."""
    letter, alteration = spelt(key + RELATIVE_MINOR * bool(minor))
    return LETTER_NAMES[letter] + "#" * alteration + "b" * -alteration + "m" * bool(minor)


def is_compound(count: int, unit: int) -> bool:
    """Whether a time signature has three units to a beat: 6/8 has two beats, and 3/8 three."""
    return count > 3 and count % 3 == 0 and unit > 1
