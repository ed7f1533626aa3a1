"""A whole library, read before a command goes on. The window does the same in the background."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ..models.errors import LeafturnError, describe, printable
from ..offline.scores.opening import open_document
from ..offline.scores.reading import is_read, read_sheet
from .library.catalogue import Entry
from .library.library import Library
from .library.store import Store, TransientStore
from .library.upkeep.chores import Chores
from .library.upkeep.folders import scores_in
from .library.upkeep.labour import Labour
from .library.upkeep.study import Study


def require_scores(folder: Path) -> list[Path]:
    """Those in a folder that was named as a library."""
    if not folder.is_dir():
        cause = " is no folder" if folder.exists() else ": no such folder"
        raise LeafturnError(f"{folder}{cause}. A library is a folder of scores.")
    if scores := scores_in(folder):
        return scores
    raise LeafturnError(f"{folder} holds no scores. Name a folder with PDFs, pictures, MusicXML, MEI or kern in it.")


def read_folder(folder: Path, store: TransientStore, device: str | None) -> list[Entry]:
    """Make it the store's library. Returns the scores that could be read, of which there is at least one."""
    require_scores(folder)
    Library(store, Labour()).add([folder])
    listed = _listed(store)
    readable = _readable(listed, device)
    if not readable:
        raise LeafturnError(f"None of the scores in {folder} could be read.")
    for entry in listed:  # no marks are to follow their pages, so those need not be studied
        store.recognise(entry.key, Study())
    return readable


def read_library(store: Store, device: str | None) -> list[Entry]:
    """The user's scores that can be read, the last used first."""
    if readable := _readable(_listed(store), device):
        return readable
    raise LeafturnError("Your library has no score to look in. Add some in the window, or give --library FOLDER.")


def _listed(store: Store) -> list[Entry]:
    """As the folders are now."""
    chores = Chores(store, Labour())
    chores.refresh()
    chores.tend(scan=True)
    while chores.to_inspect:
        chores.tend(scan=False)
    for problem in chores.catalogue.problems:
        _pass_over(problem.message)
    return [entry for entry in chores.catalogue.entries if entry.available]


def _readable(entries: Sequence[Entry], device: str | None) -> list[Entry]:
    if unread := [entry for entry in entries if not is_read(entry.key)]:
        _read(unread, device)
    return [entry for entry in entries if is_read(entry.key)]


def _read(entries: Sequence[Entry], device: str | None) -> None:
    from tqdm import tqdm  # slow to load, and a library that has been read has no use for it

    pages = sum(entry.pages for entry in entries)
    with tqdm(total=pages, desc="Reading", unit="page", disable=None, leave=False, delay=0.2) as bar:
        for entry in entries:
            before = bar.n
            try:
                document = open_document(entry.paths)
                read_sheet(document, device=device, progress=lambda done, _, n=before: bar.update(n + done - bar.n))
            except LeafturnError as error:
                bar.clear()
                _pass_over(describe(error))
            bar.update(before + entry.pages - bar.n)


def _pass_over(message: str) -> None:
    print(printable(f"leafturn: passed over: {message}"), file=sys.stderr)
