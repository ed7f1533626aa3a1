"""Storing pencil marks, and finding them again on a score's pages as they are now."""

from collections.abc import Sequence
from typing import NamedTuple

from ...offline.pencil.anchors import Anchors
from ...offline.pencil.marks import PencilMark
from ...offline.scores.pages.document import Document
from ...offline.scores.pages.facsimile import Facsimile
from ...offline.scores.reading import recalled_sheet
from .store import Store
from .tables.pages import count_pages
from .tables.pencil import add_pencil, pencil_on, placed, remove_pencil
from .tables.versions import require_version


class Change(NamedTuple):
    key: str  # of the version whose pages the marks are on
    added: Sequence[PencilMark] = ()
    removed: Sequence[PencilMark] = ()

    def undoing(self) -> "Change":
        return Change(self.key, self.removed, self.added)


def store_change(store: Store, change: Change) -> None:
    with store.database.transaction(writing=True) as database:
        require_version(database, change.key)
        remove_pencil(database, change.removed)
        add_pencil(database, change.key, change.added)


def anchors_of(document: Document) -> Anchors | None:
    """Only an engraving has them, once it has been read."""
    sheet = None if isinstance(document, Facsimile) else recalled_sheet(document)
    return Anchors(sheet) if sheet else None


def pencil_marks(store: Store, document: Document, anchors: Anchors | None) -> list[PencilMark]:
    """The earliest first.

    Those made before the page was put upright, or before its notes were known, are stored again as they now lie, since
    nothing tells later versions how this one's pages were turned or engraved.
    """
    key = document.content_key
    with store.database.transaction() as database:
        rows = pencil_on(database, key)
    marks = []
    settled = []
    for row, way in rows:
        mark = stored = placed(row, way, anchors)
        if mark is None or mark.page >= len(document):
            continue
        turns = document.posture(mark.page).turns
        if row["version"] == key:
            mark = mark if turns == mark.turns else mark.turned(turns, document.aspect(mark.page))
            mark = anchors.anchored(mark) if anchors and not mark.anchor else mark
            if mark != stored and (mark.turns or mark.anchor):
                settled.append(mark)
        marks.append(mark if mark.turns == turns else mark._replace(turns=turns))
    if settled:
        store_change(store, Change(key, settled))
    return marks


def stamp(store: Store) -> tuple[int, int]:
    """It changes when another window has written, or a version has been recognised: there may then be other marks."""
    with store.database.transaction() as database:
        pages = count_pages(database)
    return pages, store.database.others_changes()
