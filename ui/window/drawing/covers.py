"""Drawing the library's grid of covers. Sizes are in units of the canvas."""

from collections.abc import Sequence

from pygame import Rect

from ...controller.snapshot import Button, Cover
from ..thumbnails import PAGE_SHAPE, Thumbnails, draw_edge
from ..widgets.canvas import Canvas, cut
from ..widgets.grid import Grid
from ..widgets.scrolling import Scroller

LEAST_WIDTH = 10.4
WIDTH_WHEN_LOW = 0.38  # of the height of a low window, so that a second row shows
GAP = 1.6
CAPTION_HEIGHT = 4.2
TITLE = 0.92
DETAIL = 0.8
MORE = 2.4  # the side of the button beside a title
STACK_STEP = 0.4  # between the sheets of a setlist
DISC = 2.0  # that holds a number
AHEAD = 1  # screenfuls above and below, whose pictures are made beforehand


class CoversPainter:
    def __init__(self, thumbnails: Thumbnails) -> None:
        self.scroller = Scroller()
        self._thumbnails = thumbnails
        self._revealed: int | None = None

    def draw(self, canvas: Canvas, area: Rect, margin: int, covers: Sequence[Cover], chosen: int | None) -> None:
        gap = canvas.px(GAP)
        least_width = min(canvas.px(LEAST_WIDTH), round(WIDTH_WHEN_LOW * area.height))
        grid = Grid.filling(area.width - 2 * margin, least_width, gap, PAGE_SHAPE, canvas.px(CAPTION_HEIGHT))
        near = area.inflate(0, 2 * AHEAD * area.height)
        coming = []
        with canvas.scrolling(self.scroller, area, grid.height_of(len(covers))) as content:
            for index, cover in enumerate(covers):
                card = grid.cell(index).move(margin, content.top)
                around = card.inflate(gap * 2 // 3, gap // 2)
                if index == chosen:
                    self._draw_chosen(canvas, around, index)
                if canvas.shows(around):
                    self._draw_cover(canvas, card, cover)
                elif near.colliderect(card):
                    coming.append((cover.picture, _room(canvas, card, cover)))
                canvas.target(around, cover.command)
                if cover.more:
                    _draw_more(canvas, around, cover.more)
        for picture, room in reversed(coming):  # more scroll down than up
            self._thumbnails.get(canvas, picture, room)
        self._revealed = chosen

    def _draw_chosen(self, canvas: Canvas, around: Rect, index: int) -> None:
        canvas.box(around, canvas.theme.tint)
        canvas.box(around, canvas.theme.accent, canvas.line)
        if index != self._revealed:
            self.scroller.reveal(around, canvas.now)

    def _draw_cover(self, canvas: Canvas, card: Rect, cover: Cover) -> None:
        room = _room(canvas, card, cover)
        if cover.stacked:
            picture = self._thumbnails.get(canvas, cover.picture, room)
            _draw_stack(canvas, picture.get_rect(midbottom=room.midbottom) if picture else room)
        sheet = self._thumbnails.draw(canvas, cover.picture, room)
        if cover.badge:
            _draw_badge(canvas, sheet, cover)
        if cover.number is not None:
            _draw_number(canvas, sheet, cover.number)
        caption = cut(card.copy(), "bottom", canvas.px(CAPTION_HEIGHT - 0.65))
        cut(caption, "right", canvas.px(1.2) if cover.more else 0)
        canvas.paragraph(canvas.lines(cover.title, caption.width, TITLE, most=2), caption, scale=TITLE)
        canvas.paragraph((cover.detail,), caption, canvas.theme.faint, scale=DETAIL)


def _room(canvas: Canvas, card: Rect, cover: Cover) -> Rect:
    """For its picture."""
    room = card.move_to(height=card.height - canvas.px(CAPTION_HEIGHT))
    stack = 2 * canvas.px(STACK_STEP) if cover.stacked else 0
    return room.inflate(-stack, -stack).move_to(bottomleft=room.bottomleft)


def _draw_more(canvas: Canvas, around: Rect, button: Button) -> None:
    side = canvas.px(MORE)
    corner = Rect(around.right - side, around.bottom - canvas.px(CAPTION_HEIGHT + 0.35), side, side)
    if canvas.shows(corner):
        canvas.icon(button.icon, corner.move(canvas.px(0.2), 0), canvas.theme.faint, 1.1)
    canvas.target(corner, button.command)


def _draw_stack(canvas: Canvas, top_sheet: Rect) -> None:
    for depth in (2, 1):
        sheet = top_sheet.move(depth * canvas.px(STACK_STEP), -depth * canvas.px(STACK_STEP))
        draw_edge(canvas, sheet)
        canvas.box(sheet, canvas.theme.paper, radius=0)


def _draw_badge(canvas: Canvas, sheet: Rect, cover: Cover) -> None:
    inner = sheet.inflate(-canvas.px(0.8), -canvas.px(0.8))
    badge = cut(cut(inner, "bottom", canvas.px(1.6)), "left", canvas.width_of(cover.badge, DETAIL) + canvas.px(1.2))
    canvas.box(badge, canvas.theme.warning if cover.warning else canvas.theme.accent, radius=1)
    canvas.text(cover.badge, badge, canvas.theme.paper, "center", DETAIL)


def _draw_number(canvas: Canvas, sheet: Rect, number: int) -> None:
    """Its place in the setlist, or for 0 the sign that adds it."""
    theme = canvas.theme
    disc = Rect(0, 0, canvas.px(DISC), canvas.px(DISC))
    disc.topright = sheet.inflate(-canvas.px(0.8), -canvas.px(0.8)).topright
    canvas.box(disc, theme.accent if number else theme.button, radius=DISC)
    if number:
        canvas.box(sheet.inflate(2 * canvas.line, 2 * canvas.line), theme.accent, canvas.line, 0.25)
        canvas.text(str(number), disc, theme.paper, "center", bold=True)
    else:
        canvas.icon("plus", disc)
