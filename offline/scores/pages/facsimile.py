"""Pages that are pictures of print: they may lie any way up in their file, or be damaged, and need the detector."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ....models.errors import LeafturnError
from ....models.sheet import Sheet
from ....models.words import Word
from ..cache import ScoreCache
from .document import AS_FILED, Document, Posture
from .kept import FileChangedError

USUAL_ASPECT = 210 / 297  # for a page too damaged to have one
NOTICE_LINES = 40  # would fill the height of a page that cannot be shown


class DamagedPageError(LeafturnError):
    """One page cannot be rendered. The others may be whole."""


class Facsimile(Document):
    def __init__(self, name: str, files: Sequence[Path]) -> None:
        super().__init__(name, files)
        self._postures: dict[int, Posture] = {}

    @abstractmethod
    def filed_aspect(self, page: int) -> float:
        """Width over height, before the page is put right."""

    @abstractmethod
    def _render_filed(self, page: int, height: int, for_reading: bool) -> Image.Image: ...

    def render_filed(self, page: int, height: int, *, for_reading: bool = False) -> Image.Image:
        """The page before it is put right: RGB, or grey if it can have no colour. Raises DamagedPageError."""
        try:
            return self._render_filed(page, height, for_reading)
        except FileChangedError:
            raise
        except LeafturnError as error:
            raise DamagedPageError(str(error)) from error
        finally:
            self._kept.require_whole()

    def words_in(self, page: int, posture: Posture) -> list[Word]:
        """Those that are upright if the page lies so."""
        return []

    def words(self, page: int) -> list[Word]:
        return self.words_in(page, self.posture(page))

    def posture(self, page: int) -> Posture:
        return self._postures.get(page, AS_FILED)

    def aspect(self, page: int) -> float:
        return self.posture(page).aspect(self.filed_aspect(page))

    def render(self, page: int, height: int, *, for_reading: bool = False) -> Image.Image:
        posture = self.posture(page)
        size = max(round(height * posture.aspect(self.filed_aspect(page))), 1), height
        try:
            image = self.render_filed(page, size[0] if posture.sideways else height, for_reading=for_reading)
        except DamagedPageError:
            if for_reading:
                raise
            return _notice(f"Page {page + 1} cannot be shown.", size)
        image = posture.applied(image).convert("L" if for_reading else "RGB")
        return image if image.height == height else image.resize(size)  # a width is only right to a pixel

    def put_right(self, sheet: Sheet) -> None:
        leaves = sheet.leaves[["page", "turns", "negative"]].tolist()
        self._postures = {page: Posture(turns, negative) for page, turns, negative in leaves}

    def settle(self, postures: Sequence[Posture]) -> None:
        """Put each page right, here and whenever this score is opened.

        They are kept apart from the Sheet, which is slower to load and is outdated by every better rule.
        """
        self._postures = dict(enumerate(postures))
        self._memory().store("postures", {"rows": np.array(postures, int)})

    def recall_postures(self) -> None:
        if known := self._memory().load("postures"):
            rows = known["rows"].tolist()
            self._postures = {page: Posture(turns, bool(negative)) for page, (turns, negative) in enumerate(rows)}

    def _memory(self) -> ScoreCache:
        return ScoreCache("postures", self.content_key, "1")


def _notice(text: str, size: tuple[int, int]) -> Image.Image:
    width, height = size
    image = Image.new("RGB", size, "white")
    font = ImageFont.load_default(max(height / NOTICE_LINES, 1))
    ImageDraw.Draw(image).text((width / 2, height / 2), text, "black", font, "mm")
    return image
