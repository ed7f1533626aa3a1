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

    A score that has been read is not opened again. A reading that was interrupted goes on where it was.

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
    if sheet := cached_sheet(document.content_key, unlocked=True, weights=weights):
        return sheet

    sheet = _read(document, device, weights, progress)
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


def _sheet_cache(key: str, weights: Path) -> ScoreCache:
    return ScoreCache("sheets", key, sheet_version(weights))


def _read(document: Document, device: str | None, weights: Path, progress: Progress | None) -> Sheet:
    # OpenCV and SciPy are slow to load, and a cached Sheet needs neither.
    from ..omr.interpretation.assemble import assemble
    from .scans import scanned_leaves

    pages = document.known_leaves() or scanned_leaves(document, device, weights, progress)
    sheet = assemble(pages, [document.aspect(page) for page in range(len(document))])
    if not len(sheet.columns):
        raise LeafturnError(
            f"{document.name}: no music was found. Check that it shows printed staves, upright and in focus."
        )
    return sheet
