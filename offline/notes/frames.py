"""The two methods that align frame by frame: SEBA on sound, and TAFE on piano rolls (Simonetta et al. 2021)."""

from collections.abc import Callable

import numpy as np
from scipy import fft
from scipy.ndimage import maximum_filter1d

from ...models.performance import Note, Performance
from ...models.transcriber.spectra import KEYS, LOWEST_KEY
from .multiscale import multiscale_dtw
from .synthesis import RATE, synthesise

FRAME_RATE = 100
HOP = RATE // FRAME_RATE
ROLL_RATE = 50
PAD = 0.3  # seconds of silence put round the score, for that round the recording
HARMONIC_WINDOW, ONSET_WINDOW = 2048, 1024
COMPRESSION = 10.0
ONSET_WEIGHT, ONSET_REACH, ONSET_FADE = 0.5, 2, 10  # the last two in frames
RINGING = 6.0  # between a piano and instruments that sustain

TimeMap = Callable[[np.ndarray], np.ndarray]


def sounding_span(sound: np.ndarray) -> tuple[float, float]:
    """When the music starts and ends, in seconds."""
    frames = np.pad(sound, (0, -len(sound) % HOP)).reshape(-1, HOP)
    levels = np.sqrt(np.einsum("ij,ij->i", frames, frames))
    loud = np.flatnonzero(levels >= 0.04 * np.percentile(levels, 95))
    return loud[0] / FRAME_RATE, (loud[-1] + 1) / FRAME_RATE


def as_performance(pitches: np.ndarray, onsets: np.ndarray, offsets: np.ndarray) -> Performance:
    notes = [Note(onset, pitch) for onset, pitch in zip(onsets.tolist(), pitches.tolist())]
    return Performance(notes, offsets.tolist(), float(offsets.max()))


def seba(score: Performance, sound: np.ndarray) -> tuple[TimeMap, float]:
    """Synthesise the score, and warp it to the sound by a harmonic and an onset distance.

    Also returns how much better the two fit along the path than at random, from 0 to 1.
    """
    start, end = max(score.notes[0].time - PAD, 0), score.duration + PAD
    played = synthesise(score, RINGING)
    ours, theirs = (_features(part[int(start * RATE) : int(end * RATE)]) for part in (played, sound))
    harmonic = ours.shape[1] // 2
    path = multiscale_dtw(ours, theirs, harmonic)
    one, other = (part[rows[::5], :harmonic] - part[:, :harmonic].mean(0) for part, rows in zip((ours, theirs), path.T))
    fit = float((one * other).sum() / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-9))
    return _time_map(path / FRAME_RATE + start), fit


def tafe(score: Performance, heard: Performance) -> TimeMap:
    """Warp the score's piano roll to the transcription's, by cosine distance."""
    return _time_map(multiscale_dtw(_roll(score), _roll(heard), 128) / ROLL_RATE)


def _roll(performance: Performance) -> np.ndarray:
    """0 where a key is silent, 1 where it is held, and 2 at its onset."""
    roll = np.zeros((round((max(performance.releases) + PAD) * ROLL_RATE), 128), np.float32)
    for note, release in zip(performance.notes, performance.releases):
        roll[round(note.time * ROLL_RATE) : round(release * ROLL_RATE), note.pitch] = 1
    for note in performance.notes:
        roll[round(note.time * ROLL_RATE), note.pitch] = 2
    return roll


def _time_map(path: np.ndarray) -> TimeMap:
    places, rows = np.unique(path[:, 0], return_inverse=True)
    moments = np.bincount(rows, path[:, 1]) / np.bincount(rows)
    return lambda times: np.interp(times, places, moments)


def _pitch_levels(sound: np.ndarray, length: int) -> np.ndarray:
    """(frames, KEYS) magnitudes, with frame n centred on sample n * HOP."""
    hertz = fft.rfftfreq(length, 1 / RATE)
    centres = 440 * 2 ** ((np.arange(KEYS) + LOWEST_KEY - 69) / 12)
    bank = np.maximum(1 - np.abs(hertz[:, None] - centres) / np.maximum(0.06 * centres, hertz[1]), 0).astype(np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(sound, length // 2), length)[::HOP]
    window, parts = np.hanning(length).astype(np.float32), []
    for first in range(0, len(frames), 1000):
        parts.append(np.square(np.abs(np.asarray(fft.rfft(frames[first : first + 1000] * window)))) @ bank)
    levels = np.sqrt(np.concatenate(parts))
    return levels / (np.percentile(levels.max(1), 90) + 1e-9)


def _features(sound: np.ndarray) -> np.ndarray:
    """Harmonic features, then as many onset features. Octaves are kept apart, which times voices better than chroma."""
    harmonic = np.log1p(COMPRESSION * _pitch_levels(sound, HARMONIC_WINDOW))
    quick = np.log1p(COMPRESSION * _pitch_levels(sound, ONSET_WINDOW))
    padded = np.pad(quick, ((ONSET_REACH, ONSET_REACH), (0, 0)))
    rises = np.maximum(padded[2 * ONSET_REACH :] - padded[: -2 * ONSET_REACH], 0)
    strength = maximum_filter1d(np.linalg.norm(rises, axis=1), 2 * FRAME_RATE)
    rises /= np.maximum(strength, 0.2 * np.median(strength) + 1e-6)[:, None]
    onsets = rises.copy()
    for age in range(1, ONSET_FADE):
        onsets[age:] = np.maximum(onsets[age:], rises[:-age] * np.sqrt(1 - age / ONSET_FADE))
    return np.concatenate([harmonic, ONSET_WEIGHT * onsets], 1)
