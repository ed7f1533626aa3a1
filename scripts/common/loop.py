"""The training loop of both models, which resumes from a checkpoint."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from leafturn.models.weights import Stored
from torch import Tensor

from .optimiser import optimisers

REPORT_EVERY = 200
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def tensor(array: np.ndarray | list[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array)).to(DEVICE)


def train(
    network: Stored,
    losses: Callable[[np.random.Generator], Tensor],
    steps: int,
    rate: float,
    seed: int,
    checkpoint: Path,
) -> None:
    """Train in place. `losses` draws a batch and returns the parts of its loss.

    The weights so far lie beside the checkpoint, as .npz.
    """
    network.to(DEVICE, memory_format=torch.channels_last).train()
    layers = [layer for layer in network.modules() if isinstance(layer, torch.nn.Conv2d | torch.nn.Linear)]
    steppers = optimisers([layer.weight for layer in layers[1:-1]], network, rate)
    first = 0
    if checkpoint.exists():
        first, *states = torch.load(checkpoint, DEVICE)
        for holder, state in zip((network, *steppers), states):
            holder.load_state_dict(state)
    history, started = [], time.monotonic()
    for step in range(first, steps):
        parts = losses(np.random.default_rng([seed, step]))
        network.zero_grad()
        parts.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        for stepper in steppers:
            share = min((step + 1) / 60, 1, 0.01 + 1.5 * (1 - step / steps))
            stepper.param_groups[0]["lr"] = stepper.defaults["lr"] * share
            stepper.step()
        history.append(parts.detach().cpu().numpy())
        if (step + 1) % REPORT_EVERY == 0 or step + 1 == steps:
            means = np.mean(history[-REPORT_EVERY:], 0).round(3)
            print(f"step {step + 1}, {time.monotonic() - started:.0f} s, losses {means}", flush=True)
            torch.save([step + 1, *(holder.state_dict() for holder in (network, *steppers))], checkpoint)
            network.save(checkpoint.with_suffix(".npz"))
