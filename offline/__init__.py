"""Reading scores into a Sheet, and aligning whole performances to it."""

from .alignment.align import Alignment, WrongPieceError, align
from .errors import LeafturnError
from .pages.opening import open_document
from .performance import Note, Performance, read_performance
from .prepare import read_sheet
from .sheet import Sheet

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
