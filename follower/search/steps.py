"""The played side of the search: what a note is worth wherever it fits, and what it costs wherever it does not.

A note that any music might have next proves little. So a scale, an arpeggio or a figure that goes round and round
gains nothing, however long some score has it too.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from ...models.notation import OCTAVE
from ...models.performance import CHORD_SECONDS, PLAYED, Note
from .cells import FIRST_HEAD, FULL, FURTHER_HEAD, place_of_key, quanta

# Nats gained for a note that is printed, less these if it was to be expected:
PRINTED = 2.6
SAME_LETTER = 0.3  # its pitch class has just been heard
FEW_LETTERS = 0.5  # and hardly any other, as in a broken chord
DOUBLING = 1.0  # it is the octave of a note in the same chord
STEP = 0.4
FURTHER_STEP = 0.6  # for each one before it that went the same way
ECHO = 0.6  # for each note before it that came before it last time too
LEAST_GAIN = -1.0
LONGEST_ECHO = 4

# Nats lost
SEMITONE_OUT = 0.6  # a slip, or a misread accidental
WRONG = 3.0  # it takes a column that has nothing like it
EXTRA = 2.2
ACCOMPANIMENT = 0.1  # below a lead sheet's tune
SPREAD_CHORD = 4.5
STRUCK_AGAIN = 4.0
HURRIED = 1.5  # the next column comes as if it were the same chord
SKIP = 0.5
LATE_ENTRY = 1.0  # for each note since the pause

DOUBT = 1.5  # the power of a transcriber's certainty that counts
SPREAD_SECONDS = (0.03, 0.2)  # from which something begins to count, and from which it counts in full
NEW_CHORD_SECONDS = (0.015, 0.075)
AGAIN_SECONDS = 0.3
REMEMBERED = 48  # notes
NEARBY = 4  # notes back, among which are the last of each hand
LETTER_NOTES = 12
CHORD_NOTES = 7
MOST_CHORD_LETTERS = 4
WHOLE_TONE = 2

PRICES = ("printed", "near", "wrong", "extra", "accompaniment", "stay", "advance", "skip", "late")
STEP_TABLE = np.dtype([(name, "u1") for name in ("pitch", "row", "bit", "neighbours", "fade", *PRICES)])


class Heard(NamedTuple):
    note: Note
    rising: int  # steps that have led up to it,
    falling: int  # and down


class Listener:
    """Turns notes into steps of the alignment. It remembers those that were surely played."""

    def __init__(self) -> None:
        self._heard: deque[Heard] = deque(maxlen=REMEMBERED)
        self._echoes: deque[int] = deque(maxlen=REMEMBERED)  # for each of them, how long the newest notes end like it

    def step(self, note: Note, since_pause: int, fade: int) -> tuple[int, ...]:
        """A row of STEP_TABLE. `since_pause` counts notes, and `fade` is the evidence that every path loses first."""
        nearby = list(self._heard)[-NEARBY:]
        heard = Heard(
            note,
            rising=max((one.rising + 1 for one in nearby if 0 < note.pitch - one.note.pitch <= WHOLE_TONE), default=0),
            falling=max(
                (one.falling + 1 for one in nearby if 0 < one.note.pitch - note.pitch <= WHOLE_TONE), default=0
            ),
        )
        echoes = self._echoes_of(note.pitch)
        gain = max(PRINTED - self._expectedness(heard, nearby, max(echoes, default=0)), LEAST_GAIN)
        silence = note.time - nearby[-1].note.time if nearby else math.inf
        again = any(one.note.pitch == note.pitch and note.time - one.note.time < AGAIN_SECONDS for one in nearby)
        if note.certainty >= PLAYED:
            self._heard.append(heard)
            self._echoes = deque([*echoes, 0], REMEMBERED)

        # A cell is paid for on entering it, and each note that takes one of its heads gets that head's share back.
        # WRONG is added to every gain and taken off again, because a byte cannot be negative.
        chance = note.certainty**DOUBT
        printed = _doubted(gain, chance)
        prices = (
            WRONG + FIRST_HEAD + printed,
            WRONG + FIRST_HEAD + min(printed, -SEMITONE_OUT) - WRONG * (1 - chance),
            WRONG,
            -_doubted(-EXTRA, chance),
            ACCOMPANIMENT,
            FIRST_HEAD - FURTHER_HEAD + SPREAD_CHORD * _ramp(silence, *SPREAD_SECONDS) + STRUCK_AGAIN * again,
            HURRIED * (1 - _ramp(silence, *NEW_CHORD_SECONDS)),
            SKIP,
            LATE_ENTRY * since_pause,
        )
        row, bit = place_of_key(note.pitch)
        return note.pitch, row, bit, (bit << 1 | bit >> 1) & FULL, fade, *quanta(prices).tolist()

    def _echoes_of(self, pitch: int) -> list[int]:
        """A run may pass over one note, since those of a chord come in any order."""
        before = [0, 0, *self._echoes]
        return [1 + max(before[at : at + 2]) if one.note.pitch == pitch else 0 for at, one in enumerate(self._heard)]

    def _expectedness(self, heard: Heard, nearby: list[Heard], echo: int) -> float:
        note = heard.note
        letters = [one.note.pitch % OCTAVE for one in list(self._heard)[-LETTER_NOTES:]]
        chord = {note.pitch % OCTAVE, *letters[-CHORD_NOTES:]}
        steps = max(heard.rising, heard.falling)
        doubles = any(
            abs(note.pitch - one.note.pitch) == OCTAVE and note.time - one.note.time < CHORD_SECONDS for one in nearby
        )
        return (
            SAME_LETTER * (note.pitch % OCTAVE in letters)
            + FEW_LETTERS * (len(letters) > MOST_CHORD_LETTERS >= len(chord))
            + DOUBLING * doubles
            + (STEP + FURTHER_STEP * (steps - 1) if steps else 0)
            + ECHO * min(max(echo - 1, 0), LONGEST_ECHO)
        )


def _doubted(gain: float, chance: float) -> float:
    """The gain from a note that was struck only with this chance."""
    return math.log(chance * math.exp(gain) + 1 - chance)


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)
