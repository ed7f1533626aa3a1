"""The transcriber's loss."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from leafturn.models.transcriber.layers import ONSET
from leafturn.models.transcriber.network import Network

from ..loop import train
from .playing import Example

BATCH = 6
WARM_UP = 8  # frames before the net's memory is full
PARTS = (1.0, 0.15, 0.3)  # the weights of onset, sounding and velocity


def new_network(seed: int) -> Network:
    torch.manual_seed(seed)
    network = Network()
    network.output.bias.data[ONSET] = -5
    return network


def losses(network: Network, batch: dict[str, Tensor]) -> Tensor:
    logits, targets = network(batch["spectra"])[:, WARM_UP:], batch["targets"][:, WARM_UP:]
    weights = (targets >= 0) * targets.new_tensor(PARTS)
    weights[..., ONSET] *= 1 + targets[..., ONSET]
    each = functional.binary_cross_entropy_with_logits(logits, targets.clamp(min=0), weights, reduction="none")
    return each.sum((0, 1, 2)) / (100 * BATCH)


def fit(
    network: Network,
    sources: list[Callable[[np.random.Generator], Example]],
    steps: int,
    rate: float,
    seed: int,
    checkpoint: Path,
) -> None:
    def draw(rng: np.random.Generator) -> dict[str, np.ndarray]:
        batch = [sources[index % len(sources)](rng) for index in range(BATCH)]
        return {name: np.stack(parts) for name, parts in zip(Example._fields, zip(*batch))}

    train(network, draw, losses, steps, rate, seed, checkpoint)
