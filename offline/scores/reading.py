"""From a score file to its Sheet, through the cache."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path

import numpy as np

from ...models.detector.symbols import WEIGHTS
from ...models.errors import LeafturnError
from ...models.sheet import Sheet
from .cache import ScoreCache, content_key
from .opening import ScorePaths, checked_files, open_document
from .pages.document import Document
from .pages.facsimile import Facsimile
from .versions import sheet_version

Progress = Callable[[int, int], object]  # pages read, and pages in all


def read_sheet(
    score: ScorePaths | Document,
    *,
    password: str | None = None,
    device: str | None = None,
    weights: Path = WEIGHTS,
    progress: Progress | None = None,
) -> Sheet:
    """Read a score by optical music recognition (OMR), or fetch its Sheet from the cache.

    A score that has been read is not opened again. A reading that was interrupted goes on where it was, and a
    file that was saved again costs only its new pages. Pages that lie sideways, upside down or light on dark are put
    right, and places are fractions of the upright page. Those that could not be read are marked in `leaves["unread"]`.

    Args:
        score: What `open_document` takes, or returns.
        password: For a locked PDF.
        device: A torch device's name. By default CUDA or MPS is used where there is one.
        weights: The detector's weights.
        progress: Called with the pages read and the pages in all.

    Returns:
        The score's lines, bars, noteheads and jumps.

    Raises:
        LeafturnError: The score cannot be opened, or no music is found in it.
    """
    if isinstance(score, Document):
        document = score
    elif sheet := cached_sheet(content_key(checked_files(score)), weights=weights):
        return sheet
    else:
        document = open_document(score, password=password)
    if sheet := recalled_sheet(document, weights):
        return sheet

    if isinstance(document, Facsimile):
        return keep_sheet(document, _read_scanned(document, device, weights, progress), weights)
    return keep_sheet(document, _read_engraved(document), weights)


def keep_sheet(document: Document, sheet: Sheet, weights: Path = WEIGHTS) -> Sheet:
    """Put a whole reading in the cache, and return it. Raises LeafturnError if it has no music."""
    if not len(sheet.columns):
        raise LeafturnError(f"{document.name}: no music was found. Check that its staves are level and in focus.")
    tables = vars(sheet) | {"locked": np.array(document.password is not None)}
    _sheet_cache(document.content_key, weights).store("sheet", tables)
    return sheet


def cached_sheet(key: str, *, unlocked: bool = False, weights: Path = WEIGHTS) -> Sheet | None:
    """The Sheet of the score with this content key, if it has been read.

    That of a locked PDF is given only to a caller who has `unlocked` the file.
    """
    tables = _sheet_cache(key, weights).load("sheet") or {}
    if tables.pop("locked", False) and not unlocked:
        return None
    return Sheet(**tables) if tables.keys() == {field.name for field in fields(Sheet)} else None


def recalled_sheet(document: Document, weights: Path = WEIGHTS) -> Sheet | None:
    """The Sheet of an open score, if it has been read. Its pages are then put right."""
    if sheet := cached_sheet(document.content_key, unlocked=True, weights=weights):
        document.put_right(sheet)
    return sheet


def is_read(key: str) -> bool:
    """Whether the cache has a Sheet for this content key, without loading it."""
    return _sheet_cache(key, WEIGHTS).holds("sheet")


def _sheet_cache(key: str, weights: Path) -> ScoreCache:
    return ScoreCache("sheets", key, sheet_version(weights))


def _read_scanned(document: Facsimile, device: str | None, weights: Path, progress: Progress | None) -> Sheet:
    from .scans import ScannedPages  # OpenCV and SciPy are slow to load, and a cached Sheet needs neither

    pages = ScannedPages(document, weights)
    for done in pages.scan(device):
        if progress:
            progress(done, len(document))
    return pages.whole()


def _read_engraved(document: Document) -> Sheet:
    from ..omr.interpretation.assemble import assemble

    every = range(len(document))
    aspects = [document.aspect(page) for page in every]
    return document.as_stated(assemble(document.known_leaves(), aspects, [document.words(page) for page in every]))
