"""Reading a setlist's unread scores in the order in which their music is needed."""

from collections.abc import Mapping, Sequence

from ....offline.scores.pages.document import Document
from ..host import Host, Reading
from .programme import OpenItem

Shown = Mapping[OpenItem, Sequence[int]]  # the items on the screens, the present one first, each with its own pages


class Readings:
    """One score at a time, since each takes all the cores and much memory.

    A reading is broken off once another item needs one more, so a few pages of a thick book hold nothing up. The pages
    that it has read stay in the cache. When no item lacks any music ahead, each score is read to its end.
    """

    def __init__(self, host: Host, items: Sequence[OpenItem]) -> None:
        self._host = host
        self._items = items
        self._document: Document | None = None
        self._reading: Reading | None = None  # of that

    @property
    def progress(self) -> str:
        return self._reading.progress if self._reading else ""

    @property
    def unfinished(self) -> set[Document]:
        return {item.document for item in self._items if not item.final}

    def tick(self, shown: Shown) -> bool:
        """Give the items what has been read. Returns whether any has changed."""
        changed = self._finish()
        while unfinished := self.unfinished:
            item, pages = self._neediest(shown) or (None, ())
            reading = self._read(item.document if item else self._soonest_done(unfinished))
            reading.shown = pages
            if not self._finish():
                taken = bool(item and reading.excerpt and item.offer(reading.excerpt, min(pages)))
                return taken or changed
            changed = True
        return changed

    def close(self) -> None:
        if self._reading:
            self._reading.close()
        self._document = self._reading = None

    def _neediest(self, shown: Shown) -> tuple[OpenItem, Sequence[int]] | None:
        """The first that lacks music ahead of the player, and the pages round which to read it."""
        present = self._items.index(next(iter(shown)))
        for item in (*shown, *self._items[present:]):
            pages = shown.get(item) or [item.first_page]
            if item.lacks(min(pages)):
                return item, pages
        return None

    def _soonest_done(self, documents: set[Document]) -> Document:
        in_order = (item.document for item in self._items if item.document in documents)
        return min(in_order, key=lambda document: (document is not self._document, len(document)))

    def _read(self, document: Document) -> Reading:
        if self._reading is None or document is not self._document:
            self.close()
            self._document, self._reading = document, self._host.read(document)
        return self._reading

    def _finish(self) -> bool:
        """Whether the reading has just ended."""
        if self._reading is None or not self._reading.ended:
            return False
        for item in self._items:
            if item.document is self._document:
                item.finish(self._reading.sheet)
        self.close()
        return True
