"""XML as the engraver and its scores have it."""

from lxml import etree

MEI = "{http://www.music-encoding.org/ns/mei}"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
ANCHOR = "id"  # in MusicXML, the attribute that becomes an id on the engraved page
GIVEN_ID = "given-id"  # a note's id in its file, which may be empty, or the same as another's
ACCIDENTAL_SIGNS = {"s": 1, "x": 2, "f": -1}  # in MEI, an accidental's name is made of these


def text_of(element: etree._Element) -> str:
    """All the words within it, with single spaces."""
    return " ".join("".join(element.itertext()).split())


def name_of(element: etree._Element) -> str:
    """Without MEI's namespace."""
    return str(element.tag).removeprefix(MEI)


def targets_of(element: etree._Element, *attributes: str) -> list[str]:
    """The ids to which these attributes of MEI refer."""
    return [target.lstrip("#") for attribute in attributes for target in element.get(attribute, "").split()]


def alteration_of(accidental: str | None) -> int | None:
    """In semitones, from MEI's name for it."""
    return sum(ACCIDENTAL_SIGNS.get(sign, 0) for sign in accidental) if accidental else None
