"""Drawing text and buttons, and remembering where the buttons are."""

from collections.abc import Callable
from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from .lettering import Colour, lettered, width_of

Action = Callable[[], object]


class Theme(NamedTuple):
    paper: Colour
    desk: Colour
    button: Colour
    text: Colour
    faint: Colour
    accent: Colour
    warning: Colour


DAY = Theme(
    (255, 255, 255), (243, 241, 236), (228, 225, 217), (35, 35, 35), (112, 110, 104), (30, 115, 200), (185, 95, 10)
)
NIGHT = Theme(
    (20, 20, 22), (12, 12, 13), (44, 44, 48), (215, 210, 198), (140, 138, 132), (100, 165, 235), (230, 160, 70)
)


class Canvas:
    """One frame. `unit` is the height of text, from which every other size follows."""

    def __init__(self, surface: Surface, theme: Theme, focus: int | None = None) -> None:
        self.surface, self.theme, self.rect, self.focus = surface, theme, surface.get_rect(), focus
        self.unit = round(max(min(self.rect.size) / 56, 15))
        self.targets: list[tuple[Rect, Action]] = []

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
        self.targets.append((area, action))

    def button(self, label: str, area: Rect, action: Action, *, on: bool = False) -> None:
        self.box(area, self.theme.accent if on else self.theme.button)
        self.text(label, area.inflate(-4, 0), self.theme.paper if on else self.theme.text, "center")
        self.target(area, action)

    def highlight(self, area: Rect, strength: float) -> None:
        """Tint the paper and leave the print as sharp as it is."""
        light = self.theme.paper[0] > 128
        film = Surface(area.size)
        film.fill("white" if light else "black")
        tint = pygame.Color(self.theme.paper).lerp(self.theme.accent, strength)
        pygame.draw.rect(film, tint, film.get_rect(), 0, self.unit // 4)
        self.surface.blit(film, area, special_flags=pygame.BLEND_RGB_MULT if light else pygame.BLEND_RGB_MAX)

    def wash(self, area: Rect, colour: Colour, opacity: float) -> None:
        film = Surface(area.size, pygame.SRCALPHA)
        pygame.draw.rect(film, (*colour, round(255 * opacity)), film.get_rect(), 0, self.unit // 4)
        self.surface.blit(film, area)
