"""Labelled pages on disk: a grey PNG and a table of symbols each.

A label with confidence 0 is a blank, where nothing is learnt, and a trait of NaN is unknown.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage

from leafturn.models.detector.symbols import SPACE, Kind, Symbols

OVERSAMPLING = 2  # ink spreads and breaks at a finer scale than the detector sees
STORED_SPACE = SPACE * OVERSAMPLING
WHITE = 255
PALE = 80  # grey level
PALE_SHARE = 0.1  # of a page's filled heads

# The kinds of the labels that only draw crops to a place.
DECOY = 255  # it looks like a symbol, and is none
MISTAKE = 254  # the detector erred there


@dataclass
class LabelledPage:
    grey: np.ndarray
    symbols: Symbols

    @cached_property
    def has_pale_heads(self) -> bool:
        """A black-and-white scan would lose them."""
        heads = self.symbols[(self.symbols["kind"] == Kind.FILLED) & (self.symbols["confidence"] > 0)]
        greys = ndimage.map_coordinates(self.grey, [heads["y"], heads["x"]], order=0)
        return np.count_nonzero(greys > PALE) > PALE_SHARE * len(heads)

    def save(self, stem: Path) -> None:
        cv2.imwrite(f"{stem}.png", self.grey)
        np.save(f"{stem}.npy", self.symbols)


def ink_in(grey: np.ndarray) -> np.ndarray:
    """0 for white, and 1 for black."""
    return 1 - grey.astype(np.float32) / WHITE


def load_pages(folder: Path) -> list[LabelledPage]:
    def load(labels: Path) -> LabelledPage:
        return LabelledPage(cv2.imread(str(labels.with_suffix(".png")), cv2.IMREAD_GRAYSCALE), np.load(labels))

    with ThreadPoolExecutor() as pool:
        return list(pool.map(load, sorted(folder.glob("*.npy"))))
