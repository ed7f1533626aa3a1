"""The process that reads an opened score. This module is quick to import, so that it can start before all else."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ...models.errors import LeafturnError
from .worker import Worker

if TYPE_CHECKING:
    from ...models.sheet import Sheet
    from ...offline.scores.excerpts import Report

_started: list[Worker] = []  # and not yet taken


@contextmanager
def head_start(score: Sequence[Path]) -> Iterator[None]:
    """If the score is unread, have a reader load its libraries, which take longer than the window does to open."""
    with closing(Worker()) as worker:
        _started.append(worker)
        threading.Thread(target=_load_apart, args=(worker, score), daemon=True).start()
        try:
            yield
        finally:
            _started.clear()


def take_reader() -> Worker:
    """For `read`. Whoever takes it closes it."""
    return _started.pop() if _started else Worker()


def _load_apart(worker: Worker, score: Sequence[Path]) -> None:
    with suppress(LeafturnError):  # opening the score says what is wrong with it
        worker.call(_load_if_unread, score)


# In the other process


def _load_if_unread(score: Sequence[Path]) -> None:
    from ...offline.files.kinds import SYMBOLIC
    from ...offline.scores.cache import content_key
    from ...offline.scores.opening import checked_files
    from ...offline.scores.reading import is_read

    files = checked_files(score)
    if files[0].suffix.lower() not in SYMBOLIC and not is_read(content_key(files)):
        import_module("...offline.scores.scans", __package__)
        threading.Thread(target=import_module, args=("torch",), daemon=True).start()


def read(files: list[Path], password: str | None, key: str, device: str | None, progress: "Report") -> "Sheet":
    from ...offline.scores.excerpts import read_shown_first
    from ...offline.scores.opening import open_document

    document = open_document(files, password=password)
    if document.content_key != key:
        raise LeafturnError("The file has changed. Open it again.")
    return read_shown_first(document, device, progress)
