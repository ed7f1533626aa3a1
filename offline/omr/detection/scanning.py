"""The work on pixels: render pages, find their staves, and run the detector over them."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ....models.detector.symbols import SPACE, SYMBOL, WEIGHTS, Symbols
from ....models.errors import LeafturnError
from ...scores.pages.document import Document
from ..leaf import STAFF, Leaf
from . import systems
from .deskew import Straightened, halves, ink_of, staff_space, straighten
from .staves import find_staves

PIXELS = 3_600_000  # gives an ordinary page a staff space of about 13 pixels
FINER = 1.6  # how much larger small print is rendered
MOST_STRAIGHTENED = 16_000_000  # pixels, or ten ordinary pages; finer ruling is a picture or a sheet of thumbnails
WORKERS = min(os.cpu_count() or 1, 8)


@dataclass
class Half:
    """A leaf that awaits the detector."""

    span: np.ndarray
    picture: Straightened
    staves: np.ndarray


def page_ink(document: Document, page: int) -> tuple[np.ndarray, float | None]:
    """A page's ink, and its staff space in pixels if it has one."""
    height = max(round((PIXELS / document.aspect(page)) ** 0.5), 16)
    ink = ink_of(np.asarray(document.render(page, height, for_reading=True)))
    space = staff_space(ink)
    if space is not None and space < SPACE:
        ink = ink_of(np.asarray(document.render(page, round(height * FINER), for_reading=True)))
        space = staff_space(ink)
    return ink, space


def scan_pages(
    document: Document, pages: Sequence[int], device: str | None = None, weights: Path = WEIGHTS
) -> Iterator[list[Leaf]]:
    """Yield the leaves of each of `pages` in turn. Threads straighten the next pages meanwhile."""
    with ThreadPoolExecutor(WORKERS) as pool:
        ahead = deque(pool.submit(_halves, document, page) for page in pages[:WORKERS])
        waiting = deque(pages[WORKERS:])
        from ....models.detector.inference import Detector  # torch takes a second, which the threads use

        try:
            detector = Detector(device, weights)
        except ValueError as error:
            raise LeafturnError(str(error)) from error
        while ahead:
            batch = []
            while ahead and len(batch) < detector.batch_size:
                if waiting:
                    ahead.append(pool.submit(_halves, document, waiting.popleft()))
                batch.append(ahead.popleft().result())
            found = iter(detector.detect([half.picture.ink for page in batch for half in page if len(half.staves)]))
            for page in batch:
                yield [_leaf(half, next(found) if len(half.staves) else np.zeros(0, SYMBOL)) for half in page]


def _halves(document: Document, page: int) -> list[Half]:
    ink, space = page_ink(document, page)
    if space is None or ink.size * (SPACE / space) ** 2 > MOST_STRAIGHTENED:
        blank = Straightened(np.zeros((1, 1), np.float32), np.zeros((1, 1, 2), np.float32))
        return [Half(np.array([0.0, 1.0]), blank, np.zeros(0, STAFF))]
    pictures = {span: straighten(ink, space, *span) for span in halves(ink, space)}
    return [
        Half(np.array(span) / ink.shape[1], picture, find_staves(picture.ink)) for span, picture in pictures.items()
    ]


def _leaf(half: Half, symbols: Symbols) -> Leaf:
    ink, staves = half.picture.ink, systems.with_music(half.staves, symbols)
    systems.recentre(staves, symbols)
    systems.group(staves, ink, symbols)
    symbols, owners = systems.assign(staves, ink, symbols)
    bounds = systems.ink_bounds(staves, ink)
    return Leaf(half.span, half.picture.grid, staves, bounds, symbols, owners, np.full(len(symbols), -1))
