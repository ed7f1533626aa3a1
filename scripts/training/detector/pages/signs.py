"""Octave lines, endings and the words of jumps, drawn on a training page and labelled."""

from typing import NamedTuple

import numpy as np
from PIL.ImageFont import FreeTypeFont

from leafturn.models.detector.symbols import Kind, Symbols, of_kind, symbol
from leafturn.offline.scores.symbolic.layout import DrawnStaff

from ..store import STORED_SPACE as SPACE
from .fonts import LILYPOND_MUSIC
from .lettering import ABOVE, BELOW, BLACK, Letterer

# The chance of each, on a staff.
OCTAVE_CHANCE = 0.35
ENDINGS_CHANCE = 0.3
JUMP_WORDS_CHANCE = 0.35
OCTAVE_GLYPH_CHANCE = 0.5  # of an octave line: that its sign is the music font's
OPEN_BRACKET_CHANCE = 0.5  # of a second ending

OTTAVA, OTTAVA_ALTA, OTTAVA_BASSA = "\ue510\ue511\ue51c"  # 8, 8va and 8vb

FIRST_BAR = 8 * SPACE  # from a staff's left end
OCTAVE_LINE_STEP = SPACE / 4  # between its labels
# Shares of a font's size, from the middle of the text down to its baseline.
DIGIT_BASELINE = 0.33
WORD_BASELINE = 0.3


class Wording(NamedTuple):
    weight: int  # how often it is drawn
    words: tuple[str, ...]  # these are labelled
    before: tuple[str, ...] = ("",)
    after: tuple[str, ...] = ("",)


JUMP_WORDS = {
    Kind.DA_CAPO: Wording(
        weight=4,
        before=("", "", "Menuetto ", "Men. ", "Scherzo "),
        words=("D.C.", "D. C.", "Da Capo", "da capo", "da Capo", "Da capo"),
        after=("", ".", " al Fine", " al Coda"),
    ),
    Kind.DAL_SEGNO: Wording(
        weight=2,
        words=("D.S.", "D. S.", "Dal Segno", "dal segno"),
        after=("", " al Fine", " al Coda", " al fine."),
    ),
    Kind.FINE: Wording(weight=3, words=("Fine", "Fine.", "Fine.", "FINE", "(Fine)", "fine")),
    Kind.CODA: Wording(weight=1, before=("", "", "To "), words=("Coda", "CODA", "Coda.")),
}


def add_signs(letterer: Letterer, staff: DrawnStaff, symbols: Symbols, plenty: float = 1) -> None:
    """`plenty` scales the chance of each."""
    rng = letterer.rng
    barlines = _barlines(staff, symbols)
    if rng.random() < OCTAVE_CHANCE * plenty:
        _octave(letterer, staff)
    if rng.random() < ENDINGS_CHANCE * plenty:
        _endings(letterer, staff, barlines, tall=False)
    if rng.random() < JUMP_WORDS_CHANCE * plenty:
        _jump_words(letterer, staff, rng.choice(barlines))


def add_tall_endings(letterer: Letterer, staff: DrawnStaff, symbols: Symbols) -> None:
    """Large numbers with a raised letter, which stand further from the bracket's corner."""
    if letterer.rng.random() < ENDINGS_CHANCE:
        _endings(letterer, staff, _barlines(staff, symbols), tall=True)


def _barlines(staff: DrawnStaff, symbols: Symbols) -> list[float]:
    on_staff = symbols[np.abs(symbols["y"] - staff.middle) < SPACE]
    return sorted([staff.left + FIRST_BAR, *of_kind(on_staff, Kind.BARLINE, Kind.HEAVY_BARLINE)["x"]])


def _octave(letterer: Letterer, staff: DrawnStaff) -> None:
    rng = letterer.rng
    left = rng.uniform(staff.left, staff.right - 8 * SPACE)
    right = min(left + rng.uniform(7, 45) * SPACE, staff.right)
    side = rng.choice([ABOVE, ABOVE, ABOVE, BELOW, BELOW])
    y = letterer.free_height(staff, left - SPACE, right, side, half=0.6 * SPACE)
    if y is None:
        return
    letterer.added.append(symbol(Kind.OCTAVE, left, y))
    sign = rng.choice([OTTAVA, OTTAVA_ALTA if side == ABOVE else OTTAVA_BASSA])
    if letterer.music_font and rng.random() < OCTAVE_GLYPH_CHANCE:
        line_start = _octave_glyph(letterer, sign, left, y)
    else:
        line_start = _octave_text(letterer, left, y, side)
    _octave_line(letterer, line_start, right, y + rng.uniform(-0.7, 0.7) * SPACE, side)


def _octave_glyph(letterer: Letterer, sign: str, x: float, y: float) -> float:
    """With its 8 at x and y. Returns where it ends."""
    font = letterer.font_for(sign, 3, 4.2)
    _, top, width, _ = font.getbbox(OTTAVA, anchor="ls")
    letterer.write(x - width / 2, y - top / 2, sign, font, "ls")
    return x - width / 2 + font.getlength(sign) + SPACE / 4


def _octave_text(letterer: Letterer, left: float, y: float, side: int) -> float:
    """Returns where it ends."""
    rng = letterer.rng
    font = letterer.font(rng.choice([letterer.italic] * 3 + [letterer.upright]), 1.8, 2.8)
    letterer.write(left, y + DIGIT_BASELINE * font.size, "8", font, "ms")
    suffix = rng.choice(["", "", "", "va", "a", "va" if side == ABOVE else "vb"])
    suffix_font = font.font_variant(size=0.7 * font.size)
    suffix_baseline = y + rng.choice([0, WORD_BASELINE]) * font.size
    letterer.write(left + 0.27 * font.size, suffix_baseline, suffix, suffix_font, "ls")
    return left + 0.4 * font.size + suffix_font.getlength(suffix)


def _octave_line(letterer: Letterer, left: float, right: float, y: float, side: int) -> None:
    """Dots or dashes, and a hook towards the staff, which may be solid, dotted or absent."""
    rng = letterer.rng
    dash = rng.choice([0.04, 0.08, 0.12, 0.15, 0.2, 0.3, 0.5, 0.8, 1.1]) * SPACE
    thickness = rng.choice([1, 2, 2, 3])
    gap = rng.uniform(0.12, rng.choice([0.3, 0.6, 1])) * SPACE
    for x in np.arange(left, right, dash + gap):
        letterer.pen.rectangle((x, y - thickness / 2, x + dash, y + thickness / 2), BLACK)
    hook = rng.choice([0, 1, 1.3]) * SPACE
    dot_step = rng.choice([1, 6])
    for drop in np.arange(0, hook, dot_step):
        letterer.pen.rectangle((right, y - side * drop, right + 1, y - side * drop + 2), BLACK)
    letterer.added += [symbol(Kind.OCTAVE_LINE, x, y) for x in np.arange(left, right, OCTAVE_LINE_STEP)]


class _EndingStyle(NamedTuple):
    """Lengths are in pixels."""

    font: FreeTypeFont
    suffix: str
    drop: float  # of the bracket's hooks
    thickness: int
    indent: float  # of the number, from the bracket's corner
    gap: float  # between the bracket and a barline
    rise: float = 1.2 * SPACE  # of the bracket, above the number's middle
    suffix_size: float = 1  # these two are shares of the font's size
    suffix_rise: float = 0


def _ending_style(letterer: Letterer, *, tall: bool) -> _EndingStyle:
    rng = letterer.rng
    style = _EndingStyle(
        font=letterer.font(letterer.upright, 1.6, 2.5),
        suffix=rng.choice([".", ".", ".", "", "ma"]),
        drop=rng.uniform(1.6, 3.2) * SPACE,
        thickness=rng.choice([1, 2, 2, 3]),
        indent=rng.uniform(0.8, 2.2) * SPACE,
        gap=rng.uniform(0, 0.4) * SPACE,
    )
    if letterer.music_font in LILYPOND_MUSIC:  # it has digits for this
        return style._replace(font=letterer.font([letterer.music_font], 2.2, 3), suffix=".")
    if not tall:
        return style
    return style._replace(
        font=letterer.font(letterer.upright, 2.1, 3.0),
        suffix=rng.choice(["a", "a", "o", "ma"]),
        suffix_size=0.75,
        suffix_rise=rng.uniform(0.1, 0.3),
        rise=rng.uniform(1.2, 1.9) * SPACE,
        drop=rng.uniform(0.5, 3) * SPACE,
        indent=rng.uniform(1, 3.5) * SPACE,
    )


def _endings(letterer: Letterer, staff: DrawnStaff, barlines: list[float], *, tall: bool) -> None:
    """A first and a second ending, over two of the staff's bars."""
    if len(barlines) < 3:
        return
    first = letterer.rng.randrange(len(barlines) - 2)
    start, middle, end = barlines[first : first + 3]
    y = letterer.free_height(staff, start, end, ABOVE, half=0.9 * SPACE)
    if y is None:
        return
    style = _ending_style(letterer, tall=tall)
    _bracket(letterer, style, start, middle, y, closed=True)
    _ending_number(letterer, style, start, y, Kind.FIRST_ENDING)
    _bracket(letterer, style, middle, end, y, closed=letterer.rng.random() >= OPEN_BRACKET_CHANCE)
    _ending_number(letterer, style, middle, y, Kind.SECOND_ENDING)


def _bracket(letterer: Letterer, style: _EndingStyle, start: float, end: float, y: float, *, closed: bool) -> None:
    left = start + style.gap
    right = end - style.gap
    top = y - style.rise
    corners = [(left, top + style.drop), (left, top), (right, top)]
    if closed:
        corners.append((right, top + style.drop))
    letterer.pen.line(corners, BLACK, style.thickness)


def _ending_number(letterer: Letterer, style: _EndingStyle, barline: float, y: float, kind: Kind) -> None:
    is_first = kind == Kind.FIRST_ENDING
    size = style.font.size
    x = barline + style.gap + style.indent
    letterer.write(x, y + DIGIT_BASELINE * size, "1" if is_first else "2", style.font, "ms")
    suffix = "da" if style.suffix == "ma" and not is_first else style.suffix  # prima, seconda
    suffix_font = style.font.font_variant(size=style.suffix_size * size)
    letterer.write(x + 0.28 * size, y + (DIGIT_BASELINE - style.suffix_rise) * size, suffix, suffix_font, "ls")
    letterer.added.append(symbol(kind, x, y))


def _jump_words(letterer: Letterer, staff: DrawnStaff, barline: float) -> None:
    """They end at the barline."""
    rng = letterer.rng
    (kind,) = rng.choices(list(JUMP_WORDS), [wording.weight for wording in JUMP_WORDS.values()])
    before = rng.choice(JUMP_WORDS[kind].before)
    words = rng.choice(JUMP_WORDS[kind].words)
    after = rng.choice(JUMP_WORDS[kind].after)
    text = before + words + after
    font = letterer.font(rng.choice([letterer.italic, letterer.italic, letterer.upright]), 1.8, 2.8)
    left = barline - font.getlength(text)
    side = rng.choice([ABOVE, BELOW, BELOW])
    y = letterer.free_height(staff, left, barline, side, half=0.8 * SPACE)
    if y is not None:
        letterer.write(left, y + WORD_BASELINE * font.size, text, font, "ls")
        letterer.added.append(symbol(kind, left + font.getlength(before) + font.getlength(words) / 2, y))
