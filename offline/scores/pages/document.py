"""What every kind of score file offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from ....models.words import Word
from ..cache import content_key
from .credits import Credits

if TYPE_CHECKING:
    from ...omr.leaf import Leaf

MOST_PIXELS = 250_000_000  # in one picture: above a 200-megapixel phone, and an A4 scan at 1200 dots an inch


class Document(ABC):
    """Pages as a viewer shows them: rotation applied, nothing cropped or straightened. Thread-safe."""

    password: str | None = None  # held in memory only, for opening it again

    def __init__(self, name: str, files: Sequence[Path]) -> None:
        self.name = name
        self.files = list(files)

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def aspect(self, page: int) -> float:
        """Width over height."""

    @abstractmethod
    def render(self, page: int, height: int, *, for_reading: bool = False) -> Image.Image:
        """The page `height` pixels high: RGB to be shown, or grey and without annotations to be read."""

    def outline(self) -> list[tuple[str, int]]:
        """The file's own table of contents: titles and their pages."""
        return []

    def words(self, page: int) -> list[Word]:
        """The text that the file holds as text. A music font's signs are among it."""
        return []

    def credits(self) -> Credits:
        """The title and the composer that the file states."""
        return Credits()

    def known_leaves(self) -> "list[list[Leaf]] | None":
        """Each page's symbols, if the file states them and they need no detector."""
        return None

    def size(self, page: int, height: int) -> tuple[int, int]:
        return max(round(height * self.aspect(page)), 1), height

    @cached_property
    def content_key(self) -> str:
        """The same for the same content, whatever the files are called."""
        return content_key(self.files)
