"""Where Verovio put every staff and symbol, read from its SVG."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from lxml import etree

from ....models.detector.symbols import SYMBOL, Kind, Symbols, Trait, symbol
from ...files.fonts import package_folder
from .source import parse_xml

SVG = "{http://www.w3.org/2000/svg}"
XLINK = "{http://www.w3.org/1999/xlink}href"
MEI = "{http://www.music-encoding.org/ns/mei}"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
FALLBACK_FONT = "Leipzig"  # Verovio's, for glyphs that the chosen font lacks
UNITS_PER_PIXEL = 10  # Verovio draws in tenths of its page size's unit
WIDTH, HEIGHT, MARGIN, STAFF_SPACE = 2100, 2970, 90, 18  # A4, in tenths of a millimetre
GLYPH_SPACE = 250  # a staff space in a glyph's own units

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
        Kind.G_CLEF: "E050 E052 E053 E07A",
        Kind.F_CLEF: "E062 E064 E065 E07C",
        Kind.C_CLEF: "E05C E07B",
        Kind.TRILL: "E566 E567 E568 E56C E56D",
        Kind.SEGNO: "E047",
        Kind.CODA: "E048",
    }.items()
    for code in codes.split()
}
LETTERS = dict(zip("cdefgab", (0, 2, 4, 5, 7, 9, 11)))
SIGNS = {"s": 1, "x": 2, "f": -1}  # an accidental's name is made of these
WORDS = {
    Kind.DAL_SEGNO: re.compile(r"\bd\.? ?s\b|dal? segno", re.IGNORECASE),
    Kind.DA_CAPO: re.compile(r"\bd\.? ?c\b|da ?capo", re.IGNORECASE),
    Kind.FINE: re.compile(r"^\W*fine?\W*$", re.IGNORECASE),
    Kind.CODA: re.compile(r"^\W*(to )?coda\W*$", re.IGNORECASE),
}


@dataclass
class DrawnStaff:
    left: float
    right: float
    middle: float
    space: float


@dataclass
class DrawnSystem:
    """One line of music in the SVG's units. The lists run side by side."""

    staves: dict[str, DrawnStaff] = field(default_factory=dict)  # by staff number
    rows: list[np.void] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # a notehead's MEI id
    homes: list[str] = field(default_factory=list)  # the number of a notehead's staff

    def add(self, row: np.void, name: str = "", home: str = "") -> None:
        self.rows.append(row)
        self.names.append(name)
        self.homes.append(home)

    @property
    def symbols(self) -> Symbols:
        return np.array(self.rows, SYMBOL)


class Notation:
    """What the encoding knows about each note, and its picture does not say."""

    def __init__(self, mei: bytes, timemap: list[dict[str, Any]]) -> None:
        root = parse_xml(mei)
        self.elements = {element.get(XML_ID): element for element in root.iter(etree.Element)}
        ties = list(root.iter(MEI + "tie"))
        self.tied_from = {tie.get("startid", "").lstrip("#") for tie in ties}
        self.tied_to = {tie.get("endid", "").lstrip("#") for tie in ties}
        self.timemap = timemap
        self.onsets: dict[str, float] = {
            name: event["qstamp"] for event in self.timemap for name in event.get("on", [])
        }
        braces = [g for g in root.iter(MEI + "staffGrp") if "brace" in (g.get("symbol"), *g.xpath("*/@symbol"))]
        self.piano_staves = {staff.get("n", "") for group in braces[-1:] for staff in group.iter(MEI + "staffDef")}
        # MEI written by hand may give only what is printed, and leave the key and the bar to the reader.
        self._states_sound = bool(root.xpath("//*[@accid.ges or @oct.ges]"))

    def pitch(self, name: str) -> int:
        """The MIDI pitch that sounds, or -1 if the file does not say."""
        note = self.elements[name]
        letter, octave = (note.get(f"{part}.ges") or note.get(part) for part in ("pname", "oct"))
        if not self._states_sound or not letter or letter not in LETTERS or not octave:
            return -1
        holders = [note, *note.findall(MEI + "accid")]
        signs = [sign for part in ("accid.ges", "accid") for holder in holders if (sign := holder.get(part))]
        alteration = sum(SIGNS.get(sign, 0) for sign in signs[0]) if signs else 0
        return 12 * (int(octave) + 1) + LETTERS[letter] + alteration

    def is_grace(self, name: str) -> bool:
        element = self.elements[name]
        return any(
            holder.get("grace") or holder.tag == MEI + "graceGrp" for holder in (element, *element.iterancestors())
        )

    def staff_number(self, name: str) -> str:
        """The staff that an element is printed on, which differs from its own for a cross-staff note."""
        element = self.elements[name]
        for holder in (element, *element.iterancestors()):
            if number := holder.get("n" if holder.tag == MEI + "staff" else "staff"):
                return number.split()[0]
        return ""


@cache
def glyph_boxes(font: str) -> dict[str, tuple[float, ...]]:
    """Each glyph's left, bottom, width and height."""
    table = etree.parse(package_folder("verovio") / "data" / f"{font}.xml")
    boxes = {g.attrib["c"]: tuple(float(g.attrib[key]) for key in "xywh") for g in table.iter("g")}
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


def _glyph(use: etree._Element, font: str) -> np.void | None:
    code = use.attrib[XLINK][1:5]
    if code not in GLYPH_KINDS:
        return None
    kind = GLYPH_KINDS[code]
    x, y, scale = numbers(use.attrib["transform"])[:3]
    left, bottom, width, height = (scale * size for size in glyph_boxes(font)[code])
    return symbol(kind, x + left + width / 2, y if kind <= Kind.C_CLEF else y - bottom - height / 2, width, height)


def _read_staves(group: etree._Element, system: DrawnSystem, notation: Notation) -> None:
    for drawn in groups(group, "staff"):
        lines = [numbers(path.attrib["d"]) for path in drawn.findall(SVG + "path")]
        if len(lines) < 5 or drawn.get("id") not in notation.elements:
            continue
        left, top, right, bottom = lines[0][0], lines[0][1], lines[-1][2], lines[-1][1]
        whole = DrawnStaff(left, right, (top + bottom) / 2, (bottom - top) / 4)
        staff = system.staves.setdefault(notation.staff_number(drawn.attrib["id"]), whole)
        staff.right = right
        for meter in groups(drawn, "meterSig"):
            if xs := [numbers(use.attrib["transform"])[0] for use in meter.iter(SVG + "use")]:
                system.add(symbol(Kind.METER, float(np.mean(xs)) + 0.85 * staff.space, staff.middle))


def _read_notes(group: etree._Element, system: DrawnSystem, notation: Notation, font: str) -> None:
    struck_together = defaultdict(list)
    for note in groups(group, "note"):
        name, use = note.get("id", ""), note.find(f"{SVG}g[@class='notehead']/{SVG}use")
        if use is None or name not in notation.elements or _hidden(use):
            continue
        home = notation.staff_number(name)
        head, staff = _glyph(use, font), system.staves.get(home)
        if head is None or staff is None:
            continue
        step = round(2 * (staff.middle - head["y"]) / staff.space)
        small = numbers(use.attrib["transform"])[2] * GLYPH_SPACE < 0.9 * staff.space
        tie = notation.elements[name].get("tie", "")
        traits = head["traits"]
        traits[Trait.TIE_IN] = name in notation.tied_to or tie in ("m", "t")
        traits[Trait.TIE_OUT] = name in notation.tied_from or tie in ("i", "m")
        traits[Trait.SMALL], traits[Trait.ON_LINE] = small, step % 2 == 0
        traits[Trait.ABOVE_STAFF], traits[Trait.BELOW_STAFF] = step > 4, step < -4
        struck_together[home, small, notation.onsets.get(name, name)].append(head)
        system.add(head, name, home)
    for (home, *_), heads in struck_together.items():
        leftmost = min(head["x"] for head in heads)
        for head in heads:
            head["traits"][Trait.JOINS_LEFT] = 0.6 < (head["x"] - leftmost) / system.staves[home].space < 3


def _read_signs(group: etree._Element, system: DrawnSystem, font: str) -> None:
    for drawn in groups(group, "accid", "keySig", "clef", "trill", "turn", "mordent", "repeatMark"):
        name = drawn.attrib["class"].split()[0]
        for use in drawn.iter(SVG + "use"):
            sign = _glyph(use, font)
            if sign is not None and (name in ("accid", "keySig", "clef") or sign["kind"] >= Kind.TRILL):
                sign["traits"][Trait.IN_KEY] = name == "keySig"
                system.add(sign)


def _read_barlines(group: etree._Element, system: DrawnSystem) -> None:
    barlines = list(groups(group, "barLine"))
    drawn = [path for barline in barlines for path in barline.iter(SVG + "path")]
    paths = [(numbers(path.attrib["d"]), float(path.get("stroke-width", 0))) for path in drawn]
    dots = [numbers(use.attrib["transform"]) for barline in barlines for use in barline.iter(SVG + "use")]
    for staff in system.staves.values():
        strokes = sorted((ends[0], width) for ends, width in paths if min(ends[1::2]) < staff.middle < max(ends[1::2]))
        gaps = [index + 1 for index, (a, b) in enumerate(pairwise(strokes)) if b[0] - a[0] > 1.6 * staff.space]
        for cluster in np.split(np.array(strokes), gaps) if strokes else []:
            xs, widths = cluster.T
            thin = Kind.DOUBLE_BARLINE if np.ptp(xs) > 0 else Kind.BARLINE
            kind = Kind.HEAVY_BARLINE if widths.max() > 0.34 * staff.space else thin
            system.add(symbol(kind, (xs[0] + xs[-1]) / 2, staff.middle))
        for x in {dot[0] for dot in dots if abs(dot[1] - staff.middle) < staff.space}:
            system.add(symbol(Kind.REPEAT_DOTS, x + 0.2 * staff.space, staff.middle))


def _read_words(group: etree._Element, system: DrawnSystem) -> None:
    for drawn in groups(group, "voltaBracket", "dir", "repeatMark", "tempo"):
        for text in drawn.iter(SVG + "text"):
            words = " ".join(" ".join(text.itertext()).split())
            if drawn.get("class") == "voltaBracket":
                kinds = [Kind.FIRST_ENDING if "1" in words else Kind.SECOND_ENDING] if words[:1] != "(" else []
            else:
                kinds = [kind for kind, pattern in WORDS.items() if pattern.search(words)][:1]
            for kind in kinds:
                system.add(symbol(kind, float(text.get("x", 0)), float(text.get("y", 0))))
