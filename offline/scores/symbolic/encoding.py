"""What the score states of each note on an engraved page."""

from typing import Any

from lxml import etree

from .markup import MEI, XML_ID
from .source import parse_xml
from .stated.form import read_jumps
from .stated.mei import read_mei
from .stated.ties import struck_notes
from .stated.written import TREMOLO, Written


class Notation:
    """What the score knows about each note, and its picture does not say. A note's name is its anchor."""

    def __init__(self, mei: bytes, timemap: list[dict[str, Any]], written: Written | None = None) -> None:
        """`mei` and `timemap` are Verovio's. `written` is what it was given, unless that was kern."""
        root = parse_xml(mei)
        self.written = written or read_mei(root)
        self.jumps = read_jumps(self.written.bars)
        self.elements = {element.get(XML_ID): element for element in root.iter(etree.Element)}
        self.onsets: dict[str, float] = {name: event["qstamp"] for event in timemap for name in event.get("on", [])}
        self.piano_staves = _staves_of_last_brace(root)
        self._notes = {note.anchor: note for note in self.written.notes}
        self._struck = {note.heads[0].anchor for note in struck_notes(self.written, self.jumps)}

    def pitch(self, name: str) -> int:
        """The MIDI pitch that sounds, or -1 if the file does not say."""
        return self._notes[name].pitch if name in self._notes else -1

    def starts_tie(self, name: str) -> bool:
        return name in self._notes and self._notes[name].tie_out

    def ends_tie(self, name: str) -> bool:
        return name in self._notes and name not in self._struck

    def is_tremolo(self, name: str) -> bool:
        return name in self._notes and TREMOLO in self._notes[name].marks

    def staff_number(self, name: str) -> str:
        """The staff that an element is printed on, which differs from its own for a cross-staff note."""
        element = self.elements[name]
        for holder in (element, *element.iterancestors()):
            if number := holder.get("n" if holder.tag == MEI + "staff" else "staff"):
                return number.split()[0]
        return ""


def _staves_of_last_brace(root: etree._Element) -> set[str]:
    groups = root.iter(MEI + "staffGrp")
    braced = [group for group in groups if "brace" in (group.get("symbol"), *group.xpath("*/@symbol"))]
    if not braced:
        return set()
    return {staff.get("n", "") for staff in braced[-1].iter(MEI + "staffDef")}
