"""Reading scores into a Sheet, and aligning whole performances to it."""

from typing import TYPE_CHECKING

import lazy_loader

from ..models.errors import LeafturnError
from ..models.performance import Note, Performance
from ..models.sheet import Sheet
from .scores.opening import open_document
from .scores.reading import read_sheet

if TYPE_CHECKING:
    from .alignment.align import Alignment, WrongPieceError, align
    from .performances.reading import read_performance

# These are slow to load, and whoever only opens a score has no use for them.
__getattr__, _, _ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "alignment.align": ["Alignment", "WrongPieceError", "align"],
        "performances.reading": ["read_performance"],
    },
)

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
