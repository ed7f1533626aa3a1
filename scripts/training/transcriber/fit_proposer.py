"""The proposer's targets and loss."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from leafturn.models.transcriber.network import Proposer
from leafturn.models.transcriber.proposer import ONSET, SOUNDING, VELOCITY, frame_time
from leafturn.models.transcriber.spectra import FRAME_SECONDS, HOP, KEYS, LOWEST_KEY, Analyser

from ..loop import train
from .clips import DOUBT_SECONDS, Clip

BATCH = 5
FRAMES = 110  # of a clip that the net sees
LEAD_IN = 40  # frames before them, which only fill the room with sound
WARM_UP = 8  # frames before the net's memory is full
PARTS = (1.0, 0.15, 0.3)  # the weights of onset, sounding and velocity
RECALL = 2.0  # extra weight of an onset: the verifier can refuse a candidate, but cannot find one
UNKNOWN = -1
LEARNING_RATE = 0.004

DrawClip = Callable[[int, np.random.Generator], Clip]  # of so many samples


def targets_of(clip: Clip) -> np.ndarray:
    """(FRAMES, KEYS, 3): onset, sounding and velocity."""
    times = frame_time(np.arange(FRAMES) + LEAD_IN)
    targets = np.zeros((FRAMES, KEYS, 3), np.float32)
    targets[..., VELOCITY] = UNKNOWN
    for time, pitch in clip.unsure:
        targets[np.abs(times - time) < DOUBT_SECONDS, int(pitch) - LOWEST_KEY, ONSET] = UNKNOWN
    for start, end, pitch, velocity in clip.notes:
        key = targets[:, int(pitch) - LOWEST_KEY]
        peak = np.clip(1.25 - np.abs(times - start) / (2 * FRAME_SECONDS), 0, 1)
        key[:, ONSET] = np.where(peak > 0, np.maximum(key[:, ONSET], peak), key[:, ONSET])
        key[(times >= start) & (times < end), SOUNDING] = 1
        key[peak > 0.5, VELOCITY] = UNKNOWN if np.isnan(velocity) else velocity
    if np.isnan(clip.notes).any():
        targets[..., SOUNDING] = UNKNOWN
    return targets


def losses(network: Proposer, batch: dict[str, Tensor]) -> Tensor:
    logits = network(batch["spectra"])[:, WARM_UP:]
    targets = batch["targets"][:, WARM_UP:]
    weights = (targets != UNKNOWN) * targets.new_tensor(PARTS)
    weights[..., ONSET] *= 1 + RECALL * targets[..., ONSET]
    each = functional.binary_cross_entropy_with_logits(logits, targets.clamp(min=0), weights, reduction="none")
    return each.sum((0, 1, 2)) / (100 * BATCH)


def fit_proposer(start: Path, draw_clip: DrawClip, steps: int, seed: int, checkpoint: Path, workers: int) -> None:
    """Go on from the weights at `start`."""

    def draw(rng: np.random.Generator) -> dict[str, np.ndarray]:
        clips = [draw_clip((LEAD_IN + FRAMES) * HOP, rng) for _ in range(BATCH)]
        return {
            "spectra": np.stack([Analyser().feed(clip.sound).coarse[LEAD_IN:] for clip in clips]),
            "targets": np.stack([targets_of(clip) for clip in clips]),
        }

    torch.manual_seed(seed)
    train(Proposer().load(start), draw, losses, steps, LEARNING_RATE, seed, checkpoint, workers)
