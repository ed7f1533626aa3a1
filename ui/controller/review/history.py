"""A score's past takes, which are gone through while the review is already on screen."""

from concurrent.futures import Future
from functools import partial

from ....offline.reviews.playing import Take
from ....offline.reviews.progress import Sitting, sitting_of
from ...library.upkeep.labour import Labour, Lane
from ..score.open_score import OpenScore


class History:
    """One take at a time, so that nothing is left running once the review is closed."""

    def __init__(self, labour: Labour, score: OpenScore, takes: list[Take]) -> None:
        self.takes = takes
        self.sittings: list[Sitting] = []
        self._labour = labour
        self._sitting_of = partial(sitting_of, score.key, score.as_read)
        self._next: Future[Sitting] | None = None

    @property
    def complete(self) -> bool:
        return len(self.sittings) == len(self.takes)

    def tick(self) -> bool:
        """Whether there are more sittings now."""
        known = len(self.sittings)
        while not self.complete:
            work = partial(self._sitting_of, self.takes[len(self.sittings)])
            self._next = self._next or self._labour.submit(work, Lane.INDEX)
            if not self._next.done():
                break
            self.sittings.append(self._next.result())
            self._next = None
        return len(self.sittings) > known

    def all_sittings(self) -> list[Sitting]:
        """It is slow until the history is complete. Any thread may call it."""
        return [self._sitting_of(take) for take in self.takes]
