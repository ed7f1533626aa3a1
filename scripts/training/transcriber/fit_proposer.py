"""The proposer's targets and loss."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from leafturn.models.performance import LOWEST_KEY
from leafturn.models.transcriber.network import Proposer
from leafturn.models.transcriber.proposer import ONSET, SOUNDING, VELOCITY, frame_time
from leafturn.models.transcriber.spectra import FRAME_SECONDS, KEYS

from ..loop import train
from .clips import DOUBT_SECONDS, Clip
from .playing import END, START
from .tapes import CLIP_FRAMES, CLIPS_ON_A_TAPE, Tape

BATCH = 6
FRAMES = 96  # of a clip that the net sees
LEAD_IN = 40  # frames at a clip's start, which only fill the room with sound
WARM_UP = 8  # frames before the net's memory is full
PARTS = (1.0, 0.15, 0.3)  # the weights of onset, sounding and velocity
RECALL = 2.0  # extra weight of an onset: the verifier can refuse a candidate, but cannot find one
UNKNOWN = -1
LEARNING_RATE = 0.002


def targets_of(clip: Clip, first_frame: int) -> np.ndarray:
    """(FRAMES, KEYS, 3): onset, sounding and velocity."""
    times = frame_time(np.arange(FRAMES) + first_frame)
    targets = np.zeros((FRAMES, KEYS, 3), np.float32)
    targets[..., VELOCITY] = UNKNOWN
    for time, pitch in clip.unsure:
        targets[np.abs(times - time) < DOUBT_SECONDS, int(pitch) - LOWEST_KEY, ONSET] = UNKNOWN
    last_heard = np.fmax(clip.notes[:, START] + DOUBT_SECONDS, clip.notes[:, END])
    nearby = (last_heard > times[0]) & (clip.notes[:, START] < times[-1] + DOUBT_SECONDS)
    for start, end, pitch, velocity in clip.notes[nearby]:
        key = targets[:, int(pitch) - LOWEST_KEY]
        peak = np.clip(1.25 - np.abs(times - start) / (2 * FRAME_SECONDS), 0, 1)
        key[:, ONSET] = np.where(peak > 0, np.maximum(key[:, ONSET], peak), key[:, ONSET])
        key[(times >= start) & (times < end), SOUNDING] = 1
        key[peak > 0.5, VELOCITY] = UNKNOWN if np.isnan(velocity) else velocity
    if np.isnan(clip.notes).any():
        targets[..., SOUNDING] = UNKNOWN
    return targets


def draw_batch(tapes: Sequence[Tape], rng: np.random.Generator) -> dict[str, np.ndarray]:
    spectra = []
    targets = []
    for index in rng.integers(len(tapes), size=BATCH):
        clip = int(rng.integers(CLIPS_ON_A_TAPE))
        first = int(rng.integers(LEAD_IN, CLIP_FRAMES - FRAMES))
        spectra.append(tapes[index].spectra(clip, slice(first, first + FRAMES)))
        targets.append(targets_of(tapes[index].labels(clip), first))
    return {"spectra": np.stack(spectra), "targets": np.stack(targets)}


def losses(network: Proposer, batch: dict[str, Tensor]) -> Tensor:
    logits = network(batch["spectra"].bfloat16())[:, WARM_UP:].float()
    targets = batch["targets"][:, WARM_UP:]
    weights = (targets != UNKNOWN) * targets.new_tensor(PARTS)
    weights[..., ONSET] *= 1 + RECALL * targets[..., ONSET]
    each = functional.binary_cross_entropy_with_logits(logits, targets.clamp(min=0), weights, reduction="none")
    return each.sum((0, 1, 2)) / (FRAMES * BATCH)


def fit_proposer(network: Proposer, tapes: Sequence[Tape], steps: int, seed: int, checkpoint: Path) -> None:
    train(
        network,
        partial(draw_batch, tapes),
        losses,
        steps,
        LEARNING_RATE,
        seed,
        checkpoint,
        workers=0,
        precision=torch.bfloat16,
    )
