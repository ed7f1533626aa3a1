"""The user's marks, and what they do to a Sheet."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ...models.sheet import DIGITS, JUMP, JumpKind, Sheet
from ...offline.reviews.pitches.wrong_notes import corrected

SAME_JUMP = 2  # columns by which a later reading may have moved a jump's ends
SAME_HEAD = 0.45  # of its own size, by which a later reading may have moved a head. The next step is at a half
CERTAIN = 1.0  # the confidence of a jump that the user marked
LEFT_OUT = 0.05  # the confidence of a repeat that the player means to leave out, and may take after all


class Place(NamedTuple):
    """Fractions of a page, from its top left. They hold whatever a later reader makes of the page."""

    page: int
    x: float
    y: float


class MarkKind(StrEnum):
    BOOKMARK = "bookmark"  # at one place. Its detail is its name
    JUMP = "jump"  # from a source to a target
    NO_JUMP = "no jump"  # the source and target of a jump that was misread
    LOOP = "loop"  # its first and last columns
    HOLD = "hold"  # a place in the only piece to be followed
    BAR_NUMBER = "bar number"  # a place in a bar. Its detail is that bar's number
    PITCH = "pitch"  # on a notehead. Its detail is that head's pitch, whether or not it was read so


SINGLE_KINDS = (MarkKind.LOOP, MarkKind.HOLD)  # a score has at most one of each


class Mark(NamedTuple):
    id: int
    kind: str  # a MarkKind
    places: tuple[Place, ...]
    detail: str | int | None = None

    @property
    def name(self) -> str:
        return self.detail if isinstance(self.detail, str) else ""


def place_of(sheet: Sheet, column: int) -> Place:
    point = sheet.point(column)
    return Place(int(point["page"]), point["x"], point["y"])


def columns_of(sheet: Sheet, mark: Mark) -> list[int]:
    """Empty if one of its places is on a page with no music."""
    columns = [sheet.column_near(place.page, place.x, place.y) for place in mark.places]
    return [] if None in columns else [column for column in columns if column is not None]


def place_of_head(sheet: Sheet, head: int) -> Place:
    column, x, y = sheet.heads[["column", "x", "y"]][head].tolist()
    return Place(place_of(sheet, column).page, round(x, DIGITS), round(y, DIGITS))


def confirmed_heads(sheet: Sheet, marks: Sequence[Mark]) -> dict[int, Mark]:
    """The latest mark on each head whose pitch the user has given. One on which no head is read does nothing."""
    confirmed = {}
    for mark in marks:
        if mark.kind == MarkKind.PITCH and isinstance(mark.detail, int):
            page, x, y = mark.places[0]
            rows = np.flatnonzero(sheet.strips["page"][sheet.columns["strip"][sheet.heads["column"]]] == page)
            heads = sheet.heads[rows]
            distances = np.hypot((heads["x"] - x) / heads["width"], (heads["y"] - y) / heads["height"])
            if distances.min(initial=np.inf) < SAME_HEAD:
                confirmed[int(rows[distances.argmin()])] = mark
    return confirmed


def with_marks(sheet: Sheet, marks: Sequence[Mark]) -> tuple[Sheet, range | None]:
    """The sheet with the user's jumps, bar numbers and pitches, and the columns that following is held to.

    A loop wins over a piece.
    """
    kept = sheet.jumps
    added = []
    within = None
    loop = None
    numbers = {}
    for mark in marks:
        match mark.kind, columns_of(sheet, mark):
            case MarkKind.NO_JUMP, [source, target]:
                distance = np.maximum(abs(kept["source"] - source), abs(kept["target"] - target))
                kept = kept[distance > SAME_JUMP]
            case MarkKind.JUMP, [source, target]:
                added.append((source, target, JumpKind.REPEAT if target <= source else JumpKind.ENDING, CERTAIN))
            case MarkKind.LOOP, [first, last] if first <= last:  # its pages may have been put in another order
                added.append((last, first, JumpKind.LOOP, CERTAIN))
                loop = first
            case MarkKind.HOLD, [column]:
                within = sheet.piece_columns(int(sheet.point(column)["piece"]))
            case MarkKind.BAR_NUMBER, [column] if isinstance(mark.detail, int):
                numbers[int(sheet.columns["bar"][column])] = mark.detail
    if within is not None and loop is not None and loop not in within:
        within = None
    jumps = np.sort(np.concatenate([kept, np.array(added, JUMP)]), order="source")
    pitches = {head: int(mark.detail or 0) for head, mark in confirmed_heads(sheet, marks).items()}
    return replace(corrected(sheet, pitches).renumbered(numbers), jumps=jumps), within


def without_repeats(sheet: Sheet) -> Sheet:
    jumps = sheet.jumps.copy()
    jumps["confidence"][jumps["kind"] == JumpKind.REPEAT] *= LEFT_OUT
    return replace(sheet, jumps=jumps)
