"""The work on pixels: render pages, find their staves, and run the detector over them."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....models.detector.symbols import SPACE, SYMBOL, WEIGHTS, Symbols
from ....models.errors import LeafturnError
from ...scores.pages.document import Document
from ..leaf import STAFF, UNSTATED, Leaf
from . import ownership, systems
from .deskew import Straightened, straighten
from .ink import halves, ink_of, staff_space
from .staves import find_staves

if TYPE_CHECKING:
    from ....models.detector.inference import Detector

PIXELS = 3_600_000  # gives an ordinary page a staff space of about 13 pixels
LEAST_HEIGHT = 16  # pixels
FINER = 1.6  # how much larger small print is rendered
MOST_STRAIGHTENED = 16_000_000  # pixels, or ten ordinary pages; finer ruling is a picture or a sheet of thumbnails
WORKERS = min(os.cpu_count() or 1, 8)


Detections = dict[int, Symbols]  # all that the network saw on each half of a page, before any rule
NOTHING = np.zeros(0, SYMBOL)


class Scan(NamedTuple):
    page: int
    detections: Detections
    leaves: list[Leaf]


@dataclass
class Half:
    """A leaf that awaits the detector."""

    span: np.ndarray
    picture: Straightened
    staves: np.ndarray


def page_ink(document: Document, page: int) -> tuple[np.ndarray, float | None]:
    """A page's ink, and its staff space in pixels if it has one."""
    height = max(round((PIXELS / document.aspect(page)) ** 0.5), LEAST_HEIGHT)
    ink = ink_of(np.asarray(document.render(page, height, for_reading=True)))
    space = staff_space(ink)
    if space is not None and space < SPACE:
        ink = ink_of(np.asarray(document.render(page, round(height * FINER), for_reading=True)))
        space = staff_space(ink)
    return ink, space


def scan_pages(
    document: Document,
    pages: Sequence[int],
    device: str | None = None,
    weights: Path = WEIGHTS,
    detected: Callable[[int], Detections] = lambda page: {},
) -> Iterator[Scan]:
    """Scan each of `pages` in turn, while threads deskew the next ones.

    `detected` gives what is known of a page already. The network is loaded and run only for the rest.
    """
    detector = None
    with ThreadPoolExecutor(WORKERS) as pool:
        deskewed = _ahead(pool, partial(_halves, document), pages)
        if len(pages) and not detected(pages[0]):
            detector = _detector(device, weights)  # torch takes a second, which the threads use
        while batch := dict(islice(deskewed, detector.batch_size if detector else 1)):
            detections = {page: detected(page) for page in batch}
            wanted = _undetected(batch, detections)
            if wanted:
                detector = detector or _detector(device, weights)
                for (page, index), symbols in zip(wanted, detector.detect(list(wanted.values()))):
                    detections[page][index] = symbols
            for page, page_halves in batch.items():
                found = detections[page]
                leaves = [_leaf(half, found.setdefault(index, NOTHING)) for index, half in enumerate(page_halves)]
                yield Scan(page, found, leaves)


def _undetected(batch: dict[int, list[Half]], detections: dict[int, Detections]) -> dict[tuple[int, int], np.ndarray]:
    """The ink of each leaf that has staves and no symbols yet, by its page and its half."""
    return {
        (page, index): half.picture.ink
        for page, page_halves in batch.items()
        for index, half in enumerate(page_halves)
        if len(half.staves) and not len(detections[page].get(index, NOTHING))
    }


def _ahead(
    pool: ThreadPoolExecutor, work: Callable[[int], list[Half]], pages: Sequence[int]
) -> Iterator[tuple[int, list[Half]]]:
    """Each page with its result. The work begins at once, and stays a few pages ahead, which bounds its memory."""
    started = deque(pool.submit(work, page) for page in pages[:WORKERS])

    def results() -> Iterator[tuple[int, list[Half]]]:
        for index, page in enumerate(pages, WORKERS):
            if index < len(pages):
                started.append(pool.submit(work, pages[index]))
            yield page, started.popleft().result()

    return results()


def _detector(device: str | None, weights: Path) -> "Detector":
    from ....models.detector.inference import Detector

    try:
        return Detector(device, weights)
    except ValueError as error:
        raise LeafturnError(str(error)) from error


def _halves(document: Document, page: int) -> list[Half]:
    ink, space = page_ink(document, page)
    if space is None or ink.size * (SPACE / space) ** 2 > MOST_STRAIGHTENED:
        blank = Straightened(np.zeros((1, 1), np.float32), np.zeros((1, 1, 2), np.float32))
        return [Half(np.array([0.0, 1.0]), blank, np.zeros(0, STAFF))]
    found = []
    for left, right in halves(ink, space):
        picture = straighten(ink, space, left, right)
        span = np.array([left, right]) / ink.shape[1]
        found.append(Half(span, picture, find_staves(picture.ink)))
    return found


def _leaf(half: Half, symbols: Symbols) -> Leaf:
    ink = half.picture.ink
    staves = ownership.with_music(half.staves, symbols)
    ownership.recentre(staves, symbols)
    systems.group(staves, ink, symbols)
    symbols, owners = ownership.assign(staves, ink, symbols)
    return Leaf(
        span=half.span,
        grid=half.picture.grid,
        staves=staves,
        bounds=systems.ink_bounds(staves, ink),
        symbols=symbols,
        owners=owners,
        pitches=np.full(len(symbols), UNSTATED),
    )
