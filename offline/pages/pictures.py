"""Scans and photos: single images and multi-page TIFFs."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

from ..errors import LeafturnError, parsing
from .document import Document

MOST_PIXELS = 250_000_000  # above a 200-megapixel phone, and an A4 scan at 1200 dots an inch
TURNED_SIDEWAYS = (5, 6, 7, 8)  # EXIF orientations

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MOST_PIXELS
warnings.filterwarnings("ignore", module=r"PIL\.")  # remarks on metadata; real damage raises


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    with parsing(path, "a picture"):
        try:
            # Given a name, Pillow maps a plain TIFF into memory, and then gets its rotation wrong.
            with path.open("rb") as file, Image.open(file) as image:
                if image.width * image.height > MOST_PIXELS:
                    raise Image.DecompressionBombError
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
        with _opened(path) as source:
            if frame:
                source.seek(frame)
            image = ImageOps.exif_transpose(source)
            if image.mode.startswith("I;16"):  # converting would clip it to white
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            if image.has_transparency_data:
                image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
            image = image.convert("L" if for_reading else "RGB")
            return image.resize(self.size(page, height), Image.Resampling.BICUBIC, reducing_gap=3)
