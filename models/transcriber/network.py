"""The transcriber's nets as torch modules, for training."""

from functools import partial

import torch
from torch import Tensor, nn

from ..weights import Stored
from . import proposer, verifier
from .evidence import RATIOS
from .spectra import KEYS


def _weights(network: nn.Module, like: Tensor) -> dict[str, Tensor]:
    """A net works in the precision of its input."""
    return {name: weight.to(like.dtype) for name, weight in network.named_parameters()}


def _dropped(values: Tensor, share: float) -> Tensor:
    """Dropout. It takes eight chances from each random number, as torch's own is slow on a processor."""
    least = round(256 * share)
    if not least:
        return values
    numbers = values.new_empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    kept = numbers.view(torch.uint8)[: values.numel()].view(values.shape) >= least
    return values * kept.to(values.dtype) / (1 - least / 256)


class Proposer(Stored):
    def __init__(self) -> None:
        super().__init__()
        self.keys = nn.Parameter(torch.zeros(KEYS, proposer.WIDTH))
        for name, (inputs, outputs) in proposer.SIZES.items():
            self.add_module(name, nn.Linear(inputs, outputs))

    def forward(self, spectra: Tensor, memory: proposer.Memory | None = None) -> Tensor:
        return proposer.propose(torch, _weights(self, spectra), spectra, {} if memory is None else memory)


class Verifier(Stored):
    """With a wider Shape it is the arbiter."""

    def __init__(self, shape: verifier.Shape) -> None:
        super().__init__()
        self.ratios = nn.Parameter(torch.zeros(len(RATIOS), shape.patch_width))
        for name, (inputs, outputs) in shape.sizes().items():
            self.add_module(name, nn.Linear(inputs, outputs))

    def forward(self, patches: Tensor, context: Tensor, dropout: float = 0) -> Tensor:
        return verifier.verify(_weights(self, patches), patches, context, partial(_dropped, share=dropout))
