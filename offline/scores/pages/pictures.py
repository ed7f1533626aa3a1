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
from .document import MOST_PIXELS
from .facsimile import USUAL_ASPECT, Facsimile
from .folders import others_in, pictures_in

TURNED_SIDEWAYS = (5, 6, 7, 8)  # EXIF orientations
GREY_MODES = ("1", "L", "LA", "I", "F")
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
    file: int
    frame: int
    aspect: float
    damage: str = ""  # why it cannot be shown, if its header tells that already


def _identified(file: BinaryIO) -> Image.Image:
    """By its content, whatever its name says."""
    for reader in READERS:
        file.seek(0)
        with suppress(SyntaxError):  # Pillow's word for another format
            return reader(file)
    raise ValueError("no format fits")


class Pictures(Facsimile):
    """`folders` are those that the files were found in."""

    def __init__(self, name: str, files: Sequence[Path], folders: Sequence[Path] = ()) -> None:
        super().__init__(name, files)
        self._folders = {
            folder.absolute(): {path.name for path in files if path.parent == folder} for folder in folders
        }
        self.unused = [path for folder in folders for path in others_in(folder)]
        self._pages = [page for file in range(len(files)) for page in self._pages_in(file)]
        self._kept.require_whole()
        if all(page.damage for page in self._pages):
            raise LeafturnError(self._pages[0].damage)

    def __len__(self) -> int:
        return len(self._pages)

    def filed_aspect(self, page: int) -> float:
        return self._pages[page].aspect

    def page_name(self, page: int) -> str:
        number = super().page_name(page)
        return f"{number} ({self.files[self._pages[page].file].name})" if len(self.files) > 1 else number

    def changed(self) -> bool:
        with suppress(OSError):
            listed = {folder: {path.name for path in pictures_in(folder)} for folder in self._folders}
            return listed != self._folders or super().changed()
        return True

    def _render_filed(self, page: int, height: int, for_reading: bool) -> Image.Image:
        file, frame, aspect, damage = self._pages[page]
        if damage:
            raise LeafturnError(damage)
        size = max(round(height * aspect), 1), height
        with self._opened(file) as source:
            if frame:
                source.seek(frame)
            source.draft(None, (2 * max(size), 2 * max(size)))  # a huge JPEG is decoded at a fraction of its size
            with _ONE_LARGE_PICTURE if source.width * source.height > LARGE else nullcontext():
                ImageOps.exif_transpose(source, in_place=True)
                image = _on_white(source, size)
                source.close()
                return image

    @contextmanager
    def _opened(self, file: int) -> Iterator[Image.Image]:
        with parsing(self.files[file], "a picture"), self._kept.open(file) as content, _identified(content) as image:
            yield image

    def _pages_in(self, file: int) -> Iterator[_Page]:
        """A file that cannot be opened keeps a page's place among the others."""
        try:
            with self._opened(file) as image:
                # Further frames of other formats are previews, depth maps or animation.
                for frame in range(image.n_frames if isinstance(image, _Tiff) else 1):
                    if frame:
                        image.seek(frame)
                    if image.width * image.height > MOST_PIXELS:  # Pillow decodes a PNG even to find its orientation
                        too_large = f"{self.files[file]} has over {MOST_PIXELS:,} pixels. Save it smaller."
                        yield _Page(file, frame, USUAL_ASPECT, too_large)
                    else:
                        yield _Page(file, frame, _aspect(image), "")
        except LeafturnError as error:
            yield _Page(file, 0, USUAL_ASPECT, str(error))


def _aspect(image: Image.Image) -> float:
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    turned = orientation in TURNED_SIDEWAYS and not isinstance(image, _Tiff)  # TIFF sizes come turned
    return image.height / image.width if turned else image.width / image.height


def _on_white(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    if image.mode.startswith("I;16"):  # converting would clip it to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    mode = "L" if image.mode in GREY_MODES else "RGB"
    if image.has_transparency_data:
        clear = image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
        image = Image.new(mode, image.size, "white")
        image.paste(clear.convert(mode), mask=clear)
    elif image.mode != mode:
        image = image.convert(mode)
    return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=3)
