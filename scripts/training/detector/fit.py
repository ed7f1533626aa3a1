"""The detector's loss."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from leafturn.models.detector.network import CHANNELS, Maps, Network, sample
from leafturn.models.detector.symbols import HEAD_KINDS, SPACE, SYMBOL, Kind, Trait

from ..loop import DEVICE, WORKERS, train
from .crops import Cropper

FROZEN_LAYERS = 2  # they see only strokes, and are the dearest to train
JITTER = 0.5  # pixels, on the points at which classes, boxes and traits are read
SIGN_WEIGHT = 2  # of the signs' energy, against every other part of the loss
BOX_BETA = 0.3  # staff spaces, where the boxes' loss turns from square to linear
LOSS_DIVISOR = 200
EMPTY_LOGIT = -5  # with which new energies start, because nearly every cell is empty


def draw(croppers: list[Cropper], rng: np.random.Generator) -> dict[str, np.ndarray]:
    """A batch, of one example from each cropper."""
    batch = [cropper.example(rng) for cropper in croppers]
    labels = np.zeros((len(batch), max(len(example.symbols) for example in batch) + 1), SYMBOL)
    for row, example in zip(labels, batch):
        row[: len(example.symbols)] = example.symbols
    points = np.stack([labels["x"], labels["y"]], -1)
    is_head = (labels["confidence"] > 0) & (labels["kind"] < HEAD_KINDS)
    is_accidental = (labels["kind"] >= Kind.SHARP) & (labels["kind"] <= Kind.DOUBLE_FLAT)
    applies = np.where(np.arange(len(Trait)) == Trait.IN_KEY, is_accidental[..., None], is_head[..., None])
    return {
        "ink": np.stack([example.ink for example in batch]),
        "head_energy": np.stack([example.head_energy for example in batch]),
        "sign_energy": np.stack([example.sign_energy for example in batch]),
        "points": points + rng.normal(0, JITTER, points.shape),
        "is_head": is_head,
        "kinds": labels["kind"] * is_head,
        "sizes": np.stack([labels["width"], labels["height"]], -1) / SPACE,
        "traits": np.nan_to_num(labels["traits"]),
        "known": applies & ~np.isnan(labels["traits"]),
    }


def energy_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cross entropy, weighted towards the cells that are still wrong."""
    known = target >= 0
    target = target.clamp(min=0)
    weight = (logits.detach().sigmoid() - target).abs() * known
    return functional.binary_cross_entropy_with_logits(logits, target, weight, reduction="sum")


def losses(network: Network, batch: dict[str, Tensor]) -> Tensor:
    with torch.autocast(DEVICE.type, torch.bfloat16):
        maps = network(batch["ink"].to(memory_format=torch.channels_last))
    maps = Maps(*(part.float() for part in maps))
    classes = sample(maps.head_class, batch["points"])
    boxes = sample(maps.box, batch["points"])
    traits = sample(maps.traits, batch["points"])
    class_losses = functional.cross_entropy(classes.transpose(1, 2), batch["kinds"].long(), reduction="none")
    box_losses = functional.smooth_l1_loss(boxes, batch["sizes"], beta=BOX_BETA, reduction="none").sum(2)
    parts = [
        energy_loss(maps.head_energy, batch["head_energy"]),
        SIGN_WEIGHT * energy_loss(maps.sign_energy.contiguous(), batch["sign_energy"]),
        (class_losses * batch["is_head"]).sum(),
        (box_losses * batch["is_head"]).sum(),
        functional.binary_cross_entropy_with_logits(traits, batch["traits"], batch["known"], reduction="sum"),
    ]
    return torch.stack(parts) / LOSS_DIVISOR


def grown_network(start: Path, seed: int) -> Network:
    """A network that answers as the weights in `start` do, which may have fewer channels and fewer kinds of sign."""
    torch.manual_seed(seed)
    network = Network()
    network.output.weight.data.zero_()
    network.output.bias.data.fill_(EMPTY_LOGIT)
    energies = CHANNELS["head_energy"] + CHANNELS["sign_energy"]
    others = sum(CHANNELS.values()) - energies
    with np.load(start) as arrays:
        for name, value in network.state_dict().items():
            known = torch.from_numpy(arrays[name])
            if name.startswith("output"):  # the new kinds come between the known ones and the other maps
                _fill_corner(value[energies:], known[-others:])
                known = known[:-others]
            _fill_corner(value, known)
    return network


def _fill_corner(tensor: Tensor, part: Tensor) -> None:
    tensor[tuple(slice(size) for size in part.shape)] = part


def fit(network: Network, croppers: list[Cropper], steps: int, rate: float, seed: int, checkpoint: Path) -> None:
    network.to_fine[:FROZEN_LAYERS].requires_grad_(False)
    # On two cores, a process that draws batches would leave the machine nothing.
    train(network, partial(draw, croppers), losses, steps, rate, seed, checkpoint, workers=WORKERS - 1)
