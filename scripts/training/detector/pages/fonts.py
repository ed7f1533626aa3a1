"""The fonts of the training pages, and their glyphs as outlines that can be reshaped."""

import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path
from fontTools.ttLib import TTFont
from numpy.typing import ArrayLike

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
CURVE_POINTS = np.linspace(0, 1, 5)[1:, None]
ELLIPSE_POINTS = np.linspace(0, 2 * np.pi, 28, endpoint=False)
WAVELENGTHS = (300, 1200)  # of a wobble


@dataclass(frozen=True)
class Outline:
    """Closed polygons, each (points, 2) with y upwards. Ink is wound anticlockwise, and holes the other way."""

    contours: tuple[np.ndarray, ...]

    @property
    def points(self) -> np.ndarray:
        return np.concatenate(self.contours)

    @property
    def size(self) -> np.ndarray:
        return np.ptp(self.points, axis=0)

    @property
    def centre(self) -> np.ndarray:
        return self.points.min(0) + self.size / 2

    def __add__(self, other: "Outline") -> "Outline":
        return Outline(self.contours + other.contours)

    def __neg__(self) -> "Outline":
        """A hole of this shape."""
        return Outline(tuple(contour[::-1] for contour in self.contours))

    def centred(self, x: float, y: float | None = None) -> "Outline":
        """With no `y`, it keeps its height."""
        shift = np.array([x, self.centre[1] if y is None else y]) - self.centre
        return Outline(tuple(contour + shift for contour in self.contours))

    def transformed(self, matrix: ArrayLike) -> "Outline":
        return Outline(tuple(contour @ np.transpose(matrix) for contour in self.contours))

    def scaled(self, across: float, down: float) -> "Outline":
        return self.transformed(np.diag([across, down]))

    def with_height(self, height: float) -> "Outline":
        return self.scaled(height / self.size[1], height / self.size[1])

    def wobbled(self, amount: float, rng: random.Random) -> "Outline":
        """Bent smoothly, as another hand would draw it. The origin stays where it is."""
        waves = np.array([[rng.choice([-2, 2]) * np.pi / rng.uniform(*WAVELENGTHS) for _ in "xy"] for _ in "xy"])
        phases = np.array([rng.uniform(0, 2 * np.pi) for _ in "xy"])
        return Outline(
            tuple(part + amount * (np.sin(part @ waves + phases) - np.sin(phases)) for part in self.contours)
        )

    def svg(self) -> str:
        """Path data, with y downwards."""
        return "".join(f"M{' '.join(f'{x:.0f},{-y:.0f}' for x, y in part.tolist())}z" for part in self.contours)


class _PolygonPen(BasePen):
    def __init__(self, glyphs: object = None) -> None:
        super().__init__(glyphs)
        self.contours: list[list] = []

    def _moveTo(self, pt: tuple) -> None:
        self.contours.append([pt])

    def _lineTo(self, pt: tuple) -> None:
        self.contours[-1].append(pt)

    def _curveToOne(self, pt1: tuple, pt2: tuple, pt3: tuple) -> None:
        t = CURVE_POINTS
        bernstein = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
        self.contours[-1].extend(bernstein @ [self.contours[-1][-1], pt1, pt2, pt3])

    def outline(self) -> Outline:
        contours = tuple(np.array(contour, float) for contour in self.contours)
        area = sum(x @ np.roll(y, -1) - y @ np.roll(x, -1) for x, y in map(np.transpose, contours))
        return Outline(contours) if area > 0 else -Outline(contours)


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
    pen = _PolygonPen(glyphs)
    glyphs[names[code]].draw(pen)
    scale = EM / font["head"].unitsPerEm  # pyright: ignore[reportAttributeAccessIssue]
    return pen.outline().scaled(scale, scale) if pen.contours else None


def sure_glyph(font_name: str, code: int) -> Outline:
    """Bravura's, if the font lacks it."""
    outline = glyph(font_name, code) or glyph(BRAVURA, code)
    assert outline
    return outline


@cache
def from_svg(path: str) -> Outline:
    pen = _PolygonPen()
    parse_path(path, pen)
    return pen.outline()


def ellipse(major: float, minor: float, tilt: float = 0) -> Outline:
    """Round the origin, with these radii and a tilt in degrees."""
    points = (major * np.cos(ELLIPSE_POINTS) + 1j * minor * np.sin(ELLIPSE_POINTS)) * np.exp(1j * np.radians(tilt))
    return Outline((np.stack([points.real, points.imag], 1),))
