"""A symbolic score as pages. Its notes and repeats are known, so it needs no detector."""

import io
import json
import subprocess
import sys
import zlib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from lxml import etree
from PIL import Image

from ....models.errors import LeafturnError, parsing
from ...files.fonts import bundled_fonts
from ..cache import ScoreCache, Tables
from ..pages.credits import Credits
from ..pages.document import Document
from ..versions import engraving_version
from .encoding import Notation
from .layout import HEIGHT, MARGIN, SVG, UNITS_PER_PIXEL, WIDTH, DrawnSystem, read_layout
from .measures import read_measures
from .source import parse_xml, require_small, source_of

if TYPE_CHECKING:
    from ...omr.leaf import Leaf

KIND = "MusicXML, MEI or kern"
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
# In seconds, and many times what Verovio needs.
PATIENCE = 30
PATIENCE_PER_LINE = 0.02  # for each note, or line of kern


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
            png = _run("rasteriser.py", options, self.files[0], 2 * PATIENCE)
        return Image.open(io.BytesIO(png)).convert("L" if for_reading else "RGB")

    @cached_property
    def notation(self) -> Notation:
        return Notation(self._unpacked("mei"), json.loads(self._unpacked("timemap")))

    @cached_property
    def systems(self) -> list[list[DrawnSystem]]:
        with parsing(self.files[0], KIND):
            return [read_layout(self._svg(page), self.notation, FONT) for page in range(len(self))]

    def known_leaves(self) -> "list[list[Leaf]]":
        from .leaves import leaf_of  # OpenCV and SciPy are not needed to show the pages

        measures = read_measures(self.notation, self.credits().title)
        return [[leaf_of(systems, self.notation, measures)] for systems in self.systems]

    def credits(self) -> Credits:
        return self.notation.credits()

    def on_page(self, x: float, y: float) -> tuple[float, float]:
        """From the units of `systems` to fractions of the page."""
        return (x / UNITS_PER_PIXEL + MARGIN) / WIDTH, (y / UNITS_PER_PIXEL + MARGIN) / HEIGHT

    def _svg(self, page: int) -> etree._Element:
        return parse_xml(self._unpacked(f"page{page}"))

    def _unpacked(self, name: str) -> bytes:
        return zlib.decompress(self._tables[name].tobytes())


def _typeset(path: Path, options: dict[str, object]) -> Tables:
    """The score's MEI, its timemap and each page's SVG, packed."""
    source = source_of(path)
    seconds = PATIENCE + PATIENCE_PER_LINE * (source.count("<note") or source.count("\n"))
    answer = json.loads(_run("typesetter.py", [source, options], path, seconds))
    texts = {f"page{page}": svg for page, svg in enumerate(answer["pages"])}
    texts |= {"mei": answer["mei"], "timemap": json.dumps(answer["timemap"])}
    return {name: _packed(text) for name, text in texts.items()}


def _packed(text: str) -> np.ndarray:
    return np.frombuffer(zlib.compress(text.encode(errors="replace"), level=1), np.uint8)


def _run(program: str, request: object, score: Path, seconds: float) -> bytes:
    command = [sys.executable, "-P", Path(__file__).with_name(program)]  # -P keeps its folder off the import path
    try:
        given = json.dumps(request).encode()
        return subprocess.run(command, input=given, capture_output=True, timeout=seconds, check=True).stdout
    except subprocess.TimeoutExpired as error:
        raise LeafturnError(f"{score} was not engraved in {seconds:.0f} s. Export it again, or as a PDF.") from error
