"""Finding by playing: when another score may be put on the stand, and getting it ready."""

from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...follower.position import Position, warm_up
from ...follower.search.grip import Grip
from ...follower.search.index import Index
from ...follower.search.match import Match
from ...follower.search.search import Attempt, LibrarySearch, Pauses, warm_up_search
from ...models.performance import Note
from ...models.sheet import Sheet
from ...offline.finding.indexing import index_of
from ...offline.scores.opening import open_document
from ...offline.scores.pages.document import Document
from ...offline.scores.reading import cached_sheet
from ..library.upkeep.labour import Lane
from .host import Host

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


class Searched(NamedTuple):
    """What one more note has brought."""

    match: Match | None
    other_shifts: Attempt | None


class Searching(NamedTuple):
    note: Note
    result: Future[Searched]


class Opening(NamedTuple):
    found: Future[Found | None]
    played_meanwhile: list[Note]


class Finding:
    """It has no clock or thread. The host indexes, searches and opens, so no size of library delays the cursor.

    A score that is open gives way only after a pause, when its follower has lost the player and another is certain.
    """

    def __init__(self, host: Host) -> None:
        self._host = host
        self._paths: dict[str, tuple[Path, ...]] = {}
        self._index = Index({})
        self._stale = False  # the scores have changed since the newest index was begun
        self._indexing: Future[Index] | None = None
        self._pauses = Pauses()
        self._search: LibrarySearch | None = None  # only Lane.SEARCH uses it. None while resting
        self._searching: deque[Searching] = deque()
        self._openings: dict[Lane, Opening] = {}
        self._open_key: str | None = None
        self._grip = Grip()
        self._last_found = ""
        self._last_time = 0.0
        self._barred_until: dict[str, float] = {}

    @property
    def busy(self) -> bool:
        return self._stale or self._indexing is not None or bool(self._searching or self._openings)

    def set_scores(self, scores: Sequence[Findable]) -> None:
        """All that have been read, the last used first."""
        self._paths = dict(scores)
        if self._search:
            self._search.preferred = list(self._paths)
        self._stale = True

    def hear(self, note: Note, open_key: str | None, position: Position | None) -> None:
        """`position` is the open score's, after this note. It is None if there is no score, or that is unread."""
        self._last_time = note.time
        self._open_key = open_key
        if self._pauses.notes_before(note) == 0:
            self._grip.pause()
            self._search = self._search or LibrarySearch(self._index, list(self._paths))
        if self._search is None:
            return
        if position:
            self._grip.update(note, position)
        if self._grip.firm or (open_key and not position):
            self.rest()
            return

        for opening in self._openings.values():
            opening.played_meanwhile.append(note)
        if self._index.keys:
            work = partial(_searched, self._search, self._index, note, open_key)
            self._searching.append(Searching(note, self._host.submit(work, Lane.SEARCH)))

    def rest(self) -> None:
        """Drop what has been heard and any find under way. Nothing is found until the next pause."""
        self._search = None
        self._grip = Grip()
        self._searching.clear()
        self._openings.clear()

    def take_back(self) -> None:
        """The player does not want the score that was last found, and may well play the same again."""
        self._barred_until[self._last_found] = self._last_time + BARRED_SECONDS

    def tick(self) -> Found | None:
        """Take up finished work. Raises what it raised."""
        self._keep_index()
        try:
            while self._searching and self._searching[0].result.done():
                self._take_up(self._searching.popleft().result.result())
            return self._finished_opening()
        except Exception:
            self.rest()  # or every note would raise it again
            raise

    def _take_up(self, searched: Searched) -> None:
        match, other_shifts = searched
        if match and match.key == self._open_key:
            self.rest()
        elif match:
            self._open(lambda: match, Lane.ASKED)
        elif other_shifts:
            self._open(other_shifts, Lane.INDEX)

    def _open(self, attempt: Attempt, lane: Lane) -> None:
        if self._grip.holds or lane in self._openings:
            return
        shut_out = {self._open_key, *(key for key, end in self._barred_until.items() if self._last_time < end)}
        found = self._host.submit(partial(_opened, attempt, self._paths, shut_out), lane)
        self._openings[lane] = Opening(found, [searching.note for searching in self._searching])

    def _finished_opening(self) -> Found | None:
        for lane, opening in list(self._openings.items()):
            if not opening.found.done():
                continue
            del self._openings[lane]
            if (found := opening.found.result()) and not self._grip.holds:
                self.rest()
                self._last_found = found.document.content_key
                return found._replace(notes=(*found.notes, *opening.played_meanwhile))
        return None

    def _keep_index(self) -> None:
        if self._stale and not self._indexing:
            self._stale = False
            self._indexing = self._host.submit(partial(_ready_index, list(self._paths), self._index), Lane.INDEX)
        if self._indexing and self._indexing.done():
            indexing, self._indexing = self._indexing, None
            self._index = indexing.result()


def _ready_index(keys: list[str], earlier: Index) -> Index:
    index = index_of(keys, earlier)
    if index.keys and not earlier.keys:
        warm_up_search()
        warm_up()
    return index


def _searched(search: LibrarySearch, index: Index, note: Note, open_key: str | None) -> Searched:
    search.use(index)
    return Searched(search.hear(note, open_key), search.other_shifts(open_key))


def _opened(attempt: Attempt, paths: Mapping[str, tuple[Path, ...]], shut_out: set[str | None]) -> Found | None:
    """None unless there is a match, and the score's own follower bears it out."""
    match = attempt()
    if match is None or match.key in shut_out or match.key not in paths:
        return None
    sheet = cached_sheet(match.key)
    if sheet is None or match.follower(sheet) is None:
        return None
    document = open_document(paths[match.key])
    if document.content_key != match.key:  # the library has yet to notice
        return None
    return Found(document, paths[match.key], sheet, match.column, match.notes)
