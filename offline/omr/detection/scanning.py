"""The work on pixels: render pages, find which way up they lie, find their staves, and run the detector over them.

A page is tried as it lies in its file. If clefs then open its staves, as they do on nearly every page, that is all.
Otherwise it is tried upside down, on either side and, if it is dark, as a negative.
"""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from PIL import Image

from ....models.detector.symbols import SPACE, SYMBOL, WEIGHTS, Symbols
from ....models.errors import LeafturnError
from ...scores.pages.document import AS_FILED, Document, Posture
from ...scores.pages.facsimile import DamagedPageError, Facsimile
from ..leaf import STAFF, UNSTATED, Leaf
from . import glance, ownership, systems
from .colour import coloured_ink, has_colour
from .deskew import Straightened, straighten
from .ink import LEAST_RULING, halves, ink_of, staff_space
from .staves import find_staves

if TYPE_CHECKING:
    from ....models.detector.inference import Detector

PIXELS = 3_600_000  # gives an ordinary page a staff space of about 13 pixels
LEAST_HEIGHT = 16  # pixels
FINER = 1.6  # how much larger small print is rendered
MOST_STRAIGHTENED = 16_000_000  # pixels, or ten ordinary pages; finer ruling is a picture or a sheet of thumbnails
WORKERS = min(os.cpu_count() or 1, 8)
KEY_BYTES = 16
MOST_STAVES = 0.5  # the share of a page's staves that clefs must open, for no other posture to be tried

T = TypeVar("T")
Detections = dict[tuple[Posture, int], Symbols]  # all that the network saw on each half of a page, before any rule


@dataclass
class Scan:
    """What one page shows. Nothing in it depends on its file or its neighbours."""

    key: str  # of its pixels. Empty if it cannot be rendered
    posture: Posture | None = None  # as its clefs tell it
    readings: dict[Posture, list[Leaf]] = field(default_factory=dict)  # in that, or else in each that shows staves
    light_print: bool = False
    like_music: bool = False
    detections: Detections = field(default_factory=dict)
    damage: str = ""  # why it cannot be rendered

    @property
    def leaves(self) -> list[Leaf]:
        """Taken by itself."""
        return self.leaves_in(self.posture or AS_FILED)

    def leaves_in(self, posture: Posture) -> list[Leaf]:
        return self.readings.get(posture) or [_leaf(_blank_half(), np.zeros(0, SYMBOL))]


class Memory:
    """What is known of pages already, by the keys of their pixels. This one knows nothing."""

    def scan(self, key: str) -> Scan | None:
        return None

    def detections(self, key: str) -> Detections:
        return {}


class Half(NamedTuple):
    """A leaf that awaits the detector."""

    span: np.ndarray
    picture: Straightened
    staves: np.ndarray


class Attempt(NamedTuple):
    posture: Posture
    halves: list[Half]


class Print:
    """A page's pixels, without annotations, as they lie in its file."""

    def __init__(self, document: Facsimile, page: int) -> None:
        self._render = partial(document.render_filed, page, for_reading=True)
        self.image = self._render(_reading_height(document.filed_aspect(page)))
        self.grey = np.asarray(self.image.convert("L"))
        self.key = hashlib.blake2b(
            self.grey.data, digest_size=KEY_BYTES, salt=str(self.image.width).encode()
        ).hexdigest()
        self.is_dark = glance.is_dark(self.grey)
        self.light_print = self.is_dark and glance.has_light_print(self.grey)

    def ink(self, posture: Posture) -> tuple[np.ndarray, float | None]:
        """Its ink, and its staff space in pixels if it has one."""
        ink, space = _ink_and_space(posture.applied(self.image), 0 if posture == AS_FILED else LEAST_RULING)
        if space is not None and space < SPACE:
            return _ink_and_space(posture.applied(self._finer))
        return ink, space

    @cached_property
    def _finer(self) -> Image.Image:
        return self._render(round(self.image.height * FINER))


class Trial:
    """A page on its way through the postures in which it shows staves. `attempt` awaits the detector."""

    def __init__(self, pixels: Print, detections: Detections) -> None:
        self._print = pixels
        self.scan = Scan(pixels.key, light_print=pixels.light_print, detections=detections)
        self._clefs: dict[Posture, int] = {}
        self._written: list[bool | None] = []
        self._attempts = _attempts(pixels)
        self.attempt: Attempt | None = None

    def begin(self) -> None:
        self.attempt = next(self._attempts, None)
        if self.attempt is None:
            self._conclude()

    def undetected(self) -> dict[tuple[Posture, int], np.ndarray]:
        """The ink of each half that has staves and no symbols yet."""
        posture, page_halves = self.attempt or (AS_FILED, [])
        inks = {(posture, index): half.picture.ink for index, half in enumerate(page_halves) if len(half.staves)}
        return {name: ink for name, ink in inks.items() if name not in self.scan.detections}

    def judge(self) -> None:
        """Once the attempt has its symbols: accept it, or go on to the next."""
        if self.attempt is None:
            return
        scan = self.scan
        posture, page_halves = self.attempt
        symbols = [scan.detections.get((posture, index), np.zeros(0, SYMBOL)) for index in range(len(page_halves))]
        opened = np.concatenate([glance.open_with_clefs(half.staves, own) for half, own in zip(page_halves, symbols)])
        if posture.negative == scan.light_print:  # else the gaps between lines of text pass for staves
            self._written += [glance.are_written_on(half.staves, half.picture.ink) for half in page_halves]
        scan.readings[posture] = [_leaf(half, own) for half, own in zip(page_halves, symbols)]
        is_plain = opened.mean() >= MOST_STAVES
        if is_plain or opened[0]:  # a clef may be printed on the first line only
            self._clefs[posture] = int(opened.sum())
        self.attempt = None if is_plain else next(self._attempts, None)
        if self.attempt is None:
            self._conclude()

    def _conclude(self) -> None:
        scan = self.scan
        if seen := [written for written in self._written if written is not None]:
            scan.like_music = any(seen)
        else:
            scan.like_music = glance.has_bands(ink_of(~self._print.grey if scan.light_print else self._print.grey))
        if self._clefs:
            scan.posture = max(self._clefs, key=self._clefs.__getitem__)  # the first among equals
            scan.readings = {scan.posture: scan.readings[scan.posture]}


def page_ink(document: Document, page: int) -> np.ndarray:
    """The ink of an upright page."""
    return ink_of(np.asarray(document.render(page, _reading_height(document.aspect(page)), for_reading=True)))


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
            found.begin()
        return found

    with ThreadPoolExecutor(WORKERS) as pool:
        is_new = isinstance(first, Trial) and not first.scan.detections
        begun = _ahead(pool, begin, pages)
        detector = _detector(device, weights) if is_new else None  # torch takes a second, which the threads use
        while batch := list(islice(begun, detector.batch_size if detector else 1)):
            while trials := [trial for trial in batch if isinstance(trial, Trial) and trial.attempt]:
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
    started = deque(pool.submit(work, page) for page in pages[:WORKERS])

    def results() -> Iterator[T]:
        for index in range(WORKERS, WORKERS + len(pages)):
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
        pixels = Print(document, page)
    except DamagedPageError as error:
        return Scan("", damage=str(error))
    return memory.scan(pixels.key) or Trial(pixels, memory.detections(pixels.key))


def _attempts(pixels: Print) -> Iterator[Attempt]:
    """The likeliest first."""
    for negative in (pixels.light_print, not pixels.light_print) if pixels.is_dark else (False,):
        for turns in (0, 1):
            for posture in (Posture(turns, negative), Posture(turns + 2, negative)):
                found = _halves(*pixels.ink(posture))
                if not any(len(half.staves) for half in found):
                    break  # nor will there be any upside down
                yield Attempt(posture, found)


def _reading_height(aspect: float) -> int:
    return max(round((PIXELS / aspect) ** 0.5), LEAST_HEIGHT)


def _ink_and_space(image: Image.Image, least_ruling: float = 0) -> tuple[np.ndarray, float | None]:
    ink = ink_of(np.asarray(image.convert("L")))
    space = staff_space(ink, least_ruling)
    if space is not None and image.mode == "RGB" and has_colour(rgb := np.asarray(image)):
        np.maximum(ink, coloured_ink(rgb, space), out=ink)
    return ink, space


def _halves(ink: np.ndarray, space: float | None) -> list[Half]:
    if space is None or ink.size * (SPACE / space) ** 2 > MOST_STRAIGHTENED:
        return []
    found = []
    for left, right in halves(ink, space):
        picture = straighten(ink, space, left, right)
        span = np.array([left, right]) / ink.shape[1]
        found.append(Half(span, picture, find_staves(picture.ink)))
    return found


def _blank_half() -> Half:
    blank = Straightened(np.zeros((1, 1), np.float32), np.zeros((1, 1, 2), np.float32))
    return Half(np.array([0.0, 1.0]), blank, np.zeros(0, STAFF))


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
