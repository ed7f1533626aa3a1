"""A score as each format's reader gives it. Times are in quarter notes, from the start of their bar."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from itertools import accumulate

from .....models.detector.symbols import Kind
from .....models.notation import LETTER_NAMES, LETTERS, OCTAVE, SEMITONES, key_accidental
from ....omr.interpretation.directions import jump_kind

ZERO = Fraction(0)
WHOLE = 4  # quarter notes
LETTER_SEMITONES = SEMITONES.tolist()
LONGEST_NUMBER = 6  # digits
MOST_COUNT = 999  # of a time signature, and of its unit

# Marks have MusicXML's names, as in match files.
TRILL = "trill-mark"
TREMOLO = "tremolo"
TURNS = {"turn", "inverted-turn", "delayed-turn", "delayed-inverted-turn", "vertical-turn", "inverted-vertical-turn"}
TO_UPPER = {TRILL, "inverted-mordent", "shake", "mordent", *TURNS}  # files disagree on which mordent is which
TO_LOWER = {TRILL, "inverted-mordent", "mordent", "schleifer", *TURNS}  # a trill may close with a turn


class Sign(Enum):
    """What a bar says of the order of playing."""

    # At its start.
    REPEAT_START = auto()
    SEGNO = auto()
    CODA = auto()  # where the coda begins, or where it is left for
    # At its end.
    REPEAT_END = auto()
    DOUBLE = auto()
    FINAL = auto()
    FINE = auto()
    TO_CODA = auto()
    DA_CAPO = auto()
    DAL_SEGNO = auto()


WORD_SIGNS = {Kind.FINE: Sign.FINE, Kind.CODA: Sign.CODA, Kind.DA_CAPO: Sign.DA_CAPO, Kind.DAL_SEGNO: Sign.DAL_SEGNO}


@dataclass(slots=True, eq=False)
class WrittenNote:
    """A notehead, as it sounds: after any transposition, octave line or octave clef."""

    name: str  # its id
    anchor: str  # its id on the engraved page
    bar: int  # a row of `Written.bars`
    start: Fraction
    length: Fraction  # 0 for a grace note
    position: int  # its letter and octave, as `models.notation` counts
    alter: int
    staff: int  # from 1, through all parts
    voice: int
    key: int  # on its staff, in fifths
    chord: int  # the same for the notes of one stem, and rising in the file's order
    grace: bool = False
    hidden: bool = False
    cue: bool = False
    tie_in: bool = False
    tie_out: bool = False
    marks: tuple[str, ...] = ()
    upper: int | None = None  # the accidental that its ornament states for the note above
    lower: int | None = None
    shaken: tuple[Fraction, Fraction] | None = None  # from when to when, in a tremolo of two chords

    @property
    def pitch(self) -> int:
        return pitch_of(self.position, self.alter)

    def mark(self, *names: str) -> None:
        self.marks = tuple(dict.fromkeys((*self.marks, *names)))

    def transpose(self, steps: int, semitones: int) -> None:
        pitch = self.pitch + semitones
        self.position += steps
        self.alter = pitch - pitch_of(self.position, 0)
        self.key = transposed_key(self.key, steps, semitones)


@dataclass(slots=True)
class WrittenBar:
    anchor: str = ""
    number: int | None = None
    length: Fraction = ZERO
    count: int = 0  # the time signature in force. Both are 0 where there is none
    unit: int = 0
    key: int = 0  # of the top staff, as it sounds
    minor: bool = False
    states_meter: bool = False
    states_key: bool = False
    heading: str | None = None  # of a movement that the file begins here
    ending: tuple[int, ...] = ()  # the passes on which it is played, if it lies under a bracket
    signs: set[Sign] = field(default_factory=set)
    words: list[str] = field(default_factory=list)
    paces: dict[Fraction, float] = field(default_factory=dict)  # seconds to a quarter note, from each time on

    @property
    def full(self) -> Fraction:
        """The length that its time signature gives it."""
        return Fraction(WHOLE * self.count, self.unit) if self.unit else self.length

    def say(self, words: str) -> None:
        self.words.append(words)
        sign = WORD_SIGNS.get(jump_kind(words) or Kind.FILLED)
        if sign:
            self.signs.add(Sign.TO_CODA if sign == Sign.CODA and words.lower().startswith("to") else sign)


@dataclass
class Written:
    notes: list[WrittenNote]  # in the file's order
    bars: list[WrittenBar]
    title: str = ""
    composer: str = ""
    staves: int = 2

    def bar_starts(self) -> list[Fraction]:
        """From the start of the score, and with its end as the last."""
        return list(accumulate((bar.length for bar in self.bars), initial=ZERO))


def pitch_of(position: int, alter: int) -> int:
    octave, letter = divmod(position, LETTERS)
    return OCTAVE * (octave + 1) + LETTER_SEMITONES[letter] + alter


def position_named(letter: str, octave: str) -> int:
    return LETTERS * int(octave) + LETTER_NAMES.index(letter.strip().upper())


def transposed_key(key: int, steps: int, semitones: int) -> int:
    """Of the interval's fifths, each is 4 steps and 7 semitones, and octaves cancel."""
    return key + LETTERS * semitones - OCTAVE * steps


def number_in(text: str) -> int | None:
    """12a is 12, and X1 is none."""
    digits = re.match(rf"\d{{1,{LONGEST_NUMBER}}}", text.strip())
    return int(digits[0]) if digits else None


def meter_of(counts: str, unit: str) -> tuple[int, int] | None:
    """A count may be a sum, as in 3+2."""
    count = sum(map(int, re.findall(r"\d{1,3}", counts)))
    lower = number_in(unit) or 0
    return (count, lower) if 0 < count <= MOST_COUNT and 0 < lower <= MOST_COUNT else None


def passes_in(text: str) -> tuple[int, ...]:
    """Of an ending's label, such as "1, 2" or "1.-3."."""
    if span := re.search(r"(\d)\.? ?[-–] ?(\d)", text):
        return tuple(range(int(span[1]), int(span[2]) + 1))
    return tuple(map(int, re.findall(r"\d{1,2}", text)))


def shake_together(chords: Iterable[WrittenNote]) -> None:
    """Make one tremolo of the notes of two chords."""
    notes = list(chords)
    for note in notes:
        note.mark(TREMOLO)
        note.shaken = (notes[0].start, notes[-1].start + notes[-1].length)


class Accidentals:
    """The alteration in force at each position: that of the last note there in the bar, or else the key's."""

    def __init__(self) -> None:
        self._last: defaultdict[tuple[int, int], dict[int, int]] = defaultdict(dict)

    def note(self, note: WrittenNote) -> None:
        self._last[note.bar, note.staff][note.position] = note.alter

    def at(self, note: WrittenNote, steps: int = 0) -> int:
        """So many steps above a note. Notes must be met in order of time."""
        position = note.position + steps
        return self._last[note.bar, note.staff].get(position, key_accidental(note.key, position))
