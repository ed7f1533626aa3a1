"""Which way up one page lies, and what it shows that way.

A page is tried as it lies in its file. If clefs then open its staves, as they do on nearly every page, that is all.
Otherwise it is tried upside down, on either side and, if it is dark, as a negative.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from ....models.detector.symbols import SYMBOL, Kind, Symbols, of_kind
from ...scores.pages.document import AS_FILED, Posture
from ..leaf import STAFF, UNSTATED, Leaf
from . import glance, ownership, systems
from .deskew import Straightened
from .pixels import Half, Pixels

MOST_STAVES = 0.5  # the share of a page's staves that clefs must open, for no other posture to be tried
CLEAR_LEAD = 3  # flats, by which a page with fewer clefs is told. One clef is worth as many

Detections = dict[tuple[Posture, int], Symbols]  # all that the network saw on each half of a page, before any rule
NO_SYMBOLS = np.zeros(0, SYMBOL)


@dataclass
class Scan:
    """What one page shows. Nothing in it depends on its file or its neighbours."""

    key: str  # of its pixels. Empty if it cannot be rendered
    posture: Posture | None = None  # if the page itself tells it
    readings: dict[Posture, list[Leaf]] = field(default_factory=dict)  # in that, or else in each that shows staves
    light_print: bool = False
    like_music: bool = False
    missed: list[bool] = field(default_factory=list)  # for each leaf in `posture`: some of its staves were not found
    detections: Detections = field(default_factory=dict)
    damage: str = ""  # why it cannot be rendered

    @property
    def leaves(self) -> list[Leaf]:
        """Taken by itself."""
        return self.leaves_in(self.posture or AS_FILED)

    @property
    def has_music(self) -> bool:
        """Taken by itself."""
        return any(len(of_kind(leaf.symbols, Kind.FILLED, Kind.WHOLE)) for leaf in self.leaves)

    def leaves_in(self, posture: Posture) -> list[Leaf]:
        return self.readings.get(posture) or [blank_leaf()]


class _Attempt(NamedTuple):
    posture: Posture
    halves: list[Half]


class Trial:
    """A page on its way through the postures in which it shows staves.

    Call `advance`. Then, until it `is_over`, add what is `undetected` to its scan's detections, and call `judge`.
    """

    def __init__(self, pixels: Pixels, detections: Detections) -> None:
        self.scan = Scan(pixels.key, light_print=pixels.light_print, detections=detections)
        self.is_over = False
        self._pixels = pixels
        self._attempts = _attempts(pixels)
        self._tried: dict[Posture, list[Half]] = {}
        self._posture = AS_FILED
        self._evidence: dict[Posture, int] = {}

    def advance(self) -> None:
        if attempt := next(self._attempts, None):
            self._posture = attempt.posture
            self._tried[attempt.posture] = attempt.halves
        else:
            self._conclude(_clear_leader(self._evidence))

    def undetected(self) -> dict[tuple[Posture, int], np.ndarray]:
        """The ink of each half that has staves and no symbols yet."""
        return {
            (self._posture, index): half.picture.ink
            for index, half in enumerate(self._tried[self._posture])
            if len(half.staves) and (self._posture, index) not in self.scan.detections
        }

    def judge(self) -> None:
        """Accept the posture that is being tried, or go on to the next."""
        posture = self._posture
        halves = self._tried[posture]
        symbols = [self.scan.detections.get((posture, index), NO_SYMBOLS) for index in range(len(halves))]
        opened = np.concatenate([glance.open_with_clefs(half.staves, own) for half, own in zip(halves, symbols)])
        self.scan.readings[posture] = list(map(_leaf, halves, symbols))
        if opened.mean() >= MOST_STAVES:
            self._conclude(posture)
        else:
            clefs = int(opened.sum()) if opened[0] else 0  # a clef may be printed on the first line only
            self._evidence[posture] = CLEAR_LEAD * clefs + sum(map(glance.count_flats, symbols))
            self.advance()

    def _conclude(self, posture: Posture | None) -> None:
        self.is_over = True
        scan = self.scan
        scan.posture = posture
        written = {
            glance.are_written_on(half.staves, half.picture.ink)
            for tried, halves in self._tried.items()
            if tried.negative == scan.light_print  # else the gaps between lines of text pass for staves
            for half in halves
        } - {None}
        scan.like_music = any(written) if written else self._pixels.looks_like_music()
        if posture is not None:
            scan.readings = {posture: scan.readings[posture]}
            scan.missed = [glance.has_other_staves(half.staves, half.picture.ink) for half in self._tried[posture]]


def _attempts(pixels: Pixels) -> Iterator[_Attempt]:
    """The likeliest first."""
    for negative in (pixels.light_print, not pixels.light_print) if pixels.is_dark else (False,):
        for turns in (0, 1):
            for posture in (Posture(turns, negative), Posture(turns + 2, negative)):
                if not (halves := pixels.halves(posture)):
                    break  # nor will there be any upside down
                yield _Attempt(posture, halves)


def _clear_leader(evidence: dict[Posture, int]) -> Posture | None:
    first, second, *_ = sorted([*evidence.values(), 0, 0], reverse=True)
    return max(evidence, key=evidence.__getitem__) if first - second >= CLEAR_LEAD else None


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


@cache
def blank_leaf() -> Leaf:
    blank = Straightened(np.zeros((1, 1), np.float32), np.zeros((1, 1, 2), np.float32))
    return _leaf(Half(np.array([0.0, 1.0]), blank, np.zeros(0, STAFF)), NO_SYMBOLS)
