"""From a file of any symbolic format to what it states."""

from pathlib import Path

from lxml import etree

from .....models.errors import parsing
from ....performances.midi import is_midi
from ..markup import MEI
from ..programs import converted_to_mei
from ..source import KIND, as_it_sounds, is_kern, kern_of, parse_xml, xml_of
from .mei import read_mei
from .midi import read_midi_score
from .musicxml import read_musicxml
from .written import Written


def read_written(path: Path) -> Written:
    if is_midi(path):
        return read_midi_score(path)
    with parsing(path, KIND):
        if is_kern(path):
            return read_mei(parse_xml(converted_to_mei(as_it_sounds(kern_of(path)), path)))
        return read_xml(xml_of(path))


def read_xml(root: etree._Element) -> Written:
    return read_mei(root) if str(root.tag).startswith(MEI) else read_musicxml(root)
