"""Scanned pages, through the cache, and which way up each of them is.

A page is filed under its own pixels, so annotating a score, reordering it or saving it again reads no page twice. What
the detector saw is kept apart from what rules made of it.
"""

from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np

from ...models.sheet import Sheet
from ..omr.detection.scanning import Memory, scan_pages
from ..omr.detection.trial import Detections, Scan
from ..omr.leaf import Leaf
from .cache import ScoreCache, Tables
from .pages.document import AS_FILED, Posture
from .pages.facsimile import Facsimile
from .versions import detection_version, rendering_version, systems_version

LEAF_FIELDS = [field.name for field in fields(Leaf)]


def scanned_pages(
    document: Facsimile, device: str | None, weights: Path, progress: Callable[[int, int], object] | None
) -> list[Scan]:
    """Every page is stored as soon as it is done."""
    memory = CachedScans(weights)
    keys = ScoreCache("pages", document.content_key, rendering_version())
    named = {page: str(known["key"]) for page in range(len(document)) if (known := keys.load(f"page{page}"))}
    scans = {page: scan for page, key in named.items() if (scan := memory.scan(key))}
    unread = [page for page in range(len(document)) if page not in scans]
    if progress:
        progress(len(scans), len(document))
    for page, scan in zip(unread, scan_pages(document, unread, device, weights, memory), strict=True):
        if not scan.damage:
            memory.store(scan)
            keys.store(f"page{page}", {"key": np.array(scan.key)})
        scans[page] = scan
        if progress:
            progress(len(scans), len(document))
    return [scans[page] for page in range(len(document))]


def postures_of(document: Facsimile, scans: Sequence[Scan]) -> list[Posture]:
    """Each page's own. One that does not tell it goes with the nearest pages that do, if they agree."""
    told = np.flatnonzero([scan.posture is not None for scan in scans])
    postures = []
    for page, scan in enumerate(scans):
        first = max(min(int(told.searchsorted(page)) - 1, len(told) - 2), 0)
        neighbours = told[first : first + 2].tolist()  # one on either side, or two on the only side
        theirs = {scans[neighbour].posture for neighbour in neighbours}
        agreed = theirs.pop() if len(theirs) == 1 else None
        if scan.posture is not None or agreed is None or agreed == AS_FILED or scan.damage:
            postures.append(scan.posture or AS_FILED)
        elif agreed in scan.readings:
            postures.append(agreed)
        else:
            turns = agreed.turns if _lies_alike(document, page, scan, neighbours[0]) else 0
            postures.append(Posture(turns, agreed.negative and scan.light_print))
    return postures


def _lies_alike(document: Facsimile, page: int, scan: Scan, neighbour: int) -> bool:
    """A page that was put among the scans has another shape, or staves or text that can be read as they are."""
    same_shape = (document.filed_aspect(page) > 1) == (document.filed_aspect(neighbour) > 1)
    has_staves = any(len(leaf.staves) for leaf in scan.leaves_in(AS_FILED))
    return same_shape and not has_staves and not document.words_in(page, AS_FILED)


def unread_leaves(sheet: Sheet, scans: Sequence[Scan]) -> np.ndarray:
    """Which leaves seem to hold music that the Sheet lacks: all of their page's, or several lines."""
    pages = sheet.leaves["page"]
    has_notes = np.isin(pages, sheet.strips["page"][sheet.columns["strip"]])
    unread = np.array([scan.like_music or bool(scan.damage) for scan in scans])[pages] & ~has_notes
    for page, scan in enumerate(scans):
        unread[pages.searchsorted(page) + np.flatnonzero(scan.missed)] = True
    return unread


class CachedScans(Memory):
    def __init__(self, weights: Path) -> None:
        self._detection_version = detection_version(weights)
        self._systems_version = systems_version(weights)

    def scan(self, key: str) -> Scan | None:
        tables = ScoreCache("leaves", key, self._systems_version).load("page")
        if tables is None:
            return None
        is_told, light_print, like_music, *missed = tables["glance"].tolist()
        scan = Scan(key, light_print=light_print, like_music=like_music, missed=missed)
        for posture, half in sorted({_half_named(name) for name in tables.keys() - {"glance"}}):
            leaf = Leaf(**{name: tables[_name(posture, half, name)] for name in LEAF_FIELDS})
            scan.readings.setdefault(posture, []).append(leaf)
        if is_told:
            (scan.posture,) = scan.readings
        return scan

    def detections(self, key: str) -> Detections:
        tables = ScoreCache("detections", key, self._detection_version).load("page") or {}
        return {_half_named(name): symbols for name, symbols in tables.items()}

    def store(self, scan: Scan) -> None:
        """It takes the detections out of the scan, because a thick book's would fill the memory."""
        if scan.detections:
            detections = {_name(*half, "symbols"): symbols for half, symbols in scan.detections.items()}
            ScoreCache("detections", scan.key, self._detection_version).store("page", detections)
            scan.detections = {}
        glance = [scan.posture is not None, scan.light_print, scan.like_music, *scan.missed]
        tables: Tables = {"glance": np.array(glance)}
        for posture, leaves in scan.readings.items():
            for half, leaf in enumerate(leaves):
                tables |= {_name(posture, half, name): getattr(leaf, name) for name in LEAF_FIELDS}
        ScoreCache("leaves", scan.key, self._systems_version).store("page", tables)


def _name(posture: Posture, half: int, table: str) -> str:
    return f"{posture.turns}-{posture.negative:d}-{half}-{table}"


def _half_named(name: str) -> tuple[Posture, int]:
    turns, negative, half = map(int, name.split("-")[:3])
    return Posture(turns, bool(negative)), half
