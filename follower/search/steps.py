"""The played side of the search: what a note is worth wherever it fits, and what it costs wherever it does not.

A note that any music might have next proves little. So a scale, an arpeggio or a figure that goes round and round
gains next to nothing, however long some score has it too.
"""

import math
from typing import NamedTuple

import numpy as np

from ...models.performance import PIANO, PLAYED, Note
from ...models.sheet import Table
from .cells import FIRST_HEAD, FULL, FURTHER_HEAD, place_of_key, quanta
from .surprise import Past

# A printed note gains its surprise, in nats
DISCOUNT = 0.7  # less this, since players slip and pieces resemble each other
MOST_GAIN = 4.5
SEMITONE_OUT = 3.4  # less again, for a slip or a misread accidental
SCALE = 4  # steps in one direction, from which a note gains nothing, whatever scale it is
LONG_SCALE = 0.6  # lost for each step more, so that the turns of an exercise never add up

# Nats lost
WRONG = 2.5  # it takes a column that has nothing like it
EXTRA = 2.2
ACCOMPANIMENT = 0.5  # for each chord below a lead sheet's tune. If it were free, any music would bring the tune in time
SPREAD_CHORD = 4.5
STRUCK_AGAIN = 4.0
HURRIED = 2.5  # the next column comes as if it were the same chord
SKIP = 0.5
LATE_ENTRY = 1.0  # for each note since the pause

DOUBT = 1.5  # the power of a transcriber's certainty that counts
# The silences before a note from which each begins to count, and from which it counts in full
SPREAD_SECONDS = (0.03, 0.2)
NEW_CHORD_SECONDS = (0.015, 0.075)
AGAIN_SECONDS = 0.3  # within which a key counts as struck again


class Prices(NamedTuple):
    """Of one note, in nats. The first two are gained, and the rest are lost."""

    printed: float  # in a cell that has its key
    near: float  # in one that has a key a semitone away
    wrong: float  # in any cell that it takes
    extra: float  # if it takes none,
    accompaniment: float  # or this, below a lead sheet's tune
    stay: float  # in the cell of the note before
    advance: float  # to a later cell
    skip: float  # over one cell or more
    late: float  # for starting a path


KEY_FIELDS = ("pitch", "row", "bit", "neighbours")
STEP_TABLE = np.dtype([(name, "u1") for name in (*KEY_FIELDS, "fade", *Prices._fields)])


class Listener:
    """Turns notes into steps of the alignment. It remembers those that were surely played."""

    def __init__(self) -> None:
        self._past = Past()

    def step(self, note: Note, since_pause: int, fade: int) -> tuple[int, ...]:
        """A row of STEP_TABLE. `since_pause` counts notes, and `fade` is the evidence that every path loses first."""
        past = self._past
        gain = _gain(note, past)
        silence = note.time - past.last_time()
        new_chord = float(np.interp(silence, NEW_CHORD_SECONDS, (0, 1)))
        spread = float(np.interp(silence, SPREAD_SECONDS, (0, 1)))
        again = note.time - past.last_time(note.pitch) < AGAIN_SECONDS
        if note.certainty >= PLAYED:
            past.add(note)

        # A cell is paid for on entering it, and each note that takes one of its heads gets that head's share back.
        # WRONG is added to every gain and taken off again, because a byte cannot be negative.
        chance = note.certainty**DOUBT
        prices = Prices(
            printed=WRONG + FIRST_HEAD + _doubted(gain, chance),
            near=WRONG + FIRST_HEAD + gain - SEMITONE_OUT - WRONG * (1 - chance),
            wrong=WRONG,
            extra=-_doubted(-EXTRA, chance),
            accompaniment=ACCOMPANIMENT * new_chord,
            stay=FIRST_HEAD - FURTHER_HEAD + SPREAD_CHORD * spread + STRUCK_AGAIN * again,
            advance=HURRIED * (1 - new_chord),
            skip=SKIP,
            late=LATE_ENTRY * since_pause,
        )
        return *_key_fields(note.pitch), fade, *quanta(prices).tolist()


def _gain(note: Note, past: Past) -> float:
    """For a note that is printed."""
    if (run := past.run(note.pitch)) >= SCALE:
        return -LONG_SCALE * (run - SCALE)
    any_order = math.log(1 + past.chord_size(note.time))  # a page does not say which of a chord's keys comes next
    return min(max(past.surprise(note) - DISCOUNT - any_order, 0), MOST_GAIN)


def lowered(steps: Table, semitones: int) -> Table:
    """The same playing on lower keys, less the notes that the piano then lacks."""
    steps = steps[np.isin(steps["pitch"].astype(int) - semitones, PIANO)]
    steps[list(KEY_FIELDS)] = [_key_fields(pitch - semitones) for pitch in steps["pitch"].tolist()]
    return steps


def _key_fields(pitch: int) -> tuple[int, int, int, int]:
    row, bit = place_of_key(pitch)
    return pitch, row, bit, (bit << 1 | bit >> 1) & FULL


def _doubted(gain: float, chance: float) -> float:
    """The gain from a note that was struck only with this chance."""
    return math.log(chance * math.exp(gain) + 1 - chance)
