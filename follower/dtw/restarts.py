"""Learning from the restarts that a player is known to have made."""

import numpy as np

from .beam import Lineage
from .costs import Costs
from .online import OnlineDTW


class Restarts:
    """Tells a DTW where the player has begun again, so that it expects more of the same."""

    def __init__(self, costs: Costs) -> None:
        self._margin = costs.steadiness
        self._followed = Lineage()  # the last that the player was found in,
        self._settled = Lineage()  # and the last in which that was beyond doubt

    def notice(self, dtw: OnlineDTW, leaps: int, landed: int, *, settled: bool) -> None:
        """The player has been found in this lineage of the DTW's beam."""
        if (leaps, landed) != self._followed:
            if leaps > self._followed.leaps:
                dtw.note_start(landed, again=self._followed.leaps > 0)
            elif landed != self._followed.landed:
                dtw.correct_start(self._followed.landed, landed)
            self._followed = Lineage(leaps, landed)
        if settled and self._followed != self._settled:
            dtw.go_with(self._followed, self._settled, self._margin)
            self._settled = self._followed

    def grow(self, moved: np.ndarray) -> None:
        """As `OnlineDTW.grow`."""
        self._followed = self._followed.moved(moved)
        self._settled = self._settled.moved(moved)
