"""What songbooks print round their staves, and the detector must not take for music: chord symbols and diagrams,
lyrics, metronome and swing marks, and tablature."""

import random

import numpy as np
from PIL.ImageFont import FreeTypeFont

from leafturn.models.detector.symbols import Kind, symbol
from leafturn.offline.scores.symbolic.layout import DrawnStaff

from ..store import STORED_SPACE as SPACE
from ..store import WHITE
from .fonts import LILYPOND_MUSIC, PLAIN, lilypond_character
from .lettering import ABOVE, BELOW, BLACK, Letterer

# The chance of each, on a staff.
CHORDS_CHANCE = 0.55
DIAGRAMS_CHANCE = 0.2
LYRICS_CHANCE = 0.45
TEMPO_CHANCE = 0.4
SWING_CHANCE = 0.3  # of a tempo mark

QUALITIES = "|||m|m|7|7|m7|maj7|6|9|dim|sus4|o|ø7|+|13|m6|add9|M7|o7|/G|/D|/B|Maj7|7sus4|aug|m/C"
# A syllable is one of each.
ONSETS = "||b|c|d|f|g|h|j|k|l|m|n|p|qu|r|s|t|v|w|y|th|th|sh|wh|ch|fl|st|tr|dr|sw"
VOWELS = "a|a|e|e|i|i|o|o|u|ea|oo|ou|ie|y|ai"
ENDS = "||||n|ng|ne|r|re|s|t|d|l|ll|ve|ke|m|me|st|ght|rt|nd|p|'s"
STOPS = "||||||,|,|.|!|?|;| -| -|__"
TEMPO_WORDS = ("", "", "Moderato ", "Swing ", "Slowly (", "Allegro ", "Ballad ")
FLAT, SHARP = "\ue260", "\ue262"
TEMPO_NOTES = "\ue1d5\ue1d5\ue1d5\ue1d3\ue1d7"  # quarter, half and eighth
TAB_CLEFS = "\ue06d\ue06e"
TAB_HEIGHT = 14 * SPACE  # of the room for one staff

Run = list[tuple[str, FreeTypeFont, float]]  # pieces of text, each with its font and how far it is raised


def add_song_text(letterer: Letterer, staff: DrawnStaff) -> None:
    for chance, add in (
        (TEMPO_CHANCE, _tempo),
        (CHORDS_CHANCE, _chord_symbols),
        (DIAGRAMS_CHANCE, _diagrams),
        (LYRICS_CHANCE, _lyrics),
    ):
        if letterer.rng.random() < chance:
            add(letterer, staff)


def _places(letterer: Letterer, staff: DrawnStaff, nearest: float, farthest: float) -> np.ndarray:
    """Along a staff, at uneven steps of so many staff spaces."""
    steps = [letterer.rng.uniform(nearest, farthest) * SPACE for _ in range(40)]
    xs = staff.left + np.cumsum(steps)
    return xs[xs < staff.right - 4 * SPACE]


def _write_above(letterer: Letterer, staff: DrawnStaff, x: float, run: Run, decoys: int) -> tuple[float, float] | None:
    """Returns where its baseline ends, if there was room. It gets so many decoys, at its second piece."""
    width = sum(font.getlength(text) for text, font, _ in run)
    y = letterer.free_height(staff, x, x + width, ABOVE, half=1.1 * SPACE)
    if y is None:
        return None
    letterer.decoy(x + run[0][1].getlength(run[0][0]), y, decoys)
    baseline = y + 0.8 * SPACE
    for text, font, rise in run:
        letterer.write(x, baseline - rise, text, font, "ls")
        x += font.getlength(text)
    return x, baseline


def _chord_symbols(letterer: Letterer, staff: DrawnStaff) -> None:
    rng = letterer.rng
    font = letterer.font(letterer.upright, 1.9, 3.2)
    signs = letterer.font_for(FLAT, 2.2, 3.6)
    raised = rng.choice([0, 0.6 * SPACE])
    small = font.font_variant(size=0.75 * font.size) if raised else font
    for x in _places(letterer, staff, 7, 22):
        accidental = rng.choice(["", FLAT, FLAT, SHARP])
        run = [
            (rng.choice("ABCDEFG"), font, 0),
            (accidental, signs, rng.uniform(0.4, 1.1) * SPACE),
            (rng.choice(QUALITIES.split("|")), small, raised),
        ]
        if rng.random() < 0.15:
            run += [(rng.choice([FLAT, SHARP]), signs, raised + 0.5 * SPACE), (rng.choice("59"), small, raised)]
        _write_above(letterer, staff, x, run, decoys=1)


def _tempo(letterer: Letterer, staff: DrawnStaff) -> None:
    rng = letterer.rng
    font = letterer.font(letterer.upright, 1.9, 2.8)
    note = rng.choice(TEMPO_NOTES)
    notes = letterer.font_for(note, 2.2, 4)
    run = [
        (rng.choice(TEMPO_WORDS), font, 0),
        (note, notes, rng.uniform(0.1, 0.5) * SPACE),
        (f"{rng.choice(['', '', '.'])} = {rng.choice(['', '', 'c. '])}{rng.randint(40, 208)}", font, 0),
    ]
    x = staff.left + rng.choice([rng.uniform(0, 12), rng.uniform(0, 60)]) * SPACE
    end = _write_above(letterer, staff, x, run, decoys=6)
    if end and rng.random() < SWING_CHANCE:
        _swing(letterer, end[0] + 2 * SPACE, end[1], font)


def _swing(letterer: Letterer, x: float, baseline: float, font: FreeTypeFont) -> None:
    """Two beamed eighths that equal a quarter and an eighth under a 3."""
    notes = letterer.font_for(TEMPO_NOTES[0], 2.2, 3.4)
    step = 0.55 * notes.size
    y = baseline - 0.3 * SPACE
    _, top, stem, _ = notes.getbbox(TEMPO_NOTES[0], anchor="ls")
    if not letterer.is_clear(x, y + top, x + 6 * step, baseline):
        return
    for index, note in zip((0, 1, 3.3, 4.3), (TEMPO_NOTES[0],) * 3 + (TEMPO_NOTES[-1],)):
        letterer.write(x + index * step, y, note, notes, "ls")
    letterer.pen.rectangle((x + stem - 1, y + top, x + step + stem - 1, y + top + notes.size / 9), BLACK)
    letterer.write(x + 2 * step, baseline, "=", font, "ls")
    letterer.write(x + 4.2 * step, y + top - 2, "3", font.font_variant(size=0.6 * font.size), "ms")
    letterer.decoy(x + 2 * step, y, 8)


def _diagrams(letterer: Letterer, staff: DrawnStaff) -> None:
    """Grids of a guitar's or a ukulele's strings and frets, with a dot for each finger."""
    rng, pen = letterer.rng, letterer.pen
    strings = rng.choice([6, 6, 6, 4])
    frets = rng.choice([4, 5])
    gap = rng.uniform(0.6, 1.05) * SPACE
    fret = gap * rng.uniform(1, 1.4)
    width, height = (strings - 1) * gap, frets * fret
    radius = gap * rng.uniform(0.3, 0.5)
    for left in _places(letterer, staff, 9, 25):
        y = letterer.free_height(staff, left, left + width, ABOVE, half=height / 2 + gap)
        if y is None:
            continue
        top = y - height / 2
        for index in range(frets + 1):
            pen.line((left, top + index * fret, left + width, top + index * fret), BLACK, 1 if index else 4)
        for x in left + gap * np.arange(strings):
            pen.line((x, top, x, top + height), BLACK, 1)
            stopped = rng.randint(0, frets - 1)
            if stopped:
                pen.circle((x, top + (stopped - 0.5) * fret), radius, BLACK)
            else:
                pen.circle((x, top - 0.7 * gap), 0.8 * radius, outline=BLACK)
        letterer.decoy(left + width / 2, y, 2)


def syllable(rng: random.Random) -> str:
    letters = "".join(rng.choice(part.split("|")) for part in (ONSETS, VOWELS, ENDS))
    if letters == "fine":  # not even a reader could tell
        return "I"
    return (letters.capitalize() if rng.random() < 0.25 else letters) + rng.choice(STOPS.split("|"))


def _lyrics(letterer: Letterer, staff: DrawnStaff) -> None:
    rng = letterer.rng
    font = letterer.font(letterer.upright, 1.8, 2.8)
    xs = _places(letterer, staff, 3.5, rng.choice([6, 10]))
    for verse in range(rng.choice([1, 1, 2, 3])):
        y = staff.middle + BELOW * (rng.uniform(4.5, 5) + 2.6 * verse) * SPACE
        for x in xs:
            text = syllable(rng) if x > xs[0] else rng.choice([f"{verse + 1}.", "I", syllable(rng)])
            if letterer.is_clear(x, y - SPACE, x + font.getlength(text), y + SPACE):
                letterer.write(x, y, text, font, "lm")
                letterer.decoy(x, y, rng.random() < 0.25)


def add_tablature(letterer: Letterer, middle: float) -> None:
    """A staff of fret numbers across the page, in TAB_HEIGHT of room."""
    rng, pen = letterer.rng, letterer.pen
    strings = rng.choice([6, 6, 6, 4, 4, 5])
    gap = rng.choice([1.5, 1.5, rng.uniform(1, 1.6)]) * SPACE
    heights = middle + (np.arange(strings) - (strings - 1) / 2) * gap
    staff = DrawnStaff(rng.uniform(2, 25) * SPACE, letterer.page.width - 3 * SPACE, middle, gap)
    thickness = rng.choice([1, 2, 2])
    for y in heights:
        pen.line((staff.left, y, staff.right, y), BLACK, thickness)
    _tab_clef(letterer, staff.left + 2 * SPACE, middle, heights[-1] - heights[0])

    font = letterer.font(PLAIN, 1.4, 2.1)
    breaks_lines, has_stems = rng.random() < 0.7, rng.random() < 0.4
    staff.left += 3 * SPACE
    for x in [staff.left - 3 * SPACE, *_places(letterer, staff, 2.2, 5)]:
        if x < staff.left or rng.random() < 0.15:
            pen.line((x, heights[0], x, heights[-1]), BLACK, thickness + 1)
            letterer.added += [symbol(Kind.BARLINE, x, middle)] * bool(x > staff.left)
            continue
        for y in rng.sample(heights.tolist(), rng.choice([1, 1, 2, 3, strings])):
            number = str(rng.choice([0, 0, rng.randint(0, 9), rng.randint(0, 15)]))
            if breaks_lines:
                pen.rectangle(pen.textbbox((x, y), number, font, "mm"), WHITE)
            letterer.write(x, y, number, font, "mm")
        if has_stems:
            pen.line((x, heights[-1] + SPACE, x, heights[-1] + 3 * SPACE), BLACK, 2)
        letterer.decoy(x, middle, rng.random() < 0.4)


def _tab_clef(letterer: Letterer, x: float, middle: float, height: float) -> None:
    rng = letterer.rng
    if letterer.music_font in LILYPOND_MUSIC:
        clef = lilypond_character(letterer.music_font, TAB_CLEFS[0])
        letterer.write(x, middle, clef, letterer.font([letterer.music_font], 3.6, 4.3), "ms")
    elif rng.random() < 0.55:
        clef = TAB_CLEFS[int(height < 5.5 * SPACE)]
        letterer.write(x, middle, clef, letterer.font_for(clef, 3.4, 4.3), "ms")
    else:
        step = height * rng.uniform(0.24, 0.33)
        font = letterer.font(letterer.upright, 1.15 * step / SPACE, 1.35 * step / SPACE)
        for index, letter in enumerate("TAB", -1):
            letterer.write(x, middle + index * step + 0.35 * font.size, letter, font, "ms")
    letterer.added.append(symbol(Kind.TAB_CLEF, x, middle))
