"""Pages rendered in the background at exactly their size on screen, so that a turn only copies pixels."""

import threading
from collections.abc import Callable, Sequence

import pygame
from PIL import Image
from pygame import Surface

from ...models.errors import describe
from ...offline.scores.pages.document import Document
from .canvas import NIGHT

PIXEL_BUDGET = 45_000_000  # for pages that are rendered ahead
DIMMED = [
    round(text + (paper - text) * value / 255) for text, paper in zip(NIGHT.text, NIGHT.paper) for value in range(256)
]


def surface_of(image: Image.Image) -> Surface:
    surface = Surface(image.size, depth=32)
    surface.blit(pygame.image.frombuffer(image.tobytes(), image.size, "RGB"))
    return surface


class Pages:
    def __init__(self, document: Document, wake: Callable[[], object]) -> None:
        self.document, self._wake = document, wake
        self.failure = ""
        self._ready: dict[int, tuple[tuple[int, bool], Surface]] = {}
        self._wanted: dict[int, tuple[int, bool]] | None = {}
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def want(self, shown: dict[int, int], ahead: Sequence[tuple[int, int]], night: bool) -> None:
        """Pages and their heights in pixels: those on screen, and those that may come next."""
        wanted, pixels = {page: (height, night) for page, height in shown.items()}, 0
        for page, height in [*shown.items(), *ahead]:
            if page in shown or page not in wanted:
                pixels += height * height * self.document.aspect(page)
                if pixels < PIXEL_BUDGET:
                    wanted.setdefault(page, (height, night))
        with self._changed:
            self._wanted = wanted
            self._ready = {page: ready for page, ready in self._ready.items() if page in wanted}
            self._changed.notify_all()

    def get(self, page: int, height: int) -> Surface | None:
        """Until it is rendered at this height, an earlier rendering is stretched."""
        if (ready := self._ready.get(page)) is None:
            return None
        return ready[1] if ready[0][0] == height else pygame.transform.scale(ready[1], self.document.size(page, height))

    def wait(self) -> None:
        """Until every wanted page is rendered."""
        with self._changed:
            self._changed.wait_for(lambda: not self._missing())

    def close(self) -> None:
        with self._changed:
            self._wanted = None
            self._changed.notify_all()
        self._thread.join()

    def _missing(self) -> list[tuple[int, tuple[int, bool]]]:
        return [(page, look) for page, look in (self._wanted or {}).items() if self._ready.get(page, [None])[0] != look]

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._wanted is None or self._missing())
                if self._wanted is None:
                    return
                page, (height, night) = self._missing()[0]
            try:
                image = self.document.render(page, height)
            except Exception as error:  # a thread has nobody to raise to
                image = Image.new("RGB", self.document.size(page, height), "white")
                self.failure = describe(error)
            surface = surface_of(image.point(DIMMED) if night else image)
            with self._changed:
                self._ready[page] = ((height, night), surface)
                self._changed.notify_all()
            self._wake()
