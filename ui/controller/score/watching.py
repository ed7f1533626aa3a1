"""The slow work on an open score's file: recognising it, and noticing that another program has saved it."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from ....models.errors import LeafturnError
from ....models.sheet import Sheet
from ....offline.scores.opening import open_document, score_files
from ....offline.scores.pages.document import Document
from ...library.upkeep.folders import stamp_of
from ...library.upkeep.labour import Lane
from ...library.upkeep.study import study_of, study_open_score
from ..session import Session

LOOK_SECONDS = 1.0


def recognise(session: Session, document: Document, sheet: Sheet | None) -> Future[None]:
    """Once the reading has ended. The score's marks, place and takes are then those of all its versions."""
    host = session.host
    key = document.content_key

    def work() -> None:
        try:
            study = host.apart(Lane.SCORE, study_open_score, document.files, document.password, key, sheet)
        finally:
            host.release(Lane.SCORE)
        session.store.recognise(key, study or study_of(document, sheet))

    return host.submit(work, Lane.SCORE)


def recognise_at_last(session: Session, document: Document, sheet: Sheet | None) -> None:
    """For a score that is closed too soon. Its file may change before it is next seen, and its marks must follow."""

    def work() -> None:
        if not session.store.is_recognised(document.content_key):
            session.store.recognise(document.content_key, study_of(document, sheet))

    session.host.submit(work, Lane.SCORE)


class Watch:
    """A file that is gone, or is still being written, leaves the pages that were opened on the stand."""

    def __init__(self, session: Session, document: Document, paths: Sequence[Path]) -> None:
        self._session = session
        self._document = document
        self._paths = paths
        self._tried: str | None = None  # the stamp at the last look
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
        stamp = stamp_of(self._paths)
        if stamp is None or stamp == self._tried:
            return None
        self._tried = stamp
        with suppress(LeafturnError, OSError):
            if self._document.changed() or len(score_files(self._paths)) != len(self._document.files):
                document = open_document(self._paths, password=self._document.password)
                if document.content_key != self._document.content_key:
                    return document
        return None
