"""Finding by playing: when another score may be put on the stand, and getting it ready."""

from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...follower.position import Position, warm_up
from ...follower.search.index import Index
from ...follower.search.search import Attempt, LibrarySearch, Pauses, warm_up_search
from ...models.performance import PLAYED, Note
from ...models.sheet import Sheet
from ...offline.finding.indexing import index_of
from ...offline.scores.opening import open_document
from ...offline.scores.pages.document import Document
from ...offline.scores.reading import cached_sheet
from ..library.upkeep.labour import Lane
from .host import Host

LOSING = 4.0  # nats of evidence. A follower that had much takes many more notes to say that it is unsure
LOSING_NOTES = 8  # within which they are lost
FOLLOWED_NOTES = 32  # in a row, after which the open score is taken to be the right one until the next pause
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


class Opening(NamedTuple):
    found: Future[Found | None]
    played_meanwhile: list[Note]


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
        self._evidence: deque[float] = deque(maxlen=LOSING_NOTES)  # that the open score's follower has lately had
        self._followed_notes = 0
        self._openings: dict[Lane, Opening] = {}
        self._last_found = ""
        self._last_time = 0.0
        self._barred_until: dict[str, float] = {}

    @property
    def busy(self) -> bool:
        return self._stale or self._indexing is not None or bool(self._openings)

    def set_scores(self, scores: Sequence[Findable]) -> None:
        """All that have been read, the last used first."""
        self._paths = dict(scores)
        self._search.preferred = list(self._paths)
        self._stale = True

    def hear(self, note: Note, open_key: str | None, position: Position | None) -> None:
        """`position` is the open score's, after this note. It is None if there is no score, or that is unread."""
        self._last_time = note.time
        if self._pauses.notes_before(note) == 0:
            self._resting = False
            self._followed_notes = 0
        if self._resting:
            return
        followed = position is not None and self._is_followed(note, position)
        if (open_key and not position) or self._followed_notes >= FOLLOWED_NOTES:
            self.rest()
            return

        for opening in self._openings.values():
            opening.played_meanwhile.append(note)
        match = self._search.hear(note, open_key)
        if match and match.key == open_key:
            self.rest()
        elif followed:
            self._openings.pop(Lane.INDEX, None)  # the open score's follower has found the shift first
        elif match:
            self._open(lambda: match, open_key, Lane.ASKED)
        elif attempt := self._search.other_shifts(open_key):
            self._open(attempt, open_key, Lane.INDEX)

    def rest(self) -> None:
        """Drop what has been heard and any find under way. Nothing is found until the next pause."""
        self._resting = True
        self._evidence.clear()
        self._openings.clear()
        self._search.forget()

    def take_back(self) -> None:
        """The player does not want the score that was last found, and may well play the same again."""
        self._barred_until[self._last_found] = self._last_time + BARRED_SECONDS

    def tick(self) -> Found | None:
        """Take up finished work. Raises what it raised."""
        self._keep_index()
        for lane, opening in list(self._openings.items()):
            if not opening.found.done():
                continue
            del self._openings[lane]
            if opening.found.exception():
                self.rest()  # or every note would raise it again
            if found := opening.found.result():
                self.rest()
                self._last_found = found.document.content_key
                return found._replace(notes=(*found.notes, *opening.played_meanwhile))
        return None

    def _is_followed(self, note: Note, position: Position) -> bool:
        followed = position.settled and position.evidence > max(self._evidence, default=0) - LOSING
        if note.certainty >= PLAYED:
            self._evidence.append(position.evidence)
            self._followed_notes = self._followed_notes + 1 if followed else 0
        return followed

    def _open(self, attempt: Attempt, open_key: str | None, lane: Lane) -> None:
        if lane not in self._openings:
            shut_out = {open_key, *(key for key, end in self._barred_until.items() if self._last_time < end)}
            self._openings[lane] = Opening(
                self._host.submit(partial(_opened, attempt, self._paths, shut_out), lane), []
            )

    def _keep_index(self) -> None:
        if self._stale and not self._indexing:
            self._stale = False
            self._indexing = self._host.submit(partial(_ready_index, list(self._paths), self._index), Lane.INDEX)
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
