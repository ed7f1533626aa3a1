"""A Sheet in bootleg space: the tables that the DTW step reads."""

from typing import NamedTuple

import numpy as np

from ...models.detector.symbols import Kind
from ...models.sheet import Hand, Sheet
from .costs import Costs

MOST_HEADS = 30  # in a column, so that the played ones fit a bit mask
OPENING = 6  # columns that count as a piece's start, whose first notes may be misread

TARGET_HEAD = np.dtype(
    [
        ("row", "i4"),
        ("pitch", "i4"),
        ("hand", "i4"),
        ("other_clef", "i4"),
        ("ornament", "?"),
        ("match", "f4"),
        ("weight", "f4"),
    ],
    align=True,
)
TARGET_COLUMN = np.dtype(
    [
        ("first_head", "i4"),
        ("heads", "i4"),
        ("first_jump", "i4"),
        ("jumps", "i4"),
        ("length", "f4"),
        ("grace", "f4"),
        ("entry", "f4"),
        ("opening", "f4"),
        ("lure", "f4"),
        ("restruck", "u1", 16),
    ],
    align=True,
)


class Targets(NamedTuple):
    """`postings[starts[pitch] : starts[pitch + 1]]` are the columns that hold a pitch, in order."""

    heads: np.ndarray
    columns: np.ndarray
    jumps: np.ndarray
    postings: np.ndarray
    starts: np.ndarray


def targets_of(sheet: Sheet, costs: Costs, within: range) -> Targets:
    """No path leads out of the columns `within`."""
    count = len(sheet.columns)
    rank = np.arange(len(sheet.heads)) - np.searchsorted(sheet.heads["column"], sheet.heads["column"])
    rows = np.flatnonzero(rank < MOST_HEADS)
    printed = sheet.heads[rows]
    struck = np.minimum(1.3 * printed["confidence"], 1) * (1 - 0.97 * printed["tied"])
    others = printed["hand"] == Hand.OTHER

    heads = np.zeros(len(rows), TARGET_HEAD)
    heads["row"], heads["pitch"], heads["ornament"] = rows, printed["pitch"], printed["ornament"] > 0.3
    heads["hand"] = printed["hand"] == Hand.LOWER
    heads["other_clef"] = np.where(printed["clef"] > 28, -21, 20)  # a thirteenth is this or one more
    heads["match"] = -costs.doubtful_head * np.log(struck * np.where(others, 0.2, 1))
    heads["weight"] = struck**2 * (1 - 0.4 * printed["small"]) * ~others

    jumps = sheet.jumps[(sheet.jumps["target"] >= within.start) & (sheet.jumps["target"] < within.stop)]
    columns = np.zeros(count, TARGET_COLUMN)
    for table, first, number in ((printed["column"], "first_head", "heads"), (jumps["source"], "first_jump", "jumps")):
        columns[first] = np.searchsorted(table, np.arange(count))
        columns[number] = np.bincount(table, minlength=count)
    columns["grace"] = np.minimum.reduceat(printed["small"], columns["first_head"])
    # Engravers give a longer note more room, but less than in proportion.
    columns["length"] = np.clip(sheet.columns["gap"], costs.least_gap, costs.most_gap) ** 1.3 * (
        1 - 0.6 * columns["grace"]
    )
    columns["restruck"] = _restruck(printed, count)
    columns["entry"] = costs.leap_mid_bar
    columns["entry"][sheet.bars["column"][sheet.bars["column"] < count]] = 0
    for first, confidence in sheet.pieces.tolist():
        opening = columns[first : first + OPENING]
        opening["entry"][:2] = 0
        opening["opening"] = (0.5 + confidence / 2) * (1 - 0.04 * np.arange(len(opening)))

    printed = printed[(printed["column"] >= within.start) & (printed["column"] < within.stop)]
    pairs = np.sort(printed["pitch"].astype(np.int64) * count + printed["column"])
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]  # several times as fast as np.unique
    starts = np.searchsorted(pairs, np.arange(129) * count)
    return Targets(heads, columns[: within.stop], jumps, (pairs % count).astype(np.int32), starts)


def _restruck(heads: np.ndarray, count: int) -> np.ndarray:
    """For each column, a bit for each key that one printed head may stand for many times.

    A long note can be a tremolo, and a trill goes on while the other hand plays.
    """
    keys = np.zeros((count, 16), np.uint8)
    for hand in (Hand.UPPER, Hand.LOWER):
        own, marked = heads[heads["hand"] == hand], np.zeros((count + 1, 16), np.uint8)
        for chosen, intervals in ((own["kind"] != Kind.FILLED, [0]), (own["ornament"] > 0.3, range(-2, 3))):
            for interval in intervals:
                byte, bit = divmod((own["pitch"][chosen] + interval).clip(0, 127), 8)
                np.bitwise_or.at(marked, (own["column"][chosen], byte), (1 << bit).astype(np.uint8))
        latest = np.full(count, -1)
        latest[own["column"]] = own["column"]
        keys |= marked[np.maximum.accumulate(latest)]
    return keys
