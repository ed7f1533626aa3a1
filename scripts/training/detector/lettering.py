"""Drawing on a training page in many old styles: fonts, and finding room among what is printed."""

import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from leafturn.models.detector.symbols import SYMBOL, Symbols
from leafturn.offline.scores.symbolic.layout import DrawnStaff

from .store import STORED_SPACE as SPACE
from .store import LabelledPage

FONT_FOLDER = Path("/usr/share/fonts")  # Debian: fonts-urw-base35 fonts-cmu fonts-oldstandard
ITALIC = (
    "C059-Italic.otf",
    "C059-BdIta.otf",
    "NimbusRoman-BoldItalic.otf",
    "NimbusRoman-Italic.otf",
    "cmunbi.ttf",
    "cmunti.ttf",
    "OldStandard-Italic.ttf",
)
UPRIGHT = (
    "C059-Bold.otf",
    "C059-Roman.otf",
    "NimbusRoman-Bold.otf",
    "cmunbx.ttf",
    "OldStandard-Bold.ttf",
    "NimbusSans-Bold.otf",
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


@cache
def font_file(name: str) -> Path:
    return next(FONT_FOLDER.rglob(name))


class Letterer:
    """A grey page that is being drawn on, and the labels of what has been added to it."""

    def __init__(self, page: Image.Image, rng: random.Random) -> None:
        self.page = page
        self.rng = rng
        self.pen = ImageDraw.Draw(page)
        self.added: list[np.void] = []

    def font(self, names: Sequence[str], smallest: float, largest: float) -> ImageFont.FreeTypeFont:
        """One of `names`, at a size in staff spaces."""
        file = font_file(self.rng.choice(names))
        return ImageFont.truetype(file, self.rng.uniform(smallest, largest) * SPACE)

    def write(self, x: float, y: float, text: str, font: ImageFont.FreeTypeFont, anchor: str) -> None:
        self.pen.text((x, y), text, BLACK, font, anchor)

    def is_clear(self, left: float, top: float, right: float, bottom: float, allowed: float = STRAY_INK) -> bool:
        inside = left >= 0 and top >= 0 and right < self.page.width and bottom < self.page.height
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
