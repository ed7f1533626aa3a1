"""Scans and photos: single images and multi-page TIFFs."""

import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

from ....models.errors import LeafturnError, parsing
from .document import MOST_PIXELS, Document

# By content, whatever the name says. Left to itself, Pillow would also run PostScript.
FORMATS = ("JPEG", "PNG", "TIFF", "HEIF", "WEBP", "BMP", "GIF", "JPEG2000")
TURNED_SIDEWAYS = (5, 6, 7, 8)  # EXIF orientations
LARGE = 40_000_000  # pixels
_ONE_LARGE_PICTURE = threading.Lock()  # is in memory at a time

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MOST_PIXELS
warnings.filterwarnings("ignore", module=r"PIL\.")  # remarks on metadata; real damage raises


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    with parsing(path, "a picture"):
        try:
            # Given a name, Pillow maps a plain TIFF into memory, and then gets its rotation wrong.
            with path.open("rb") as file, Image.open(file, formats=FORMATS) as image:
                yield image
        except Image.DecompressionBombError as error:
            raise LeafturnError(f"{path} has over {MOST_PIXELS:,} pixels. Save it smaller.") from error


class Pictures(Document):
    def __init__(self, name: str, files: Sequence[Path]) -> None:
        super().__init__(name, files)
        self._pages: list[tuple[Path, int, float]] = []
        for path in files:
            with _opened(path) as image:
                # Further frames of other formats are previews, depth maps or animation.
                for frame in range(getattr(image, "n_frames", 1) if image.format == "TIFF" else 1):
                    if frame:
                        image.seek(frame)
                    if image.width * image.height > MOST_PIXELS:
                        raise Image.DecompressionBombError
                    orientation = image.getexif().get(ExifTags.Base.Orientation)
                    turned = orientation in TURNED_SIDEWAYS and image.format != "TIFF"  # TIFF sizes come turned
                    aspect = image.width / image.height
                    self._pages.append((path, frame, 1 / aspect if turned else aspect))

    def __len__(self) -> int:
        return len(self._pages)

    def aspect(self, page: int) -> float:
        return self._pages[page][2]

    def render(self, page: int, height: int, *, for_reading: bool = False) -> Image.Image:
        path, frame, _ = self._pages[page]
        size = self.size(page, height)
        with _opened(path) as source:
            if frame:
                source.seek(frame)
            source.draft(None, (2 * max(size), 2 * max(size)))  # a huge JPEG is decoded at a fraction of its size
            with _ONE_LARGE_PICTURE if source.width * source.height > LARGE else nullcontext():
                ImageOps.exif_transpose(source, in_place=True)
                image = _on_white(source, "L" if for_reading else "RGB", size)
                source.close()
                return image


def _on_white(image: Image.Image, mode: str, size: tuple[int, int]) -> Image.Image:
    if image.mode.startswith("I;16"):  # converting would clip it to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        clear = image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
        image = Image.new(mode, image.size, "white")
        image.paste(clear.convert(mode), mask=clear)
    elif image.mode not in ("L", "RGB"):
        image = image.convert("L" if image.mode == "1" else mode)
    return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=3).convert(mode)
