"""A score as the search for a route reads it: chords, the keys in them, and the ways from one to another."""

from typing import NamedTuple, Self

import numpy as np

from ....models.performance import PITCHES
from ....models.sheet import Table
from ..score import Score

NONE = -1
SAME_CHORD = 0.03  # the score's seconds: a sequenced score may spread its chords
REACH = 12  # chords from one paired note to the next, as when one hand plays alone
NEAR_END = 3  # chords from the start or the end of the score, that count as being there
START_ELSEWHERE = 10.0  # nats
STOP_ELSEWHERE = 8.0

# `start` and `stop` are the costs of beginning and of ending there.
CHORD = np.dtype([("bar", "i8"), ("onset", "f8"), ("start", "f8"), ("stop", "f8"), ("opens_bar", "i8")])
# A pitch in a chord, and the score note that it is. An ornament's or a tremolo's further strikes have the row NONE.
KEY = np.dtype([("pitch", "i8"), ("chord", "i8"), ("row", "i8"), ("bit", "i8")])
# A way from `source` to `target`. It passes over the chords before `leaves`, and those from `lands` on.
EDGE = np.dtype(
    [("source", "i4"), ("leaves", "i4"), ("lands", "i4"), ("target", "i4"), ("jump", "i4"), ("seconds", "f4")]
)
MOST_BITS = 62


class Reference(NamedTuple):
    chords: Table
    keys: Table  # by pitch,
    first_keys: np.ndarray  # and where those of each pitch begin
    edges: Table  # by target,
    first_edges: np.ndarray  # and where those of each target begin
    due: np.ndarray  # [chord, pitch]: how many keys are to be struck before that chord and below that pitch
    jumps: Table  # EDGE rows, from the last chord before each written jump to the first after it

    def starting(self, costs: np.ndarray | float) -> Self:
        """With these costs of beginning at each chord, and none of ending."""
        chords = self.chords.copy()
        chords["start"], chords["stop"] = costs, 0
        return self._replace(chords=chords)

    def whole(self) -> Self:
        """To be begun only at its start, and ended only at its end."""
        chords = self.chords.copy()
        for cost in ("start", "stop"):
            chords[cost][chords[cost] > 0] = np.inf
        return self._replace(chords=chords)

    def with_keys(self, wanted: np.ndarray) -> Self:
        return self._replace(keys=self.keys[wanted], first_keys=np.r_[0, np.cumsum(wanted)][self.first_keys])


def reference_of(score: Score) -> Reference:
    notes = score.notes
    chord_of_note, chords = _chords(score)
    keys = _keys(notes, chord_of_note)
    jumps = _jumps(score, chords)
    edges = _edges(chords, jumps)

    owed = keys[keys["row"] != NONE]
    owed = owed[~notes["cue"][owed["row"]]]
    due = np.zeros((len(chords) + 1, PITCHES + 1), np.int32)
    due[owed["chord"] + 1, owed["pitch"] + 1] = 1
    return Reference(
        chords=chords,
        keys=keys,
        first_keys=np.searchsorted(keys["pitch"], np.arange(PITCHES + 1)),
        edges=edges,
        first_edges=np.searchsorted(edges["target"], np.arange(len(chords) + 1)),
        due=due.cumsum(0, np.int32).cumsum(1, np.int32),
        jumps=jumps,
    )


def is_ornamented(notes: Table) -> np.ndarray:
    """Which score notes ask for more keystrokes than one."""
    return np.logical_or(notes["ornament"], notes["tremolo"])


def _chords(score: Score) -> tuple[np.ndarray, Table]:
    """Each note's chord, and the chords, bar by bar."""
    notes = score.notes
    chord_of_note = np.zeros(len(notes), int)
    starts: list[tuple[int, float]] = []
    by_bar = np.argsort(notes["bar"], kind="stable")
    for row, (bar, onset) in zip(by_bar, notes[["bar", "onset"]][by_bar].tolist()):
        if not starts or bar != starts[-1][0] or onset - starts[-1][1] > SAME_CHORD:
            starts.append((bar, onset))
        chord_of_note[row] = len(starts) - 1

    chords: Table = np.zeros(len(starts), CHORD)
    chords["bar"], chords["onset"] = zip(*starts)
    chords["opens_bar"] = np.diff(chords["bar"], prepend=NONE) > 0
    chords["start"][NEAR_END:] = START_ELSEWHERE
    chords["stop"] = STOP_ELSEWHERE
    for end in (len(chords), *np.searchsorted(chords["bar"], score.fines["source"], "right")):
        chords["stop"][max(end - NEAR_END, 0) : end] = 0
    return chord_of_note, chords


def _keys(notes: Table, chord_of_note: np.ndarray) -> Table:
    pairs = np.stack([chord_of_note, notes["pitch"]], 1)
    (chords, pitches), rows = (part.T for part in np.unique(pairs, axis=0, return_index=True))  # a unison is one key
    ranks = np.arange(len(chords)) - np.searchsorted(chords, chords)
    written = zip(pitches, chords, rows, 1 << ranks.clip(max=MOST_BITS))

    ornamental = set()
    for row in np.flatnonzero(is_ornamented(notes)):
        note = notes[row]
        during = (notes["beat"] >= note["ornament_start"]) & (notes["beat"] < note["ornament_end"])
        for chord in {chord_of_note[row], *chord_of_note[during]}:
            ornamental |= {(key, chord, NONE, 0) for key in (note["pitch"], note["above"], note["below"]) if key >= 0}
    return np.sort(np.array([*written, *ornamental], KEY), order=["pitch", "chord", "row"])


def _jumps(score: Score, chords: Table) -> Table:
    jumps: Table = np.zeros(len(score.jumps), EDGE)
    jumps["jump"] = np.arange(len(jumps))
    jumps["leaves"] = np.searchsorted(chords["bar"], score.jumps["source"], "right")
    jumps["source"] = jumps["leaves"] - 1
    jumps["lands"] = jumps["target"] = np.searchsorted(chords["bar"], score.jumps["target"])
    jumps = jumps[(jumps["source"] >= 0) & (jumps["target"] < len(chords))]
    written = score.jumps[jumps["jump"]]
    before = score.bars["offset"][written["source"]] - chords["onset"][jumps["source"]]
    after = chords["onset"][jumps["target"]] - score.bars["onset"][written["target"]]
    jumps["seconds"] = before + after
    return jumps


def _edges(chords: Table, jumps: Table) -> Table:
    """Every way on from a chord, straight or by a written jump, that passes over few others."""
    onsets = chords["onset"]
    steps: Table = np.zeros(len(chords) - 1, EDGE)
    steps["source"] = np.arange(len(steps))
    steps["leaves"] = steps["lands"] = steps["target"] = steps["source"] + 1
    steps["jump"] = NONE
    steps["seconds"] = np.diff(onsets)

    def widened(ways: Table, before: int, after: int) -> Table:
        ways = ways[(ways["source"] >= before) & (ways["target"] + after < len(chords))]
        ways["seconds"] += onsets[ways["source"]] - onsets[ways["source"] - before]
        ways["seconds"] += onsets[ways["target"] + after] - onsets[ways["target"]]
        ways["source"] -= before
        ways["target"] += after
        return ways

    straight = [widened(steps, before, 0) for before in range(REACH)]
    jumping = [widened(jumps, before, after) for before in range(REACH) for after in range(REACH - before)]
    edges = np.concatenate([*straight, *jumping])
    edges["seconds"] = edges["seconds"].clip(min=0)  # grace notes may come before the last bar's end
    return edges[np.argsort(edges["target"], kind="stable")]
