"""A page's pixels as they lie in its file, and the straightened leaves that they make in any posture."""

import hashlib
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from ....models.detector.symbols import SPACE
from ....models.sheet import Table
from ...scores.pages.document import AS_FILED, Document, Posture
from ...scores.pages.facsimile import Facsimile
from . import glance
from .colour import coloured_ink, has_colour
from .deskew import Straightened, straighten
from .ink import LEAST_RULING, halves, ink_of, staff_space
from .staves import find_staves

PIXELS = 3_600_000  # gives an ordinary page a staff space of about 13 pixels
LEAST_HEIGHT = 16  # pixels
FINER = 1.6  # how much larger small print is rendered
MOST_STRAIGHTENED = 16_000_000  # pixels, or ten ordinary pages; finer ruling is a picture or a sheet of thumbnails
KEY_BYTES = 16


class Half(NamedTuple):
    """A leaf that awaits the detector."""

    span: np.ndarray
    picture: Straightened
    staves: Table


class Pixels:
    """Without annotations. `key` is the same for the same pixels, in whatever file. Raises DamagedPageError."""

    def __init__(self, document: Facsimile, page: int) -> None:
        self._render = partial(document.render_filed, page, for_reading=True)
        self._image = _grey_if_colourless(self._render(_reading_height(document.filed_aspect(page))))
        self._grey = _grey_of(self._image)
        width = str(self._image.width).encode()
        self.key = hashlib.blake2b(self._grey.data, digest_size=KEY_BYTES, salt=width).hexdigest()
        self.is_dark = glance.is_dark(self._grey)
        self.light_print = self.is_dark and glance.has_light_print(self._grey)

    def halves(self, posture: Posture) -> list[Half]:
        """Empty if the page shows no staves that way up."""
        ink, space = ink_and_space(posture.applied(self._image), 0 if posture == AS_FILED else LEAST_RULING)
        if space is not None and space < SPACE:
            ink, space = ink_and_space(posture.applied(self._finer))
        if space is None or ink.size * (SPACE / space) ** 2 > MOST_STRAIGHTENED:
            return []
        found = []
        for left, right in halves(ink, space):
            picture = straighten(ink, space, left, right)
            span = np.array([left, right]) / ink.shape[1]
            found.append(Half(span, picture, find_staves(picture.ink)))
        if not any(len(half.staves) for half in found):
            return []
        only_scraps = all(glance.are_scraps(half.staves, half.picture.ink).all() for half in found)
        return [] if only_scraps and glance.is_askew(ink) else found

    def looks_like_music(self) -> bool:
        return glance.looks_like_music(ink_of(~self._grey if self.light_print else self._grey))

    @cached_property
    def _finer(self) -> Image.Image:
        return self._render(round(self._image.height * FINER))


def page_ink(document: Document, page: int) -> np.ndarray:
    """The ink of an upright page."""
    return ink_of(np.asarray(document.render(page, _reading_height(document.aspect(page)), for_reading=True)))


def ink_and_space(image: Image.Image, least_ruling: float = 0) -> tuple[np.ndarray, float | None]:
    """A picture's ink, coloured heads included, and its staff space in pixels if it has one."""
    ink = ink_of(_grey_of(image))
    space = staff_space(ink, least_ruling)
    if space is not None and image.mode == "RGB" and has_colour(rgb := np.asarray(image)):
        np.maximum(ink, coloured_ink(rgb, space), out=ink)
    return ink, space


def _grey_of(image: Image.Image) -> np.ndarray:
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def _grey_if_colourless(image: Image.Image) -> Image.Image:
    """Most pages are, and then take a quarter of the memory."""
    first, *others = image.split()
    pixels = first.tobytes()
    return first if all(other.tobytes() == pixels for other in others) else image


def _reading_height(aspect: float) -> int:
    return max(round((PIXELS / aspect) ** 0.5), LEAST_HEIGHT)
