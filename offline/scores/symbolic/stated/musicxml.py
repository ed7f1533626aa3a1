"""MusicXML, part by part."""

import re
from collections import defaultdict
from fractions import Fraction

from lxml import etree

from .....models.notation import LETTERS, OCTAVE
from ..markup import ANCHOR, GIVEN_ID, text_of
from .musicxml_notations import ALTERATIONS, Notations
from .written import (
    WHOLE,
    ZERO,
    Sign,
    Written,
    WrittenBar,
    WrittenNote,
    meter_of,
    number_in,
    passes_in,
    position_named,
    transposed_key,
)

BARLINES = {"light-light": Sign.DOUBLE, "light-heavy": Sign.FINAL, "heavy-heavy": Sign.FINAL, "heavy": Sign.FINAL}
SOUNDS = {
    "segno": Sign.SEGNO,
    "coda": Sign.CODA,
    "tocoda": Sign.TO_CODA,
    "fine": Sign.FINE,
    "dacapo": Sign.DA_CAPO,
    "dalsegno": Sign.DAL_SEGNO,
    "forward-repeat": Sign.REPEAT_START,
}
BEAT_UNITS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 1 / 2, "16th": 1 / 4}  # in quarter notes
ALL_STAVES = 0


def read_musicxml(root: etree._Element) -> Written:
    """`root` is partwise, and its notes have anchors."""
    composer = root.findtext("identification/creator[@type='composer']", "")
    score = Written([], [], root.findtext("work/work-title") or root.findtext("movement-title", ""), composer, staves=0)
    for number, part in enumerate(root.iterfind("part")):
        _Part(score, number).read(part)
    for bar in score.bars:
        bar.length = bar.length or bar.full  # one that is left empty is a bar's rest
    return score


def written_spelling(note: etree._Element) -> tuple[int, int]:
    """Its position and alteration, before any transposition."""
    parts = {child.tag: child for child in note.iter("step", "octave", "alter", "accidental")}
    printed = ALTERATIONS.get(parts["accidental"].text or "", 0) if "accidental" in parts else 0
    position = position_named(parts["step"].text or "", parts["octave"].text or "")
    return position, whole_number(parts.get("alter"), printed)


def whole_number(element: etree._Element | None, default: int) -> int:
    """Voices may have names, and Finale writes alterations as decimals."""
    try:
        return default if element is None else round(float(element.text or ""))
    except ValueError:
        return default


def _amount(text: str | None) -> Fraction | int:
    text = (text or "").strip() or "0"
    return int(text) if text.isdecimal() else Fraction(float(text)).limit_denominator()


class _Part:
    """Adds one part to a score. The first part gives the bars their numbers, keys and time signatures."""

    def __init__(self, score: Written, number: int) -> None:
        self.score = score
        self.number = number
        self.staves_above = score.staves
        self.voices_above = max((note.voice for note in score.notes), default=0)
        self.divisions: Fraction | int = 1
        self.meter = (0, 0)
        self.minor = False
        self.keys = {ALL_STAVES: 0}  # by staff, like the next
        self.transpositions = {ALL_STAVES: (0, 0)}  # steps and semitones
        self.ending: tuple[int, ...] = ()
        self.next_signs: set[Sign] = set()  # written at the end of a bar, and meant for the next
        self.notations = Notations()
        self.events: list[tuple[int, Fraction, str, WrittenNote | None]] = []  # with rests: bar, start, kind, note
        self.row = 0
        self.bar = WrittenBar()
        self.clock = self.chord_start = ZERO
        self.chord = score.notes[-1].chord if score.notes else 0

    def read(self, part: etree._Element) -> None:
        first = len(self.score.notes)
        self.score.staves += 1
        for self.row, measure in enumerate(part.iterfind("measure")):
            self._read_bar(measure)
        self.notations.spread_tremolos(self.score.notes[first:])
        self._name_notes()

    def _read_bar(self, measure: etree._Element) -> None:
        is_new = self.row == len(self.score.bars)
        if is_new:
            self.score.bars.append(WrittenBar(measure.get(ANCHOR, ""), number_in(measure.get("number", ""))))
        bar = self.bar = self.score.bars[self.row]
        bar.signs |= self.next_signs
        self.next_signs = set()
        self.clock = self.chord_start = ZERO
        key = None
        for child in measure:
            match child.tag:
                case "note":
                    key = key or self._key()
                    self._read_note(child)
                case "backup":
                    bar.length = max(bar.length, self.clock)
                    self.clock = max(self.clock - self._length(child.findtext("duration")), ZERO)
                case "forward":
                    self.clock += self._length(child.findtext("duration"))
                case "attributes":
                    self._read_attributes(child)
                case "direction" | "sound":
                    self._read_direction(child)
                case "barline":
                    self._read_barline(child)
        bar.length = max(bar.length, self.clock)
        bar.ending = bar.ending or self.ending
        if Sign.REPEAT_END in bar.signs:  # which ends a bracket that was left open
            self.ending = ()
        if is_new:
            bar.count, bar.unit = self.meter
            bar.key, bar.minor = key or self._key()

    def _key(self) -> tuple[int, bool]:
        """The top staff's, as it sounds, and whether it is minor."""
        return transposed_key(self._written_key(1), *self._transposition(1)), self.minor

    def _written_key(self, staff: int) -> int:
        return self.keys.get(staff, self.keys[ALL_STAVES])

    def _transposition(self, staff: int) -> tuple[int, int]:
        return self.transpositions.get(staff, self.transpositions[ALL_STAVES])

    def _length(self, divisions: str | None) -> Fraction:
        return Fraction(max(_amount(divisions), 0), self.divisions)

    def _read_attributes(self, attributes: etree._Element) -> None:
        for child in attributes.iterchildren(etree.Element):
            staff = number_in(child.get("number", "")) or ALL_STAVES
            match child.tag:
                case "divisions":
                    self.divisions = abs(_amount(child.text)) or 1
                case "staves":
                    self.score.staves = max(self.score.staves, self.staves_above + whole_number(child, 1))
                case "time":
                    self._read_meter(child)
                case "key":
                    self.keys = (self.keys if staff else {}) | {staff: whole_number(child.find("fifths"), 0)}
                    self.minor = child.findtext("mode", "").strip() == "minor" if staff <= 1 else self.minor
                    self.bar.states_key = True
                case "transpose":
                    self.transpositions = (self.transpositions if staff else {}) | {staff: _interval(child)}

    def _read_meter(self, time: etree._Element) -> None:
        """That of several, as in 2/4 + 3/8, is their sum."""
        stated = zip(time.iterfind("beats"), time.iterfind("beat-type"))
        meters = [meter for count, unit in stated if (meter := meter_of(count.text or "", unit.text or ""))]
        unit = max((unit for _, unit in meters), default=0)
        self.meter = (sum(count * unit // own for count, own in meters), unit)
        self.bar.states_meter = True

    def _read_direction(self, direction: etree._Element) -> None:
        bar = self.bar
        sounds = {name: value for sound in direction.iter("sound") for name, value in sound.items() if value != "no"}
        signs = {sign for name, sign in SOUNDS.items() if name in sounds}
        if words := " ".join(map(text_of, direction.iter("words", "rehearsal"))).strip():
            if signs:
                bar.words.append(words)
            else:
                bar.say(words)
        if not signs and not words:  # with words, as in "D.S. al" and a sign, it is no place
            signs = {SOUNDS[str(sign.tag)] for sign in direction.iter("segno", "coda")}
        self._add_signs(signs, at_end=self.clock >= self._full() > 0)
        if tempo := _tempo(direction, sounds.get("tempo", "")):
            bar.paces.setdefault(self.clock, 60 / tempo)

    def _full(self) -> Fraction:
        count, unit = self.meter
        return Fraction(WHOLE * count, unit) if unit else ZERO

    def _add_signs(self, signs: set[Sign], *, at_end: bool) -> None:
        starting = signs & {Sign.SEGNO, Sign.CODA, Sign.REPEAT_START} if at_end else set()
        self.next_signs |= starting
        self.bar.signs |= signs - starting

    def _read_barline(self, barline: etree._Element) -> None:
        at_end = barline.get("location", "right") == "right" and self.clock > 0
        signs = {SOUNDS[str(sign.tag)] for sign in barline.iter("segno", "coda")}
        if barline.get("location") != "left" and (style := BARLINES.get(barline.findtext("bar-style", "").strip())):
            signs.add(style)
        for repeat in barline.iterfind("repeat"):
            if repeat.get("direction") == "forward":
                signs.add(Sign.REPEAT_START)
            elif barline.get("location") == "left" and self.row:
                self.score.bars[self.row - 1].signs.add(Sign.REPEAT_END)
            else:
                signs = signs - {Sign.FINAL} | {Sign.REPEAT_END}
        self._add_signs(signs, at_end=at_end)
        for ending in barline.iterfind("ending"):
            passes = passes_in(ending.get("number", "")) or passes_in(ending.text or "")
            if ending.get("type") == "start":
                self.ending = passes
            else:
                self.bar.ending = self.bar.ending or self.ending or passes
                self.ending = ()

    def _read_note(self, element: etree._Element) -> None:
        parts = {child.tag: child for child in element}
        grace = "grace" in parts
        length = ZERO if grace or "duration" not in parts else self._length(parts["duration"].text)
        if "chord" not in parts:
            self.chord += 1
            self.chord_start = self.clock
            self.clock += length
        if "pitch" not in parts:
            self.events.append((self.row, self.chord_start, "unpitched" if "unpitched" in parts else "rest", None))
            return
        position, alter = written_spelling(element)
        staff = max(whole_number(parts.get("staff"), 1), 1)
        note = WrittenNote(
            name=element.get(GIVEN_ID, ""),
            anchor=element.get(ANCHOR, ""),
            bar=self.row,
            start=self.chord_start,
            length=length,
            position=position,
            alter=alter,
            staff=self.staves_above + staff,
            voice=self.voices_above + whole_number(parts.get("voice"), 1),
            key=self._written_key(staff),
            chord=self.chord,
            grace=grace,
            hidden=element.get("print-object") == "no" or ("notehead" in parts and parts["notehead"].text == "none"),
            cue="cue" in parts,
        )
        if any(interval := self._transposition(staff)):
            note.transpose(*interval)
        if "tie" in parts or "notations" in parts:
            self.notations.read(element, note)
        if "chord" not in parts and not grace:
            self.notations.continue_trill(note)
        self.score.staves = max(self.score.staves, note.staff)
        self.score.notes.append(note)
        self.events.append((self.row, note.start, "grace" if grace else "note", note))

    def _name_notes(self) -> None:
        """Notes without ids get partitura's, which count rests too: by time, and then by kind as each first occurs."""
        if all(note.name for *_, note in self.events if note):
            return
        starts = self.score.bar_starts()
        moments: defaultdict[Fraction, defaultdict[str, list[WrittenNote | None]]]
        moments = defaultdict(lambda: defaultdict(list))
        for row, start, kind, note in self.events:
            moments[starts[row] + start][kind].append(note)
        in_order = (note for time in sorted(moments) for kind in moments[time].values() for note in kind)
        for index, note in enumerate(in_order):
            if note and not note.name:
                note.name = f"p{self.number}n{index}"


def _interval(transpose: etree._Element) -> tuple[int, int]:
    """In steps and in semitones."""
    semitones = whole_number(transpose.find("chromatic"), 0)
    steps = whole_number(transpose.find("diatonic"), round(semitones * LETTERS / OCTAVE))
    octaves = whole_number(transpose.find("octave-change"), 0)
    return steps + LETTERS * octaves, semitones + OCTAVE * octaves


def _tempo(direction: etree._Element, stated: str) -> float:
    """In quarter notes a minute, or 0."""
    if tempo := re.match(r"[1-9]\d{0,3}(\.\d+)?", stated.strip()):
        return float(tempo[0])
    for mark in direction.iter("metronome"):
        unit = BEAT_UNITS.get(mark.findtext("beat-unit", ""), 0) * (1 if mark.find("beat-unit-dot") is None else 1.5)
        return unit * (number_in(mark.findtext("per-minute", "")) or 0)
    return 0
