"""The training loop of both models, which resumes from a checkpoint."""

import os
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from leafturn.models.weights import Stored
from leafturn.offline.files.writing import replacing

from .optimiser import optimisers

REPORT_EVERY = 250  # steps, after which a checkpoint is saved too
WARM_UP = 60  # steps
LONGEST_GRADIENT = 5
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
WORKERS = max((os.cpu_count() or 1) - 1, 1)

Draw = Callable[[np.random.Generator], dict[str, np.ndarray]]


class Batches(Dataset):
    """Each step has its own seed, so its batch is the same whichever worker draws it."""

    def __init__(self, draw: Draw, seed: int) -> None:
        self.draw, self.seed = draw, seed

    def __getitem__(self, step: int) -> dict[str, np.ndarray]:
        return self.draw(np.random.default_rng([self.seed, step]))


def one_thread_each(_: object = None) -> None:
    cv2.setNumThreads(0)
    threadpool_limits(1)


def share_of_rate(step: int, steps: int) -> float:
    """The learning rate rises, stays for the first third, and then falls evenly to a hundredth."""
    return min((step + 1) / WARM_UP, 1, 0.01 + 1.5 * (1 - step / steps))


def train(
    network: Stored,
    draw: Draw,
    losses: Callable[[Stored, dict[str, Tensor]], Tensor],
    steps: int,
    rate: float,
    seed: int,
    checkpoint: Path,
    workers: int = WORKERS,
    precision: torch.dtype = torch.float32,
) -> None:
    """Train in place. `losses` gives the parts of a batch's loss. The weights so far lie beside the checkpoint.

    `workers` are the processes that draw batches. With none, this one does. `precision` is that of Muon's steps.
    """
    network.to(DEVICE, memory_format=torch.channels_last).train()
    layers = [layer for layer in network.modules() if isinstance(layer, torch.nn.Conv2d | torch.nn.Linear)]
    steppers = optimisers([layer.weight for layer in layers[1:-1]], network, rate, precision)
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    first = 0
    if checkpoint.exists():
        first, *states = torch.load(checkpoint, DEVICE, weights_only=True)
        for holder, state in zip((network, *steppers), states):
            holder.load_state_dict(state)
    cv2.setNumThreads(0)  # its threads would not survive the fork
    batches = DataLoader(
        Batches(draw, seed),
        batch_size=None,
        sampler=range(first, steps),
        num_workers=workers,
        pin_memory=DEVICE.type == "cuda",
        worker_init_fn=one_thread_each,
        multiprocessing_context="fork" if workers else None,
    )
    history, started = [], time.monotonic()
    for step, batch in enumerate(batches, first):
        parts = losses(network, {name: part.to(DEVICE, non_blocking=True).float() for name, part in batch.items()})
        network.zero_grad()
        parts.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), LONGEST_GRADIENT)
        for stepper in steppers:
            stepper.param_groups[0]["lr"] = stepper.defaults["lr"] * share_of_rate(step, steps)
            stepper.step()
        history.append(parts.detach())
        if (step + 1) % REPORT_EVERY == 0 or step + 1 == steps:
            means, history = torch.stack(history).mean(0).cpu().numpy().round(3), []
            print(f"step {step + 1}, {time.monotonic() - started:.0f} s, losses {means}", flush=True)
            network.save(checkpoint.with_suffix(".npz"))  # first, as no step follows the last checkpoint
            with replacing(checkpoint) as partial:
                torch.save([step + 1, *(holder.state_dict() for holder in (network, *steppers))], partial)
