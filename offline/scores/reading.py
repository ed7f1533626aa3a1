"""From a score file to its Sheet, through the cache."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from ...models.detector.symbols import WEIGHTS
from ...models.errors import LeafturnError
from ...models.sheet import Sheet
from .cache import ScoreCache, Tables
from .opening import ScorePaths, open_document
from .pages.document import Document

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
    """Read a score, or fetch its reading from the cache. A reading that was interrupted goes on where it was.

    `device` is a torch device's name; by default CUDA or MPS is used where there is one.
    """
    document = score if isinstance(score, Document) else open_document(score, password=password)
    if sheet := cached_sheet(document, weights):
        return sheet
    from ..omr.interpretation.assemble import assemble  # OpenCV and SciPy are not needed for a cached sheet

    cache = ScoreCache(document.content_key, weights)
    pages = document.known_leaves() or _scan(document, cache, device, weights, progress)
    sheet = assemble(pages, [document.aspect(page) for page in range(len(document))])
    if not len(sheet.columns):
        raise LeafturnError(
            f"{document.name}: no music was found. Check that it shows printed staves, upright and in focus."
        )
    cache.store("sheet", vars(sheet))
    cache.tidy("page*")
    return sheet


def cached_sheet(document: Document, weights: Path = WEIGHTS) -> Sheet | None:
    tables = ScoreCache(document.content_key, weights).load("sheet") or {}
    return Sheet(**tables) if tables.keys() == {field.name for field in fields(Sheet)} else None


def _scan(
    document: Document, cache: ScoreCache, device: str | None, weights: Path, progress: Progress | None
) -> "list[list[Leaf]]":
    from ..omr.detection.scanning import scan_pages
    from ..omr.leaf import Leaf

    def leaves(tables: Tables) -> list[Leaf]:
        names = [field.name for field in fields(Leaf)]
        return [Leaf(*(tables[f"{name}{half}"] for name in names)) for half in range(len(tables) // len(names))]

    pages = [leaves(cache.load(f"page{page}") or {}) for page in range(len(document))]
    unread = [page for page, found in enumerate(pages) if not found]
    report = progress or (lambda done, total: None)
    report(len(pages) - len(unread), len(pages))
    for done, (found, page) in enumerate(zip(scan_pages(document, unread, device, weights), unread), 1):
        pages[page] = found
        tables = {f"{name}{half}": value for half, leaf in enumerate(found) for name, value in vars(leaf).items()}
        cache.store(f"page{page}", tables)
        report(len(pages) - len(unread) + done, len(pages))
    return pages
