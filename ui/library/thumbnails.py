"""Small pictures of scores' first pages, kept in the cache."""

from collections.abc import Sequence
from contextlib import suppress

from PIL import Image

from ...models.errors import LeafturnError
from ...offline.files.writing import replacing
from ...offline.scores.cache import cache_folder
from ...offline.scores.opening import open_document

THUMBNAIL_HEIGHT = 700  # pixels


def thumbnail(key: str, paths: Sequence[str]) -> Image.Image:
    """Raises LeafturnError for a score that cannot be opened, as a locked one cannot."""
    path = cache_folder() / "thumbnails" / f"{key}.png"
    with suppress(Exception), Image.open(path, formats=["PNG"]) as cached:  # damage raises many types
        return cached.convert("RGB")
    image = open_document(paths).render(0, THUMBNAIL_HEIGHT)
    with suppress(LeafturnError, OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            image.save(partial)
    return image
