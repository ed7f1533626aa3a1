"""What to practise: the few bars that cost most in stops, slips and slowing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...models.sheet import JumpKind, Sheet
from .timing.course import Stop, running_median
from .timing.tempo import USUAL_BARS

PASSAGES = 3
LONGEST = 4  # bars, before the one that leads in
SHORTEST = 2

# What each fault costs.
STOP = 3.0
STUMBLE = 3.0  # going back to mend something,
NEAR_BARS = 2  # by so many bars at most
FAR_RESTART = 1.0  # which may only be the end of what was being practised
SLIP = 1.5
MOST_SLIPS = 3  # that count in one pass through a bar
SLOWING = 6.0  # times the share of the usual tempo that is lost,
RUBATO = 0.15  # beyond this,
MOST_LOST = 0.3  # and up to this: more is a pause or another tempo
CLOSING_BARS = 2  # of a piece or before a repeat sign, which may slow down as they like
LEAST_COST = 1.4  # of a passage that is worth naming
MINOR = 0.25  # of a passage's worst bar: one that costs less is left off its ends


class Passage(NamedTuple):
    bars: range  # rows of the Sheet's
    stops: list[Stop]  # with the restarts
    slips: int  # from a microphone, troubled bars
    slowest: float  # the share of the usual tempo in the bar whose slowing counts most, or 1


def passages_of(
    sheet: Sheet,
    passes: np.ndarray,
    stops: Sequence[Stop],
    slips: np.ndarray,
    speed: np.ndarray,
    is_free: Callable[[int], bool],
) -> list[Passage]:
    """The costliest first. Each bar has its `passes`, its `slips`, and its `speed` against the usual tempo.

    `is_free` says whether a bar may take its time. It is slow, so only the bars that would be named are asked about.
    """
    pieces = sheet.bars["piece"]
    stop_bars = sheet.columns["bar"][[stop.column for stop in stops]]
    faults = SLIP * np.minimum(slips, MOST_SLIPS * passes)
    np.add.at(faults, stop_bars, [_cost_of(stop, sheet) for stop in stops])
    faults /= np.sqrt(np.maximum(passes, 1))  # a bar that is played often has more, and each of them says less
    speed = np.where(np.isnan(speed) | _closing(sheet) | (speed > 1 - RUBATO), 1, speed)
    fullness = _fullness(sheet)
    slowing = SLOWING * np.clip(1 - RUBATO - speed, 0, MOST_LOST) * fullness

    passages = []
    unused = np.ones(len(passes), bool)
    while len(passages) < PASSAGES and (bars := _costliest((faults + slowing) * (passes > 0), pieces, unused)):
        if excused := [bar for bar in bars if slowing[bar] and is_free(bar)]:
            slowing[excused] = 0
            speed[excused] = 1
            continue
        bars = _widened(bars, pieces, unused & (passes > 0))
        own_stops = [stop for stop, bar in zip(stops, stop_bars.tolist()) if bar in bars]
        slowest = max(bars, key=lambda bar: (1 - speed[bar]) * fullness[bar])
        passages.append(Passage(bars, own_stops, int(slips[bars].sum()), float(speed[slowest])))
        unused[bars] = False
    return passages


def columns_of(sheet: Sheet, bars: range) -> range:
    first, stop = sheet.columns["bar"].searchsorted([bars.start, bars.stop]).tolist()
    return range(first, stop)


def _cost_of(stop: Stop, sheet: Sheet) -> float:
    if stop.restart is None:
        return STOP
    broken_off, gone_back_to = sheet.columns["bar"][[stop.column, stop.restart]]
    return STUMBLE if broken_off - gone_back_to <= NEAR_BARS else FAR_RESTART


def _closing(sheet: Sheet) -> np.ndarray:
    """For each bar, whether it is among the last of a piece, or the last before a written jump."""
    pieces = sheet.bars["piece"]
    closing = pieces != np.append(pieces, [-1] * CLOSING_BARS)[CLOSING_BARS:]
    written = sheet.jumps[sheet.jumps["kind"] != JumpKind.LOOP]
    for end in sheet.columns["bar"][written["source"]].tolist():
        closing[max(end + 1 - CLOSING_BARS, 0) : end + 1] = True
    return closing


def _fullness(sheet: Sheet) -> np.ndarray:
    """From 0 to 1, by each bar's notes and chords.

    Hands slow down where there are more than usual. A ritardando or a breath between two phrases mostly has fewer.
    """

    def share_of_usual(bars: np.ndarray) -> np.ndarray:
        counts = np.bincount(bars, minlength=len(sheet.bars))
        return np.minimum(counts / np.maximum(running_median(counts, USUAL_BARS), 1), 1)

    bar_of = sheet.columns["bar"]
    return share_of_usual(bar_of[sheet.heads["column"]]) * share_of_usual(bar_of)


def _costliest(costs: np.ndarray, pieces: np.ndarray, unused: np.ndarray) -> range | None:
    best, best_cost = None, LEAST_COST
    for first in np.flatnonzero(unused & (costs > 0)).tolist():
        stop = first + 1
        while stop < min(first + LONGEST, len(costs)) and unused[stop] and pieces[stop] == pieces[first]:
            stop += 1
        own = costs[first:stop]
        if own.sum() > best_cost:
            weighty = np.flatnonzero(own >= MINOR * own.max())
            best, best_cost = range(first + int(weighty[0]), first + int(weighty[-1]) + 1), own.sum()
    return best


def _widened(bars: range, pieces: np.ndarray, unused: np.ndarray) -> range:
    """Trouble is mostly in getting there, so a passage begins a bar early."""

    def may_join(bar: int) -> bool:
        return 0 <= bar < len(unused) and unused[bar] and pieces[bar] == pieces[bars.start]

    start = bars.start - 1 if may_join(bars.start - 1) else bars.start
    stop = bars.stop + 1 if bars.stop - start < SHORTEST and may_join(bars.stop) else bars.stop
    return range(start, stop)
