"""Opening all of a setlist's items beforehand, so that none keeps the player waiting."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from ....follower.position import warm_up
from ....models.errors import LeafturnError
from ....models.sheet import Sheet
from ....offline.scores.opening import open_document
from ....offline.scores.pages.document import Document
from ....offline.scores.reading import recalled_sheet
from ...library.catalogue import Catalogue, Item, Setlist
from ..menus.setlists import item_title


@dataclass(eq=False)
class Source:
    """One score, however many items it is in."""

    document: Document
    sheet: Sheet | None  # until it has been read


class OpenItem(NamedTuple):
    listed_at: int  # among the setlist's items
    item: Item
    title: str
    source: Source


class Programme(NamedTuple):
    """A setlist that is ready to be played."""

    name: str
    items: list[OpenItem]
    left_out: list[str]  # the titles of those that cannot be opened


def prepare(setlist: Setlist, catalogue: Catalogue) -> Programme:
    """Open every item, which is slow."""
    sources: dict[str, Source] = {}
    items = []
    left_out = []
    for index, item in enumerate(setlist.items):
        entry = catalogue.entry(item.key)
        title = item_title(catalogue, item)
        if entry and entry.key not in sources:
            with suppress(LeafturnError, OSError):
                document = open_document(entry.paths)
                sources[entry.key] = Source(document, recalled_sheet(document))
        if entry and entry.key in sources:
            items.append(OpenItem(index, item, title, sources[entry.key]))
        else:
            left_out.append(title)
    if not items:
        raise LeafturnError(f"Nothing in {setlist.name} can be opened. Its files are missing or locked.")
    if any(source.sheet for source in sources.values()):
        warm_up()
    return Programme(setlist.name, items, left_out)
