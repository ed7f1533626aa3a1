"""What a score states, as tables of its notes and its bars."""

from collections import Counter
from itertools import groupby
from operator import attrgetter

import numpy as np

from ...models.notation import natural_pitch, position_of
from ...models.performance import PITCHES
from ...models.sheet import Table
from ..scores.symbolic.stated.form import headings, lacking
from ..scores.symbolic.stated.ties import Struck
from ..scores.symbolic.stated.written import (
    TO_LOWER,
    TO_UPPER,
    TREMOLO,
    WHOLE,
    Accidentals,
    Written,
    WrittenBar,
    pitch_of,
)

DEFAULT_PACE = 0.5  # seconds to a quarter note
GRACE_SECONDS = 0.06  # from one grace note to the next, where there is room
MOST_ALTERATION = 2  # semitones
NO_KEY = -1

# `onset` and `offset` are in the score's seconds, and `beat` and `beats` in quarter notes from its start.
SCORE_NOTE = np.dtype(
    [
        ("pitch", "i4"),
        ("onset", "f8"),  # a grace note's is a little before its beat
        ("offset", "f8"),
        ("beat", "f8"),
        ("beats", "f8"),  # 0 for a grace note
        ("bar", "i4"),  # a row of the bars
        ("beat_in_bar", "f8"),  # from 1, in the time signature's unit
        ("staff", "i4"),  # from 1, through all parts
        ("voice", "i4"),
        ("position", "i4"),  # with `alter`, its spelling
        ("alter", "i4"),
        ("grace", "?"),
        ("hidden", "?"),
        ("cue", "?"),  # which need not be played: a cue note, or one that is tied over a gap
        ("tune", "?"),  # it stands on the score's only staff, and leaves any accompaniment to the player
        ("ornament", "?"),  # a trill, a turn or a mordent
        ("above", "i4"),  # the keys that this may strike besides `pitch`, or NO_KEY
        ("below", "i4"),
        ("tremolo", "?"),
        ("ornament_start", "f8"),  # in quarter notes. Both chords of a tremolo have its whole time
        ("ornament_end", "f8"),
        ("row", "i4"),  # in the score as it is written
        ("pass", "i4"),  # from 1
        ("column", "i4"),  # a row of the Sheet's columns, or -1 until it is placed
        ("name", "O"),  # its id
        ("anchor", "O"),  # its id on the engraved page
        ("marks", "O"),  # MusicXML's names for its articulations and ornaments
    ]
)
SCORE_BAR = np.dtype(
    [
        ("number", "i4"),  # as printed
        ("piece", "i4"),
        ("onset", "f8"),
        ("offset", "f8"),
        ("beat", "f8"),
        ("beats", "f8"),  # its real length
        ("lacking", "f8"),  # the quarter notes of its time signature that lie before it. A downbeat lacks none
        ("count", "i4"),  # the time signature, such as 6 and 8. It is 4 and 4 where there is none
        ("unit", "i4"),
        ("key", "i4"),  # sharps, or flats below 0
        ("minor", "?"),
        ("row", "i4"),
        ("pass", "i4"),
    ]
)


def bar_table(score: Written) -> Table:
    bars: Table = np.zeros(len(score.bars), SCORE_BAR)
    starts = np.array(score.bar_starts(), float)
    seconds = _seconds(score, starts)
    bars["beat"], bars["beats"] = starts[:-1], [bar.length for bar in score.bars]
    bars["onset"], bars["offset"] = seconds[:-1], seconds[1:]
    bars["lacking"] = lacking(score.bars)
    bars[["count", "unit", "key", "minor"]] = [
        (bar.count or WHOLE, bar.unit or WHOLE, bar.key, bar.minor) for bar in score.bars
    ]
    bars["row"], bars["pass"] = np.arange(len(bars)), 1
    bars["piece"] = np.searchsorted(list(headings(score.bars)), bars["row"], "right") - 1
    bars["number"] = _numbers(score.bars, bars["lacking"] > 0)
    return bars


def _numbers(bars: list[WrittenBar], go_on: np.ndarray) -> list[int]:
    """A bar with no number counts on, unless it is the rest of a bar, or the next has that number."""
    numbers = []
    number = 0
    for bar, following, goes_on in zip(bars, [*(bar.number for bar in bars[1:]), None], go_on):
        number = number + (not goes_on and following != number + 1) if bar.number is None else bar.number
        numbers.append(number)
    return numbers


def note_table(score: Written, struck: list[Struck], bars: Table) -> Table:
    """In order of onset, then of pitch. A note that is tied over a gap is often struck again, so it may be."""
    struck = [note for note in struck if 0 <= note.heads[0].pitch < PITCHES]
    required = len(struck)
    struck += [tied for note in struck for tied in note.after_gaps]
    heads = [note.heads[0] for note in struck]
    notes: Table = np.zeros(len(struck), SCORE_NOTE)
    for name in ("pitch", "bar", "staff", "voice", "position", "alter", "grace", "hidden", "cue", "anchor"):
        notes[name] = list(map(attrgetter(name), heads))
    notes["cue"][required:] = True
    unspelt = np.abs(notes["alter"]) > MOST_ALTERATION
    notes["position"][unspelt] = position_of(notes["pitch"][unspelt])
    notes["alter"] = notes["pitch"] - natural_pitch(notes["position"])
    notes["name"] = _distinct([head.name for head in heads])
    notes["beat"] = [note.start for note in struck]
    ends = np.array([note.end for note in struck], float)
    notes["beats"] = ends - notes["beat"]
    own = bars[notes["bar"]]
    notes["beat_in_bar"] = 1 + (np.array([head.start for head in heads], float) + own["lacking"]) * own["unit"] / WHOLE
    notes["onset"], notes["offset"] = _seconds(score, notes["beat"]), _seconds(score, ends)
    notes["ornament_start"], notes["ornament_end"] = notes["beat"], ends
    notes["tune"], notes["pass"], notes["column"] = score.staves == 1, 1, -1
    _describe_ornaments(notes, struck)
    _time_graces(notes, [head.chord for head in heads])
    notes = notes[np.lexsort((notes["pitch"], notes["onset"]))]
    notes["row"] = np.arange(len(notes))
    return notes


def _seconds(score: Written, quarters: np.ndarray) -> np.ndarray:
    paces = {0.0: DEFAULT_PACE}
    for bar, start in zip(score.bars, score.bar_starts()):
        paces |= {float(start + time): pace for time, pace in bar.paces.items()}
    changes, paces_after = np.array(sorted(paces.items())).T
    seconds = np.append(0, np.cumsum(np.diff(changes) * paces_after[:-1]))
    last = np.searchsorted(changes, quarters, "right") - 1
    return seconds[last] + (quarters - changes[last]) * paces_after[last]


def _distinct(names: list[str]) -> list[str]:
    """An id that the file gives again gets its count, as in n7_2."""
    counts: Counter[str] = Counter()
    distinct = []
    for name in names:
        counts[name] += 1
        distinct.append(name if counts[name] == 1 else f"{name}_{counts[name]}")
    return distinct


def _describe_ornaments(notes: Table, struck: list[Struck]) -> None:
    notes["above"] = notes["below"] = NO_KEY
    notes["marks"].fill(())
    accidentals = Accidentals()
    for row, note in enumerate(struck):
        first = note.heads[0]
        accidentals.note(first)
        if marks := tuple(dict.fromkeys(mark for head in note.heads for mark in head.marks)):
            notes["marks"][row] = marks
            notes["tremolo"][row] = TREMOLO in marks
            for side, signs, steps, stated in (("above", TO_UPPER, 1, "upper"), ("below", TO_LOWER, -1, "lower")):
                if not signs.isdisjoint(marks):
                    alters = [alter for head in note.heads if (alter := getattr(head, stated)) is not None]
                    pitch = pitch_of(first.position + steps, alters[0] if alters else accidentals.at(first, steps))
                    notes[side][row] = pitch if 0 <= pitch < PITCHES else NO_KEY
        if first.shaken:
            start, end = (note.start - first.start + time for time in first.shaken)
            notes["ornament_start"][row], notes["ornament_end"][row] = start, max(end, note.end)
    notes["ornament"] = (notes["above"] != NO_KEY) | (notes["below"] != NO_KEY)


def _time_graces(notes: Table, chords: list[int]) -> None:
    """Each run of grace notes leads up to its beat, and starts after the onset before."""
    onsets = np.unique(notes["onset"])
    graces = np.flatnonzero(notes["grace"]).tolist()
    for (onset, _), run in groupby(graces, lambda row: (notes["onset"][row], notes["voice"][row])):
        rows = list(run)
        order = np.unique([chords[row] for row in rows], return_inverse=True)[1]
        count = order.max() + 1
        room = onset - onsets[onsets < onset].max(initial=-np.inf)
        step = min(GRACE_SECONDS, room / (count + 1))
        notes["onset"][rows] = starts = onset - step * (count - order)
        notes["offset"][rows] = np.where(notes["beats"][rows] > 0, notes["offset"][rows], starts + step)
