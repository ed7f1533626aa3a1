"""What is known of scanned pages, in the cache.

A page is filed under its own pixels, so annotating a score, reordering it or saving it again reads no page twice. What
the detector saw is kept apart from what rules made of it.
"""

from dataclasses import fields
from pathlib import Path

import numpy as np

from ..omr.detection.scanning import Memory
from ..omr.detection.trial import Detections, Scan
from ..omr.leaf import Leaf
from .cache import ScoreCache, Tables
from .pages.document import Posture
from .pages.facsimile import Facsimile
from .versions import detection_version, rendering_version, systems_version

LEAF_FIELDS = [field.name for field in fields(Leaf)]


class CachedScans(Memory):
    """One score's pages, by the key of each one's pixels."""

    def __init__(self, document: Facsimile, weights: Path) -> None:
        self._keys = ScoreCache("pages", document.content_key, rendering_version())
        self._detection_version = detection_version(weights)
        self._systems_version = systems_version(weights)
        self._recalled: set[int] = set()  # pages that need no storing
        self._detected: set[str] = set()  # the keys of those whose detections were stored just now

    def scan_of(self, page: int) -> Scan | None:
        scan = self.scan(self._key_of(page))
        if scan:
            self._recalled.add(page)
        return scan

    def knows(self, page: int) -> bool:
        return ScoreCache("leaves", self._key_of(page), self._systems_version).holds("page")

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

    def store(self, page: int, scan: Scan) -> None:
        """It takes the detections out of the scan, because a thick book's would fill the memory."""
        if scan.damage or page in self._recalled:
            return
        if scan.detections:
            self._detected.add(scan.key)
            detections = {_name(*half, "symbols"): symbols for half, symbols in scan.detections.items()}
            ScoreCache("detections", scan.key, self._detection_version).store("page", detections)
            scan.detections = {}
        glance = [scan.posture is not None, scan.light_print, scan.like_music, *scan.missed]
        tables: Tables = {"glance": np.array(glance)}
        for posture, leaves in scan.readings.items():
            for half, leaf in enumerate(leaves):
                tables |= {_name(posture, half, name): getattr(leaf, name) for name in LEAF_FIELDS}
        ScoreCache("leaves", scan.key, self._systems_version).store("page", tables)
        self._keys.store(f"page{page}", {"key": np.array(scan.key)})

    def forget_detected(self) -> set[str]:
        """Take back what has been stored of the detector's work. Returns the keys of those pages."""
        for key in self._detected:
            ScoreCache("leaves", key, self._systems_version).remove("page")
            ScoreCache("detections", key, self._detection_version).remove("page")
        self._recalled.clear()
        return self._detected

    def _key_of(self, page: int) -> str:
        known = self._keys.load(f"page{page}")
        return str(known["key"]) if known else ""


def _name(posture: Posture, half: int, table: str) -> str:
    return f"{posture.turns}-{posture.negative:d}-{half}-{table}"


def _half_named(name: str) -> tuple[Posture, int]:
    turns, negative, half = map(int, name.split("-")[:3])
    return Posture(turns, bool(negative)), half
