"""A review, painted on the user's own pages. Its colours are multiplied into the paper, so they hide no print."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from ...pencil.marks import PencilMark
from ...reviews.review import Review
from ...scores.pages.document import Document, Posture
from . import style
from .markings import LAID_OUT, LETTER_HEIGHT, Markings, Ring

RING_STROKE = 2.2  # pixels at the height LAID_OUT
THREAD_STROKE = 1.0
THINNEST_RING = 1.2  # pixels at any height
DASHES = 8
DASH_DEGREES = 30
SMOOTHING = 4  # times the size at which a ring is drawn, since Pillow does not smooth lines


class Painted(Document):
    """Its labels leave room for the `pencilled` marks, which a screen draws over it."""

    def __init__(self, document: Document, review: Review, pencilled: Sequence[PencilMark] = ()) -> None:
        super().__init__(document.name, document.files)
        self._document = document
        self.pencilled = pencilled
        self.markings = cache(lambda page: Markings(review, page, document.render(page, LAID_OUT), pencilled))
        sheet = review.sheet
        played_strips = sheet.bars["strip"][review.passes["bar"]]
        self.played_pages: list[int] = np.unique(sheet.strips["page"][played_strips]).tolist()

    def __len__(self) -> int:
        return len(self._document)

    def aspect(self, page: int) -> float:
        return self._document.aspect(page)

    def posture(self, page: int) -> Posture:
        return self._document.posture(page)

    def render(self, page: int, height: int, *, for_reading: bool = False) -> Image.Image:
        image = self._document.render(page, height)
        if page not in self.played_pages:
            return image
        markings = self.markings(page)
        scale = height / LAID_OUT
        wash = Image.new("RGB", image.size, "white")
        pen = ImageDraw.Draw(wash)
        for tint in markings.tints:
            pen.rectangle([scale * edge for edge in tint.area], tint.colour)
        for ring in markings.rings:
            _draw_ring(wash, ring, scale)
        for label in markings.labels:
            baseline = label.area.top + LETTER_HEIGHT * label.size
            style.write(pen, scale * label.area.left, scale * baseline, label.runs, scale * label.size)
            if label.thread:
                ends = [scale * coordinate for coordinate in label.thread]
                pen.line(ends, label.runs[0].colour, max(round(scale * THREAD_STROKE), 1))
        return ImageChops.multiply(image, wash)


def _draw_ring(wash: Image.Image, ring: Ring, scale: float) -> None:
    left, top, right, bottom = (scale * edge for edge in ring.area)
    stroke = max(scale * RING_STROKE, THINNEST_RING)
    corner = (int(left - stroke), int(top - stroke))
    size = [SMOOTHING * int(length + 2 * stroke + 2) for length in (right - left, bottom - top)]
    mask = Image.new("L", (size[0], size[1]))
    edges = np.array([left, top, right, bottom]) - corner * 2 + np.array([-1, -1, 1, 1]) * stroke / 2
    starts, degrees = (range(0, 360, 360 // DASHES), DASH_DEGREES) if ring.dashed else ([0], 360)
    for start in starts:
        ImageDraw.Draw(mask).arc((SMOOTHING * edges).tolist(), start, start + degrees, 255, round(SMOOTHING * stroke))
    wash.paste(ring.colour, corner, mask.reduce(SMOOTHING))
