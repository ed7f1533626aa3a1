"""From the mouse or a finger to the pencil's commands, while the pencil is out."""

import time
import uuid
from collections.abc import Callable

from ...offline.pencil.marks import LETTERS, Tool
from ..controller.commands import Command
from ..controller.pencil.commands import MOST_POINTS, HoldStill, Write
from ..controller.pencil.ink import Layer, layer_under
from ..controller.pencil.nibs import Nib
from ..controller.snapshot import ScoreSnapshot
from .drawing.bar import music_area
from .drawing.painter import Painter

HOLD_EVERY = 0.5  # seconds


class Pen:
    def __init__(self, painter: Painter, act: Callable[[Command], object]) -> None:
        self.down = False
        self._painter = painter
        self._act = act
        self._nib = Nib()
        self._layer: Layer | None = None  # that is being written on
        self._points: list[tuple[float, float]] = []
        self._joins = False
        self._held = 0.0

    def go_down(self, pixel: tuple[int, int]) -> bool:
        """Whether the press is the pencil's."""
        painter = self._painter
        scene = painter.snapshot.scene if painter.snapshot else None
        if not (isinstance(scene, ScoreSnapshot) and scene.pencil and scene.pencil.out) or painter.panel:
            return False
        if not music_area(painter.canvas.rect).collidepoint(pixel):
            return False
        self.down = True
        self._nib = scene.pencil.nib
        self._layer = None
        self._joins = False
        self._held = 0.0
        painter.focus = None
        self.hold()
        self.move(pixel)
        return True

    def move(self, pixel: tuple[int, int]) -> None:
        """A stroke stays on the page that it first meets. The eraser goes wherever it is taken."""
        erasing = self._nib.tool == Tool.ERASER
        if (self._layer is None or erasing) and (under := self._layer_under(pixel)):
            if self._layer is None or self._layer._replace(ink=under.ink) != under:  # another page, or it has moved
                self._points = []
            self._layer = under
        if self._layer is None:
            return
        if self._nib.tool in LETTERS:
            del self._points[1:]
        self._points.append((pixel[0] - self._layer.left, pixel[1] - self._layer.top))
        if music := self._painter.music:
            music.pencil.show_writing(self._layer, self._write())
        if erasing or len(self._points) == MOST_POINTS:
            self._send()

    def lift(self) -> None:
        self.down = False
        if self._layer and (len(self._points) > 1 or not self._joins):
            self._send()
        if music := self._painter.music:
            music.pencil.lift()

    def hold(self) -> None:
        """Call it often."""
        if self.down and time.perf_counter() > self._held + HOLD_EVERY:
            self._held = time.perf_counter()
            self._act(HoldStill())

    def _layer_under(self, pixel: tuple[int, int]) -> Layer | None:
        scene = self._painter.snapshot.scene if self._painter.snapshot else None
        return layer_under(scene.music.layers, pixel) if isinstance(scene, ScoreSnapshot) else None

    def _write(self) -> Write:
        assert self._layer
        return Write(uuid.uuid4().hex, self._layer.paper, self._nib, tuple(self._points), self._joins)

    def _send(self) -> None:
        if music := self._painter.music:
            music.pencil.let_dry()
        self._act(self._write())
        self._points = self._points[-1:]
        self._joins = True
