"""Finding by playing: when another score may be put on the stand, and getting it ready."""

import math
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...follower.position import Position, warm_up
from ...follower.search.index import Index
from ...follower.search.search import LibrarySearch, Match, Pauses, warm_up_search
from ...models.performance import Note
from ...models.sheet import Sheet
from ...offline.finding.indexing import index_of
from ...offline.scores.opening import open_document
from ...offline.scores.pages.document import Document
from ...offline.scores.reading import cached_sheet
from .host import Host

LOSING = 8.0  # nats of evidence. A follower that had much takes many more notes to say that it is unsure
BARRED_SECONDS = 300.0  # for which a score that the player sent away is not found again


class Findable(NamedTuple):
    key: str  # of its content
    paths: tuple[Path, ...]


class Found(NamedTuple):
    """A score that is ready to be shown. The `notes` have been played of it, from the `column` on."""

    document: Document
    paths: tuple[Path, ...]
    sheet: Sheet
    column: int
    notes: tuple[Note, ...]


class Finding:
    """It has no clock or thread. The host builds the index, and opens a score once the search has a match in it.

    A score that is open gives way only after a pause, when its follower has lost the player and another is certain.
    """

    def __init__(self, host: Host) -> None:
        self._host = host
        self._paths: dict[str, tuple[Path, ...]] = {}
        self._index = Index({})
        self._stale = False  # the scores have changed since the newest index was begun
        self._indexing: Future[Index] | None = None
        self._search = LibrarySearch(self._index)
        self._pauses = Pauses()
        self._resting = False  # until the next pause
        self._most_evidence = 0.0  # that the open score's follower has had since the search began
        self._opening: Future[Found | None] | None = None
        self._played_meanwhile: list[Note] = []
        self._last_found = ""
        self._last_time = 0.0
        self._barred_until: dict[str, float] = {}

    @property
    def busy(self) -> bool:
        return self._stale or self._indexing is not None or self._opening is not None

    def set_scores(self, scores: Sequence[Findable]) -> None:
        """All that there are, last used first. Those that are unread are tried again at the next call."""
        self._paths = dict(scores)
        self._search.preferred = list(self._paths)
        self._stale = True

    def hear(self, note: Note, open_key: str | None, position: Position | None) -> None:
        """`position` is the open score's, after this note. It is None if there is no score, or that is unread."""
        self._last_time = note.time
        if self._pauses.notes_before(note) == 0:
            self._resting = False
        if open_key and not position:
            self.rest()
        if self._resting:
            return
        if position:
            self._most_evidence = max(self._most_evidence, position.evidence)
        self._played_meanwhile.append(note)
        match = self._search.hear(note, open_key)
        if match and match.key == open_key:
            self.rest()
        elif match and not self._opening and self._may_open(match.key, position):
            self._opening = self._host.submit(partial(_opened, match, self._paths[match.key]))
            self._played_meanwhile.clear()
        elif not self._opening:
            self._played_meanwhile.clear()

    def rest(self) -> None:
        """Drop what has been heard and any find under way. Nothing is found until the next pause."""
        self._resting = True
        self._most_evidence = 0.0
        self._opening = None
        self._search.forget()

    def take_back(self) -> None:
        """The player does not want the score that was last found, and may well play the same again."""
        self._barred_until[self._last_found] = self._last_time + BARRED_SECONDS

    def tick(self) -> Found | None:
        """Take up finished work. Raises what it raised."""
        self._keep_index()
        opening = self._opening
        if opening is None or not opening.done():
            return None
        self._opening = None
        if not opening.exception() and opening.result() is None:
            return None
        self.rest()
        found = opening.result()
        assert found
        self._last_found = found.document.content_key
        return found._replace(notes=(*found.notes, *self._played_meanwhile))

    def _may_open(self, key: str, position: Position | None) -> bool:
        followed = position is not None and position.settled and position.evidence > self._most_evidence - LOSING
        barred = self._last_time < self._barred_until.get(key, -math.inf)
        return key in self._paths and not followed and not barred

    def _keep_index(self) -> None:
        if self._stale and not self._indexing:
            self._stale = False
            self._indexing = self._host.submit(partial(_ready_index, list(self._paths), self._index))
        if self._indexing and self._indexing.done():
            indexing, self._indexing = self._indexing, None
            self._index = indexing.result()
            self._search.use(self._index)


def _ready_index(keys: list[str], earlier: Index) -> Index:
    index = index_of(keys, earlier)
    if index.keys and not earlier.keys:
        warm_up_search()
        warm_up()
    return index


def _opened(match: Match, paths: tuple[Path, ...]) -> Found | None:
    """None unless the score's own follower bears the match out."""
    sheet = cached_sheet(match.key)
    if sheet is None or match.follower(sheet) is None:
        return None
    document = open_document(paths)
    if document.content_key != match.key:  # the library has yet to notice
        return None
    return Found(document, paths, sheet, match.column, match.notes)
