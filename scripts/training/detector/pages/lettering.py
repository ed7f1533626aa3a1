"""Drawing on a training page in many styles: fonts, and finding room among what is printed."""

import random
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from leafturn.models.detector.symbols import SYMBOL, Symbols, symbol
from leafturn.offline.scores.symbolic.layout import DrawnStaff

from ..store import DECOY, LabelledPage
from ..store import STORED_SPACE as SPACE
from .fonts import (
    BRAVURA,
    HANDWRITING,
    HANDWRITTEN_MUSIC,
    ITALIC,
    KEPT_OUT_MUSIC,
    PLAIN,
    UPRIGHT,
    font_file,
    has_character,
)

BLACK = 0
DARK = 128  # the grey level below which a pixel is inked
STRAY_INK = 0.004  # the share of a box that may be inked, if it is clear

ABOVE = -1  # sides of a staff
BELOW = 1
# In staff spaces from its middle line.
NEAREST_ROOM = (3, 4.5)
FARTHEST_ROOM = 10
ROOM_STEP = 0.5


class Letterer:
    """A grey page that is being drawn on, and the labels of what has been added to it."""

    def __init__(self, page: Image.Image, rng: random.Random, music_font: str | None = None) -> None:
        """The text is in old styles, or in those that go with a `music_font`."""
        self.page = page
        self.rng = rng
        self.music_font = music_font
        is_handwritten = music_font in (*HANDWRITTEN_MUSIC, KEPT_OUT_MUSIC)
        self.upright = HANDWRITING if is_handwritten else PLAIN if music_font else UPRIGHT
        self.italic = HANDWRITING + ITALIC if is_handwritten else ITALIC
        self.pen = ImageDraw.Draw(page)
        self.added: list[np.void] = []

    def font(self, names: Sequence[str], smallest: float, largest: float) -> ImageFont.FreeTypeFont:
        """One of `names`, at a size in staff spaces."""
        file = font_file(self.rng.choice(names))
        return ImageFont.truetype(file, self.rng.uniform(smallest, largest) * SPACE)

    def font_for(self, sign: str, smallest: float, largest: float) -> ImageFont.FreeTypeFont:
        """The music font, or Bravura if that lacks the sign."""
        name = self.music_font
        return self.font([name if name and has_character(name, sign) else BRAVURA], smallest, largest)

    def write(self, x: float, y: float, text: str, font: ImageFont.FreeTypeFont, anchor: str) -> None:
        self.pen.text((x, y), text, BLACK, font, anchor)

    def decoy(self, x: float, y: float, weight: int) -> None:
        self.added += [symbol(DECOY, x, y)] * weight  # pyright: ignore[reportArgumentType]

    def is_clear(self, left: float, top: float, right: float, bottom: float, allowed: float = STRAY_INK) -> bool:
        inside = left >= 0 and top >= 0 and left + 1 < right < self.page.width and bottom < self.page.height
        return inside and (np.asarray(self.page.crop((left, top, right, bottom))) < DARK).mean() <= allowed

    def free_height(self, staff: DrawnStaff, left: float, right: float, side: int, half: float) -> float | None:
        """The nearest height on one side of a staff with room for something `half` high each way."""
        for spaces in np.arange(self.rng.uniform(*NEAREST_ROOM), FARTHEST_ROOM, ROOM_STEP):
            y = staff.middle + side * spaces * SPACE
            if self.is_clear(left, y - half, right, y + half):
                return y
        return None

    def finished(self, labels: Symbols) -> LabelledPage:
        """The page, with the `labels` that it had and those that were added."""
        return LabelledPage(np.asarray(self.page), np.concatenate([labels, np.array(self.added, SYMBOL)]))
