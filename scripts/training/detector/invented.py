"""Random MEI scores, rich in what real pieces have too little of: hollow heads, ties, clefs, keys, repeats."""

import random
from typing import NamedTuple

from leafturn.models.notation import BASS, LETTERS, MIDDLE_C, MOST_FIFTHS, TREBLE


class Clef(NamedTuple):
    line: int  # from the bottom
    middle: int  # the position of the middle line


CLEFS = {"G": Clef(2, TREBLE), "F": Clef(4, BASS), "C": Clef(3, MIDDLE_C)}
METERS = [(2, 2), (2, 4), (3, 4), (4, 4), (3, 8), (6, 8), (9, 8), (12, 8), (6, 4)]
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
CHANGE_WEIGHTS = (20, 2, 1)  # none, of key, and of time signature

# The chance of each, where it can stand.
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

Chord = dict[int, str]  # each note's MEI id, by its position


class Inventor:
    """Each method returns a piece of MEI."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.durations = rng.choice(DURATIONS)
        self.accidental_chance = rng.choice([0.08, 0.2, 0.35])
        self.clefs = {1: "G", 2: "F"}  # by staff
        self.note_count = 0
        self.links: list[str] = []  # the ties, slurs and signs of the bar that is being written
        self.last_chords: dict[tuple[int, int], Chord] = {}  # by staff and voice

    def score(self, bars: int) -> str:
        staves = "".join(
            f'<staffDef n="{staff}" lines="5" clef.shape="{clef}" clef.line="{CLEFS[clef].line}"/>'
            for staff, clef in self.clefs.items()
        )
        return (
            '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><music><body><mdiv><score>'
            f'<scoreDef {self.key()} {self.meter()}><staffGrp symbol="brace" bar.thru="true">{staves}</staffGrp>'
            f"</scoreDef><section>{''.join(self.bar() for _ in range(bars))}</section></score></mdiv></body>"
            "</music></mei>"
        )

    def key(self) -> str:
        return f'keysig="{self.rng.randint(1, MOST_FIFTHS)}{self.rng.choice("sf")}"'

    def meter(self) -> str:
        count, unit = self.rng.choice(METERS)
        sign = self.rng.choice(["", "", "", 'meter.sym="common"', 'meter.sym="cut"'])
        return f'meter.count="{count}" meter.unit="{unit}" {sign}'

    def bar(self) -> str:
        self.links = []
        (change,) = self.rng.choices(["", self.key(), self.meter()], CHANGE_WEIGHTS)
        right = self._weighted(BARLINE_WEIGHTS)
        left = 'left="rptstart"' if self._happens(REPEAT_START) else ""
        staves = "".join(self.staff(staff) for staff in (1, 2))
        if self._happens(SEGNO_OR_CODA):
            sign = self.rng.choice(["segno", "coda"])
            self.links.append(f'<repeatMark func="{sign}" staff="1" tstamp="{self.rng.choice([0, 1, 5])}"/>')
        measure = f'<measure {left} right="{right}">{staves}{"".join(self.links)}</measure>'
        return f"<scoreDef {change}/>{measure}" if change else measure

    def staff(self, staff: int) -> str:
        voices = self.rng.choice([1, 1, 2])
        if voices == 1:
            self.last_chords.pop((staff, 2), None)
        layers = [self.layer(staff, voice, alone=voices == 1) for voice in range(1, voices + 1)]
        return f'<staff n="{staff}">{"".join(layers)}</staff>'

    def layer(self, staff: int, voice: int, *, alone: bool) -> str:
        events = []
        remaining = BAR
        while remaining:
            fitting = [duration for duration in self.durations if _sixteenths(duration) <= remaining]
            duration = self.rng.choice(fitting or [QUARTER])
            if alone and self._happens(CLEF_CHANGE):
                events.append(self.clef_change(staff))
            centre = CLEFS[self.clefs[staff]].middle + (0 if alone else VOICE_OFFSETS[voice])
            if self._happens(GRACE_NOTES):
                events.append(self.grace_notes(centre))
            dotted = duration == HALF and remaining >= DOTTED_HALF and self._happens(DOT)
            count = max(duration // QUARTER, 1)  # short notes fill a beat
            chords = "".join(self.chord(staff, voice, centre, duration, dotted) for _ in range(count))
            events.append(f"<beam>{chords}</beam>" if count > 1 and self._happens(BEAM) else chords)
            remaining -= DOTTED_HALF if dotted else _sixteenths(duration)
        return f'<layer n="{voice}">{"".join(events)}</layer>'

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
        notes = "".join(self.note(name, position, plain=position in kept) for position, name in chord.items())
        self.last_chords[staff, voice] = chord

        if tied:
            self.links += [f'<tie startid="#{before[position]}" endid="#{chord[position]}"/>' for position in kept]
        if before and not kept and self._happens(SLUR):
            self.links.append(f'<slur startid="#{before[max(before)]}" endid="#{chord[max(chord)]}"/>')
        self._link_ornaments(chord)
        accent = ""
        if self._happens(ACCENT):
            accent = f'artic="{self.rng.choice(["stacc", "stacc", "acc", "ten", "stacciss"])}"'
        return f"<chord {length} {accent}>{notes}</chord>"

    def _positions(self, centre: int, kept: list[int]) -> list[int]:
        """From the bottom up: the notes that were kept, or a new one, and perhaps more above."""
        positions = list(kept)
        if not kept:
            step = max(LOWEST, min(HIGHEST, self.rng.gauss(-1, 4.5)))
            positions.append(centre + round(step))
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

    def _happens(self, chance: float) -> bool:
        return self.rng.random() < chance

    def _weighted(self, weights: dict[str, int]) -> str:
        return self.rng.choices(list(weights), list(weights.values()))[0]


def _sixteenths(duration: int) -> int:
    """How long one note of this duration lasts, or a beat of shorter ones."""
    return max(BAR // duration, BEAT)
