"""One line of text that is being typed, by keys or through an input method."""

import unicodedata

import pygame
from bidi import get_base_level
from pygame import Rect

from .canvas import Canvas

MOST_LETTERS = 200


def is_commanded(modifiers: int) -> bool:
    """By Ctrl, or by a Mac's Command. Windows' AltGr is Ctrl and Alt."""
    return bool(modifiers & (pygame.KMOD_CTRL | pygame.KMOD_META)) and not modifiers & pygame.KMOD_ALT


class Field:
    """Typing replaces the text that it starts with, if that is `selected`."""

    def __init__(self, text: str = "", *, selected: bool = True, digits: bool = False, secret: bool = False) -> None:
        self.text = text
        self.composing = ""  # what an input method has not yet handed over
        self._caret = len(text)
        self._selected = selected and bool(text)  # all of it
        self._digits = digits
        self._secret = secret

    def take(self, event: pygame.Event) -> bool:
        """Whether the event was typing."""
        if event.type == pygame.TEXTINPUT:
            self.composing = ""
            self.type(event.text)
        elif event.type == pygame.TEXTEDITING:
            self.composing = event.text
        elif event.type == pygame.KEYDOWN:
            return bool(self.composing) or self._press(event.key, event.mod)  # an input method has the keys
        else:
            return False
        return True

    def type(self, text: str) -> None:
        text = "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in text)
        if text.isdecimal() or not self._digits:
            kept = 0 if self._selected else len(self.text)
            self._replace(self._caret, self._caret, text[: max(MOST_LETTERS - kept, 0)])

    def erase(self) -> None:
        self._replace(max(self._caret - 1, 0), self._caret, "")

    def draw(self, canvas: Canvas, area: Rect, hint: str = "", *, active: bool = True) -> None:
        """Text that is too long slides to keep the caret in sight."""
        theme = canvas.theme
        text = "•" * len(self.text) if self._secret else self.text
        before = text[: self._caret] + self.composing
        shown = before + text[self._caret :]
        width = canvas.width_of(shown)
        from_the_right = bool(shown.strip()) and get_base_level(shown) == 1
        reach = width - canvas.width_of(before) if from_the_right else canvas.width_of(before)
        line = Rect(area.left - max(reach + 2 - area.width, 0), 0, width, canvas.px(1.4))
        line.centery = area.centery
        caret = Rect(line.left + reach, line.top, max(canvas.unit // 10, 1), line.height)
        with canvas.clipped(area):
            if self._selected:
                canvas.box(line, theme.tint, radius=0)
            if shown:
                canvas.text(shown, line)
            else:
                canvas.text(hint, area.move(canvas.px(0.25), 0), theme.faint)
            if self.composing:
                composed = canvas.width_of(self.composing)
                canvas.box(Rect(caret.left - composed, line.bottom, composed, caret.width), theme.accent, radius=0)
            if active:
                canvas.box(caret, theme.accent, radius=0)
                canvas.caret = caret

    def _press(self, key: int, modifiers: int) -> bool:
        commanded = is_commanded(modifiers)
        places = {
            pygame.K_LEFT: max(self._caret - 1, 0),
            pygame.K_RIGHT: min(self._caret + 1, len(self.text)),
            pygame.K_HOME: 0,
            pygame.K_END: len(self.text),
        }
        if commanded and key == pygame.K_v:
            self.type(pygame.scrap.get_text().strip())
        elif commanded and key == pygame.K_a:
            self._selected = bool(self.text)
        elif key == pygame.K_BACKSPACE:
            self.erase()
        elif key == pygame.K_DELETE:
            self._replace(self._caret, self._caret + 1, "")
        elif key in places and self.text:
            self._caret = places[key]
            self._selected = False
        else:
            return False
        return True

    def _replace(self, start: int, end: int, text: str) -> None:
        if self._selected:
            start, end = 0, len(self.text)
        self.text = self.text[:start] + text + self.text[end:]
        self._caret = start + len(text)
        self._selected = False
