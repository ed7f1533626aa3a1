"""The detector's loss and its training loop, which resumes from a checkpoint."""

import time
from pathlib import Path

import numpy as np
import torch
from leafturn.models.detector.network import Maps, Network, sample
from leafturn.models.detector.symbols import HEAD_KINDS, SPACE, SYMBOL, Kind, Trait
from torch import Tensor
from torch.nn import functional

from .crops import Cropper, Example
from .optimiser import optimisers

BATCH = 10
REPORT_EVERY = 200


def energy_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cross entropy, weighted towards the cells that are still wrong."""
    known, target = target >= 0, target.clamp(min=0)
    weight = (logits.detach().sigmoid() - target).abs() * known
    return functional.binary_cross_entropy_with_logits(logits, target, weight, reduction="sum")


def losses(maps: Maps, batch: list[Example], rng: np.random.Generator) -> Tensor:
    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(maps.box.device)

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
        energy_loss(maps.head_energy, tensor(np.stack([example.head_energy for example in batch]))),
        2 * energy_loss(maps.sign_energy, tensor(np.stack([example.sign_energy for example in batch]))),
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
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device, memory_format=torch.channels_last).train()
    hidden = [w for w in network.parameters() if w.ndim == 4 and w.shape[1] > 1 and w is not network.output.weight]
    steppers = optimisers(hidden, network, rate)
    first = 0
    if checkpoint.exists():
        first, *states = torch.load(checkpoint, device)
        for holder, state in zip((network, *steppers), states):
            holder.load_state_dict(state)
    history, started = [], time.monotonic()
    for step in range(first, steps):
        rng = np.random.default_rng([seed, step])
        batch = [croppers[index % len(croppers)].example(rng) for index in range(BATCH)]
        ink = torch.from_numpy(np.stack([example.ink for example in batch]))
        parts = losses(network(ink.to(device, memory_format=torch.channels_last)), batch, rng)
        network.zero_grad()
        parts.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        for stepper in steppers:
            share = min((step + 1) / 60, 1, 0.01 + 1.5 * (1 - step / steps))
            stepper.param_groups[0]["lr"] = stepper.defaults["lr"] * share
            stepper.step()
        history.append(parts.detach().cpu().numpy())
        if (step + 1) % REPORT_EVERY == 0:
            means = np.mean(history[-REPORT_EVERY:], 0).round(3)
            print(f"step {step + 1}, {time.monotonic() - started:.0f} s, energies class box traits {means}", flush=True)
            torch.save([step + 1, *(holder.state_dict() for holder in (network, *steppers))], checkpoint)
            network.save(checkpoint.with_suffix(".npz"))
