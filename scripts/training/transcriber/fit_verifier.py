"""The verifier's examples, which are kept in shards on disk, and its loss."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy import optimize
from scipy.special import log_expit
from torch import Tensor
from torch.nn import functional

from leafturn.models.transcriber.evidence import Evidence, gather_evidence, in_bytes
from leafturn.models.transcriber.layers import Weights
from leafturn.models.transcriber.network import Verifier
from leafturn.models.transcriber.spectra import HOP, LOWEST_KEY
from leafturn.models.transcriber.verifier import Shape

from ..loop import train
from .clips import Clip
from .fit_proposer import DrawClip
from .proposals import judged, run_proposer

CLIP_FRAMES = 512
CLIPS_IN_A_SHARD = 110  # a quarter of an hour
BATCH = 1536
SHARDS_IN_A_BATCH = 12
LEAST_IMPORTANCE = 0.3  # how often a candidate that the proposer is sure of is drawn, against one that it doubts


class Shard(NamedTuple):
    """Clips end to end, and their candidates."""

    fine: np.ndarray
    proposals: np.ndarray
    frames: np.ndarray
    keys: np.ndarray
    importance: np.ndarray
    real: np.ndarray

    def evidence(self, rows: np.ndarray) -> Evidence:
        frames = self.frames[rows]
        return gather_evidence(self.fine, self.proposals, frames, self.keys[rows], frames - frames % CLIP_FRAMES)


def examples_in(clip: Clip, proposer: Weights, first_frame: int) -> Shard:
    proposed = run_proposer(proposer, clip.sound)
    real, known = judged(proposed.times(), proposed.keys + LOWEST_KEY, clip)
    chances = proposed.chances()
    importance = np.maximum(2 * np.sqrt(chances * (1 - chances)), LEAST_IMPORTANCE)
    candidates = (first_frame + proposed.frames, proposed.keys, importance, real)
    return Shard(proposed.fine, in_bytes(proposed.proposals), *(column[known] for column in candidates))


def make_shard(folder: Path, draw_clip: DrawClip, proposer: Weights, seed: int, number: int) -> Shard:
    """Make it unless it is there, and map it into memory."""
    paths = [folder / f"{number:04}" / f"{field}.npy" for field in Shard._fields]
    if not paths[-1].exists():
        rng = np.random.default_rng([seed, number])
        starts = CLIP_FRAMES * np.arange(CLIPS_IN_A_SHARD)
        parts = [examples_in(draw_clip(CLIP_FRAMES * HOP, rng), proposer, start) for start in starts]
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        for path, column in zip(paths, zip(*parts)):
            np.save(path, np.concatenate(column))
    return Shard(*(np.asarray(np.load(path, mmap_mode="r")) for path in paths))


def draw_batch(shards: list[Shard], rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Doubtful candidates are drawn more often and weigh that much less, so the chances stay calibrated."""
    parts = []
    for index in rng.integers(len(shards), size=SHARDS_IN_A_BATCH):
        shard = shards[index]
        rows = rng.choice(len(shard.real), BATCH // SHARDS_IN_A_BATCH, p=shard.importance / shard.importance.sum())
        parts.append((*shard.evidence(rows), shard.real[rows], shard.importance.mean() / shard.importance[rows]))
    return {name: np.concatenate(part) for name, part in zip((*Evidence._fields, "real", "weights"), zip(*parts))}


def losses(network: Verifier, batch: dict[str, Tensor]) -> Tensor:
    logits = network(batch["patches"], batch["context"])
    return functional.binary_cross_entropy_with_logits(logits, batch["real"], batch["weights"])[None]


def new_verifier(shape: Shape, seed: int) -> Verifier:
    torch.manual_seed(seed)
    return Verifier(shape)


def fit_verifier(
    network: Verifier, shards: list[Shard], steps: int, rate: float, seed: int, checkpoint: Path, workers: int
) -> None:
    train(network, partial(draw_batch, shards), losses, steps, rate, seed, checkpoint, workers)


@torch.no_grad()
def calibrate(network: Verifier, shards: list[Shard]) -> None:
    """Platt scaling, folded into the last layer. A net is too sure of itself on a piano that it never heard."""
    network.cpu()
    parts = []
    for shard in shards:
        for rows in np.array_split(np.arange(len(shard.real)), len(shard.real) // BATCH):
            parts.append(network(*map(torch.from_numpy, shard.evidence(rows))).numpy())
    logits = np.concatenate(parts).astype(float)
    signs = np.where(np.concatenate([shard.real for shard in shards]), 1, -1)
    scale, shift = optimize.minimize(lambda line: -log_expit(signs * (line[0] * logits + line[1])).mean(), (1, 0)).x
    print(f"calibration: logits times {scale:.3f}, plus {shift:.3f}")
    network.output.weight.mul_(scale)
    network.output.bias.mul_(scale).add_(shift)
