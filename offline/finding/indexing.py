"""The index of scores that have been read, through the cache."""

from collections.abc import Iterable

from ...follower.search.cells import VERSION, Cells, cells_of
from ...follower.search.index import Index
from ...models.detector.symbols import WEIGHTS
from ..scores.cache import ScoreCache
from ..scores.reading import cached_sheet
from ..scores.versions import sheet_version


def index_of(keys: Iterable[str], earlier: Index | None = None) -> Index:
    """Of the scores with these content keys, less those that are unread or locked. It is `earlier` if that has them."""
    earlier = earlier or Index({})
    scores = {key: cells for key in keys if (cells := earlier.scores.get(key) or _cached_cells(key))}
    return earlier if scores.keys() == earlier.scores.keys() else Index(scores)


def _cached_cells(key: str) -> Cells | None:
    cache = ScoreCache("search", key, f"{sheet_version(WEIGHTS)}-{VERSION}")
    if tables := cache.load("cells"):
        return Cells(**tables)
    if not (sheet := cached_sheet(key)):
        return None
    cells = cells_of(sheet)
    cache.store("cells", cells._asdict())
    return cells
