"""Labelled pages on disk: a grey PNG and a table of symbols each.

A label with confidence 0 is a blank, where nothing is learnt, and a trait of NaN is unknown.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from leafturn.models.detector.symbols import SPACE, Symbols

OVERSAMPLING = 2  # ink spreads and breaks at a finer scale than the detector sees
STORED_SPACE = SPACE * OVERSAMPLING
WHITE = 255


@dataclass
class LabelledPage:
    grey: np.ndarray
    symbols: Symbols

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
