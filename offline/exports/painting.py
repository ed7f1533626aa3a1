"""A review, painted on the user's own pages."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

from ...models.sheet import Sheet
from ..reviews.review import Review
from ..scores.pages.document import Document

SLOW, STEADY, FAST = np.array([140, 185, 255]), np.array([232, 245, 228]), np.array([255, 175, 120])
STOP, REPEATED, TEXT = (205, 30, 40), (125, 50, 170), (70, 70, 70)
PRINT_HEIGHT = 2400
FULL_COLOUR = 1.4  # times as fast, or as slow


class Painted(Document):
    def __init__(self, document: Document, sheet: Sheet, review: Review) -> None:
        super().__init__(document.name, document.files)
        self._document, self._sheet, self._review, self._tempo = document, sheet, review, review.tempo(sheet)
        played = review.passes[review.passes > 0]
        self._usual_passes = np.median(played) if len(played) else 1
        self.played_pages: list[int] = np.unique(sheet.strips["page"][sheet.bars["strip"][review.passes > 0]]).tolist()

    def __len__(self) -> int:
        return len(self._document)

    def aspect(self, page: int) -> float:
        return self._document.aspect(page)

    def played(self) -> Iterator[Image.Image]:
        """The pages that were played, sharp enough to print."""
        return (self.render(page, PRINT_HEIGHT) for page in self.played_pages)

    def render(self, page: int, height: int, *, for_reading: bool = False) -> Image.Image:
        image, sheet = self._document.render(page, height), self._sheet
        if page not in self.played_pages:
            return image
        wash = Image.new("RGB", image.size, "white")
        pen, font, width = ImageDraw.Draw(wash), ImageFont.load_default(max(height / 105, 4)), image.width
        for index in np.flatnonzero((sheet.strips["page"][sheet.bars["strip"]] == page) & (self._review.passes > 0)):
            bar, tempo, passes = sheet.bars[index], self._tempo[index], self._review.passes[index]
            strip = sheet.strips[bar["strip"]]
            left = bar["left"] * width
            right = bar["right"] * width
            top = strip["top"] * height
            bottom = strip["bottom"] * height
            if not np.isnan(tempo) and right > left:
                strength = np.clip(np.log(tempo) / np.log(FULL_COLOUR), -1, 1)
                colour = STEADY + abs(strength) * ((FAST if strength > 0 else SLOW) - STEADY)
                pen.rectangle((left, top, right, bottom), tuple(colour.astype(int)))
                pen.text((left + 3, bottom + 2), f"{tempo:.0%}", TEXT, font, "lt")
            if passes > self._usual_passes:
                pen.text((right - 3, top - 2), f"{passes}x", REPEATED, font, "rb", stroke_width=height / 4000)
        for column, count in Counter(self._review.stops).items():
            if (point := sheet.point(column))["page"] == page:
                strip, x = sheet.strips[sheet.columns["strip"][column]], (point["x"] + 0.008) * width
                pen.line(
                    (x, strip["top"] * height, x, strip["bottom"] * height), STOP, max(height // 600, 1) * min(count, 3)
                )
        y = min(float(sheet.strips["below"][sheet.strips["page"] == page].max()) + 0.004, 0.98) * height
        key = "Tempo against the usual bar: blue slower, orange faster.  Red: a stop or restart.  Purple: times played."
        pen.text((width / 2, y), key, TEXT, font, "mt")
        return ImageChops.multiply(image, wash)
