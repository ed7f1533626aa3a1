"""Picking the two bars of a loop or a jump."""

from dataclasses import dataclass, field

from ....models.sheet import Sheet
from ...library.marks import MarkKind, Place, place_of
from .bars import first_column, last_column

QUESTIONS = {
    MarkKind.LOOP: ("Click the loop's first bar", "Click the loop's last bar"),
    MarkKind.JUMP: ("Click the last bar before the jump", "Click the bar it leads to"),
}


@dataclass
class Picking:
    """It has a cursor of its own, so that looking for a bar does not cost the follower its position."""

    kind: MarkKind
    cursor: int  # a column
    picked: list[int] = field(default_factory=list)  # a column of each bar
    wandered: bool = False  # the screens may have left the line being played

    @property
    def question(self) -> str:
        return f"{QUESTIONS[self.kind][len(self.picked)]}, or use [ ] and Enter"

    @property
    def done(self) -> bool:
        return len(self.picked) == len(QUESTIONS[self.kind])

    def places(self, sheet: Sheet) -> list[Place]:
        """Those of the mark, once it is done."""
        if self.kind == MarkKind.LOOP:
            columns = (first_column(sheet, min(self.picked)), last_column(sheet, max(self.picked)))
        else:
            source, target = self.picked
            columns = (last_column(sheet, source), first_column(sheet, target))
        return [place_of(sheet, column) for column in columns]
