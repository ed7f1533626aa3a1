"""Drawing pencil marks over the music, and the pencil's buttons in place of the bar."""

from collections.abc import Callable, Sequence

import pygame
from pygame import Rect

from ....follower.layout.geometry import Box
from ....offline.pencil.marks import Tool
from ...controller.pencil.commands import Write
from ...controller.pencil.ink import Layer
from ...controller.pencil.writing import preview
from ...controller.snapshot import Button, Music, PencilBar
from ..ink import Inked, InkPictures, inked
from ..widgets.canvas import Canvas, cut
from .bar import SMALL, bar_area, draw_ground

MOST_BUTTONS = 18  # so that no button moves when another tool is taken
BUTTON_WIDTH = 3.0  # units, as are the rest
GAP = 0.8
SWATCH = 0.55
DOT = 0.13  # for each grade


class PencilPainter:
    """A stroke is *wet* from when it is written until the page's picture has it."""

    def __init__(self, wake: Callable[[], object]) -> None:
        self.pictures = InkPictures(wake)
        self._layers: Sequence[Layer] = ()
        self._night = False
        self._writing: tuple[Layer, Write] | None = None
        self._wet: list[tuple[Layer, Inked]] = []

    def take(self, music: Music, *, night: bool) -> None:
        self._layers = music.layers
        self._night = night
        self.pictures.want([*(layer.ink for layer in music.layers if layer.ink), *music.ink_ahead])

    def show_writing(self, layer: Layer, write: Write) -> None:
        self._writing = layer, write

    def let_dry(self) -> None:
        self._wet += self._being_written()

    def lift(self) -> None:
        self._writing = None

    def draw(self, canvas: Canvas, area: Rect, glided: Callable[[Box], Rect]) -> None:
        if all(self.pictures.is_ready(layer.ink) for layer in self._layers if layer.ink):
            self._wet.clear()
        dry = [(layer, picture) for layer in self._layers if layer.ink and (picture := self.pictures.get(layer.ink))]
        pictures = [*dry, *self._wet, *self._being_written()]
        for highlights in (True, False):
            for layer, picture in pictures:
                shown = glided(layer.shown)
                top = layer.top + shown.top - layer.shown.top
                with canvas.clipped(shown.clip(area)):
                    picture.draw(canvas.surface, layer.left, top, highlights=highlights)
        if self._writing and self._writing[1].nib.tool == Tool.ERASER:
            layer, write = self._writing
            x, y = write.points[-1]
            radius = write.nib.spaces * layer.paper.space / 2
            pygame.draw.aacircle(canvas.surface, canvas.theme.faint, (layer.left + x, layer.top + y), radius, 1)

    def _being_written(self) -> list[tuple[Layer, Inked]]:
        if self._writing and (ink := preview(*self._writing, night=self._night)):
            return [(self._writing[0], inked(ink))]
        return []


def draw_pencil_bar(canvas: Canvas, bar: PencilBar, music: Music) -> None:
    """Rules show where the paper ends, and with it the room to write."""
    for layer in music.layers:
        shown = Rect(layer.shown)
        if layer.paper.shown.left == 0:
            canvas.surface.fill(canvas.theme.rule, (shown.left - 1, shown.top, 1, shown.height))
        if layer.left + layer.paper.width == shown.right:
            canvas.surface.fill(canvas.theme.rule, (shown.right, shown.top, 1, shown.height))
    row = draw_ground(canvas)
    gap = canvas.px(GAP)
    width = min((row.width - 2 * gap) // MOST_BUTTONS, canvas.px(BUTTON_WIDTH))
    row.inflate_ip(MOST_BUTTONS * width + 2 * gap - row.width, 0)
    others = cut(row, "right", width * len(bar.others))
    hints = [_draw_buttons(canvas, row, bar.tools, width)]
    rule = cut(row, "left", gap).inflate(0, -canvas.px(0.8))
    canvas.surface.fill(canvas.theme.rule, (rule.centerx, rule.top, 1, rule.height))
    hints += [_draw_buttons(canvas, row, bar.options, width), _draw_buttons(canvas, others, bar.others, width)]
    if bar.notice:
        _draw_words(canvas, bar.notice, canvas.rect.centerx)
    elif hint := next(filter(None, hints), None):
        _draw_words(canvas, *hint)


def _draw_buttons(canvas: Canvas, row: Rect, buttons: Sequence[Button], width: int) -> tuple[str, int] | None:
    """Returns the label and the middle of the one that the pointer or the focus is on."""
    theme = canvas.theme
    hint = None
    for button in buttons:
        area = cut(row, "left", width).inflate(-2, 0)
        if len(canvas.targets) in (canvas.hover, canvas.focus):
            hint = button.label, area.centerx
        if button.icon:
            canvas.button(button, area, labelled=False, plain=True)
            continue
        if button.on:
            canvas.box(area, theme.tint)
        if button.colour:
            pygame.draw.aacircle(canvas.surface, button.colour, area.center, canvas.px(SWATCH))
        elif button.dot:
            pygame.draw.aacircle(canvas.surface, theme.faint, area.center, canvas.px(SWATCH + DOT), 1)
            pygame.draw.aacircle(canvas.surface, theme.text, area.center, canvas.px(DOT * button.dot))
        else:
            canvas.text(button.label, area, theme.accent if button.on else theme.text, "center", 1.2, bold=True)
        canvas.target(area, button.command)
    return hint


def _draw_words(canvas: Canvas, words: str, centre: int) -> None:
    """Just above the bar."""
    label = Rect(0, 0, min(canvas.width_of(words, SMALL) + canvas.px(1.4), canvas.rect.width), canvas.px(1.8))
    label.midbottom = centre, bar_area(canvas.rect).top - canvas.px(0.3)
    label.clamp_ip(canvas.rect)
    canvas.box(label, canvas.theme.text)
    canvas.text(words, label, canvas.theme.paper, "center", SMALL)
