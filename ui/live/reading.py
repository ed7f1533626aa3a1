"""Reading a score in a process of its own.

The window then never waits for Python's lock, gets back all the detector's memory, and can close at once.
"""

import os
import pickle
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen

from ...follower.position import warm_up
from ...models.errors import LeafturnError, describe
from ...models.sheet import Sheet
from ...offline.scores.opening import open_document
from ...offline.scores.pages.document import Document
from ...offline.scores.reading import cached_sheet, read_sheet
from ..controller.host import Reading

GETTING_READY = "Getting ready"


class BackgroundReading(Reading):
    """It calls `wake` from another thread when it has ended."""

    def __init__(self, document: Document, device: str | None, wake: Callable[[], object]) -> None:
        super().__init__()
        self.cached = cached_sheet(document.content_key, unlocked=True)
        self._closed = False
        self._lock = threading.Lock()
        self._process: Popen | None = None
        threading.Thread(target=self._run, args=(document, device, wake), daemon=True).start()

    def close(self) -> None:
        """The pages read so far stay in the cache."""
        with self._lock:
            self._closed = True
            if self._process:
                self._process.kill()

    def _run(self, document: Document, device: str | None, wake: Callable[[], object]) -> None:
        try:
            sheet = self.cached or self._read_apart(document, device)
            self.progress = GETTING_READY
            warm_up()
            self.sheet = sheet
        except Exception as error:  # a thread has nobody to raise to
            self.failure = describe(error).removeprefix(document.name + ": ")
        wake()

    def _read_apart(self, document: Document, device: str | None) -> Sheet:
        with self._lock:
            if self._closed:
                raise LeafturnError("The score was closed.")
            # -P keeps the current folder, which may hold anything, off the import path.
            command = [sys.executable, "-P", "-m", __name__]
            process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
            self._process = process
        assert process.stdin and process.stdout
        with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), process:
            process.stdin.write(pickle.dumps((document.files, document.password, document.content_key, device)))
            process.stdin.close()
            while isinstance(answer := pickle.load(process.stdout), str):
                self.progress = answer
            if isinstance(answer, Sheet):
                return answer
            raise answer
        raise LeafturnError("The reading was killed, perhaps for lack of memory. Open the score again to go on.")


def _serve() -> None:
    """The other process: it answers with lines of progress, and then a Sheet or an error."""
    warnings.filterwarnings("ignore", module=r"PIL\.")
    files, password, content_key, device = pickle.load(sys.stdin.buffer)
    with os.fdopen(os.dup(1), "wb") as pipe:
        os.dup2(2, 1)  # whatever a library prints must stay out of the answers

        def answer(content: object) -> None:
            pickle.dump(content, pipe)
            pipe.flush()

        def report(done: int, total: int) -> None:
            answer(f"Reading page {done + 1} of {total}" if done < total else GETTING_READY)

        try:
            document = open_document(files, password=password)
            if document.content_key != content_key:
                raise LeafturnError("The file has changed. Open it again.")
            sheet = read_sheet(document, device=device, progress=report)
            warm_up()
            answer(sheet)
        except Exception as error:
            answer(LeafturnError(describe(error)))


if __name__ == "__main__":
    _serve()
