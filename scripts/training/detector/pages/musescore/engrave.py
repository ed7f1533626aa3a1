"""Have MuseScore engrave a random song, and read the labels from its SVG."""

import io
import os
import random
import re
import subprocess
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import resvg_py
from lxml import etree
from PIL import Image

from leafturn.models.detector.symbols import SYMBOL, Kind, Trait, symbol
from leafturn.offline.scores.symbolic import layout
from leafturn.offline.scores.symbolic.layout import SVG, DrawnStaff, Stroke

from ...store import DECOY, LabelledPage
from ...store import STORED_SPACE as SPACE
from ..outlines import Outline
from ..signs import OCTAVE_LINE_STEP
from .arranger import Arranger, Label, colour, score

FONTS = {
    "Emmentaler": "MScore Text",
    "Bravura": "Bravura Text",
    "Gonville": "Gootville Text",
    "MuseJazz": "MuseJazz Text",
}
FONT_WEIGHTS = (3, 2, 1, 3)
TEXT_FONTS = ("FreeSerif", "FreeSerif", "FreeSans", "C059")
SCALE = SPACE / 25  # stored pixels to one of the SVG's
WIDEST_METER = 2.5 * SPACE  # between two of its glyphs
EIGHT_HEIGHT = 0.9 * SPACE  # on a clef

GLYPHS = {  # by their SMuFL names. The first stands on the origin
    "noteheadBlack": None,
    "accidentalSharp": Kind.SHARP,
    "accidentalFlat": Kind.FLAT,
    "accidentalNatural": Kind.NATURAL,
    "accidentalDoubleSharp": Kind.DOUBLE_SHARP,
    "accidentalDoubleFlat": Kind.DOUBLE_FLAT,
    **dict.fromkeys(("gClef", "gClef8vb", "gClef8va"), Kind.G_CLEF),
    **dict.fromkeys(("fClef", "fClef8vb"), Kind.F_CLEF),
    "cClef": Kind.C_CLEF,
    **dict.fromkeys(("ornamentTrill", "ornamentMordent"), Kind.TRILL),
    "timeSigCommon": Kind.COMMON_TIME,
    "timeSigCutCommon": Kind.CUT_TIME,
    **{f"timeSig{digit}": Kind(Kind.DIGIT_0 + digit) for digit in range(10)},
}
GLYPH_ROLES = ("Accidental", "KeySig", "Clef", "TimeSig", "Articulation", "Rest")
SAME_GLYPH = 0.02  # of its height, by which a point may differ
KINDS_OF_ROLES = {
    "Tremolo": Kind.TREMOLO,
    "RepeatMeasure": Kind.BAR_REPEAT,
    **dict.fromkeys(("Tempo", "Harmony", "RehearsalMark", "Dynamic", "Rest"), DECOY),
}


@dataclass(frozen=True)
class Shape(Outline):
    """A path or a line of the SVG, in stored pixels and with y downwards."""

    role: str
    number: int | None  # that its colour stands for
    line_width: float  # 0 for a path

    @property
    def first_digit(self) -> tuple[float, float]:
        """The centre of the digit that a text begins with."""
        return self.points[:, 0].min() + SPACE / 2, self.centre[1]

    @property
    def form(self) -> np.ndarray:
        """Its points, whatever its place and size."""
        return (self.points - self.centre) / self.size[1]


class Specimen(NamedTuple):
    name: str
    form: np.ndarray
    origin: float  # below its centre, as a share of its height


def engrave_musescore(seed: int, folder: Path) -> None:
    """Store the first page of a song."""
    rng = random.Random(seed)
    (font,) = rng.choices(list(FONTS), FONT_WEIGHTS)
    text_font = FONTS[font] if font == "MuseJazz" else rng.choice(TEXT_FONTS)
    arranger = Arranger(rng, text_font)
    svg = _engraved(arranger.song(_font_style(font) + _house_style(text_font, rng)))
    shapes = list(_shapes(svg))
    staves = _staves(shapes)
    labels = [
        *_coloured(shapes, arranger.labels),
        *_glyphs(shapes, font, staves),
        *_barlines(shapes, staves),
        *_octaves(shapes),
        *_endings(shapes, staves),
        *(symbol(KINDS_OF_ROLES[shape.role], *shape.centre) for shape in shapes if shape.role in KINDS_OF_ROLES),
    ]
    in_black = re.sub(r'"#[0-9a-f]{4}01"', '"#000000"', svg)
    png = resvg_py.svg_to_bytes(in_black, background="#fff", zoom=SCALE, skip_system_fonts=True)
    grey = np.asarray(Image.open(io.BytesIO(png)).convert("L"))
    LabelledPage(grey, np.array(labels, SYMBOL)).save(folder / str(seed))


def _font_style(font: str) -> str:
    return f"<musicalSymbolFont>{font}</musicalSymbolFont><musicalTextFont>{FONTS[font]}</musicalTextFont>"


def _house_style(text_font: str, rng: random.Random) -> str:
    settings = {
        "staffLineWidth": rng.choice([0.08, 0.11, 0.13]),
        "stemWidth": rng.choice([0.1, 0.13]),
        "barWidth": rng.choice([0.16, 0.18]),
        "doubleBarDistance": rng.choice([0.46, 0.55]),
        "measureSpacing": rng.uniform(1, 1.5),
        "createMultiMeasureRests": 1,
        "keySigNaturals": rng.choice([0, 0, 1]),
        "repeatBarTips": int(rng.random() < 0.25),
        "ottavaNumbersOnly": rng.randint(0, 1),
        "showMeasureNumberOne": rng.randint(0, 1),
        "measureNumberSystem": rng.choice([1, 1, 0]),
        "measureNumberInterval": 1,
        "chordSymbolAFontFace": text_font,
        "voltaFontFace": text_font,
    }
    if text_font == FONTS["MuseJazz"]:
        settings |= {"chordStyle": "jazz", "chordDescriptionFile": "chords_jazz.xml"}
    return "".join(f"<{name}>{value}</{name}>" for name, value in settings.items())


def _engraved(source: str) -> str:
    """The SVG of its first page."""
    with TemporaryDirectory() as folder:
        Path(folder, "song.mscx").write_text(source, "utf-8")
        command = ["musescore3", "--force", "--export-to", "song.svg", "song.mscx"]
        subprocess.run(
            command, cwd=folder, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, check=True, capture_output=True
        )
        return Path(folder, "song-1.svg").read_text("utf-8")


def _shapes(svg: str) -> Iterator[Shape]:
    for element in etree.fromstring(svg.encode()).iter(SVG + "path", SVG + "polyline"):
        points = np.reshape(layout.numbers(element.get("d") or element.get("points", "")), (-1, 2))
        matrix = np.reshape(layout.numbers(element.get("transform", "1 0 0 1 0 0")), (3, 2))
        points = SCALE * (points @ matrix[:2] + matrix[2])
        paint = element.get("fill", "")
        number = int(paint[1:5], 16) if paint.endswith("01") else None
        line_width = SCALE * float(element.get("stroke-width", 1)) * (element.tag == SVG + "polyline")
        if len(points):
            yield Shape((points,), element.get("class", ""), number, line_width)


@cache
def _specimens(font: str) -> list[Specimen]:
    """The SVG names no glyph, so each is engraved once, in a colour that names it, to be known by its outline."""
    glyphs = "".join(f"<Symbol><name>{name}</name>{colour(number)}</Symbol>" for number, name in enumerate(GLYPHS))
    note = f"<Chord><durationType>whole</durationType><Note>{glyphs}<pitch>71</pitch><tpc>19</tpc></Note></Chord>"
    source = score(_font_style(font), '<Part><Staff id="1"/></Part>', [f"<Measure><voice>{note}</voice></Measure>"])
    shapes = {shape.number: shape for shape in _shapes(_engraved(source))}
    origin = shapes[0].centre[1]
    named = [(name, shapes[number]) for number, name in enumerate(GLYPHS) if number]
    return [Specimen(name, shape.form, (origin - shape.centre[1]) / shape.size[1]) for name, shape in named]


def _staves(shapes: list[Shape]) -> list[DrawnStaff]:
    lines = [shape.points for shape in shapes if shape.role == "StaffLines"]
    return [DrawnStaff(left, right, y, SPACE) for (left, y), (right, _) in lines[2 :: layout.STAFF_LINES]]


def _coloured(shapes: list[Shape], labels: list[Label]) -> list[np.void]:
    """Heads, and the signs and words of jumps."""
    parts = defaultdict(list)
    for shape in shapes:
        if shape.number is not None:
            parts[shape.number] += shape.contours
    chords = defaultdict(list)
    for number, contours in parts.items():
        whole = Outline(tuple(contours))
        row, across = labels[number].row, labels[number].across
        row["width"], row["height"] = whole.size
        row["x"], row["y"] = whole.centre + np.array([across - 0.5, 0]) * whole.size
        chords[labels[number].chord].append(row)
    for chord, heads in chords.items():
        if chord:
            layout.mark_set_aside(heads, SPACE)
    return [row for rows in chords.values() for row in rows]


def _glyphs(shapes: list[Shape], font: str, staves: list[DrawnStaff]) -> Iterator[np.void]:
    """Accidentals, clefs, ornaments, time signatures, and the numbers over rests of several bars."""
    meters = defaultdict(list)  # the x of their glyphs, by their staff's height
    for shape in shapes:
        specimen = _recognised(shape, font) if shape.role in GLYPH_ROLES else None
        kind = specimen and GLYPHS[specimen.name]
        if specimen is None or kind is None:
            continue
        x, y = shape.centre
        label = symbol(kind, x, y + specimen.origin * shape.size[1] * (kind <= Kind.C_CLEF))
        label["traits"][Trait.IN_KEY] = shape.role == "KeySig"
        yield label
        if "Clef8" in specimen.name:
            yield _clef_octave(shape, side=1 if specimen.name.endswith("vb") else -1)
        if shape.role == "TimeSig":
            meters[min((staff.middle for staff in staves), key=lambda middle: abs(middle - y))].append(x)
    for middle, xs in meters.items():
        xs.sort()
        for meter in np.split(xs, np.flatnonzero(np.diff(xs) > WIDEST_METER) + 1):
            yield symbol(Kind.METER, meter.mean(), middle)


def _recognised(shape: Shape, font: str) -> Specimen | None:
    alike = (specimen for specimen in _specimens(font) if len(specimen.form) == len(shape.points))
    return next((specimen for specimen in alike if np.abs(specimen.form - shape.form).max() < SAME_GLYPH), None)


def _clef_octave(clef: Shape, side: int) -> np.void:
    """The 8 is the tip of the glyph, on that side."""
    heights = side * clef.points[:, 1]
    eight = Outline((clef.points[heights > heights.max() - EIGHT_HEIGHT],))
    return symbol(Kind.CLEF_OCTAVE, *eight.centre)


def _barlines(shapes: list[Shape], staves: list[DrawnStaff]) -> Iterator[np.void]:
    drawn = [shape for shape in shapes if shape.role == "BarLine"]
    strokes = sorted(Stroke(*shape.points.ravel(), shape.line_width) for shape in drawn if shape.line_width)
    dots = [shape.centre for shape in drawn if not shape.line_width]
    for staff in staves:
        within = [stroke for stroke in strokes if stroke.x > staff.left + SPACE]
        for barline in layout.barlines_across(staff, within):
            yield symbol(layout.barline_kind(barline, SPACE), (barline[0].x + barline[-1].x) / 2, staff.middle)
        yield from (symbol(Kind.REPEAT_DOTS, x, staff.middle) for x, y in dots if 0 < y - staff.middle < SPACE)


def _octaves(shapes: list[Shape]) -> Iterator[np.void]:
    for shape in shapes:
        if shape.role != "OttavaSegment":
            continue
        (left, y), (right, _) = shape.points[:2]
        if shape.line_width:
            yield from (symbol(Kind.OCTAVE_LINE, x, y) for x in np.arange(left, right, OCTAVE_LINE_STEP))
        else:
            yield symbol(Kind.OCTAVE, *shape.first_digit)


def _endings(shapes: list[Shape], staves: list[DrawnStaff]) -> Iterator[np.void]:
    """They come in pairs."""
    numbers = [shape.first_digit for shape in shapes if shape.role == "VoltaSegment" and not shape.line_width]
    middles = [staff.middle for staff in staves]
    numbers.sort(key=lambda place: (bisect(middles, place[1]), place[0]))
    for kind, place in zip(cycle((Kind.FIRST_ENDING, Kind.SECOND_ENDING)), numbers):
        yield symbol(kind, *place)
