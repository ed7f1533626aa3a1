"""The detector's loss."""

from pathlib import Path

import numpy as np
import torch
from common.loop import tensor, train
from leafturn.models.detector.network import Maps, Network, sample
from leafturn.models.detector.symbols import HEAD_KINDS, SPACE, SYMBOL, Kind, Trait
from torch import Tensor
from torch.nn import functional

from .crops import Cropper, Example

BATCH = 10


def energy_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cross entropy, weighted towards the cells that are still wrong."""
    known, target = target >= 0, target.clamp(min=0)
    weight = (logits.detach().sigmoid() - target).abs() * known
    return functional.binary_cross_entropy_with_logits(logits, target, weight, reduction="sum")


def losses(maps: Maps, batch: list[Example], rng: np.random.Generator) -> Tensor:
    labels = np.zeros((len(batch), max(len(example.symbols) for example in batch) + 1), SYMBOL)
    for row, example in zip(labels, batch):
        row[: len(example.symbols)] = example.symbols
    points = np.stack([labels["x"], labels["y"]], -1)
    points = tensor(points + rng.normal(0, 0.5, points.shape).astype(np.float32))
    is_head = (labels["confidence"] > 0) & (labels["kind"] < HEAD_KINDS)
    is_accidental = (labels["kind"] >= Kind.SHARP) & (labels["kind"] <= Kind.DOUBLE_FLAT)
    applies = np.where(np.arange(len(Trait)) == Trait.IN_KEY, is_accidental[..., None], is_head[..., None])
    known, heads = tensor(applies & ~np.isnan(labels["traits"])), tensor(is_head)
    sizes = tensor(np.stack([labels["width"], labels["height"]], -1)[is_head] / SPACE)
    head_kinds, traits = tensor(labels["kind"][is_head]).long(), tensor(labels["traits"])[known]
    parts = [
        energy_loss(maps.head_energy, tensor([example.head_energy for example in batch])),
        2 * energy_loss(maps.sign_energy, tensor([example.sign_energy for example in batch])),
        functional.cross_entropy(sample(maps.head_class, points)[heads], head_kinds, reduction="sum"),
        functional.smooth_l1_loss(sample(maps.box, points)[heads], sizes, beta=0.3, reduction="sum"),
        functional.binary_cross_entropy_with_logits(sample(maps.traits, points)[known], traits, reduction="sum"),
    ]
    return torch.stack(parts) / (20 * BATCH)


def new_network(seed: int) -> Network:
    torch.manual_seed(seed)
    network = Network()
    network.output.bias.data[: sum(network.sizes[:2])] = -5  # nearly every cell is empty
    return network


def fit(network: Network, croppers: list[Cropper], steps: int, rate: float, seed: int, checkpoint: Path) -> None:
    """Train in place, taking examples from the croppers in turn."""

    def batch_losses(rng: np.random.Generator) -> Tensor:
        batch = [croppers[index % len(croppers)].example(rng) for index in range(BATCH)]
        ink = tensor([example.ink for example in batch]).to(memory_format=torch.channels_last)
        return losses(network(ink), batch, rng)

    train(network, batch_losses, steps, rate, seed, checkpoint)
