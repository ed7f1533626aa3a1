"""Pages rendered in the background at exactly their size on screen, so that a turn only copies pixels."""

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pygame
from PIL import Image
from pygame import Surface

from ...follower.layout.spreading import PageSize
from ...offline.scores.pages.document import Document, Posture
from ..screens.pictures import page_picture

PIXEL_BUDGET = 45_000_000  # for pages that are rendered ahead


class Look(NamedTuple):
    size: PageSize
    night: bool


class Picture(NamedTuple):
    look: Look
    posture: Posture
    surface: Surface


def surface_of(image: Image.Image) -> Surface:
    surface = Surface(image.size, depth=32)
    surface.blit(pygame.image.frombuffer(image.tobytes(), image.size, "RGB"))
    return surface


class PagePictures:
    """`wake` is called from another thread whenever a page is ready."""

    def __init__(self, document: Document, wake: Callable[[], object]) -> None:
        self._document = document
        self._wake = wake
        self._failure = ""
        self._ready: dict[int, Picture] = {}
        self._wanted: dict[int, Look] = {}  # the most urgent first
        self._closed = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def want(self, shown: Sequence[PageSize], ahead: Sequence[PageSize], *, night: bool) -> None:
        """Those on screen, and as many of those that may come next as there is memory for."""
        wanted = {size.page: Look(size, night) for size in shown}
        pixels = sum(self._pixels(look.size) for look in wanted.values())
        for size in ahead:
            if size.page not in wanted:
                pixels += self._pixels(size)
                if pixels < PIXEL_BUDGET:
                    wanted[size.page] = Look(size, night)
        with self._changed:
            self._wanted = wanted
            self._ready = {page: picture for page, picture in self._ready.items() if page in wanted}
            self._changed.notify_all()

    def get(self, size: PageSize) -> Surface | None:
        """Until it is rendered at this size, an earlier rendering is stretched."""
        picture = self._ready.get(size.page)
        if picture is None:
            return None
        if picture.posture != self._document.posture(size.page):  # the reading has just put it right
            with self._changed:
                self._changed.notify_all()
            return None
        if picture.look.size == size:
            return picture.surface
        width, _ = self._document.size(size.page, size.height)
        return pygame.transform.scale(picture.surface, (width, size.spread))

    def take_failure(self) -> str:
        """Why a page could not be rendered, once."""
        with self._changed:
            failure = self._failure
            self._failure = ""
        return failure

    def wait(self) -> None:
        """Until every wanted page is rendered."""
        with self._changed:
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._missing())

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join()

    def _pixels(self, size: PageSize) -> float:
        return size.spread * size.height * self._document.aspect(size.page)

    def _missing(self) -> list[int]:
        ready = {(page, picture.look, picture.posture) for page, picture in self._ready.items()}
        return [page for page, look in self._wanted.items() if (page, look, self._document.posture(page)) not in ready]

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._missing())
                if self._closed:
                    return
                page = self._missing()[0]
                look = self._wanted[page]
            posture = self._document.posture(page)
            surface = self._render(page, look)
            with self._changed:
                self._ready[page] = Picture(look, posture, surface)
                self._changed.notify_all()
            self._wake()

    def _render(self, page: int, look: Look) -> Surface:
        image, failure = page_picture(self._document, look.size, night=look.night)
        if failure:
            with self._changed:
                self._failure = failure
        return surface_of(image)
