"""A score's past takes, which are gone through while the review is already on screen."""

import time
from concurrent.futures import Future
from functools import partial

from ....offline.reviews.playing import Playing, Take
from ....offline.reviews.progress import Sitting, sitting_from, sitting_of
from ...library.upkeep.labour import Labour, Lane
from ..score.open_score import OpenScore

BATCH_SECONDS = 0.5


class History:
    """A few takes at a time, so that nothing is left running once the review is closed.

    The `reviewed` take need not be aligned again, since its `playing` is at hand.
    """

    def __init__(self, labour: Labour, score: OpenScore, takes: list[Take], reviewed: Take, playing: Playing) -> None:
        self.takes = takes
        self.sittings: list[Sitting] = []
        self._labour = labour
        self._key, self._sheet = score.key, score.as_read
        self._reviewed, self._playing = reviewed, playing
        self._next: Future[list[Sitting]] | None = None

    @property
    def complete(self) -> bool:
        return len(self.sittings) == len(self.takes)

    def tick(self) -> bool:
        """Whether there are more sittings now."""
        if self.complete:
            return False
        self._next = self._next or self._labour.submit(partial(self._batch, len(self.sittings)), Lane.INDEX)
        if not self._next.done():
            return False
        batch, self._next = self._next, None
        if error := batch.exception():  # it would only fail again
            self.takes = self.takes[: len(self.sittings)]
            raise error
        self.sittings += batch.result()
        return True

    def all_sittings(self) -> list[Sitting]:
        """It is slow until the history is complete. Any thread may call it."""
        return [self._sitting_of(take) for take in self.takes]

    def _sitting_of(self, take: Take) -> Sitting:
        if take.path == self._reviewed.path:
            return sitting_from(self._sheet, take, self._playing)
        return sitting_of(self._key, self._sheet, take)

    def _batch(self, first: int) -> list[Sitting]:
        """Those that are cached take no time, and all come at once."""
        sittings = []
        until = time.perf_counter() + BATCH_SECONDS
        for take in self.takes[first:]:
            sittings.append(self._sitting_of(take))
            if time.perf_counter() > until:
                break
        return sittings
