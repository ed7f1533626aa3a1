"""What MusicXML states and Verovio would not print. Programs that do not engrave often write only what sounds."""

from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from lxml import etree

from .markup import ANCHOR, MEI, XML_ID
from .stated.form import read_jumps
from .stated.musicxml import whole_number, written_spelling
from .stated.ties import struck_notes
from .stated.written import Accidentals, Written, WrittenNote, number_in, pitch_of

MOST_STAVES = 8  # of one part
ACCIDENTALS = {0: "natural", 1: "sharp", 2: "double-sharp", -1: "flat", -2: "flat-flat"}
TREBLE, BASS = ("G", "2"), ("F", "4")

Keys = dict[str, dict[int, int]]  # by a bar's anchor, the fifths of each staff that changes there


def mend(root: etree._Element, score: Written) -> None:
    elements = {note.get(ANCHOR): note for note in root.iter("note")}
    for part in root.iterfind("part"):
        _declare_staves(part)
    etree.strip_elements(root, "beat-repeat")  # the notes are there, under the sign
    for struck in struck_notes(score, read_jumps(score.bars)):
        for first, second in pairwise(struck.heads):
            _draw_tie(elements[first.anchor], "start")
            _draw_tie(elements[second.anchor], "stop")
    accidentals = Accidentals()
    for note in sorted(score.notes, key=attrgetter("bar", "start")):
        if not note.hidden:
            _print_accidental(elements[note.anchor], note, accidentals)


def _declare_staves(part: etree._Element) -> None:
    """Verovio draws a staff that is not declared off the page, and gives each a treble clef that it does not print."""
    used = {(staff.text or "").strip() for staff in part.iterfind("measure/note/staff")}
    used |= {(staves.text or "").strip() for staves in part.iterfind("measure/attributes/staves")}
    count = max((count for count in range(1, MOST_STAVES + 1) if str(count) in used), default=1)
    attributes = part.find("measure/attributes")
    if attributes is None:
        return
    etree.strip_elements(part, "staves")  # their number may change, and Verovio keeps to the first
    etree.SubElement(attributes, "staves").text = str(count)
    clefs = {clef.get("number", "1") for clef in part.iterfind("measure[1]/attributes/clef")}
    for staff in range(1, count + 1):
        if str(staff) not in clefs:
            clef = etree.SubElement(attributes, "clef", number=str(staff))
            etree.SubElement(clef, "sign").text, etree.SubElement(clef, "line").text = TREBLE if staff == 1 else BASS


def _draw_tie(note: etree._Element, end: str) -> None:
    if note.find(f"notations/tied[@type='{end}']") is None:
        notations = note.find("notations")
        etree.SubElement(etree.SubElement(note, "notations") if notations is None else notations, "tied", type=end)


def _print_accidental(element: etree._Element, sounding: WrittenNote, accidentals: Accidentals) -> None:
    """Where the key and the bar would make the reader play another note."""
    position, alter = written_spelling(element)
    note = replace(sounding)
    note.transpose(position - note.position, pitch_of(position, alter) - note.pitch)
    is_printed = element.find("accidental") is not None
    if not is_printed and not note.tie_in and alter != accidentals.at(note) and alter in ACCIDENTALS:
        etree.SubElement(element, "accidental").text = ACCIDENTALS[alter]
    if is_printed or not note.tie_in:
        accidentals.note(note)


def unequal_keys(root: etree._Element) -> Keys:
    """The changes of key after the first bar, if any of them is not the same for all staves."""
    keys: Keys = {}
    anchors = [measure.get(ANCHOR, "") for measure in root.iterfind("part[1]/measure")]
    above = 0
    for part in root.iterfind("part"):
        count = int(part.findtext("measure/attributes/staves", "1"))
        for anchor, measure in list(zip(anchors, part.iterfind("measure")))[1:]:
            for key in measure.iterfind("attributes/key[fifths]"):
                own = number_in(key.get("number", ""))
                for staff in [own] if own else range(1, count + 1):
                    keys.setdefault(anchor, {})[above + staff] = whole_number(key.find("fifths"), 0)
        above += count
    return keys if any(len(own) < above or len(set(own.values())) > 1 for own in keys.values()) else {}


def restate_keys(mei: etree._Element, keys: Keys) -> None:
    """In Verovio's own MEI, where every staff has been given the first staff's change."""
    for measure in mei.iter(MEI + "measure"):
        if own := keys.get(measure.get(XML_ID, "")):
            for before in measure.itersiblings(preceding=True):
                if before.tag == measure.tag:
                    break
                etree.strip_elements(before, MEI + "keySig")
            definition = etree.Element(MEI + "scoreDef")
            group = etree.SubElement(definition, MEI + "staffGrp")
            for staff, fifths in own.items():
                signature = f"{abs(fifths)}{'s' if fifths > 0 else 'f'}" if fifths else "0"
                etree.SubElement(etree.SubElement(group, MEI + "staffDef", n=str(staff)), MEI + "keySig", sig=signature)
            measure.addprevious(definition)
