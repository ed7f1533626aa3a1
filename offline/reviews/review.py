"""A take, bar by bar: how fast, how often, and where the player stopped."""

from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from ...models.sheet import Sheet
from ..alignment.align import Point

LEAST_STOP = 1.5  # seconds
STOP_FACTOR = 4.0  # times the usual time for so much printed room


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
    points = [point for point in path if point.get("confidence", 1) > 0.5]
    columns = np.array([point["column"] for point in points], int)
    times = np.array([point["time"] for point in points])
    bars, steps, waits = sheet.columns["bar"][columns], np.diff(columns), np.diff(times)
    pace = waits / np.clip(sheet.columns["gap"][columns[:-1]], 2, 14) ** 1.3
    usual = np.array([np.median(pace[max(index - 12, 0) : index + 12]) for index in range(len(pace))])
    written = np.zeros(len(steps), bool)
    for jump in sheet.jumps:
        written |= (abs(columns[:-1] - jump["source"]) <= 3) & (abs(columns[1:] - jump["target"]) <= 3)
    leaps = ((steps < -2) | (np.diff(bars) > 2)) & ~written
    stopped = leaps | ((waits > LEAST_STOP) & (pace > STOP_FACTOR * usual))
    visit = np.cumsum(np.r_[0, (np.diff(bars) != 0) | (steps < -2)])[: len(columns)]
    firsts = [next(rows) for _, rows in groupby(range(len(columns)), lambda row: visit[row])]
    lengths: dict[int, list[float]] = {}
    for first, following in pairwise(firsts):
        from_its_start = columns[first] <= sheet.bars["column"][bars[first]] + 1
        if bars[following] == bars[first] + 1 and from_its_start and not stopped[first:following].any():
            lengths.setdefault(int(bars[first]), []).append(times[following] - times[first])
    seconds = np.array(
        [max(float(np.median(lengths[bar])), 0.01) if bar in lengths else np.nan for bar in range(len(sheet.bars))]
    )
    return Review(seconds, np.bincount(bars[firsts], minlength=len(sheet.bars)), columns[:-1][stopped].tolist())
