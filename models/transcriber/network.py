"""A small causal net that gathers each key's harmonics. One set of weights serves every key."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..weights import Stored
from .spectra import KEYS, WINDOWS

# Semitones from a key: its own partials, its neighbours, and the keys of which it is a partial.
PARTIALS = (-24, -19, -12, -2, -1, 0, 1, 2, 12, 19, 24, 28, 31, 34, 36, 38, 40)
RIVALS = (-28, -24, -19, -12, -7, -1, 1, 7, 12, 19)
BANDS, WIDTH, SUMMARY = 10, 40, 6
ONSET, SOUNDING, VELOCITY = range(3)

# The last frames that each convolution over time has seen. An empty one stands for the start of a sound.
Memory = dict[nn.Module, Tensor]


def _gather(values: Tensor, offsets: tuple[int, ...]) -> Tensor:
    """(..., semitones, channels) to (..., KEYS, offsets * channels)."""
    below = -offsets[0]
    padded = functional.pad(values, (0, 0, below, KEYS + offsets[-1] - values.shape[-2]))
    return torch.cat([padded[..., below + offset : below + offset + KEYS, :] for offset in offsets], -1)


def _over_time(convolution: nn.Conv2d, values: Tensor, memory: Memory) -> Tensor:
    reach = (convolution.kernel_size[0] - 1) * convolution.dilation[0]
    past = memory[convolution] if convolution in memory else values[:, :1].expand(-1, reach, -1, -1)
    joined = torch.cat([past, values], 1)
    memory[convolution] = joined[:, -reach:]
    if convolution.kernel_size[1] == 1:  # on a few frames a matrix product has far less overhead
        taps = [joined[:, start : start + values.shape[1]] for start in range(0, reach + 1, convolution.dilation[0])]
        return functional.linear(torch.cat(taps, -1), convolution.weight.transpose(1, 2).flatten(1), convolution.bias)
    return convolution(joined.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class Network(Stored):
    def __init__(self) -> None:
        super().__init__()
        self.bands = nn.Conv2d(len(WINDOWS), BANDS, (4, 4), (1, 2), (0, 1))
        self.partials = nn.Linear(BANDS * len(PARTIALS), WIDTH)
        self.keys = nn.Parameter(torch.zeros(KEYS, WIDTH))
        self.near = nn.Conv2d(WIDTH, WIDTH, (3, 1))
        self.summary = nn.Linear(WIDTH, SUMMARY)
        self.rivals = nn.Linear(SUMMARY * len(RIVALS), WIDTH)
        self.everything = nn.Linear(2 * SUMMARY, WIDTH)
        self.far = nn.Conv2d(WIDTH, WIDTH, (3, 1), dilation=(3, 1))
        self.last = nn.Conv2d(WIDTH, WIDTH, (2, 1))
        self.output = nn.Linear(WIDTH, 3)

    def forward(self, spectra: Tensor, memory: Memory) -> Tensor:
        """(batch, frames, quarter tones, windows) to (batch, frames, KEYS, 3) logits, DELAY frames late."""
        bands = _over_time(self.bands, spectra, memory).relu()
        keys = (self.partials(_gather(bands, PARTIALS)) + self.keys).relu()
        keys = keys + _over_time(self.near, keys, memory).relu()
        summary = self.summary(keys).relu()
        overall = torch.cat([summary.mean(2, keepdim=True), summary.amax(2, keepdim=True)], -1)
        keys = (keys + self.rivals(_gather(summary, RIVALS)) + self.everything(overall)).relu()
        keys = keys + _over_time(self.far, keys, memory).relu()
        return self.output(_over_time(self.last, keys, memory).relu())
