"""Drawing menus and prompts over the screen. Sizes are in units of the canvas."""

from abc import ABC, abstractmethod
from functools import partial
from itertools import accumulate

from pygame import Rect

from ..controller.commands import Answer, Cancel, Choose, Show
from ..controller.snapshot import Button, Menu, Prompt, Row
from .bar import music_area
from .thumbnails import Thumbnails, draw_sheet
from .widgets.canvas import BUTTON_HEIGHT, LEADING, Action, Canvas, cut
from .widgets.field import Field
from .widgets.grid import Grid
from .widgets.scrolling import Scroller
from .widgets.theme import BLACK

MENU_WIDTH = 38
TILES_WIDTH = 76
PROMPT_WIDTH = 28
KEYPAD_WIDTH = 22
HEAD_HEIGHT = 3.8
FOOT_HEIGHT = 4.2
PADDING = 0.7  # round the rows, and again inside each
CHOICE_HEIGHT = 2.8
LINE_HEIGHT = 1.9  # of a row that is only read
HEADING_HEIGHT = 2.4
PICTURE_HEIGHT = 8.6
PICTURE_LEFT = 5  # the room for its label, and for its value
PICTURE_RIGHT = 3
DETAIL = 0.82
LEAST_TILE_WIDTH = 10
TILE_SHAPE = 1.38
KEYPAD = "123456789 0"  # and then the key that erases
KEY_HEIGHT = 3.2


class PanelPainter(ABC):
    """A card that leaves the status in sight."""

    field: Field | None = None  # that takes typing

    def __init__(self) -> None:
        self.card = Rect()  # in the last frame

    @abstractmethod
    def draw(self, canvas: Canvas) -> None: ...

    def _draw_card(self, canvas: Canvas, width: int, height: int) -> Rect:
        """Returns the room on it, which may be less than was asked for."""
        area = music_area(canvas.rect)
        canvas.wash(area, BLACK, 0.4)
        self.card = Rect(0, 0, width, min(height, area.height - canvas.px(1.6)))
        self.card.center = area.center
        canvas.box(self.card, canvas.theme.card, radius=0.9)
        canvas.box(self.card, canvas.theme.rule, 1, 0.9)
        return self.card.copy()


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
        width = _card_width(canvas, TILES_WIDTH if menu.tiles else MENU_WIDTH)
        places = self._tile_places(canvas, width) if menu.tiles else self._row_places(canvas, width)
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
                draw = self._draw_tile if menu.tiles else self._draw_row
                draw(canvas, place.move(content.topleft), row, Choose(index))
        if menu.buttons:
            canvas.rule(foot.left, foot.top, foot.width)
            _draw_foot(canvas, foot, menu.buttons)
        _draw_head(canvas, head, menu.title, menu.back)

    def _tile_places(self, canvas: Canvas, width: int) -> list[Rect]:
        margin = canvas.px(2 * PADDING)
        grid = Grid.filling(width - 2 * margin, canvas.px(LEAST_TILE_WIDTH), margin, TILE_SHAPE, canvas.px(2))
        return [grid.cell(index).move(margin, 0) for index in range(len(self.menu.rows))]

    def _row_places(self, canvas: Canvas, width: int) -> list[Rect]:
        width -= 2 * canvas.px(PADDING)
        heights = [_row_height(canvas, row, width) for row in self.menu.rows]
        tops = accumulate(heights, initial=0)
        return [Rect(canvas.px(PADDING), top, width, height) for top, height in zip(tops, heights)]

    def _draw_tile(self, canvas: Canvas, area: Rect, row: Row, action: Action) -> None:
        theme = canvas.theme
        around = area.inflate(canvas.unit, canvas.px(0.8))
        if canvas.shows(around) and row.picture:
            if row.chosen:
                canvas.box(around, theme.tint)
            caption = cut(area, "bottom", canvas.px(2))
            draw_sheet(canvas, self._thumbnails.get(canvas, row.picture, area), area)
            label = canvas.text(row.label, caption, theme.accent if row.chosen else theme.faint, "center", 0.9)
            if row.icon:
                canvas.icon(row.icon, label.move(-label.width // 2 - canvas.px(0.8), 0), theme.accent, 1)
        canvas.target(around, action)

    def _draw_row(self, canvas: Canvas, area: Rect, row: Row, action: Action) -> None:
        buttons = cut(area, "right", len(row.buttons) * canvas.px(BUTTON_HEIGHT))
        if canvas.shows(area):
            self._fill_row(canvas, area.inflate(-2 * canvas.px(PADDING), 0), row)
        if row.command:
            canvas.target(area, action)
        for button in row.buttons:
            square = cut(buttons, "left", canvas.px(BUTTON_HEIGHT))
            canvas.button(button, square.inflate(0, square.width - square.height), labelled=False, plain=True)

    def _fill_row(self, canvas: Canvas, area: Rect, row: Row) -> None:
        theme = canvas.theme
        if row.heading:
            canvas.text(row.label, cut(area, "bottom", canvas.px(1.7)), theme.faint, scale=DETAIL, bold=True)
            return
        labels, details = _lines_of(canvas, row, area.width)
        whole = area.copy()
        if row.icon:
            canvas.icon(row.icon, cut(area, "left", canvas.px(2.2)).move(-canvas.px(0.45), 0), theme.faint)
        elif row.number:
            canvas.text(str(row.number), cut(area, "left", canvas.px(2.2)), theme.faint)
        if row.on is not None:
            _draw_switch(canvas, cut(area, "right", canvas.px(2.6)), on=row.on)
        elif _leads_on(row):
            canvas.icon("chevron-right", cut(area, "right", canvas.px(1.4)).move(canvas.px(0.4), 0), theme.faint, 1)
        if row.value:
            cut(area, "right", canvas.px(0.5) if row.on is not None else 0)
            canvas.text(row.value, cut(area, "right", _value_width(canvas, row, area.width)), theme.faint, "midright")
        if row.picture:
            room = Rect(
                whole.left + canvas.px(PICTURE_LEFT),
                area.top,
                whole.width - canvas.px(PICTURE_LEFT + PICTURE_RIGHT),
                area.height,
            )
            room.inflate_ip(0, -canvas.px(0.8))
            draw_sheet(canvas, self._thumbnails.get(canvas, row.picture, room), room, "midleft")
        elif row.chosen:
            canvas.icon(
                "check", cut(area, "right", canvas.px(2)).move(0 if row.value else canvas.px(0.35), 0), theme.accent
            )
        area.inflate_ip(0, _text_height(canvas, labels, details) - area.height)
        canvas.paragraph(labels, area, theme.accent if row.chosen else theme.text)
        canvas.paragraph(details, area, theme.faint, scale=DETAIL)


class PromptPainter(PanelPainter):
    """A number can be tapped in too."""

    def __init__(self, prompt: Prompt) -> None:
        super().__init__()
        self._prompt = prompt
        self.field = self._field = Field(prompt.text, digits=prompt.digits, secret=prompt.secret)

    def answer(self) -> Answer:
        return Answer(self._field.text)

    def draw(self, canvas: Canvas) -> None:
        prompt = self._prompt
        keys_height = 4 * canvas.px(KEY_HEIGHT) + canvas.px(0.6) if prompt.digits else 0
        width = _card_width(canvas, KEYPAD_WIDTH if prompt.digits else PROMPT_WIDTH)
        room = self._draw_card(canvas, width, canvas.px(HEAD_HEIGHT + CHOICE_HEIGHT + FOOT_HEIGHT) + keys_height)
        head = cut(room, "top", canvas.px(HEAD_HEIGHT))
        foot = cut(room, "bottom", canvas.px(FOOT_HEIGHT)).inflate(-canvas.px(4 * PADDING), 0)
        room.inflate_ip(-canvas.px(4 * PADDING), 0)
        line = cut(room, "top", canvas.px(CHOICE_HEIGHT))
        canvas.box(line, canvas.theme.accent, max(canvas.unit // 10, 1))
        self._field.draw(canvas, line.inflate(-canvas.px(1.4), 0), prompt.hint)
        done = cut(foot, "right", foot.width if prompt.digits else canvas.px(6))
        done.inflate_ip(0, canvas.px(BUTTON_HEIGHT) - done.height)
        canvas.button(Button("OK", self.answer(), main=True), done)
        if prompt.digits:
            self._draw_keypad(canvas, cut(room, "bottom", 4 * canvas.px(KEY_HEIGHT)))
        _draw_head(canvas, head, prompt.title, None)

    def _draw_keypad(self, canvas: Canvas, area: Rect) -> None:
        gap = canvas.px(0.4)
        grid = Grid(3, (area.width - 2 * gap) // 3, area.height // 4 - gap, gap)
        for index, key in enumerate([*KEYPAD, ""]):
            cell = grid.cell(index).move(area.topleft)
            if key.isdecimal():
                canvas.box(cell, canvas.theme.button)
                canvas.text(key, cell, anchor="center", scale=1.2)
                canvas.target(cell, partial(self._field.type, key))
            elif not key:
                canvas.icon("delete", cell)
                canvas.target(cell, self._field.erase)


def _card_width(canvas: Canvas, units: float) -> int:
    return min(canvas.px(units), canvas.rect.width - canvas.px(1.6))


def _draw_head(canvas: Canvas, head: Rect, title: str, back: Show | None) -> None:
    row = head.inflate(-2 * canvas.px(PADDING), 0)
    if back:
        canvas.add_button(Button("Back", back, "arrow-left"), row, "left", labelled=False, plain=True)
    else:
        cut(row, "left", canvas.px(PADDING))
    canvas.add_button(Button("Close", Cancel(), "x"), row, "right", labelled=False, plain=True)
    canvas.text(title, row, scale=1.2, bold=True)


def _draw_foot(canvas: Canvas, foot: Rect, buttons: tuple[Button, ...]) -> None:
    """The last button stands at the right, and the others at the left."""
    row = foot.inflate(-2 * canvas.px(PADDING + 0.3), 0)
    *others, last = buttons
    for button in others:
        canvas.add_button(button, row, "left")
    canvas.add_button(last, row, "right")


def _draw_switch(canvas: Canvas, area: Rect, *, on: bool) -> None:
    track = area.inflate(0, canvas.px(1.5) - area.height)
    canvas.box(track, canvas.theme.accent if on else canvas.theme.rule, radius=1)
    knob = cut(track, "right" if on else "left", track.height).inflate(-canvas.px(0.27), -canvas.px(0.27))
    canvas.box(knob, canvas.theme.card, radius=1)


def _leads_on(row: Row) -> bool:
    """To another menu or a prompt."""
    return isinstance(row.command, Show) and not row.buttons


def _value_width(canvas: Canvas, row: Row, width: int) -> int:
    room = max(width - canvas.width_of(row.label) - canvas.unit, width // 2)
    return min(canvas.width_of(row.value), room) if row.value else 0


def _lines_of(canvas: Canvas, row: Row, width: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Of the label and of the detail, in a row with this much room inside it."""
    width -= canvas.px(
        2.2 * bool(row.icon or row.number) + 3.1 * (row.on is not None) + 2 * row.chosen + 1.4 * _leads_on(row)
    )
    if row.value:
        width -= _value_width(canvas, row, width) + canvas.px(0.6)
    return canvas.lines(row.label, width, most=2 if row.command else 6), canvas.lines(row.detail, width, DETAIL)


def _text_height(canvas: Canvas, labels: tuple[str, ...], details: tuple[str, ...]) -> int:
    return len(labels) * canvas.px(LEADING) + len(details) * canvas.px(LEADING * DETAIL)


def _row_height(canvas: Canvas, row: Row, width: int) -> int:
    if row.heading or row.picture:
        return canvas.px(HEADING_HEIGHT if row.heading else PICTURE_HEIGHT)
    inside = width - len(row.buttons) * canvas.px(BUTTON_HEIGHT) - 2 * canvas.px(PADDING)
    text = _text_height(canvas, *_lines_of(canvas, row, inside))
    if row.command or row.buttons or row.detail:
        return max(text + canvas.px(1), canvas.px(CHOICE_HEIGHT))
    return text + canvas.px(LINE_HEIGHT - LEADING)
