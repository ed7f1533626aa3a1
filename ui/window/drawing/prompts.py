"""Drawing a prompt. Sizes are in units of the canvas."""

from functools import partial

from pygame import Rect

from ...controller.commands import Answer
from ...controller.snapshot import Button, Prompt
from ..widgets.canvas import BUTTON_HEIGHT, Canvas, cut
from ..widgets.field import Field
from ..widgets.grid import Grid
from .panels import FOOT_HEIGHT, HEAD_HEIGHT, PADDING, PanelPainter, card_width, draw_head

PROMPT_WIDTH = 32
KEYPAD_WIDTH = 22
FIELD_HEIGHT = 2.8
KEYPAD = "123456789 0"  # and then the key that erases
KEYS_ACROSS = 3
KEYS_DOWN = 4
KEY_HEIGHT = 3.2
ABOVE = 0.25  # of the spare height, so that a touch screen's keyboard does not cover it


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
        keys_height = KEYS_DOWN * canvas.px(KEY_HEIGHT) + canvas.px(0.6) if prompt.digits else 0
        width = card_width(canvas, KEYPAD_WIDTH if prompt.digits else PROMPT_WIDTH)
        height = canvas.px(HEAD_HEIGHT + FIELD_HEIGHT + FOOT_HEIGHT) + keys_height
        room = self._draw_card(canvas, width, height, ABOVE)
        head = cut(room, "top", canvas.px(HEAD_HEIGHT))
        foot = cut(room, "bottom", canvas.px(FOOT_HEIGHT)).inflate(-canvas.px(4 * PADDING), 0)
        room.inflate_ip(-canvas.px(4 * PADDING), 0)
        line = cut(room, "top", canvas.px(FIELD_HEIGHT))
        canvas.box(line, canvas.theme.accent, max(canvas.unit // 10, 1))
        self._field.draw(canvas, line.inflate(-canvas.px(1.4), 0), prompt.hint)
        done = cut(foot, "right", foot.width if prompt.digits else canvas.px(6))
        done.inflate_ip(0, canvas.px(BUTTON_HEIGHT) - done.height)
        canvas.button(Button("OK", self.answer(), main=True), done)
        if prompt.digits:
            self._draw_keypad(canvas, cut(room, "bottom", KEYS_DOWN * canvas.px(KEY_HEIGHT)))
        draw_head(canvas, head, prompt.title, None)

    def _draw_keypad(self, canvas: Canvas, area: Rect) -> None:
        gap = canvas.px(0.4)
        grid = Grid(KEYS_ACROSS, (area.width + gap) // KEYS_ACROSS - gap, area.height // KEYS_DOWN - gap, gap)
        for index, key in enumerate([*KEYPAD, ""]):
            cell = grid.cell(index).move(area.topleft)
            if key.isdecimal():
                canvas.box(cell, canvas.theme.button)
                canvas.text(key, cell, anchor="center", scale=1.2)
                canvas.target(cell, partial(self._field.type, key))
            elif not key:
                canvas.icon("delete", cell)
                canvas.target(cell, self._field.erase)
