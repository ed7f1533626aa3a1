"""The card that a menu or a prompt stands on. Sizes are in units of the canvas."""

from abc import ABC, abstractmethod

from pygame import Rect

from ...controller.commands import Cancel, Show
from ...controller.snapshot import Button
from ...screens.theme import BLACK
from ..widgets.canvas import Canvas, cut
from ..widgets.field import Field
from .bar import music_area

HEAD_HEIGHT = 3.8
FOOT_HEIGHT = 4.2
PADDING = 0.7
MARGIN = 0.8  # round the card, at least
DIMMING = 0.4


class PanelPainter(ABC):
    """A card that leaves the status in sight."""

    field: Field | None = None  # that takes typing

    def __init__(self) -> None:
        self.card = Rect()  # in the last frame

    @abstractmethod
    def draw(self, canvas: Canvas) -> None: ...

    def _draw_card(self, canvas: Canvas, width: int, height: int, above: float = 0.5) -> Rect:
        """`above` is the share of the spare height over it. Returns its room, which may be less than was asked for."""
        area = music_area(canvas.rect)
        canvas.wash(area, BLACK, DIMMING)
        height = min(height, area.height - 2 * canvas.px(MARGIN))
        self.card = Rect(area.centerx - width // 2, round(above * (area.height - height)), width, height)
        canvas.box(self.card, canvas.theme.card, radius=0.9)
        canvas.box(self.card, canvas.theme.rule, 1, 0.9)
        return self.card.copy()


def card_width(canvas: Canvas, units: float) -> int:
    return min(canvas.px(units), canvas.rect.width - 2 * canvas.px(MARGIN))


def draw_head(canvas: Canvas, head: Rect, title: str, back: Show | None) -> None:
    row = head.inflate(-2 * canvas.px(PADDING), 0)
    if back:
        canvas.add_button(Button("Back", back, "arrow-left"), row, "left", labelled=False, plain=True)
    else:
        cut(row, "left", canvas.px(PADDING))
    canvas.add_button(Button("Close", Cancel(), "x"), row, "right", labelled=False, plain=True)
    canvas.text(title, row, scale=1.2, bold=True)
