"""Drawing menus and prompts over the screen. Sizes are in units of the canvas."""

from abc import ABC, abstractmethod
from functools import partial

import pygame
from pygame import Rect

from ..controller.commands import Answer, Cancel, Choose
from ..controller.snapshot import Menu, Prompt
from .canvas import BLACK, Action, Canvas

CARD_WIDTH = 40
CHOICE_HEIGHT = 2.7
LINE_HEIGHT = 1.8  # in a menu that is only read
WHEEL_ROWS = 3
BACKSPACE = "←"
KEYPAD = "1234567890" + BACKSPACE
MOST_DIGITS = 6
MOST_LETTERS = 200


class PanelPainter(ABC):
    def __init__(self, title: str) -> None:
        self.title = title

    def card(self, canvas: Canvas) -> Rect:
        unit = canvas.unit
        card = Rect(0, 0, min(CARD_WIDTH * unit, canvas.rect.width - unit), self._height(canvas) + 5 * unit)
        card.center = canvas.rect.center
        return card

    def draw(self, canvas: Canvas) -> None:
        unit = canvas.unit
        card = self.card(canvas)
        canvas.wash(canvas.rect, BLACK, 0.3)
        canvas.box(card, canvas.theme.desk)
        canvas.box(card, canvas.theme.button, line=1)
        head = Rect(card.left + unit, card.top + unit // 2, card.width - 2 * unit, 3 * unit)
        canvas.text(self.title, Rect(head.topleft, (head.width - 6 * unit, head.height)), scale=1.2)
        self._fill(canvas, Rect(head.left, head.bottom + unit // 2, head.width, self._height(canvas)))
        close = Rect(head.right - 5 * unit, head.top + unit // 3, 5 * unit, round(2.3 * unit))
        canvas.button("Close", close, Cancel())

    @abstractmethod
    def action_for(self, event: pygame.Event, canvas: Canvas) -> Action | None:
        """None for an event that is not the panel's own."""

    @abstractmethod
    def _height(self, canvas: Canvas) -> int:
        """Of the room under the title, in pixels."""

    @abstractmethod
    def _fill(self, canvas: Canvas, area: Rect) -> None: ...


class MenuPainter(PanelPainter):
    def __init__(self, menu: Menu) -> None:
        super().__init__(menu.title)
        self.menu = menu
        self._scrolled = 0  # rows

    def action_for(self, event: pygame.Event, canvas: Canvas) -> Action | None:
        if event.type == pygame.MOUSEWHEEL:
            return partial(self._scroll, canvas, -WHEEL_ROWS * event.y)
        if event.type == pygame.KEYDOWN and event.key in (pygame.K_PAGEUP, pygame.K_PAGEDOWN):
            direction = 1 if event.key == pygame.K_PAGEDOWN else -1
            return partial(self._scroll, canvas, direction * len(self._visible(canvas)))
        return None

    def _row_height(self, canvas: Canvas) -> int:
        has_choices = any(row.command for row in self.menu.rows)
        return round((CHOICE_HEIGHT if has_choices else LINE_HEIGHT) * canvas.unit)

    def _slots(self, canvas: Canvas) -> int:
        """How many rows high the menu is."""
        fitting = (canvas.rect.height - 7 * canvas.unit) // self._row_height(canvas)
        return min(len(self.menu.rows), max(fitting, 2))

    def _height(self, canvas: Canvas) -> int:
        return self._slots(canvas) * self._row_height(canvas)

    def _visible(self, canvas: Canvas) -> range:
        """Where not all rows fit, the last slot is for the buttons that scroll."""
        count = len(self.menu.rows)
        slots = self._slots(canvas)
        room = slots if slots == count else slots - 1
        first = max(min(self._scrolled, count - room), 0)
        return range(first, first + room)

    def _scroll(self, canvas: Canvas, rows: int) -> None:
        self._scrolled = self._visible(canvas).start + rows

    def _fill(self, canvas: Canvas, area: Rect) -> None:
        gap = canvas.unit // 4
        height = self._row_height(canvas)
        visible = self._visible(canvas)
        for slot, index in enumerate(visible):
            self._draw_row(canvas, Rect(area.left, area.top + slot * height, area.width, height - gap), index)
        if len(visible) < len(self.menu.rows):
            earlier = Rect(area.left, area.bottom - height, area.width // 2, height).inflate(-gap, -gap)
            later = earlier.move(area.width // 2, 0)
            canvas.button("▲  Earlier", earlier, partial(self._scroll, canvas, -len(visible)))
            canvas.button("▼  Later", later, partial(self._scroll, canvas, len(visible)))

    def _draw_row(self, canvas: Canvas, area: Rect, index: int) -> None:
        row = self.menu.rows[index]
        if row.command:
            canvas.box(area, canvas.theme.button)
            canvas.target(area, Choose(index))
        inner = area.inflate(-canvas.unit, 0)
        right_half = Rect(inner.centerx, inner.top, inner.width // 2, inner.height)
        value = canvas.text(row.value, right_half, canvas.theme.accent, "midright")
        inner.width -= value.width + canvas.unit // 2
        canvas.text(row.label, inner)


class PromptPainter(PanelPainter):
    """A number can be tapped in too."""

    def __init__(self, prompt: Prompt) -> None:
        super().__init__(prompt.title)
        self._digits = prompt.digits
        self._text = ""

    def action_for(self, event: pygame.Event, canvas: Canvas) -> Action | None:
        if event.type == pygame.TEXTINPUT:
            return partial(self._type, event.text)
        if event.type == pygame.KEYDOWN and event.key == pygame.K_BACKSPACE:
            return self._erase
        if event.type == pygame.KEYDOWN and event.key in (pygame.K_RETURN, pygame.K_KP_ENTER):
            return self._answer
        return None

    def _height(self, canvas: Canvas) -> int:
        return (6 if self._digits else 3) * canvas.unit

    def _fill(self, canvas: Canvas, area: Rect) -> None:
        unit = canvas.unit
        field = Rect(area.left, area.top, area.width - 6 * unit, round(2.5 * unit))
        shown = self._text if self._digits else "•" * len(self._text)
        canvas.box(field, canvas.theme.paper)
        canvas.text(shown + "|", field.inflate(-unit, 0))
        canvas.button("OK", Rect(area.right - 5 * unit, area.top, 5 * unit, field.height), self._answer, on=True)
        if self._digits:
            for index, key in enumerate(KEYPAD):
                left = area.left + index * area.width // len(KEYPAD)
                button = Rect(left, area.top + 3 * unit, area.width // len(KEYPAD) - unit // 4, field.height)
                canvas.button(key, button, self._erase if key == BACKSPACE else partial(self._type, key))

    def _type(self, text: str) -> None:
        if not self._digits:
            self._text = (self._text + text)[:MOST_LETTERS]
        elif text.isdecimal():
            self._text = (self._text + text)[:MOST_DIGITS]

    def _erase(self) -> None:
        self._text = self._text[:-1]

    def _answer(self) -> Answer:
        return Answer(self._text)
