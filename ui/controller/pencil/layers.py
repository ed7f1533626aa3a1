"""The layers of ink over a screen's bands."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from ....follower.layout.geometry import Box, LayoutKind, ShownBand
from ....follower.layout.spreading import PageSize, slices_of
from ....models.sheet import Sheet
from ....offline.scores.pages.document import Document
from ..setlist.joining import JoinedDocument
from .ink import Ink, Layer
from .pads import Pads
from .paper import Paper

USUAL_SPACE = 0.006  # of a page's height, for one whose staves are not known
SAME_PLACE = 2  # pixels by which rounding may part two bands of a page


class Look(NamedTuple):
    """Of one screen."""

    width: int
    layout: LayoutKind
    night: bool


class Layers:
    """For the pages of one document, as they were read.

    Attributes:
        sources: For each page, the score that it is from and its page there.
    """

    def __init__(self, pads: Pads, document: Document, sheet: Sheet) -> None:
        joined = isinstance(document, JoinedDocument)
        self.sources = document.sources if joined else [(document, page) for page in range(len(document))]
        self._pads = pads
        self._sheet = sheet
        self._inks: WeakValueDictionary[tuple[PageSize, bool], Ink] = WeakValueDictionary()
        self._spaces: dict[int, float] = {}

    def over(self, bands: Sequence[ShownBand], look: Look) -> tuple[Layer, ...]:
        """Bands that continue each other get one, so that a stroke can cross from a line to the next."""
        layers: list[Layer] = []
        for part in bands:
            layer = self._layer(part, _room(part, bands, look.width), look)
            if layers and _continues(layers[-1], layer):
                above = layers.pop()
                height = layer.shown.top + layer.shown.height - above.shown.top
                layer = above._replace(paper=above.paper._replace(shown=above.paper.shown._replace(height=height)))
            layers.append(layer)
        return tuple(layers)

    def ahead(self, sizes: Sequence[PageSize], look: Look) -> tuple[Ink, ...]:
        stacked = (self._stacked(size)[0] if look.layout == LayoutKind.SCROLL else size for size in sizes)
        return tuple(ink for size in stacked if (ink := self._ink(size, look)))

    def _layer(self, part: ShownBand, room: range, look: Look) -> Layer:
        """A margin that is cropped off can still be written on, as far as the screen has room for it."""
        band, size, box = part.band, part.size, part.page
        if look.layout == LayoutKind.SCROLL:
            size, offsets = self._stacked(size)
            box = box._replace(top=box.top - offsets.get((band.left, band.top), 0))
        left = max(round(band.left * box.width), room.start - box.left)
        right = min(round(band.right * box.width), room.stop - box.left)
        shown = Box(left, part.shown.top - box.top, right - left, part.shown.height)
        space = round(self._space(band.page) * size.height, 2)
        document, page = self.sources[band.page]
        paper = Paper(document.content_key, page, document.posture(page).turns, box.width, size, space, shown)
        return Layer(paper, box.left, box.top, self._ink(size, look))

    def _stacked(self, size: PageSize) -> tuple[PageSize, dict[tuple[float, float], int]]:
        """A scroll shows the paper between two lines twice, once with each. For ink, that moves them further apart.

        Returns the page so, and how much lower each line then lies, by its band's left and top.
        """
        strips = self._sheet.strips
        strips = np.sort(strips[strips["page"] == size.page], order=["leaf", "top"])
        slices = size.slices or slices_of(self._sheet, size.page, 0)
        offsets = {}
        twice = 0.0
        before = (-1, 0.0)
        for part, (leaf, above, below) in zip(slices, strips[["leaf", "above", "below"]].tolist()):
            twice = twice + before[1] - above if leaf == before[0] else 0.0
            offsets[part.left, above] = round(twice * size.spread)
            before = leaf, below
        slices = tuple(part._replace(drop=part.drop + offset) for part, offset in zip(slices, offsets.values()))
        return size._replace(spread=size.spread + max([0, *offsets.values()]), slices=slices), offsets

    def _ink(self, size: PageSize, look: Look) -> Ink | None:
        """The same object for as long as it looks the same."""
        document, page = self.sources[size.page]
        marks = self._pads.on(document.content_key, page)
        ink = self._inks.get((size, look.night))
        if marks and (ink is None or ink.marks is not marks):
            leaves = self._sheet.leaves
            width = round(size.height * leaves["aspect"][leaves["page"].searchsorted(size.page)])
            ink = self._inks[size, look.night] = Ink(marks, width, size, look.night)
        return ink if marks else None

    def _space(self, page: int) -> float:
        if page not in self._spaces:
            staves = self._sheet.staves
            spaces = staves["space"][self._sheet.strips["page"][staves["strip"]] == page]
            self._spaces[page] = float(np.median(spaces)) if len(spaces) else USUAL_SPACE
        return self._spaces[page]


class Layering(NamedTuple):
    """For the views that a screen may turn to by itself."""

    layers: Layers
    look: Look
    revision: int  # of the marks

    def over(self, bands: Sequence[ShownBand]) -> tuple[Layer, ...]:
        return self.layers.over(bands, self.look)


def _room(part: ShownBand, bands: Sequence[ShownBand], screen_width: int) -> range:
    """The columns of pixels up to the screen's edge, or halfway to the page beside it."""
    left, right = 0, screen_width
    for other in bands:
        if other.band.side < part.band.side:
            left = max(left, (other.shown.left + other.shown.width + part.shown.left) // 2)
        elif other.band.side > part.band.side:
            right = min(right, (part.shown.left + part.shown.width + other.shown.left) // 2)
    return range(left, right)


def _continues(above: Layer, below: Layer) -> bool:
    upper, lower = above.shown, below.shown
    same_page = above.paper.size == below.paper.size and (above.left, upper.left) == (below.left, lower.left)
    return same_page and max(abs(above.top - below.top), abs(lower.top - upper.top - upper.height)) <= SAME_PLACE
