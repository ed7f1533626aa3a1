"""What the controller needs of the computer: slow work, and devices."""

from collections.abc import Collection

import numpy as np

from ...follower.sources.source import Source
from ...models.performance import Performance
from ...models.sheet import Sheet
from ...offline.scores.excerpts import Excerpt
from ...offline.scores.pages.document import Document
from ..library.upkeep.labour import Labour

GETTING_READY = "Getting ready"  # what is said while the pages are read already, and cannot be followed yet


class Reading:
    """The reading of a score's pages, which ends with a `sheet` or a `failure`.

    Meanwhile its `excerpt` is the latest of the pages round those `shown`, which its owner keeps up to date.
    """

    def __init__(self, sheet: Sheet | None = None) -> None:
        self.sheet = sheet
        self.cached = sheet  # known at once, and good for laying the pages out until following can begin
        self.shown: Collection[int] = ()
        self.excerpt: Excerpt | None = None
        self.progress = "Opening"
        self.failure = ""

    @property
    def ended(self) -> bool:
        return self.sheet is not None or bool(self.failure)

    def close(self) -> None:
        """Give up, if it has not ended."""


class Player:
    """Sounds a performance. This one is silent."""

    def __init__(self, began: float | None) -> None:
        self.began = began  # when the performance's time 0 was heard, or None until that is known
        self.failure = ""

    def close(self) -> None:
        """Fall silent, and let go of any device."""


class Host(Labour):
    """Does all work at once on the caller's thread, and has only silent devices. `LiveHost` has threads and real ones.

    Whoever drives the controller passes on what the host's sources hear.
    """

    def read(self, document: Document) -> Reading:
        return Reading(self.read_sheet(document))

    def keyboard(self, name: str | None, thru: str | None) -> Source:
        return Source()

    def microphone(self, name: str) -> Source:
        return Source()

    def playback(self, performance: Performance, name: str, sound: np.ndarray | None) -> Source:
        return Source()

    def player(self, performance: Performance, output: str | None, now: float) -> Player:
        """On a MIDI output, or with None through the speakers."""
        return Player(now)

    def midi_inputs(self) -> list[str]:
        return []

    def midi_outputs(self) -> list[str]:
        return []

    def microphones(self) -> list[str]:
        return []
