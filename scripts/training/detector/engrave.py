"""Training pages: scores engraved in random house styles, with the exact place of every symbol."""

import io
import random
from pathlib import Path

import numpy as np
import resvg_py
import verovio
from lxml import etree
from PIL import Image

from leafturn.models.detector.symbols import SYMBOL, Kind, Symbols, of_kind
from leafturn.offline.scores.symbolic import layout
from leafturn.offline.scores.symbolic.encoding import Notation
from leafturn.offline.scores.symbolic.layout import SVG, DrawnStaff, DrawnSystem
from leafturn.offline.scores.symbolic.source import parse_xml
from leafturn.offline.scores.symbolic.typesetter import new_toolkit

from .clutter import add_fingerings, add_pencil, add_words
from .invented import Inventor
from .lettering import Letterer, font_file
from .signs import add_signs
from .store import STORED_SPACE, LabelledPage

FONTS = {"Leipzig": 4, "Bravura": 3, "Gootville": 2, "Leland": 2, "Petaluma": 0.4}  # and how often each is chosen
PAGES_PER_SCORE = 3
INVENTED_BARS = 26
MARGIN = 500  # Verovio's default, in the SVG's units
SCALE = STORED_SPACE / (layout.STAFF_SPACE * layout.UNITS_PER_PIXEL)  # stored pixels to one of those
SHORTEST_LETTERED = 20  # staff spaces, of a staff that gets words and signs
NEW_HEAD_CHANCE = 0.5  # that a font's notehead gives way to ellipses


def house_style(rng: random.Random) -> dict[str, object]:
    return {
        "font": rng.choices(list(FONTS), list(FONTS.values()))[0],
        "pageWidth": rng.randint(1800, 2300),
        "pageHeight": 2400,
        "adjustPageHeight": True,
        "header": "none",
        "footer": "none",
        "expandNever": True,
        "xmlIdSeed": 1,
        "staffLineWidth": rng.uniform(0.1, 0.3),
        "stemWidth": rng.uniform(0.12, 0.3),
        "barLineWidth": rng.uniform(0.15, 0.5),
        "barLineSeparation": rng.uniform(0.5, 1.0),
        "thickBarlineThickness": rng.uniform(0.75, 1.4),
        "ledgerLineThickness": rng.uniform(0.15, 0.45),
        "ledgerLineExtension": rng.uniform(0.3, 0.8),
        "spacingLinear": rng.uniform(0.1, 0.28),
        "spacingNonLinear": rng.uniform(0.45, 0.62),
        "spacingStaff": rng.randint(7, 14),
        "spacingSystem": rng.randint(2, 10),
        "graceFactor": rng.uniform(0.55, 0.76),
        "tieMidpointThickness": rng.uniform(0.25, 0.65),
        "slurMidpointThickness": rng.uniform(0.3, 0.7),
        "beamMaxSlope": rng.randint(5, 20),
    }


def ellipse(x: float, major: float, minor: float, tilt: float) -> str:
    """An SVG path round (x, 0), with these radii and a tilt in degrees."""
    dx = major * np.cos(np.radians(tilt))
    dy = major * np.sin(np.radians(tilt))
    arc = f"A{major} {minor} {tilt} 1 0"
    return f"M{x - dx} {-dy}{arc} {x + dx} {dy}{arc} {x - dx} {-dy}z"


def notehead_outline(kind: Kind, x: float, width: float, rng: random.Random) -> str:
    """An ellipse, with another for the hole of a hollow head, in a glyph's own units."""
    tilt = 0 if kind == Kind.WHOLE else rng.uniform(10, 38)
    outline = ellipse(x, major=width * rng.uniform(0.49, 0.55), minor=rng.uniform(105, 138), tilt=tilt)
    if kind == Kind.HALF:
        outline += ellipse(
            x, major=width * rng.uniform(0.35, 0.48), minor=rng.uniform(40, 85), tilt=rng.uniform(20, 42)
        )
    elif kind == Kind.WHOLE:
        outline += ellipse(x, major=rng.uniform(95, 125), minor=rng.uniform(60, 95), tilt=rng.uniform(95, 145))
    return outline


def recut_punches(svg: etree._Element, font: str, rng: random.Random) -> None:
    """Give each glyph another shape round the same centre, as each engraver's punches had."""
    for glyph in svg.find(SVG + "defs"):
        code = glyph.attrib["id"][:4]
        kind = layout.GLYPH_KINDS.get(code)
        box = layout.glyph_boxes(font).get(code)
        path = glyph.find(SVG + "path")
        if kind is None or box is None or path is None:
            continue
        x = box.left + box.width / 2
        is_head = kind <= Kind.WHOLE
        if is_head and rng.random() < NEW_HEAD_CHANCE:
            path.set("d", notehead_outline(kind, x, box.width, rng))
            path.set("fill-rule", "evenodd")
        stretches = (0.94, 1.08) if is_head else (0.8, 1.15)
        across = rng.uniform(*stretches)
        down = rng.uniform(*stretches)
        slant = 0 if is_head else rng.gauss(0, 3)
        path.set("transform", f"translate({x},0) skewY({slant}) scale({across},{-down}) translate({-x},0)")
        path.set("stroke-width", str(rng.choice([0, 0, 6, 12, 20])))


def remove_lettering(svg: etree._Element) -> None:
    """Our own is drawn in far more styles; and resvg has no font for the glyphs inside Verovio's text."""
    for group in list(layout.groups(svg, "octave", "voltaBracket", "dir", "tempo", "placeholder")):
        group.getparent().remove(group)
    for text in svg.xpath("//*[local-name()='text'][.//*[@font-family] or ancestor::*[@class='repeatMark']]"):
        text.getparent().remove(text)


def rasterise(svg: etree._Element) -> Image.Image:
    png = resvg_py.svg_to_bytes(
        etree.tostring(svg, encoding="unicode").replace("Times, serif", "C059"),
        background="#fff",
        zoom=SCALE * layout.UNITS_PER_PIXEL,
        skip_system_fonts=True,
        font_files=[str(font_file(f"C059-{style}.otf")) for style in ("Roman", "Bold", "Italic")],
    )
    return Image.open(io.BytesIO(png)).convert("L")


def symbols_in_pixels(systems: list[DrawnSystem]) -> Symbols:
    symbols = np.concatenate([np.empty(0, SYMBOL), *(system.symbols for system in systems)])
    for name in ("x", "y"):
        symbols[name] = (symbols[name] + MARGIN) * SCALE
    for name in ("width", "height"):
        symbols[name] *= SCALE
    return symbols


def staff_in_pixels(staff: DrawnStaff) -> DrawnStaff:
    left, right, middle = (np.array([staff.left, staff.right, staff.middle]) + MARGIN) * SCALE
    return DrawnStaff(left, right, middle, STORED_SPACE)


def labelled_page(toolkit: verovio.toolkit, number: int, notation: Notation, rng: random.Random) -> LabelledPage:
    svg = parse_xml(toolkit.renderToSVG(number).encode())
    font = toolkit.getOptions()["font"]
    remove_lettering(svg)
    systems = layout.read_layout(svg, notation, font)
    symbols = symbols_in_pixels(systems)
    recut_punches(svg, font, rng)

    letterer = Letterer(rasterise(svg), rng)
    staves = [staff for system in systems for staff in system.staves.values()]
    long_staves = [staff for staff in staves if staff.right - staff.left > SHORTEST_LETTERED * staff.space]
    for staff in map(staff_in_pixels, long_staves):
        add_signs(letterer, staff, symbols)
        for _ in range(rng.choice([0, 1, 2, 3])):
            add_words(letterer, staff)
    add_fingerings(letterer, of_kind(symbols, Kind.FILLED, Kind.WHOLE))
    for _ in range(rng.choice([0, 0, 3, 12])):
        add_pencil(letterer)
    return letterer.finished(symbols)


def engrave(score: Path | None, seed: int, folder: Path) -> None:
    """Store some pages of a kern file, or one page of invented music."""
    rng = random.Random(seed)
    toolkit = new_toolkit(house_style(rng))
    source = score.read_text("utf-8") if score else Inventor(rng).score(INVENTED_BARS)
    if not toolkit.loadData(source):
        return
    notation = Notation(toolkit.getMEI().encode(), toolkit.renderToTimemap())
    count = toolkit.getPageCount()
    numbers = rng.sample(range(1, count + 1), min(count, PAGES_PER_SCORE)) if score else [1]
    for number in numbers:
        labelled_page(toolkit, number, notation, rng).save(folder / f"{seed}-{number}")
