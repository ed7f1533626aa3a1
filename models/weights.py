"""Weights as plain arrays, which cannot run code when they are loaded."""

from pathlib import Path
from typing import Self

import numpy as np
import torch


class Stored(torch.nn.Module):
    """A network that is kept as an .npz file: matrices and kernels in half precision, and the rest in full."""

    def save(self, path: Path) -> None:
        state = {name: value.cpu() for name, value in self.state_dict().items()}
        arrays = {name: (value.half() if value.ndim > 1 else value).numpy() for name, value in state.items()}
        np.savez_compressed(path, allow_pickle=False, **arrays)

    def load(self, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as arrays:
            self.load_state_dict({name: torch.from_numpy(arrays[name]) for name in arrays})
        return self
