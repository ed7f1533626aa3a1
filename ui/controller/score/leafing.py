"""The views that turning by hand would bring, for a screen that may have to turn by itself."""

from typing import NamedTuple

from ....follower.layout.geometry import Geometry, ShownBand
from ....follower.layout.view import Layout
from ...wording import pages_named
from ..commands import BACK, FORWARD
from ..pencil.ink import Layer
from ..pencil.layers import Layering

STRIDE = 8  # leaves by which the player moves before other views are wanted
LEAVES_BEHIND = 24
LEAVES_AHEAD = 64


class Opening(NamedTuple):
    """What a screen shows after a turn."""

    bands: tuple[ShownBand, ...]
    label: str
    layers: tuple[Layer, ...]  # of pencil marks


class Leafing(NamedTuple):
    """It is cheap to make and to compare. Any thread may ask for its views."""

    geometry: Geometry
    around: int  # a leaf
    layering: Layering | None = None

    def views(self) -> tuple[Opening, ...]:
        """In the book's order: all of a score of usual length, and the part of a thick book around the player."""
        start = self.geometry.screen.open_at(self.around)
        layouts = [
            *reversed(self._turns(start, BACK, LEAVES_BEHIND)),
            start,
            *self._turns(start, FORWARD, LEAVES_AHEAD),
        ]
        return tuple(map(self._opening, layouts))

    def _opening(self, layout: Layout) -> Opening:
        bands = self.geometry.show(layout.view)
        label = f"p. {pages_named(band.page for band in layout.view)}"
        return Opening(bands, label, self.layering.over(bands) if self.layering else ())

    def _turns(self, start: Layout, direction: int, leaves: int) -> list[Layout]:
        screen = self.geometry.screen
        met = {start: None}
        layout = screen.turned(start, direction)
        while layout not in met and abs(screen.leaf_showing(layout.view[0]) - self.around) <= leaves:
            met[layout] = None
            layout = screen.turned(layout, direction)
        return list(met)[1:]
