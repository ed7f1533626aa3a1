"""The transcriber as a torch module, for training."""

import torch
from torch import Tensor, nn

from ..weights import Stored
from .layers import SIZES, WIDTH, forward
from .spectra import KEYS


class Network(Stored):
    def __init__(self) -> None:
        super().__init__()
        self.keys = nn.Parameter(torch.zeros(KEYS, WIDTH))
        for name, (inputs, outputs) in SIZES.items():
            self.add_module(name, nn.Linear(inputs, outputs))

    def forward(self, spectra: Tensor) -> Tensor:
        return forward(torch, dict(self.named_parameters()), spectra, {})
