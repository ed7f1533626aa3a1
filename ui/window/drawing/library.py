"""Drawing the library. Sizes are in units of the canvas."""

from pygame import Rect

from ...controller.commands import Search
from ...controller.snapshot import Button, Empty, LibrarySnapshot, Shelf
from ..thumbnails import Thumbnails
from ..widgets.canvas import BUTTON_GAP, BUTTON_HEIGHT, LEADING, Canvas, cut
from ..widgets.field import Field
from .bar import draw_library_bar, music_area
from .covers import CoversPainter

MARGIN = 1.6
TOP_HEIGHT = 4.4
TAGS_HEIGHT = 3.2
NAMED_FROM = 75  # a window this wide has room for the program's name
WORDY_FROM = 52  # and this wide, for words on its main button
MOST_SEARCH_WIDTH = 34
EMPTY_WIDTH = 32


class LibraryPainter:
    """It lasts while scores are open, so that the library is found as it was left."""

    def __init__(self, thumbnails: Thumbnails) -> None:
        self.field = Field()
        self._thumbnails = thumbnails
        self._covers = CoversPainter(thumbnails)
        self._shelf: Shelf | None = None

    def take(self, scene: LibrarySnapshot) -> None:
        shelf = scene.shelf
        if shelf.query != self.field.text:
            self.field = Field(shelf.query, selected=False)
        if self._shelf and shelf is not self._shelf:
            self._thumbnails.try_again()
            if shelf.listing != self._shelf.listing:
                self._covers.scroller.jump(0)
        self._shelf = shelf

    def draw(self, canvas: Canvas, scene: LibrarySnapshot, *, typing: bool) -> int:
        """Returns the first cover's number among the canvas's targets."""
        shelf = scene.shelf
        canvas.surface.fill(canvas.theme.desk)
        area = music_area(canvas.rect)
        self._draw_top(canvas, _inside_margins(canvas, cut(area, "top", canvas.px(TOP_HEIGHT))), shelf, typing)
        if shelf.heading:
            _draw_tags(canvas, _inside_margins(canvas, cut(area, "top", canvas.px(TAGS_HEIGHT))), shelf)
        first_cover = len(canvas.targets)
        if shelf.empty:
            _draw_empty(canvas, area, shelf.empty)
        else:
            self._covers.draw(canvas, area, canvas.px(MARGIN), shelf.covers, scene.chosen)
        draw_library_bar(canvas, scene)
        if scene.notice:
            _draw_notice(canvas, area, scene.notice)
        return first_cover

    def _draw_top(self, canvas: Canvas, row: Rect, shelf: Shelf, typing: bool) -> None:
        row = row.inflate(0, canvas.px(BUTTON_HEIGHT) - row.height).move(0, canvas.px(0.2))
        wordy = canvas.rect.width > canvas.px(WORDY_FROM)
        if canvas.rect.width > canvas.px(NAMED_FROM):
            canvas.icon("leaf", cut(row, "left", canvas.px(1.6)), canvas.theme.accent, 1.6)
            canvas.text("leafturn", cut(row, "left", canvas.px(7.6)).move(canvas.px(0.4), 0), scale=1.4, bold=True)
        for tab in shelf.tabs:
            canvas.add_button(tab if wordy else tab._replace(icon=""), row, "left", plain=True)
        labels = [button.main and (wordy or len(shelf.buttons) == 1) for button in shelf.buttons]
        widths = [canvas.button_width(button, labelled=labelled) for button, labelled in zip(shelf.buttons, labels)]
        buttons = cut(row, "right", sum(widths) + (len(widths) - 1) * canvas.px(BUTTON_GAP))
        row.inflate_ip(-canvas.px(1.4), 0)
        search = row.move_to(width=min(canvas.px(MOST_SEARCH_WIDTH), row.width), centerx=canvas.rect.centerx).clamp(row)
        if shelf.search_hint:
            self._draw_search(canvas, search, shelf, typing)
        for button, labelled in zip(shelf.buttons, labels):
            canvas.add_button(button, buttons, "left", labelled=labelled, plain=True)

    def _draw_search(self, canvas: Canvas, area: Rect, shelf: Shelf, typing: bool) -> None:
        theme = canvas.theme
        canvas.box(area, theme.card, radius=BUTTON_HEIGHT)
        canvas.box(area, theme.accent if shelf.query else theme.rule, 1, BUTTON_HEIGHT)
        canvas.icon("search", cut(area, "left", canvas.px(BUTTON_HEIGHT)).move(canvas.px(0.15), 0), theme.faint, 1.1)
        end = cut(area, "right", canvas.px(BUTTON_HEIGHT if shelf.query else 1))
        if shelf.query:
            canvas.button(Button("Clear", Search(""), "x"), end, labelled=False, plain=True, radius=BUTTON_HEIGHT)
        hint = shelf.search_hint if canvas.width_of(shelf.search_hint) < area.width else "Search"
        self.field.draw(canvas, area, hint, active=typing)


def _inside_margins(canvas: Canvas, area: Rect) -> Rect:
    return area.inflate(-2 * canvas.px(MARGIN), 0)


def _draw_tags(canvas: Canvas, row: Rect, shelf: Shelf) -> None:
    row = row.inflate(0, canvas.px(2.2) - row.height).move(0, -canvas.px(0.2))
    labelled = canvas.rect.width > canvas.px(WORDY_FROM)
    labels = [labelled or button.on for button in shelf.arranging]
    widths = [canvas.button_width(button, labelled=label) for button, label in zip(shelf.arranging, labels)]
    arranging = cut(row, "right", min(sum(widths) + len(widths) * canvas.px(BUTTON_GAP), row.width * 2 // 3))
    cut(row, "left", canvas.text(shelf.heading, row, scale=1.1, bold=True).width + canvas.px(1.2))
    for tag in shelf.tags:
        if canvas.button_width(tag) > row.width:
            break
        canvas.button(tag, cut(row, "left", canvas.button_width(tag)), radius=BUTTON_HEIGHT)
        cut(row, "left", canvas.px(BUTTON_GAP))
    for button, label in zip(shelf.arranging, labels):
        canvas.add_button(button, arranging, "left", labelled=label, plain=True)


def _draw_empty(canvas: Canvas, area: Rect, empty: Empty) -> None:
    theme = canvas.theme
    width = min(canvas.px(EMPTY_WIDTH), _inside_margins(canvas, area).width)
    lines = canvas.lines(empty.text, width)
    column = Rect(0, 0, width, canvas.px(14 + LEADING * len(lines)))
    column.center = (area.centerx, area.centery - area.height // 20)
    disc = cut(column, "top", canvas.px(6)).inflate(canvas.px(6) - width, 0)
    canvas.box(disc, theme.tint, radius=3)
    canvas.icon(empty.icon, disc, theme.accent, 3)
    canvas.text(empty.title, cut(column, "top", canvas.px(4)), anchor="center", scale=1.5, bold=True)
    canvas.paragraph(lines, column, theme.faint, "center")
    row = cut(column, "bottom", canvas.px(BUTTON_HEIGHT))
    row.inflate_ip(sum(canvas.button_width(button) + canvas.px(BUTTON_GAP) for button in empty.buttons) - row.width, 0)
    for button in empty.buttons:
        canvas.add_button(button, row, "left")


def _draw_notice(canvas: Canvas, area: Rect, notice: str) -> None:
    lines = canvas.lines(notice, min(area.width - canvas.px(6), canvas.px(50)))
    words = Rect(0, 0, max(map(canvas.width_of, lines)), len(lines) * canvas.px(LEADING))
    words.midbottom = (area.centerx, area.bottom - canvas.px(2))
    canvas.box(words.inflate(canvas.px(2.4), canvas.px(1.6)), canvas.theme.text)
    canvas.paragraph(lines, words, canvas.theme.desk, "center")
