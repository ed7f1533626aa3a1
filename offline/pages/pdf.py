"""PDF files, through pypdfium2."""

import atexit
import threading
import weakref
from contextlib import closing
from pathlib import Path

import pypdfium2
from PIL import Image
from pypdfium2.raw import FPDF_ERR_PASSWORD

from ..errors import PasswordNeededError, parsing
from .document import Document

_PDFIUM = threading.RLock()  # it is not thread-safe, even across documents


def _close(pdf: pypdfium2.PdfDocument) -> None:
    with _PDFIUM:
        pdf.close()


class Pdf(Document):
    def __init__(self, path: Path, password: str | None) -> None:
        super().__init__(str(path), [path])
        self.locked = bool(password)
        with _PDFIUM, parsing(path, "a PDF"):
            try:
                self._pdf = pypdfium2.PdfDocument(path, password)
            except pypdfium2.PdfiumError as error:
                if error.err_code != FPDF_ERR_PASSWORD:
                    raise
                cause = "that password is wrong" if password else "it needs a password"
                raise PasswordNeededError(
                    f"{path} is locked: {cause}. Open it from a terminal or in the window, and type the password."
                ) from error
            atexit.register(weakref.finalize(self, _close, self._pdf))  # before pdfium's own, which complains
            sizes = [self._pdf.get_page_size(page) for page in range(len(self._pdf))]
            self._aspects = [width / height for width, height in sizes]

    def __len__(self) -> int:
        return len(self._aspects)

    def aspect(self, page: int) -> float:
        return self._aspects[page]

    def outline(self) -> list[tuple[str, int]]:
        with _PDFIUM, parsing(self.files[0], "a PDF"):
            entries = [("    " * entry.level + entry.get_title(), entry.get_dest()) for entry in self._pdf.get_toc()]
            pages = [(title, target.get_index()) for title, target in entries if target]
        return [(title, page) for title, page in pages if page is not None and 0 <= page < len(self)]

    def render(self, page: int, height: int, *, for_reading: bool = False) -> Image.Image:
        with _PDFIUM, parsing(self.files[0], "a PDF"), closing(self._pdf[page]) as source:
            scale = (height - 0.01) / source.get_height()  # sizes are rounded up
            bitmap = source.render(scale, grayscale=for_reading, draw_annots=not for_reading)  # pyright: ignore[reportArgumentType]
            with closing(bitmap):
                return bitmap.to_pil().convert("L" if for_reading else "RGB")
