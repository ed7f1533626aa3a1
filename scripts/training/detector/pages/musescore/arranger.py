"""Random songs in MuseScore's own format.

Its SVG does not say which note a head belongs to, but keeps its colour. So whatever needs a label gets a colour of
its own, which is its number in `Arranger.labels`.
"""

import random
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from leafturn.models.detector.symbols import Kind, Trait, symbol
from leafturn.models.notation import BASS, LETTERS, MIDDLE_C, OUTER_LINE, TREBLE, natural_pitch

from ..composer import Composer
from ..signs import Wording
from ..songs import QUALITIES, syllable

BARS = 36
CLEFS = {"G": TREBLE, "F": BASS, "C3": MIDDLE_C, "G8vb": TREBLE - 7, "G8va": TREBLE + 7, "F8vb": BASS - 7}
CLEF_WEIGHTS = (8, 8, 0.5, 2, 1.5, 1.5)
STAVES = {"G": 3, "G F": 6, "G G F": 1}
METERS = ((4, 4), (4, 4), (4, 4), (3, 4), (3, 4), (2, 4), (2, 2), (3, 2), (5, 4), (6, 4), (6, 8), (6, 8), (3, 8))
ODD_METERS = ((7, 8), (9, 8), (12, 8), (5, 8), (7, 4), (10, 8), (12, 16))
METER_SIGNS = {(4, 4): 1, (2, 2): 2}  # MuseScore's numbers for common and cut time
# By their length in sixteenths. A multiple of 3 is dotted.
VALUES = {1: "16th", 2: "eighth", 3: "eighth", 4: "quarter", 6: "quarter", 8: "half", 12: "half", 16: "whole"}
RHYTHMS = ((1, 1, 2, 2, 3, 4), (2, 2, 2, 4, 4, 6, 8), (2, 4, 4, 4, 8, 8, 12, 16), (4, 8, 8, 12, 16, 16))
LONG_RESTS = (2, 2, 3, 4, 4, 5, 6, 7, 8, 8, 9, 10, 12, 16, 23)
HEAD_SCHEMES = {"normal": 14, "name-pitch": 2, "solfege-fixed": 1, "shape-4": 1, "shape-7-aikin": 1}
FIFTHS_OF_LETTERS = (0, 2, 4, -1, 1, 3, 5)
C_NATURAL = 14  # MuseScore spells a note by its place on the line of fifths
ARTICULATIONS = ("articStaccatoAbove", "articAccentAbove", "articTenutoAbove", "ornamentTrill", "ornamentMordent")
JUMPS = (
    (Kind.DA_CAPO, Wording(1, ("D.C.",), after=("", " al Fine", " al Coda"))),
    (Kind.DAL_SEGNO, Wording(1, ("D.S.",), after=("", " al Fine", " al Coda"))),
    (Kind.FINE, Wording(1, ("Fine",))),
    (Kind.CODA, Wording(1, ("Coda",), before=("", "To ", "To "))),
    (Kind.CODA, Wording(1, ("<sym>coda</sym>",))),
    (Kind.SEGNO, Wording(1, ("<sym>segno</sym>",))),
)
ENDING_NUMBERS = (("1.", "2."),) * 4 + (("1.2.", "3."), ("1, 2", "3"), ("1.-3.", "4."))
SECTIONS = ("A", "B", "C", "D", "1", "2", "8", "18", "Intro", "Verse 1", "Chorus", "Bridge", "Solo", "Outro", "N.C.")
DYNAMICS = ("pp", "p", "mp", "mf", "f", "ff", "sfz")
OTHER_LINES = (
    ("HairPin", "<subtype>0</subtype>"),
    ("HairPin", "<subtype>2</subtype><beginText>cresc.</beginText>"),
    ("Pedal", "<beginHookType>1</beginHookType><endHookType>1</endHookType>"),
    ("Pedal", "<beginText>&lt;sym&gt;keyboardPedalPed&lt;/sym&gt;</beginText><endHookType>1</endHookType>"),
)

# The chance of each, in a song.
LYRICS = 0.4
CHORD_SYMBOLS = 0.6
METER_LETTERS = 0.5  # C for 4/4
# In a bar.
METER_CHANGE = 0.12
KEY_CHANGE = 0.08
CLEF_CHANGE = 0.06
SECOND_VOICE = 0.2
BAR_REPEAT = 0.05
BAR_REST = 0.05
REPEAT_SIGN = 0.07
DOUBLE_BARLINE = 0.1
JUMP = 0.15
TEMPO = 0.12
SECTION = 0.08
DYNAMIC = 0.12
# In three bars.
ENDINGS = 0.25
CLOSED_ENDING = 0.5  # of a second one
OCTAVE = 0.15
LONG_REST = 0.3
OTHER_LINE = 0.25
# On a chord.
REST = 0.12
TIE = 0.2
REPEATED = 0.12  # the same pitches struck again must not pass for a tie
SLUR = 0.1
ACCIDENTAL = 0.12
ARTICULATION = 0.1
TREMOLO = 0.03
ALTERNATION = 0.08  # a tremolo between two long chords
ARPEGGIO = 0.08
GRACE_NOTE = 0.03


@dataclass
class Label:
    row: np.void
    chord: tuple[int, int, int] | None = None  # the staff, bar and time of a head
    across: float = 0.5  # the share of a text that lies before the middle of the labelled words


@dataclass
class Event:
    """A chord, or a rest if it has no notes. Times are in sixteenths."""

    bar: int
    time: int
    length: int
    middle: int  # the position of its staff's middle line
    notes: dict[int, int] = field(default_factory=dict)  # each position's semitones of alteration
    tie_in: str = ""
    tie_out: str = ""
    marks: str = ""


def colour(number: int) -> str:
    """The blue of 1 tells it from black."""
    return f'<color r="{number >> 8}" g="{number & 255}" b="1" a="255"/>'


def score(style: str, parts: str, staves: list[str]) -> str:
    """The text of an .mscx file."""
    body = "".join(f'<Staff id="{number}">{staff}</Staff>' for number, staff in enumerate(staves, 1))
    return f'<museScore version="3.01"><Score><Style>{style}</Style>{parts}{body}</Score></museScore>'


def _spanner(kind: str, body: str, bars: int, sixteenths: int = 0) -> tuple[str, str]:
    """Its start, and its end so many bars and sixteenths later."""

    def location(sign: int) -> str:
        time = Fraction(sign * sixteenths, 16)
        fraction = f"<fractions>{time.numerator}/{time.denominator}</fractions>"
        return f"<location><measures>{sign * bars}</measures>{fraction}</location>"

    return (
        f'<Spanner type="{kind}"><{kind}>{body}</{kind}><next>{location(1)}</next></Spanner>',
        f'<Spanner type="{kind}"><prev>{location(-1)}</prev></Spanner>',
    )


class Arranger(Composer):
    """Of one song. Most methods return a piece of its file."""

    def __init__(self, rng: random.Random, text_font: str) -> None:
        super().__init__(rng)
        self.face = f"<family>{text_font}</family>"
        self.labels: list[Label] = []
        self.clefs = self._weighted(STAVES).split()
        self.has_lyrics = self._happens(LYRICS)
        self.has_chord_symbols = self._happens(CHORD_SYMBOLS)
        self.meters = [rng.choice(METERS)]
        self.keys = [rng.randint(-6, 6)]
        for _ in range(BARS - 1):
            self.meters.append(rng.choice(METERS + ODD_METERS) if self._happens(METER_CHANGE) else self.meters[-1])
            self.keys.append(rng.randint(-7, 7) if self._happens(KEY_CHANGE) else self.keys[-1])
        # How many silent bars follow a bar. No line runs on from every third.
        self.long_rests = {bar: rng.choice(LONG_RESTS) for bar in range(0, BARS, 3) if self._happens(LONG_REST)}
        self.meter_signs = METER_SIGNS if self._happens(METER_LETTERS) else {}

    def song(self, style: str) -> str:
        scheme = f"<noteheadScheme>{self._weighted(HEAD_SCHEMES)}</noteheadScheme>"
        brace = f'<bracket type="{self.rng.choice([1, 1, 0])}" span="2" col="0"/><barLineSpan>1</barLineSpan>'
        definitions = "".join(
            f'<Staff id="{number}"><StaffType group="pitched">{scheme}</StaffType>'
            f"{brace * (number == len(self.clefs) - 1)}</Staff>"
            for number in range(1, len(self.clefs) + 1)
        )
        return score(style, f"<Part>{definitions}</Part>", [self._staff(index) for index in range(len(self.clefs))])

    def _staff(self, staff: int) -> str:
        rng = self.rng
        clefs = [self.clefs[staff]]
        for _ in range(BARS - 1):
            clefs += rng.choices(list(CLEFS), CLEF_WEIGHTS) if self._happens(CLEF_CHANGE) else clefs[-1:]
        rhythm = rng.choice(RHYTHMS)
        fillings = [self._filling(bar) for bar in range(BARS)]
        tune = [[] if filling else self._events(bar, CLEFS[clefs[bar]], rhythm) for bar, filling in enumerate(fillings)]
        for first, second in pairwise(event for events in tune for event in events):
            self._link(first, second)

        lines = self._lines(with_endings=staff == 0)
        bars = []
        for bar, events in enumerate(tune):
            opening = self._signatures(bar, clefs) + lines[bar] + (self._directions() if staff == 0 else "")
            closing = "<BarLine><subtype>double</subtype></BarLine>" * self._closes_section(bar)
            voices = [opening + fillings[bar] + self._voice(staff, events, is_tune=staff == 0) + closing]
            if events and len(self.clefs) > 1 and self._happens(SECOND_VOICE):
                lower = self._events(bar, events[0].middle, rng.choice(RHYTHMS), drop=4)
                voices.append(self._voice(staff, lower, is_tune=False))
            signs = self._repeats_and_jumps() if staff == 0 else ""
            bars.append(f"<Measure>{signs}{''.join(f'<voice>{voice}</voice>' for voice in voices)}</Measure>")
            silent = f"<Measure><voice><Rest>{self._whole_bar(bar)}</Rest></voice></Measure>"
            bars += [silent] * self.long_rests.get(bar, 0)
        return "".join(bars)

    def _closes_section(self, bar: int) -> bool:
        """The same on every staff."""
        return random.Random(f"{self.keys}{self.meters}{bar}").random() < DOUBLE_BARLINE

    def _filling(self, bar: int) -> str:
        """What stands in a bar in place of notes, if anything."""
        if self._happens(BAR_REPEAT):
            return f"<RepeatMeasure>{self._whole_bar(bar)}</RepeatMeasure>"
        return f"<Rest>{self._whole_bar(bar)}</Rest>" * self._happens(BAR_REST)

    def _whole_bar(self, bar: int) -> str:
        count, unit = self.meters[bar]
        return f"<durationType>measure</durationType><duration>{count}/{unit}</duration>"

    def _signatures(self, bar: int, clefs: list[str]) -> str:
        count, unit = meter = self.meters[bar]
        clef = f"<concertClefType>{clefs[bar]}</concertClefType><transposingClefType>{clefs[bar]}</transposingClefType>"
        sign = f"<subtype>{self.meter_signs.get(meter, 0)}</subtype>"
        signatures = (
            (clefs, f"<Clef>{clef}</Clef>"),
            (self.keys, f"<KeySig><accidental>{self.keys[bar]}</accidental></KeySig>"),
            (self.meters, f"<TimeSig>{sign}<sigN>{count}</sigN><sigD>{unit}</sigD></TimeSig>"),
        )
        return "".join(text for values, text in signatures if bar == 0 or values[bar] != values[bar - 1])

    def _lines(self, *, with_endings: bool) -> list[str]:
        """For each bar, the endings, octave lines and other lines that begin or end at its start."""
        lines = [""] * BARS
        for bar in range(1, BARS - 3, 3):
            spans = []
            if with_endings and self._happens(ENDINGS):
                for number, text in enumerate(self.rng.choice(ENDING_NUMBERS), 1):
                    hook = f"<endHookType>{int(number == 1 or self._happens(CLOSED_ENDING))}</endHookType>"
                    body = f"{hook}<beginText>{text}</beginText><endings>{number}</endings>"
                    spans.append((bar + number - 1, 1, "Volta", body))
            if self._happens(OCTAVE):
                subtype = f"<subtype>{self.rng.choice(['8va', '8vb'])}</subtype>"
                spans.append((bar, self.rng.randint(1, 2), "Ottava", subtype))
            if self._happens(OTHER_LINE):
                spans.append((bar, 1, *self.rng.choice(OTHER_LINES)))
            for first, length, name, body in spans:
                start, end = _spanner(name, body, length)
                lines[first] += start
                lines[first + length] += end
        return lines

    def _repeats_and_jumps(self) -> str:
        signs = "<startRepeat/>" * self._happens(REPEAT_SIGN) + "<endRepeat>2</endRepeat>" * self._happens(REPEAT_SIGN)
        if not self._happens(JUMP):
            return signs
        kind, wording = self.rng.choice(JUMPS)
        before, words, after = map(self.rng.choice, (wording.before, wording.words, wording.after))
        text = before + words + after
        label = Label(symbol(kind, 0, 0), across=(len(before) + len(words) / 2) / len(text))
        name = "Marker" if "<sym>" in text else "Jump"
        return f"{signs}<{name}>{self._coloured(label)}{self.face}<text>{text}</text></{name}>"

    def _directions(self) -> str:
        words = self.rng.choice(["", "", "Swing ", "Andante "])
        note = f"<sym>metNote{self.rng.choice(['Quarter', 'Quarter', 'Half', '8th'])}Up</sym>"
        directions = (
            (TEMPO, f"<Tempo>{self.face}<text>{words}{note} = {self.rng.randint(40, 208)}</text></Tempo>"),
            (SECTION, f"<RehearsalMark>{self.face}<text>{self.rng.choice(SECTIONS)}</text></RehearsalMark>"),
            (DYNAMIC, f"<Dynamic><subtype>{self.rng.choice(DYNAMICS)}</subtype></Dynamic>"),
        )
        return "".join(text for chance, text in directions if self._happens(chance))

    def _events(self, bar: int, middle: int, rhythm: tuple[int, ...], drop: int = 0) -> list[Event]:
        rng = self.rng
        count, unit = self.meters[bar]
        events, time = [], 0
        is_tune = len(self.clefs) == 1
        while remaining := 16 * count // unit - time:
            length = rng.choice([value for value in rhythm if value <= remaining] or [2 - remaining % 2])
            event = Event(bar, time, length, middle)
            position = middle - drop + round(rng.triangular(-10, 8))
            size = 0 if self._happens(REST) else 1 if is_tune else rng.choice([1, 1, 1, 2, 3, 3, 4])
            for _ in range(size):
                event.notes[position] = self._alteration(bar, position)
                position += rng.choice([1, 2, 2, 2, 3, 4, 7])
            events.append(event)
            time += length
        return events

    def _alteration(self, bar: int, position: int) -> int:
        """Mostly the key's. MuseScore prints the accidentals that it needs."""
        if self._happens(ACCIDENTAL):
            return self.rng.choices([-2, -1, 0, 1, 2], [1, 10, 10, 10, 1])[0] * (position % LETTERS != 3)
        return (self.keys[bar] + 5 - FIFTHS_OF_LETTERS[position % LETTERS]) // LETTERS

    def _link(self, first: Event, second: Event) -> None:
        """Perhaps tie two chords that follow each other, repeat the first, or slur them."""
        are_apart = second.bar > first.bar + (first.bar not in self.long_rests)
        if are_apart or not first.notes or not second.notes or first.middle != second.middle:
            return
        distance = (second.bar - first.bar, second.time - first.time)
        if self._happens(TIE):
            second.notes = first.notes
            first.tie_out, second.tie_in = _spanner("Tie", "", *distance)
        elif self._happens(REPEATED):
            second.notes = first.notes
        elif first.notes.keys().isdisjoint(second.notes) and self._happens(SLUR):
            start, end = _spanner("Slur", "", *distance)
            first.marks += start
            second.marks += end

    def _voice(self, staff: int, events: list[Event], *, is_tune: bool) -> str:
        rng = self.rng
        parts = []
        for event in events:
            value = f"<dots>{int(event.length % 3 == 0)}</dots><durationType>{VALUES[event.length]}</durationType>"
            if is_tune and self.has_chord_symbols and event.time % 8 == 0:
                quality = rng.choice(QUALITIES.split("|")).partition("/")[0] + rng.choice(["", "", "", "b9", "#5"])
                parts.append(f"<Harmony><root>{rng.randint(8, 21)}</root><name>{quality}</name></Harmony>")
            if not event.notes:
                parts.append(f"<Rest>{value}</Rest>")
                continue
            if not event.tie_in and self._happens(GRACE_NOTE):
                position = max(event.notes) + rng.choice([-1, 1])
                grace = Event(event.bar, -1 - event.time, 2, event.middle, {position: self._alteration(0, position)})
                parts.append(
                    f"<Chord><durationType>eighth</durationType><acciaccatura/>{self._notes(staff, grace)}</Chord>"
                )
            marks = event.marks
            if is_tune and self.has_lyrics and not event.tie_in:
                marks += f"<Lyrics>{self.face}<text>{syllable(rng)}</text></Lyrics>"
            if self._happens(ARTICULATION):
                marks += f"<Articulation><subtype>{rng.choice(ARTICULATIONS)}</subtype></Articulation>"
            if len(event.notes) > 2 and self._happens(ARPEGGIO):
                marks += "<Arpeggio><subtype>0</subtype></Arpeggio>"
            if event.length >= 8 and not event.tie_in + event.tie_out and self._happens(ALTERNATION):
                parts.append(self._alternation(staff, event, value, marks))
                continue
            strokes = ""
            if event.length >= 4 and self._happens(TREMOLO * event.length / 4):
                strokes = f"<Tremolo><subtype>r{rng.choice([8, 16, 32, 32])}</subtype></Tremolo>"
            parts.append(f"<Chord>{value}{marks}{self._notes(staff, event)}{strokes}</Chord>")
        return "".join(parts)

    def _alternation(self, staff: int, event: Event, value: str, marks: str) -> str:
        """Both chords are printed with the whole length, and each lasts half of it."""
        position = min(event.notes) + self.rng.choice([-7, -4, -2, 2, 4, 7])
        second = replace(event, time=event.time + 1, notes={position: self._alteration(event.bar, position)})
        value += f"<duration>{event.length}/32</duration>"
        beams = f"<Tremolo><subtype>c{self.rng.choice([8, 16, 16, 32, 32])}</subtype></Tremolo>"
        first = f"<Chord>{value}{marks}{self._notes(staff, event)}{beams}</Chord>"
        return f"{first}<Chord>{value}{self._notes(staff, second)}</Chord>"

    def _notes(self, staff: int, event: Event) -> str:
        """A grace note's time is negative."""
        notes = []
        for position, alteration in event.notes.items():
            head = symbol(Kind(min(event.length // 8, Kind.WHOLE)), 0, 0)
            step = position - event.middle
            traits = head["traits"]
            traits[Trait.TIE_IN] = bool(event.tie_in)
            traits[Trait.TIE_OUT] = bool(event.tie_out)
            traits[Trait.SMALL] = event.time < 0
            traits[Trait.ON_LINE] = step % 2 == 0
            traits[Trait.ABOVE_STAFF] = step > OUTER_LINE
            traits[Trait.BELOW_STAFF] = step < -OUTER_LINE
            pitch = natural_pitch(np.array(position)) + alteration
            spelling = C_NATURAL + FIFTHS_OF_LETTERS[position % LETTERS] + LETTERS * alteration
            marks = self._coloured(Label(head, (staff, event.bar, event.time))) + event.tie_out + event.tie_in
            notes.append(f"<Note>{marks}<pitch>{pitch}</pitch><tpc>{spelling}</tpc></Note>")
        return "".join(notes)

    def _coloured(self, label: Label) -> str:
        self.labels.append(label)
        return colour(len(self.labels) - 1)
