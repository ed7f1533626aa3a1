"""A score's title and composer as its file states them, less what programs put there unasked."""

import re
from typing import NamedTuple

from ....models.errors import printable

LONGEST = 200  # letters
PLACEHOLDER = (
    r"untitled( score)?|(no )?title|sans titre|ohne titel|unbenannt|sin t[ií]tulo|senza titolo|无标题|無題"
    r"|(new |full |scanned )?(document|dokument|score|image)|partitur|scan|img|dsc|page|print|temp|none|null|unknown"
    r"|composer( / arranger)?|author|user|owner|admin(istrator)?|default|pc|camscanner|music21( fragment)?"
)
JUNK = re.compile(
    rf"""^[\[(]?({PLACEHOLDER.replace(" ", "[ ]")})[\W\d_]*$  # perhaps numbered or dated
    | ^(microsoft[ ]\w+|finale[ ]\w+|sibelius|print)[ ]-[ ]  # a printer driver's name for the job
    | ^(adobe[ ]scan|scanned[ ](by|with|from))\b
    | \.(pdf|docx?|rtf|odt|indd|qx[dp]|pmd|e?ps|dvi|tiff?|jpe?g|png|djvu|musx?|sib|cap|capx|msc[zx]|ly|mid|xml|mxl)\]?$
    | \S@\S+\. | :// | :\\ | \ufffd  # an address, a path, or text that was decoded wrongly
    | ^\S*_\S*$ | ^(?=.*\d{{5}})\S+$  # a file's name, or a serial number
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Credits(NamedTuple):
    """Each is empty where it is not known."""

    title: str = ""
    composer: str = ""


def credits_of(title: str, composer: str) -> Credits:
    return Credits(_meant(title), _meant(composer))


def _meant(text: str) -> str:
    text = printable(" ".join(text.replace("\0", "").split()))
    has_letters = any(letter.isalpha() for letter in text)
    return text if has_letters and len(text) <= LONGEST and not JUNK.search(text) else ""
