"""Icons and rounded boxes, with smooth edges."""

from functools import lru_cache
from io import BytesIO

import pygame
from lucide import lucide_icon
from pygame import Rect, Surface

from .theme import Colour

STROKE = 1.8  # in an icon that is 24 across
OVERSAMPLING = 4


@lru_cache(256)
def icon(name: str, size: int, colour: Colour) -> Surface:
    """One of Lucide's, by its name there."""
    drawing = lucide_icon(name, stroke_width=str(STROKE)).replace("currentColor", pygame.Color(colour).hex[:7])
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


@lru_cache(128)
def _disc(radius: int, colour: Colour, line: int) -> Surface:
    large = Surface((2 * radius * OVERSAMPLING,) * 2, pygame.SRCALPHA)
    large.fill((*colour, 0))
    pygame.draw.circle(large, colour, large.get_rect().center, radius * OVERSAMPLING, line * OVERSAMPLING)
    return pygame.transform.smoothscale(large, (2 * radius, 2 * radius))
