"""What every kind of score file offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image, ImageOps

from ....models.sheet import Sheet
from ....models.words import Word
from .credits import Credits
from .kept import KeptFiles

if TYPE_CHECKING:
    from ...omr.leaf import Leaf

MOST_PIXELS = 250_000_000  # in one picture: above a 200-megapixel phone, and an A4 scan at 1200 dots an inch


class Posture(NamedTuple):
    """How a page lies in its file."""

    turns: int = 0  # quarter turns anticlockwise that put it upright
    negative: bool = False  # light on dark

    @property
    def sideways(self) -> bool:
        return self.turns % 2 == 1

    def aspect(self, filed_aspect: float) -> float:
        return 1 / filed_aspect if self.sideways else filed_aspect

    def applied(self, image: Image.Image) -> Image.Image:
        """The file's picture, upright and dark on light."""
        turned = image.rotate(90 * self.turns, expand=True) if self.turns else image
        return ImageOps.invert(turned) if self.negative else turned


AS_FILED = Posture()


class Document(ABC):
    """Pages as a viewer shows them, with nothing cropped or straightened, and upright once they have been read.

    It stays as it was opened, whatever happens to its files. Thread-safe.
    """

    password: str | None = None  # held in memory only, for opening it again
    unused: Sequence[Path] = ()  # what its folder holds besides its pages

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

    def posture(self, page: int) -> Posture:
        """What is done to the file's page to put it right. It changes only while the score is first read."""
        return AS_FILED

    def put_right(self, sheet: Sheet) -> None:  # noqa: B027  (engraved pages are right already)
        """From now on, give each page as it was read for this Sheet."""

    def page_name(self, page: int) -> str:
        """For a message, after the word "page"."""
        return str(page + 1)

    def changed(self) -> bool:
        """Whether its files have been saved again, moved or removed since it was opened."""
        return self._kept.changed()

    def require_unchanged(self) -> None:
        """For whoever has read its files by their names."""
        self._kept.require_unchanged()

    def outline(self) -> list[tuple[str, int]]:
        """The file's own table of contents: titles and their pages."""
        return []

    def words(self, page: int) -> list[Word]:
        """The text that the file holds as text. A music font's signs are among it."""
        return []

    def credits(self) -> Credits:
        """The title and the composer that the file states."""
        return Credits()

    def known_leaves(self) -> "list[list[Leaf]]":
        """Each page's symbols, if the file states them and they need no detector."""
        return []

    def as_stated(self, sheet: Sheet) -> Sheet:
        """The Sheet that was made of `known_leaves`, with what the file states in place of what its pages suggest."""
        return sheet

    def size(self, page: int, height: int) -> tuple[int, int]:
        return max(round(height * self.aspect(page)), 1), height

    @cached_property
    def content_key(self) -> str:
        """The same for the same content, whatever the files are called."""
        return self._kept.content_key()

    @cached_property
    def _kept(self) -> KeptFiles:
        """Each kind of file uses this as it opens. A document that is made of other documents never does."""
        return KeptFiles(self.files)
