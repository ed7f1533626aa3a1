"""Drawing a menu. Sizes are in units of the canvas."""

from collections.abc import Sequence
from itertools import accumulate

from pygame import Rect

from ...controller.commands import Choose
from ...controller.snapshot import Button, Menu, Row
from ..thumbnails import PAGE_SHAPE, Thumbnails
from ..widgets.canvas import Canvas, cut
from ..widgets.grid import Grid
from ..widgets.scrolling import Scroller
from .panels import FOOT_HEIGHT, HEAD_HEIGHT, PADDING, PanelPainter, card_width, draw_head
from .rows import TILE_CAPTION, draw_row, draw_tile, row_height

MENU_WIDTH = 40
TILES_WIDTH = 76
LEAST_TILE_WIDTH = 10


class MenuPainter(PanelPainter):
    def __init__(self, menu: Menu, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.menu = menu
        self._thumbnails = thumbnails
        self._scroller = Scroller()
        self._drawn = False

    def draw(self, canvas: Canvas) -> None:
        menu = self.menu
        padding = canvas.px(PADDING)
        width = card_width(canvas, TILES_WIDTH if menu.tiles else MENU_WIDTH)
        places = (_tile_places if menu.tiles else _row_places)(canvas, menu.rows, width)
        height = (places[-1].bottom if places else 0) + padding
        foot_height = canvas.px(FOOT_HEIGHT) if menu.buttons else 0
        room = self._draw_card(canvas, width, canvas.px(HEAD_HEIGHT) + height + foot_height)
        head = cut(room, "top", canvas.px(HEAD_HEIGHT))
        foot = cut(room, "bottom", foot_height if menu.buttons else canvas.px(0.3))
        if not self._drawn:  # it opens at what is chosen
            chosen = next((place for row, place in zip(menu.rows, places) if row.chosen), None)
            if chosen and chosen.bottom > room.height:
                self._scroller.start_at(chosen.centery - room.height // 2)
            self._drawn = True
        with canvas.scrolling(self._scroller, room, height - (0 if menu.buttons else canvas.px(0.3))) as content:
            for index, (row, place) in enumerate(zip(menu.rows, places)):
                draw = draw_tile if menu.tiles else draw_row
                draw(canvas, place.move(content.topleft), row, Choose(index), self._thumbnails)
        if menu.buttons:
            canvas.rule(foot.left, foot.top, foot.width)
            _draw_foot(canvas, foot, menu.buttons)
        draw_head(canvas, head, menu.title, menu.back)


def _tile_places(canvas: Canvas, rows: Sequence[Row], width: int) -> list[Rect]:
    margin = canvas.px(2 * PADDING)
    grid = Grid.filling(width - 2 * margin, canvas.px(LEAST_TILE_WIDTH), margin, PAGE_SHAPE, canvas.px(TILE_CAPTION))
    return [grid.cell(index).move(margin, 0) for index in range(len(rows))]


def _row_places(canvas: Canvas, rows: Sequence[Row], width: int) -> list[Rect]:
    width -= 2 * canvas.px(PADDING)
    heights = [row_height(canvas, row, width) for row in rows]
    tops = accumulate(heights, initial=0)
    return [Rect(canvas.px(PADDING), top, width, height) for top, height in zip(tops, heights)]


def _draw_foot(canvas: Canvas, foot: Rect, buttons: tuple[Button, ...]) -> None:
    """The last button stands at the right, and the others at the left."""
    row = foot.inflate(-2 * canvas.px(PADDING + 0.3), 0)
    *others, last = buttons
    for button in others:
        canvas.add_button(button, row, "left")
    canvas.add_button(last, row, "right")
