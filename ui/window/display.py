"""The system's window and loudspeaker."""

import os
from typing import Self

import numpy as np
import pygame

from ...follower.sources.source import hushed
from ...models.errors import LeafturnError
from ...offline.notes.synthesis import RATE
from .lettering import forget_fonts

SMALLEST = (640, 480)


class NoScreenError(LeafturnError):
    pass


class Display:
    def __init__(self, size: tuple[int, int] | None = None) -> None:
        os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")
        try:
            with hushed():
                pygame.display.init()
            # Without a screen SDL quietly draws nowhere, which only a test would want.
            if pygame.display.get_driver() in ("offscreen", "dummy") and "SDL_VIDEODRIVER" not in os.environ:
                raise pygame.error("no display")
            if pygame.display.get_driver() == "x11":  # copying a finished picture through OpenGL only slows it
                os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
            desktop = pygame.display.get_desktop_sizes()[0]
            size = size or (round(0.92 * desktop[0]), round(0.88 * desktop[1]))
            self.window = pygame.Window("leafturn", size, resizable=True, allow_high_dpi=True)
        except pygame.error as error:
            raise NoScreenError(
                f"No window can be opened ({error}). Without a screen, use --replay FILE --headless."
            ) from error
        self.window.minimum_size = SMALLEST
        pygame.font.init()
        self.full_screen = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        forget_fonts()
        self.window.destroy()
        pygame.quit()

    @property
    def surface(self) -> pygame.Surface:
        return self.window.get_surface()

    def pixel(self, point: tuple[int, int]) -> tuple[int, int]:
        """On a HiDPI screen the pointer moves in larger units than the picture has."""
        scale = self.surface.get_width() / self.window.size[0]
        return round(point[0] * scale), round(point[1] * scale)

    def toggle_full_screen(self) -> None:
        self.full_screen = not self.full_screen
        self.window.set_fullscreen(True) if self.full_screen else self.window.set_windowed()

    def keep_awake(self, awake: bool) -> None:
        if pygame.display.get_allow_screensaver() == awake:
            pygame.display.set_allow_screensaver(not awake)


def speaker(samples: np.ndarray) -> pygame.mixer.Sound | None:
    """None where there is no loudspeaker."""
    try:
        with hushed():
            pygame.mixer.init(RATE, -16, 1, allowedchanges=0)
    except pygame.error:
        return None
    return pygame.mixer.Sound(buffer=(samples * 25000 / np.abs(samples).max()).astype(np.int16).tobytes())
