"""The batches, loss and calibration of the verifier, and of the arbiter, which is a net of its form."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy import optimize
from scipy.special import log_expit
from torch import Tensor
from torch.nn import functional

from leafturn.models.transcriber.hindsight import SIZES
from leafturn.models.transcriber.network import Verifier
from leafturn.models.transcriber.verifier import Shape

from ..loop import Draw, train
from .shards import Shard, logits_of

SHARDS_IN_A_BATCH = 12
FROM_A_SHARD = 128  # candidates


def batches_from(shards: Sequence[Shard]) -> Draw:
    """Important candidates are drawn more often and weigh that much less, so the chances stay calibrated."""
    importances = [shard.importance() for shard in shards]
    totals = [np.cumsum(importance, dtype=float) for importance in importances]

    def draw(rng: np.random.Generator) -> dict[str, np.ndarray]:
        batch = {}
        for part, index in enumerate(rng.integers(len(shards), size=SHARDS_IN_A_BATCH)):
            total = totals[index]
            rows = np.searchsorted(total, np.sort(rng.uniform(0, total[-1], FROM_A_SHARD)))
            batch[f"patches{part}"], batch[f"context{part}"] = shards[index].evidence(rows)
            batch[f"real{part}"] = shards[index].real[rows]
            batch[f"weights{part}"] = total[-1] / len(total) / importances[index][rows]
        return batch

    return draw


def losses(network: Verifier, batch: dict[str, Tensor], dropout: float) -> Tensor:
    def joined(name: str, kind: torch.dtype) -> Tensor:
        return torch.cat([batch[f"{name}{part}"].to(kind) for part in range(SHARDS_IN_A_BATCH)])

    logits = network(joined("patches", torch.bfloat16), joined("context", torch.bfloat16), dropout).float()
    return functional.binary_cross_entropy_with_logits(
        logits, joined("real", torch.float), joined("weights", torch.float)
    )[None]


def fit_verifier(
    network: Verifier, shards: Sequence[Shard], steps: int, rate: float, seed: int, checkpoint: Path, dropout: float = 0
) -> None:
    torch.manual_seed(seed)
    train(
        network,
        batches_from(shards),
        partial(losses, dropout=dropout),
        steps,
        rate,
        seed,
        checkpoint,
        workers=0,
        precision=torch.bfloat16,
    )


@torch.no_grad()
def new_arbiter(verifier: Verifier) -> Verifier:
    """It starts as the verifier, with no weight on what only it is shown."""
    arbiter = Verifier(Shape(*SIZES))
    for wide, narrow in zip(arbiter.parameters(), verifier.parameters()):
        wide.zero_()[..., : narrow.shape[-1]] = narrow
    return arbiter


class Calibration(NamedTuple):
    scale: float
    shift: float
    cross_entropy: float  # of a candidate, once the logits are scaled and shifted
    f1: float  # among the candidates


def calibration_of(network: Verifier, shards: Sequence[Shard]) -> Calibration:
    """Platt scaling. A net is too sure of itself on a piano that it never heard."""
    logits = np.concatenate([logits_of(network, shard)[shard.known] for shard in shards]).astype(float)
    real = np.concatenate([shard.real[shard.known] for shard in shards])
    signs = np.where(real, 1, -1)
    best = optimize.minimize(lambda line: -log_expit(signs * (line[0] * logits + line[1])).mean(), (1, 0))
    scale, shift = best.x
    heard = scale * logits + shift > 0
    return Calibration(scale, shift, best.fun, 2 * real[heard].sum() / (heard.sum() + real.sum()))


@torch.no_grad()
def calibrate(network: Verifier, shards: Sequence[Shard]) -> None:
    """The scale and shift are folded into the last layer."""
    scale, shift, *_ = calibration_of(network, shards)
    print(f"calibration: logits times {scale:.3f}, plus {shift:.3f}")
    network.output.weight.mul_(scale)
    network.output.bias.mul_(scale).add_(shift)
