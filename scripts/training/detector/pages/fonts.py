"""The fonts of the training pages, and their glyphs."""

from functools import cache
from pathlib import Path

from fontTools.ttLib import TTFont

from .outlines import Outline, PolygonPen

FONT_FOLDERS = (Path("/usr/share/fonts"), Path("/usr/share/lilypond"), Path("node_modules/vexflow-fonts"))

ITALIC = (
    "C059-Italic.otf",
    "C059-BdIta.otf",
    "NimbusRoman-BoldItalic.otf",
    "NimbusRoman-Italic.otf",
    "cmunbi.ttf",
    "cmunti.ttf",
    "OldStandard-Italic.ttf",
)
BOLD = ("C059-Bold.otf", "NimbusRoman-Bold.otf", "cmunbx.ttf", "OldStandard-Bold.ttf", "NimbusSans-Bold.otf")
UPRIGHT = (*BOLD, "C059-Roman.otf")
PLAIN = ("NimbusRoman-Regular.otf", "NimbusSans-Regular.otf", "Academico_0.902.otf", *UPRIGHT)
HANDWRITING = (
    "MuseJazzText_1.0.otf",
    "PetalumaScript_1.10.otf",
    "FinaleJazzText_1.3.otf",
    "FinaleJazzTextLowercase_1.004.otf",
    "FinaleCopyistText_1.2.otf",
    "ComicNeue-Bold.otf",
)

BRAVURA = "Bravura_1.392.otf"  # it has every glyph
LILYPOND_MUSIC = ("emmentaler-14.otf", "emmentaler-20.otf")
ENGRAVED_MUSIC = (
    BRAVURA,
    "Leland_0.75.otf",
    "GonvilleSmufl_1.100.otf",
    "FinaleMaestro_2.7.otf",
    "FinaleEngraver_1.4.otf",
    "FinaleLegacy_1.6.otf",
    *LILYPOND_MUSIC,
)
HANDWRITTEN_MUSIC = ("MuseJazz_1.0.otf", "Petaluma_1.065.otf", "FinaleJazz_1.9.otf", "FinaleAsh_1.7.otf")
KEPT_OUT_MUSIC = "FinaleBroadway_1.4.otf"  # a handwritten style, for measuring only

# LilyPond's font has names of its own for the SMuFL code points.
DIGIT_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
EMMENTALER = {0xE080 + digit: name for digit, name in enumerate(DIGIT_NAMES)} | {
    0xE047: "scripts.segno",
    0xE048: "scripts.coda",
    0xE050: "clefs.G",
    0xE05C: "clefs.C",
    0xE062: "clefs.F",
    0xE06D: "clefs.tab",
    0xE07A: "clefs.G_change",
    0xE07C: "clefs.F_change",
    0xE08A: "timesig.C44",
    0xE08B: "timesig.C22",
    0xE0A2: "noteheads.s0",
    0xE0A3: "noteheads.s1",
    0xE0A4: "noteheads.s2",
    0xE240: "flags.u3",
    0xE241: "flags.d3",
    0xE260: "accidentals.flat",
    0xE261: "accidentals.natural",
    0xE262: "accidentals.sharp",
    0xE263: "accidentals.doublesharp",
    0xE264: "accidentals.flatflat",
    0xE4E5: "rests.2",
    0xE4E6: "rests.3",
    0xE566: "scripts.trill",
    0xE567: "scripts.turn",
}

EM = 1000  # an outline's units


@cache
def font_file(name: str) -> Path:
    return next(file for folder in FONT_FOLDERS for file in folder.rglob(name))


@cache
def _font(name: str) -> TTFont:
    return TTFont(font_file(name))


def has_character(font_name: str, character: str) -> bool:
    return font_name not in LILYPOND_MUSIC and glyph(font_name, ord(character)) is not None


def lilypond_character(font_name: str, sign: str) -> str:
    """The one that stands for a SMuFL sign."""
    return next(
        chr(code) for code, name in (_font(font_name).getBestCmap() or {}).items() if name == EMMENTALER[ord(sign)]
    )


@cache
def glyph(font_name: str, code: int) -> Outline | None:
    """None if the font lacks it."""
    font = _font(font_name)
    names = EMMENTALER if font_name in LILYPOND_MUSIC else font.getBestCmap() or {}
    if code not in names:
        return None
    glyphs = font.getGlyphSet()
    pen = PolygonPen(glyphs)
    glyphs[names[code]].draw(pen)
    scale = EM / font["head"].unitsPerEm  # pyright: ignore[reportAttributeAccessIssue]
    return pen.outline().scaled(scale, scale) if pen.contours else None


def sure_glyph(font_name: str, code: int) -> Outline:
    """Bravura's, if the font lacks it."""
    outline = glyph(font_name, code) or glyph(BRAVURA, code)
    assert outline
    return outline
