"""What MEI writes after a bar's notes, pointing to them by id or by time: ties, ornaments, octave lines and words."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from operator import attrgetter

from lxml import etree

from ..markup import MEI, alteration_of, name_of, targets_of, text_of
from .written import TRILL, WHOLE, ZERO, Sign, WrittenBar, WrittenNote, number_in

FINEST_STAMP = 48  # parts of a beat, to which times such as 1.333 are rounded
REPEAT_MARKS = {
    "segno": Sign.SEGNO,
    "coda": Sign.CODA,
    "fine": Sign.FINE,
    "daCapo": Sign.DA_CAPO,
    "dalSegno": Sign.DAL_SEGNO,
}
SIGN_LETTERS = {"\U0001d10b": Sign.SEGNO, "\ue047": Sign.SEGNO, "\U0001d10c": Sign.CODA, "\ue048": Sign.CODA}
ORNAMENTS = {"trill": TRILL, "turn": "turn", "mordent": "mordent", "arpeg": "arpeggiate", "fermata": "fermata"}
INVERTED = {("mordent", "upper"): "inverted-mordent", ("turn", "lower"): "inverted-turn"}
OF_WHOLE_CHORDS = ("arpeg", "fermata")  # the other ornaments are the top note's

Moment = tuple[int, Fraction]  # a bar, and a time in it


class Directions:
    """They are applied once the whole score has been read, since one may end bars after it begins."""

    def __init__(self, bars: list[WrittenBar]) -> None:
        self.bars = bars
        self.found: list[tuple[int, etree._Element]] = []  # with the rows of their bars
        self.notes_of: defaultdict[str, list[WrittenNote]] = defaultdict(list)  # by the id of a note or a chord
        self.in_bars: defaultdict[int, list[WrittenNote]] = defaultdict(list)

    def add_note(self, note: WrittenNote, ids: Iterable[str]) -> None:
        for name in ids:
            self.notes_of[name].append(note)
        self.in_bars[note.bar].append(note)

    def add_those_of(self, measure: etree._Element) -> None:
        """It is the last of the bars so far. A tempo mark has the last word on the pace."""
        others = measure.iter(*(MEI + name for name in (*ORNAMENTS, "tie", "octave", "repeatMark", "dir", "reh")))
        self.found += [(len(self.bars) - 1, direction) for direction in (*others, *measure.iter(MEI + "tempo"))]

    def apply(self) -> None:
        """All but the octave lines."""
        for row, direction in self.found:
            name = name_of(direction)
            if name == "tie":
                self._tie(direction, row)
            elif name in ORNAMENTS:
                self._ornament(direction, row)
            elif name != "octave":
                self._instruct(direction, row)

    def shift_octaves(self, sounding: set[WrittenNote]) -> None:
        """The `sounding` notes state their octaves as they sound, so a line over any has been applied already."""
        for row, line in self.found:
            if name_of(line) == "octave" and sounding.isdisjoint(notes := self._under(line, *self._ends(line, row))):
                steps = ((number_in(line.get("dis", "")) or 1) - 1) * (-1 if line.get("dis.place") == "below" else 1)
                for note in notes:
                    note.position += steps

    def _tie(self, tie: etree._Element, row: int) -> None:
        start, end = self._ends(tie, row)
        for note in self._named(tie, "startid", "plist") or self._under(tie, start, start):
            note.tie_out = True
        for note in self._named(tie, "endid") or (self._under(tie, end, end) if end != start else []):
            note.tie_in = True

    def _ornament(self, sign: etree._Element, row: int) -> None:
        name = name_of(sign)
        start, _ = self._ends(sign, row)
        notes = self._named(sign, "startid", "plist") or self._under(sign, start, start)
        for note in notes if name in OF_WHOLE_CHORDS else sorted(notes, key=attrgetter("position"))[-1:]:
            note.mark(INVERTED.get((name, sign.get("form", "")), ORNAMENTS[name]))
            note.upper, note.lower = (alteration_of(sign.get(side)) for side in ("accidupper", "accidlower"))

    def _instruct(self, direction: etree._Element, row: int) -> None:
        """A sign for the order of playing, or words, which may give a tempo."""
        bar = self.bars[row]
        (_, time), _ = self._ends(direction, row)
        if sign := REPEAT_MARKS.get(direction.get("func", "")) or SIGN_LETTERS.get(text_of(direction)):
            is_late = sign == Sign.CODA and 2 * time > bar.length
            bar.signs.add(Sign.TO_CODA if is_late else sign)
            return
        bar.say(text_of(direction))
        unit = WHOLE / (number_in(direction.get("mm.unit", "")) or WHOLE) * (1.5 if direction.get("mm.dots") else 1)
        if tempo := number_in(direction.get("midi.bpm", "")) or unit * (number_in(direction.get("mm", "")) or 0):
            bar.paces[time] = 60 / tempo

    def _named(self, direction: etree._Element, *attributes: str) -> list[WrittenNote]:
        return [note for target in targets_of(direction, *attributes) for note in self.notes_of[target]]

    def _ends(self, direction: etree._Element, row: int) -> list[Moment]:
        """When a direction starts, and when it ends."""
        ends = []
        for target, stamp in (("startid", "tstamp"), ("endid", "tstamp2")):
            bars, _, beat = direction.get(stamp, "").rpartition("m+")
            if notes := self.notes_of.get("".join(targets_of(direction, target))):
                ends.append((notes[0].bar, notes[0].start))
            elif beat:
                own = min(row + int(bars or 0), len(self.bars) - 1)
                beats = Fraction(max(float(beat) - 1, 0)).limit_denominator(FINEST_STAMP)
                ends.append((own, beats * WHOLE / (self.bars[own].unit or WHOLE)))
            else:
                ends.append(ends[0] if ends else (row, ZERO))
        return ends

    def _under(self, direction: etree._Element, start: Moment, end: Moment) -> list[WrittenNote]:
        """The notes of its staves that start between two moments."""
        staves = set(map(number_in, direction.get("staff", "").split()))
        staves = staves or {note.staff for note in self._named(direction, "startid")}
        near = (note for bar in range(start[0], end[0] + 1) for note in self.in_bars[bar])
        return [note for note in near if note.staff in staves and start <= (note.bar, note.start) <= end]
