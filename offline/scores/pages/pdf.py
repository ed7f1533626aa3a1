"""PDF files, through pypdfium2."""

import atexit
import io
import math
import os
import threading
import weakref
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

import pypdfium2
from PIL import Image
from pypdfium2 import PdfImage
from pypdfium2.raw import (
    FPDF_ERR_PASSWORD,
    FPDF_PAGEOBJ_FORM,
    FPDF_PAGEOBJ_IMAGE,
    FPDF_PAGEOBJ_PATH,
    FPDFPage_CountObjects,
    FPDFPage_GetObject,
    FPDFPageObj_GetType,
)

from ....models.errors import LeafturnError, PasswordNeededError, parsing
from ....models.words import Word
from ...files.kinds import PICTURES
from .credits import Credits, credits_of
from .document import MOST_PIXELS, Posture
from .facsimile import USUAL_ASPECT, Facsimile
from .pdf_text import words_on

KEPT_BYTES = 20 * 10**6  # PDFium keeps every scan that it has shown, until the file is closed
TAIL_BYTES = 2**20  # in which the file's end is sought
ROUNDING = 0.01  # pixels taken off a height, because PDFium rounds sizes up
BILEVEL = {"CCITTFaxDecode", "JBIG2Decode"}  # the filters of scans in plain black and white
RGBX = {"rev_byteorder": True, "prefer_bgrx": True}  # as Pillow keeps colour, which saves a fifth
_PDFIUM = threading.RLock()  # it is not thread-safe, even across documents
_OPEN: "weakref.WeakSet[Pdf]" = weakref.WeakSet()


def _close(pdf: pypdfium2.PdfDocument) -> None:
    with _PDFIUM:
        pdf.close()


@atexit.register
def _close_all() -> None:
    """Before PDFium's own handler, which complains."""
    for pdf in list(_OPEN):
        pdf._close()


class Pdf(Facsimile):
    def __init__(self, path: Path, password: str | None) -> None:
        super().__init__(str(path), [path])
        self.password = password
        self._aspects: dict[int, float] = {}
        with _PDFIUM, parsing(path, "a PDF"):
            _require_end(self._kept.open(0))
            try:
                self._open()
            except pypdfium2.PdfiumError as error:
                if error.err_code != FPDF_ERR_PASSWORD:
                    raise
                cause = "that password is wrong" if password else "it needs a password"
                raise PasswordNeededError(
                    f"{path} is locked: {cause}. Open it from a terminal or in the window, and type the password."
                ) from error
            self._count = len(self._pdf)

    def __len__(self) -> int:
        return self._count

    def filed_aspect(self, page: int) -> float:
        if page not in self._aspects:
            with _PDFIUM:
                try:
                    width, height = self._pdf.get_page_size(page)
                    self._aspects[page] = width / height
                except (pypdfium2.PdfiumError, ZeroDivisionError):
                    self._aspects[page] = USUAL_ASPECT
        return self._aspects[page]

    def as_opened(self) -> BinaryIO:
        """The file's bytes."""
        return self._kept.open(0)

    def outline(self) -> list[tuple[str, int]]:
        with _PDFIUM, parsing(self.files[0], "a PDF"):
            entries = [("    " * entry.level + entry.get_title(), entry.get_dest()) for entry in self._pdf.get_toc()]
            pages = [(title, target.get_index()) for title, target in entries if target and not _names_a_scan(title)]
        return [(title, page) for title, page in pages if page is not None and 0 <= page < len(self)]

    def words_in(self, page: int, posture: Posture) -> list[Word]:
        words = []
        with _PDFIUM, suppress(pypdfium2.PdfiumError):
            self._note_use(page)
            with closing(self._pdf[page]) as source:
                words = words_on(source, posture.turns)
        self._kept.require_whole()
        return words

    def credits(self) -> Credits:
        with _PDFIUM, suppress(UnicodeError):
            return credits_of(self._pdf.get_metadata_value("Title"), self._pdf.get_metadata_value("Author"))
        return Credits()

    def _render_filed(self, page: int, height: int, for_reading: bool) -> Image.Image:
        with _PDFIUM, parsing(self.files[0], "a PDF"):
            self._note_use(page)
            with closing(self._pdf[page]) as source:
                pictures = _pictures_on(source)
                self._require_small(pictures, page)
                scale = (height - ROUNDING) / source.get_height()
                grey = for_reading and _is_bilevel_scan(source)
                with closing(source.render(scale, grayscale=grey, draw_annots=not for_reading, **RGBX)) as bitmap:  # pyright: ignore[reportArgumentType]
                    image = bitmap.to_pil().convert("L" if grey else "RGB")
                if pictures and _is_flat(image):
                    _require_decodable(pictures)
                return image

    def _require_small(self, pictures: list[PdfImage], page: int) -> None:
        if any(math.prod(picture.get_px_size()) > MOST_PIXELS for picture in pictures):
            raise LeafturnError(f"{self.name}: page {page + 1} has over {MOST_PIXELS:,} pixels. Scan it less finely.")

    def _open(self) -> None:
        file = self._kept.open(0)
        # From memory PDFium reads by itself, and need not wait for Python's lock.
        self._pdf = pypdfium2.PdfDocument(file.getvalue() if isinstance(file, io.BytesIO) else file, self.password)
        self._shown: set[int] = set()
        self._close = weakref.finalize(self, _close, self._pdf)
        _OPEN.add(self)

    def _note_use(self, page: int) -> None:
        """Open the file again, once PDFium holds too many pages."""
        if len(self._shown) * self._kept.size / len(self) > KEPT_BYTES:
            close_old = self._close
            self._open()
            close_old()
        self._shown.add(page)


def _pictures_on(page: pypdfium2.PdfPage) -> list[PdfImage]:
    """An engraved page has thousands of objects and seldom a picture, and `get_objects` is slow to wrap each."""
    kinds = {FPDFPageObj_GetType(FPDFPage_GetObject(page.raw, index)) for index in range(FPDFPage_CountObjects(page))}
    if kinds.isdisjoint([FPDF_PAGEOBJ_IMAGE, FPDF_PAGEOBJ_FORM]):
        return []
    return [found for found in page.get_objects([FPDF_PAGEOBJ_IMAGE]) if isinstance(found, PdfImage)]


def _is_bilevel_scan(page: pypdfium2.PdfPage) -> bool:
    """Most scans are, and they are rendered a quarter faster in grey."""
    drawn = page.get_objects([FPDF_PAGEOBJ_IMAGE, FPDF_PAGEOBJ_PATH])
    kinds = (isinstance(found, PdfImage) and not BILEVEL.isdisjoint(found.get_filters()) for found in drawn)
    return next(kinds, False) and all(kinds)


def _is_flat(image: Image.Image) -> bool:
    return image.getcolors(1) is not None


def _require_decodable(pictures: list[PdfImage]) -> None:
    """PDFium leaves out a scan that it cannot decode, and the page then passes for a blank one."""
    for picture in pictures:
        picture.get_bitmap()


def _require_end(file: BinaryIO) -> None:
    """PDFium would mend a download that was cut off, and show its lost pages as blank."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - TAIL_BYTES, 0))
    _, marker, rest = file.read().rpartition(b"startxref")
    if not marker or b" obj" in rest:
        raise ValueError("the file has no end")


def _names_a_scan(title: str) -> bool:
    """Programs that bind pictures into a PDF list the pictures' files as its outline."""
    return title.strip().lower().endswith(tuple(PICTURES))
