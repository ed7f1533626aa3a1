"""From ink to symbols: run the network, and take each basin of its energy as one object."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn.utils import fuse_conv_bn_eval

from .network import HEAD_STRIDE, SIZE_MULTIPLE, STRIDE, Maps, Network, sample
from .symbols import HEAD_KINDS, SPACE, SYMBOL, WEIGHTS, Kind, Symbols

CUT_LEVEL = 0.15  # basins shallower than this are dropped
GPU_BATCH = 8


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
    def __init__(self, device: str | None = None, weights: Path = WEIGHTS) -> None:
        self.device = choose_device(device)
        self.batch_size = 1 if self.device.type == "cpu" else GPU_BATCH
        network = Network().load(weights).eval()
        _fuse_batch_norms(network)
        self._network = network.to(self.device)

    @torch.inference_mode()
    def detect(self, inks: Sequence[np.ndarray]) -> list[Symbols]:
        """The symbols on each picture of ink (0 to 1, staff lines SPACE pixels apart)."""
        if not inks:
            return []
        channels_last = torch.from_numpy(_padded_batch(inks)).to(self.device).permute(0, 3, 1, 2)
        maps = [part.cpu() for part in self._network(channels_last)]
        return [_symbols(Maps(*(part[index : index + 1] for part in maps))) for index in range(len(inks))]


def _fuse_batch_norms(network: Network) -> None:
    """Fold each into the convolution before it."""
    blocks = [module for module in network.modules() if isinstance(module, torch.nn.Sequential)]
    for block in blocks:
        for index, (first, second) in enumerate(pairwise(list(block))):
            if isinstance(first, torch.nn.Conv2d) and isinstance(second, torch.nn.BatchNorm2d):
                block[index] = fuse_conv_bn_eval(first, second)
                block[index + 1] = torch.nn.Identity()


def _padded_batch(inks: Sequence[np.ndarray]) -> np.ndarray:
    """(pictures, height, width, 1), with paper added below and on the right up to a size that the network takes."""
    largest = np.max([ink.shape for ink in inks], axis=0)
    size = largest + -largest % SIZE_MULTIPLE
    batch = np.zeros((len(inks), *size, 1), np.float32)
    for padded, ink in zip(batch, inks):
        height, width = ink.shape
        padded[:height, :width, 0] = ink
    return batch


def _basins(energy: np.ndarray, stride: int, kind: Kind) -> Symbols:
    """A symbol at each peak of the energy, placed by the centre of mass of the 3 by 3 cells round it."""
    deep = energy > CUT_LEVEL
    if kind != Kind.OCTAVE_LINE:  # a line is one long valley, and all of it is wanted
        deep &= energy == cv2.dilate(energy, np.ones((3, 3), np.uint8))
    cell_y, cell_x = np.nonzero(deep)
    around = np.arange(3)
    patches = np.pad(energy, 1)[cell_y[:, None, None] + around[:, None], cell_x[:, None, None] + around] ** 2
    weights = patches / patches.sum((1, 2), keepdims=True)
    found = np.zeros(len(cell_y), SYMBOL)
    found["kind"] = kind
    found["confidence"] = energy[cell_y, cell_x]
    found["x"] = (cell_x - 0.5 + weights.sum(1) @ around) * stride
    found["y"] = (cell_y - 0.5 + weights.sum(2) @ around) * stride
    return found


def _symbols(maps: Maps) -> Symbols:
    """Of a batch of one picture: its noteheads, and then its signs."""
    heads = _basins(maps.head_energy[0, 0].sigmoid().numpy(), HEAD_STRIDE, Kind.FILLED)
    sign_energies = enumerate(maps.sign_energy[0].contiguous().sigmoid().numpy(), HEAD_KINDS)
    signs = [_basins(energy, STRIDE, Kind(kind)) for kind, energy in sign_energies if energy.max() > CUT_LEVEL]
    found = np.concatenate([heads, *signs])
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
