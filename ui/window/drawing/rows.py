"""Drawing one row of a menu, or one tile. Sizes are in units of the canvas."""

from typing import NamedTuple

from pygame import Rect

from ...controller.commands import Show
from ...controller.snapshot import Row
from ..thumbnails import PAGE_SHAPE, Thumbnails
from ..widgets.canvas import BUTTON_HEIGHT, LEADING, Action, Canvas, cut
from ..widgets.shapes import draw_qr
from .panels import PADDING

CHOICE_HEIGHT = 2.8
LINE_HEIGHT = 2.0  # of a row that is only read
HEADING_HEIGHT = 2.6
PICTURE_HEIGHT = 10
QR_HEIGHT = 19
COVER_WIDTH = 2.6
ICON_WIDTH = 2.2
SWITCH_WIDTH = 2.6
ARROW_WIDTH = 1.4
GAP = 0.8
DETAIL = 0.82
KEY_GAP = 0.3
TILE_CAPTION = 2


class Parts(NamedTuple):
    """Where a row's parts lie, from left to right. Those that it lacks have no width."""

    icon: Rect
    cover: Rect
    words: Rect
    value: Rect
    keys: Rect
    sign: Rect  # a switch or an arrow
    buttons: Rect


def row_height(canvas: Canvas, row: Row, width: int) -> int:
    if row.qr:
        return canvas.px(QR_HEIGHT)
    if row.heading or row.picture:
        return canvas.px(HEADING_HEIGHT if row.heading else PICTURE_HEIGHT)
    words = _parts(canvas, row, Rect(0, 0, width, 1)).words
    text = _text_height(canvas, *_lines(canvas, row, words.width))
    if row.cover:
        text = max(text, canvas.px(COVER_WIDTH * PAGE_SHAPE))
    if row.command or row.buttons or row.detail:
        return max(text + canvas.px(1), canvas.px(CHOICE_HEIGHT))
    return text + canvas.px(LINE_HEIGHT - LEADING)


def draw_row(canvas: Canvas, area: Rect, row: Row, action: Action, thumbnails: Thumbnails) -> None:
    parts = _parts(canvas, row, area)
    if canvas.shows(area):
        if row.chosen:
            canvas.box(area, canvas.theme.tint)
        _draw_start(canvas, row, parts, thumbnails)
        _draw_end(canvas, row, parts)
    if row.command:
        canvas.target(Rect(area.topleft, (area.width - parts.buttons.width, area.height)), action)
    for button in row.buttons:
        square = cut(parts.buttons, "left", canvas.px(BUTTON_HEIGHT))
        canvas.button(button, square.inflate(0, square.width - square.height), labelled=False, plain=True)


def draw_tile(canvas: Canvas, area: Rect, row: Row, action: Action, thumbnails: Thumbnails) -> None:
    theme = canvas.theme
    around = area.inflate(canvas.unit, canvas.px(GAP))
    if canvas.shows(around):
        if row.chosen:
            canvas.box(around, theme.tint)
        caption = cut(area, "bottom", canvas.px(TILE_CAPTION))
        thumbnails.draw(canvas, row.picture, area)
        label = canvas.text(row.label, caption, theme.accent if row.chosen else theme.faint, "center", 0.9)
        if row.icon:
            canvas.icon(row.icon, label.move(-label.width // 2 - canvas.px(GAP), 0), theme.accent, 1)
    canvas.target(around, action)


def _parts(canvas: Canvas, row: Row, area: Rect) -> Parts:
    rest = area.copy()
    buttons = cut(rest, "right", len(row.buttons) * canvas.px(BUTTON_HEIGHT))
    rest.inflate_ip(-2 * canvas.px(PADDING), 0)
    icon = cut(rest, "left", canvas.px(ICON_WIDTH) if row.icon or row.number else 0)
    cover = cut(rest, "left", canvas.px(COVER_WIDTH + GAP) if row.cover else 0)
    arrow_width = ARROW_WIDTH if _leads_on(row) else 0
    sign = cut(rest, "right", canvas.px(arrow_width if row.on is None else SWITCH_WIDTH + GAP))
    keys = cut(rest, "right", sum(_key_width(canvas, key) + canvas.px(KEY_GAP) for key in row.keys))
    value_room = max(rest.width - canvas.width_of(row.label) - canvas.unit, rest.width // 2)
    value = cut(rest, "right", min(canvas.width_of(row.value), value_room))
    cut(rest, "right", canvas.px(GAP) if row.value else 0)
    return Parts(icon, cover, rest, value, keys, sign, buttons)


def _draw_start(canvas: Canvas, row: Row, parts: Parts, thumbnails: Thumbnails) -> None:
    theme = canvas.theme
    faint = theme.accent if row.chosen else theme.faint
    words = parts.words
    if row.icon:
        canvas.icon(row.icon, parts.icon.move(-canvas.px(0.45), 0), faint)
    elif row.number:
        canvas.text(str(row.number), parts.icon, faint)
    if row.cover:
        room = Rect(0, 0, canvas.px(COVER_WIDTH), canvas.px(COVER_WIDTH * PAGE_SHAPE))
        thumbnails.draw(canvas, row.cover, room.move_to(midleft=parts.cover.midleft), "center")
    if row.heading:
        canvas.text(row.label, cut(words, "bottom", canvas.px(1.7)), faint, scale=DETAIL, bold=True)
    elif row.qr:
        draw_qr(canvas.surface, words, row.qr)
    elif row.picture:
        thumbnails.draw(canvas, row.picture, words.inflate(0, -canvas.px(2 * PADDING)), "midleft")
    else:
        labels, details = _lines(canvas, row, words.width)
        words.inflate_ip(0, _text_height(canvas, labels, details) - words.height)
        canvas.paragraph(labels, words, theme.accent if row.chosen else theme.text)
        canvas.paragraph(details, words, theme.faint, scale=DETAIL)


def _draw_end(canvas: Canvas, row: Row, parts: Parts) -> None:
    theme = canvas.theme
    canvas.text(row.value, parts.value, theme.accent if row.chosen else theme.faint, "midright")
    for key in row.keys:
        cut(parts.keys, "left", canvas.px(KEY_GAP))
        cap = cut(parts.keys, "left", _key_width(canvas, key)).inflate(0, canvas.px(1.6) - parts.keys.height)
        canvas.box(cap, theme.button, radius=0.3)
        canvas.text(key, cap, anchor="center", scale=DETAIL)
    if row.on is not None:
        _draw_switch(canvas, cut(parts.sign, "right", canvas.px(SWITCH_WIDTH)), on=row.on)
    elif _leads_on(row):
        canvas.icon("chevron-right", parts.sign.move(canvas.px(0.4), 0), theme.faint, 1)


def _draw_switch(canvas: Canvas, area: Rect, *, on: bool) -> None:
    track = area.inflate(0, canvas.px(1.5) - area.height)
    canvas.box(track, canvas.theme.accent if on else canvas.theme.rule, radius=1)
    knob = cut(track, "right" if on else "left", track.height).inflate(-canvas.px(0.27), -canvas.px(0.27))
    canvas.box(knob, canvas.theme.card if on else canvas.theme.knob, radius=1)


def _leads_on(row: Row) -> bool:
    """To another menu or a prompt."""
    return isinstance(row.command, Show) and not row.buttons


def _key_width(canvas: Canvas, key: str) -> int:
    return max(canvas.width_of(key, DETAIL) + canvas.px(0.9), canvas.px(1.6))


def _lines(canvas: Canvas, row: Row, width: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Of the label, and of the detail."""
    return canvas.lines(row.label, width, most=2 if row.command else 6), canvas.lines(row.detail, width, DETAIL)


def _text_height(canvas: Canvas, labels: tuple[str, ...], details: tuple[str, ...]) -> int:
    return len(labels) * canvas.px(LEADING) + len(details) * canvas.px(LEADING * DETAIL)
