"""A deep watershed detector: a fully convolutional net with energy, class and box outputs."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional

from ..weights import Stored
from .symbols import HEAD_KINDS, SIGN_KINDS, Trait

STRIDE = 4  # input pixels to a cell of every output but the noteheads' energy
HEAD_STRIDE = 2  # the heads of a chord touch, so their basins need finer cells
SIZE_MULTIPLE = 16
FIELD = 128  # pixels from a cell, beyond which no ink affects it

# How many channels each of the Maps has at STRIDE, in their order.
CHANNELS = {
    "head_energy": (STRIDE // HEAD_STRIDE) ** 2,
    "sign_energy": SIGN_KINDS,
    "head_class": HEAD_KINDS,
    "box": 2,
    "traits": len(Trait),
}


class Maps(NamedTuple):
    """Logits, each (batch, channels, height, width); `box` is a width and a height in staff spaces."""

    head_energy: Tensor
    sign_energy: Tensor
    head_class: Tensor
    box: Tensor
    traits: Tensor


def _layer(inputs: int, outputs: int, *, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    size = 4 if stride == 2 else 3  # an even kernel keeps a coarse cell centred on the pixels that it covers
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding=dilation, dilation=dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(Stored):
    """Takes ink from 0 to 1, (batch, 1, height, width), with both sizes multiples of SIZE_MULTIPLE."""

    def __init__(self) -> None:
        super().__init__()
        self.to_fine = nn.Sequential(_layer(1, 16, stride=2), _layer(16, 32, stride=2), _layer(32, 32))
        self.to_middle = nn.Sequential(_layer(32, 64, stride=2), _layer(64, 64))
        self.to_coarse = _layer(64, 96, stride=2)
        self.context = nn.ModuleList([_layer(96, 96), _layer(96, 96, dilation=2)])
        self.from_coarse = nn.Conv2d(96, 64, 1)
        self.middle = _layer(64, 64)
        self.from_middle = nn.Conv2d(64, 32, 1)
        self.fine = _layer(32, 64)
        self.output = nn.Conv2d(64, sum(CHANNELS.values()), 1)

    def forward(self, ink: Tensor) -> Maps:
        return maps_of(self.logits(ink))

    def logits(self, ink: Tensor) -> Tensor:
        """All the maps' channels in one tensor, at STRIDE."""
        fine = self.to_fine(ink)
        middle = self.to_middle(fine)
        coarse = self.to_coarse(middle)
        for layer in self.context:
            coarse = coarse + layer(coarse)
        middle = self.middle(functional.interpolate(self.from_coarse(coarse), scale_factor=2).add_(middle))
        fine = self.fine(functional.interpolate(self.from_middle(middle), scale_factor=2).add_(fine))
        return self.output(fine)


def maps_of(logits: Tensor) -> Maps:
    head_energy, *others = logits.split(list(CHANNELS.values()), dim=1)
    return Maps(functional.pixel_shuffle(head_energy, STRIDE // HEAD_STRIDE), *others)


def sample(maps: Tensor, points: Tensor) -> Tensor:
    """Read STRIDE maps at (batch, count, 2) points, x and y in pixels. Returns (batch, count, channels)."""
    height, width = maps.shape[-2:]
    extent = points.new_tensor([width, height]) * STRIDE
    grid = (2 * points / extent - 1).clamp(-1, 1)[:, None]
    return functional.grid_sample(maps, grid, align_corners=False)[:, :, 0].transpose(1, 2)
