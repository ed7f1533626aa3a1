"""Covers: small pictures of scores' first pages, kept in the cache."""

from contextlib import suppress
from pathlib import Path

from PIL import Image

from ...models.errors import LeafturnError
from ...offline.files.writing import replacing
from ...offline.scores.cache import cache_folder
from ...offline.scores.pages.document import Document

THUMBNAIL_HEIGHT = 700  # pixels
QUALITY = 85


def cover_path(key: str) -> Path:
    return cache_folder() / "thumbnails" / f"{key}.jpg"


def cover(key: str) -> Image.Image | None:
    """None until it has been made."""
    with suppress(Exception), Image.open(cover_path(key), formats=["JPEG"]) as cached:  # damage raises many types
        return cached.convert("RGB")
    return None


def make_cover(document: Document) -> Image.Image:
    image = document.render(0, THUMBNAIL_HEIGHT)
    path = cover_path(document.content_key)
    with suppress(LeafturnError, OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            image.save(partial, quality=QUALITY)
    return image
