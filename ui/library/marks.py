"""The user's marks, applied to a Sheet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...models.sheet import JUMP, JumpKind, Sheet
from .store import Mark, Place

SAME_JUMP = 2  # columns by which a later reading may have moved a jump's ends


def place_of(sheet: Sheet, column: int) -> Place:
    point = sheet.point(column)
    return int(point["page"]), point["x"], point["y"]


def columns_of(sheet: Sheet, mark: Mark) -> list[int]:
    """Empty if one of its places is on a page with no music."""
    columns = [sheet.column_near(*place) for place in mark.places]
    return [] if None in columns else [column for column in columns if column is not None]


def with_marks(sheet: Sheet, marks: Sequence[Mark]) -> tuple[Sheet, range | None]:
    """The sheet with the user's jumps, and the columns that following is held to."""
    jumps, added, within = sheet.jumps, [], None
    for mark in marks:
        match mark.kind, columns_of(sheet, mark):
            case "no jump", [source, target]:
                jumps = jumps[np.maximum(abs(jumps["source"] - source), abs(jumps["target"] - target)) > SAME_JUMP]
            case "jump", [source, target]:
                added.append((source, target, JumpKind.REPEAT if target <= source else JumpKind.ENDING, 1.0))
            case "loop", [first, last]:
                added.append((last, first, JumpKind.LOOP, 1.0))
                within = range(first, last + 1)
            case "hold", [column] if within is None:
                within = sheet.piece_columns(int(sheet.point(column)["piece"]))
    return replace(sheet, jumps=np.sort(np.concatenate([jumps, np.array(added, JUMP)]), order="source")), within
