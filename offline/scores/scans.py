"""A score's scanned pages, which way up each of them is, and the Sheets that they make."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import filterfalse, tee
from pathlib import Path

import numpy as np

from ...models.errors import DeviceFailedError, LeafturnError
from ...models.sheet import Sheet
from ..omr.detection.scanning import scan_pages
from ..omr.detection.trial import Scan, blank_leaf
from ..omr.interpretation.assemble import assemble
from .cached_scans import CachedScans
from .pages.document import AS_FILED, Posture
from .pages.facsimile import Facsimile

Choose = Callable[[Collection[int]], int]  # the next of the pages that are waiting


class ScannedPages:
    """A score's pages as far as they have been scanned, and the Sheets that they make.

    Attributes:
        scans: By page.
    """

    def __init__(self, document: Facsimile, weights: Path) -> None:
        self.scans: dict[int, Scan] = {}
        self._document = document
        self._weights = weights
        self._memory = CachedScans(document, weights)
        self._words = cache(document.words_in)

    def scan(self, device: str | None, choose: Choose = min) -> Iterator[int]:
        """Scan every page, and store it at once. Yields how many are done, at first and after each.

        If a GPU fails, nothing that it has read is trusted, and the processor takes over.
        """
        try:
            yield from self._scan(device, choose)
        except DeviceFailedError as error:
            logging.getLogger(__name__).warning("leafturn: %s The processor reads the score instead.", error)
            forgotten = self._memory.forget_detected()
            self.scans = {page: scan for page, scan in self.scans.items() if scan.key not in forgotten}
            yield from self._scan("cpu", choose)

    def whole(self) -> Sheet:
        """Once every page has been scanned. It puts the document's pages right."""
        scans = [self.scans[page] for page in range(len(self._document))]
        postures = postures_of(self._document, scans)
        self._document.settle(postures)
        sheet = self._assembled(scans, postures, range(len(scans)))
        damage = next((scan.damage for scan in scans if scan.damage), "")
        if damage and not len(sheet.columns):
            raise LeafturnError(damage)
        return sheet

    def part(self, pages: Sequence[int]) -> Sheet:
        """With the music of these pages alone, which are in order and have some. The others are marked unread."""
        own = [self.scans[page] for page in pages]
        known = dict(zip(pages, zip(own, postures_of(self._document, own, pages))))
        with_music = [page for page in pages if self.scans[page].has_music]
        scans, postures = zip(
            *(
                known.get(page) or self._presumed(page, min(with_music, key=lambda other: abs(other - page)))
                for page in range(len(self._document))
            )
        )
        return self._assembled(scans, postures, known)

    def _scan(self, device: str | None, choose: Choose) -> Iterator[int]:
        waiting = set(range(len(self._document))) - self.scans.keys()
        unknown = set(filterfalse(self._memory.knows, waiting))  # the others take next to no time
        yield len(self._document) - len(unknown)
        to_scan, scanned = tee(_in_turn(waiting, choose))
        for scan in scan_pages(self._document, to_scan, device, self._weights, self._memory):
            page = next(scanned)
            self._memory.store(page, scan)
            self._words(page, scan.posture or AS_FILED)  # now, while other cores are at work
            self.scans[page] = scan
            unknown.discard(page)
            yield len(self._document) - len(unknown)

    def _presumed(self, page: int, model: int) -> tuple[Scan, Posture]:
        """It is taken to lie as a page of its shape does, so that the book has one size on screen from the first."""
        like = self.scans[model]
        if like.posture is None or not _same_shape(self._document, page, model):
            return Scan("", like_music=True), AS_FILED
        leaves = [replace(blank_leaf(), span=leaf.span) for leaf in like.leaves]
        return Scan("", like.posture, {like.posture: leaves}, like_music=True), like.posture

    def _assembled(self, scans: Sequence[Scan], postures: Sequence[Posture], read: Collection[int]) -> Sheet:
        sheet = assemble(
            [scan.leaves_in(posture) for scan, posture in zip(scans, postures)],
            [posture.aspect(self._document.filed_aspect(page)) for page, posture in enumerate(postures)],
            [self._words(page, posture) if page in read else [] for page, posture in enumerate(postures)],
        )
        sheet.leaves["turns"], sheet.leaves["negative"] = np.array(postures)[sheet.leaves["page"]].T
        sheet.leaves["unread"] = _unread_leaves(sheet, scans)
        return sheet


def _in_turn(waiting: set[int], choose: Choose) -> Iterator[int]:
    while waiting:
        waiting.remove(page := choose(waiting))
        yield page


def postures_of(document: Facsimile, scans: Sequence[Scan], pages: Sequence[int] = ()) -> list[Posture]:
    """Each page's own. One that does not tell it goes with the nearest pages that do, if they agree.

    The scans are those of `pages`, or by default of all.
    """
    pages = pages or range(len(scans))
    told = np.flatnonzero([scan.posture is not None for scan in scans])
    postures = []
    for index, scan in enumerate(scans):
        first = max(min(int(told.searchsorted(index)) - 1, len(told) - 2), 0)
        neighbours = told[first : first + 2].tolist()  # one on either side, or two on the only side
        theirs = {scans[neighbour].posture for neighbour in neighbours}
        agreed = theirs.pop() if len(theirs) == 1 else None
        if scan.posture is not None or agreed is None or agreed == AS_FILED or scan.damage:
            postures.append(scan.posture or AS_FILED)
        elif agreed in scan.readings:
            postures.append(agreed)
        else:
            turns = agreed.turns if _lies_alike(document, pages[index], scan, pages[neighbours[0]]) else 0
            postures.append(Posture(turns, agreed.negative and scan.light_print))
    return postures


def _lies_alike(document: Facsimile, page: int, scan: Scan, neighbour: int) -> bool:
    """A page that was put among the scans has another shape, or staves or text that can be read as they are."""
    has_staves = any(len(leaf.staves) for leaf in scan.leaves_in(AS_FILED))
    return _same_shape(document, page, neighbour) and not has_staves and not document.words_in(page, AS_FILED)


def _same_shape(document: Facsimile, page: int, other: int) -> bool:
    return (document.filed_aspect(page) > 1) == (document.filed_aspect(other) > 1)


def _unread_leaves(sheet: Sheet, scans: Sequence[Scan]) -> np.ndarray:
    """Which leaves seem to hold music that the Sheet lacks: all of their page's, or several lines."""
    pages = sheet.leaves["page"]
    has_notes = np.isin(pages, sheet.strips["page"][sheet.columns["strip"]])
    unread = np.array([scan.like_music or bool(scan.damage) for scan in scans])[pages] & ~has_notes
    for page, scan in enumerate(scans):
        unread[pages.searchsorted(page) + np.flatnonzero(scan.missed)] = True
    return unread
