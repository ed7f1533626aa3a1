"""Icons and rounded boxes, with smooth edges, and QR codes."""

from functools import lru_cache
from io import BytesIO

import pygame
import segno
from pygame import Rect, Surface

from ...screens.theme import Colour, icon_drawing

OVERSAMPLING = 4


@lru_cache(256)
def icon(name: str, size: int, colour: Colour) -> Surface:
    """One of Lucide's, by its name there."""
    drawing = icon_drawing(name).replace("currentColor", pygame.Color(colour).hex[:7])
    return pygame.image.load_sized_svg(BytesIO(drawing.encode()), (size, size))


def draw_box(surface: Surface, area: Rect, colour: Colour, radius: int, line: int = 0) -> None:
    """Filled, or only a `line` thick. pygame's own corners are jagged, so these are quarters of a smooth disc."""
    radius = max(min(radius, area.width // 2, area.height // 2), 0)
    across = area.inflate(-2 * radius, 0)
    down = area.inflate(0, -2 * radius)
    sides = [across, down]
    if line:
        sides = [Rect(across.left, top, across.width, line) for top in (area.top, area.bottom - line)]
        sides += [Rect(left, down.top, line, down.height) for left in (area.left, area.right - line)]
    for side in sides:
        surface.fill(colour, side.clip(surface.get_clip()))
    disc = _disc(radius, colour, line)
    for x, left in ((0, area.left), (radius, across.right)):
        for y, top in ((0, area.top), (radius, down.bottom)):
            surface.blit(disc, (left, top), (x, y, radius, radius))


def draw_qr(surface: Surface, area: Rect, link: str) -> None:
    """Black on white at night too, and in whole pixels, which any camera reads."""
    code = _qr(link, min(area.size))
    surface.blit(code, code.get_rect(center=area.center))


@lru_cache(1)
def _qr(link: str, most_pixels: int) -> Surface:
    code = segno.make_qr(link)
    modules, _ = code.symbol_size()
    file = BytesIO()
    code.save(file, kind="png", scale=max(most_pixels // modules, 1))
    return pygame.image.load(BytesIO(file.getvalue()))


@lru_cache(128)
def _disc(radius: int, colour: Colour, line: int) -> Surface:
    large = Surface((2 * radius * OVERSAMPLING,) * 2, pygame.SRCALPHA)
    large.fill((*colour, 0))
    pygame.draw.circle(large, colour, large.get_rect().center, radius * OVERSAMPLING, line * OVERSAMPLING)
    return pygame.transform.smoothscale(large, (2 * radius, 2 * radius))
