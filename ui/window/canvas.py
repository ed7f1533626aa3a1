"""Drawing text and buttons, and remembering where the buttons are."""

from collections.abc import Callable
from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from ..controller.commands import Command
from .lettering import Colour, lettered, width_of

# What a button does: a command, or something of the window's own that may end in one.
Action = Command | Callable[[], Command | None]
WHITE = (255, 255, 255)
BLACK = (0, 0, 0)
UNITS_ACROSS = 56  # the window's shorter side
LEAST_UNIT = 15  # pixels


class Theme(NamedTuple):
    paper: Colour
    desk: Colour
    button: Colour
    text: Colour
    faint: Colour
    accent: Colour
    warning: Colour


class Target(NamedTuple):
    area: Rect
    action: Action


DAY = Theme(
    paper=WHITE,
    desk=(243, 241, 236),
    button=(228, 225, 217),
    text=(35, 35, 35),
    faint=(112, 110, 104),
    accent=(30, 115, 200),
    warning=(185, 95, 10),
)
NIGHT = Theme(
    paper=(20, 20, 22),
    desk=(12, 12, 13),
    button=(44, 44, 48),
    text=(215, 210, 198),
    faint=(140, 138, 132),
    accent=(100, 165, 235),
    warning=(230, 160, 70),
)


def unit_of(window: Rect) -> int:
    """The height of text in pixels, from which every other size follows."""
    return round(max(min(window.size) / UNITS_ACROSS, LEAST_UNIT))


class Canvas:
    """One layer of one frame. `focus` is the target that has the keyboard."""

    def __init__(self, surface: Surface, theme: Theme, focus: int | None = None) -> None:
        self.surface = surface
        self.theme = theme
        self.focus = focus
        self.rect = surface.get_rect()
        self.unit = unit_of(self.rect)
        self.targets: list[Target] = []

    def text(
        self, text: str, area: Rect, colour: Colour | None = None, anchor: str = "midleft", scale: float = 1
    ) -> Rect:
        image = lettered(text, round(self.unit * scale), colour or self.theme.text, area.width)
        return self.surface.blit(image, image.get_rect(**{anchor: getattr(area, anchor)}))

    def width_of(self, text: str) -> int:
        return width_of(text, self.unit)

    def box(self, area: Rect, colour: Colour, line: int = 0) -> None:
        pygame.draw.rect(self.surface, colour, area, line, self.unit // 3)

    def target(self, area: Rect, action: Action) -> None:
        """Make an area answer clicks, touches, and Enter while it has the keyboard's focus."""
        if self.focus == len(self.targets):
            self.box(area, self.theme.accent, max(self.unit // 8, 2))
        self.targets.append(Target(area, action))

    def button(self, label: str, area: Rect, action: Action, *, on: bool = False) -> None:
        self.box(area, self.theme.accent if on else self.theme.button)
        self.text(label, area.inflate(-4, 0), self.theme.paper if on else self.theme.text, "center")
        self.target(area, action)

    def highlight(self, area: Rect, colour: Colour, strength: float) -> None:
        """Tint the paper and leave the print as sharp as it is."""
        light = self.theme is DAY
        film = Surface(area.size)
        film.fill(WHITE if light else BLACK)
        tint = pygame.Color(self.theme.paper).lerp(colour, strength)
        pygame.draw.rect(film, tint, film.get_rect(), 0, self.unit // 4)
        self.surface.blit(film, area, special_flags=pygame.BLEND_RGB_MULT if light else pygame.BLEND_RGB_MAX)

    def wash(self, area: Rect, colour: Colour, opacity: float) -> None:
        film = Surface(area.size, pygame.SRCALPHA)
        pygame.draw.rect(film, (*colour, round(255 * opacity)), film.get_rect(), 0, self.unit // 4)
        self.surface.blit(film, area)
