"""What a score's MEI encoding says of each bar: its number, its time signature, and the piece that it begins."""

import re
from itertools import pairwise
from typing import NamedTuple

from lxml import etree

from ...omr.interpretation.directions import NUMBERED, VARIATION
from .encoding import Notation
from .markup import MEI, XML_ID, text_of

SIGNS = {"common": (4, 4), "cut": (2, 2)}
DEFINITIONS = {MEI + name for name in ("scoreDef", "staffDef", "meterSig", "keySig")}
ROUNDING = 0.02  # quarter notes, which tuplets can lose
LONGEST_NUMBER = 6  # digits


class Measure(NamedTuple):
    number: int | None
    beats: int
    unit: int
    partial: bool
    heading: str | None  # None unless a piece begins here


def read_measures(notation: Notation, title: str) -> dict[str, Measure]:
    """By MEI id. `title` is the whole score's, which heads its first piece unless that has a name of its own."""
    starts = [(event["measureOn"], event["qstamp"]) for event in notation.timemap if "measureOn" in event]
    ends = [*starts, ("", notation.timemap[-1]["qstamp"])] if starts else []
    quarters = {name: end - start for (name, start), (_, end) in pairwise(ends)}

    measures = {}
    beats, unit = 0, 0
    last_number = 0
    heading: str | None = None
    barline = ""  # that ended the last bar
    stated: set[str] = set()  # the signatures since then
    for element in notation.root.iterfind(f"{MEI}music//*"):
        if element.tag == MEI + "mdiv":
            heading = element.get("label") or heading or ("" if measures else title)
        elif element.tag == MEI + "measure":
            for meter in element.iter(MEI + "meterSig"):
                beats, unit = _meter(meter, "") or (beats, unit)
            name = element.get(XML_ID, "")
            number = _number(element.get("n", ""))
            if heading is None and ((number is not None and number <= 1 < last_number) or _opens(barline, stated)):
                heading = ""
            partial = unit > 0 and quarters.get(name, 0) < 4 * beats / unit - ROUNDING
            measures[name] = Measure(number, beats, unit, partial, _own_heading(element, heading))
            last_number = last_number if number is None else number
            heading, barline, stated = None, element.get("right", ""), set()
        elif element.tag in DEFINITIONS and next(element.iterancestors(MEI + "measure"), None) is None:
            if meter := _meter(element, "" if element.tag == MEI + "meterSig" else "meter."):
                beats, unit = meter
                stated.add("meter")
            if element.tag == MEI + "keySig" or element.get("keysig") or element.get("key.sig"):
                stated.add("key")
    return measures


def _opens(barline: str, stated: set[str]) -> bool:
    """Whether the signatures stated after a barline begin a piece. A song may change its time after a repeat."""
    return "meter" in stated and (barline == "end" or (barline == "rptend" and "key" in stated))


def _meter(element: etree._Element, prefix: str) -> tuple[int, int] | None:
    """A count may be a sum, as in 3+2."""
    counts = re.findall(r"\d{1,3}", element.get(prefix + "count", ""))
    unit = _number(element.get(prefix + "unit", ""))
    return (sum(map(int, counts)), unit) if counts and unit else SIGNS.get(element.get(prefix + "sym", ""))


def _number(text: str) -> int | None:
    """12a is 12, and X1 is none."""
    digits = re.match(rf"\d{{1,{LONGEST_NUMBER}}}", text.strip())
    return int(digits[0]) if digits else None


def _own_heading(measure: etree._Element, heading: str | None) -> str | None:
    """Words in the bar that name a piece. Those of a variation do so wherever they are."""
    for direction in measure.iter(MEI + "dir", MEI + "reh", MEI + "tempo"):
        words = text_of(direction)
        if VARIATION.match(words) or (heading == "" and NUMBERED.match(words)):
            return words
    return heading
