"""What the OMR read, drawn over the pages, for `leafturn inspect`."""

from collections import Counter

import numpy as np
from PIL import Image, ImageDraw

from ...models.notation import LETTERS
from ...models.sheet import CONFIDENT, Hand, JumpKind, Record, Sheet
from ..reviews.pitches.spelling import position_of_head, printed_name
from ..scores.pages.document import Document
from .review import style
from .review.labels import Area, Paper
from .review.style import Colour, Run

HAND_COLOURS = {Hand.UPPER: (0, 90, 220), Hand.LOWER: (0, 140, 60), Hand.OTHER: (0, 150, 160)}
DOUBTFUL = (230, 0, 0)
TIED = (150, 150, 150)
STRUCTURE = (235, 140, 0)
JUMP = (170, 0, 190)
KEY = (
    Run("Upper staff   ", HAND_COLOURS[Hand.UPPER]),
    Run("Lower staff   ", HAND_COLOURS[Hand.LOWER]),
    Run("Another part   ", HAND_COLOURS[Hand.OTHER]),
    Run("Tied   ", TIED),
    Run("Bars   ", STRUCTURE),
    Run("Jumps   ", JUMP),
    Run("In doubt", DOUBTFUL),
)
DOUBT = 0.6  # confidences below this are drawn as doubtful
FADING = 0.45  # of the page, towards white

# Opacities, out of 255.
STRIP_OPACITY = 110
STAFF_OPACITY = 70
COLUMN_OPACITY = 45

# In pixels.
HEIGHT = 2400
NOTE_FONT = 14
LABEL_FONT = 20
NAME_REACH = 70  # from a head's centre, within which its name stands
KEY_MARGIN = 30

# In fractions of the page's height.
BAR_LABEL_GAP = 0.004
JUMP_LABEL_GAP = 0.003
JUMP_LABEL_HEIGHT = 0.009
JUMP_LABEL_ROWS = 4  # under one strip, before they begin again at the top


def note_name(head: Record) -> str:
    """With the octave that sounds."""
    return f"{printed_name(head)}{position_of_head(head) // LETTERS}" + " trem." * bool(head["tremolo"] > CONFIDENT)


def faded_page(document: Document, page: int) -> Image.Image:
    image = document.render(page, HEIGHT)
    return Image.blend(image, Image.new("RGB", image.size, "white"), FADING)


def draw_reading(document: Document, sheet: Sheet, page: int) -> Image.Image:
    image = faded_page(document, page)
    overlay = _Overlay(image, sheet)
    strips_on_page = sheet.strips["page"] == page
    columns_on_page = strips_on_page[sheet.columns["strip"]]
    for strip in sheet.strips[strips_on_page]:
        overlay.strip(strip)
    for staff in sheet.staves[strips_on_page[sheet.staves["strip"]]]:
        overlay.staff(staff)
    for row in np.flatnonzero(strips_on_page[sheet.bars["strip"]]):
        overlay.bar(sheet.bars[row], sheet.bars[row - 1] if row else None)
    heads = sheet.heads[columns_on_page[sheet.heads["column"]]]
    for head in heads:
        overlay.head(head)
    for jump in sheet.jumps:
        if columns_on_page[jump["source"]]:
            overlay.jump_end(jump, here=jump["source"], there=jump["target"], word="to", anchor="rt")
        if columns_on_page[jump["target"]]:
            overlay.jump_end(jump, here=jump["target"], there=jump["source"], word="from", anchor="lt")
    for head in heads:  # last, so that the names keep clear of all else
        overlay.name(head)
    overlay.key()
    return image


def _head_colour(head: Record) -> Colour:
    if head["confidence"] < DOUBT:
        return DOUBTFUL
    return TIED if head["tied"] > CONFIDENT else HAND_COLOURS[head["hand"]]


class _Overlay:
    """Draws the rows of a Sheet on one page's picture."""

    def __init__(self, image: Image.Image, sheet: Sheet) -> None:
        self._sheet = sheet
        self._pen = ImageDraw.Draw(image, "RGBA")
        self._width, self._height = image.size
        self._paper = Paper(Image.new("L", image.size, "white"))  # a name may lie on the faded print
        self._jump_labels: Counter[int] = Counter()  # by strip

    def strip(self, strip: Record) -> None:
        corners = [self._pixel(strip["left"], strip["above"]), self._pixel(strip["right"], strip["below"])]
        self._pen.rectangle(corners, outline=(*STRUCTURE, STRIP_OPACITY))

    def staff(self, staff: Record) -> None:
        points = [self._pixel(x, y) for x, y in zip(staff["x"], staff["y"])]
        self._pen.line(points, (*HAND_COLOURS[staff["hand"]], STAFF_OPACITY), width=3)

    def bar(self, bar: Record, before: Record | None) -> None:
        """Its number, with the piece and the time signature where they change."""
        strip = self._sheet.strips[bar["strip"]]
        ends = [self._pixel(bar["left"], strip["top"]), self._pixel(bar["left"], strip["bottom"])]
        self._pen.line(ends, STRUCTURE, width=3)
        name = str(bar["number"])
        if before is None or before["piece"] != bar["piece"]:
            name = f"piece {bar['piece'] + 1}, bar {name}"
        if bar["unit"] and (before is None or before[["piece", "beats", "unit"]] != bar[["piece", "beats", "unit"]]):
            name += f" ({bar['beats']}/{bar['unit']})"
        self._label(bar["left"], strip["top"] - BAR_LABEL_GAP, name, STRUCTURE, anchor="lb")

    def head(self, head: Record) -> None:
        """Its box, and a thread to its column."""
        colour = _head_colour(head)
        x, y = self._pixel(head["x"], head["y"])
        across, down = self._pixel(abs(head["width"]) / 2, abs(head["height"]) / 2)
        box = Area(x - across, y - down, x + across, y + down)
        self._pen.rectangle(box, outline=colour, width=2)
        self._paper.reserve(box)
        column = self._sheet.columns[head["column"]]
        self._pen.line([(x, y), self._pixel(column["x"], column["y"])], (*colour, COLUMN_OPACITY))

    def name(self, head: Record) -> None:
        """As near its head as there is room."""
        x, y = self._pixel(head["x"], head["y"])
        name = note_name(head)
        font = style.font(style.REGULAR, NOTE_FONT)
        within = Area(x - NAME_REACH, y - NAME_REACH, x + NAME_REACH, y + NAME_REACH)
        if area := self._paper.place(font.getlength(name), NOTE_FONT, (x, y), within):
            middle = (area.left, (area.top + area.bottom) / 2)
            self._pen.text(middle, name, _head_colour(head), font, "lm", stroke_width=2, stroke_fill="white")

    def key(self) -> None:
        style.write(self._pen, KEY_MARGIN, KEY_MARGIN, KEY, LABEL_FONT)

    def jump_end(self, jump: Record, *, here: int, there: int, word: str, anchor: str) -> None:
        """A label under column `here`, which names the bar of column `there`."""
        kind = JumpKind(jump["kind"]).name.lower().replace("_", " ")
        other = self._sheet.point(there)
        text = f"{kind} {word} page {other['page'] + 1}, bar {other['bar']} ({jump['confidence']:.0%})"
        column = self._sheet.columns[here]
        row = self._jump_labels[column["strip"]] % JUMP_LABEL_ROWS
        self._jump_labels[column["strip"]] += 1
        y = self._sheet.strips[column["strip"]]["bottom"] + JUMP_LABEL_GAP + JUMP_LABEL_HEIGHT * row
        self._label(column["x"], y, text, DOUBTFUL if jump["confidence"] < DOUBT else JUMP, anchor)

    def _label(self, x: float, y: float, text: str, colour: Colour, anchor: str) -> None:
        font = style.font(style.REGULAR, LABEL_FONT)
        self._pen.text(self._pixel(x, y), text, colour, font, anchor, stroke_width=2, stroke_fill="white")
        self._paper.reserve(Area(*self._pen.textbbox(self._pixel(x, y), text, font, anchor)))

    def _pixel(self, x: float, y: float) -> tuple[float, float]:
        return x * self._width, y * self._height
