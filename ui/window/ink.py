"""Pencil marks as pictures, made in the background, so that a frame only copies the tiles that have ink in them."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from io import BytesIO
from typing import NamedTuple

import numpy as np
import pygame
from pygame import Rect, Surface

from ...follower.layout.geometry import Box
from ...follower.layout.spreading import PageSize
from ..controller.pencil.ink import Ink

TILE = 64  # pixels

Tiles = list[tuple[Surface, tuple[int, int]]]  # each with its place in the page's picture


class Inked(NamedTuple):
    highlights: Tiles
    others: Tiles
    night: bool

    def draw(self, surface: Surface, left: int, top: int, *, highlights: bool) -> None:
        """With the page's picture at this corner."""
        blending = (pygame.BLEND_RGB_MAX if self.night else pygame.BLEND_RGB_MULT) if highlights else 0
        tiles = self.highlights if highlights else self.others
        surface.fblits([(tile, (left + x, top + y)) for tile, (x, y) in tiles], blending)


class InkPictures:
    """`wake` is called from another thread whenever one is ready."""

    def __init__(self, wake: Callable[[], object]) -> None:
        self._wake = wake
        self._thread = ThreadPoolExecutor(1)
        self._wanted: dict[Ink, Future[Inked]] = {}
        self._latest: dict[PageSize, Inked] = {}
        self._lock = threading.Lock()

    def want(self, inks: Iterable[Ink]) -> None:
        """The most urgent first."""
        wanted = dict.fromkeys(inks)
        for ink in self._wanted.keys() - wanted.keys():
            self._wanted[ink].cancel()
        sizes = {ink.size for ink in wanted}
        with self._lock:
            self._latest = {size: picture for size, picture in self._latest.items() if size in sizes}
        self._wanted = {ink: self._wanted.get(ink) or self._begin(ink) for ink in wanted}

    def get(self, ink: Ink) -> Inked | None:
        """Until it is ready, the page as it was before the last strokes."""
        picture = self._latest.get(ink.size)
        return picture if picture and picture.night == ink.night else None

    def is_ready(self, ink: Ink) -> bool:
        return self._wanted[ink].done()

    def wait(self) -> None:
        wait(self._wanted.values())

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _begin(self, ink: Ink) -> Future[Inked]:
        def work() -> Inked:
            picture = inked(ink)
            with self._lock:
                self._latest[ink.size] = picture
            return picture

        future = self._thread.submit(work)
        future.add_done_callback(lambda _: self._wake())
        return future


def inked(ink: Ink) -> Inked:
    highlights, others = (_tiles(ink, highlights=highlights) for highlights in (True, False))
    return Inked(highlights, others, ink.night)


def _tiles(ink: Ink, *, highlights: bool) -> Tiles:
    box = ink.bounds(highlights=highlights)
    if box is None:
        return []
    picture = pygame.image.load(BytesIO(ink.svg(highlights=highlights, box=box).encode()), "ink.svg")
    tiles = []
    for area in _covered(picture):
        tile = Surface(area.size, pygame.SRCALPHA)
        if highlights:  # which are blended by colour alone, and this one changes nothing
            tile.fill("black" if ink.night else "white")
        tile.blit(picture, (0, 0), area)
        tiles.append((tile, (box.left + area.left, box.top + area.top)))
    return tiles


def _covered(picture: Surface) -> list[Rect]:
    covered = pygame.surfarray.pixels_alpha(picture).T
    for axis in (0, 1):
        covered = np.maximum.reduceat(covered, range(0, covered.shape[axis], TILE), axis)
    boxes = (Box(column * TILE, row * TILE, TILE, TILE) for row, column in np.argwhere(covered).tolist())
    return [picture.get_rect().clip(box) for box in boxes]
