"""When a barline was crossed at which nothing was struck."""

import numpy as np

TRIES = 64
DIVISIONS = {1: 0.6, 2: 0.3, 3: 0.15, 4: 0.1, 6: 0.05}  # of a beat, and how likely a note is to fall on each
OFF_THE_BEAT = 0.03  # the same, for anywhere else
SPREAD = 0.03  # beats, by which a note is early or late
TEMPO_CHANGE = 0.15  # the usual one from bar to bar, in its logarithm
CONVINCING = 4.0  # nats by which the notes must speak against an even tempo


def barline_time(start: float, first: np.ndarray, second: np.ndarray, end: float, beats: int) -> float:
    """Between two bars of so many beats, with these onsets: halfway, unless those fall on beats only otherwise."""
    halfway = (start + end) / 2
    times = np.append(halfway, np.linspace(first[-1], second[0], TRIES + 1)[1:])[:, None]
    costs = _misfit(beats * (first - start) / (times - start)) + _misfit(beats * (second - times) / (end - times))
    costs += (np.log((times - start) / (end - times))[:, 0] / TEMPO_CHANGE) ** 2 / 2
    costs[0] -= CONVINCING
    return float(times[costs.argmin(), 0])


def _misfit(positions: np.ndarray) -> np.ndarray:
    """For each row of positions in beats, minus the log of their chance."""
    chances = np.full(positions.shape, OFF_THE_BEAT)
    for parts, weight in DIVISIONS.items():
        off = positions - np.rint(positions * parts) / parts
        chances = np.maximum(chances, weight * np.exp(-((off / SPREAD) ** 2) / 2))
    return -np.log(chances).sum(axis=1)
