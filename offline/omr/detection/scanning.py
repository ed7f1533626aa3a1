"""Scanning a score's pages: threads take a page each, and share a detector, which runs over their leaves in batches."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ....models.detector.symbols import SPACE, WEIGHTS, Symbols
from ....models.errors import LeafturnError
from ...scores.pages.facsimile import DamagedPageError, Facsimile
from .deskew import straighten
from .pixels import Pixels
from .staves import find_staves
from .trial import Detections, Scan, Trial

if TYPE_CHECKING:
    from ....models.detector.inference import Detector

CORES = min(cv2.getNumThreads(), 8)  # those that we may use, unless OPENCV_FOR_THREADS_NUM says fewer
PAGE_THREADS = CORES + 1  # one of them is always waiting for the detector
DETECTOR_THREADS = max(CORES // 2, 1)  # it is about half of the work, and threads that have no core only spin


class Memory:
    """What is known of pages already. This one knows nothing."""

    def scan_of(self, page: int) -> Scan | None:
        """Without rendering it."""
        return None

    def scan(self, key: str) -> Scan | None:
        """Of any page with these pixels."""
        return None

    def detections(self, key: str) -> Detections:
        return {}


def scan_pages(
    document: Facsimile,
    pages: Iterable[int],
    device: str | None = None,
    weights: Path = WEIGHTS,
    memory: Memory | None = None,
) -> Iterator[Scan]:
    """Scan each of `pages` in turn. Only a few are taken ahead, which bounds the memory.

    The network is loaded and run only for what `memory` lacks.

    Raises:
        DeviceFailedError: The GPU has stopped working.
    """
    pages = iter(pages)
    with ThreadPoolExecutor(1) as detector_thread, ThreadPoolExecutor(PAGE_THREADS) as pool:
        scan = partial(_scan, document, memory or Memory(), _SharedDetector(detector_thread, device, weights))
        begun = deque(pool.submit(scan, page) for page in islice(pages, PAGE_THREADS))
        while begun:
            done = begun.popleft().result()
            begun.extend(pool.submit(scan, page) for page in islice(pages, 1))
            yield done


def warm_up_scanning() -> None:
    """Compile its code now, and not at the first page. A system that vets new libraries does so for torch now too."""
    staff = np.zeros((10 * SPACE, 20 * SPACE), np.float32)
    staff[3 * SPACE : 8 * SPACE : SPACE] = 1
    find_staves(straighten(staff, SPACE, 0, staff.shape[1]).ink)
    _detector("cpu", WEIGHTS)


class _SharedDetector:
    """It runs on one thread, so that its memory is taken once, and batches the pictures that are waiting."""

    def __init__(self, thread: ThreadPoolExecutor, device: str | None, weights: Path) -> None:
        self._thread = thread
        self._detector = partial(_detector, device, weights)
        self._waiting: deque[tuple[np.ndarray, Future[Symbols]]] = deque()

    def load(self) -> None:
        """Without waiting. torch takes a second, in which the first pages are deskewed."""
        self._thread.submit(self._detector)

    def detect(self, ink: np.ndarray) -> Symbols:
        symbols: Future[Symbols] = Future()
        self._waiting.append((ink, symbols))
        self._thread.submit(self._run_batch).result()
        return symbols.result()

    def _run_batch(self) -> None:
        detector = self._detector()
        batch = [self._waiting.popleft() for _ in range(min(detector.batch_size, len(self._waiting)))]
        try:
            for (_, symbols), found in zip(batch, detector.detect([ink for ink, _ in batch])):
                symbols.set_result(found)
        except Exception as error:
            for _, symbols in batch:
                symbols.set_exception(error)


@lru_cache(1)  # a library's scores are read one after another
def _detector(device: str | None, weights: Path) -> "Detector":
    from ....models.detector.inference import Detector

    try:
        return Detector(device, weights, DETECTOR_THREADS)
    except ValueError as error:
        raise LeafturnError(str(error)) from error


def _scan(document: Facsimile, memory: Memory, detector: _SharedDetector, page: int) -> Scan:
    if known := memory.scan_of(page):
        return known
    try:
        pixels = Pixels(document, page)
    except DamagedPageError as error:
        return Scan("", damage=str(error))
    if known := memory.scan(pixels.key):
        return known
    trial = Trial(pixels, memory.detections(pixels.key))
    if not trial.scan.detections:
        detector.load()
    trial.advance()
    while not trial.is_over:
        trial.scan.detections |= {half: detector.detect(ink) for half, ink in trial.undetected().items()}
        trial.judge()
    return trial.scan
