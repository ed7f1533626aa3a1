"""A PDF page's own text, gathered from single letters into runs."""

import ctypes
import math
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing
from operator import attrgetter
from typing import NamedTuple

import pypdfium2
from pypdfium2 import PdfMatrix, raw

from ....models.words import Word

MOST_LETTERS = 20_000  # on one page; a dense page of prose has a third of that
FINENESS = 2**20  # PDFium gives places on the page as whole numbers
LONGEST_FONT_NAME = 128
STEEPEST = 0.2  # the slope of a line of text that still counts as level
SAME_SIZE = 1.02  # the ratio of two sizes
RIGHT_TO_LEFT = ("R", "AL")  # Unicode's classes for Hebrew and Arabic

# In ems.
SAME_LINE = 0.15  # between two baselines
LEAST_SPACE = 0.17  # between two letters, which parts two words
WIDEST_SPACE = 0.8  # and beyond which a new run begins


class _Letter(NamedTuple):
    """In page heights, from the upright page's top left."""

    text: str
    order: int  # in which PDFium would read it
    box: tuple[float, float, float, float]  # of its ink: left, top, right, bottom
    start: float  # the pen's x before it, and after it
    end: float
    baseline: float
    size: float
    font: str


def words_on(page: pypdfium2.PdfPage, turns: int) -> list[Word]:
    """The text that reads from side to side once the page is turned anticlockwise by so many quarters."""
    width, height = page.get_size()
    aspect = height / width if turns % 2 else width / height
    with closing(page.get_textpage()) as text:
        letters = list(_letters(text, _to_upright(page, turns, aspect)))
    words = sorted((_word(run, aspect) for run in _runs(letters)), key=attrgetter("top"))
    return [word for word in words if word.right > 0 and word.left < 1 and word.bottom > 0 and word.top < 1]


def _to_upright(page: pypdfium2.PdfPage, turns: int, aspect: float) -> PdfMatrix:
    """From the PDF's coordinates to page heights, through its crop box and its own rotation."""
    places = pypdfium2.PdfPosConv(page, (0, 0, round(FINENESS * aspect), FINENESS, -turns % 4))
    step = page.get_height()
    (x, y), across, up = (places.to_bitmap(*point) for point in ((0, 0), (step, 0), (0, step)))
    slopes = ((end - start) / step / FINENESS for end, start in zip((*across, *up), (x, y, x, y)))
    return PdfMatrix(*slopes, x / FINENESS, y / FINENESS)  # pyright: ignore[reportArgumentType, reportCallIssue]


def _letters(text: pypdfium2.PdfTextPage, to_upright: PdfMatrix) -> Iterator[_Letter]:
    matrix = raw.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    font = ctypes.create_string_buffer(LONGEST_FONT_NAME)
    for index in range(min(text.count_chars(), MOST_LETTERS)):
        letter = "-" if raw.FPDFText_IsHyphen(text, index) == 1 else _letter_of(raw.FPDFText_GetUnicode(text, index))
        if not letter:
            continue
        raw.FPDFText_GetMatrix(text, index, matrix)
        axes = PdfMatrix.from_raw(matrix).multiply(to_upright)
        size = abs(raw.FPDFText_GetFontSize(text, index) * axes.d)
        if not size or abs(axes.b) >= STEEPEST * axes.a:
            continue
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        start, baseline = to_upright.on_point(x.value, y.value)
        _, _, end, _ = to_upright.on_rect(*text.get_charbox(index, loose=True))
        font.value = b""
        raw.FPDFText_GetFontInfo(text, index, font, LONGEST_FONT_NAME, None)
        name = font.value.decode(errors="replace").rpartition("+")[2]  # a subset has a tag before its name
        box = to_upright.on_rect(*text.get_charbox(index))
        if all(map(math.isfinite, (*box, size))):
            yield _Letter(letter, index, box, start, end, baseline, size, name)


def _letter_of(code: int) -> str:
    """Empty for a space, which is told by the gap that it leaves, and for what is no letter."""
    return chr(code) if 0x20 < code < 0x110000 and not chr(code).isspace() and not 0x7F <= code < 0xA0 else ""


def _runs(letters: list[_Letter]) -> Iterator[list[_Letter]]:
    """By where the letters stand, because a file may draw them in any order."""
    for same_font in _groups(letters, "font", lambda before, after: after.font != before.font):
        for same_size in _groups(same_font, "size", lambda before, after: after.size > SAME_SIZE * before.size):
            for line in _groups(same_size, "baseline", lambda before, after: _drop(before, after) > SAME_LINE):
                yield from _groups(line, "start", lambda before, after: _gap(before, after) > WIDEST_SPACE)


def _groups(letters: list[_Letter], field: str, apart: Callable[[_Letter, _Letter], bool]) -> list[list[_Letter]]:
    """Sorted by a field, and cut between any two neighbours that are `apart`."""
    groups: list[list[_Letter]] = []
    for letter in sorted(letters, key=attrgetter(field)):
        if not groups or apart(groups[-1][-1], letter):
            groups.append([])
        groups[-1].append(letter)
    return groups


def _drop(before: _Letter, after: _Letter) -> float:
    return (after.baseline - before.baseline) / before.size


def _gap(before: _Letter, after: _Letter) -> float:
    """In ems, whichever of them is on the left."""
    return max(after.start - before.end, before.start - after.end) / before.size


def _word(run: list[_Letter], aspect: float) -> Word:
    if any(unicodedata.bidirectional(letter.text) in RIGHT_TO_LEFT for letter in run):
        run = sorted(run, key=attrgetter("order"))
    pairs = zip([run[0], *run], run)
    text = "".join(" " * (_gap(before, letter) > LEAST_SPACE) + letter.text for before, letter in pairs)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")  # PDFium may give a letter in halves
    lefts, tops, rights, bottoms = zip(*(letter.box for letter in run))
    return Word(text, min(lefts) / aspect, min(tops), max(rights) / aspect, max(bottoms), run[0].size, run[0].font)
