"""A symbolic score as pages. Its notes and repeats are known, so it needs no detector."""

import io
import json
import zlib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from lxml import etree
from PIL import Image

from ....models.detector.symbols import Kind
from ....models.errors import parsing
from ....models.sheet import Sheet
from ...files.fonts import bundled_fonts
from ..cache import ScoreCache, Tables
from ..pages.credits import Credits, credits_of
from ..pages.document import Document
from ..versions import engraving_version
from .encoding import Notation
from .layout import HEIGHT, MARGIN, SVG, UNITS_PER_PIXEL, WIDTH, DrawnSystem, read_layout
from .markup import MEI
from .mending import mend, restate_keys, unequal_keys
from .programs import converted_to_mei, rasterised, typeset
from .restating import restated
from .source import KIND, is_kern, kern_of, parse_xml, require_small, xml_of
from .stated.reading import read_xml

if TYPE_CHECKING:
    from ...omr.leaf import Leaf

FONT = "Leipzig"
LAST_BUNDLED = "\u04ff"  # our own font has Latin, Greek and Cyrillic; the system's are slow to load
OPTIONS = {
    "font": FONT,
    "pageWidth": WIDTH,
    "pageHeight": HEIGHT,
    **{f"pageMargin{side}": MARGIN for side in ("Left", "Right", "Top", "Bottom")},
    "footer": "none",
    "justifyVertically": True,
    "expandNever": True,
    "mdivAll": True,  # every movement
    "xmlIdSeed": 1,
}


class Engraving(Document):
    def __init__(self, path: Path, **options: object) -> None:
        """`options` are Verovio's."""
        super().__init__(str(path), [path])
        require_small(path, path.stat().st_size)
        cache = None if options else ScoreCache("engravings", self.content_key, engraving_version())
        with parsing(path, KIND):
            tables = cache and cache.load("engraving")
            self._tables = tables or _typeset(path, OPTIONS | options)
        if cache and not tables:
            self.require_unchanged()  # or another content's pages would be filed under this key
            cache.store("engraving", self._tables)

    def __len__(self) -> int:
        return sum(name.startswith("page") for name in self._tables)

    def aspect(self, page: int) -> float:
        return WIDTH / HEIGHT

    def render(self, page: int, height: int, *, for_reading: bool = False) -> Image.Image:
        with parsing(self.files[0], KIND):
            svg = self._svg(page)
            etree.strip_elements(svg, "{*}image", "{*}feImage")  # these would load other files
            for text in [span for span in svg.iter(SVG + "tspan") if span.get("font-family") == FONT]:
                text.text = ""  # music glyphs within words, for which resvg has no font
            words = "".join(svg.itertext())
            options = {
                "svg_string": etree.tostring(svg, encoding="unicode"),
                "background": "#fff",
                "height": height,
                "skip_system_fonts": not any(letter.isalpha() and letter > LAST_BUNDLED for letter in words),
                "font_files": bundled_fonts("STIXGeneral*.ttf"),
                "serif_family": "STIXGeneral",
            }
            png = rasterised(options, self.files[0])
        return Image.open(io.BytesIO(png)).convert("L" if for_reading else "RGB")

    @cached_property
    def notation(self) -> Notation:
        with parsing(self.files[0], KIND):
            written = read_xml(parse_xml(self._unpacked("source"))) if "source" in self._tables else None
            return Notation(self._unpacked("mei"), json.loads(self._unpacked("timemap")), written)

    @cached_property
    def systems(self) -> list[list[DrawnSystem]]:
        with parsing(self.files[0], KIND):
            return [read_layout(self._svg(page), self.notation, FONT) for page in range(len(self))]

    def known_leaves(self) -> "list[list[Leaf]]":
        from .leaves import leaves_of  # OpenCV and SciPy are not needed to show the pages

        return [[leaf] for leaf in leaves_of(self.systems, self.notation, self.credits().title)]

    def as_stated(self, sheet: Sheet) -> Sheet:
        return restated(sheet, self.notation, self.head_rows(sheet))

    def head_rows(self, sheet: Sheet) -> dict[str, int]:
        """For each note that is drawn, by its anchor, the nearest of the Sheet's heads."""
        pages = sheet.strips["page"][sheet.columns["strip"][sheet.heads["column"]]]
        rows = {}
        for page, systems in enumerate(self.systems):
            own = np.flatnonzero(pages == page)
            xs, ys = sheet.heads["x"][own], sheet.heads["y"][own]
            for name, symbol in (drawn for system in systems for drawn in zip(system.names, system.rows)):
                if symbol["kind"] <= Kind.WHOLE and len(own):
                    x, y = self.on_page(symbol["x"], symbol["y"])
                    rows[name] = int(own[np.hypot(xs - x, ys - y).argmin()])
        return rows

    def credits(self) -> Credits:
        return credits_of(self.notation.written.title, self.notation.written.composer)

    def on_page(self, x: float, y: float) -> tuple[float, float]:
        """From the units of `systems` to fractions of the page."""
        return (x / UNITS_PER_PIXEL + MARGIN) / WIDTH, (y / UNITS_PER_PIXEL + MARGIN) / HEIGHT

    def _svg(self, page: int) -> etree._Element:
        return parse_xml(self._unpacked(f"page{page}"))

    def _unpacked(self, name: str) -> bytes:
        return zlib.decompress(self._tables[name].tobytes())


def _typeset(path: Path, options: dict[str, object]) -> Tables:
    """The score's MEI, its timemap, each page's SVG and any XML that they were made of, packed."""
    if is_kern(path):
        texts, printable = {}, kern_of(path)
    else:
        root = xml_of(path)
        texts, printable = {"source": etree.tostring(root, encoding="unicode")}, _printable(root, path)
    answer = typeset(printable, options, path)
    texts |= {f"page{page}": svg for page, svg in enumerate(answer["pages"])}
    texts |= {"mei": answer["mei"], "timemap": json.dumps(answer["timemap"])}
    return {name: _packed(text) for name, text in texts.items()}


def _printable(root: etree._Element, path: Path) -> str:
    """XML from which Verovio prints what this states."""
    if not str(root.tag).startswith(MEI):
        mend(root, read_xml(root))
    if keys := unequal_keys(root):
        root = parse_xml(converted_to_mei(etree.tostring(root, encoding="unicode"), path))
        restate_keys(root, keys)
    return etree.tostring(root, encoding="unicode")


def _packed(text: str) -> np.ndarray:
    return np.frombuffer(zlib.compress(text.encode(errors="replace"), level=1), np.uint8)
