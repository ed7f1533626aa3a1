"""Reading the score that the user has opened, while its pages are shown."""

import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ...follower.position import warm_up
from ...models.errors import LeafturnError, describe
from ...models.sheet import Sheet
from ...offline.scores.opening import open_document
from ...offline.scores.pages.document import Document
from ...offline.scores.reading import Progress, read_sheet, recalled_sheet
from ..controller.host import Reading
from .worker import Worker

GETTING_READY = "Getting ready"


class BackgroundReading(Reading):
    """It puts the document's pages right, and calls `wake` from another thread, when it has ended."""

    def __init__(self, document: Document, device: str | None, wake: Callable[[], object]) -> None:
        super().__init__()
        self.cached = recalled_sheet(document)
        self._worker = Worker()
        threading.Thread(target=self._run, args=(document, device, wake), daemon=True).start()

    def close(self) -> None:
        """The pages read so far stay in the cache."""
        self._worker.close()

    def _run(self, document: Document, device: str | None, wake: Callable[[], object]) -> None:
        try:
            sheet = self.cached or self._read_apart(document, device)
            self.progress = GETTING_READY
            warm_up()
            document.put_right(sheet)
            self.sheet = sheet
        except Exception as error:  # a thread has nobody to raise to
            self.failure = describe(error).removeprefix(document.name + ": ")
        wake()

    def _read_apart(self, document: Document, device: str | None) -> Sheet:
        with closing(self._worker) as worker:
            score = (document.files, document.password, document.content_key)
            return worker.call(_read, *score, device, progress=self._report)

    def _report(self, done: int, total: int) -> None:
        self.progress = f"Reading page {done + 1} of {total}" if done < total else GETTING_READY


def _read(files: list[Path], password: str | None, key: str, device: str | None, progress: Progress) -> Sheet:
    """In the other process."""
    document = open_document(files, password=password)
    if document.content_key != key:
        raise LeafturnError("The file has changed. Open it again.")
    sheet = read_sheet(document, device=device, progress=progress)
    warm_up()
    return sheet
