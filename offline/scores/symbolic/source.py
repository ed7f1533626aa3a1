"""A symbolic score's file, whole, in one form for each format, and naming no other file or program."""

import re
import zipfile
from pathlib import Path
from typing import Any

from lxml import etree

from ....models.errors import LeafturnError
from .markup import ANCHOR, GIVEN_ID, MEI, XML_ID
from .stated.bar_repeats import kern_written_out, write_out

KIND = "MusicXML, MEI or kern"
MOST_BYTES = 100_000_000  # unpacked; a long sonata in MusicXML has 10 million
FILTER = re.compile(r"!!!+.*filter.*:", re.IGNORECASE)  # a command line for Verovio's Humdrum tools
LOOKS = re.compile(r"(?<![^\t\n])\*(X?tremolo|rscale:\S*)(?![^\t\n])")
SHOWN_VALUE = re.compile(r":vis=[^:\t\n]*")


class _NoOtherFiles(etree.Resolver):
    def resolve(self, system_url: Any, public_id: Any, context: Any) -> Any:
        return self.resolve_string("", context)


def parse_xml(content: bytes, *, lenient: bool = True) -> etree._Element:
    """Lenient by default, because Verovio repeats some ids and attributes. A DTD is never fetched."""
    parser = etree.XMLParser(collect_ids=False, resolve_entities=False, recover=lenient)
    parser.resolvers.add(_NoOtherFiles())
    return etree.fromstring(content, parser)


def is_kern(path: Path) -> bool:
    return path.suffix.lower() in (".krn", ".kern")


def xml_of(path: Path) -> etree._Element:
    """MEI or partwise MusicXML. Verovio would take a file that is cut off for a short one, so that is tested here."""
    require_small(path, path.stat().st_size)
    content = _score_in_mxl(path) if zipfile.is_zipfile(path) else path.read_bytes()
    root = _in_its_namespace(parse_xml(content, lenient=False))
    if root.tag == "score-timewise":
        _make_partwise(root)
    if root.tag != "score-partwise" and not str(root.tag).startswith(MEI):
        raise ValueError("other XML")
    write_out(root)
    _add_anchors(root)
    return root


def _in_its_namespace(root: etree._Element) -> etree._Element:
    """MEI has one and MusicXML has none, but not in every file."""
    name = etree.QName(root)
    if root.tag == "mei":
        root.set("xmlns", MEI.strip("{}"))
        return parse_xml(etree.tostring(root))
    if name.namespace and name.localname.startswith("score-"):
        return parse_xml(etree.tostring(root).replace(f'xmlns="{name.namespace}"'.encode(), b"", 1))
    return root


def _make_partwise(root: etree._Element) -> None:
    root.tag = "score-partwise"
    parts: dict[str, etree._Element] = {}
    for measure in root.findall("measure"):
        for music in measure.findall("part"):
            name = music.attrib.pop("id", "")
            if name not in parts:
                parts[name] = etree.SubElement(root, "part", id=name)
            music.tag = "measure"
            music.attrib.update(measure.attrib)
            parts[name].append(music)
        root.remove(measure)


def _add_anchors(root: etree._Element) -> None:
    """An id for each note and bar, by which it is found on the engraved page. MEI's own are referred to, and stay."""
    for index, element in enumerate(root.iter("note", "measure")):
        element.set(GIVEN_ID, element.get("id") or element.get("ID", ""))
        element.set(ANCHOR, f"leafturn{index}")
    for index, element in enumerate(root.iter(MEI + "note", MEI + "measure")):
        if not element.get(XML_ID):
            element.set(GIVEN_ID, "")
            element.set(XML_ID, f"leafturn{index}")


def kern_of(path: Path) -> str:
    require_small(path, path.stat().st_size)
    text = path.read_text("utf-8-sig", errors="replace")
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    records = [line for line in lines if not line.startswith("!")]  # the others are comments
    if set(records[-1].split()) != {"*-"}:
        raise ValueError("the spines do not end")
    return kern_written_out("".join(f"{line}\n" for line in lines if not FILTER.match(line)))


def as_it_sounds(kern: str) -> str:
    """Without what makes Verovio change notes for their look: it shortens tremolos, and shows other note values."""
    return SHOWN_VALUE.sub("", LOOKS.sub("*", kern))


def _score_in_mxl(path: Path) -> bytes:
    with zipfile.ZipFile(path) as archive:
        require_small(path, sum(member.file_size for member in archive.infolist()))
        listing = parse_xml(_unpacked(archive, "META-INF/container.xml"))
        return _unpacked(archive, next(listing.iter("{*}rootfile")).attrib["full-path"])


def _unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others are unpacked without bound
        raise ValueError("MXL is deflated")
    with archive.open(member) as file:
        return file.read(member.file_size)  # its stated size may be a lie


def require_small(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise LeafturnError(f"{path} unpacks to over {MOST_BYTES // 10**6} MB. Split it into movements.")
