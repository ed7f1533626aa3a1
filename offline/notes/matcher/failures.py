"""The stretches of a performance that did not align."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....models.performance import PLAYED
from .matching import Matching, Take
from .reference import NONE

LEAST_LOST = 12.0  # notes of a stretch, more than those that are paired with confidence
LEAST_UNPLAYED = 24  # score notes in a row, within an attempt


class Failure(NamedTuple):
    start: float
    end: float
    fit: float  # the share of its played notes that are paired, by their confidence


def find_failures(matching: Matching) -> list[Failure]:
    """Where the playing is not in the score, or the score is not in the playing. They do not overlap."""
    believed = np.zeros(len(matching.struck))
    for take in matching.takes:
        pairs = take.matches[(take.matches["keystroke"] != NONE) & ~take.matches["wrong"]]
        believed[pairs["keystroke"]] = pairs["confidence"]
        believed[list(take.ornaments)] = take.matches["confidence"][list(take.ornaments.values())]
    sure = matching.struck[matching.struck["certainty"] >= PLAYED]
    times, believed = sure["time"], believed[sure["keystroke"]]

    spans = [(times[first], times[last]) for first, last in _heavy_stretches(1 - 2 * believed)]
    spans += [span for take in matching.takes for span in _unplayed(take)]
    joined: list[list[float]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    within = [believed[(times >= start) & (times <= end)] for start, end in joined]
    return [Failure(start, end, fits.sum() / max(len(fits), 1)) for (start, end), fits in zip(joined, within)]


def _heavy_stretches(weights: np.ndarray) -> Iterator[tuple[int, int]]:
    """The first and last row of each stretch that weighs LEAST_LOST, and has no part that weighs as much below 0."""
    first = last = 0
    total = most = 0.0
    for row, weight in enumerate([*weights.tolist(), -np.inf]):
        total += weight
        if total > most:
            most, last = total, row
        elif total <= max(most - LEAST_LOST, 0):
            if most >= LEAST_LOST:
                yield first, last
            first, total, most = row + 1, 0.0, 0.0


def _unplayed(take: Take) -> Iterator[tuple[float, float]]:
    matches = take.matches[~take.notes["cue"]]
    paired = np.flatnonzero(matches["keystroke"] != NONE)
    for gap in np.flatnonzero(np.diff(paired) > LEAST_UNPLAYED):
        yield matches["expected"][paired[gap] + 1], matches["expected"][paired[gap + 1] - 1]
