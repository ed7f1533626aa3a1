"""Training pages: scores engraved in random house styles, with the exact place of every symbol."""

import io
import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import resvg_py
from lxml import etree
from PIL import Image, ImageOps

from leafturn.models.detector.symbols import SYMBOL, Kind, Symbols, of_kind
from leafturn.offline.scores.symbolic import layout
from leafturn.offline.scores.symbolic.encoding import Notation
from leafturn.offline.scores.symbolic.layout import DrawnStaff
from leafturn.offline.scores.symbolic.source import parse_xml
from leafturn.offline.scores.symbolic.typesetter import new_toolkit

from ...store import STORED_SPACE, WHITE, LabelledPage
from ..clutter import add_fingerings, add_pencil, add_words
from ..fonts import ENGRAVED_MUSIC, HANDWRITTEN_MUSIC, font_file
from ..lettering import Letterer
from ..signs import add_signs
from ..songs import TAB_HEIGHT, add_song_text, add_tablature
from .invented import Inventor
from .punches import Punchcutter

FONTS = ("Leipzig", "Leipzig", "Bravura", "Gootville", "Leland")  # Verovio's own, which the layout is made for
HEAD_STYLES = {"plain": 6, "coloured": 2, "lettered": 3, "shaped": 3, "big": 1}  # and how often a song has each
OPENING_LINES = 330  # of a kern file, which fill a page or two
INVENTED_BARS = 22
MARGIN = 500  # Verovio's default, in the SVG's units
SCALE = STORED_SPACE / (layout.STAFF_SPACE * layout.UNITS_PER_PIXEL)  # stored pixels to one of those
SHORTEST_LETTERED = 20  # staff spaces, of a staff that gets words and signs
RECAST_CHANCE = 0.5  # that classical music gets another font's glyphs
HANDWRITTEN_CHANCE = 0.45  # of a song
TABLATURE_CHANCE = 0.35


class Edition(NamedTuple):
    font: str | None  # whose glyphs replace Verovio's
    heads: str = "plain"
    is_song: bool = False


def house_style(edition: Edition, rng: random.Random) -> dict[str, object]:
    return {
        "font": rng.choice(FONTS),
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
        "spacingLinear": rng.uniform(0.1, 0.28) + 0.08 * edition.is_song,
        "spacingNonLinear": rng.uniform(0.45, 0.62),
        "spacingStaff": rng.randint(10, 20) if edition.is_song else rng.randint(7, 14),
        "spacingSystem": rng.randint(8, 24) if edition.is_song else rng.randint(2, 10),
        "graceFactor": rng.uniform(0.55, 0.76),
        "tieMidpointThickness": rng.uniform(0.25, 0.65),
        "slurMidpointThickness": rng.uniform(0.3, 0.7),
        "beamMaxSlope": rng.randint(5, 20),
    }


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


def symbols_in_pixels(symbols: Symbols) -> Symbols:
    for name in ("x", "y"):
        symbols[name] = (symbols[name] + MARGIN) * SCALE
    for name in ("width", "height"):
        symbols[name] *= SCALE
    return symbols


def staff_in_pixels(staff: DrawnStaff) -> DrawnStaff:
    left, right, middle = (np.array([staff.left, staff.right, staff.middle]) + MARGIN) * SCALE
    return DrawnStaff(left, right, middle, STORED_SPACE)


def labelled_page(
    svg: etree._Element, notation: Notation, font: str, edition: Edition, rng: random.Random
) -> LabelledPage:
    remove_lettering(svg)
    systems = layout.read_layout(svg, notation, font)
    read = of_kind(np.array([row for system in systems for row in system.rows], SYMBOL), Kind.FILLED, Kind.FINE)
    others = Punchcutter(edition.font, edition.heads, rng).recut(svg)
    symbols = symbols_in_pixels(np.concatenate([read, np.array(others, SYMBOL)]))

    picture = rasterise(svg)
    tablatures = 2 if edition.is_song and rng.random() < TABLATURE_CHANCE else 0
    page = ImageOps.expand(picture, (0, 0, 0, tablatures * TAB_HEIGHT), WHITE)
    letterer = Letterer(page, rng, edition.font if edition.is_song else None)
    for index in range(tablatures):
        add_tablature(letterer, picture.height + (index + 0.4) * TAB_HEIGHT)
    staves = [staff for system in systems for staff in system.staves.values()]
    long_staves = [staff for staff in staves if staff.right - staff.left > SHORTEST_LETTERED * staff.space]
    for staff in map(staff_in_pixels, long_staves):
        add_signs(letterer, staff, symbols)
        if edition.is_song:
            add_song_text(letterer, staff)
        for _ in range(rng.choice([0, 1, 2, 3])):
            add_words(letterer, staff)
    add_fingerings(letterer, of_kind(symbols, Kind.FILLED, Kind.WHOLE))
    for _ in range(rng.choice([0, 0, 3, 12])):
        add_pencil(letterer)
    return letterer.finished(symbols)


def opening(score: Path) -> str:
    """Verovio takes seconds to lay out a whole piece."""
    lines = score.read_text("utf-8").splitlines()
    last = next((row for row in range(OPENING_LINES, len(lines)) if lines[row].startswith("=")), None)
    if last is None:
        return "\n".join(lines)
    spine_ends = "\t".join("*-" for _ in lines[last].split("\t"))
    return "\n".join([*lines[: last + 1], spine_ends, *(line for line in lines[last:] if line.startswith("!!!RDF"))])


def engrave(score: Path | None, seed: int, folder: Path) -> None:
    """Store the first page of a kern file, or of invented music, as a classical edition."""
    rng = random.Random(seed)
    edition = Edition(rng.choice(ENGRAVED_MUSIC) if rng.random() < RECAST_CHANCE else None)
    source = opening(score) if score else Inventor(rng).score(INVENTED_BARS)
    _store(source, edition, rng, folder / str(seed))


def engrave_song(font: str | None, seed: int, folder: Path) -> None:
    """Store one page of invented music as a songbook, a hymnal or a primer would print it, in this font or any."""
    rng = random.Random(seed)
    font = font or rng.choice(HANDWRITTEN_MUSIC if rng.random() < HANDWRITTEN_CHANCE else ENGRAVED_MUSIC)
    (heads,) = rng.choices(list(HEAD_STYLES), list(HEAD_STYLES.values()))
    if font not in ENGRAVED_MUSIC and heads != "coloured":
        heads = "plain"
    source = Inventor(rng, song=True).score(INVENTED_BARS)
    _store(source, Edition(font, heads, is_song=True), rng, folder / str(seed))


def _store(source: str, edition: Edition, rng: random.Random, stem: Path) -> None:
    toolkit = new_toolkit(house_style(edition, rng))
    if not toolkit.loadData(source):
        return
    notation = Notation(toolkit.getMEI().encode(), toolkit.renderToTimemap())
    font = toolkit.getOptions()["font"]
    labelled_page(parse_xml(toolkit.renderToSVG(1).encode()), notation, font, edition, rng).save(stem)
