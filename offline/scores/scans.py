"""The leaves of scanned pages, through the cache. What the detector saw is kept apart from what rules made of it."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path

from ..omr.detection import scanning
from ..omr.detection.scanning import Detections
from ..omr.leaf import Leaf
from .cache import ScoreCache, Tables
from .pages.document import Document
from .versions import detection_version, systems_version

LEAF_FIELDS = [field.name for field in fields(Leaf)]


def scanned_leaves(
    document: Document, device: str | None, weights: Path, progress: Callable[[int, int], object] | None
) -> list[list[Leaf]]:
    """Each page's leaves. Every page is stored as soon as it is done."""
    detection_cache = ScoreCache("detections", document.content_key, detection_version(weights))
    leaf_cache = ScoreCache("leaves", document.content_key, systems_version(weights))

    def detected(page: int) -> Detections:
        return {int(half): symbols for half, symbols in (detection_cache.load(f"page{page}") or {}).items()}

    pages = [_leaves_in(leaf_cache.load(f"page{page}") or {}) for page in range(len(document))]
    unread = [page for page, leaves in enumerate(pages) if not leaves]
    done = len(pages) - len(unread)
    if progress:
        progress(done, len(pages))
    for scan in scanning.scan_pages(document, unread, device, weights, detected):
        detection_cache.store(f"page{scan.page}", {str(half): symbols for half, symbols in scan.detections.items()})
        leaf_cache.store(f"page{scan.page}", _tables_of(scan.leaves))
        pages[scan.page] = scan.leaves
        done += 1
        if progress:
            progress(done, len(pages))
    return pages


def _tables_of(leaves: list[Leaf]) -> Tables:
    return {f"{name}{half}": getattr(leaf, name) for half, leaf in enumerate(leaves) for name in LEAF_FIELDS}


def _leaves_in(tables: Tables) -> list[Leaf]:
    halves = range(len(tables) // len(LEAF_FIELDS))
    return [Leaf(**{name: tables[f"{name}{half}"] for name in LEAF_FIELDS}) for half in halves]
