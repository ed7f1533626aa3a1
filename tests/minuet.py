"""A small MusicXML score with an upbeat and a repeat, and playing of it whose every time is known."""

import random
import re
from typing import NamedTuple

import musicxml as xml

from leafturn import Note

STEPS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
EIGHTH = 6  # divisions
EIGHTHS = 6  # in a bar of 6/8 or 3/4
LAST_REPEATED = 8  # this bar is short by the upbeat, and the rest of it stands after the repeat sign
LAST_BAR = 16
SILENT = (4, 0)  # the bar and the eighth at which both hands rest


class Written(NamedTuple):
    id: str
    bar: int
    eighth: int  # in the bar, from 0
    staff: int
    step: str
    octave: int

    @property
    def pitch(self):
        return 12 * (self.octave + 1) + STEPS[self.step]


def _measures():
    """The number and the eighths of each."""
    whole = [(bar, range(EIGHTHS)) for bar in range(LAST_BAR + 1)]
    split = [(LAST_REPEATED, range(EIGHTHS - 1)), (LAST_REPEATED, range(EIGHTHS - 1, EIGHTHS))]
    return [(0, range(EIGHTHS - 1, EIGHTHS)), *whole[1:LAST_REPEATED], *split, *whole[LAST_REPEATED + 1 :]]


def _notes():
    rng = random.Random(3)
    places = [(bar, eighth, staff) for bar, eighths in _measures() for eighth in eighths for staff in (1, 2)]
    places = [place for place in places if place[:2] != SILENT and (place[2] == 1 or place[1] % 3 == 0)]
    return [Written(f"n{k}", *place, rng.choice("CDEFGAB"), 7 - 2 * place[2]) for k, place in enumerate(places, 1)]


NOTES = _notes()


def write_minuet(path, metre=(6, 8), first_id=1):
    at = {note[1:4]: (f"{note.step}{note.octave}", f'id="n{number}"') for number, note in enumerate(NOTES, first_id)}

    def element(bar, eighth, staff):
        name, attributes = at.get((bar, eighth, staff), ("", ""))
        return xml.note(name, EIGHTH, staff=staff, voice=staff, attributes=attributes)

    bars = [
        xml.back(EIGHTH * len(eighths)).join("".join(element(bar, k, staff) for k in eighths) for staff in (1, 2))
        for bar, eighths in _measures()
    ]
    bars[LAST_REPEATED] += xml.REPEAT_END
    numbers = (bar for bar, _ in _measures())
    text = xml.piano(*bars, signatures=xml.meter(*metre))
    path.parent.mkdir(parents=True, exist_ok=True)
    return xml.saved(path, re.sub(r'<measure number="\d+"', lambda _: f'<measure number="{next(numbers)}"', text))


class Played(NamedTuple):
    written: Written
    turn: int  # its pass
    note: Note


def time_of(bar, eighth=0):
    """Seconds, with `bar` counted on through the repeat. An eighth lasts 0.25 s."""
    return 1 + 0.25 * (EIGHTHS * bar + eighth)


def played_through():
    """With the repeat."""
    repeated = [note for note in NOTES if (note.bar, note.eighth) < (LAST_REPEATED, EIGHTHS - 1)]
    order = [(note, 1, 0) for note in repeated]
    order += [(note, 1 + (note in repeated), LAST_REPEATED) for note in NOTES]
    return [Played(note, turn, Note(time_of(note.bar + bars, note.eighth), note.pitch)) for note, turn, bars in order]
