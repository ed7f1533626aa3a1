"""The two methods that align frame by frame, by DTW: SEBA on sound, and TAFE on piano rolls (Simonetta et al. 2021)."""

from collections.abc import Callable

import numpy as np

from ...models.performance import PITCHES, Note, Performance
from ...models.transcriber.spectra import KEYS
from .features import FRAME_RATE, TINY, features
from .multiscale import multiscale_dtw
from .synthesis import RATE, synthesise

PAD = 0.3  # seconds of silence put round the score, for that round the recording
RINGING = 6.0  # between a piano and instruments that sustain
FIT_SAMPLING = 5  # cells of the path to each one at which the fit is measured

ROLL_RATE = 50  # frames a second
HELD = 1  # a key's value in a piano roll
STRUCK = 2

TimeMap = Callable[[np.ndarray], np.ndarray]  # from the score's seconds to the performance's


def as_performance(pitches: np.ndarray, onsets: np.ndarray, offsets: np.ndarray) -> Performance:
    notes = [Note(onset, pitch) for onset, pitch in zip(onsets.tolist(), pitches.tolist())]
    return Performance(notes, offsets.tolist(), float(offsets.max()))


def seba(score: Performance, sound: np.ndarray) -> tuple[TimeMap, float]:
    """Synthesise the score, and warp it to the sound by a harmonic and an onset distance.

    Also returns how much better the two fit along the path than at random, from 0 to 1.
    """
    start = max(score.notes[0].time - PAD, 0)
    end = score.duration + PAD
    samples = slice(int(start * RATE), int(end * RATE))
    written = features(synthesise(score, RINGING)[samples])
    recorded = features(sound[samples])
    path = multiscale_dtw(written, recorded, harmonic=KEYS)
    fit = _correlation(written[:, :KEYS], recorded[:, :KEYS], path[::FIT_SAMPLING])
    return _time_map(path / FRAME_RATE + start), fit


def tafe(score: Performance, heard: Performance) -> TimeMap:
    """Warp the score's piano roll to the transcription's, by cosine distance."""
    path = multiscale_dtw(_piano_roll(score), _piano_roll(heard), harmonic=PITCHES)
    return _time_map(path / ROLL_RATE)


def _correlation(first: np.ndarray, second: np.ndarray, path: np.ndarray) -> float:
    """Of the frames that a path pairs."""
    in_first, in_second = path.T
    one = first[in_first] - first.mean(0)
    other = second[in_second] - second.mean(0)
    return float((one * other).sum() / (np.linalg.norm(one) * np.linalg.norm(other) + TINY))


def _piano_roll(performance: Performance) -> np.ndarray:
    """(frames, PITCHES), with 0 where a key is silent."""
    length = round((max(performance.releases) + PAD) * ROLL_RATE)
    roll = np.zeros((length, PITCHES), np.float32)
    for note, release in zip(performance.notes, performance.releases):
        roll[round(note.time * ROLL_RATE) : round(release * ROLL_RATE), note.pitch] = HELD
    for note in performance.notes:
        roll[round(note.time * ROLL_RATE), note.pitch] = STRUCK
    return roll


def _time_map(path: np.ndarray) -> TimeMap:
    """`path` is in seconds. A time in the score goes to the mean of those that it is paired with."""
    in_score, in_performance = path.T
    score_times, groups = np.unique(in_score, return_inverse=True)
    played_times = np.bincount(groups, in_performance) / np.bincount(groups)
    return lambda times: np.interp(times, score_times, played_times)
