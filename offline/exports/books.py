"""Pictures of pages, written as one PDF."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from PIL import Image

from ...models.errors import printable
from .receipts import writing_output

PAGE_INCHES = 11.7
JPEG_QUALITY = 85
PRODUCER = "leafturn"
AT_ONCE = 20  # pages in memory; Pillow reads the whole file again each time it adds to it


def write_pdf(path: Path, pages: Iterable[Image.Image]) -> None:
    """The pages must all be equally high."""
    pages = iter(pages)
    with writing_output(path) as partial:
        partial.touch()
        for number, first in enumerate(pages):
            options = {"resolution": first.height / PAGE_INCHES, "quality": JPEG_QUALITY, "title": printable(path.stem)}
            options["producer"] = PRODUCER
            more = list(islice(pages, AT_ONCE - 1))
            first.save(partial, "PDF", append=number > 0, save_all=True, append_images=more, **options)
            more.clear()
