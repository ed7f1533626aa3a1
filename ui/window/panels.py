"""Menus and prompts, shown over the screen."""

from collections.abc import Callable
from typing import NamedTuple

import pygame
from pygame import Rect

from .canvas import Action, Canvas


class Row(NamedTuple):
    """A row with no action is only read."""

    label: str
    action: Action | None = None
    value: str = ""


class Panel:
    def __init__(self, title: str) -> None:
        self.title, self.card = title, Rect()

    def draw(self, canvas: Canvas, close: Action) -> None:
        unit, height = canvas.unit, self._height(canvas)
        canvas.wash(canvas.rect, (0, 0, 0), 0.3)
        card = self.card = Rect(0, 0, min(40 * unit, canvas.rect.width - unit), height + 5 * unit)
        card.center = canvas.rect.center
        canvas.box(card, canvas.theme.desk)
        canvas.box(card, canvas.theme.button, 1)
        head = Rect(card.left + unit, card.top + unit // 2, card.width - 2 * unit, 3 * unit)
        canvas.text(self.title, Rect(head.topleft, (head.width - 6 * unit, head.height)), scale=1.2)
        self._fill(canvas, Rect(head.left, head.bottom + unit // 2, head.width, height))
        canvas.button("Close", Rect(head.right - 5 * unit, head.top + unit // 3, 5 * unit, round(2.3 * unit)), close)

    def handle(self, event: pygame.Event) -> bool:
        """Whether the event was for this panel."""
        return False

    def _height(self, canvas: Canvas) -> int:
        """Of the room under the title."""
        raise NotImplementedError

    def _fill(self, canvas: Canvas, area: Rect) -> None:
        raise NotImplementedError


class Menu(Panel):
    """`rows` is asked again after each action, so that it shows the new state."""

    def __init__(self, title: str, rows: Callable[[], list[Row]]) -> None:
        super().__init__(title)
        self._source, self._rows, self._first, self._room = rows, rows(), 0, 1

    def _step(self, canvas: Canvas) -> int:
        return round((2.7 if any(row.action for row in self._rows) else 1.8) * canvas.unit)

    def _height(self, canvas: Canvas) -> int:
        return self._step(canvas) * min(
            len(self._rows), max((canvas.rect.height - 7 * canvas.unit) // self._step(canvas), 2)
        )

    def _fill(self, canvas: Canvas, area: Rect) -> None:
        unit, step = canvas.unit, self._step(canvas)
        paged = len(self._rows) > area.height // step
        self._room = area.height // step - paged
        self._first = max(min(self._first, len(self._rows) - self._room), 0)
        for index, row in enumerate(self._rows[self._first : self._first + self._room]):
            place = Rect(area.left, area.top + index * step, area.width, step - unit // 4)
            inner = place.inflate(-unit, 0)
            if row.action:
                canvas.box(place, canvas.theme.button)
                canvas.target(place, lambda action=row.action: self._choose(action))
            value = canvas.text(
                row.value,
                Rect(inner.centerx, inner.top, inner.width // 2, inner.height),
                canvas.theme.accent,
                "midright",
            )
            inner.width -= value.width + unit // 2
            canvas.text(row.label, inner)
        for side, label in enumerate(("▲  Earlier", "▼  Later") if paged else ()):
            place = Rect(area.left + side * area.width // 2, area.bottom - step, area.width // 2, step).inflate(
                -unit // 4, -unit // 4
            )
            canvas.button(label, place, lambda side=side: self._scroll((2 * side - 1) * self._room))

    def handle(self, event: pygame.Event) -> bool:
        if event.type == pygame.MOUSEWHEEL:
            self._scroll(-3 * event.y)
        elif event.type == pygame.KEYDOWN and event.key in (pygame.K_PAGEUP, pygame.K_PAGEDOWN):
            self._scroll(self._room if event.key == pygame.K_PAGEDOWN else -self._room)
        else:
            return False
        return True

    def _scroll(self, rows: int) -> None:
        self._first += rows

    def _choose(self, action: Action) -> None:
        action()
        self._rows = self._source()


class Prompt(Panel):
    """Asks for a password, or with `digits` for a number, which can then be tapped in too."""

    def __init__(self, title: str, submit: Callable[[str], object], *, digits: bool = False) -> None:
        super().__init__(title)
        self._submit, self._digits, self._text = submit, digits, ""

    def _height(self, canvas: Canvas) -> int:
        return (6 if self._digits else 3) * canvas.unit

    def _fill(self, canvas: Canvas, area: Rect) -> None:
        unit = canvas.unit
        field = Rect(area.left, area.top, area.width - 6 * unit, round(2.5 * unit))
        canvas.box(field, canvas.theme.paper)
        canvas.text((self._text if self._digits else "•" * len(self._text)) + "|", field.inflate(-unit, 0))
        canvas.button(
            "OK",
            Rect(area.right - 5 * unit, area.top, 5 * unit, field.height),
            lambda: self._submit(self._text),
            on=True,
        )
        for index, key in enumerate("1234567890←" if self._digits else ""):
            place = Rect(
                area.left + index * area.width // 11, area.top + 3 * unit, area.width // 11 - unit // 4, field.height
            )
            canvas.button(key, place, lambda key=key: self._type(key))

    def handle(self, event: pygame.Event) -> bool:
        if event.type == pygame.TEXTINPUT:
            self._type(event.text)
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_BACKSPACE:
            self._type("←")
        elif event.type == pygame.KEYDOWN and event.key in (pygame.K_RETURN, pygame.K_KP_ENTER):
            self._submit(self._text)
        else:
            return event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE
        return True

    def _type(self, text: str) -> None:
        if text == "←":
            self._text = self._text[:-1]
        elif text.isdecimal() or not self._digits:
            self._text = (self._text + text)[: 6 if self._digits else 200]
