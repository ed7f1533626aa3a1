"""What the detector looks for, and the table that it answers with."""

from enum import IntEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("weights.npz")
SPACE = 8  # pixels between two staff lines in the detector's input


class Kind(IntEnum):
    FILLED = 0
    HALF = 1
    WHOLE = 2
    SHARP = 3
    FLAT = 4
    NATURAL = 5
    DOUBLE_SHARP = 6
    DOUBLE_FLAT = 7
    G_CLEF = 8
    F_CLEF = 9
    C_CLEF = 10
    BARLINE = 11  # barlines and repeat dots are found on each staff, at its middle line
    DOUBLE_BARLINE = 12
    HEAVY_BARLINE = 13
    REPEAT_DOTS = 14
    METER = 15
    TRILL = 16  # turns and mordents too
    OCTAVE = 17  # the 8 of 8va and 8vb
    OCTAVE_LINE = 18  # one point of the dashed line after it
    FIRST_ENDING = 19
    SECOND_ENDING = 20
    SEGNO = 21
    CODA = 22
    DA_CAPO = 23
    DAL_SEGNO = 24
    FINE = 25
    BAR_REPEAT = 26  # a slash between two dots, at its centre
    TWO_BAR_REPEAT = 27
    TREMOLO = 28  # the centre of the strokes through a stem, beside a whole note, or between two notes
    CLEF_OCTAVE = 29  # the small 8 above or below a clef
    TAB_CLEF = 30  # or a percussion clef: its staff has no pitches
    COMMON_TIME = 31  # this and the rest spell out a METER
    CUT_TIME = 32
    DIGIT_0 = 33  # digits also count the bars of a long rest
    DIGIT_1 = 34
    DIGIT_2 = 35
    DIGIT_3 = 36
    DIGIT_4 = 37
    DIGIT_5 = 38
    DIGIT_6 = 39
    DIGIT_7 = 40
    DIGIT_8 = 41
    DIGIT_9 = 42


class Trait(IntEnum):
    TIE_IN = 0
    TIE_OUT = 1
    SMALL = 2  # a grace or cue note
    ON_LINE = 3  # ledger lines are unevenly spaced, so height alone can be a step out
    ABOVE_STAFF = 4
    BELOW_STAFF = 5
    JOINS_LEFT = 6  # struck with the head on its left, as in a second
    IN_KEY = 7  # an accidental of a key signature


HEAD_KINDS = 3
SIGN_KINDS = len(Kind) - HEAD_KINDS

# x and y are the centre in pixels, but the y of an accidental or a clef is that of the line or space it names.
SYMBOL = np.dtype(
    [
        ("kind", "u1"),
        ("x", "f4"),
        ("y", "f4"),
        ("width", "f4"),
        ("height", "f4"),
        ("confidence", "f4"),
        ("traits", "f4", len(Trait)),
    ]
)
Symbols = NDArray[np.void]


def symbol(kind: Kind, x: float, y: float, width: float = 0, height: float = 0) -> np.void:
    """A certain symbol with no traits."""
    return np.array([(kind, x, y, width, height, 1, 0)], SYMBOL)[0]


def of_kind(symbols: Symbols, first: Kind, last: Kind | None = None) -> Symbols:
    """The symbols of one kind, or of the kinds from `first` to `last`."""
    kinds = symbols["kind"]
    # NumPy is several times as slow with an enum as with its number, and with a mask as with `compress`.
    return symbols.compress(kinds == int(first) if last is None else (kinds >= int(first)) & (kinds <= int(last)))
