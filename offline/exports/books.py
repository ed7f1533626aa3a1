"""Pictures of pages, written as one PDF."""

from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from ..errors import printable
from ..files import replacing

PAGE_INCHES = 11.7


def write_pdf(path: Path, pages: Iterable[Image.Image]) -> None:
    """One page is in memory at a time."""
    with replacing(path) as partial:
        for number, page in enumerate(pages):
            page.save(
                partial,
                "PDF",
                append=number > 0,
                resolution=page.height / PAGE_INCHES,
                quality=85,
                title=printable(path.stem),
            )
