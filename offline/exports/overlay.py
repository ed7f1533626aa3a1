"""What was read, drawn over the pages, for `leafturn inspect`."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...models.notation import natural_pitch
from ...models.sheet import Hand, JumpKind, Sheet
from ..scores.pages.document import Document

HEIGHT = 2400
HAND_COLOURS = {Hand.UPPER: (0, 90, 220), Hand.LOWER: (0, 140, 60), Hand.OTHER: (0, 150, 160)}
DOUBTFUL, TIED, STRUCTURE, JUMP = (230, 0, 0), (150, 150, 150), (235, 140, 0), (170, 0, 190)
DOUBT = 0.6  # confidences below this are drawn as doubtful


def note_name(head: np.void) -> str:
    """The letter as printed, with the accidental and the octave that sound."""
    diatonic = head["step"] + head["clef"]
    octaves, alteration = divmod(int(head["pitch"] - natural_pitch(diatonic)) + 6, 12)
    return "CDEFGAB"[diatonic % 7] + "#" * (alteration - 6) + "b" * (6 - alteration) + str(diatonic // 7 + octaves)


def faded_page(document: Document, page: int) -> Image.Image:
    image = document.render(page, HEIGHT)
    return Image.blend(image, Image.new("RGB", image.size, "white"), 0.45)


def draw_reading(document: Document, sheet: Sheet, page: int) -> Image.Image:
    image = faded_page(document, page)
    pen, (width, height) = ImageDraw.Draw(image, "RGBA"), image.size
    small, large = ImageFont.load_default(13), ImageFont.load_default(20)
    on_page = sheet.strips["page"] == page
    columns_on_page = on_page[sheet.columns["strip"]]

    def label(x: float, y: float, text: str, colour: tuple[int, ...], anchor: str) -> None:
        pen.text((x * width, y * height), text, colour, large, anchor, stroke_width=2, stroke_fill="white")

    for strip in sheet.strips[on_page]:
        box = (strip["left"] * width, strip["above"] * height, strip["right"] * width, strip["below"] * height)
        pen.rectangle(box, outline=(*STRUCTURE, 110))
    for staff in sheet.staves[on_page[sheet.staves["strip"]]]:
        pen.line(list(zip(staff["x"] * width, staff["y"] * height)), (*HAND_COLOURS[staff["hand"]], 70), 3)
    for bar in sheet.bars[on_page[sheet.bars["strip"]]]:
        strip, x = sheet.strips[bar["strip"]], bar["left"] * width
        pen.line((x, strip["top"] * height, x, strip["bottom"] * height), STRUCTURE, 3)
        name = f"piece {bar['piece'] + 1}, bar 1" if bar["number"] == 1 else str(bar["number"])
        label(bar["left"], strip["top"] - 0.004, name, STRUCTURE, "lb")
    for head in sheet.heads[columns_on_page[sheet.heads["column"]]]:
        colour = DOUBTFUL if head["confidence"] < DOUBT else TIED if head["tied"] > 0.5 else HAND_COLOURS[head["hand"]]
        x = head["x"] * width
        y = head["y"] * height
        across = abs(head["width"]) * width / 2
        down = abs(head["height"]) * height / 2
        pen.rectangle((x - across, y - down, x + across, y + down), outline=colour, width=2)
        column = sheet.columns[head["column"]]
        pen.line((x, y, column["x"] * width, column["y"] * height), (*colour, 45))
        pen.text((x + across + 1, y), note_name(head), colour, small, "lm", stroke_width=1, stroke_fill="white")
    stacked: dict[int, int] = {}
    for jump in sheet.jumps:
        kind = JumpKind(jump["kind"]).name.lower().replace("_", " ")
        colour = DOUBTFUL if jump["confidence"] < DOUBT else JUMP
        for here, there, word, anchor in (("source", "target", "to", "rt"), ("target", "source", "from", "lt")):
            if columns_on_page[jump[here]]:
                column, other = sheet.columns[jump[here]], sheet.point(jump[there])
                count = stacked[column["strip"]] = stacked.get(column["strip"], -1) + 1
                text = f"{kind} {word} page {other['page'] + 1}, bar {other['bar']} ({jump['confidence']:.0%})"
                label(
                    column["x"],
                    sheet.strips[column["strip"]]["bottom"] + 0.003 + 0.009 * (count % 4),
                    text,
                    colour,
                    anchor,
                )
    return image
