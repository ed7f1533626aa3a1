"""Which scores a take has in it, and when."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from ...follower.position import Follower
from ...follower.search.grip import SLIPPING_NOTES, Grip
from ...follower.search.index import Index
from ...follower.search.search import LibrarySearch
from ...models.performance import PLAYED, Note, Performance
from ...models.sheet import Sheet
from ..scores.cache import content_key
from ..scores.opening import checked_files
from ..scores.reading import cached_sheet, read_sheet
from .indexing import index_of

LONGEST_BREAK = 20.0  # seconds within one passage
LEAST_NOTES = 8  # that make a page count as played
KEPT_SHEETS = 8


class Passage(NamedTuple):
    """A stretch of a performance that is of one score.

    Attributes:
        score: Its path.
        start: The time of the first note, in seconds on the performance's clock.
        end: That of the last.
        pages: Those that were played from, in order and counted from 0.
    """

    score: Path
    start: float
    end: float
    pages: tuple[int, ...]


class Placed(NamedTuple):
    """A note that fits a page."""

    key: str
    time: float
    page: int


def find(scores: Iterable[str | PathLike[str]], performance: Performance) -> list[Passage]:
    """Name the scores and pages that a performance has in it. Scales, and music that is in none of them, are left out.

    Args:
        scores: A path for each, as `read_sheet` takes it. Of two editions, the earlier here is named.
        performance: From `read_performance`. It may go from one score to another, and begin anywhere in each.

    Returns:
        The passages, in the order in which they were played.

    Raises:
        LeafturnError: One of the scores cannot be read.
    """
    paths: dict[str, Path] = {}
    for score in [scores] if isinstance(scores, str | PathLike) else scores:
        read_sheet(score)  # into the cache, where the index is made from
        paths.setdefault(content_key(checked_files(score)), Path(score))
    return passages_among(paths, performance)


def passages_among(paths: Mapping[str, Path], performance: Performance) -> list[Passage]:
    """Among scores that have been read. `paths` are by their content keys, in order of preference."""
    return passages_in(performance, index_of(paths), paths, lambda key: cached_sheet(key) or read_sheet(paths[key]))


def passages_in(
    performance: Performance, index: Index, paths: Mapping[str, Path], read: Callable[[str], Sheet]
) -> list[Passage]:
    """`read` gives the Sheet for one of the index's keys."""
    runs: list[list[Placed]] = []
    for placed in _placed_notes(performance, index, list(paths), lru_cache(KEPT_SHEETS)(read)):
        if runs and runs[-1][-1].key == placed.key and placed.time - runs[-1][-1].time < LONGEST_BREAK:
            runs[-1].append(placed)
        else:
            runs.append([placed])
    return [Passage(paths[run[0].key], run[0].time, run[-1].time, pages) for run in runs if (pages := _pages_of(run))]


def _placed_notes(
    performance: Performance, index: Index, preferred: list[str], read: Callable[[str], Sheet]
) -> list[Placed]:
    """The search says which score, and that score's follower which page."""
    search: LibrarySearch | None = None
    unsearched: deque[Note] = deque(maxlen=SLIPPING_NOTES)  # another score may have begun among them
    placed: list[Placed] = []
    key = ""
    follower: Follower | None = None
    grip = Grip()
    for note in performance.notes:
        if follower:
            before = follower.position
            position = follower.hear(note)
            grip.update(note, position)
            if position.settled and position.evidence >= before.evidence and note.certainty >= PLAYED:
                placed.append(Placed(key, note.time, _page(read(key), follower)))
        unsearched.append(note)
        if grip.firm:
            search = None
            continue

        search = search or LibrarySearch(index, preferred)
        *_, match = (search.hear(one, key) for one in unsearched)
        unsearched.clear()
        if match is None and not grip.holds and (attempt := search.other_shifts(key)):
            match = attempt()
        if match is None or (match.key == key and grip.holds):
            continue
        if found := match.follower(read(match.key)):
            key = match.key
            follower = found
            grip = Grip()
            search = None
            while placed and placed[-1].time >= match.notes[0].time:
                placed.pop()
            placed += [Placed(key, one.time, _page(read(key), found)) for one in match.notes if one.certainty >= PLAYED]
    return placed


def _page(sheet: Sheet, follower: Follower) -> int:
    return int(sheet.point(follower.position.column)["page"])


def _pages_of(run: list[Placed]) -> tuple[int, ...]:
    return tuple(sorted(page for page, notes in Counter(one.page for one in run).items() if notes >= LEAST_NOTES))
