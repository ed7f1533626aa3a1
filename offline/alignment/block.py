"""The method of Tanprasert, Jenrungrot, Müller and Tsai (2019), and its two baselines: alignment in pixels.

Each gives, for every note, a place along the strips laid end to end: a strip's number plus a fraction of it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import cv2
import numpy as np

from ...models.notation import BASS, TREBLE, natural_pitch
from ...models.performance import Note
from ...models.sheet import Hand, Sheet
from ..omr.detection.scanning import page_ink
from ..scores.pages.document import Document
from .dtw import block_dtw

SPACE = 4  # pixels to a staff space
MOST_COLUMNS = 24_000  # longer scores are squeezed sideways, which keeps the DTW within 600 MB
REACH = 15  # steps from a staff's middle line within which a played note is drawn on it
LONGEST_PAUSE = 2.0  # seconds
HEAD_WIDTH = 1.3  # staff spaces


class Canvas:
    """One strip's pixels."""

    def __init__(self, sheet: Sheet, index: int, squeeze: float) -> None:
        self.strip, self.staves = sheet.strips[index], sheet.staves[sheet.staves["strip"] == index]
        self.heads = sheet.heads[sheet.columns["strip"][sheet.heads["column"]] == index]
        self.down = SPACE / float(self.staves["space"].max())  # pixels for the page's whole height
        self.across = self.down * float(sheet.leaves["aspect"][self.strip["leaf"]]) * squeeze
        self.height = max(round((self.strip["below"] - self.strip["above"]) * self.down), 1)
        self.width = max(round((self.strip["right"] - self.strip["left"]) * self.across), 2)

    def boxes(self) -> np.ndarray:
        """The detected noteheads as filled boxes."""
        pixels = np.zeros((self.height, self.width), np.float32)
        for head in self.heads:
            x = (head["x"] - self.strip["left"]) * self.across
            y = (head["y"] - self.strip["above"]) * self.down
            across, down = max(head["width"] * self.across / 2, 0.5), head["height"] * self.down / 2
            pixels[max(round(y - down), 0) : round(y + down), max(round(x - across), 0) : round(x + across)] = 1
        return pixels

    def crop(self, ink: np.ndarray) -> np.ndarray:
        rows, columns = (
            np.array(self.strip[names].tolist()) * size
            for names, size in ((["above", "below"], len(ink)), (["left", "right"], ink.shape[1]))
        )
        part = ink[int(rows[0]) : int(rows[1]) + 1, int(columns[0]) : int(columns[1]) + 1]
        return cv2.resize(part, (self.width, self.height), interpolation=cv2.INTER_AREA)

    def rows_of_pitches(self) -> np.ndarray:
        """(height, 128): where each pitch may be printed, on a treble staff over a bass staff."""
        rows, steps = np.zeros((self.height, 128), np.float32), np.arange(-REACH, REACH + 1)
        white = set(natural_pitch(np.arange(7)) % 12)
        for staff in self.staves[self.staves["hand"] != Hand.OTHER]:
            middle = (staff["y"].mean() - self.strip["above"]) * self.down
            for step, pitch in zip(steps, natural_pitch(steps + (BASS if staff["hand"] == Hand.LOWER else TREBLE))):
                y = middle - step * SPACE / 2
                keys = [key for key in (pitch - 1, pitch, pitch + 1) if key == pitch or key % 12 not in white]
                rows[max(round(y - SPACE / 2), 0) : max(round(y + SPACE / 2), 0), keys] = 1
        return rows


def linear(sheet: Sheet, notes: Sequence[Note], strips: range) -> np.ndarray:
    """Time runs evenly along the strips."""
    times = np.array([note.time for note in notes])
    edges = np.cumsum([0, *(Canvas(sheet, i, 1).width for i in strips)])
    return _places((times - times[0]) / max(np.ptp(times), 1e-9) * (edges[-1] - 1), edges, strips)


def with_detector(sheet: Sheet, notes: Sequence[Note], strips: range) -> np.ndarray:
    return _align(sheet, notes, strips, Canvas.boxes)


def without_detector(sheet: Sheet, notes: Sequence[Note], strips: range, document: Document) -> np.ndarray:
    ink = lru_cache(1)(lambda page: page_ink(document, page)[0])
    return _align(sheet, notes, strips, lambda canvas: canvas.crop(ink(int(canvas.strip["page"]))))


def _align(sheet: Sheet, notes: Sequence[Note], strips: range, draw: Callable[[Canvas], np.ndarray]) -> np.ndarray:
    squeeze = min(MOST_COLUMNS / sum(Canvas(sheet, index, 1).width for index in strips), 1)
    canvases = [Canvas(sheet, index, squeeze) for index in strips]
    edges = np.cumsum([0, *(canvas.width for canvas in canvases)])
    length, head = int(edges[-1]), max(round(HEAD_WIDTH * SPACE * squeeze), 1)
    clock = np.cumsum(np.minimum(np.diff([note.time for note in notes], prepend=notes[0].time), LONGEST_PAUSE))
    starts = np.rint(clock / max(clock[-1], 1e-9) * (length - head)).astype(int)
    roll = np.zeros((128, length), np.float32)
    for note, start in zip(notes, starts):
        roll[note.pitch, start : start + head] = 1

    def blocks() -> Iterator[np.ndarray]:
        for canvas in canvases:
            yield -(draw(canvas).T @ np.minimum(canvas.rows_of_pitches() @ roll, 1))

    _, path = block_dtw(blocks(), (length, length))
    return _places(np.interp(starts + head / 2, path[:, 1], path[:, 0]), edges, strips)


def _places(pixels: np.ndarray, edges: np.ndarray, strips: range) -> np.ndarray:
    return strips.start + np.interp(pixels, edges, np.arange(len(edges)))
