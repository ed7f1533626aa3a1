"""Precision, recall and average precision for each class, on degraded engravings that were not trained on."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafturn.models.detector.inference import Detector
from leafturn.models.detector.symbols import SPACE, Kind, Symbols, of_kind
from leafturn.models.sheet import CONFIDENT

from ...common.report import table
from .store import OVERSAMPLING, LabelledPage, ink_in
from .wear import degrade

KINDS = [kind for kind in Kind if kind != Kind.OCTAVE_LINE]  # a line is not a countable object
# How far a detection may be from its label, in staff spaces.
REACH = (
    dict.fromkeys(Kind, 1.0)
    | dict.fromkeys((Kind.FILLED, Kind.HALF, Kind.WHOLE), 0.4)
    | dict.fromkeys((Kind.DA_CAPO, Kind.DAL_SEGNO, Kind.FINE, Kind.CODA), 2.5)
)


class Guess(NamedTuple):
    confidence: float
    hit: bool


def report(weights: Path, pages: list[LabelledPage], wear: float) -> None:
    detector = Detector(weights=weights)
    rng = np.random.default_rng(0)
    guesses: dict[Kind, list[Guess]] = {kind: [] for kind in KINDS}
    counts = dict.fromkeys(KINDS, 0)
    for page in pages:
        found = found_on(page, detector, wear, rng)
        for kind in KINDS:
            centres = np.unique(centres_of(of_kind(page.symbols, kind))) / OVERSAMPLING  # a unison is printed once
            counts[kind] += len(centres)
            guesses[kind] += _judged(of_kind(found, kind), centres, REACH[kind] * SPACE)

    rows = []
    for kind in filter(counts.get, KINDS):
        percentages = [100.0 * share for share in _measures(guesses[kind], counts[kind])]
        rows.append([kind.name.lower().replace("_", " "), counts[kind], *percentages])
    table(["Class", "Count", "Precision", "Recall", "AP"], rows)


def found_on(page: LabelledPage, detector: Detector, wear: float, rng: np.random.Generator) -> Symbols:
    """Once the page is degraded, in the detector's pixels."""
    height, width = page.grey.shape
    grey = page.grey[: height - height % OVERSAMPLING, : width - width % OVERSAMPLING]
    return detector.detect([degrade(ink_in(grey), rng, 0 if page.has_pale_heads else wear)])[0]


def centres_of(symbols: Symbols) -> np.ndarray:
    """As complex numbers."""
    return symbols["x"] + 1j * symbols["y"]


def _judged(found: Symbols, unfound: np.ndarray, reach: float) -> list[Guess]:
    """From the surest down, each detection takes the nearest label that is left, if that is in reach."""
    guesses = []
    for detection in np.sort(found, order="confidence")[::-1]:
        distances = np.abs(unfound - centres_of(detection))
        hit = bool(distances.min(initial=np.inf) <= reach)
        if hit:
            unfound = np.delete(unfound, distances.argmin())
        guesses.append(Guess(detection["confidence"], hit))
    return guesses


def _measures(guesses: list[Guess], count: int) -> tuple[float, float, float]:
    """Precision, recall and average precision, against `count` labels."""
    hits = np.array([guess.hit for guess in sorted(guesses, reverse=True)], float)
    kept = [guess.hit for guess in guesses if guess.confidence >= CONFIDENT]
    precision = sum(kept) / max(len(kept), 1)
    recall = sum(kept) / max(count, 1)
    precision_so_far = np.cumsum(hits) / np.arange(1, len(hits) + 1)
    return precision, recall, precision_so_far @ hits / max(count, 1)
