"""The proposer's candidates in a clip, and which of them are real."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from leafturn.models.performance import LOWEST_KEY, Note
from leafturn.models.transcriber.candidates import find_peaks, peak_times
from leafturn.models.transcriber.layers import Weights
from leafturn.models.transcriber.proposer import ONSET, propose
from leafturn.models.transcriber.spectra import HOP, Analyser

from .clips import DOUBT_SECONDS, Clip
from .playing import PITCH, START

AT_ONCE = 32 * HOP  # samples, whose work still fits in a processor's cache
TOLERANCE = 0.05  # seconds within which a candidate is a note


class Proposed(NamedTuple):
    proposals: np.ndarray
    frames: np.ndarray
    keys: np.ndarray

    def times(self) -> np.ndarray:
        return peak_times(self.proposals, self.frames, self.keys)

    def chances(self) -> np.ndarray:
        return expit(self.proposals[self.frames, self.keys, ONSET].astype(float))

    def notes(self, least_chance: float) -> list[Note]:
        found = zip(self.times().tolist(), self.keys.tolist(), self.chances().tolist())
        return sorted(Note(time, LOWEST_KEY + key, 64, chance) for time, key, chance in found if chance >= least_chance)


def run_proposer(weights: Weights, sound: np.ndarray) -> Proposed:
    analyser = Analyser()
    memory = {}
    proposals = []
    sound = sound[: len(sound) // HOP * HOP]
    for start in range(0, len(sound), AT_ONCE):
        spectra = analyser.feed(sound[start : start + AT_ONCE])
        proposals.append(propose(np, weights, spectra.coarse[None], memory)[0])
    proposals = np.concatenate(proposals)
    return Proposed(proposals, *find_peaks(proposals))


def judged(times: np.ndarray, pitches: np.ndarray, clip: Clip) -> tuple[np.ndarray, np.ndarray]:
    """For each heard note: whether it is the nearest to a true one and near enough, and whether that is known."""

    def distances(true_times: np.ndarray, true_pitches: np.ndarray) -> np.ndarray:
        return np.where(true_pitches[:, None] == pitches, np.abs(true_times[:, None] - times), np.inf)

    real = np.zeros(len(times), bool)
    if len(times):
        apart = distances(clip.notes[:, START], clip.notes[:, PITCH])
        real[apart.argmin(1)[apart.min(1) <= TOLERANCE]] = True
    return real, real | (distances(*clip.unsure.T) >= DOUBT_SECONDS).all(0)
