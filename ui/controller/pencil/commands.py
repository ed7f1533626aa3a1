"""What a screen can ask of the pencil."""

from ....offline.pencil.marks import Tool
from ..commands import Command
from .nibs import Nib
from .paper import Paper

MOST_POINTS = 1000  # in one Write. A screen sends a longer stroke in pieces
LONGEST_TEXT = 200  # letters


class PencilCommand(Command):
    pass


class TakePencil(PencilCommand):
    """Take it out on this screen. What is None stays as that tool was last used."""

    tool: Tool | None = None
    colour: int | None = None
    grade: int | None = None
    finger: int | None = None


class PutPencilAway(PencilCommand):
    pass


class TogglePencil(PencilCommand):
    pass


class HoldStill(PencilCommand):
    """A pen or a hand is at this screen, which does not turn for a few seconds. It is sent again while that lasts."""


class Write(PencilCommand):
    """All that the pen did between going down and up. It counts once, however often it is sent."""

    id: str
    paper: Paper
    nib: Nib
    points: tuple[tuple[float, float], ...]  # pixels from the top left of the paper's picture
    joins: bool = False  # it is a further piece of this screen's last, and is undone with that
    text: str | None = None  # which the text tool asks for


class RefuseWrite(PencilCommand):
    """Stands for one that could not be understood."""

    id: str


class Undo(PencilCommand):
    pass


class Redo(PencilCommand):
    pass


class ErasePage(PencilCommand):
    page: int


class ExportMarks(PencilCommand):
    """A copy of the open score with its marks, into the folder of documents."""


class DownloadMarks(PencilCommand):
    """Stands for that on a device, which fetches the copy itself."""
