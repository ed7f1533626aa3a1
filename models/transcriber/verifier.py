"""The second stage: a far larger net that gives each candidate its chance of being a struck key.

Nearly every key in nearly every frame is plainly not struck, so the work is spent only where there is doubt.
One small net reads the patch at each partial, and a residual net weighs what they found.
"""

from collections.abc import Callable
from typing import NamedTuple

from .evidence import CONTEXT, PATCH, RATIOS
from .layers import Array, Weights, linear, relu


class Shape(NamedTuple):
    patch: int = PATCH
    context: int = CONTEXT
    patch_width: int = 96
    patch_summary: int = 32
    width: int = 224
    depth: int = 3  # residual blocks

    def sizes(self) -> dict[str, tuple[int, int]]:
        """Each layer's inputs and outputs."""
        blocks = {f"{half}{block}": (self.width, self.width) for block in range(self.depth) for half in ("in", "out")}
        return {
            "context": (self.context, self.width),
            "patch": (self.patch, self.patch_width),
            "summary": (self.patch_width, self.patch_summary),
            "partials": (len(RATIOS) * self.patch_summary, self.width),
            **blocks,
            "output": (self.width, 1),
        }


def _no_dropout(values: Array) -> Array:
    return values


def verify(weights: Weights, patches: Array, context: Array, dropout: Callable[[Array], Array] = _no_dropout) -> Array:
    """A logit for each candidate. `dropout` is for training."""
    partials = relu(linear(weights, "patch", patches) + weights["ratios"])
    partials = relu(linear(weights, "summary", partials)).reshape(len(partials), -1)
    state = linear(weights, "partials", dropout(partials)) + linear(weights, "context", dropout(context))
    block = 0
    while f"in{block}.weight" in weights:
        hidden = relu(linear(weights, f"in{block}", relu(state)))
        state = state + linear(weights, f"out{block}", dropout(hidden))
        block += 1
    return linear(weights, "output", relu(state))[:, 0]
