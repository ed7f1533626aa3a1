"""Where each piece or movement begins, and what it is called."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from .....models.sheet import CONFIDENT, Record, Table, pieces_at
from .....models.words import Word
from ..directions import VARIATION
from ..headings import Heading, read_heading, words_above
from .bars import Mark
from .jumps import LONGEST_ENDING, SEEN
from .printed import PrintedBar

DIVIDING = 0.3  # the confidence from which a heavy barline or a time signature is a sign of a new piece
LEAST_SIGNS = 2
SIGN = 0.3  # the confidence that each sign adds
MOSTLY_HEADED = 0.75  # of a book's breaks: then those with no heading are only changes of time
LEAST_HEADED = 3

# In staff spaces.
HEADING_ROOM = 12  # above a line, in which a heading that is not text is taken to stand
BOX_MARGIN = 1.5
BOX_BEFORE = 3  # the brace
VARIATION_REACH = 12  # from a barline to the name of the variation that begins there


class Start(NamedTuple):
    row: int  # of its first bar
    confidence: float
    heading: Heading | None


def read_pieces(bars: Sequence[PrintedBar], printed: dict[PrintedBar, int], count: int) -> tuple[list[int], Table]:
    """The row of each piece's first bar, and the PIECE table of a score with `count` columns."""
    running = _running_heads(bars)
    starts = _starts(bars, printed, running)
    # A piece needs notes, so one of rests alone goes with the next.
    columns = [bars[start.row].column for start in starts]
    starts = [start for start, column, end in zip(starts, columns, [*columns[1:], count]) if column < end]
    if len(starts) > 1:
        starts[0] = _under_title(bars, starts[0], starts[1].heading, running)

    pieces = pieces_at([bars[start.row].column for start in starts], [start.confidence for start in starts])
    for piece, start in zip(pieces, starts):
        piece["title"] = start.heading.text if start.heading else ""
        _frame(piece, bars, start)
    return [0, *(start.row for start in starts[1:])], pieces


def _running_heads(bars: Sequence[PrintedBar]) -> list[Word]:
    """The words at the top of leaves on which a piece only goes on."""
    words = []
    for before, bar in pairwise(bars):
        if bar.system.leaf is not before.system.leaf and not _signs(bar):
            words += words_above(bar.system, None)
    return words


def _starts(bars: Sequence[PrintedBar], printed: dict[PrintedBar, int], running: Sequence[Word]) -> list[Start]:
    starts = []
    for row, bar in enumerate(bars):
        signs = _signs(bar)
        heading = _heading(bars, row, running) if signs or _must_start(bars, row) or bar.stated else None
        if _must_start(bars, row) or (heading and _heading_divides(bar, heading, printed)):
            starts.append(Start(row, 1.0, heading))
        elif signs >= LEAST_SIGNS and not bar.stated and (_is_final(bar) or not _goes_on(bars, row, printed)):
            starts.append(Start(row, min(SIGN * (signs + _is_final(bar)), 1.0), None))
    headed = sum(start.heading is not None for start in starts)
    if headed < max(MOSTLY_HEADED * len(starts), LEAST_HEADED):
        return starts
    return [start for start in starts if start.heading or _must_start(bars, start.row) or _is_final(bars[start.row])]


def _must_start(bars: Sequence[PrintedBar], row: int) -> bool:
    """The first bar does, and so does that of each player of a duet."""
    return not row or bars[row].system.player != bars[row - 1].system.player


def _signs(bar: PrintedBar) -> int:
    """Of a new piece: the last one is closed, and this one has a time signature or is indented."""
    return sum(bar.marks[mark] > DIVIDING for mark in (Mark.HEAVY, Mark.OPENING_METER, Mark.INDENT))


def _is_final(bar: PrintedBar) -> bool:
    """Whether a final barline comes before it."""
    return bar.marks[Mark.HEAVY] > DIVIDING and max(bar.marks[Mark.REPEAT_END], bar.marks[Mark.REPEAT_START]) < SEEN


def _goes_on(bars: Sequence[PrintedBar], row: int, printed: dict[PrintedBar, int]) -> bool:
    """Whether a bar's number or its second ending shows that it belongs to the bars before it."""
    bar = bars[row]
    after_first = any(other.marks[Mark.FIRST_ENDING] > CONFIDENT for other in bars[max(row - LONGEST_ENDING, 0) : row])
    return printed.get(bar, 1) > 1 or (after_first and bar.marks[Mark.SECOND_ENDING] > CONFIDENT)


def _heading(bars: Sequence[PrintedBar], row: int, running: Sequence[Word]) -> Heading | None:
    bar = bars[row]
    system = bar.system
    if bar.stated:
        return None if bar.stated.heading is None else Heading(bar.stated.heading, is_large=True, words=[])
    if bar.opens_line:
        above = words_above(system, bars[row - 1].system if row else None)
        if heading := read_heading(system, above, running):
            return heading
    for word in system.words:
        box = system.in_spaces(word)
        after = (word.left - bar.left) * system.aspect / system.space
        is_beside = abs(after) < VARIATION_REACH and -HEADING_ROOM / 2 < box.bottom < system.height
        if is_beside and VARIATION.match(word.text):
            return Heading(word.text, is_large=True, words=[word])
    return None


def _under_title(bars: Sequence[PrintedBar], first: Start, second: Heading | None, running: Sequence[Word]) -> Start:
    """Below the title of the whole book, its first piece may have a heading in the style of the second's."""
    if not second or not second.words:
        return first
    system = bars[first.row].system
    own = read_heading(system, words_above(system, None), running, like=second.words[0])
    return first._replace(heading=own or first.heading)


def _heading_divides(bar: PrintedBar, heading: Heading, printed: dict[PrintedBar, int]) -> bool:
    """Smaller words, such as Chorus, may only name a part of the same piece."""
    if heading.is_large:
        return True
    return _is_final(bar) or (_signs(bar) >= LEAST_SIGNS and printed.get(bar, 1) <= 1)


def _frame(piece: Record, bars: Sequence[PrintedBar], start: Start) -> None:
    """Set the box that shows a piece's heading and its first line."""
    bar = bars[start.row]
    system = bar.system
    strip = system.strip
    before = bars[start.row - 1].system
    ceiling = before.strip["below"] if start.row and before is not system and before.leaf is system.leaf else 0
    top = max(strip["top"] - HEADING_ROOM * system.space, ceiling) if bar.opens_line else strip["above"]
    if start.heading and start.heading.words:
        top = min(word.top for word in start.heading.words) - BOX_MARGIN * system.space
    piece["page"] = system.page
    piece["left"] = max(bar.left - BOX_BEFORE * system.space / system.aspect, 0)
    piece["right"] = min(strip["right"] + BOX_MARGIN * system.space / system.aspect, 1)
    piece["top"] = max(min(top, strip["above"]), 0)
    piece["bottom"] = strip["below"]
