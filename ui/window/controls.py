"""From keys, clicks, the wheel and dropped files to commands."""

import time
from collections.abc import Callable
from string import ascii_lowercase

import pygame
from natsort import natsorted, ns

from ..controller import commands
from ..controller.commands import BACK, FORWARD, Command, Show, Topic, Turn
from ..controller.snapshot import ScoreSnapshot, StartSnapshot
from .bar import bar_area
from .canvas import Action
from .display import Display
from .painter import Painter

WHEEL_SECONDS = 0.3  # a touchpad sends many events for one stroke
SYMBOLS = ("[", "]", "+", "=", "-", "?")  # these are on other keys in other countries
EVERYWHERE: dict[str, Command] = {
    **dict.fromkeys(("right", "down", "page down", "space"), Turn(FORWARD)),
    **dict.fromkeys(("left", "up", "page up"), Turn(BACK)),
    **dict.fromkeys(("+", "="), commands.Zoom(1)),
    **dict.fromkeys(("h", "?", "f1"), Show(Topic.HELP)),
    "-": commands.Zoom(-1),
    "n": commands.Toggle("night"),
    "f11": commands.ToggleFullScreen(),
    "escape": commands.Cancel(),
}
SCENE_KEYS: dict[type, dict[str, Command]] = {
    StartSnapshot: {"o": Show(Topic.FOLDER)},
    ScoreSnapshot: {
        "o": commands.ShowStart(),
        "c": Show(Topic.CONTENTS),
        "m": Show(Topic.MARKS),
        "v": Show(Topic.VIEW),
        "i": Show(Topic.INPUT),
        "t": Show(Topic.TAKES),
        "g": Show(Topic.GO_TO_PAGE),
        "f": commands.ToggleFreeze(),
        "b": commands.ToggleBookmark(),
        "l": commands.ToggleLoop(),
        "r": commands.ToggleRepeats(),
        "k": commands.KeepTake(),
        "home": commands.GoToPage(0),
        "end": commands.GoToEnd(),
        "]": commands.StepBar(FORWARD),
        "[": commands.StepBar(BACK),
        **dict.fromkeys(("return", "enter"), commands.PickBar()),
    },
}


class Controls:
    def __init__(self, display: Display, painter: Painter, send: Callable[[Command], object]) -> None:
        self.quitting = False
        self._display = display
        self._painter = painter
        self._send = send
        self._wheeled = -float("inf")
        self._dropped: list[str] = []

    def handle(self, event: pygame.Event) -> None:
        panel = self._painter.panel
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.quitting = True
        elif panel and (action := panel.action_for(event, self._painter.canvas)):
            self._act(action)
        elif event.type == pygame.KEYDOWN:
            self._press(_key_name(event), event.mod)
        elif event.type == pygame.MOUSEMOTION:
            self._send(commands.ShowButtons())
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._click(self._display.pixel(event.pos))
        elif event.type == pygame.MOUSEWHEEL and event.y and time.perf_counter() > self._wheeled + WHEEL_SECONDS:
            self._wheeled = time.perf_counter()
            self._act(Turn(BACK if event.y > 0 else FORWARD))
        elif event.type == pygame.DROPFILE:
            self._dropped.append(event.file)
        elif event.type == pygame.DROPCOMPLETE and self._dropped:
            self._send(commands.Open(tuple(natsorted(self._dropped, alg=ns.PATH | ns.IGNORECASE))))
            self._dropped.clear()

    def _act(self, action: Action) -> None:
        if isinstance(action, Command):
            self._send(action)
        elif command := action():
            self._send(command)

    def _click(self, pixel: tuple[int, int]) -> None:
        painter = self._painter
        canvas = painter.canvas
        painter.focus = None
        self._send(commands.ShowButtons())
        if hit := [target for target in canvas.targets if target.area.collidepoint(pixel)]:
            self._act(hit[-1].action)
        elif painter.panel:
            if not painter.panel.card(canvas).collidepoint(pixel):
                self._send(commands.Cancel())
        elif painter.music and bar_area(canvas.rect).collidepoint(pixel):
            self._send(commands.StopPicking())
        elif painter.music:
            x, _ = pixel
            self._send(commands.PointAt(painter.music.place_under(pixel), across=x / canvas.rect.width))

    def _press(self, key: str, modifiers: int) -> None:
        painter = self._painter
        targets = painter.canvas.targets
        if key == "q" and modifiers & (pygame.KMOD_CTRL | pygame.KMOD_META):
            self.quitting = True
        elif key == "tab" or (painter.panel and key in ("up", "down")):
            step = -1 if key == "up" or modifiers & pygame.KMOD_SHIFT else 1
            painter.focus = 0 if painter.focus is None else (painter.focus + step) % max(len(targets), 1)
        elif key in ("return", "enter") and painter.focus is not None and painter.focus < len(targets):
            self._act(targets[painter.focus].action)
            if not painter.panel:
                painter.focus = None
        elif painter.panel:
            if key == "escape":
                self._send(commands.Cancel())
        elif key == "escape" and painter.focus is not None:
            painter.focus = None
        elif painter.snapshot:
            scene_keys = SCENE_KEYS.get(type(painter.snapshot.scene), {})
            if command := scene_keys.get(key) or EVERYWHERE.get(key):
                self._act(command)


def _key_name(event: pygame.Event) -> str:
    symbol = getattr(event, "unicode", "")
    if symbol in SYMBOLS:
        return symbol
    name = pygame.key.name(event.key)
    if not (name and name.isascii()) and pygame.KSCAN_A <= event.scancode <= pygame.KSCAN_Z:
        return ascii_lowercase[event.scancode - pygame.KSCAN_A]  # a Greek or Cyrillic layout has no such letters
    return name
