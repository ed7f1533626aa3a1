"""The system's window and loudspeaker."""

import ctypes
import os
import sys
from contextlib import suppress
from typing import Self

import numpy as np
import pygame

from ...follower.sources.source import hushed
from ...models.errors import LeafturnError
from ...offline.notes.synthesis import RATE
from ..desktop.identity import APP_ID, ICON, NAME
from .widgets.lettering import forget_fonts

SMALLEST = (640, 480)
SHARE_OF_WIDTH = 0.92  # of the desktop, at the start
SHARE_OF_HEIGHT = 0.88
ICON_SIZE = (256, 256)  # pixels
KEY_REPEAT = (400, 40)  # milliseconds before the first, and between the others
PEAK = 25000  # of a 16-bit sample


class NoScreenError(LeafturnError):
    pass


class Display:
    def __init__(self, size: tuple[int, int] | None = None) -> None:
        _prepare_system()
        try:
            with hushed():
                pygame.display.init()
            # Without a screen SDL quietly draws nowhere, which only a test would want.
            if pygame.display.get_driver() in ("offscreen", "dummy") and "SDL_VIDEODRIVER" not in os.environ:
                raise pygame.error("no display")
            if pygame.display.get_driver() == "x11":  # copying a finished picture through OpenGL only slows it
                os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
            width, height = pygame.display.get_desktop_sizes()[0]
            size = size or (round(SHARE_OF_WIDTH * width), round(SHARE_OF_HEIGHT * height))
            self.window = pygame.Window(NAME, size, resizable=True, allow_high_dpi=True)
        except pygame.error as error:
            raise NoScreenError(
                f"No window can be opened ({error}). Without a screen, use --replay FILE --headless."
            ) from error
        self.window.minimum_size = SMALLEST
        self.window.set_icon(pygame.image.load_sized_svg(ICON, ICON_SIZE))
        pygame.font.init()
        pygame.display.set_allow_screensaver(True)
        self._full_screen = False
        self._caret: pygame.Rect | None = None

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
        x, y = point
        window_width, _ = self.window.size
        scale = self.surface.get_width() / window_width
        return round(x * scale), round(y * scale)

    def adjust(self, *, title: str, full_screen: bool, awake: bool) -> None:
        """The system is told only of what has changed."""
        if title != self.window.title:
            self.window.title = title
        if full_screen != self._full_screen:
            self._full_screen = full_screen
            with suppress(pygame.error):  # not every desktop allows it
                if full_screen:
                    self.window.set_fullscreen(desktop=True)
                else:
                    self.window.set_windowed()
        if pygame.display.get_allow_screensaver() == awake:
            pygame.display.set_allow_screensaver(not awake)

    def adjust_typing(self, caret: pygame.Rect | None, *, repeating: bool) -> None:
        """Put an input method's window at the caret, and let held keys repeat: a held page pedal must not."""
        pygame.key.set_repeat(*KEY_REPEAT if repeating else ())
        if caret and not self._caret:
            self.ask_for_keyboard()
        if caret and caret != self._caret:
            scale = self.window.size[0] / self.surface.get_width()
            pygame.key.set_text_input_rect([round(scale * length) for length in caret])
        self._caret = caret

    def ask_for_keyboard(self) -> None:
        """A touch screen shows its own when typing starts."""
        pygame.key.start_text_input()


def _prepare_system() -> None:
    """What SDL must be told before it starts."""
    os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")
    os.environ.setdefault("SDL_IME_SHOW_UI", "1")  # an input method's list of candidates
    if os.environ.get("WAYLAND_DISPLAY"):  # SDL would try X11 first, which a HiDPI desktop enlarges and blurs
        os.environ.setdefault("SDL_VIDEODRIVER", "wayland,x11")
    # A taskbar shows the window under leafturn's icon, and not under Python's.
    os.environ["SDL_VIDEO_X11_WMCLASS"] = os.environ["SDL_VIDEO_WAYLAND_WMCLASS"] = NAME
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(APP_ID)


def speaker(samples: np.ndarray) -> pygame.mixer.Sound | None:
    """None where there is no loudspeaker."""
    try:
        with hushed():
            pygame.mixer.init(RATE, size=-16, channels=1, allowedchanges=0)
    except pygame.error:
        return None
    return pygame.mixer.Sound(buffer=(samples * PEAK / np.abs(samples).max()).astype(np.int16).tobytes())
