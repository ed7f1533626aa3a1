"""The bar along the bottom. It has room of its own, so it never covers music."""

from collections.abc import Sequence

import pygame
from pygame import Rect

from ..controller.snapshot import Button, ReviewSnapshot, ScoreSnapshot, Status
from .canvas import Canvas, unit_of

BAR_HEIGHT = 2.5  # units


def bar_area(window: Rect) -> Rect:
    height = round(BAR_HEIGHT * unit_of(window))
    return Rect(0, window.height - height, window.width, height)


def music_area(window: Rect) -> Rect:
    return Rect(0, 0, window.width, max(bar_area(window).top, 1))


def draw_score_bar(canvas: Canvas, scene: ScoreSnapshot) -> None:
    area = bar_area(canvas.rect)
    canvas.surface.fill(canvas.theme.desk, area)
    if scene.buttons_shown or canvas.focus is not None:
        _draw_buttons(canvas, area, scene.buttons)
        return
    inner = area.inflate(-2 * canvas.unit, 0)
    page_label = canvas.text(f"{scene.page_label}   ≡", inner, canvas.theme.faint, "midright")
    inner.width -= page_label.width
    draw_status(canvas, inner, scene.status)


def draw_review_bar(canvas: Canvas, scene: ReviewSnapshot) -> None:
    area = bar_area(canvas.rect)
    canvas.surface.fill(canvas.theme.desk, area)
    if scene.notice:
        canvas.text(scene.notice, area, canvas.theme.warning, "center")
    else:
        _draw_buttons(canvas, area, scene.buttons)


def draw_status(canvas: Canvas, area: Rect, status: Status) -> None:
    """A lamp, a level meter while a microphone is on, and a few words."""
    unit = canvas.unit
    theme = canvas.theme
    text_colour = theme.warning if status.warning else theme.faint
    lamp_colour = theme.accent if status.lit and not status.warning else text_colour
    outline = 0 if status.lit else max(unit // 9, 1)  # 0 fills it
    pygame.draw.aacircle(canvas.surface, lamp_colour, (area.left + unit // 2, area.centery), unit // 3, outline)
    left = area.left + round(1.4 * unit)
    if status.level is not None:
        meter = Rect(left, area.centery - unit // 4, 5 * unit, unit // 2)
        canvas.box(meter, theme.button)
        canvas.box(Rect(meter.topleft, (round(meter.width * status.level), meter.height)), theme.accent)
        left = meter.right + unit // 2
    canvas.text(status.text, Rect(left, area.top, area.right - left - unit, area.height), text_colour, scale=0.9)


def _draw_buttons(canvas: Canvas, area: Rect, buttons: Sequence[Button]) -> None:
    """Centred, and all narrowed alike where they would not fit."""
    gap = canvas.unit // 4
    widths = [canvas.width_of(button.label) + 3 * canvas.unit for button in buttons]
    narrowing = max(sum(widths) - area.width, 0) // len(widths)
    widths = [width - narrowing for width in widths]
    left = area.centerx - sum(widths) // 2
    for button, width in zip(buttons, widths):
        room = Rect(left, area.top, width, area.height)
        canvas.button(button.label, room.inflate(-gap, -gap), button.command, on=button.on)
        left += width
