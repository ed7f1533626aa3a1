"""Pictures of pages, written as one PDF."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from PIL import Image

from ...models.errors import printable
from ..files.writing import replacing

PAGE_INCHES = 11.7
JPEG_QUALITY = 85
PRODUCER = "leafturn"
HEADER_WITHIN = 1024  # bytes
AT_ONCE = 20  # pages in memory; Pillow reads the whole file again each time it adds to it


def write_pdf(path: Path, pages: Iterable[Image.Image]) -> None:
    """The pages must all be equally high."""
    pages = iter(pages)
    with replacing(path) as partial:
        partial.touch()
        for number, first in enumerate(pages):
            options = {"resolution": first.height / PAGE_INCHES, "quality": JPEG_QUALITY, "title": printable(path.stem)}
            options["producer"] = PRODUCER
            more = list(islice(pages, AT_ONCE - 1))
            first.save(partial, "PDF", append=number > 0, save_all=True, append_images=more, **options)
            more.clear()


def is_foreign_pdf(path: Path) -> bool:
    """Whether a file is a PDF that was written neither by `write_pdf` nor as a plot, and so may be a score."""
    import pikepdf  # slow to load

    try:
        with path.open("rb") as file:
            if b"%PDF" not in file.read(HEADER_WITHIN):
                return False
            with pikepdf.open(file) as pdf:
                return not str(pdf.docinfo.get("/Producer", "")).startswith((PRODUCER, "Matplotlib"))
    except (OSError, pikepdf.PdfError, pikepdf.PasswordError):
        return True
