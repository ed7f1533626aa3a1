"""Scans and photos: single images and multi-page TIFFs."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps
from PIL.BmpImagePlugin import BmpImageFile
from PIL.GifImagePlugin import GifImageFile
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import IMAGELENGTH, IMAGEWIDTH, TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile
from pillow_heif import HeifImageFile

from ....models.errors import LeafturnError, parsing
from .document import MOST_PIXELS, Document

TURNED_SIDEWAYS = (5, 6, 7, 8)  # EXIF orientations
LARGE = 40_000_000  # pixels
_ONE_LARGE_PICTURE = threading.Lock()  # is in memory at a time


class _Tiff(TiffImageFile):
    def load_prepare(self) -> None:
        """Pillow tests its own limit of pixels again when it has to make the room."""
        self.im = Image.new(self.mode, (self.tag_v2[IMAGEWIDTH], self.tag_v2[IMAGELENGTH]), None).im
        super().load_prepare()


# `Image.open` is not used. Its formats and its limit of pixels are settings of the whole program, which are not ours
# to change, and it would also run PostScript. The last two read a whole file before they know it.
READERS = (
    JpegImageFile,
    PngImageFile,
    _Tiff,
    BmpImageFile,
    GifImageFile,
    Jpeg2KImageFile,
    HeifImageFile,
    WebPImageFile,
)


class _Page(NamedTuple):
    path: Path
    frame: int
    aspect: float


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    with parsing(path, "a picture"), path.open("rb") as file, _identified(file) as image:
        yield image


def _identified(file: BinaryIO) -> Image.Image:
    """By its content, whatever its name says."""
    for reader in READERS:
        file.seek(0)
        with suppress(SyntaxError):  # Pillow's word for another format
            return reader(file)
    raise ValueError("no format fits")


def _pages_in(path: Path) -> Iterator[_Page]:
    with _opened(path) as image:
        # Further frames of other formats are previews, depth maps or animation.
        for frame in range(image.n_frames if isinstance(image, _Tiff) else 1):
            if frame:
                image.seek(frame)
            if image.width * image.height > MOST_PIXELS:
                raise LeafturnError(f"{path} has over {MOST_PIXELS:,} pixels. Save it smaller.")
            orientation = image.getexif().get(ExifTags.Base.Orientation)
            turned = orientation in TURNED_SIDEWAYS and not isinstance(image, _Tiff)  # TIFF sizes come turned
            aspect = image.width / image.height
            yield _Page(path, frame, 1 / aspect if turned else aspect)


class Pictures(Document):
    def __init__(self, name: str, files: Sequence[Path]) -> None:
        super().__init__(name, files)
        self._pages = [page for path in files for page in _pages_in(path)]

    def __len__(self) -> int:
        return len(self._pages)

    def aspect(self, page: int) -> float:
        return self._pages[page].aspect

    def render(self, page: int, height: int, *, for_reading: bool = False) -> Image.Image:
        frame = self._pages[page].frame
        size = self.size(page, height)
        with _opened(self._pages[page].path) as source:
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
