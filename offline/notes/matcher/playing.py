"""The played notes as a table, with what their neighbours say of each."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....models.notation import OCTAVE
from ....models.performance import CHORD_SECONDS, PITCHES, PLAYED, Note
from ....models.sheet import Table

AROUND = 24  # notes either side, among which a key is common or rare
SURPRISE = (1.0, 3.0)  # nats, at least and at most
COMMONPLACE = 0.7  # the share of that for a step or an octave, which any music might have next
RANGE_NOTES = 8  # either side, that show which keys the hands are over,
RANGE_MARGIN = 2  # with so many semitones more
PAUSE_FACTOR = 2.0  # a pause begins at this many usual silences,
PAUSE_MARGIN = 0.2  # and these seconds more,
FULL_PAUSE = 1.0  # and is a whole one after these further seconds

STRUCK = np.dtype(
    [
        ("keystroke", "i8"),  # its row in the performance
        ("time", "f8"),
        ("pitch", "i8"),
        ("certainty", "f8"),
        ("surprise", "f8"),  # in nats, to a listener who does not know the score
        ("pause", "f8"),  # before it, from 0 to 1
        ("low", "i8"),  # the keys from `low` up to `high` are being played
        ("high", "i8"),
    ]
)


def struck_table(notes: Sequence[Note]) -> Table:
    """A STRUCK table in order of time. If there are any notes, one at least was surely played."""
    struck: Table = np.zeros(len(notes), STRUCK)
    if not notes:
        return struck
    struck["keystroke"] = np.arange(len(notes))
    for name in ("time", "pitch", "certainty"):
        struck[name] = [getattr(note, name) for note in notes]
    struck = struck[np.argsort(struck["time"], kind="stable")]

    is_sure = struck["certainty"] >= PLAYED
    sure = struck[is_sure]
    latest = np.maximum(np.cumsum(is_sure) - 1, 0)  # a doubtful note is judged among the sure ones
    struck["surprise"] = _surprise(struck["pitch"], _windows(sure["pitch"], AROUND)[latest])
    struck["pause"][is_sure] = _pauses(sure["time"])
    near = _windows(sure["pitch"], RANGE_NOTES)[latest]
    struck["low"] = near.min(1) - RANGE_MARGIN
    struck["high"] = near.max(1) + RANGE_MARGIN + 1
    return shifted_down(struck, 0)


def shifted_down(struck: Table, shift: int) -> Table:
    """With the pitches that are written for an instrument that sounds so many semitones above the score."""
    struck = struck.copy()
    for name in ("pitch", "low", "high"):
        struck[name] = (struck[name] - shift).clip(0, PITCHES - 1)
    return struck


def _windows(values: np.ndarray, reach: int) -> np.ndarray:
    return sliding_window_view(np.pad(values, reach, "symmetric"), 2 * reach + 1)


def _surprise(pitches: np.ndarray, around: np.ndarray) -> np.ndarray:
    share = np.maximum((around == pitches[:, None]).sum(1), 1) / around.shape[1]
    leaps = np.abs(np.diff(pitches, prepend=pitches[0]))
    return np.clip(-np.log(share) * np.where((leaps <= 2) | (leaps == OCTAVE), COMMONPLACE, 1), *SURPRISE)


def _pauses(times: np.ndarray) -> np.ndarray:
    silences = np.diff(times, prepend=-np.inf)
    between_chords = silences > CHORD_SECONDS
    usual = np.median(_windows(silences[between_chords].clip(max=FULL_PAUSE), RANGE_NOTES), axis=1)
    beyond = silences - PAUSE_FACTOR * usual[np.cumsum(between_chords) - 1] - PAUSE_MARGIN
    return (beyond / FULL_PAUSE).clip(0, 1)
