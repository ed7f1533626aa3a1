"""What the commands show in a terminal: the password prompt, the progress bar and their answers."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from getpass import getpass
from pathlib import Path

from ..models.errors import PasswordNeededError, printable
from ..models.sheet import Sheet
from ..offline.alignment.align import WrongPieceError
from ..offline.scores.omissions import omissions
from ..offline.scores.opening import open_document
from ..offline.scores.pages.document import Document
from ..offline.scores.reading import read_sheet, recalled_sheet
from .live.heap import share_one_heap


def open_score(paths: Sequence[Path]) -> Document:
    try:
        return open_document(paths)
    except PasswordNeededError as locked:
        if not sys.stdin or not sys.stdin.isatty():
            raise
        try:
            return open_document(paths, password=getpass(printable(f"Password for {paths[0].name}: ")))
        except EOFError:
            raise locked from None


def read_with_progress(document: Document, device: str | None) -> Sheet:
    """Whatever is left out is named, on standard error."""
    sheet = recalled_sheet(document) or _read(document, device)
    if left_out := omissions(document, sheet):
        print(printable(f"leafturn: {document.name}: {left_out}"), file=sys.stderr)
    return sheet


def _read(document: Document, device: str | None) -> Sheet:
    from tqdm import tqdm  # slow to load, and a prepared score has no use for it

    share_one_heap()
    with tqdm(total=len(document), desc="Reading", unit="page", disable=None, leave=False, delay=0.2) as bar:
        return read_sheet(document, device=device, progress=lambda done, _: bar.update(done - bar.n))


@contextmanager
def naming(performance: Path, score: str) -> Iterator[None]:
    """Say which two files did not fit."""
    try:
        yield
    except WrongPieceError as error:
        raise WrongPieceError(f"{performance} against {score}: {error}") from error


def tell(*lines: str) -> None:
    """Names come from files and devices, and must not steer the terminal."""
    print(*map(printable, lines), sep="\n")
