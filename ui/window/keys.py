"""From keys and typing to commands."""

import time
from collections.abc import Callable
from string import ascii_lowercase

import pygame

from ..controller import commands
from ..controller.snapshot import LibrarySnapshot
from ..screens.keys import command_for
from .drawing.painter import Painter
from .drawing.prompts import PromptPainter
from .widgets.canvas import Action
from .widgets.field import is_commanded
from .widgets.focus import first_in_sight, neighbour

ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
SCROLLING = {"page up": -1, "page down": 1, "home": -(10**6), "end": 10**6}  # in screenfuls
SYMBOLS = tuple("[]+=-?12345")  # these are on other keys in other countries, or on the keypad too


class Keys:
    def __init__(self, painter: Painter, act: Callable[[Action], object]) -> None:
        self.quitting = False
        self._painter = painter
        self._act = act
        self._spent = ""  # the letter of a key that opened a field, which must not be typed into it

    def handle(self, event: pygame.Event) -> None:
        painter = self._painter
        field = painter.field
        spent, self._spent = self._spent, ""
        if event.type == pygame.TEXTINPUT and event.text == spent:
            return
        if event.type == pygame.TEXTEDITING and event.text and not field:
            pygame.key.stop_text_input()  # an input method would swallow every letter that is a command
        key = _key_name(event) if event.type == pygame.KEYDOWN else ""
        steering = key in (*ARROWS, *SCROLLING) and painter.focus is not None
        if key == "space" and field and not (painter.panel or field.text or field.composing):  # many pedals send it
            self._press("page down")
            self._spent = " "
        elif field and not steering and field.take(event):
            painter.focus = None
            if not painter.panel:
                self._act(commands.Search(field.text))
        elif key and not (field and _types_a_letter(event)):
            self._press(key, backwards=bool(event.mod & pygame.KMOD_SHIFT))
            self._spent = "" if field else event.unicode

    def _press(self, key: str, *, backwards: bool = False) -> None:
        painter = self._painter
        if key == "ctrl+q":
            self.quitting = True
        elif key == "tab":
            step = -1 if backwards else 1
            self._focus(0 if painter.focus is None else painter.focus + step)
        elif key in ARROWS and painter.browsing:
            self._steer(ARROWS[key])
        elif key in SCROLLING and painter.browsing:
            if scroller := painter.canvas.scroller:
                scroller.page(SCROLLING[key], time.perf_counter())
                painter.focus = None
        elif key == "return" and (action := self._entered()):
            self._act(action)
            if painter.music and not painter.panel:
                painter.focus = None
        elif key == "escape" and painter.focus is not None and not painter.panel:
            painter.focus = None
        elif key == "escape":
            self._act(commands.Cancel())
        elif painter.snapshot and (command := command_for(key, painter.snapshot)):
            self._act(command)

    def _entered(self) -> Action | None:
        """What has the focus; else a prompt's answer, or the best of what a search has found."""
        painter = self._painter
        targets = painter.canvas.targets
        scene = painter.snapshot.scene if painter.snapshot else None
        if painter.focus is not None and painter.focus < len(targets):
            return targets[painter.focus].action
        if isinstance(painter.panel, PromptPainter):
            return painter.panel.answer
        if isinstance(scene, LibrarySnapshot) and not painter.panel and scene.shelf.query and scene.shelf.covers:
            return scene.shelf.covers[0].command
        return None

    def _steer(self, direction: tuple[int, int]) -> None:
        painter = self._painter
        targets = painter.canvas.targets
        if painter.focus is None or painter.focus >= len(targets):
            self._focus(first_in_sight(targets, painter.first_target))
        else:
            self._focus(neighbour(targets, painter.focus, direction))

    def _focus(self, index: int) -> None:
        targets = self._painter.canvas.targets
        self._painter.focus = index % max(len(targets), 1)
        if targets and (target := targets[self._painter.focus]).scroller:
            target.scroller.reveal(target.area, time.perf_counter())


def _types_a_letter(event: pygame.Event) -> bool:
    return bool(event.unicode) and event.unicode.isprintable() and not is_commanded(event.mod)


def _key_name(event: pygame.Event) -> str:
    """Such as "left", "]" or "ctrl+o", where Ctrl is Command too."""
    if event.unicode in SYMBOLS:
        return event.unicode
    name = pygame.key.name(event.key).replace("enter", "return")
    if not (name and name.isascii()) and pygame.KSCAN_A <= event.scancode <= pygame.KSCAN_Z:
        name = ascii_lowercase[event.scancode - pygame.KSCAN_A]  # a Greek or Cyrillic layout has no such letters
    if name == "z" and is_commanded(event.mod) and event.mod & pygame.KMOD_SHIFT:  # a Mac's redo
        name = "y"
    if event.mod & pygame.KMOD_ALT:  # the system's own shortcuts, which SDL passes on as well
        return f"alt+{name}"
    return f"ctrl+{name}" if is_commanded(event.mod) else name
