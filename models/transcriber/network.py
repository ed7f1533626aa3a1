"""The transcriber's nets as torch modules, for training."""

import torch
from torch import Tensor, nn

from ..weights import Stored
from . import proposer, verifier
from .evidence import RATIOS
from .spectra import KEYS


class Proposer(Stored):
    def __init__(self) -> None:
        super().__init__()
        self.keys = nn.Parameter(torch.zeros(KEYS, proposer.WIDTH))
        for name, (inputs, outputs) in proposer.SIZES.items():
            self.add_module(name, nn.Linear(inputs, outputs))

    def forward(self, spectra: Tensor) -> Tensor:
        return proposer.propose(torch, dict(self.named_parameters()), spectra, {})


class Verifier(Stored):
    def __init__(self, shape: verifier.Shape) -> None:
        super().__init__()
        self.ratios = nn.Parameter(torch.zeros(len(RATIOS), shape.patch_width))
        for name, (inputs, outputs) in shape.sizes().items():
            self.add_module(name, nn.Linear(inputs, outputs))

    def forward(self, patches: Tensor, context: Tensor) -> Tensor:
        return verifier.verify(dict(self.named_parameters()), patches, context)
