"""Scanning a score's pages: threads render and deskew them, while the detector runs over them in batches."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import cv2

from ....models.detector.symbols import WEIGHTS
from ....models.errors import LeafturnError
from ...scores.pages.facsimile import DamagedPageError, Facsimile
from .pixels import Pixels
from .trial import Detections, Scan, Trial

if TYPE_CHECKING:
    from ....models.detector.inference import Detector

THREADS = min(cv2.getNumThreads(), 8)  # one for each core that we may use, unless OPENCV_FOR_THREADS_NUM says fewer

T = TypeVar("T")


class Memory:
    """What is known of pages already, by the keys of their pixels. This one knows nothing."""

    def scan(self, key: str) -> Scan | None:
        return None

    def detections(self, key: str) -> Detections:
        return {}


def scan_pages(
    document: Facsimile,
    pages: Sequence[int],
    device: str | None = None,
    weights: Path = WEIGHTS,
    memory: Memory | None = None,
) -> Iterator[Scan]:
    """Scan each of `pages` in turn, while threads deskew the next ones.

    The network is loaded and run only for what `memory` lacks.
    """
    if not len(pages):
        return
    look = partial(_look, document, memory or Memory())
    first = look(pages[0])

    def begin(page: int) -> Scan | Trial:
        found = first if page == pages[0] else look(page)
        if isinstance(found, Trial):
            found.advance()
        return found

    with ThreadPoolExecutor(THREADS) as pool:
        is_new = isinstance(first, Trial) and not first.scan.detections
        begun = _ahead(pool, begin, pages)
        detector = _detector(device, weights) if is_new else None  # torch takes a second, which the threads use
        while batch := list(islice(begun, detector.batch_size if detector else 1)):
            while trials := [trial for trial in batch if isinstance(trial, Trial) and not trial.is_over]:
                wanted = [(trial, name, ink) for trial in trials for name, ink in trial.undetected().items()]
                if wanted:
                    detector = _detector(device, weights)
                    for (trial, name, _), symbols in zip(wanted, detector.detect([ink for *_, ink in wanted])):
                        trial.scan.detections[name] = symbols
                for trial in trials:
                    trial.judge()
            yield from (done.scan if isinstance(done, Trial) else done for done in batch)


def _ahead(pool: ThreadPoolExecutor, work: Callable[[int], T], pages: Sequence[int]) -> Iterator[T]:
    """Each page's result. The work begins at once, and stays a few pages ahead, which bounds its memory."""
    started = deque(pool.submit(work, page) for page in pages[:THREADS])

    def results() -> Iterator[T]:
        for index in range(THREADS, THREADS + len(pages)):
            if index < len(pages):
                started.append(pool.submit(work, pages[index]))
            yield started.popleft().result()

    return results()


@lru_cache(1)  # a library's scores are read one after another
def _detector(device: str | None, weights: Path) -> "Detector":
    from ....models.detector.inference import Detector

    try:
        return Detector(device, weights)
    except ValueError as error:
        raise LeafturnError(str(error)) from error


def _look(document: Facsimile, memory: Memory, page: int) -> Scan | Trial:
    try:
        pixels = Pixels(document, page)
    except DamagedPageError as error:
        return Scan("", damage=str(error))
    return memory.scan(pixels.key) or Trial(pixels, memory.detections(pixels.key))
