"""Reading scores into a Sheet, and aligning whole performances to it."""

from ..models.errors import LeafturnError
from ..models.performance import Note, Performance
from ..models.sheet import Sheet
from .alignment.align import Alignment, WrongPieceError, align
from .performances.reading import read_performance
from .scores.opening import open_document
from .scores.reading import read_sheet

__all__ = [
    "Alignment",
    "LeafturnError",
    "Note",
    "Performance",
    "Sheet",
    "WrongPieceError",
    "align",
    "open_document",
    "read_performance",
    "read_sheet",
]
