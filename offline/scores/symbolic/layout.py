"""Where Verovio put every staff and symbol, read from its SVG."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from lxml import etree

from ....models.detector.symbols import SYMBOL, Kind, Symbols, Trait, symbol
from ....models.notation import OUTER_LINE
from ...files.fonts import package_folder
from ...omr.interpretation.directions import ending_kind, jump_kind
from .encoding import Notation

SVG = "{http://www.w3.org/2000/svg}"
XLINK = "{http://www.w3.org/1999/xlink}href"
FALLBACK_FONT = "Leipzig"  # Verovio's, for glyphs that the chosen font lacks
UNITS_PER_PIXEL = 10  # Verovio draws in tenths of its page size's unit
GLYPH_SPACE = 250  # a staff space in a glyph's own units

# A4, in tenths of a millimetre.
WIDTH = 2100
HEIGHT = 2970
MARGIN = 90
STAFF_SPACE = 18

STAFF_LINES = 5
SMALL_HEAD = 0.9  # of the staff's own size

# In staff spaces.
METER_CENTRE = 0.85  # from its glyphs' origins
DOT_CENTRE = 0.2
LEAST_ASIDE = 0.6  # of a head that is set beside another of its chord
MOST_ASIDE = 3
ONE_BARLINE = 1.6  # between its strokes
HEAVY_STROKE = 0.34

GLYPH_KINDS = {  # by SMuFL code point
    code: kind
    for kind, codes in {
        Kind.FILLED: "E0A4",
        Kind.HALF: "E0A3",
        Kind.WHOLE: "E0A0 E0A1 E0A2",
        Kind.SHARP: "E262",
        Kind.FLAT: "E260",
        Kind.NATURAL: "E261",
        Kind.DOUBLE_SHARP: "E263",
        Kind.DOUBLE_FLAT: "E264",
        Kind.G_CLEF: "E050 E051 E052 E053 E054 E07A",
        Kind.F_CLEF: "E062 E063 E064 E065 E066 E07C",
        Kind.C_CLEF: "E05C E05D E07B",
        Kind.TRILL: "E566 E567 E568 E56C E56D",
        Kind.SEGNO: "E047",
        Kind.CODA: "E048",
    }.items()
    for code in codes.split()
}
OCTAVE_CLEFS = {"E051": -1, "E052": -1, "E053": 1, "E054": 1, "E05D": -1, "E063": -1, "E064": -1, "E065": 1, "E066": 1}
EIGHT_RISE = 4  # staff spaces from the middle line to such a clef's 8, which is above it or below


class Box(NamedTuple):
    left: float
    bottom: float
    width: float
    height: float


class Placement(NamedTuple):
    """Of a glyph."""

    x: float
    y: float
    scale: float


class Stroke(NamedTuple):
    """A straight line."""

    x: float
    y: float
    end_x: float
    end_y: float
    width: float


@dataclass
class DrawnStaff:
    left: float
    right: float
    middle: float
    space: float


@dataclass
class DrawnSystem:
    """One line of music in the SVG's units. The three lists run side by side."""

    staves: dict[str, DrawnStaff] = field(default_factory=dict)  # by staff number
    rows: list[np.void] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # a notehead's MEI id
    homes: list[str] = field(default_factory=list)  # the number of its staff, where that is known
    bar_ends: dict[str, float] = field(default_factory=dict)  # by MEI id

    def add(self, row: np.void, name: str = "", home: str = "") -> None:
        self.rows.append(row)
        self.names.append(name)
        self.homes.append(home)

    def nearest_staff(self, y: float) -> tuple[str, DrawnStaff]:
        return min(self.staves.items(), key=lambda numbered: abs(numbered[1].middle - y))

    @property
    def symbols(self) -> Symbols:
        return np.array(self.rows, SYMBOL)


@cache
def glyph_boxes(font: str) -> dict[str, Box]:
    """By SMuFL code point."""
    table = etree.parse(package_folder("verovio") / "data" / f"{font}.xml")
    boxes = {glyph.attrib["c"]: Box(*(float(glyph.attrib[key]) for key in "xywh")) for glyph in table.iter("g")}
    return boxes if font == FALLBACK_FONT else glyph_boxes(FALLBACK_FONT) | boxes


def groups(parent: etree._Element, *names: str) -> Iterator[etree._Element]:
    """The visible groups below `parent` whose first class is one of `names`."""
    for group in parent.iter(SVG + "g"):
        if group.get("class", "").partition(" ")[0] in names and not _hidden(group):
            yield group


def numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", text)]


def read_layout(svg: etree._Element, notation: Notation, font: str) -> list[DrawnSystem]:
    """The systems of one page, measured from the corner of its margins."""
    systems = []
    for group in groups(svg, "system"):
        system = DrawnSystem()
        _read_staves(group, system, notation)
        if system.staves:
            _read_notes(group, system, notation, font)
            _read_signs(group, system, font)
            _read_barlines(group, system)
            _read_words(group, system)
            systems.append(system)
    return systems


def _hidden(element: etree._Element) -> bool:
    return any(
        holder.get("visibility") == "hidden" or holder.get("color") in ("transparent", "none")
        for holder in (element, *element.iterancestors())
    )


def _placement(use: etree._Element) -> Placement:
    x, y, scale = numbers(use.attrib["transform"])[:3]
    return Placement(x, y, scale)


def _stroke(path: etree._Element) -> Stroke:
    ends = numbers(path.attrib["d"])
    x, y = ends[:2]
    end_x, end_y = ends[-2:]
    return Stroke(x, y, end_x, end_y, width=float(path.get("stroke-width", 0)))


def _code(use: etree._Element) -> str:
    return use.attrib[XLINK].removeprefix("#")[:4]


def _glyph(use: etree._Element, font: str, other: Kind | None = None) -> np.void | None:
    """`other` is the kind of a glyph that has none of its own."""
    code = _code(use)
    kind = GLYPH_KINDS.get(code, other)
    if kind is None or code not in glyph_boxes(font):
        return None
    origin = _placement(use)
    box = Box(*(origin.scale * size for size in glyph_boxes(font)[code]))
    x = origin.x + box.left + box.width / 2
    y = origin.y if kind <= Kind.C_CLEF else origin.y - box.bottom - box.height / 2
    return symbol(kind, x, y, box.width, box.height)


def _read_staves(group: etree._Element, system: DrawnSystem, notation: Notation) -> None:
    """Verovio draws each staff anew in every bar."""
    for drawn in groups(group, "staff"):
        lines = drawn.findall(SVG + "path")
        if len(lines) < STAFF_LINES or drawn.get("id") not in notation.elements:
            continue
        top = _stroke(lines[0])
        bottom = _stroke(lines[-1])
        space = (bottom.y - top.y) / (STAFF_LINES - 1)
        in_bar = DrawnStaff(left=top.x, right=bottom.end_x, middle=(top.y + bottom.y) / 2, space=space)
        staff = system.staves.setdefault(notation.staff_number(drawn.attrib["id"]), in_bar)
        staff.right = in_bar.right
        system.bar_ends[next(drawn.iterancestors()).get("id", "")] = in_bar.right
        for meter in groups(drawn, "meterSig"):
            if xs := [_placement(use).x for use in meter.iter(SVG + "use")]:
                system.add(symbol(Kind.METER, float(np.mean(xs)) + METER_CENTRE * staff.space, staff.middle))


def _read_notes(group: etree._Element, system: DrawnSystem, notation: Notation, font: str) -> None:
    chords = defaultdict(list)
    for note in groups(group, "note"):
        name = note.get("id", "")
        use = note.find(f"{SVG}g[@class='notehead']/{SVG}use")
        if use is None or name not in notation.elements or _hidden(use):
            continue
        head = _glyph(use, font, other=Kind.FILLED)  # crosses and diamonds are notes too
        home = notation.staff_number(name)
        staff = system.staves.get(home)
        if head is None or staff is None:
            continue
        step = round(2 * (staff.middle - head["y"]) / staff.space)
        small = _placement(use).scale * GLYPH_SPACE < SMALL_HEAD * staff.space
        traits = head["traits"]
        traits[Trait.TIE_IN] = notation.ends_tie(name)
        traits[Trait.TIE_OUT] = notation.starts_tie(name)
        traits[Trait.SMALL] = small
        traits[Trait.ON_LINE] = step % 2 == 0
        traits[Trait.ABOVE_STAFF] = step > OUTER_LINE
        traits[Trait.BELOW_STAFF] = step < -OUTER_LINE
        chords[home, small, notation.onsets.get(name, name)].append(head)
        system.add(head, name, home)
        if notation.is_tremolo(name):
            system.add(symbol(Kind.TREMOLO, head["x"], head["y"]), home=home)
    for (home, _, _), heads in chords.items():
        mark_set_aside(heads, system.staves[home].space)


def mark_set_aside(chord: list[np.void], space: float) -> None:
    leftmost = min(head["x"] for head in chord)
    for head in chord:
        head["traits"][Trait.JOINS_LEFT] = LEAST_ASIDE < (head["x"] - leftmost) / space < MOST_ASIDE


def _read_signs(group: etree._Element, system: DrawnSystem, font: str) -> None:
    for drawn in groups(group, "accid", "keySig", "clef", "trill", "turn", "mordent", "repeatMark"):
        name = drawn.attrib["class"].split()[0]
        for use in drawn.iter(SVG + "use"):
            sign = _glyph(use, font)
            if sign is not None and (name in ("accid", "keySig", "clef") or sign["kind"] >= Kind.TRILL):
                sign["traits"][Trait.IN_KEY] = name == "keySig"
                system.add(sign)
                if octave := OCTAVE_CLEFS.get(_code(use)):
                    home, staff = system.nearest_staff(sign["y"])
                    system.add(
                        symbol(Kind.CLEF_OCTAVE, sign["x"], staff.middle - octave * EIGHT_RISE * staff.space), home=home
                    )


def _read_barlines(group: etree._Element, system: DrawnSystem) -> None:
    drawn = list(groups(group, "barLine"))
    strokes = sorted(_stroke(path) for barline in drawn for path in barline.iter(SVG + "path"))
    dots = [_placement(use) for barline in drawn for use in barline.iter(SVG + "use")]
    for staff in system.staves.values():
        for barline in barlines_across(staff, strokes):
            system.add(symbol(barline_kind(barline, staff.space), (barline[0].x + barline[-1].x) / 2, staff.middle))
        for x in {dot.x for dot in dots if abs(dot.y - staff.middle) < staff.space}:
            system.add(symbol(Kind.REPEAT_DOTS, x + DOT_CENTRE * staff.space, staff.middle))


def barlines_across(staff: DrawnStaff, strokes: list[Stroke]) -> list[list[Stroke]]:
    """The strokes, which run from left to right, that cross a staff, in a list for each barline."""
    barlines: list[list[Stroke]] = []
    for stroke in strokes:
        if not min(stroke.y, stroke.end_y) < staff.middle < max(stroke.y, stroke.end_y):
            continue
        if not barlines or stroke.x - barlines[-1][-1].x > ONE_BARLINE * staff.space:
            barlines.append([])
        barlines[-1].append(stroke)
    return barlines


def barline_kind(strokes: list[Stroke], space: float) -> Kind:
    if any(stroke.width > HEAVY_STROKE * space for stroke in strokes):
        return Kind.HEAVY_BARLINE
    return Kind.DOUBLE_BARLINE if strokes[-1].x > strokes[0].x else Kind.BARLINE


def _read_words(group: etree._Element, system: DrawnSystem) -> None:
    for drawn in groups(group, "voltaBracket", "dir", "repeatMark", "tempo"):
        for text in drawn.iter(SVG + "text"):
            words = " ".join(" ".join(text.itertext()).split())
            is_ending = drawn.get("class") == "voltaBracket"
            kind = ending_kind(words) if is_ending else jump_kind(words)
            if kind is not None and not (is_ending and words.startswith("(")):  # which goes on from the line before
                system.add(symbol(kind, float(text.get("x", 0)), float(text.get("y", 0))))
