"""XML as the engraver and its scores have it."""

from lxml import etree

MEI = "{http://www.music-encoding.org/ns/mei}"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
ANCHOR = "id"  # in MusicXML, the attribute that becomes an id on the engraved page
GIVEN_ID = "given-id"  # a note's id in its file, which may be empty, or the same as another's


def text_of(element: etree._Element) -> str:
    """All the words within it, with single spaces."""
    return " ".join("".join(element.itertext()).split())
