"""What the nets share. Each is written once for torch and NumPy.

torch trains them; NumPy listens, in far less memory and time.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

Array = Any  # of the library in use
Weights = Mapping[str, Array]


def linear(weights: Weights, name: str, values: Array) -> Array:
    flat = values.reshape(-1, values.shape[-1]) @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
    return flat.reshape(*values.shape[:-1], -1)


def relu(values: Array) -> Array:
    # torch's own has a far cheaper gradient than clipping has.
    return np.maximum(values, 0) if isinstance(values, np.ndarray) else values.relu()


def load_weights(path: Path) -> Weights:
    with np.load(path, allow_pickle=False) as arrays:
        return {name: np.asfortranarray(array, np.float32) for name, array in arrays.items()}
