"""The bar along the bottom. It has room of its own, so it never covers music."""

import time
from collections.abc import Sequence

import pygame
from pygame import Rect

from .canvas import Action, Canvas
from .inputs import Inputs

BLINK_SECONDS = 0.15


def bar_area(canvas: Canvas) -> Rect:
    height = round(2.5 * canvas.unit)
    return Rect(0, canvas.rect.height - height, canvas.rect.width, height)


def draw_buttons(canvas: Canvas, area: Rect, buttons: Sequence[tuple[str, Action]], on: str = "") -> None:
    gap = canvas.unit // 4
    widths = [canvas.width_of(label) + 3 * canvas.unit for label, _ in buttons]
    spare = max(sum(widths) - area.width, 0) // len(widths)
    left = area.centerx - (sum(widths) - spare * len(widths)) // 2
    for (label, action), width in zip(buttons, widths):
        canvas.button(
            label, Rect(left, area.top, width - spare, area.height).inflate(-gap, -gap), action, on=label == on
        )
        left += width - spare


def blinking(inputs: Inputs) -> bool:
    return time.perf_counter() < inputs.last_note + BLINK_SECONDS


def draw_signal(canvas: Canvas, area: Rect, inputs: Inputs, text: str, warning: bool, *, lit: bool) -> None:
    """A lamp, a level meter while a microphone is on, and a few words."""
    unit, theme, left = canvas.unit, canvas.theme, area.left + round(1.4 * canvas.unit)
    colour = theme.warning if warning else theme.accent if lit else theme.faint
    pygame.draw.aacircle(
        canvas.surface, colour, (area.left + unit // 2, area.centery), unit // 3, 0 if lit else max(unit // 9, 1)
    )
    if inputs.source.level is not None:
        meter = Rect(left, area.centery - unit // 4, 5 * unit, unit // 2)
        canvas.box(meter, theme.button)
        canvas.box(Rect(meter.topleft, (round(meter.width * min(inputs.source.level, 1)), meter.height)), theme.accent)
        left = meter.right + unit // 2
    canvas.text(
        text,
        Rect(left, area.top, area.right - left - unit, area.height),
        theme.warning if warning else theme.faint,
        scale=0.9,
    )
