"""A pianist who practises, and so knows at every chord which line is being played."""

import random
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import mido
import numpy as np

from leafturn import Note, Sheet
from leafturn.follower.sources.source import Heard
from leafturn.models.performance import PITCHES
from leafturn.models.sheet import CONFIDENT, JumpKind

COLUMN_SECONDS = (0.2, 1.2)  # from a fluent player's to a learner's
UNEVENNESS = 0.15  # the spread of the log of a column's time
MOST_SLIPS = 0.08  # of notes that are a neighbouring key, and as many that are left out
MISLEARNT_EVERY = 53  # columns, of which one is always played with a wrong key
ONE_HAND_CHANCE = 0.1
RESTART_CHANCE = 1 / 120  # after each column
FURTHEST_BACK = 60  # columns
HESITATION_CHANCE = 0.01
PAUSES = (1.0, 5.0)  # seconds, of a hesitation or before a restart
JUMP_CHANCE = 0.7  # that a written one is taken, the first time
# Of a microphone.
FALSE_ONSET_CHANCE = 0.15
TRUE_CERTAINTIES = (0.6, 0.999)
FALSE_CERTAINTIES = (0.05, 0.55)


class Chord(NamedTuple):
    column: int
    after: float  # seconds since the last
    pitches: list[int]
    restarts: bool  # it is not where the page leads
    forks: bool  # the page led two ways since the last
    jump: tuple[int, int] | None  # the source and target of one that was taken since the last


def keys_by_column(sheet: Sheet) -> list[list[int]]:
    keys: list[list[int]] = [[] for _ in sheet.columns]
    for column, pitch in sheet.heads[sheet.heads["tied"] < CONFIDENT][["column", "pitch"]].tolist():
        keys[column].append(pitch)
    return keys


def practise(sheet: Sheet, column: int, allowed: range, rng: random.Random) -> Iterator[Chord]:
    """From a column to the end of those allowed, at one tempo and with one rate of slips."""
    keys = keys_by_column(sheet)
    for mislearnt in filter(None, keys[::MISLEARNT_EVERY]):
        mislearnt[0] += 1
    seconds = rng.uniform(*COLUMN_SECONDS)
    slips = MOST_SLIPS * rng.random() ** 2
    hand = rng.choice([range(60), range(60, PITCHES)]) if rng.random() < ONE_HAND_CHANCE else range(PITCHES)
    jumps = sheet.jumps[sheet.jumps["confidence"] >= CONFIDENT][["source", "target", "kind"]].tolist()
    signs = set(sheet.jumps["source"].tolist())
    bar_starts = sheet.bars["column"][sheet.columns["bar"]]
    after, restarts, forks, taken = 0.0, True, False, None
    while column in allowed:
        struck = [key for key in keys[column] if key in hand and rng.random() > slips]
        if struck:
            pitches = [key + rng.choice([-1, 1]) * (rng.random() < slips) for key in struck]
            yield Chord(column, after, pitches, restarts, forks, taken)
            after, restarts, forks, taken = 0.0, False, False, None
        after += seconds * rng.lognormvariate(0, UNEVENNESS)
        forks |= column in signs
        jump = next((jump for jump in jumps if jump[0] == column), None)
        if rng.random() < RESTART_CHANCE:
            column = max(int(bar_starts[max(column - rng.randrange(FURTHEST_BACK), 0)]), allowed.start)
            after, restarts = after + rng.uniform(*PAUSES), True
        elif jump and rng.random() < JUMP_CHANCE:
            source, column, kind = jump
            taken = source, column
            if kind != JumpKind.LOOP:
                jumps.remove(jump)
        else:
            column += 1
            after += rng.uniform(*PAUSES) * (rng.random() < HESITATION_CHANCE)


def from_keyboard(pitches: list[int], time: float) -> list[Heard]:
    keys = np.clip(pitches, 0, PITCHES - 1).tolist()
    return [
        *(Heard(time, Note(time, key), _message("note_on", key)) for key in keys),
        *(Heard(time, None, _message("note_off", key)) for key in keys[:1]),
    ]


def from_microphone(pitches: list[int], time: float, rng: random.Random) -> list[Heard]:
    notes = [Note(time, pitch, certainty=rng.uniform(*TRUE_CERTAINTIES)) for pitch in pitches]
    if rng.random() < FALSE_ONSET_CHANCE:
        notes.append(Note(time, min(pitches[0] + 12, PITCHES - 1), certainty=rng.uniform(*FALSE_CERTAINTIES)))
    return [Heard(time, note) for note in notes]


def pedal_press(control: int, time: float) -> list[Heard]:
    return [Heard(time, None, mido.Message("control_change", control=control, value=value)) for value in (127, 0)]


@cache
def _message(kind: str, key: int) -> mido.Message:
    return mido.Message(kind, note=key)
