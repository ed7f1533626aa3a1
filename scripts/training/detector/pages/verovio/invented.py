"""Random MEI scores, rich in what real pieces have too little of: hollow heads, ties, clefs, keys, repeats."""

import random
from typing import NamedTuple

from leafturn.models.notation import BASS, LETTERS, MIDDLE_C, MOST_FIFTHS, TREBLE

from ..composer import Composer


class Clef(NamedTuple):
    line: int  # from the bottom
    middle: int  # the position of the middle line


CLEFS = {"G": Clef(2, TREBLE), "F": Clef(4, BASS), "C": Clef(3, MIDDLE_C), "perc": Clef(3, TREBLE)}
METER_COUNTS = (2, 2, 3, 3, 3, 4, 4, 5, 6, 6, 7, 9, 10, 12)
METER_UNITS = (2, 4, 4, 4, 8, 8, 16)
DURATIONS = [(1, 1, 2, 2), (1, 2, 2, 4), (1, 2, 4, 8), (2, 4, 8, 16), (2, 2, 4, 4, 8)]  # as MEI has them: 1 is a whole
HALF = 2
QUARTER = 4

# In sixteenths. Every bar is equally long, whatever its time signature says.
BAR = 16
BEAT = 4
DOTTED_HALF = 12

# In steps from the middle line.
VOICE_OFFSETS = {1: 3, 2: -3}  # where a staff has two
LOWEST = -14
HIGHEST = 12

# How often each is chosen, against the others of its table.
CLEF_WEIGHTS = {"G": 8, "F": 8, "C": 1}
BARLINE_WEIGHTS = {"single": 16, "dbl": 2, "end": 1, "rptend": 2, "rptboth": 1}
ACCIDENTAL_WEIGHTS = {"s": 6, "f": 6, "n": 6, "x": 1, "ff": 1}
CHANGE_WEIGHTS = (20, 2, 5)  # none, of key, and of time signature
SONG_STAVES = {"G": 8, "G F": 8, "G G F": 2, "G perc": 1}  # by their clefs
FILLING_WEIGHTS = {"": 60, "<mRpt/>": 3, "<mRpt2/>": 1, "<mRest/>": 2, "slashes": 2}  # of a bar, in place of notes

# The chance of each, where it can stand.
BARRED_THROUGH = 0.6  # of a song
REPEAT_START = 0.08
SEGNO_OR_CODA = 0.06
CLEF_CHANGE = 0.07
GRACE_NOTES = 0.06
DOT = 0.4
BEAM = 0.85
REST = 0.08
SAME_CHORD = 0.3  # that a chord keeps notes of the one before
SAME_NOTE = 0.8  # that it then keeps each
TIE = 0.6  # the same pitch struck again must not pass for a tie
SLUR = 0.25
ORNAMENT = 0.05
ARPEGGIO = 0.08
ACCENT = 0.12
TREMOLO = 0.035
ALTERNATION = 0.05  # a tremolo between two chords
CROSS = 0.5  # as the head of a drum's note
LONE_NOTE = 0.9  # in place of a chord, in a tune

Chord = dict[int, str]  # each note's MEI id, by its position


class Inventor(Composer):
    """Each method returns a piece of MEI."""

    def __init__(self, rng: random.Random, *, song: bool = False) -> None:
        super().__init__(rng)
        self.durations = rng.choice(DURATIONS)
        self.accidental_chance = rng.choice([0.08, 0.2, 0.35])
        self.clefs = dict(enumerate((self._weighted(SONG_STAVES) if song else "G F").split(), 1))  # by staff
        self.is_tune = len(self.clefs) == 1
        self.barred_through = not song or self._happens(BARRED_THROUGH)
        self.note_count = 0
        self.links: list[str] = []  # the ties, slurs and signs of the bar that is being written
        self.last_chords: dict[tuple[int, int], Chord] = {}  # by staff and voice

    def score(self, bars: int) -> str:
        staves = "".join(
            f'<staffDef n="{staff}" lines="5" clef.shape="{clef}" clef.line="{CLEFS[clef].line}"/>'
            for staff, clef in self.clefs.items()
        )
        brace = "" if self.is_tune else 'symbol="brace"'
        through = str(self.barred_through).lower()
        return (
            '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><music><body><mdiv><score>'
            f'<scoreDef {self.key()} {self.meter()}><staffGrp {brace} bar.thru="{through}">{staves}'
            f"</staffGrp></scoreDef><section>{''.join(self.bar() for _ in range(bars))}</section></score></mdiv></body>"
            "</music></mei>"
        )

    def key(self) -> str:
        return f'keysig="{self.rng.randint(1, MOST_FIFTHS)}{self.rng.choice("sf")}"'

    def meter(self) -> str:
        count, unit = self.rng.choice(METER_COUNTS), self.rng.choice(METER_UNITS)
        sign = self.rng.choice(["", "", "", "", "", 'meter.sym="common"', 'meter.sym="cut"'])
        return f'meter.count="{count}" meter.unit="{unit}" {sign}'

    def bar(self) -> str:
        self.links = []
        (change,) = self.rng.choices(["", self.key(), self.meter()], CHANGE_WEIGHTS)
        right = self._weighted(BARLINE_WEIGHTS)
        left = 'left="rptstart"' if self._happens(REPEAT_START) else ""
        staves = "".join(self.staff(staff) for staff in self.clefs)
        if self._happens(SEGNO_OR_CODA):
            sign = self.rng.choice(["segno", "coda"])
            self.links.append(f'<repeatMark func="{sign}" staff="1" tstamp="{self.rng.choice([0, 1, 5])}"/>')
        measure = f'<measure {left} right="{right}">{staves}{"".join(self.links)}</measure>'
        return f"<scoreDef {change}/>{measure}" if change else measure

    def staff(self, staff: int) -> str:
        filling = self._weighted(FILLING_WEIGHTS)
        voices = 1 if self.is_tune else self.rng.choice([1, 1, 2])
        if voices == 1 or filling:
            self.last_chords.pop((staff, 2), None)
        if filling:
            self.last_chords.pop((staff, 1), None)
            filling = self.slashes(staff) if filling == "slashes" else filling
            return f'<staff n="{staff}"><layer n="1">{filling}</layer></staff>'
        layers = [self.layer(staff, voice, alone=voices == 1) for voice in range(1, voices + 1)]
        return f'<staff n="{staff}">{"".join(layers)}</staff>'

    def slashes(self, staff: int) -> str:
        stems = self.rng.choice(["true", "false"])
        attributes = f'dur="4" head.shape="slash" stem.visible="{stems}"'
        middle = CLEFS[self.clefs[staff]].middle
        return "".join(self.note(self._new_name(), middle, attributes, plain=True) for _ in range(BAR // BEAT))

    def layer(self, staff: int, voice: int, *, alone: bool) -> str:
        events = []
        remaining = BAR
        while remaining:
            fitting = [duration for duration in self.durations if _sixteenths(duration) <= remaining]
            duration = self.rng.choice(fitting or [QUARTER])
            if alone and self.clefs[staff] != "perc" and self._happens(CLEF_CHANGE / (1 + 4 * self.is_tune)):
                events.append(self.clef_change(staff))
            centre = CLEFS[self.clefs[staff]].middle + (0 if alone else VOICE_OFFSETS[voice])
            if self._happens(GRACE_NOTES):
                events.append(self.grace_notes(centre))
            dotted = duration == HALF and remaining >= DOTTED_HALF and self._happens(DOT)
            count = max(duration // QUARTER, 1)  # short notes fill a beat
            chords = "".join(self.chord(staff, voice, centre, duration, dotted) for _ in range(count))
            if duration <= HALF and self._happens(ALTERNATION):
                chords = self.alternation(chords + self.chord(staff, voice, centre, duration, dotted))
            events.append(f"<beam>{chords}</beam>" if count > 1 and self._happens(BEAM) else chords)
            remaining -= DOTTED_HALF if dotted else _sixteenths(duration)
        return f'<layer n="{voice}">{"".join(events)}</layer>'

    def alternation(self, chords: str) -> str:
        if chords.count("<chord") != 2 or "<bTrem" in chords:
            return chords
        beams = self.rng.choice([2, 3, 3])
        return f'<fTrem beams="{beams}" beams.float="{self.rng.choice([0, beams - 1, beams, beams])}">{chords}</fTrem>'

    def clef_change(self, staff: int) -> str:
        clef = self._weighted(CLEF_WEIGHTS)
        self.clefs[staff] = clef
        return f'<clef shape="{clef}" line="{CLEFS[clef].line}"/>'

    def grace_notes(self, centre: int) -> str:
        """One, or three on a beam."""
        notes = []
        for _ in range(3):
            position = centre + self.rng.randint(-3, 7)
            notes.append(self.note(self._new_name(), position, 'grace="acc" dur="16"'))
        return self.rng.choice([notes[0], f"<beam>{''.join(notes)}</beam>"])

    def note(self, name: str, position: int, attributes: str = "", *, plain: bool = False) -> str:
        if not plain and self._happens(self.accidental_chance):
            attributes += f' accid="{self._weighted(ACCIDENTAL_WEIGHTS)}"'
        octave, letter = divmod(position, LETTERS)
        return f'<note xml:id="{name}" pname="{"cdefgab"[letter]}" oct="{octave}" {attributes}/>'

    def chord(self, staff: int, voice: int, centre: int, duration: int, dotted: bool) -> str:
        length = f'dur="{duration}" dots="1"' if dotted else f'dur="{duration}"'
        before = self.last_chords.pop((staff, voice), {})
        if self._happens(REST):
            return f"<rest {length}/>"
        kept = [position for position in before if self._happens(SAME_NOTE)] if self._happens(SAME_CHORD) else []
        tied = self._happens(TIE)
        chord = {position: self._new_name() for position in self._positions(centre, kept)}
        head = 'head.shape="x"' if self.clefs[staff] == "perc" and self._happens(CROSS) else ""
        notes = "".join(self.note(name, position, head, plain=position in kept) for position, name in chord.items())
        self.last_chords[staff, voice] = chord

        if tied:
            self.links += [f'<tie startid="#{before[position]}" endid="#{chord[position]}"/>' for position in kept]
        if before and not kept and self._happens(SLUR):
            self.links.append(f'<slur startid="#{before[max(before)]}" endid="#{chord[max(chord)]}"/>')
        self._link_ornaments(chord)
        accent = ""
        if self._happens(ACCENT):
            accent = f'artic="{self.rng.choice(["stacc", "stacc", "acc", "ten", "stacciss"])}"'
        if duration <= QUARTER and self._happens(TREMOLO):
            strokes = self.rng.choice([1, 2, 2, 3, 3, 3])
            return f'<bTrem><chord {length} stem.mod="{strokes}slash">{notes}</chord></bTrem>'
        return f"<chord {length} {accent}>{notes}</chord>"

    def _positions(self, centre: int, kept: list[int]) -> list[int]:
        """From the bottom up: the notes that were kept, or a new one, and perhaps more above."""
        positions = list(kept)
        if not kept:
            step = max(LOWEST, min(HIGHEST, self.rng.gauss(-1, 4.5)))
            positions.append(centre + round(step))
        if self.is_tune and self._happens(LONE_NOTE):
            return positions
        for _ in range(self.rng.choice([0, 0, 1] if kept else [0, 0, 1, 2, 3])):
            positions.append(positions[-1] + self.rng.choice([1, 2, 2, 2, 3, 4, 5, 7]))
        return positions

    def _link_ornaments(self, chord: Chord) -> None:
        top = chord[max(chord)]
        if self._happens(ORNAMENT):
            sign = self.rng.choice(["trill", "trill", "turn", "mordent", "fermata"])
            self.links.append(f'<{sign} startid="#{top}"/>')
        if len(chord) > 2 and self._happens(ARPEGGIO):
            self.links.append(f'<arpeg plist="#{chord[min(chord)]} #{top}"/>')

    def _new_name(self) -> str:
        self.note_count += 1
        return f"n{self.note_count}"


def _sixteenths(duration: int) -> int:
    """How long one note of this duration lasts, or a beat of shorter ones."""
    return max(BAR // duration, BEAT)
