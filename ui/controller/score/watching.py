"""The slow work on an open score's file: recognising it, and noticing that another program has saved it."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from ....models.errors import LeafturnError
from ....offline.scores.opening import open_document
from ....offline.scores.pages.document import Document
from ...library.upkeep.folders import stamp_of
from ...library.upkeep.labour import Lane
from ...library.upkeep.study import study_open_score
from ..host import Reading
from ..session import Session

LOOK_SECONDS = 1.0


def recognise(session: Session, document: Document, reading: Reading) -> Future[None]:
    """Once the reading has ended. The score's marks, place and takes are then those of all its versions."""
    host = session.host
    key = document.content_key

    def work() -> None:
        try:
            arguments = (document.files, document.password, key, reading.sheet, reading.failure)
            if study := host.apart(Lane.SCORE, study_open_score, *arguments):
                session.store.recognise(key, study)
        finally:
            host.release(Lane.SCORE)

    return host.submit(work, Lane.SCORE)


class Watch:
    """A file that is gone, or is still being written, leaves the pages that were opened on the stand."""

    def __init__(self, session: Session, document: Document, paths: Sequence[Path]) -> None:
        self._session = session
        self._document = document
        self._paths = paths
        self._tried: str | None = None  # the stamp at which it was last opened again
        self._look: Future[Document | None] | None = None
        self._next_look = session.now + LOOK_SECONDS

    def new_document(self) -> Document | None:
        """The file's new content, once it has some. It waits for a pause, so that no phrase is cut short."""
        session = self._session
        if session.playing:
            return None
        if self._look is None and session.now >= self._next_look:
            self._next_look = session.now + LOOK_SECONDS
            self._look = session.host.submit(self._opened_again, Lane.SCORE)
        if self._look is None or not self._look.done():
            return None
        look, self._look = self._look, None
        return look.result()

    def _opened_again(self) -> Document | None:
        if not self._document.changed() or (stamp := stamp_of(self._paths)) == self._tried:
            return None
        self._tried = stamp
        with suppress(LeafturnError, OSError):
            document = open_document(self._paths, password=self._document.password)
            if document.content_key != self._document.content_key:
                return document
        return None
