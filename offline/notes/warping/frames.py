"""The two methods that align frame by frame, by DTW: SEBA on sound, and TAFE on piano rolls (Simonetta et al. 2021)."""

from typing import NamedTuple

import numpy as np

from ....models.performance import PITCHES, Note, Performance
from ....models.transcriber.spectra import KEYS
from ..matcher.confidence import logistic
from ..synthesis import RATE, synthesise
from .features import FRAME_RATE, TINY, features
from .multiscale import multiscale_dtw

PAD = 0.3  # seconds of silence put round the score, for that round the recording
RINGING = 6.0  # between a piano and instruments that sustain
FIT_SAMPLING = 5  # cells of the path to each one at which the fit is measured

ROLL_RATE = 50  # frames a second
HELD = 1  # a key's value in a piano roll
STRUCK = 2

FIT_SECONDS = 0.5  # either side of a note, over which the fit gives its confidence
EVEN_FIT = 0.3  # at which a note is as likely within 0.1 s of its time as not,
FIT_ODDS = 6.0  # and the log of the odds for each unit more


class Warp(NamedTuple):
    """A path of DTW, with an entry for each of the score's frames."""

    written: np.ndarray  # the score's seconds
    played: np.ndarray  # the performance's: the mean of those that the frame is paired with
    fits: np.ndarray  # the correlation of the two round it
    fit: float  # and along the whole path, where 0 is no better than at random

    def times(self, written: np.ndarray) -> np.ndarray:
        return np.interp(written, self.written, self.played)

    def confidence(self, written: np.ndarray) -> np.ndarray:
        return logistic(FIT_ODDS * (np.interp(written, self.written, self.fits) - EVEN_FIT))


def as_performance(pitches: np.ndarray, onsets: np.ndarray, offsets: np.ndarray) -> Performance:
    notes = [Note(onset, pitch) for onset, pitch in zip(onsets.tolist(), pitches.tolist())]
    return Performance(notes, offsets.tolist(), float(offsets.max()))


def seba(score: Performance, sound: np.ndarray) -> Warp:
    """Synthesise the score, and warp it to the sound by a harmonic and an onset distance."""
    start = max(score.notes[0].time - PAD, 0)
    end = score.duration + PAD
    samples = slice(int(start * RATE), int(end * RATE))
    written = features(synthesise(score, RINGING)[samples])
    recorded = features(sound[samples])
    path = multiscale_dtw(written, recorded, harmonic=KEYS)
    return _warp(written[:, :KEYS], recorded[:, :KEYS], path, FRAME_RATE, start)


def tafe(score: Performance, heard: Performance) -> Warp:
    """Warp the score's piano roll to the transcription's, by cosine distance."""
    written, played = _piano_roll(score), _piano_roll(heard)
    return _warp(written, played, multiscale_dtw(written, played, harmonic=PITCHES), ROLL_RATE, 0)


def _piano_roll(performance: Performance) -> np.ndarray:
    """(frames, PITCHES), with 0 where a key is silent."""
    length = round((max(performance.releases) + PAD) * ROLL_RATE)
    roll = np.zeros((length, PITCHES), np.float32)
    for note, release in zip(performance.notes, performance.releases):
        roll[round(note.time * ROLL_RATE) : round(release * ROLL_RATE), note.pitch] = HELD
    for note in performance.notes:
        roll[round(note.time * ROLL_RATE), note.pitch] = STRUCK
    return roll


def _warp(written: np.ndarray, played: np.ndarray, path: np.ndarray, rate: float, start: float) -> Warp:
    """From two sides' frames, which begin at `start` seconds, and the path between them."""
    frames, groups = np.unique(path[:, 0], return_inverse=True)
    partners = np.bincount(groups, path[:, 1]) / np.bincount(groups)

    in_score, in_performance = path[::FIT_SAMPLING].T
    one = written[in_score] - written.mean(0)
    other = played[in_performance] - played.mean(0)
    products = np.stack([(one * other).sum(1), (one * one).sum(1), (other * other).sum(1)], 1)
    sums = np.cumsum(np.pad(products, ((1, 0), (0, 0))), 0, float)
    firsts, stops = (np.searchsorted(in_score, frames + side * FIT_SECONDS * rate) for side in (-1, 1))
    fits = _correlation(*(sums[stops] - sums[firsts]).T)
    return Warp(frames / rate + start, partners / rate + start, fits, float(_correlation(*sums[-1])))


def _correlation(shared: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return shared / (np.sqrt(one * other) + TINY)
