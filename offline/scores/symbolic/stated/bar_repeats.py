"""A symbolic score's bar repeats, written out before it is read or engraved.

Verovio draws the sign in place of the notes, on every staff, and gives such a bar no time. So notes would be lost.
"""

import re
from copy import deepcopy
from fractions import Fraction

from lxml import etree

from ..markup import MEI, XML_ID

KERN_SIGN = re.compile(r"(?<![^\t\n])\*X?rep(?![^\t\n])")  # round notes that are there already
MEI_SPANS = {MEI + "mRpt": 1, MEI + "mRpt2": 2}  # the bars that each repeats
MOVES = {"forward": 1, "backup": -1}

Timed = list[tuple[Fraction, etree._Element]]  # a MusicXML bar's elements, each with its time in divisions


def kern_written_out(text: str) -> str:
    return KERN_SIGN.sub("*", text)


def write_out(root: etree._Element) -> None:
    """In MusicXML or MEI."""
    for part in root.findall("part"):
        _write_out_part(part)
    if next(root.iter(*MEI_SPANS), None) is not None:
        _write_out_bars(root)
    for sign in list(root.iter(MEI + "halfmRpt", MEI + "beatRpt")):
        before = list(sign.itersiblings(preceding=True))
        for element in before if sign.tag == MEI + "halfmRpt" else before[:1]:
            sign.addnext(_copy(element))
        _remove(sign)


def _copy(element: etree._Element) -> etree._Element:
    """Without ids, which the engraver makes anew."""
    copy = deepcopy(element)
    etree.strip_attributes(copy, "id", XML_ID)
    return copy


def _remove(element: etree._Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def _write_out_part(part: etree._Element) -> None:
    """The notes should be there under the sign, but some programs leave them out."""
    bars = part.findall("measure")
    spans: dict[str, int] = {}  # by staff, of the signs in force
    for index, bar in enumerate(bars):
        for sign in bar.findall("attributes/measure-style/measure-repeat"):
            style = next(sign.iterancestors())
            every = {_staff(note) for note in part.iterfind("measure/note")}
            for staff in [style.attrib["number"]] if "number" in style.attrib else every:
                spans[staff] = int((sign.text or "").strip() or 1) if sign.get("type") == "start" else 0
            _remove(style)
        for staff, span in spans.items():
            is_written = any(_staff(note) == staff for note in bar.iterfind("note[pitch]"))
            if 0 < span <= index and not is_written:
                kept = [(time, child) for time, child in _timed(bar) if not _is_note_of(child, staff)]
                copies = [
                    (time, _copy(child)) for time, child in _timed(bars[index - span]) if _is_note_of(child, staff)
                ]
                _refill(bar, kept + copies)


def _staff(note: etree._Element) -> str:
    return note.findtext("staff", "1").strip()


def _is_note_of(element: etree._Element, staff: str) -> bool:
    return element.tag == "note" and _staff(element) == staff


def _advance(element: etree._Element) -> Fraction:
    """By how much it moves MusicXML's clock."""
    direction = element.find("chord") is None if element.tag == "note" else MOVES.get(str(element.tag), 0)
    return direction * Fraction(element.findtext("duration", "0").strip())


def _timed(bar: etree._Element) -> Timed:
    timed = []
    time = Fraction(0)
    for child in bar.iterchildren(etree.Element):
        if child.tag not in MOVES:
            timed.append((time, child))
        time += _advance(child)
    return timed


def _refill(bar: etree._Element, timed: Timed) -> None:
    del bar[:]
    clock = Fraction(0)
    for time, child in timed:
        if time != clock:
            move = etree.SubElement(bar, "forward" if time > clock else "backup")
            etree.SubElement(move, "duration").text = f"{float(abs(time - clock)):.12g}"
        bar.append(child)
        clock = time + _advance(child)


def _write_out_bars(root: etree._Element) -> None:
    """A sign for two bars is followed by an empty one, or else its own bar stands for both."""
    bars = list(root.iter(MEI + "measure"))
    for index, bar in enumerate(bars):  # which grows meanwhile
        for sign in list(bar.iter(*MEI_SPANS)):
            span = MEI_SPANS[str(sign.tag)]
            number = next(sign.iterancestors(MEI + "staff"), sign).get("n")
            if index < span or bar not in sign.iterancestors():  # the latter: another layer's sign has done it
                continue
            following = _mei_staff(bars[index + 1], number) if index + 1 < len(bars) else None
            if span > 1 and (following is None or following.xpath(".//*[@pname or @dur or contains(name(), 'mR')]")):
                bars.insert(index + 1, _empty_bar_after(bar))
            for row in range(index, index + span):
                staff, source = _mei_staff(bars[row], number), _mei_staff(bars[row - span], number)
                if staff is not None and source is not None:
                    staff[:] = [_copy(layer) for layer in source]


def _mei_staff(bar: etree._Element, number: str | None) -> etree._Element | None:
    return next((staff for staff in bar.iter(MEI + "staff") if staff.get("n") == number), None)


def _empty_bar_after(bar: etree._Element) -> etree._Element:
    empty = etree.Element(bar.tag)
    if barline := bar.attrib.pop("right", None):
        empty.set("right", barline)
    for staff in bar.iter(MEI + "staff"):
        etree.SubElement(empty, staff.tag, n=staff.get("n", ""))
    bar.addnext(empty)
    return empty
