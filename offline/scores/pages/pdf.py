"""PDF files, through pypdfium2."""

import atexit
import os
import threading
import weakref
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import pypdfium2
from PIL import Image
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_PAGEOBJ_IMAGE

from ....models.errors import LeafturnError, PasswordNeededError, parsing
from ....models.words import Word
from .credits import Credits, credits_of
from .document import MOST_PIXELS, Document
from .pdf_text import words_on

KEPT_BYTES = 20 * 10**6  # PDFium keeps every scan that it has shown, until the file is closed
TAIL_BYTES = 2**20  # in which the file's end is sought
ROUNDING = 0.01  # pixels taken off a height, because PDFium rounds sizes up
_PDFIUM = threading.RLock()  # it is not thread-safe, even across documents


def _close(pdf: pypdfium2.PdfDocument) -> None:
    with _PDFIUM:
        pdf.close()


class _Identity(NamedTuple):
    """What tells a file from a changed one."""

    inode: int
    size: int
    modified: int


def _identity(path: Path) -> _Identity:
    status = path.stat()
    return _Identity(status.st_ino, status.st_size, status.st_mtime_ns)


class Pdf(Document):
    def __init__(self, path: Path, password: str | None) -> None:
        super().__init__(str(path), [path])
        self.password = password
        self._path = path.resolve()
        self._identity = _identity(path)
        self._aspects: dict[int, float] = {}
        with _PDFIUM, parsing(path, "a PDF"):
            _require_end(path)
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

    def aspect(self, page: int) -> float:
        if page not in self._aspects:
            with _PDFIUM, parsing(self.files[0], "a PDF"):
                width, height = self._pdf.get_page_size(page)
                self._aspects[page] = width / height
        return self._aspects[page]

    def outline(self) -> list[tuple[str, int]]:
        with _PDFIUM, parsing(self.files[0], "a PDF"):
            entries = [("    " * entry.level + entry.get_title(), entry.get_dest()) for entry in self._pdf.get_toc()]
            pages = [(title, target.get_index()) for title, target in entries if target]
        return [(title, page) for title, page in pages if page is not None and 0 <= page < len(self)]

    def words(self, page: int) -> list[Word]:
        with _PDFIUM, suppress(pypdfium2.PdfiumError), closing(self._pdf[page]) as source:
            return words_on(source, turns=0)
        return []

    def credits(self) -> Credits:
        with _PDFIUM, suppress(UnicodeError):
            return credits_of(self._pdf.get_metadata_value("Title"), self._pdf.get_metadata_value("Author"))
        return Credits()

    def render(self, page: int, height: int, *, for_reading: bool = False) -> Image.Image:
        with _PDFIUM, parsing(self.files[0], "a PDF"):
            self._forget_pages()
            self._shown.add(page)
            with closing(self._pdf[page]) as source:
                self._require_small_pictures(source, page)
                scale = (height - ROUNDING) / source.get_height()
                bitmap = source.render(scale, grayscale=for_reading, draw_annots=not for_reading)  # pyright: ignore[reportArgumentType]
                with closing(bitmap):
                    return bitmap.to_pil().convert("L" if for_reading else "RGB")

    def _require_small_pictures(self, source: pypdfium2.PdfPage, page: int) -> None:
        for picture in source.get_objects([FPDF_PAGEOBJ_IMAGE]):
            across, down = picture.get_px_size()  # pyright: ignore[reportAttributeAccessIssue]
            if across * down > MOST_PIXELS:
                raise LeafturnError(
                    f"{self.name}: page {page + 1} has over {MOST_PIXELS:,} pixels. Scan it less finely."
                )

    def _open(self) -> None:
        self._pdf = pypdfium2.PdfDocument(self._path, self.password)
        self._shown: set[int] = set()
        self._close = weakref.finalize(self, _close, self._pdf)
        atexit.register(self._close)  # before PDFium's own, which complains

    def _forget_pages(self) -> None:
        """Open the file again, unless it has been moved or changed meanwhile."""
        shown_bytes = len(self._shown) * self._identity.size / len(self)
        if shown_bytes > KEPT_BYTES:
            with suppress(OSError):
                if _identity(self._path) == self._identity:
                    close_old = self._close
                    self._open()
                    close_old()


def _require_end(path: Path) -> None:
    """PDFium would mend a download that was cut off, and show its lost pages as blank."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - TAIL_BYTES, 0))
        _, marker, rest = file.read().rpartition(b"startxref")
    if not marker or b" obj" in rest:
        raise ValueError("the file has no end")
