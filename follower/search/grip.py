"""Whether a score's follower still has the player. While it does, no other score need be looked for."""

from collections import deque

from ...models.performance import PLAYED, Note
from ..position import Position

SLIPPING = 4.0  # nats of evidence lost. A follower that had much takes many more notes to say that it is unsure
SLIPPING_NOTES = 8  # within which they are lost
FIRM_NOTES = 32


class Grip:
    """Of one follower.

    Attributes:
        holds: It is sure of the place, and is not losing evidence.
    """

    def __init__(self) -> None:
        self.holds = False
        self._evidence: deque[float] = deque(maxlen=SLIPPING_NOTES)
        self._notes_held = 0

    @property
    def firm(self) -> bool:
        """Whether it has held for longer than it would on other music."""
        return self._notes_held >= FIRM_NOTES

    def pause(self) -> None:
        """What comes next may be anything."""
        self._notes_held = 0

    def update(self, note: Note, position: Position) -> None:
        """`position` is the follower's, after this note."""
        self.holds = position.settled and position.evidence > max(self._evidence, default=0) - SLIPPING
        if note.certainty >= PLAYED:
            self._evidence.append(position.evidence)
            self._notes_held = self._notes_held + 1 if self.holds else 0
