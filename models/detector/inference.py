"""From ink to symbols: run the network, and take each basin of its energy as one object."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import fuse_conv_bn_eval

from ..errors import DeviceFailedError
from .network import FIELD, HEAD_STRIDE, SIZE_MULTIPLE, STRIDE, Maps, Network, maps_of, sample
from .symbols import HEAD_KINDS, SPACE, SYMBOL, WEIGHTS, Kind, Symbols

CUT_LEVEL = 0.15  # basins shallower than this are dropped
NEAR_CUT = math.log(CUT_LEVEL / (1 - CUT_LEVEL)) - 0.01  # as a logit, less room for rounding
AROUND = np.arange(3)  # the cells round a peak, across and down
GPU_BATCH = 8

# A GPU may go wrong without a word, so the processor reads a square of each batch as well.
CHECKED = 64  # pixels along its sides
LOGIT_ERROR = 0.2  # by which the two may differ, since CUDA multiplies with ten bits,
LOGIT_SHARE = 0.05  # besides this share of a logit


def choose_device(name: str | None) -> torch.device:
    """The named device, else the best one that works. Raises ValueError for a named one that does not."""
    if name is None:
        best = _best_device()
        return torch.device(best if _works(best) else "cpu")  # a card may be too old for this torch, or full
    if not _works(name):
        raise ValueError(f"The device '{name}' cannot be used here. Try --device cpu.")
    return torch.device(name)


def _best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _works(name: str) -> bool:
    with suppress(RuntimeError, AssertionError, ImportError):
        return torch.ones(1, device=name).add(1).item() == 2
    return False


class Detector:
    """`threads` are the processor's that it may use. By default torch decides."""

    def __init__(self, device: str | None = None, weights: Path = WEIGHTS, threads: int | None = None) -> None:
        self.device = choose_device(device)
        self.batch_size = 1 if self.device.type == "cpu" else GPU_BATCH
        self._threads = threads
        self._network = _fused(weights)
        for layer in self._network.modules():
            if isinstance(layer, torch.nn.Conv2d) and layer.kernel_size == (1, 1):
                layer.dilation = (2, 2)  # changes no sum, and makes one thread use oneDNN, which is thrice as fast
        self._gpu_network = None if self.device.type == "cpu" else _fused(weights)

    @torch.inference_mode()
    def detect(self, inks: Sequence[np.ndarray]) -> list[Symbols]:
        """The symbols on each picture of ink (0 to 1, staff lines SPACE pixels apart).

        Raises:
            DeviceFailedError: The GPU has stopped working, or gives other answers than the processor.
        """
        if not inks:
            return []
        batch = _padded_batch(inks)
        with _using_threads(self._threads):
            logits = self._on_gpu(self._gpu_network, batch) if self._gpu_network else self._on_processor(batch)
            return [_symbols(maps_of(own)) for own in logits.split(1)]

    def _on_processor(self, batch: np.ndarray) -> Tensor:
        channels_last = torch.from_numpy(batch).unsqueeze(3).permute(0, 3, 1, 2)
        return self._network.logits(channels_last)

    def _on_gpu(self, network: Network, batch: np.ndarray) -> Tensor:
        """It gets and gives only whole, contiguous tensors: MPS has misread slices of channels-last ones."""
        try:
            logits = network.to(self.device).logits(torch.from_numpy(batch).unsqueeze(1).to(self.device)).cpu()
        except RuntimeError as error:  # as torch's errors of memory, drivers and missing kernels all are
            raise DeviceFailedError(f"The device '{self.device}' failed.") from error
        if not (logits.sum().isfinite() and self._agrees(batch[-1], logits[-1])):
            raise DeviceFailedError(f"The device '{self.device}' gives wrong answers.")
        return logits

    def _agrees(self, ink: np.ndarray, logits: Tensor) -> bool:
        """Whether the processor sees the same round the middle of a picture's inkiest row, which is a staff line."""
        first = np.array([ink.sum(1).argmax(), ink.shape[1] // 2]) // SIZE_MULTIPLE * SIZE_MULTIPLE
        top, left = corner = (first - FIELD).clip(0)
        bottom, right = first + CHECKED + FIELD
        expected = self._on_processor(np.ascontiguousarray(ink[None, top:bottom, left:right]))[0]
        return torch.allclose(_square(logits, first), _square(expected, first - corner), LOGIT_SHARE, LOGIT_ERROR)


def _square(logits: Tensor, corner: np.ndarray) -> Tensor:
    top, left = corner // STRIDE
    side = CHECKED // STRIDE
    return logits[:, top : top + side, left : left + side]


@contextmanager
def _using_threads(count: int | None) -> Iterator[None]:
    """torch has one such setting for the whole program."""
    usual = torch.get_num_threads()
    torch.set_num_threads(min(count or usual, usual))
    try:
        yield
    finally:
        torch.set_num_threads(usual)


def _fused(weights: Path) -> Network:
    """With each batch norm folded into the convolution before it."""
    network = Network().load(weights).eval()
    blocks = [module for module in network.modules() if isinstance(module, torch.nn.Sequential)]
    for block in blocks:
        for index, (first, second) in enumerate(pairwise(list(block))):
            if isinstance(first, torch.nn.Conv2d) and isinstance(second, torch.nn.BatchNorm2d):
                block[index] = fuse_conv_bn_eval(first, second)
                block[index + 1] = torch.nn.Identity()
    return network


def _padded_batch(inks: Sequence[np.ndarray]) -> np.ndarray:
    """(pictures, height, width), with paper added below and on the right up to a size that the network takes."""
    largest = np.max([ink.shape for ink in inks], axis=0)
    size = largest + -largest % SIZE_MULTIPLE
    batch = np.zeros((len(inks), *size), np.float32)
    for index, ink in enumerate(inks):
        height, width = ink.shape
        batch[index, :height, :width] = ink
    return batch


def _basins(logits: Tensor, stride: int, first_kind: int) -> Symbols:
    """A symbol at each peak of each kind's energy, placed by the centre of mass of the 3 by 3 cells round it.

    `logits` are (kinds, height, width). Few cells are deep enough, so only those are turned into energy.
    """
    cells = logits.permute(1, 2, 0).numpy()
    height, width, _ = cells.shape
    cell_y, cell_x, kinds = np.unravel_index(np.flatnonzero(cells > NEAR_CUT), cells.shape)
    rows = cell_y[:, None, None] + AROUND[:, None] - 1
    columns = cell_x[:, None, None] + AROUND - 1
    patches = cells[rows.clip(0, height - 1), columns.clip(0, width - 1), kinds[:, None, None]]
    energies = torch.from_numpy(patches).sigmoid().numpy()
    energies *= (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)

    depths = energies[:, 1, 1]
    is_valley = kinds + first_kind == Kind.OCTAVE_LINE  # a line is one long valley, and all of it is wanted
    peaks = np.flatnonzero((depths > CUT_LEVEL) & (is_valley | (depths == energies.max((1, 2)))))
    peaks = peaks[np.argsort(kinds[peaks], kind="stable")]
    masses = energies[peaks] ** 2
    weights = masses / masses.sum((1, 2), keepdims=True)
    found = np.zeros(len(peaks), SYMBOL)
    found["kind"] = first_kind + kinds[peaks]
    found["confidence"] = depths[peaks]
    found["x"] = (cell_x[peaks] - 0.5 + weights.sum(1) @ AROUND) * stride
    found["y"] = (cell_y[peaks] - 0.5 + weights.sum(2) @ AROUND) * stride
    return found


def _symbols(maps: Maps) -> Symbols:
    """Of a batch of one picture: its noteheads, and then its signs."""
    heads = _basins(maps.head_energy[0], HEAD_STRIDE, Kind.FILLED)
    found = np.concatenate([heads, _basins(maps.sign_energy[0], STRIDE, HEAD_KINDS)])
    if not len(found):
        return found
    points = torch.from_numpy(np.stack([found["x"], found["y"]], -1))[None]
    found["traits"] = sample(maps.traits, points)[0].sigmoid().numpy()
    of_heads = slice(len(heads))
    found["kind"][of_heads] = sample(maps.head_class, points)[0, of_heads].argmax(1).numpy()
    widths, heights = sample(maps.box, points)[0, of_heads].numpy().T
    found["width"][of_heads] = widths * SPACE
    found["height"][of_heads] = heights * SPACE
    return found
