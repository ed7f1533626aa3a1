"""A symbolic score as pages. Its notes and repeats are known, so it needs no detector."""

import io
import threading
import zipfile
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import resvg_py
import verovio
from lxml import etree
from PIL import Image

from ...models.detector.symbols import SPACE, SYMBOL, Kind
from ..errors import LeafturnError, parsing
from ..fonts import bundled_fonts
from ..pages.document import Document
from ..reading.leaf import STAFF, Leaf
from ..reading.straighten import GRID
from .layout import SVG, UNITS_PER_PIXEL, DrawnSystem, Notation, parse_xml, read_layout

MOST_BYTES = 100_000_000  # unpacked; a long sonata in MusicXML has 10 million
FONT = "Leipzig"
WIDTH, HEIGHT, MARGIN, STAFF_SPACE = 2100, 2970, 90, 18  # A4, in tenths of a millimetre
OPTIONS = {
    "font": FONT,
    "pageWidth": WIDTH,
    "pageHeight": HEIGHT,
    **{f"pageMargin{side}": MARGIN for side in ("Left", "Right", "Top", "Bottom")},
    "footer": "none",
    "justifyVertically": True,
    "expandNever": True,
    "xmlIdSeed": 1,
}


def new_toolkit(options: dict[str, object]) -> verovio.toolkit:
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(Path(verovio.__file__).with_name("data")))  # the default holds for one thread only
    toolkit.setOptions(options)
    return toolkit


class Engraving(Document):
    def __init__(self, path: Path, **options: object) -> None:
        """`options` are Verovio's."""
        super().__init__(str(path), [path])
        self._lock, self._toolkit = threading.Lock(), new_toolkit(OPTIONS | options)
        with parsing(path, "MusicXML, MEI or kern"):
            size = path.stat().st_size
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as archive:
                    size = sum(member.file_size for member in archive.infolist())
            if size > MOST_BYTES:
                raise LeafturnError(f"{path} unpacks to over {MOST_BYTES // 10**6} MB. Split it into movements.")
            if not self._toolkit.loadData(_source(path)) or not self._toolkit.getPageCount():
                raise ValueError("Verovio could not read it")
        self._count = self._toolkit.getPageCount()

    def __len__(self) -> int:
        return self._count

    def aspect(self, page: int) -> float:
        return WIDTH / HEIGHT

    def render(self, page: int, height: int, *, for_reading: bool = False) -> Image.Image:
        svg = self._svg(page)
        etree.strip_elements(svg, SVG + "image", SVG + "feImage")  # these would load other files
        for text in [span for span in svg.iter(SVG + "tspan") if span.get("font-family") == FONT]:
            text.text = ""  # music glyphs within words, for which resvg has no font
        png = resvg_py.svg_to_bytes(
            etree.tostring(svg, encoding="unicode"),
            background="#fff",
            height=height,
            skip_system_fonts=True,
            font_files=bundled_fonts("STIXGeneral*.ttf"),
            serif_family="STIXGeneral",
        )
        return Image.open(io.BytesIO(png)).convert("L" if for_reading else "RGB")

    @cached_property
    def notation(self) -> Notation:
        with self._lock:
            return Notation(self._toolkit)

    @cached_property
    def systems(self) -> list[list[DrawnSystem]]:
        return [read_layout(self._svg(page), self.notation, FONT) for page in range(len(self))]

    def known_leaves(self) -> list[list[Leaf]]:
        return [[self._leaf(systems)] for systems in self.systems]

    def on_page(self, x: float, y: float) -> tuple[float, float]:
        """From the units of `systems` to fractions of the page."""
        return (x / UNITS_PER_PIXEL + MARGIN) / WIDTH, (y / UNITS_PER_PIXEL + MARGIN) / HEIGHT

    def _svg(self, page: int) -> etree._Element:
        with self._lock:
            return parse_xml(self._toolkit.renderToSVG(page + 1).encode())

    def _leaf(self, systems: list[DrawnSystem]) -> Leaf:
        scale, margin = SPACE / STAFF_SPACE / UNITS_PER_PIXEL, MARGIN * UNITS_PER_PIXEL
        staves, owners, pitches, bounds = [], [], [], []
        for number, system in enumerate(systems):
            rows = {name: len(staves) + index for index, name in enumerate(system.staves)}
            middles = {name: staff.middle for name, staff in system.staves.items()}
            for name, staff in system.staves.items():
                left, right, middle = (scale * (value + margin) for value in (staff.left, staff.right, staff.middle))
                optional = name not in self.notation.piano_staves and not self.notation.piano_staves.isdisjoint(rows)
                staves.append((left, right, scale * staff.space, middle, number, optional))
            for row, name, home in zip(system.rows, system.names, system.homes):
                owners.append(rows[home or min(middles, key=lambda other, y=row["y"]: abs(middles[other] - y))])
                pitches.append(self.notation.pitch(name) if name else -1)
            heights = [*middles.values(), *(row["y"] for row in system.rows if row["kind"] <= Kind.WHOLE)]
            bounds.append([scale * (min(heights) + margin) - 6 * SPACE, scale * (max(heights) + margin) + 6 * SPACE])
        for upper, lower in pairwise(bounds):
            upper[1] = lower[0] = (upper[1] + lower[0]) / 2
        symbols = np.concatenate([np.zeros(0, SYMBOL), *(system.symbols for system in systems)])
        for name in ("x", "y", "width", "height"):
            symbols[name] = scale * (symbols[name] + margin * (name in ("x", "y")))
        extents = (size * SPACE / STAFF_SPACE for size in (WIDTH, HEIGHT))
        grid = np.stack(np.meshgrid(*(np.arange(GRID / 2, extent + GRID, GRID) / extent for extent in extents)), -1)
        return Leaf(
            np.array([0.0, 1.0]), grid, np.array(staves, STAFF), np.array(bounds), symbols,
            np.array(owners, int), np.array(pitches, int),
        )  # fmt: skip


def _source(path: Path) -> str:
    """The score as text. XML is parsed first: Verovio would take a cut-off file for a short one."""
    if path.suffix.lower() in (".krn", ".kern"):
        text = path.read_text("utf-8-sig", errors="replace")
        if "\n*-" not in text:
            raise ValueError("the spines do not end")
        return text
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            listing = parse_xml(archive.read("META-INF/container.xml"))
            content = archive.read(next(listing.iter("{*}rootfile")).attrib["full-path"])
    else:
        content = path.read_bytes()
    return etree.tostring(parse_xml(content, lenient=False), encoding="unicode")
