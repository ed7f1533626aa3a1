"""A review, painted on the user's own pages."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

from ...models.sheet import Sheet
from ..reviews.review import Review
from ..scores.pages.document import Document, Posture

SLOW = np.array([140, 185, 255])
STEADY = np.array([232, 245, 228])
FAST = np.array([255, 175, 120])
STOP = (205, 30, 40)
REPEATED = (125, 50, 170)
TEXT = (70, 70, 70)
FULL_COLOUR = 1.4  # times as fast, or as slow
LEGEND = "Tempo against the usual bar: blue slower, orange faster.  Red: a stop or restart.  Purple: times played."

PRINT_HEIGHT = 2400  # pixels
SMALLEST_FONT = 4
# So many of each make the page's height.
LINES_OF_TEXT = 105
BOLD_STROKES = 4000
STOP_STROKES = 600
THICKEST_STOP = 3  # strokes: one for each time that the player stopped there

# In fractions of the page.
STOP_OFFSET = 0.008  # to the right of its column
LEGEND_GAP = 0.004  # below the last strip
LOWEST_LEGEND = 0.98


class _Wash:
    """A white picture, whose colours are multiplied into a page."""

    def __init__(self, size: tuple[int, int], height: int) -> None:
        self.image = Image.new("RGB", size, "white")
        self.width = self.image.width
        self.height = height
        self.pen = ImageDraw.Draw(self.image)
        self.font = ImageFont.load_default(max(height / LINES_OF_TEXT, SMALLEST_FONT))


class Painted(Document):
    def __init__(self, document: Document, sheet: Sheet, review: Review) -> None:
        super().__init__(document.name, document.files)
        self._document = document
        self._sheet = sheet
        self._review = review
        self._tempo = review.tempo(sheet)
        self._bar_pages = sheet.strips["page"][sheet.bars["strip"]]
        played = review.passes[review.passes > 0]
        self._usual_passes = np.median(played) if len(played) else 1
        self.played_pages: list[int] = np.unique(self._bar_pages[review.passes > 0]).tolist()

    def __len__(self) -> int:
        return len(self._document)

    def aspect(self, page: int) -> float:
        return self._document.aspect(page)

    def posture(self, page: int) -> Posture:
        return self._document.posture(page)

    def played(self) -> Iterator[Image.Image]:
        """The pages that were played, sharp enough to print."""
        return (self.render(page, PRINT_HEIGHT) for page in self.played_pages)

    def render(self, page: int, height: int, *, for_reading: bool = False) -> Image.Image:
        image = self._document.render(page, height)
        if page not in self.played_pages:
            return image
        wash = _Wash(image.size, height)
        for bar in np.flatnonzero((self._bar_pages == page) & (self._review.passes > 0)).tolist():
            self._paint_bar(wash, bar)
        for column, count in Counter(self._review.stops).items():
            if self._sheet.point(column)["page"] == page:
                self._paint_stop(wash, column, count)
        self._paint_legend(wash, page)
        return ImageChops.multiply(image, wash.image)

    def _paint_bar(self, wash: _Wash, row: int) -> None:
        """Its tempo, and how often it was played if that is more than usual."""
        bar = self._sheet.bars[row]
        strip = self._sheet.strips[bar["strip"]]
        left = bar["left"] * wash.width
        right = bar["right"] * wash.width
        top = strip["top"] * wash.height
        bottom = strip["bottom"] * wash.height
        tempo = self._tempo[row]
        if not np.isnan(tempo) and right > left:
            wash.pen.rectangle((left, top, right, bottom), _tempo_colour(tempo))
            wash.pen.text((left + 3, bottom + 2), f"{tempo:.0%}", TEXT, wash.font, "lt")
        passes = self._review.passes[row]
        if passes > self._usual_passes:
            bold = wash.height / BOLD_STROKES
            wash.pen.text((right - 3, top - 2), f"{passes}x", REPEATED, wash.font, "rb", stroke_width=bold)

    def _paint_stop(self, wash: _Wash, column: int, count: int) -> None:
        strip = self._sheet.strips[self._sheet.columns["strip"][column]]
        x = (self._sheet.point(column)["x"] + STOP_OFFSET) * wash.width
        thickness = max(wash.height // STOP_STROKES, 1) * min(count, THICKEST_STOP)
        wash.pen.line((x, strip["top"] * wash.height, x, strip["bottom"] * wash.height), STOP, thickness)

    def _paint_legend(self, wash: _Wash, page: int) -> None:
        strips = self._sheet.strips[self._sheet.strips["page"] == page]
        y = min(float(strips["below"].max()) + LEGEND_GAP, LOWEST_LEGEND)
        wash.pen.text((wash.width / 2, y * wash.height), LEGEND, TEXT, wash.font, "mt")


def _tempo_colour(tempo: float) -> tuple[int, ...]:
    strength = np.clip(np.log(tempo) / np.log(FULL_COLOUR), -1, 1)
    extreme = FAST if strength > 0 else SLOW
    colour = STEADY + abs(strength) * (extreme - STEADY)
    return tuple(colour.astype(int))
