"""The streaming transcriber: sound in pieces of any length goes in, and notes come out."""

from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from ..performance import LOWEST_KEY, Note
from .candidates import PAST, WAIT, find_peaks, peak_times
from .evidence import LOWEST_LOGIT, MEMORY, gather_evidence, in_bytes
from .hindsight import LEAST_VERDICT, Verdicts, gather_hindsight
from .layers import load_weights
from .proposer import DELAY, SOUNDING, VELOCITY, Memory, propose
from .spectra import CHANNELS, FINE, FRAME_SECONDS, HOP, KEYS, SEMITONES, Analyser
from .tuning import Tuner
from .verifier import verify

WEIGHTS = Path(__file__).parent  # the folder of proposer.npz, verifier.npz and arbiter.npz
LATENCY = DELAY + WAIT  # frames from an onset to its note
KEPT = PAST + WAIT  # frames of the past that a new frame's candidates need
REMEMBERED = MEMORY + KEPT  # and that their evidence needs
RETUNE_EVERY = 16  # frames
LEAST_CERTAINTY = 0.05  # a score can still make use of so faint a note
MOST_CERTAINTY = 0.999  # 1 is for keyboards


def one_thread() -> AbstractContextManager:
    """The blocks are far too small to share, and idle threads would spin."""
    return threadpool_limits(1, "blas")


class StreamingTranscriber:
    """Its notes depend only on the sound so far, and not on how that is cut into pieces.

    A note's certainty is the calibrated chance that its key was struck within 50 ms of its time.
    """

    def __init__(self, weights: Path = WEIGHTS, tuner: Tuner | None = None) -> None:
        """`tuner` is one that already knows the piano."""
        self.tuner = tuner or Tuner()
        self._proposer = load_weights(weights / "proposer.npz")
        self._verifier = load_weights(weights / "verifier.npz")
        self._arbiter = load_weights(weights / "arbiter.npz")
        self._analyser = Analyser()
        self._memory: Memory = {}
        self._waiting = np.zeros(0, np.float32)
        self._frames = 0
        self._fine = np.zeros((REMEMBERED, CHANNELS, FINE * SEMITONES), np.uint8)
        self._proposals = np.full((KEPT, KEYS, 3), LOWEST_LOGIT, np.float32)
        self._proposal_bytes = in_bytes(np.full((REMEMBERED, KEYS, 3), LOWEST_LOGIT))
        # The verdicts' frames count from REMEMBERED before the sound. Judging a first one, whose chance is nil,
        # loads the compiled code that would else make the first note late.
        self._verdicts = Verdicts(np.array([PAST]), np.array([0]), np.zeros(1, np.float32))
        self._arbitrated(np.array([0]))

    def feed(self, samples: np.ndarray, sounding: list[np.ndarray] | None = None) -> list[tuple[float, Note]]:
        """New notes, each with the time at which it became known. `sounding` collects which keys sound.

        Hops that are waiting, in a file or after a stall, are worked on together. That gives the same notes sooner.
        """
        self._waiting = np.concatenate([self._waiting, samples])
        heard = []
        while hops := min(len(self._waiting) // HOP, RETUNE_EVERY - self._frames % RETUNE_EVERY):
            heard += self._advance(self._waiting[: hops * HOP], sounding)
            self._waiting = self._waiting[hops * HOP :]
            self._frames += hops
            if self._frames % RETUNE_EVERY == 0:
                self.tuner.retune()
        return sorted(heard)

    def _advance(self, samples: np.ndarray, sounding: list[np.ndarray] | None) -> list[tuple[float, Note]]:
        spectra = self._analyser.feed(samples, self.tuner.cents)
        proposals = propose(np, self._proposer, spectra.coarse[None], self._memory)[0]
        if sounding is not None:
            sounding.append(proposals[..., SOUNDING] > 0)
        self._fine = np.concatenate([self._fine[-REMEMBERED:], spectra.fine])
        self._proposals = np.concatenate([self._proposals[-KEPT:], proposals])
        self._proposal_bytes = np.concatenate([self._proposal_bytes[-REMEMBERED:], in_bytes(proposals)])
        frames, keys = find_peaks(self._proposals)
        if len(frames):
            frames, keys = self._verified(frames, keys)
        if not len(frames):
            return []
        chances = self._arbitrated(np.arange(-len(frames), 0) + len(self._verdicts.frames))
        times = peak_times(self._proposals, frames, keys) + (self._frames - KEPT) * FRAME_SECONDS
        velocities = 127 * expit(self._proposals[frames, keys, VELOCITY])
        heard = []
        for index in np.flatnonzero(chances >= LEAST_CERTAINTY):
            hop = int(frames[index]) - PAST  # the one of these that completed the evidence
            note = Note(
                time=max(float(times[index]), 0.0),
                pitch=LOWEST_KEY + int(keys[index]),
                velocity=max(round(float(velocities[index])), 1),
                certainty=min(float(chances[index]), MOST_CERTAINTY),
            )
            self.tuner.add(spectra.power[hop], note.pitch, note.certainty)
            heard.append(((self._frames + hop + 1) * FRAME_SECONDS, note))
        return heard

    def _verified(self, frames: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The candidates that the verifier does not dismiss. Its verdicts on them are remembered."""
        evidence = gather_evidence(self._fine, self._proposal_bytes, frames + MEMORY, keys, np.zeros_like(frames))
        chances = expit(verify(self._verifier, *evidence))
        kept = chances >= LEAST_VERDICT
        new = (frames[kept] + MEMORY + self._frames, keys[kept], chances[kept])
        first = np.searchsorted(self._verdicts.frames, self._frames)
        self._verdicts = Verdicts(*(np.append(old[first:], more) for old, more in zip(self._verdicts, new)))
        return frames[kept], keys[kept]

    def _arbitrated(self, rows: np.ndarray) -> np.ndarray:
        """The final chances for these rows of the verdicts."""
        verdicts = self._verdicts._replace(frames=self._verdicts.frames - self._frames)
        evidence = gather_hindsight(self._fine, self._proposal_bytes, verdicts, rows, np.zeros_like(rows))
        return expit(verify(self._arbiter, *evidence))
