"""A take, bar by bar: how fast, how often, and where the player stopped."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...models.sheet import CONFIDENT, Sheet, length_of_gap
from ..alignment.align import Point

LEAST_STOP = 1.5  # seconds
STOP_FACTOR = 4.0  # times the usual time for so much printed room
GAPS = (2, 14)  # staff spaces: beyond these, the room after a column says nothing of its length
CONTEXT = 12  # chords either side that show the usual pace
NEAR_JUMP = 3  # columns by which a path may miss either end of a written jump
STEP_BACK = 2  # columns: more is a restart
STEP_ON = 2  # bars: more is a leap
SHORTEST_BAR = 0.01  # seconds


@dataclass(frozen=True)
class Review:
    seconds: np.ndarray  # each bar's median time when it was played through without a stop, else NaN
    passes: np.ndarray  # how often each bar was played
    stops: list[int]  # the column after which each stop or restart came

    def tempo(self, sheet: Sheet) -> np.ndarray:
        """Each bar's speed against the usual bar of its piece. Rhythm is not read, so bars count as equal."""
        tempo = np.full(len(self.seconds), np.nan)
        for piece in np.unique(sheet.bars["piece"][~np.isnan(self.seconds)]):
            bars = sheet.bars["piece"] == piece
            tempo[bars] = np.nanmedian(self.seconds[bars]) / self.seconds[bars]
        return tempo


def review(sheet: Sheet, path: list[Point]) -> Review:
    points = [point for point in path if point.get("fit", 1) > CONFIDENT]
    columns = np.array([point["column"] for point in points], int)
    times = np.array([point["time"] for point in points])
    bars = sheet.columns["bar"][columns]
    stopped = _leaps(sheet, columns) | _hesitations(sheet, columns, times)

    # The first point of each visit to a bar.
    firsts = np.flatnonzero((np.diff(bars, prepend=-1) != 0) | (np.diff(columns, prepend=0) < -STEP_BACK))
    lengths = defaultdict(list)
    for first, following in pairwise(firsts):
        from_its_start = columns[first] <= sheet.bars["column"][bars[first]] + 1
        if bars[following] == bars[first] + 1 and from_its_start and not stopped[first:following].any():
            lengths[bars[first]].append(times[following] - times[first])
    seconds = np.full(len(sheet.bars), np.nan)
    for bar, each_pass in lengths.items():
        seconds[bar] = max(np.median(each_pass), SHORTEST_BAR)
    return Review(seconds, np.bincount(bars[firsts], minlength=len(sheet.bars)), columns[:-1][stopped].tolist())


def _leaps(sheet: Sheet, columns: np.ndarray) -> np.ndarray:
    """For each step of the path, whether it goes elsewhere by no written jump."""
    before = columns[:-1]
    after = columns[1:]
    leaps = (after - before < -STEP_BACK) | (np.diff(sheet.columns["bar"][columns]) > STEP_ON)
    for jump in sheet.jumps:
        leaps &= (abs(before - jump["source"]) > NEAR_JUMP) | (abs(after - jump["target"]) > NEAR_JUMP)
    return leaps


def _hesitations(sheet: Sheet, columns: np.ndarray, times: np.ndarray) -> np.ndarray:
    """For each step of the path, whether it takes far longer than its printed room asks for."""
    waits = np.diff(times)
    pace = waits / length_of_gap(np.clip(sheet.columns["gap"][columns[:-1]], *GAPS))
    usual = np.array([np.median(pace[max(index - CONTEXT, 0) : index + CONTEXT]) for index in range(len(pace))])
    return (waits > LEAST_STOP) & (pace > STOP_FACTOR * usual)
