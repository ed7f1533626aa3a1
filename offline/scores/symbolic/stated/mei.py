"""MEI, which is also what Verovio makes of kern."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from operator import attrgetter

from lxml import etree

from .....models.notation import LETTERS, OCTAVE
from ...pages.credits import credits_of
from ..markup import GIVEN_ID, MEI, XML_ID, alteration_of, name_of, targets_of, text_of
from .mei_directions import Directions
from .written import (
    TREMOLO,
    WHOLE,
    ZERO,
    Accidentals,
    Sign,
    Written,
    WrittenBar,
    WrittenNote,
    meter_of,
    number_in,
    passes_in,
    position_named,
    shake_together,
    transposed_key,
)

ONE = Fraction(1)
METER_SIGNS = {"common": (4, 4), "cut": (2, 2)}
LONG_VALUES = {"breve": 2, "long": 4, "maxima": 8}  # in whole notes
MOST_DOTS = 4
MOST_RESTED = 999  # bars of one rest
BARLINES = {"dbl": Sign.DOUBLE, "end": Sign.FINAL, "rptend": Sign.REPEAT_END, "rptboth": Sign.REPEAT_END}
ARTICULATIONS = {
    "stacc": "staccato",
    "stacciss": "staccatissimo",
    "acc": "accent",
    "marc": "strong-accent",
    "ten": "tenuto",
}
PREFERRED = {"lem", "corr", "reg", "expan", "add"}  # among an editor's alternatives
# Where the title may be, and the composer.
CREDITS = (
    ("{*}meiHead/{*}workList/{*}work/{*}title", ".//{*}titleStmt/{*}title", ".//{*}pgHead/{*}rend[@halign='center']"),
    (".//{*}composer", ".//{*}persName[@role='composer']"),
)


@dataclass
class _Staff:
    key: int = 0
    minor: bool = False
    steps: int = 0  # by which it sounds above what is written
    semitones: int = 0


@dataclass
class _Layer:
    staff: int
    voice: int
    clock: Fraction = ZERO
    spanned: Fraction = ONE  # the ratio of a tuplet that is given by its two ends
    span_end: str = ""


def read_mei(root: etree._Element) -> Written:
    found = [[text_of(element) for path in paths for element in root.iterfind(path)] for paths in CREDITS]
    title, composer = (next((text for text in texts if credits_of(text, "").title), "") for texts in found)
    reader = _Reader(root, Written([], [], title, composer))
    for body in root.iterfind(f".//{MEI}music/{MEI}body"):
        reader.read_section(body)
    return reader.finished()


def _children(element: etree._Element) -> Iterator[etree._Element]:
    """Of an editor's alternatives, only one."""
    children = list(element.iterchildren(etree.Element))
    if name_of(element) in ("app", "choice", "subst"):
        children = [child for child in children if name_of(child) in PREFERRED][:1] or children[:1]
    return iter(children)


def _within(element: etree._Element, name: str) -> Iterator[etree._Element]:
    for child in _children(element):
        yield from [child] if name_of(child) == name else _within(child, name)


def _ratio(tuplet: etree._Element) -> Fraction:
    """By default, a tuplet has the time of the next lower power of two."""
    count = number_in(tuplet.get("num", "")) or 1
    return Fraction(number_in(tuplet.get("numbase", "")) or 1 << (count.bit_length() - 1), count)


class _Reader:
    def __init__(self, root: etree._Element, score: Written) -> None:
        self.score = score
        self.next_bar = WrittenBar()  # gathers what is stated between bars
        self.meter = (0, 0)
        self.default_value = "4"
        self.staves: defaultdict[int, _Staff] = defaultdict(_Staff)
        self.chord = 0
        self.staff_of: dict[WrittenNote, _Staff] = {}
        self.unaltered: set[WrittenNote] = set()  # whose accidental is left to the reader
        self.sounding: set[WrittenNote] = set()  # whose octave is stated as it sounds
        self.directions = Directions(score.bars)
        self.elements = {element.get(XML_ID): element for element in root.iter(MEI + "*")}
        self.spans = {start: span for span in root.iter(MEI + "tupletSpan") for start in targets_of(span, "startid")}

    def read_section(self, section: etree._Element, ending: tuple[int, ...] = ()) -> None:
        for child in _children(section):
            match name_of(child):
                case "measure":
                    self._read_bar(child, ending)
                case "scoreDef" | "staffDef":
                    self._read_definitions(child)
                case "ending":
                    self.read_section(child, passes_in(child.get("n", "")) or passes_in(child.get("label", "")))
                case "mdiv":
                    self.next_bar.heading = child.get("label") or self.next_bar.heading or ""
                    self.read_section(child)
                case "parts" if self.score.bars:  # the same music again
                    pass
                case _:
                    self.read_section(child, ending)

    def _read_definitions(self, definitions: etree._Element, staff: int | None = None) -> None:
        """Signatures are attributes or elements, of the score or of one staff."""
        for element in definitions.iter(*(MEI + name for name in ("scoreDef", "staffDef", "meterSig", "keySig"))):
            name = name_of(element)
            holder = element if name == "staffDef" else next(element.iterancestors(MEI + "staffDef"), None)
            own = staff if holder is None else number_in(holder.get("n", ""))
            for inner in element.iter(MEI + "staffDef"):
                self.staves.setdefault(number_in(inner.get("n", "")) or 1, _Staff())
            self.default_value = element.get("dur.default", self.default_value)
            self._read_meter(element, "" if name == "meterSig" else "meter.")
            for number in [own] if own else list(self.staves):
                self.staves[number] = self._restated(self.staves[number], element)
            if tempo := number_in(element.get("midi.bpm", "")):
                self.next_bar.paces[ZERO] = 60 / tempo

    def _read_meter(self, element: etree._Element, prefix: str) -> None:
        meter = meter_of(element.get(prefix + "count", ""), element.get(prefix + "unit", ""))
        if meter := meter or METER_SIGNS.get(element.get(prefix + "sym", "")):
            self.meter = meter
            self.next_bar.states_meter = True

    def _restated(self, staff: _Staff, element: etree._Element) -> _Staff:
        if key := element.get("sig") or element.get("keysig") or element.get("key.sig"):
            minor = "minor" in (element.get("mode"), element.get("key.mode"))
            staff = replace(staff, key=(number_in(key) or 0) * (-1 if key.endswith("f") else 1), minor=minor)
            self.next_bar.states_key = True
        if stated := element.get("trans.semi"):
            semitones = round(float(stated))
            steps = int(element.get("trans.diat") or round(semitones * LETTERS / OCTAVE))
            staff = replace(staff, steps=steps, semitones=semitones)
        return staff

    def _read_bar(self, measure: etree._Element, ending: tuple[int, ...]) -> None:
        bar, self.next_bar = self.next_bar, WrittenBar()
        bar.anchor, bar.number, bar.ending = measure.get(XML_ID, ""), number_in(measure.get("n", "")), ending
        top = self.staves[min(self.staves, default=1)]
        bar.key, bar.minor = transposed_key(top.key, top.steps, top.semitones), top.minor
        self.score.bars.append(bar)
        self._read_barlines(measure, bar)
        for place, staff in enumerate(_within(measure, "staff"), 1):
            for voice, element in enumerate(_within(staff, "layer"), 1):
                layer = _Layer(number_in(staff.get("n", "")) or place, number_in(element.get("n", "")) or voice)
                self._read_events(element, layer, ONE, grace=False)
                bar.length = max(bar.length, layer.clock)
        bar.count, bar.unit = self.meter
        bar.length = bar.length or bar.full
        self.next_bar.states_meter = self.next_bar.states_key = False  # those were within this bar
        self.directions.add_those_of(measure)
        if (rest := measure.find(f".//{MEI}multiRest")) is not None:
            self._add_rests(bar, min(number_in(rest.get("num", "")) or 1, MOST_RESTED) - 1)

    def _add_rests(self, bar: WrittenBar, count: int) -> None:
        """The further bars of a long rest. The last has its closing barline."""
        for added in range(1, count + 1):
            last = self.score.bars[-1]
            number = None if bar.number is None else bar.number + added
            rest = WrittenBar("", number, bar.length, bar.count, bar.unit, bar.key, bar.minor, ending=bar.ending)
            rest.signs = last.signs - {Sign.REPEAT_START}
            last.signs -= rest.signs
            self.score.bars.append(rest)

    def _read_barlines(self, measure: etree._Element, bar: WrittenBar) -> None:
        left, right = measure.get("left", ""), measure.get("right", "")
        if left in ("rptstart", "rptboth"):
            bar.signs.add(Sign.REPEAT_START)
        if left in BARLINES and len(self.score.bars) > 1:
            self.score.bars[-2].signs.add(BARLINES[left])
        if right in BARLINES:
            bar.signs.add(BARLINES[right])
        if right in ("rptstart", "rptboth"):
            self.next_bar.signs.add(Sign.REPEAT_START)

    def _read_events(self, holder: etree._Element, layer: _Layer, scale: Fraction, *, grace: bool) -> None:
        for element in _children(holder):
            if element.get("copyof") and not len(element):
                element = self.elements.get(targets_of(element, "copyof")[0], element)
            first = len(self.score.notes)
            match name_of(element):
                case "note" | "chord" | "rest" | "space":
                    self._read_event(element, layer, scale, grace=grace)
                case "tuplet":
                    self._read_events(element, layer, scale * _ratio(element), grace=grace)
                case "fTrem":  # each chord is written with the value of both
                    self._read_events(element, layer, scale / 2, grace=grace)
                    shake_together(self.score.notes[first:])
                case "bTrem":
                    self._read_events(element, layer, scale, grace=grace)
                    for note in self.score.notes[first:]:
                        note.mark(TREMOLO)
                case "meterSig" | "keySig":
                    self._read_definitions(element, layer.staff)
                case name:
                    self._read_events(element, layer, scale, grace=grace or name == "graceGrp")

    def _read_event(self, event: etree._Element, layer: _Layer, scale: Fraction, *, grace: bool) -> None:
        heads = list(_within(event, "note")) or [event]
        names = [each.get(XML_ID, "") for each in (event, *heads)]
        for span in [self.spans[name] for name in names if name in self.spans]:
            layer.spanned, layer.span_end = _ratio(span), "".join(targets_of(span, "endid"))
        grace = grace or any(each.get("grace") for each in (event, *heads))
        scale = ZERO if grace else scale * layer.spanned
        length = scale * self._value(event if event.get("dur") else heads[0])
        self.chord += 1
        for head in heads:
            if name_of(head) == "note" and head.get("pname") and (head.get("oct") or head.get("oct.ges")):
                own = scale * self._value(head) if head.get("dur") else length
                self._read_note(head, event, layer, own, grace=grace)
        layer.clock += length
        if layer.span_end in names:
            layer.spanned = ONE

    def _value(self, event: etree._Element) -> Fraction:
        value = event.get("dur", self.default_value)
        wholes = LONG_VALUES.get(value) or Fraction(1, number_in(value) or WHOLE)
        dots = min(number_in(event.get("dots", "")) or len(event.findall(MEI + "dot")), MOST_DOTS)
        return WHOLE * wholes * (2 - Fraction(1, 2**dots))

    def _read_note(
        self, head: etree._Element, chord: etree._Element, layer: _Layer, length: Fraction, *, grace: bool
    ) -> None:
        def stated(attribute: str) -> str:
            return head.get(attribute) or chord.get(attribute, "")

        holders = [head, *_within(head, "accid")]
        accidentals = (holder.get(attribute) for attribute in ("accid.ges", "accid") for holder in holders)
        alter = alteration_of(next(filter(None, accidentals), None))
        anchor = head.get(XML_ID, "")
        note = WrittenNote(
            name=head.get(GIVEN_ID, anchor),
            anchor=anchor,
            bar=len(self.score.bars) - 1,
            start=layer.clock,
            length=length,
            position=position_named(stated("pname.ges") or stated("pname"), stated("oct.ges") or stated("oct")),
            alter=alter or 0,
            staff=number_in(stated("staff")) or layer.staff,
            voice=layer.voice,
            key=self.staves[layer.staff].key,
            chord=self.chord,
            grace=grace,
            hidden="false" in (stated("visible"), stated("head.visible")),
            cue=stated("cue") == "true" and not grace,
            tie_in=not {"m", "t"}.isdisjoint(stated("tie")),  # medial or terminal
            tie_out=not {"i", "m"}.isdisjoint(stated("tie")),
        )
        articulated = (head, chord, *head.iterfind(MEI + "artic"), *chord.iterfind(MEI + "artic"))
        words = [word for each in articulated for word in each.get("artic", "").split()]
        note.mark(*(ARTICULATIONS[word] for word in words if word in ARTICULATIONS))
        if stated("stem.mod").endswith("slash") and not grace:
            note.mark(TREMOLO)
        if alter is None:
            self.unaltered.add(note)
        if stated("oct.ges"):
            self.sounding.add(note)
        self.staff_of[note] = self.staves[layer.staff]
        self.directions.add_note(note, {anchor, chord.get(XML_ID, "")})
        self.score.notes.append(note)

    def finished(self) -> Written:
        self.directions.apply()
        in_time = sorted(self.score.notes, key=attrgetter("bar", "start"))
        self._infer_accidentals(in_time)
        self.directions.shift_octaves(self.sounding)  # only now, since accidentals go by the printed position
        for index, note in enumerate(in_time):
            note.name = note.name or f"p0n{index}"
            note.transpose(self.staff_of[note].steps, self.staff_of[note].semitones)
        self.score.staves = len(self.staves)
        return self.score

    def _infer_accidentals(self, in_time: list[WrittenNote]) -> None:
        """MEI may give only what is printed, and leave the key, the bar and the tie to the reader."""
        accidentals = Accidentals()
        tied_over: dict[int, int] = {}  # alterations, by position
        for note in in_time:
            if note in self.unaltered:
                note.alter = tied_over.get(note.position, accidentals.at(note)) if note.tie_in else accidentals.at(note)
            if not note.tie_in:
                accidentals.note(note)
            if note.tie_out:
                tied_over[note.position] = note.alter
