"""What each tool does with a gesture."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain

import numpy as np

from ....follower.layout.spreading import PageSize
from ....models.errors import LeafturnError, printable
from ....offline.pencil.marks import LETTERS, PencilMark, Tool, packed
from ....offline.scores.opening import MOST_PAGES
from ...library.pencil import Change
from .commands import MOST_POINTS, Write
from .ink import Ink, Layer
from .paper import Paper, pixels_of, shape_on

MOST_MARKS = 3000  # on a page
FAR = 10**6  # pixels, beyond any screen
LEAST_SPACE = 1e-4  # of a page
LEAST_STEP = 0.2  # staff spaces between a stroke's points, as are the next three
SAME_WORD = 3.0  # from the last stroke, within which a stroke goes with the same line
DRAG = 0.8  # by which a pen may slip and still tap
BESIDE_LETTERS = 0.25  # where a tap still means them
LEAST_PIXELS = 2.0  # between a stroke's points, since a mouse moves in whole ones


def is_sound(write: Write) -> bool:
    """It may have come from another device."""
    paper = write.paper
    sizes = (paper.width, paper.size.height, paper.size.spread, paper.space, paper.shown.width, paper.shown.height)
    numbers = chain(sizes, paper.shown, *paper.size.slices, *write.points)
    return (
        write.nib.exists
        and 0 < len(write.points) <= MOST_POINTS
        and all(abs(number) < FAR for number in numbers)
        and min(sizes) > 0
        and LEAST_SPACE < paper.space / paper.size.height < 1
        and paper.page in range(MOST_PAGES)
        and paper.turns in range(4)
    )


def change_by(write: Write, marks: Sequence[PencilMark]) -> Change | None:
    """`marks` are those on its page. None if a text must be asked for first."""
    paper = write.paper
    pixels = paper.within(np.array(write.points, float))
    if write.nib.tool == Tool.ERASER:
        return Change(paper.key, removed=_touched(marks, paper, pixels, write.nib.spaces * paper.space / 2))
    if write.nib.tool in LETTERS:
        change = _lettering(write, pixels, letters_under(write, marks))
    else:
        pixels = _thinned(pixels, max(LEAST_STEP * paper.space, LEAST_PIXELS))
        change = Change(paper.key, [_mark(write, pixels, _lines_of_stroke(paper, pixels, marks))])
    if change and len(marks) + len(change.added) - len(change.removed) > max(MOST_MARKS, len(marks)):
        raise LeafturnError(f"A page can have {MOST_MARKS:,} pencil marks. Erase some first.")
    return change


def preview(layer: Layer, write: Write, *, night: bool) -> Ink | None:
    """What a gesture would leave if it ended now."""
    with suppress(LeafturnError):
        if write.nib.tool != Tool.ERASER and (change := change_by(write, layer.ink.marks if layer.ink else ())):
            return Ink(tuple(change.added), write.paper.width, write.paper.size, night, lasting=False)
    return None


def letters_under(write: Write, marks: Sequence[PencilMark]) -> PencilMark | None:
    """The uppermost mark of the same tool where the pen went down."""
    own = [mark for mark in marks if mark.tool == write.nib.tool]
    touched = _touched(own, write.paper, np.array(write.points[:1]), BESIDE_LETTERS * write.paper.space)
    return touched[-1] if touched else None


def _lettering(write: Write, pixels: np.ndarray, old: PencilMark | None) -> Change | None:
    """Letters that are there already are moved by a drag, and changed by a tap."""
    paper = write.paper
    drag = pixels[-1] - pixels[0]
    if old and np.hypot(*drag) > DRAG * paper.space:
        place = paper.within(pixels_of(old, paper.width, paper.size) + drag)
        moved = _mark(write, place, paper.lines_at(place), old.text)._replace(colour=old.colour, size=old.size)
        return Change(paper.key, [moved], [old])
    text = str(write.nib.finger) if write.nib.tool == Tool.FINGERING else write.text
    if text is None:
        return None
    text = printable(" ".join(text.split()))
    new = _mark(write, pixels[-1:], paper.lines_at(pixels[-1:]), text)
    if old:
        new = new._replace(points=old.points, lines=old.lines)
    return Change(paper.key, [new] if text else [], [old] if old else [])


def _mark(write: Write, pixels: np.ndarray, lines: tuple[float, float], text: str = "") -> PencilMark:
    paper = write.paper
    return PencilMark(
        id=write.id,
        made=time.time(),
        tool=write.nib.tool,
        colour=write.nib.ink,
        size=write.nib.spaces * paper.space / paper.size.height,
        page=paper.page,
        points=packed(paper.places(pixels, lines)),
        lines=lines,
        text=text,
        turns=paper.turns,
    )


def _thinned(pixels: np.ndarray, step: float) -> np.ndarray:
    kept = pixels[:1].tolist()
    for pixel in pixels.tolist():
        if math.dist(pixel, kept[-1]) >= step:
            kept.append(pixel)
    if len(kept) > 1:
        kept[-1] = pixels[-1]
    return np.array(kept)


def _lines_of_stroke(paper: Paper, pixels: np.ndarray, marks: Sequence[PencilMark]) -> tuple[float, float]:
    """A word that is written midway between two lines must not be torn when they are moved apart."""
    upper, lower = paper.lines_at(pixels)
    last = marks[-1] if marks else None
    if upper == lower and last and last.tool == Tool.PEN and last.lines[0] == last.lines[1]:
        before = pixels_of(last, paper.width, paper.size)
        gap = np.maximum(pixels.min(0) - before.max(0), before.min(0) - pixels.max(0))
        level = abs(pixels[:, 1].mean() - before[:, 1].mean())
        drift = abs(upper - last.lines[0]) * paper.size.height  # or a column of words would all go with the first
        if max(*gap, level, drift) < SAME_WORD * paper.space:
            return last.lines
    return upper, lower


def _touched(marks: Sequence[PencilMark], paper: Paper, path: np.ndarray, reach: float) -> list[PencilMark]:
    """Those that come within `reach` of a path: a stroke with its ink, and letters with the box round them."""
    if not marks:
        return []
    path = _filled(path, max(reach, 1))
    boxes = np.array([_box(mark, paper.width, paper.size) for mark in marks])
    near = ((boxes[:, :2] <= path.max(0) + reach) & (boxes[:, 2:] >= path.min(0) - reach)).all(1)
    touched = []
    for row in np.flatnonzero(near).tolist():
        mark = marks[row]
        inside = path[((path >= boxes[row, :2] - reach) & (path <= boxes[row, 2:] + reach)).all(1)]
        if len(inside) and (mark.tool in LETTERS or _meets(mark, paper, inside, reach)):
            touched.append(mark)
    return touched


def _meets(stroke: PencilMark, paper: Paper, path: np.ndarray, reach: float) -> bool:
    reach += stroke.size * paper.size.height / 2
    ink = _filled(pixels_of(stroke, paper.width, paper.size), max(reach / 2, 1))
    ink = ink[((ink >= path.min(0) - reach) & (ink <= path.max(0) + reach)).all(1)]
    return any((np.hypot(*(ink - pixel).T) <= reach).any() for pixel in path)


@lru_cache(2 * MOST_MARKS)
def _box(mark: PencilMark, width: int, size: PageSize) -> tuple[float, ...]:
    if mark.tool in LETTERS:
        least, greatest = shape_on(mark, width, size).bounds()
    else:
        pixels = pixels_of(mark, width, size)
        half = mark.size * size.height / 2
        least, greatest = pixels.min(0) - half, pixels.max(0) + half
    return (*least.tolist(), *greatest.tolist())


def _filled(path: np.ndarray, step: float) -> np.ndarray:
    """With points at even steps, since a quick hand leaves long gaps."""
    along = np.append(0, np.hypot(*np.diff(path, axis=0).T).cumsum())
    stops = np.linspace(0, along[-1], min(int(along[-1] / step) + 2, 4 * MOST_POINTS))
    return np.stack([np.interp(stops, along, path[:, 0]), np.interp(stops, along, path[:, 1])], 1)
