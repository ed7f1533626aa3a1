"""Training pages: scores engraved in random house styles, with the exact place of every symbol."""

import io
import random
from pathlib import Path

import numpy as np
import resvg_py
import verovio
from lxml import etree
from PIL import Image

from leafturn.models.detector.symbols import SYMBOL, Kind
from leafturn.offline.scores.symbolic import layout
from leafturn.offline.scores.symbolic.layout import SVG, DrawnStaff, Notation
from leafturn.offline.scores.symbolic.source import parse_xml
from leafturn.offline.scores.symbolic.typesetter import new_toolkit

from .invented import Inventor
from .lettering import Letterer, font_file
from .store import STORED_SPACE, LabelledPage

FONTS = {"Leipzig": 4, "Bravura": 3, "Gootville": 2, "Leland": 2, "Petaluma": 0.4}
PAGES_PER_SCORE = 3
VEROVIO_SPACE = 180
MARGIN = 500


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


def ellipse(x: float, a: float, b: float, tilt: float) -> str:
    dx, dy = a * np.cos(np.radians(tilt)), a * np.sin(np.radians(tilt))
    return f"M{x - dx} {-dy}A{a} {b} {tilt} 1 0 {x + dx} {dy}A{a} {b} {tilt} 1 0 {x - dx} {-dy}z"


def recut_punches(svg: etree._Element, font: str, rng: random.Random) -> None:
    """Give each glyph another shape round the same centre, as each engraver's punches had."""
    for glyph in svg.find(SVG + "defs"):
        code = glyph.attrib["id"][:4]
        kind, path = layout.GLYPH_KINDS.get(code), glyph.find(SVG + "path")
        if kind is None or path is None or code not in layout.glyph_boxes(font):
            continue
        left, _, width, _ = layout.glyph_boxes(font)[code]
        x, is_head = left + width / 2, kind <= Kind.WHOLE
        if is_head and rng.random() < 0.5:
            tilt = 0 if kind == Kind.WHOLE else rng.uniform(10, 38)
            outline = ellipse(x, width * rng.uniform(0.49, 0.55), rng.uniform(105, 138), tilt)
            if kind == Kind.HALF:
                outline += ellipse(x, width * rng.uniform(0.35, 0.48), rng.uniform(40, 85), rng.uniform(20, 42))
            elif kind == Kind.WHOLE:
                outline += ellipse(x, rng.uniform(95, 125), rng.uniform(60, 95), rng.uniform(95, 145))
            path.attrib.update({"d": outline, "fill-rule": "evenodd"})
        across, down = (rng.uniform(0.94, 1.08) if is_head else rng.uniform(0.8, 1.15) for _ in range(2))
        slant = 0 if is_head else rng.gauss(0, 3)
        path.set("transform", f"translate({x},0) skewY({slant}) scale({across},{-down}) translate({-x},0)")
        path.set("stroke-width", str(rng.choice([0, 0, 6, 12, 20])))


def labelled_page(toolkit: verovio.toolkit, number: int, notation: Notation, rng: random.Random) -> LabelledPage:
    svg, font = parse_xml(toolkit.renderToSVG(number).encode()), toolkit.getOptions()["font"]
    # The letterer draws these in far more styles; and resvg has no font for the glyphs inside Verovio's text.
    for group in list(layout.groups(svg, "octave", "voltaBracket", "dir", "tempo", "placeholder")):
        group.getparent().remove(group)
    for text in svg.xpath("//*[local-name()='text'][.//*[@font-family] or ancestor::*[@class='repeatMark']]"):
        text.getparent().remove(text)
    systems = layout.read_layout(svg, notation, font)
    recut_punches(svg, font, rng)
    scale = STORED_SPACE / VEROVIO_SPACE
    png = resvg_py.svg_to_bytes(
        etree.tostring(svg, encoding="unicode").replace("Times, serif", "C059"),
        background="#fff",
        zoom=scale * layout.UNITS_PER_PIXEL,
        skip_system_fonts=True,
        font_files=[str(font_file(f"C059-{style}.otf")) for style in ("Roman", "Bold", "Italic")],
    )
    page = Image.open(io.BytesIO(png)).convert("L")
    symbols = np.concatenate([np.empty(0, SYMBOL), *(system.symbols for system in systems)])
    for name in ("x", "y", "width", "height"):
        symbols[name] = (symbols[name] + MARGIN * (name in "xy")) * scale
    staves = [
        DrawnStaff(*((np.array([staff.left, staff.right, staff.middle]) + MARGIN) * scale), STORED_SPACE)
        for system in systems
        for staff in system.staves.values()
        if staff.right - staff.left > 20 * staff.space
    ]
    letterer = Letterer(page, rng)
    letterer.decorate(staves, symbols)
    return LabelledPage(np.asarray(page), np.concatenate([symbols, np.array(letterer.added, SYMBOL)]))


def engrave(score: Path | None, seed: int, folder: Path) -> None:
    """Store some pages of a kern file, or one page of invented music."""
    rng = random.Random(seed)
    toolkit = new_toolkit(house_style(rng))
    if not toolkit.loadData(score.read_text("utf-8") if score else Inventor(rng).score(26)):
        return
    notation, count = Notation(toolkit.getMEI().encode(), toolkit.renderToTimemap()), toolkit.getPageCount()
    for number in rng.sample(range(1, count + 1), min(count, PAGES_PER_SCORE)) if score else [1]:
        labelled_page(toolkit, number, notation, rng).save(folder / f"{seed}-{number}")
