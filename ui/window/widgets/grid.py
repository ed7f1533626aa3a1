"""Cells of one size, row by row. All is in pixels."""

from typing import NamedTuple

from pygame import Rect


class Grid(NamedTuple):
    across: int
    width: int  # of a cell
    height: int
    gap: int

    @classmethod
    def filling(cls, room: int, least_width: int, gap: int, shape: float, caption: int) -> "Grid":
        """Each cell holds a picture that is `shape` times as high as it is wide, and a caption."""
        across = max((room + gap) // (least_width + gap), 1)
        width = (room + gap) // across - gap
        return cls(across, width, round(shape * width) + caption, gap)

    def cell(self, index: int) -> Rect:
        row, column = divmod(index, self.across)
        top = self.gap // 2 + row * (self.height + self.gap)
        return Rect(column * (self.width + self.gap), top, self.width, self.height)

    def height_of(self, cells: int) -> int:
        return self.cell(cells - 1).bottom + self.gap // 2
