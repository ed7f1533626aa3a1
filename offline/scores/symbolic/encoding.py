"""What a score's MEI encoding says of each note."""

from typing import Any

from lxml import etree

from ....models.notation import OCTAVE, SEMITONES
from ..pages.credits import Credits, credits_of
from .markup import MEI, XML_ID, text_of
from .source import parse_xml

LETTER_SEMITONES = dict(zip("cdefgab", SEMITONES.tolist()))
SIGNS = {"s": 1, "x": 2, "f": -1}  # an accidental's name is made of these
TREMOLOS = (MEI + "bTrem", MEI + "fTrem")
# Where the title may be, and the composer.
CREDITS = (
    ("{*}meiHead/{*}workList/{*}work/{*}title", ".//{*}titleStmt/{*}title", ".//{*}pgHead/{*}rend[@halign='center']"),
    (".//{*}composer", ".//{*}persName[@role='composer']"),
)


class Notation:
    """What the encoding knows about each note, and its picture does not say. A note's name is its MEI id."""

    def __init__(self, mei: bytes, timemap: list[dict[str, Any]]) -> None:
        self.root = root = parse_xml(mei)
        self.elements = {element.get(XML_ID): element for element in root.iter(etree.Element)}
        self.timemap = timemap
        self.onsets: dict[str, float] = {name: event["qstamp"] for event in timemap for name in event.get("on", [])}
        self.piano_staves = _staves_of_last_brace(root)
        ties = list(root.iter(MEI + "tie"))
        self._tied_from = {tie.get("startid", "").lstrip("#") for tie in ties}
        self._tied_to = {tie.get("endid", "").lstrip("#") for tie in ties}
        # MEI written by hand may give only what is printed, and leave the key and the bar to the reader.
        self._states_sound = bool(root.xpath("//*[@accid.ges or @oct.ges]"))

    def pitch(self, name: str) -> int:
        """The MIDI pitch that sounds, or -1 if the file does not say."""
        note = self.elements[name]
        letter = note.get("pname.ges") or note.get("pname")
        octave = note.get("oct.ges") or note.get("oct")
        if not self._states_sound or not letter or letter not in LETTER_SEMITONES or not octave:
            return -1
        return OCTAVE * (int(octave) + 1) + LETTER_SEMITONES[letter] + _alteration(note)

    def starts_tie(self, name: str) -> bool:
        return name in self._tied_from or self.elements[name].get("tie") in ("i", "m")  # initial or medial

    def ends_tie(self, name: str) -> bool:
        return name in self._tied_to or self.elements[name].get("tie") in ("m", "t")  # medial or terminal

    def is_grace(self, name: str) -> bool:
        return any(holder.get("grace") or holder.tag == MEI + "graceGrp" for holder in self._with_ancestors(name))

    def is_tremolo(self, name: str) -> bool:
        holders = self._with_ancestors(name)
        has_strokes = any(holder.tag in TREMOLOS or holder.get("stem.mod", "").endswith("slash") for holder in holders)
        return has_strokes and not self.is_grace(name)

    def credits(self) -> Credits:
        """From the header, or else from what is printed at the top of the first page."""
        found = [[text_of(element) for path in paths for element in self.root.iterfind(path)] for paths in CREDITS]
        titles, composers = ([credits_of(text, "").title for text in texts] for texts in found)
        return Credits(next(filter(None, titles), ""), next(filter(None, composers), ""))

    def staff_number(self, name: str) -> str:
        """The staff that an element is printed on, which differs from its own for a cross-staff note."""
        for holder in self._with_ancestors(name):
            if number := holder.get("n" if holder.tag == MEI + "staff" else "staff"):
                return number.split()[0]
        return ""

    def _with_ancestors(self, name: str) -> list[etree._Element]:
        element = self.elements[name]
        return [element, *element.iterancestors()]


def _staves_of_last_brace(root: etree._Element) -> set[str]:
    groups = root.iter(MEI + "staffGrp")
    braced = [group for group in groups if "brace" in (group.get("symbol"), *group.xpath("*/@symbol"))]
    if not braced:
        return set()
    return {staff.get("n", "") for staff in braced[-1].iter(MEI + "staffDef")}


def _alteration(note: etree._Element) -> int:
    """In semitones. An accidental that sounds goes before one that is printed."""
    holders = [note, *note.findall(MEI + "accid")]
    for attribute in ("accid.ges", "accid"):
        for holder in holders:
            if accidental := holder.get(attribute):
                return sum(SIGNS.get(sign, 0) for sign in accidental)
    return 0
