"""Notes that were played in place of a printed one.

A false accusation costs more trust than a miss. So a note counts only if it stands beside a head that lacks its own,
among notes that are right. Ornaments, accompaniments, a duet partner's notes and whatever else is added never do.
"""

from statistics import median

import numpy as np

from ....follower.dtw.accompaniment import tune_columns
from ....follower.dtw.keys import NEIGHBOURING, SEEN_ORNAMENT, partner_keys, tremolo_keys
from ....models.performance import PITCHES
from ....models.sheet import CONFIDENT, Hand, Sheet, Table
from ..playing import Playing

DEPARTURE = np.dtype([("note", "i4"), ("head", "i4"), ("pitch", "i4")])

WIDEST = 4  # semitones: a line or a space too far
REACH = 14  # notes either side that may belong to the same column, or to its neighbours
NEAR_COLUMNS = 2
FLOURISH_NOTES = 2  # unprinted ones, which show an ornament
CROWD = 8  # notes either side,
MOST_UNEXPLAINED = 6  # of which so many may be neither printed nor excused,
MOST_ADDED_TO_A_TUNE = 1  # and so many may accompany a tune. More, and any of them may have taken its head

# In seconds.
TOGETHER = 0.07  # within which a wrong key belongs to a chord
FLOURISH = 0.35  # within which the notes of an ornament lie
SECOND_TRY = (0.25, 2.5)  # after which the right key mends a wrong one. Sooner, that was a grace note
HESITANT = 1.6  # times the usual wait between chords, which a second try takes and an unread note does not


def faithful_counts(sheet: Sheet, playing: Playing) -> np.ndarray:
    """For each head, how often it was played as read."""
    exact = (playing.heads >= 0) & (playing.pitches == sheet.heads["pitch"][playing.heads])
    return np.bincount(playing.heads[exact & playing.found], minlength=len(sheet.heads))


def departures_of(sheet: Sheet, playing: Playing) -> Table:
    """A DEPARTURE for each. Whether the player or the reading is to blame is left open."""
    interval = abs(playing.pitches - sheet.heads["pitch"][playing.heads])
    right = (playing.heads >= 0) & ((interval == 0) | (interval > NEIGHBOURING))  # or else a clef was misread
    pairing = _Pairing(sheet, playing, right)
    for note in _suspects(sheet, playing, right).tolist():
        pairing.pair(note)
    return np.array([(note, head, playing.pitches[note]) for note, head in pairing.heads.items()], DEPARTURE)


def _suspects(sheet: Sheet, playing: Playing, right: np.ndarray) -> np.ndarray:
    implied = tremolo_keys(sheet.heads, len(sheet.columns)) | partner_keys(sheet, sheet.heads)
    byte, bit = divmod(playing.pitches.clip(0, PITCHES - 1), 8)
    is_implied = (implied[playing.columns, byte] >> bit) & 1 == 1
    in_tune = tune_columns(sheet)[playing.columns]
    accompanying = in_tune & (playing.heads < 0)
    unexplained = ~(right | accompanying | is_implied)
    clear = (_around(unexplained) <= MOST_UNEXPLAINED) & (_around(accompanying) <= MOST_ADDED_TO_A_TUNE)
    return np.flatnonzero(unexplained & clear & playing.found)


def _around(flags: np.ndarray) -> np.ndarray:
    return np.convolve(flags, np.ones(2 * CROWD + 1))[CROWD:-CROWD]


class _Pairing:
    """`heads` has the head that each wrong note stands for. It works on lists, which are far quicker to index."""

    def __init__(self, sheet: Sheet, playing: Playing, right: np.ndarray) -> None:
        heads = sheet.heads
        self.heads: dict[int, int] = {}
        # For each note
        self._times = playing.times.tolist()
        self._pitches = playing.pitches.tolist()
        self._taken = playing.heads.tolist()
        self._right = right.tolist()
        self._columns = np.where(playing.heads >= 0, heads["column"][playing.heads], playing.columns).tolist()
        self._steps = np.cumsum(np.diff(playing.columns, prepend=-1) != 0).tolist()
        # For each column, and each head
        self._first_heads = np.searchsorted(heads["column"], np.arange(len(sheet.columns) + 1)).tolist()
        self._printed = heads["pitch"].tolist()
        self._ornamented = (np.maximum(heads["ornament"], heads["tremolo"]) > SEEN_ORNAMENT).tolist()
        self._due = ((np.maximum(heads["tied"], heads["small"]) < CONFIDENT) & (heads["hand"] != Hand.OTHER)).tolist()

    def pair(self, note: int) -> None:
        rows = range(max(note - REACH, 0), min(note + REACH + 1, len(self._times)))
        near = [row for row in rows if row != note and abs(self._steps[row] - self._steps[note]) <= NEAR_COLUMNS]
        column = self._column_of(note, near)
        if self._is_printed(note, column, near) or self._is_ornament(note, column, near):
            return
        for head in self._candidates(note, column, near):
            own_key = self._own_key(head, note, column, near)
            if own_key is None or self._is_mended(note, own_key):
                self.heads[note] = head
                return

    def _heads_in(self, first: int, last: int) -> range:
        """Those of these columns."""
        return range(self._first_heads[max(first, 0)], self._first_heads[min(last + 1, len(self._first_heads) - 1)])

    def _apart(self, note: int, other: int) -> float:
        return abs(self._times[note] - self._times[other])

    def _interval(self, note: int, head: int) -> int:
        return abs(self._pitches[note] - self._printed[head])

    def _column_of(self, note: int, near: list[int]) -> int:
        """The DTW may leave a note that takes no head in the column before its own. The right notes round it tell."""
        if self._taken[note] >= 0:
            return self._columns[note]
        right = [row for row in near if self._right[row]]
        nearest = min(right, key=lambda row: self._apart(note, row), default=None)
        if nearest is not None and self._apart(note, nearest) < TOGETHER:
            return self._columns[nearest]
        column = self._columns[note]
        begun = any(row < note and self._columns[row] == column for row in near)
        following = next((self._columns[row] for row in right if row > note), column)
        return column + 1 if begun and following > column + 1 else column

    def _is_printed(self, note: int, column: int, near: list[int]) -> bool:
        """Whether it is only early, late, struck twice, or struck again in spite of a tie."""
        own = self._heads_in(column, column)
        played = {self._taken[row] for row in near if self._right[row]}
        same = (head for head in self._heads_in(column - 1, column + 1) if not self._interval(note, head))
        return any(head in own or (self._due[head] and head not in played) for head in same)

    def _is_ornament(self, note: int, column: int, near: list[int]) -> bool:
        """By its sign; or where that was not read, by the quick unprinted notes beside it."""
        added = (row for row in near if self._taken[row] < 0 and TOGETHER / 2 < self._apart(note, row) < FLOURISH)
        if sum(abs(self._pitches[row] - self._pitches[note]) <= WIDEST for row in added) >= FLOURISH_NOTES:
            return True
        heads = self._heads_in(column - 1, column)
        return any(self._ornamented[head] and self._interval(note, head) <= WIDEST for head in heads)

    def _candidates(self, note: int, column: int, near: list[int]) -> list[int]:
        """The heads that it may stand for, the likeliest first."""
        claimed = {self.heads.get(row) for row in near if self._apart(note, row) < TOGETHER}
        heads = [head for head in self._heads_in(column, column) if self._due[head] and head not in claimed]
        heads = [head for head in heads if self._interval(note, head) <= WIDEST]
        return sorted(heads, key=lambda head: (head != self._taken[note], self._interval(note, head)))

    def _own_key(self, head: int, note: int, column: int, near: list[int]) -> int | None:
        """The note that played the head after all. Two voices may share it."""
        same = (row for row in near if not self._interval(row, head))
        return next((row for row in same if self._columns[row] == column or self._apart(note, row) < TOGETHER), None)

    def _is_mended(self, note: int, own_key: int) -> bool:
        """Whether the player stopped at a wrong key to find the right one."""
        wait = self._times[own_key] - self._times[note]
        if not SECOND_TRY[0] < wait < SECOND_TRY[1]:
            return False
        waits = np.diff(self._times[max(note - REACH, 0) : note + REACH])
        return wait > HESITANT * median(waits[waits > TOGETHER].tolist() or [wait])
