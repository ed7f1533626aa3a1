"""A PDF's own text, against what the detector saw. The file knows its words, where the detector only guesses."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....models.detector.symbols import SYMBOL, Kind, Symbols, symbol
from ....models.words import Word
from ..leaf import UNSTATED, Line, middle_at
from .directions import CHORD, ENDING, ending_kind, jump_kind
from .system import System

LEAST_GLYPHS = 2  # runs of a font on the staves, that show it to be a music font
LEAST_SUNG = 4  # words in a row, that show it to be a verse
SAME_SIZE = 0.03  # ems
METRONOME = re.compile(r"= ?(ca?\.? ?)?\d")

# In staff spaces.
GLYPH_SIZES = (3.6, 4.4)  # a music font's em is as high as the staff
WORD_SLACK = 0.5  # round a word's box
METRONOME_NOTE = 4  # before the = of a metronome mark
DIRECTION_REACH = 8  # above or below the staves
LARGEST_DIRECTION = 3.6  # size


def music_fonts(systems: Sequence[System]) -> set[str]:
    """The fonts that draw notes. That of a scan's recognised text is among them, since it takes notes for letters."""
    smallest, largest = GLYPH_SIZES
    fonts: Counter[str] = Counter()
    for system in systems:
        middles = system.staves["y"].mean(1)
        for word in system.words:
            if smallest < word.size / system.space < largest:
                fonts[word.font] += bool(((word.top < middles) & (middles < word.bottom)).any())
    return {font for font, count in fonts.items() if count >= LEAST_GLYPHS}


def are_level(word: Word, other: Word) -> bool:
    return word.top < (other.top + other.bottom) / 2 < word.bottom


def same_style(word: Word, other: Word) -> bool:
    return word.font == other.font and abs(word.size - other.size) < SAME_SIZE * word.size


def corrected_line(system: System, nearest: Sequence[Word]) -> Line:
    """The line without what was seen in letters, and with the endings and jumps that its `nearest` words spell."""
    line = system.line
    symbols = line.symbols
    xs, ys = system.leaf.to_page(symbols["x"], symbols["y"])
    in_words = (symbols["kind"] >= Kind.FIRST_ENDING) & (symbols["kind"] <= Kind.FINE)
    above_staves = (symbols["kind"] <= Kind.WHOLE) & (ys < system.strip["top"])
    across = system.space / system.aspect
    keep = np.ones(len(symbols), bool)
    for word in system.words:
        level = (ys > word.top - WORD_SLACK * system.space) & (ys < word.bottom + WORD_SLACK * system.space)
        level &= xs < word.right + WORD_SLACK * across
        if any(letter.isalnum() for letter in word.text):
            # A bare number may be an ending's or a fingering, which the detector tells by the bracket.
            agrees = bool(ENDING.fullmatch(word.text + ".")) & (symbols["kind"] == ending_kind(word.text))
            keep &= agrees | ~(in_words & level & (xs > word.left - WORD_SLACK * across))
        if METRONOME.search(word.text):
            keep &= ~(above_staves & level & (xs > word.left - METRONOME_NOTE * across))

    spelt = _spelt_signs(system, nearest)
    merged = np.concatenate([symbols[keep], spelt])
    owners = np.append(line.owners[keep], np.full(len(spelt), line.piano[0]))
    pitches = np.append(line.pitches[keep], np.full(len(spelt), UNSTATED))
    order = np.argsort(merged["x"], kind="stable")
    return replace(line, symbols=merged[order], owners=owners[order], pitches=pitches[order])


def nearest_words(systems: Sequence[System]) -> list[list[Word]]:
    """The words of one leaf, shared among its systems. Each goes to the nearest."""
    shares: list[list[Word]] = [[] for _ in systems]
    tops, bottoms = (np.array([system.strip[edge] for system in systems]) for edge in ("top", "bottom"))
    for word in systems[0].words:
        above, below = tops - word.bottom, word.top - bottoms
        if ENDING.fullmatch(word.text):  # which never stands under its line
            below[below > 0] = np.inf
        shares[np.maximum(above, below).argmin()].append(word)
    return shares


def _spelt_signs(system: System, words: Sequence[Word]) -> Symbols:
    signs = []
    for printed in words:
        word = system.in_spaces(printed)
        if word.size > LARGEST_DIRECTION or not -DIRECTION_REACH < word.bottom < system.height + DIRECTION_REACH:
            continue
        if ENDING.fullmatch(word.text) and word.bottom < 0:
            kind = ending_kind(word.text)
        elif (kind := jump_kind(word.text)) is None:
            continue
        if kind in (Kind.FINE, Kind.FIRST_ENDING, Kind.SECOND_ENDING) and _is_sung(printed, system.words):
            continue
        ends_a_bar = kind >= Kind.DA_CAPO or word.text.lower().startswith("to")
        x = system.in_pixels((word.left + word.right) / 2 if ends_a_bar else word.left)
        signs.append(symbol(kind, x, float(middle_at(system.line.staves[0], np.array(x)))))
    return np.array(signs, SYMBOL)


def _is_sung(word: Word, words: Sequence[Word]) -> bool:
    """Whether it stands in a verse, which may have a number, or the word fine."""
    row = [other.text for other in words if are_level(word, other) and same_style(word, other)]
    syllables = [syllable for text in row if not jump_kind(text) for syllable in text.split()]
    return sum(any(map(str.isalpha, text)) and not CHORD.fullmatch(text) for text in syllables) >= LEAST_SUNG
