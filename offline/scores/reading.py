"""From a score file to its Sheet, through the cache."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...models.detector.symbols import WEIGHTS
from ...models.errors import LeafturnError
from ...models.sheet import Sheet
from .cache import ScoreCache, content_key
from .opening import ScorePaths, checked_files, open_document
from .pages.document import Document
from .pages.facsimile import Facsimile
from .versions import sheet_version

if TYPE_CHECKING:
    from ..omr.leaf import Leaf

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


def _read(document: Document, device: str | None, weights: Path, progress: Progress | None) -> Sheet:
    if isinstance(document, Facsimile):
        sheet = _read_scanned(document, device, weights, progress)
    else:
        sheet = document.as_stated(_assembled(document, document.known_leaves()))
    if not len(sheet.columns):
        raise LeafturnError(f"{document.name}: no music was found. Check that its staves are level and in focus.")
    return sheet


def _read_scanned(document: Facsimile, device: str | None, weights: Path, progress: Progress | None) -> Sheet:
    # OpenCV and SciPy are slow to load, and a cached Sheet needs neither.
    from .scans import postures_of, scanned_pages, unread_leaves

    scans = scanned_pages(document, device, weights, progress)
    postures = postures_of(document, scans)
    document.settle(postures)
    sheet = _assembled(document, [scan.leaves_in(posture) for scan, posture in zip(scans, postures)])
    damage = next((scan.damage for scan in scans if scan.damage), "")
    if damage and not len(sheet.columns):
        raise LeafturnError(damage)
    sheet.leaves["turns"], sheet.leaves["negative"] = np.array(postures)[sheet.leaves["page"]].T
    sheet.leaves["unread"] = unread_leaves(sheet, scans)
    return sheet


def _assembled(document: Document, pages: "list[list[Leaf]]") -> Sheet:
    from ..omr.interpretation.assemble import assemble

    every = range(len(document))
    return assemble(pages, [document.aspect(page) for page in every], [document.words(page) for page in every])
