"""Muon for convolutions. torch's own takes matrices only, and always works in bfloat16, which few CPUs do quickly."""

import torch
from torch import Tensor, nn

MOMENTUM = 0.92
WEIGHT_DECAY = 0.02


class Muon(torch.optim.Optimizer):
    """Momentum with each update made orthogonal (Jordan et al. 2024), which small nets learn much faster from."""

    def __init__(self, parameters: list[nn.Parameter], lr: float, weight_decay: float, precision: torch.dtype) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})
        self.precision = precision

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None:  # it is frozen
                    continue
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - MOMENTUM)
                update = orthogonalised(weight.grad.lerp(momentum, MOMENTUM).flatten(1).to(self.precision))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(update.view(weight.shape), alpha=-group["lr"])


def orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz iterations that bring every singular value near 1."""
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


def optimisers(
    hidden: list[nn.Parameter], network: nn.Module, rate: float, precision: torch.dtype
) -> list[torch.optim.Optimizer]:
    """Muon for the `hidden` weights and Adam for the rest."""
    rest = [weight for weight in network.parameters() if all(weight is not other for other in hidden)]
    return [Muon(hidden, rate, WEIGHT_DECAY, precision), torch.optim.Adam(rest, rate / 3, (0.9, 0.99))]
