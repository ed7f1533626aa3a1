"""Words, fingerings, octave lines, endings and pencil, drawn on an engraved page in many old styles."""

import random
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from leafturn.models.detector.symbols import Kind, Symbols, of_kind, symbol
from leafturn.offline.scores.symbolic.layout import DrawnStaff

from .store import STORED_SPACE as SPACE

FONT_FOLDER = Path("/usr/share/fonts")  # Debian: fonts-urw-base35 fonts-cmu fonts-oldstandard
ITALIC = "C059-Italic.otf C059-BdIta.otf NimbusRoman-BoldItalic.otf NimbusRoman-Italic.otf cmunbi.ttf cmunti.ttf"
ITALIC += " OldStandard-Italic.ttf"
UPRIGHT = "C059-Bold.otf C059-Roman.otf NimbusRoman-Bold.otf cmunbx.ttf OldStandard-Bold.ttf NimbusSans-Bold.otf"
PLAIN_WORDS = (
    "cresc.|dim.|dolce|poco a poco|legato|rit.|a tempo|sempre|espressivo|Allegro|Andante|Adagio|Trio.|ten.|"
    "Menuetto|con moto|decresc.|sotto voce|Ped.|loco|un peu|marcato|Presto|Tempo I.|smorz.|ff|pp|sf|fz|mf|"
    "Finale|Più mosso|leggiero|calando|m.d.|m.s.|L.H.|Var. II|Op. 30|Nº 6|Edition 9087|Rondo|con fuoco|3|6|12"
)
JUMP_WORDS = {  # what stands before the labelled words, the words, and what follows
    Kind.DA_CAPO: ("||Menuetto |Men. |Scherzo ", "D.C.|D. C.|Da Capo|da capo|da Capo|Da capo", "|.| al Fine| al Coda"),
    Kind.DAL_SEGNO: ("", "D.S.|D. S.|Dal Segno|dal segno", "| al Fine| al Coda| al fine."),
    Kind.FINE: ("", "Fine|Fine.|Fine.|FINE|(Fine)|fine", ""),
    Kind.CODA: ("||To ", "Coda|CODA|Coda.", ""),
}


@cache
def font_file(name: str) -> Path:
    return next(FONT_FOLDER.rglob(name))


def barlines(staff: DrawnStaff, symbols: Symbols) -> list[float]:
    on_staff = symbols[np.abs(symbols["y"] - staff.middle) < SPACE]
    return sorted([staff.left + 8 * SPACE, *of_kind(on_staff, Kind.BARLINE, Kind.HEAVY_BARLINE)["x"]])


class Letterer:
    def __init__(self, page: Image.Image, rng: random.Random) -> None:
        self.page, self.rng, self.pen = page, rng, ImageDraw.Draw(page)
        self.added: list[np.void] = []

    def decorate(self, staves: list[DrawnStaff], symbols: Symbols) -> None:
        rng = self.rng
        for staff in staves:
            self.jump_signs(staff, symbols, 1)
            for _ in range(rng.choice([0, 1, 2, 3])):
                self.plain_words(staff)
        self.fingerings(of_kind(symbols, Kind.FILLED, Kind.WHOLE))
        for _ in range(rng.choice([0, 0, 3, 12])):
            self.pencil()

    def jump_signs(self, staff: DrawnStaff, symbols: Symbols, plenty: float) -> None:
        rng, bars = self.rng, barlines(staff, symbols)
        if rng.random() < 0.35 * plenty:
            self.octave(staff)
        if rng.random() < 0.3 * plenty and len(bars) > 2:
            first = rng.randrange(len(bars) - 2)
            self.endings(staff, bars[first : first + 3])
        if rng.random() < 0.35 * plenty:
            self.jump_words(staff, rng.choice(bars))

    def font(self, names: str, low: float, high: float) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(font_file(self.rng.choice(names.split())), self.rng.uniform(low, high) * SPACE)

    def is_clear(self, left: float, top: float, right: float, bottom: float, allowed: float = 0.004) -> bool:
        inside = left >= 0 and top >= 0 and right < self.page.width and bottom < self.page.height
        return inside and (np.asarray(self.page.crop((left, top, right, bottom))) < 128).mean() <= allowed

    def free_height(self, staff: DrawnStaff, left: float, right: float, side: int, half: float) -> float | None:
        """The nearest height above (side -1) or below the staff with room for something `half` high each way."""
        for spaces in np.arange(self.rng.uniform(3, 4.5), 10, 0.5):
            y = staff.middle + side * spaces * SPACE
            if self.is_clear(left, y - half, right, y + half):
                return y
        return None

    def octave(self, staff: DrawnStaff) -> None:
        rng = self.rng
        left = rng.uniform(staff.left, staff.right - 8 * SPACE)
        right, side = min(left + rng.uniform(7, 45) * SPACE, staff.right), rng.choice([-1, -1, -1, 1])
        y = self.free_height(staff, left - SPACE, right, side, 0.6 * SPACE)
        if y is None:
            return
        font = self.font(rng.choice([ITALIC, ITALIC, ITALIC, UPRIGHT]), 1.8, 2.8)
        self.pen.text((left, y + 0.33 * font.size), "8", 0, font, "ms")
        self.added.append(symbol(Kind.OCTAVE, left, y))
        suffix = rng.choice(["", "", "", "va", "a", "va" if side < 0 else "vb"])
        small = font.font_variant(size=0.7 * font.size)
        self.pen.text((left + 0.27 * font.size, y + rng.choice([0, 0.3]) * font.size), suffix, 0, small, "ls")
        start, y = left + 0.4 * font.size + small.getlength(suffix), y + rng.uniform(-0.6, 0.5) * SPACE
        dash, thickness = rng.choice([0.12, 0.15, 0.2, 0.3, 0.5, 0.8]) * SPACE, rng.choice([1, 2, 2, 3])
        for x in np.arange(start, right, dash + rng.uniform(0.25, 0.6) * SPACE):
            self.pen.rectangle((x, y - thickness / 2, x + dash, y + thickness / 2), 0)
        for drop in np.arange(0, rng.choice([0, 1, 1.3]) * SPACE, rng.choice([1, 6])):
            self.pen.rectangle((right, y - side * drop, right + 1, y - side * drop + 2), 0)
        self.added += [symbol(Kind.OCTAVE_LINE, x, y) for x in np.arange(start, right, SPACE / 4)]

    def tall_endings(self, staff: DrawnStaff, symbols: Symbols) -> None:
        """Large numbers with a raised letter, which stand further from the bracket's corner."""
        bars = barlines(staff, symbols)
        if self.rng.random() < 0.3 and len(bars) > 2:
            first = self.rng.randrange(len(bars) - 2)
            self.endings(staff, bars[first : first + 3], tall=True)

    def endings(self, staff: DrawnStaff, bars: list[float], *, tall: bool = False) -> None:
        rng = self.rng
        y = self.free_height(staff, bars[0], bars[2], -1, 0.9 * SPACE)
        if y is None:
            return
        font, suffix = self.font(UPRIGHT, 1.6, 2.5), rng.choice([".", ".", ".", "", "ma"])
        top, drop, width = y - 1.2 * SPACE, rng.uniform(1.6, 3.2) * SPACE, rng.choice([1, 2, 2, 3])
        indent, gap = rng.uniform(0.8, 2.2) * SPACE, rng.uniform(0, 0.4) * SPACE
        raised = 0.0
        if tall:
            font = self.font(UPRIGHT, 2.1, 3.0)
            suffix = rng.choice(["a", "a", "o", "ma"])
            raised = rng.uniform(0.1, 0.3)
            top = y - rng.uniform(1.2, 1.9) * SPACE
            drop = rng.uniform(0.5, 3) * SPACE
            indent = rng.uniform(1, 3.5) * SPACE
        for number, kind in enumerate((Kind.FIRST_ENDING, Kind.SECOND_ENDING)):
            left, right = bars[number] + gap, bars[number + 1] - gap
            corners = [(left, top + drop), (left, top), (right, top), (right, top + drop)]
            self.pen.line(corners[: 3 if number and rng.random() < 0.5 else 4], 0, width)
            self.pen.text((left + indent, y + 0.33 * font.size), str(number + 1), 0, font, "ms")
            after = "da" if number and suffix == "ma" else suffix
            small = font.font_variant(size=0.75 * font.size) if tall else font
            self.pen.text((left + indent + 0.28 * font.size, y + (0.33 - raised) * font.size), after, 0, small, "ls")
            self.added.append(symbol(kind, left + indent, y))

    def jump_words(self, staff: DrawnStaff, bar: float) -> None:
        kind = self.rng.choices(list(JUMP_WORDS), [4, 2, 3, 1])[0]
        before, words, after = (self.rng.choice(choices.split("|")) for choices in JUMP_WORDS[kind])
        font = self.font(self.rng.choice([ITALIC, ITALIC, UPRIGHT]), 1.8, 2.8)
        left = bar - font.getlength(before + words + after)
        y = self.free_height(staff, left, bar, self.rng.choice([-1, 1, 1]), 0.8 * SPACE)
        if y is not None:
            self.pen.text((left, y + 0.3 * font.size), before + words + after, 0, font, "ls")
            self.added.append(symbol(kind, left + font.getlength(before) + font.getlength(words) / 2, y))

    def plain_words(self, staff: DrawnStaff) -> None:
        rng = self.rng
        words, font = rng.choice(PLAIN_WORDS.split("|")), self.font(rng.choice([ITALIC, UPRIGHT]), 1.6, 3.2)
        left = rng.uniform(staff.left, staff.right - 10 * SPACE)
        right = left + font.getlength(words)
        y = self.free_height(staff, left, right, rng.choice([-1, 1]), 0.6 * SPACE)
        if y is None:
            return
        self.pen.text((left, y), words, 0, font, "lm")
        if rng.random() < 0.15:
            for x in np.arange(right + SPACE, right + 25 * SPACE, rng.uniform(2.5, 6) * SPACE):
                self.pen.line((x, y + 4, x + 0.5 * SPACE, y + 4), 0, 2)

    def fingerings(self, heads: Symbols) -> None:
        rng = self.rng
        share, font = rng.choice([0, 0.1, 0.3, 0.5]), self.font(UPRIGHT, 1.3, 1.9)
        for head in heads:
            x, y = head["x"], head["y"] + rng.choice([-1, -1, 1]) * rng.uniform(1.3, 4.5) * SPACE
            if rng.random() < share and self.is_clear(x - 7, y - 9, x + 7, y + 9, allowed=0.12):
                self.pen.text((x, y), rng.choice("12345"), 0, font, "mm")

    def side_fingerings(self, heads: Symbols) -> None:
        """Where an accidental would stand."""
        share, font = self.rng.choice([0.02, 0.06, 0.15]), self.font(UPRIGHT, 1.2, 1.8)
        for head in heads:
            x, y = head["x"] - self.rng.uniform(1.15, 1.5) * SPACE, head["y"] + self.rng.uniform(-3, 3)
            if self.rng.random() < share and self.is_clear(x - 12, y - 10, x + 6, y + 10, allowed=0.2):
                self.pen.text((x, y), self.rng.choice("12345"), 0, font, "mm")

    def pencil(self) -> None:
        rng = self.rng
        turn = np.cumsum([rng.gauss(0.15, 0.3) for _ in range(rng.randint(8, 60))]) + rng.uniform(0, 6)
        stroke = np.cumsum(np.stack([np.cos(turn), np.sin(turn)], 1) * rng.uniform(2, 9), 0)
        stroke += (rng.uniform(0, self.page.width), rng.uniform(0, self.page.height))
        self.pen.line(stroke.ravel().tolist(), rng.choice([0, 90, 140]), rng.choice([1, 2, 3]))
