"""The headings of pieces, among all the other text of a PDF."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ....models.errors import printable
from ....models.words import Word
from .directions import CHORD, NUMBERED, player_named
from .system import System
from .text import SAME_SIZE, are_level, same_style

# In staff spaces.
LARGE = 3.6  # a title's size: nothing else that stands over a line is so large
RAISED = 2.9  # more than a tempo's, a lyric's or a chord's
SMALLEST = 1.9
FLUSH = 2.5  # from the line's left end, or from its centre
CLEAR = 2  # above the top line
SAME_PLACE = 1  # up or down, on two pages
# In ems.
WIDEST_SPACE = 1.0
NEXT_LINE = 1.8
WRAPPED = 0.6  # of the line's width: a heading as wide as this goes on in its next line

LEAST_LETTERS = 3
IDEOGRAPHS = "\u2e80"  # from here on a single letter can be a word, as in Chinese
TEMPO = re.compile(
    r".*=|(molto |poco |très |sehr )?(allegr|andant|adagi|larg[oh]|lent|moder|modér|prest|vivace|vivo|grave|maestoso"
    r"|a tempo|tempo|slow|fast|medium|brightly|lively|swing|freely|rubato|langsam|schnell|mässig|lebhaft)",
    re.IGNORECASE,
)
ACCIDENTALS = {"\ue260": "♭", "\ue261": "♮", "\ue262": "♯", "♭": "♭", "♮": "♮", "♯": "♯"}  # SMuFL's, and Unicode's


class Heading(NamedTuple):
    text: str
    is_large: bool
    words: list[Word]


def words_above(system: System, before: System | None) -> list[Word]:
    """Those between a line and the one before it, or the top of its leaf."""
    ceiling = before.strip["bottom"] if before and before.leaf is system.leaf else 0
    return [word for word in system.words if ceiling < word.top and word.bottom < system.strip["top"]]


def read_heading(
    system: System, above: Sequence[Word], running: Collection[Word], like: Word | None = None
) -> Heading | None:
    """The largest of the words above a line that can be a heading, or of those `like` another heading's word.

    `running` are words that head mere pages.
    """
    above = [word for word in above if not _is_credit(system, word)]
    candidates = [
        word
        for word in above
        if _can_head(system, word, above) and not any(_same_place(word, other, system.space) for other in running)
    ]
    candidates = [word for word in candidates if like is None or same_style(word, like)]
    if not candidates:
        return None
    largest = max(word.size for word in candidates)
    first = min((word for word in candidates if word.size > (1 - SAME_SIZE) * largest), key=lambda word: word.top)
    rows = [_row_of(first, above, system.aspect)]
    for word in sorted(candidates, key=lambda word: word.top):
        drop = (word.top - rows[-1][0].top) / first.size
        if same_style(word, first) and 1 / NEXT_LINE < drop < NEXT_LINE:
            rows.append(_row_of(word, above, system.aspect))
    is_wrapped = rows[0][-1].right - rows[0][0].left > WRAPPED * (system.strip["right"] - system.strip["left"])
    text = (" " if is_wrapped else ": ").join(map(_text_of, rows))
    return Heading(text, largest / system.space > LARGE, [word for row in rows for word in row])


def _is_credit(system: System, word: Word) -> bool:
    """A composer or an opus stands flush right."""
    box = system.in_spaces(word)
    return box.left > system.width / 2 and box.right > system.width - FLUSH


def _can_head(system: System, word: Word, above: Sequence[Word]) -> bool:
    if player_named(word.text):
        return False
    box = system.in_spaces(word)
    letters = [letter for letter in word.text if letter.isalpha()]
    is_numbered = bool(NUMBERED.match(word.text))
    is_phrase = len(letters) >= LEAST_LETTERS or any(letter >= IDEOGRAPHS for letter in letters)
    if box.size > LARGE:
        return not CHORD.fullmatch(word.text) and (is_phrase or word.text.strip(".").isalnum())
    if box.size < SMALLEST or box.bottom > -CLEAR or not (is_phrase or is_numbered) or CHORD.fullmatch(word.text):
        return False
    in_a_row = any(are_level(word, other) and same_style(word, other) for other in above if other != word)
    if in_a_row or TEMPO.match(word.text):  # lyrics and chord symbols come in rows
        return False
    is_centred = abs(box.left + box.right - system.width) / 2 < FLUSH
    return is_numbered or is_centred or box.left < FLUSH or box.size > RAISED


def _row_of(word: Word, above: Sequence[Word], aspect: float) -> list[Word]:
    """The word, and those that go on with it in other fonts, from left to right."""
    row = [word]
    level = [other for other in above if other != word and are_level(word, other)]
    for other in sorted(level, key=lambda other: abs(other.left - word.left)):
        gap = max(other.left - row[-1].right, row[0].left - other.right) * aspect
        if gap < WIDEST_SPACE * word.size or same_style(word, other):
            row = sorted([*row, other], key=lambda word: word.left)
    return row


def _text_of(row: Sequence[Word]) -> str:
    text = "".join(ACCIDENTALS.get(word.text, f" {word.text}") for word in row)
    return printable(" ".join(text.translate(str.maketrans(ACCIDENTALS)).split()))


def _same_place(word: Word, other: Word, space: float) -> bool:
    return same_style(word, other) and abs(word.top - other.top) < SAME_PLACE * space
