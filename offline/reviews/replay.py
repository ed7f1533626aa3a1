"""A take from any moment on, as it is to be heard."""

import numpy as np

from ...models.performance import CHORD_SECONDS, Note, Performance

# In seconds.
LEAD_IN = 0.3
LONGEST_SILENCE = 3.0  # between two notes: a break is cut down to this
SHORTEST_NOTE = 0.03
KEY_UP = 0.01  # before the same key is struck again


class Replay:
    """`performance` begins at time 0, and no key in it is struck while it is down."""

    def __init__(self, take: Performance, start: float) -> None:
        times, pitches, velocities, _ = np.array(take.notes).T
        first = min(int(times.searchsorted(start - CHORD_SECONDS)), len(times) - 1)
        self._take_times = np.append(times[first:], times[-1] + LONGEST_SILENCE)
        self._times = LEAD_IN + np.diff(self._take_times, prepend=times[first]).clip(0, LONGEST_SILENCE).cumsum()
        onsets, pitches = self._times[:-1], pitches[first:].astype(int)
        ends = np.array(take.releases[first:])
        last_struck = self._take_times[:-1].searchsorted(ends, "right") - 1
        releases = onsets[last_struck] + np.minimum(ends - self._take_times[last_struck], LONGEST_SILENCE)
        releases = np.maximum(releases, onsets + SHORTEST_NOTE)
        releases = np.minimum(releases, _next_strikes(onsets, pitches) - KEY_UP)
        notes = list(map(Note, onsets.tolist(), pitches.tolist(), velocities[first:].astype(int).tolist()))
        self.performance = Performance(notes, releases.tolist(), float(releases.max()))

    def take_time(self, elapsed: float) -> float:
        """On the take's own clock."""
        return float(np.interp(elapsed, self._times, self._take_times))


def _next_strikes(onsets: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    """For each note, when its key is struck again, or infinity."""
    by_key = np.argsort(pitches, kind="stable")
    again = np.diff(pitches[by_key]) == 0
    strikes = np.full(len(onsets), np.inf)
    strikes[by_key[:-1][again]] = onsets[by_key[1:][again]]
    return strikes
