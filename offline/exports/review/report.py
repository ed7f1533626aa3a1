"""A review as a PDF: a summary, and then the pages that were played."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw

from ...files.fonts import bundled_fonts
from ..books import write_pdf
from . import style
from .painting import Painted
from .style import BOLD, REGULAR, Run

# In pixels.
HEIGHT = 2400
WIDTH = 1697  # A4
MARGIN = 130
TITLE = 52
HEADING = 34
LETTERS = 28
CHART_HEIGHT = 400
LEADING = 1.45  # times the letters' size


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
    blocks = [_paragraph([Run(title, style.TEXT, BOLD)], TITLE)]
    for section in sections:
        parts = [section.chart(WIDTH - 2 * MARGIN, CHART_HEIGHT)] if section.chart else []
        for item in section.items:
            parts.append(_paragraph([Run(item.label, style.TEXT), Run(item.detail, style.FAINT)], LETTERS))
        heading = _paragraph([Run(section.heading, style.TEXT, BOLD)], HEADING)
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
    return Image.new("RGB", (WIDTH - 2 * MARGIN, round(height)), "white")


def _stacked(blocks: Sequence[Image.Image]) -> Image.Image:
    stack = _blank(sum(block.height for block in blocks))
    top = 0
    for block in blocks:
        stack.paste(block, (0, top))
        top += block.height
    return stack


def _paragraph(runs: Sequence[Run], size: int) -> Image.Image:
    """The runs follow each other, with a gap between."""
    lines: list[tuple[Run, ...]] = [()]
    for run in runs:
        words = _printable(run.text).split()
        for number, word in enumerate(words, 1):
            piece = run._replace(text=word + ("   " if number == len(words) else " "))
            if lines[-1] and style.width_of((*lines[-1], run._replace(text=word)), size) > WIDTH - 2 * MARGIN:
                lines.append(())
            lines[-1] += (piece,)
    block = _blank(len(lines) * LEADING * size)
    for number, line in enumerate(lines):
        style.write(ImageDraw.Draw(block), 0, (number * LEADING + 1) * size, line, size)
    return block


def _printable(text: str) -> str:
    """Without the letters that the font lacks, which would be drawn as boxes."""
    letters = _letters()
    return "".join(letter for letter in text if ord(letter) in letters)


@cache
def _letters() -> frozenset[int]:
    with TTFont(bundled_fonts(REGULAR)[0], lazy=True) as font:
        return frozenset(font.getBestCmap() or ())
