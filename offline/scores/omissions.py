"""What of a score was left out of its reading, in words for the user."""

from collections.abc import Sequence

from ...models.errors import printable
from ...models.sheet import Sheet
from .pages.document import Document

MOST_NAMED = 8  # pages or files in one list


def omissions(document: Document, sheet: Sheet) -> str:
    """It names the pages that could not be read, and the files of a folder that are no pages. Empty if none."""
    unread = set(sheet.leaves["page"][sheet.leaves["unread"]].tolist())
    with_notes = set(sheet.strips["page"][sheet.columns["strip"]].tolist())
    sentences = []
    if pages := unread - with_notes:
        pronoun = "it" if len(pages) == 1 else "them"
        sentences.append(f"{_named(document, pages)} could not be read, so the cursor cannot follow on {pronoun}.")
    if pages := unread & with_notes:
        sentences.append(f"{_named(document, pages)} could be read only in part.")
    if unused := document.unused:
        verb = "is not a picture, and is" if len(unused) == 1 else "are not pictures, and are"
        sentences.append(f"{listed([path.name for path in unused])} in the folder {verb} not used.")
    return printable(" ".join(sentences))


def _named(document: Document, pages: set[int]) -> str:
    noun = "Page" if len(pages) == 1 else "Pages"
    return f"{noun} {listed([document.page_name(page) for page in sorted(pages)])}"


def listed(names: Sequence[str]) -> str:
    """Such as "1, 2 and 3"."""
    if len(names) > MOST_NAMED + 1:
        names = [*names[:MOST_NAMED], f"{len(names) - MOST_NAMED:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
