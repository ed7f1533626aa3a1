"""A symbolic score's file, as text that is whole and that names no other file or program."""

import re
import zipfile
from pathlib import Path
from typing import Any

from lxml import etree

from ....models.errors import LeafturnError
from .bar_repeats import kern_written_out, write_out

MOST_BYTES = 100_000_000  # unpacked; a long sonata in MusicXML has 10 million
MOST_STAVES = 4  # of one part
FILTER = re.compile(r"!!!+.*filter.*:", re.IGNORECASE)  # a command line for Verovio's Humdrum tools


class _NoOtherFiles(etree.Resolver):
    def resolve(self, system_url: Any, public_id: Any, context: Any) -> Any:
        return self.resolve_string("", context)


def parse_xml(content: bytes, *, lenient: bool = True) -> etree._Element:
    """Lenient by default, because Verovio repeats some ids and attributes. A DTD is never fetched."""
    parser = etree.XMLParser(collect_ids=False, resolve_entities=False, recover=lenient)
    parser.resolvers.add(_NoOtherFiles())
    return etree.fromstring(content, parser)


def source_of(path: Path) -> str:
    """Verovio would take a file that is cut off for a short one, so that is tested here."""
    if path.suffix.lower() in (".krn", ".kern"):
        return kern_written_out(_kern(path))
    content = _score_in_mxl(path) if zipfile.is_zipfile(path) else path.read_bytes()
    root = parse_xml(content, lenient=False)
    for part in root.findall("part"):
        _declare_staves(part)
    write_out(root)
    return etree.tostring(root, encoding="unicode")


def _declare_staves(part: etree._Element) -> None:
    """Some programs' MusicXML uses a second staff without saying so, and Verovio then draws it off the page."""
    used = {(staff.text or "").strip() for staff in part.iterfind("measure/note/staff")}
    count = max((count for count in range(1, MOST_STAVES + 1) if str(count) in used), default=1)
    attributes = part.find("measure/attributes")
    if count > 1 and attributes is not None and part.find("measure/attributes/staves") is None:
        etree.SubElement(attributes, "staves").text = str(count)


def _kern(path: Path) -> str:
    text = path.read_text("utf-8-sig", errors="replace")
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    records = [line for line in lines if not line.startswith("!")]  # the others are comments
    if set(records[-1].split()) != {"*-"}:
        raise ValueError("the spines do not end")
    return "".join(f"{line}\n" for line in lines if not FILTER.match(line))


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
