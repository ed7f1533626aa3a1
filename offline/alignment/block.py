"""The block DTW of Tanprasert, Jenrungrot, Müller and Tsai (2019), and its two baselines: alignment in pixels.

Each gives, for every note, how far along the book it is, in lines: a strip's number plus a fraction of that strip.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import cv2
import numpy as np

from ...follower.bootleg import usual_positions
from ...models.notation import BASS, TREBLE
from ...models.performance import PITCHES, Note
from ...models.sheet import Hand, Sheet
from ..omr.detection.pixels import page_ink
from ..scores.pages.document import Document
from .dtw import block_dtw

SPACE = 4  # pixels to a staff space
MOST_PIXELS = 24_000  # longer scores are squeezed sideways, which keeps the DTW within 600 MB
REACH = 15  # steps from a staff's middle line within which a played note is drawn on it
LONGEST_PAUSE = 2.0  # seconds
HEAD_WIDTH = 1.3  # staff spaces
TINY = 1e-9


class StripPicture:
    """One strip's pixels."""

    def __init__(self, sheet: Sheet, index: int, squeeze: float = 1.0) -> None:
        self.strip = sheet.strips[index]
        self.staves = sheet.staves[sheet.staves["strip"] == index]
        self.heads = sheet.heads[sheet.columns["strip"][sheet.heads["column"]] == index]
        self.page_height = SPACE / float(self.staves["space"].max())
        self.page_width = self.page_height * float(sheet.leaves["aspect"][self.strip["leaf"]]) * squeeze
        self.height = max(round((self.strip["below"] - self.strip["above"]) * self.page_height), 1)
        self.width = max(round((self.strip["right"] - self.strip["left"]) * self.page_width), 2)

    def boxes(self) -> np.ndarray:
        """The detected noteheads as filled boxes."""
        pixels = np.zeros((self.height, self.width), np.float32)
        for head in self.heads:
            x = (head["x"] - self.strip["left"]) * self.page_width
            y = (head["y"] - self.strip["above"]) * self.page_height
            across = _span(x, max(head["width"] * self.page_width, 1))
            down = _span(y, head["height"] * self.page_height)
            pixels[down, across] = 1
        return pixels

    def crop(self, ink: np.ndarray) -> np.ndarray:
        """The strip's part of its page's ink."""
        height, width = ink.shape
        down = slice(int(self.strip["above"] * height), int(self.strip["below"] * height) + 1)
        across = slice(int(self.strip["left"] * width), int(self.strip["right"] * width) + 1)
        return cv2.resize(ink[down, across], (self.width, self.height), interpolation=cv2.INTER_AREA)

    def bootleg(self) -> np.ndarray:
        """(height, PITCHES): each pitch's bootleg column, drawn on a treble staff over a bass staff."""
        pixels = np.zeros((self.height, PITCHES), np.float32)
        for staff in self.staves[self.staves["hand"] != Hand.OTHER]:
            middle = (staff["y"].mean() - self.strip["above"]) * self.page_height
            clef = BASS if staff["hand"] == Hand.LOWER else TREBLE
            for pitch in range(PITCHES):
                for step in usual_positions(pitch) - clef:
                    if abs(step) <= REACH:
                        pixels[_span(middle - step * SPACE / 2, SPACE), pitch] = 1
        return pixels


def _span(centre: float, size: float) -> slice:
    return slice(max(round(centre - size / 2), 0), max(round(centre + size / 2), 0))


def linear(sheet: Sheet, notes: Sequence[Note], strips: range) -> np.ndarray:
    """Time runs evenly along the strips."""
    times = np.array([note.time for note in notes])
    edges = np.cumsum([0, *(StripPicture(sheet, index).width for index in strips)])
    return _along((times - times[0]) / max(np.ptp(times), TINY) * (edges[-1] - 1), edges, strips)


def with_detector(sheet: Sheet, notes: Sequence[Note], strips: range) -> np.ndarray:
    return _align(sheet, notes, strips, StripPicture.boxes)


def without_detector(sheet: Sheet, notes: Sequence[Note], strips: range, document: Document) -> np.ndarray:
    document.put_right(sheet)
    ink = lru_cache(1)(lambda page: page_ink(document, page))
    return _align(sheet, notes, strips, lambda picture: picture.crop(ink(int(picture.strip["page"]))))


def _align(
    sheet: Sheet, notes: Sequence[Note], strips: range, draw: Callable[[StripPicture], np.ndarray]
) -> np.ndarray:
    squeeze = min(MOST_PIXELS / sum(StripPicture(sheet, index).width for index in strips), 1)
    pictures = [StripPicture(sheet, index, squeeze) for index in strips]
    edges = np.cumsum([0, *(picture.width for picture in pictures)])
    length = int(edges[-1])
    head_width = max(round(HEAD_WIDTH * SPACE * squeeze), 1)

    # The performance becomes a piano roll as long as the strips laid end to end.
    silences = np.diff([note.time for note in notes], prepend=notes[0].time)
    clock = np.cumsum(np.minimum(silences, LONGEST_PAUSE))
    starts = np.rint(clock / max(clock[-1], TINY) * (length - head_width)).astype(int)
    roll = np.zeros((PITCHES, length), np.float32)
    for note, start in zip(notes, starts):
        roll[note.pitch, start : start + head_width] = 1

    def blocks() -> Iterator[np.ndarray]:
        for picture in pictures:
            played = np.minimum(picture.bootleg() @ roll, 1)
            yield -(draw(picture).T @ played)

    _, path = block_dtw(blocks(), (length, length))
    printed_x, played_x = path.T
    return _along(np.interp(starts + head_width / 2, played_x, printed_x), edges, strips)


def _along(pixels: np.ndarray, edges: np.ndarray, strips: range) -> np.ndarray:
    return strips.start + np.interp(pixels, edges, np.arange(len(edges)))
