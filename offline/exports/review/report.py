"""A review as a PDF: a summary, and then the pages that were played."""

from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import resvg_py
from PIL import Image

from ...lettering.outlines import lettered, svg_path
from ...lettering.wrapping import lines_of
from ..books import write_pdf
from . import style
from .painting import Painted

# In pixels.
HEIGHT = 2400
WIDTH = 1697  # A4
MARGIN = 130
ROOM = WIDTH - 2 * MARGIN
TITLE = 52
HEADING = 34
LETTERS = 28
CHART_HEIGHT = 400
# In ems.
LEADING = 1.45
DETAIL_GAP = 1


class Item(NamedTuple):
    label: str
    detail: str = ""


class Section(NamedTuple):
    heading: str
    items: Sequence[Item]
    chart: Callable[[int, int], Image.Image] | None = None  # given its width and height


def write_report(path: Path, title: str, sections: Sequence[Section], painted: Painted) -> None:
    pages = (painted.render(page, HEIGHT) for page in painted.played_pages)
    write_pdf(path, chain(_summary_pages(title, sections), pages))


def _summary_pages(title: str, sections: Sequence[Section]) -> Iterator[Image.Image]:
    blocks = [_paragraph(Item(title), TITLE, bold=True)]
    for section in sections:
        parts = [section.chart(ROOM, CHART_HEIGHT)] if section.chart else []
        parts += [_paragraph(item, LETTERS) for item in section.items]
        heading = _paragraph(Item(section.heading), HEADING, bold=True)
        blocks += [_stacked([_blank(LETTERS), heading, *parts[:1]]), *parts[1:]]
    page: list[Image.Image] = []
    for block in blocks:
        if sum(part.height for part in (*page, block)) > HEIGHT - 2 * MARGIN:
            yield _page(page)
            page = []
        page.append(block)
    yield _page(page)


def _page(blocks: Sequence[Image.Image]) -> Image.Image:
    page = Image.new("RGB", (WIDTH, HEIGHT), "white")
    page.paste(_stacked(blocks), (MARGIN, MARGIN))
    return page


def _blank(height: float) -> Image.Image:
    return Image.new("RGB", (ROOM, round(height)), "white")


def _stacked(blocks: Sequence[Image.Image]) -> Image.Image:
    stack = _blank(sum(block.height for block in blocks))
    top = 0
    for block in blocks:
        stack.paste(block, (0, top))
        top += block.height
    return stack


def _paragraph(item: Item, size: int, *, bold: bool = False) -> Image.Image:
    """The detail follows the label on its line, or else stands under it. Either may be in any script."""
    room = ROOM / size  # in ems, as are all lengths here

    def width_of(text: str) -> float:
        return lettered(text, bold=bold).width

    paths = []
    left, baseline = 0.0, 1.0
    for text, colour in ((item.label, style.TEXT), (item.detail, style.FAINT)):
        for line in filter(None, lines_of(text, lambda line: width_of(line) <= room)):
            if left + width_of(line) > room:
                left, baseline = 0.0, baseline + LEADING
            contours = [size * (contour + np.array([left, baseline])) for contour in lettered(line, bold=bold).contours]
            paths.append(f'<path fill="rgb{colour}" d="{svg_path(contours)}"/>')
            left += width_of(line) + DETAIL_GAP
    height = round(size * (baseline - 1 + LEADING))
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{ROOM}" height="{height}">{"".join(paths)}</svg>'
    return Image.open(BytesIO(resvg_py.svg_to_bytes(svg, background="#fff", skip_system_fonts=True)))
