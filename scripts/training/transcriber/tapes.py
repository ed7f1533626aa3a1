"""Clips as spectra on disk. Sound is dear to make, so every stage learns from the same tapes."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafturn.models.transcriber.spectra import HOP, Analyser

from ...common.keeping import keep_arrays
from .clips import Clip

CLIP_FRAMES = 768  # about twice what the transcriber remembers
CLIPS_ON_A_TAPE = 73  # a quarter of an hour
AT_ONCE = 32  # frames, whose work still fits in a processor's cache
COARSE_STEPS = 25  # in a byte, for each unit of the coarse spectra

DrawClip = Callable[[int, np.random.Generator], Clip]  # of so many samples


class Tape(NamedTuple):
    fine: np.ndarray  # (clips, frames, channels, bands)
    coarse: np.ndarray  # (clips, frames, bands, windows), in COARSE_STEPS
    notes: np.ndarray  # a clip's number, and then a row of its notes
    unsure: np.ndarray  # the same for its doubts

    def labels(self, clip: int) -> Clip:
        """That clip without its sound."""
        return Clip(np.zeros(0), *(rows[rows[:, 0] == clip, 1:] for rows in (self.notes, self.unsure)))

    def spectra(self, clip: int, frames: slice = slice(None)) -> np.ndarray:
        """What the proposer hears."""
        return self.coarse[clip, frames] * np.float32(1 / COARSE_STEPS)


def taped(clip: Clip, number: int) -> Tape:
    analyser = Analyser()
    parts = [analyser.feed(samples) for samples in clip.sound.reshape(-1, AT_ONCE * HOP)]
    fine = np.concatenate([part.fine for part in parts])
    coarse = (np.concatenate([part.coarse for part in parts]) * COARSE_STEPS).round().clip(-127, 127).astype(np.int8)
    return Tape(fine[None], coarse[None], *(np.insert(rows, 0, number, 1) for rows in (clip.notes, clip.unsure)))


def make_tape(folder: Path, draw_clip: DrawClip, seed: int, number: int) -> Tape:
    def record() -> Iterable[np.ndarray]:
        rng = np.random.default_rng([seed, number])
        clips = [taped(draw_clip(CLIP_FRAMES * HOP, rng), clip) for clip in range(CLIPS_ON_A_TAPE)]
        return map(np.concatenate, zip(*clips))

    return Tape(*keep_arrays(folder / f"{number:04}", Tape._fields, record))
