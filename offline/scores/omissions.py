"""What of a score was left out of its reading, in one sentence for the user."""

from collections.abc import Sequence

from ...models.errors import printable
from ...models.sheet import Sheet
from .pages.document import Document

MOST_NAMED = 8  # pages or files in one list


def omissions(document: Document, sheet: Sheet) -> str:
    """It names the pages that could not be read, and the files of a folder that are no pages. Empty if none."""
    clauses = []
    if pages := sorted(set(sheet.leaves["page"][sheet.leaves["unread"]].tolist())):
        names = _listed([document.page_name(page) for page in pages])
        noun, pronoun = ("Page", "it") if len(pages) == 1 else ("Pages", "them")
        clauses.append(f"{noun} {names} could not be read, so the cursor cannot follow on {pronoun}")
    if unused := document.unused:
        verb = "is no picture, and is" if len(unused) == 1 else "are no pictures, and are"
        clauses.append(f"{_listed([path.name for path in unused])} in the folder {verb} not used")
    return printable("; ".join(clauses) + ".") if clauses else ""


def _listed(names: Sequence[str]) -> str:
    if len(names) > MOST_NAMED + 1:
        names = [*names[:MOST_NAMED], f"{len(names) - MOST_NAMED:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
