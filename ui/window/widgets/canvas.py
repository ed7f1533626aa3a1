"""Drawing text, icons and buttons, and remembering where the buttons are. Sizes are in units, unless in a Rect."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from ...controller.commands import Command
from ...controller.snapshot import Button
from ...screens.theme import BLACK, DAY, WHITE, Colour, Theme
from .lettering import Face, lettered, shortened, width_of, wrapped
from .scrolling import Scroller
from .shapes import draw_box, icon

# What a button does: a command, or something of the window's own that may end in one.
Action = Command | Callable[[], Command | None]
UNITS_ACROSS = 56  # the window's shorter side
LEAST_UNIT = 15  # pixels
RADIUS = 0.5
ICON = 1.25
LEADING = 1.3  # times the size of the text
BUTTON_HEIGHT = 2.6
BUTTON_PADDING = 0.9
BUTTON_GAP = 0.5
BUTTON_TEXT = 0.95
ICON_GAP = 0.45
HOVER = 0.06  # the opacity of the shade on what the pointer is over


class Target(NamedTuple):
    area: Rect
    action: Action
    scroller: Scroller | None = None  # that it lies in

    def is_under(self, pixel: tuple[int, int]) -> bool:
        return self.area.collidepoint(pixel) and (self.scroller is None or self.scroller.area.collidepoint(pixel))


def unit_of(window: Rect) -> int:
    """The height of text in pixels, from which every other size follows."""
    return round(max(min(window.size) / UNITS_ACROSS, LEAST_UNIT))


def cut(area: Rect, side: str, length: int) -> Rect:
    """Take a strip off the "left", "right", "top" or "bottom" of an area, which is left with the rest."""
    strip = area.copy()
    dimension = "width" if side in ("left", "right") else "height"
    length = min(length, getattr(area, dimension))
    opposite = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}[side]
    edge = getattr(area, side)
    far_edge = getattr(area, opposite)
    setattr(strip, dimension, length)
    setattr(strip, side, edge)
    setattr(area, dimension, getattr(area, dimension) - length)
    setattr(area, opposite, far_edge)
    return strip


class Canvas:
    """One layer of one frame. `focus` is the target that has the keyboard, and `hover` the one under the pointer."""

    def __init__(
        self, surface: Surface, theme: Theme, now: float, focus: int | None = None, hover: int | None = None
    ) -> None:
        self.surface = surface
        self.theme = theme
        self.now = now
        self.focus = focus
        self.rect = surface.get_rect()
        self.unit = unit_of(self.rect)
        self.line = max(self.unit // 8, 2)  # pixels, for an outline that marks something out
        self.targets: list[Target] = []
        self.scroller: Scroller | None = None  # a layer has one at most
        self.caret: Rect | None = None  # of the field that takes typing
        self.hover = hover
        self._in_scroller = False

    def px(self, units: float) -> int:
        return round(units * self.unit)

    def shows(self, area: Rect) -> bool:
        return self.surface.get_clip().colliderect(area)

    def target_at(self, pixel: tuple[int, int]) -> int | None:
        """The topmost."""
        return max((index for index, target in enumerate(self.targets) if target.is_under(pixel)), default=None)

    # Text

    def face(self, scale: float = 1, *, bold: bool = False) -> Face:
        return Face(self.px(scale), bold)

    def text(
        self,
        text: str,
        area: Rect,
        colour: Colour | None = None,
        anchor: str = "midleft",
        scale: float = 1,
        *,
        bold: bool = False,
    ) -> Rect:
        """One line, shortened to fit. Returns where it lies."""
        face = self.face(scale, bold=bold)
        image = lettered(shortened(text, face, area.width), face, colour or self.theme.text)
        drawn = image.get_rect(**{anchor: getattr(area, anchor)})
        self.surface.blit(image, drawn)
        return drawn

    def lines(self, text: str, width: int, scale: float = 1, most: int = 6) -> tuple[str, ...]:
        return wrapped(text, self.face(scale), width, most) if text else ()

    def paragraph(
        self,
        lines: tuple[str, ...],
        area: Rect,
        colour: Colour | None = None,
        anchor: str = "midleft",
        scale: float = 1,
    ) -> None:
        """It takes its room off the top of the area."""
        for line in lines:
            self.text(line, cut(area, "top", self.px(LEADING * scale)), colour, anchor, scale)

    def width_of(self, text: str, scale: float = 1) -> int:
        return width_of(text, self.face(scale))

    # Shapes

    def icon(self, name: str, area: Rect, colour: Colour | None = None, size: float = ICON) -> None:
        image = icon(name, self.px(size), colour or self.theme.text)
        self.surface.blit(image, image.get_rect(center=area.center))

    def box(self, area: Rect, colour: Colour, line: int = 0, radius: float = RADIUS) -> None:
        draw_box(self.surface, area, colour, self.px(radius), line)

    def rule(self, left: int, top: int, width: int) -> None:
        pygame.draw.rect(self.surface, self.theme.rule, (left, top, width, 1))

    def highlight(self, area: Rect, colour: Colour, strength: float) -> None:
        """Tint the paper and leave the print as sharp as it is."""
        light = self.theme is DAY
        film = Surface(area.size)
        film.fill(WHITE if light else BLACK)
        tint = pygame.Color(self.theme.paper).lerp(colour, strength)
        pygame.draw.rect(film, tint, film.get_rect(), 0, self.unit // 4)
        self.surface.blit(film, area, special_flags=pygame.BLEND_RGB_MULT if light else pygame.BLEND_RGB_MAX)

    def wash(self, area: Rect, colour: Colour, opacity: float, radius: float = 0) -> None:
        film = Surface(area.size, pygame.SRCALPHA)
        pygame.draw.rect(film, (*colour, round(255 * opacity)), film.get_rect(), 0, self.px(radius))
        self.surface.blit(film, area)

    # What can be pressed

    def target(self, area: Rect, action: Action, radius: float = RADIUS) -> None:
        """Make an area answer clicks, touches, and Enter while it has the keyboard's focus."""
        if self.hover == len(self.targets):
            self.wash(area, self.theme.text, HOVER, radius)
        if self.focus == len(self.targets):
            self.box(area, self.theme.text, self.line, radius)
        self.targets.append(Target(area, action, self.scroller if self._in_scroller else None))

    def button_width(self, button: Button, *, labelled: bool = True) -> int:
        if button.icon and not labelled:
            return self.px(BUTTON_HEIGHT)
        icon_room = ICON + ICON_GAP if button.icon else 0
        return self.width_of(button.label, BUTTON_TEXT) + self.px(2 * BUTTON_PADDING + icon_room)

    def button(
        self, button: Button, area: Rect, *, labelled: bool = True, plain: bool = False, radius: float = RADIUS
    ) -> None:
        """A `plain` one has no ground of its own until it is on."""
        ground, ink = self._button_colours(button, plain=plain)
        if ground:
            self.box(area, ground, radius=radius)
        if button.icon and not labelled:
            self.icon(button.icon, area, ink)
        else:
            inner = area.copy()
            inner.width = min(self.button_width(button), area.width) - self.px(2 * BUTTON_PADDING) + 2
            inner.center = area.center
            if button.icon:
                self.icon(button.icon, cut(inner, "left", self.px(ICON)), ink)
            self.text(button.label, inner, ink, "midright" if button.icon else "center", BUTTON_TEXT)
        self.target(area, button.command, radius)

    def add_button(self, button: Button, row: Rect, side: str, *, labelled: bool = True, plain: bool = False) -> None:
        """It takes its room, and a gap, off one side of a row."""
        room = cut(row, side, self.button_width(button, labelled=labelled))
        cut(row, side, self.px(BUTTON_GAP))
        area = room.inflate(0, min(self.px(BUTTON_HEIGHT) - room.height, 0))
        self.button(button, area, labelled=labelled, plain=plain)

    def _button_colours(self, button: Button, *, plain: bool) -> tuple[Colour | None, Colour]:
        theme = self.theme
        if not button.useful:
            return None, theme.rule
        if button.main:
            return theme.accent, theme.paper
        if button.on:
            return theme.tint, theme.accent
        return None if plain else theme.button, theme.warning if button.warning else theme.text

    # Scrolling

    @contextmanager
    def clipped(self, area: Rect) -> Iterator[None]:
        before = self.surface.get_clip()
        self.surface.set_clip(area.clip(before))
        try:
            yield
        finally:
            self.surface.set_clip(before)

    @contextmanager
    def scrolling(self, scroller: Scroller, area: Rect, height: int) -> Iterator[Rect]:
        """Yields where all the content lies, of which only `area` is drawn."""
        scroller.lay_out(area, height, self.now)
        self.scroller = scroller
        self._in_scroller = True
        with self.clipped(area):
            yield Rect(area.left, area.top - scroller.offset, area.width, height)
        self._in_scroller = False
        if scroller.most:
            track = area.inflate(0, -self.px(0.6))
            length = max(track.height * area.height // height, self.px(2))
            top = track.top + (track.height - length) * scroller.offset // scroller.most
            self.box(Rect(area.right - self.px(0.55), top, self.px(0.3), length), self.theme.faint)
        if scroller.offset:
            self.rule(area.left, area.top, area.width)
