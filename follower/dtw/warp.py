"""Online DTW over a Sheet's columns. Live following and whole-performance alignment both run on it."""

import math
from collections import deque

import numpy as np

from ...models.performance import Note
from ...models.sheet import Sheet
from .cells import CELL, ROOM
from .costs import Costs
from .leaps import RUN
from .step import step
from .targets import targets_of

RECENT_NOTES = 16
RANGE_NOTES = 80  # the keys played lately are those within the range of this many notes
TRILL_SECONDS = 0.3  # for a key to be struck again
FIRST_TEMPO = -3.0
BREAK_SECONDS, EVIDENCE_AFTER_A_BREAK = 6.0, 11.0
FORBIDDEN = 999.0


class Warp:
    """`cells` holds the ways of explaining the notes so far, cheapest first; column -1 is before any."""

    def __init__(self, sheet: Sheet, costs: Costs | None = None, within: range | None = None) -> None:
        self.costs = costs or Costs()
        count = len(sheet.columns)
        self.targets = targets_of(sheet, self.costs, within or range(count))
        self.cells = np.zeros(1, CELL)
        self.cells[["column", "before", "repeated", "head"]] = -1
        self.cells["upper"], self.cells["lower"], self.cells["tempo"] = 1, 1, FIRST_TEMPO
        self.count = 0  # of notes
        self.recent = np.zeros(RECENT_NOTES + 1)  # what the last so many notes cost
        self._new, self._slots = np.zeros(ROOM, CELL), np.zeros(2 * count + ROOM + 1, np.int32)
        self._runs, self._heard = np.zeros(count, RUN), np.ones(128, np.float32)
        self._pitches: deque[int] = deque(maxlen=RANGE_NOTES)
        self._struck = [-np.inf] * 128
        self._time, self._usual_silence = 0.0, 0.3
        self._waiting = 0.0  # the cost of taking every note so far for warming up

    def add(self, note: Note, origin: int | None = None) -> None:
        """Leaps are measured from the column `origin`, by default the best cell's."""
        time, pitch = float(note.time), int(note.pitch)
        if not 0 <= pitch < 128:
            raise ValueError(f"A MIDI pitch is from 0 to 127, not {note.pitch}.")
        silence = max(time - self._time, 0.0)
        if silence > BREAK_SECONDS:  # anything may come next, so the old place has to prove itself again
            self.cells["evidence"] = np.minimum(self.cells["evidence"], EVIDENCE_AFTER_A_BREAK)
            self._pitches.clear()  # and it may be the other hand
        heads, columns, jumps, postings, starts = self.targets
        holders = postings[starts[pitch] : starts[pitch + 1]]
        self.count, excuse = self.count + 1, self._excuse(note)
        self.cells = step(
            heads, columns, jumps, holders, self._runs, self.cells, self._new, self._slots, self._heard,
            self.recent, self.count, pitch, time, silence, excuse,
            self._leap_cost(silence), -1 if origin is None else origin, self._waiting, self.costs,
        )  # fmt: skip
        if self._waiting < self.costs.beam:
            self._waiting = max(
                self._waiting + min(self.costs.warming_up, excuse) - float(self.recent[1]), -self.costs.leap
            )
        self._remember(pitch, time, silence)

    def keep_within(self, first: int, end: int) -> None:
        """Drop the cells outside these columns. With none left, the player may start anywhere again."""
        inside = (self.cells["column"] >= first) & (self.cells["column"] < end)
        if not inside.any():
            inside[0] = True
            self.cells[["column", "before", "evidence", "repeated"]] = (-1, -1, 0, -1)
        self._waiting = 0.0 if self.cells["column"][0] < 0 else self._waiting
        self.cells = self.cells[inside]
        self.cells["cost"] -= self.cells["cost"][0]

    def _leap_cost(self, silence: float) -> float:
        if self.cells["column"][0] < 0:
            return FORBIDDEN
        pause = min(max((silence - 2 * self._usual_silence - 0.2) / 1.0, 0.0), 1.0)
        return self.costs.leap - self.costs.pause_bonus * pause

    def _excuse(self, note: Note) -> float:
        """The most that a note costs if it is not printed: little in a trill, or if it may not have been played."""
        last, costs = self._struck[note.pitch], self.costs
        alternates = (
            note.time - last < TRILL_SECONDS and max(self._struck[max(note.pitch - 2, 0) : note.pitch + 3]) > last
        )
        return min(
            costs.alternation if alternates else costs.extra,
            costs.ghost - costs.certainty * math.log(1.001 - note.certainty),
        )

    def _remember(self, pitch: int, time: float, silence: float) -> None:
        self._struck[pitch], self._time = time, time
        if silence > 0.05:
            self._usual_silence += 0.15 * (min(silence, 2.0) - self._usual_silence)
        self._pitches.append(pitch)
        self._heard[:] = self.costs.unheard_register if len(self._pitches) >= 3 else 1
        margin = max(5 - len(self._pitches) // 4, 0)
        self._heard[max(min(self._pitches) - margin, 0) : max(self._pitches) + margin + 1] = 1
