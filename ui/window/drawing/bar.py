"""The bar along the bottom, with the status. It has room of its own, so it never covers music."""

from collections.abc import Sequence

import pygame
from pygame import Rect

from ...controller.snapshot import Button, LibrarySnapshot, Progress, ReviewSnapshot, ScoreSnapshot, Status
from ...wording import DOT
from ..widgets.canvas import LEADING, Canvas, cut, unit_of

BAR_HEIGHT = 2.8  # units, as are the rest
SMALL = 0.9
TIGHT = 0.8
CAPTION = 0.7
LEAST_STATUS = 14
LEAST_TITLE = 8
TOOL_WIDTH = 4.3
PROGRESS_WIDTH = 21
LIBRARY_STATUS = 24  # that is kept free before the buttons get their words


def bar_area(window: Rect) -> Rect:
    height = round(BAR_HEIGHT * unit_of(window))
    return Rect(0, window.height - height, window.width, height)


def music_area(window: Rect) -> Rect:
    return Rect(0, 0, window.width, max(bar_area(window).top, 1))


def draw_score_bar(canvas: Canvas, scene: ScoreSnapshot) -> None:
    """Where room is short the title gives way first, then the page's number, and then the words of the offer."""
    row = draw_ground(canvas)
    faint = canvas.theme.faint
    shown = scene.buttons_shown or canvas.focus is not None
    label_width = canvas.width_of(scene.page_label, SMALL) + canvas.px(1.2)
    offer_width = canvas.button_width(scene.offer, labelled=False) if scene.offer else 0
    if shown:
        _draw_tools(canvas, row, scene.buttons, spare=label_width + offer_width)
    else:
        canvas.icon("menu", cut(row, "right", canvas.px(2)), faint)
    numbered = not shown or row.width > canvas.px(LEAST_STATUS) + label_width
    if numbered:
        canvas.text(scene.page_label, cut(row, "right", label_width), faint, "center", SMALL)
    if scene.offer:
        labelled = row.width > canvas.px(LEAST_STATUS) + canvas.button_width(scene.offer)
        canvas.add_button(scene.offer, row, "left", labelled=labelled)
    _draw_status(canvas, row, scene.status)
    if numbered and row.width > canvas.px(LEAST_TITLE):
        canvas.text(scene.title, row.inflate(-canvas.px(1), 0), anchor="midright", scale=SMALL)


def draw_review_bar(canvas: Canvas, scene: ReviewSnapshot) -> None:
    row = draw_ground(canvas)
    _draw_tools(canvas, row, scene.buttons)
    _draw_status(canvas, row, scene.status)


def draw_library_bar(canvas: Canvas, scene: LibrarySnapshot) -> None:
    row = draw_ground(canvas)
    needed = canvas.px(LIBRARY_STATUS + PROGRESS_WIDTH * bool(scene.progress))
    roomy = row.width > needed + sum(map(canvas.button_width, scene.buttons))
    widths = [canvas.button_width(button, labelled=roomy) for button in scene.buttons]
    buttons = cut(row, "right", sum(widths))
    if scene.progress:
        _draw_progress(canvas, cut(row, "right", min(canvas.px(PROGRESS_WIDTH), row.width * 2 // 5)), scene.progress)
    _draw_status(canvas, row, scene.status)
    for button, width in zip(scene.buttons, widths):
        canvas.button(button, cut(buttons, "left", width), labelled=roomy, plain=True)


def draw_ground(canvas: Canvas) -> Rect:
    """Returns the room on it."""
    area = bar_area(canvas.rect)
    canvas.surface.fill(canvas.theme.desk, area)
    canvas.rule(area.left, area.top, area.width)
    return area.inflate(-canvas.px(1), -canvas.px(0.4)).move(0, 1)


def _draw_status(canvas: Canvas, row: Rect, status: Status) -> None:
    """A lamp, a level meter while a microphone is on, and a few words. They take their room off the row."""
    theme = canvas.theme
    colour = theme.warning if status.warning else theme.faint
    lamp_colour = theme.accent if status.lit and not status.warning else colour
    outline = 0 if status.lit else max(canvas.unit // 9, 1)  # 0 fills it
    pygame.draw.aacircle(canvas.surface, lamp_colour, cut(row, "left", canvas.px(2)).center, canvas.unit // 3, outline)
    if status.level is not None:
        meter = cut(row, "left", canvas.px(4)).inflate(0, canvas.px(0.4) - row.height)
        _draw_meter(canvas, meter, status.level)
        cut(row, "left", canvas.px(0.6))
    if canvas.width_of(status.text, SMALL) < row.width:
        state, dot, remarks = status.text.partition(DOT)
        cut(row, "left", canvas.text(state, row, colour if status.warning else theme.text, scale=SMALL).width)
        cut(row, "left", canvas.text(dot + remarks, row, colour, scale=SMALL).width + canvas.unit)
    else:
        lines = canvas.lines(status.text, row.width, TIGHT, most=2)
        words = cut(row, "left", row.width).inflate(0, len(lines) * canvas.px(LEADING * TIGHT) - row.height)
        canvas.paragraph(lines, words, colour, scale=TIGHT)


def _draw_progress(canvas: Canvas, area: Rect, progress: Progress) -> None:
    area = area.inflate(-canvas.px(1.6), -canvas.px(0.7))
    _draw_meter(canvas, cut(area, "bottom", canvas.px(0.3)), progress.share)
    area.move_ip(0, -canvas.px(0.15))
    cut(area, "right", canvas.text(progress.remaining, area, anchor="midright", scale=TIGHT).width + canvas.px(0.6))
    canvas.text(progress.text, area, canvas.theme.faint, scale=TIGHT)


def _draw_meter(canvas: Canvas, area: Rect, share: float) -> None:
    canvas.box(area, canvas.theme.rule)
    canvas.box(Rect(area.topleft, (round(area.width * share), area.height)), canvas.theme.accent)


def _draw_tools(canvas: Canvas, row: Rect, buttons: Sequence[Button], spare: int = 0) -> None:
    """Icons at the right of the row, with captions if that leaves the status and `spare` pixels their room."""
    theme = canvas.theme
    fitting = (row.width - canvas.px(LEAST_STATUS) - spare) // len(buttons)
    captioned = fitting >= max(canvas.width_of(button.label, CAPTION) for button in buttons) + canvas.px(0.2)
    width = min(max(fitting, canvas.px(2.4)), canvas.px(TOOL_WIDTH if captioned else 3))
    tools = cut(row, "right", width * len(buttons))
    for button in buttons:
        area = cut(tools, "left", width)
        if button.on:
            canvas.box(area, theme.tint)
        inner = area.copy()
        colour = theme.accent if button.on else theme.text
        if captioned:
            caption = cut(inner, "bottom", canvas.px(1))
            canvas.text(button.label, caption, colour if button.on else theme.faint, "center", CAPTION)
        canvas.icon(button.icon, inner, colour)
        canvas.target(area, button.command)
