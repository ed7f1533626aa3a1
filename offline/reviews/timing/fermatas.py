"""Fermatas, which the detector does not read. They are sought by template matching, and only where a take lingered."""

from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from ....models.sheet import Sheet
from ...scores.pages.document import Document

SPACE = 8  # pixels between two staff lines, in what is compared
SMALLEST_SPACE = 1 / 400  # of a page's height, which bounds its picture
BLUR = ImageFilter.GaussianBlur(0.8)  # so that the weight of the print matters less
OVERSAMPLING = 8
LIKENESS = 0.75  # a correlation. Fermatas mostly have over 0.8, and slurs, dots and hollow heads under 0.72

# In staff spaces.
SIZES = ((2.0, 1.2), (2.4, 1.4), (2.8, 1.6))  # the widths and heights that engravers give it
CROWN = 0.33  # the arc's thickness at its top
TIP = 0.12  # and at its ends
DOT_RADIUS = 0.24
CLEARANCE = 0.25  # of blank paper round it
OVERHANG = 2  # beyond a bar's end, since one may stand over the barline
REACH = 7  # above and below the staves, if the next line is no nearer


class Fermatas:
    """Those on the pages of a document that was read as this Sheet. Any thread may ask."""

    def __init__(self, document: Document, sheet: Sheet) -> None:
        self._document = document
        self._sheet = sheet
        self._picture = lru_cache(2)(self._render)
        self._in_bar = cache(self._seek)

    def frees(self, bar: int) -> bool:
        """Whether this row of the Sheet's bars may take its time: it has a fermata, or leads into one."""
        return any(map(self._in_bar, range(bar, min(bar + 2, len(self._sheet.bars)))))

    def _seek(self, row: int) -> bool:
        import cv2  # slow to load, and many takes never linger

        bar = self._sheet.bars[row]
        strip = self._sheet.strips[bar["strip"]]
        page = self._picture(int(strip["page"]))
        left = bar["left"] * page.width
        right = max(bar["right"] * page.width, left) + OVERHANG * SPACE
        top = max(strip["above"] * page.height - SPACE, strip["top"] * page.height - REACH * SPACE)
        bottom = min(strip["below"] * page.height + SPACE, strip["bottom"] * page.height + REACH * SPACE)
        seen = np.asarray(page.crop((left, top, right, bottom)).filter(BLUR))
        fitting = (template for template in _templates() if np.less(template.shape, seen.shape).all())
        return any(cv2.matchTemplate(seen, template, cv2.TM_CCOEFF_NORMED).max() > LIKENESS for template in fitting)

    def _render(self, page: int) -> Image.Image:
        staves = self._sheet.staves
        spaces = staves["space"][self._sheet.strips["page"][staves["strip"]] == page]
        return self._document.render(page, round(SPACE / spaces.max(initial=SMALLEST_SPACE))).convert("L")


@cache
def _templates() -> list[np.ndarray]:
    """Upright, and as it hangs under a staff."""
    upright = [_drawn(width, height) for width, height in SIZES]
    return upright + [template[::-1] for template in upright]


def _drawn(width: float, height: float) -> np.ndarray:
    """Half an ellipse, less a smaller one, and the dot."""
    scale = OVERSAMPLING * SPACE
    across, down = (OVERSAMPLING * round((length + 2 * CLEARANCE) * SPACE) for length in (width, height))
    picture = Image.new("L", (across, down), "white")
    pen = ImageDraw.Draw(picture)
    middle, foot = across / 2, (CLEARANCE + height) * scale
    for colour, radii in (("black", (width / 2, height)), ("white", (width / 2 - TIP, height - CROWN))):
        reach, rise = (scale * radius for radius in radii)
        pen.pieslice((middle - reach, foot - rise, middle + reach, foot + rise), 180, 360, colour)
    pen.circle((middle, foot - DOT_RADIUS * scale), DOT_RADIUS * scale, "black")
    return np.asarray(picture.reduce(OVERSAMPLING).filter(BLUR))
