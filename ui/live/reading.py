"""Reading the score that the user has opened, while its pages are shown."""

import threading
from collections.abc import Callable, Collection
from contextlib import closing, suppress

from ...follower.position import warm_up, warm_up_all_but_step
from ...models.errors import LeafturnError, describe
from ...models.sheet import Sheet
from ...offline.scores.excerpts import Excerpt
from ...offline.scores.pages.document import Document
from ...offline.scores.reading import recalled_sheet
from ..controller.host import GETTING_READY, Reading
from . import reader
from .worker import Worker


class BackgroundReading(Reading):
    """It calls `wake` from another thread when it has something new. At its end it puts the document's pages right.

    The follower is compiled here while another process reads, because on the very first run each takes some seconds.
    """

    def __init__(self, document: Document, device: str | None, wake: Callable[[], object]) -> None:
        super().__init__()
        self.cached = recalled_sheet(document)
        self.progress = GETTING_READY if self.cached else self.progress
        self._wake = wake
        self._worker = reader.take_reader()
        self._helper = Worker()
        self._warming = threading.Thread(target=warm_up, daemon=True)
        self._warming.start()
        threading.Thread(target=self._run, args=(document, device), daemon=True).start()

    def close(self) -> None:
        """The pages read so far stay in the cache."""
        self._worker.close()
        self._helper.close()

    def _run(self, document: Document, device: str | None) -> None:
        try:
            with closing(self._worker):
                sheet = self.cached or self._read_apart(document, device)
            self._wait_for_follower()
            document.put_right(sheet)
            self.progress = ""
            self.sheet = sheet
        except Exception as error:  # a thread has nobody to raise to
            self.failure = describe(error).removeprefix(document.name + ": ")
        self._wake()

    def _read_apart(self, document: Document, device: str | None) -> Sheet:
        score = (document.files, document.password, document.content_key)
        return self._worker.call(reader.read, *score, device, progress=self._report)

    def _report(self, done: int, total: int, excerpt: Excerpt | None) -> Collection[int]:
        if excerpt:
            self._wait_for_follower()
            self.excerpt = excerpt
            self._wake()
        self.progress = f"Reading the pages: {done} of {total}"
        return self.shown

    def _wait_for_follower(self) -> None:
        """Loading it takes less than reading a page. If it is being compiled, the reader's core takes a share."""
        if self._warming.is_alive() and not self.cached:
            self.progress = GETTING_READY
            with suppress(LeafturnError), closing(self._helper) as helper:
                helper.call(warm_up_all_but_step)
        self._warming.join()
