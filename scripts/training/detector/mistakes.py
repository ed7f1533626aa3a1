"""Hard examples: where a first round of training still errs on its own pages, for the next round to look again."""

from pathlib import Path

import numpy as np

from leafturn.models.detector.inference import Detector
from leafturn.models.detector.symbols import SPACE, SYMBOL, Kind, Symbols, of_kind
from leafturn.models.sheet import CONFIDENT

from .precision import KINDS, REACH, centres_of, found_on
from .store import MISTAKE, OVERSAMPLING, LabelledPage

TEMPTED = 0.35  # the confidence from which a false detection counts
MOST_OF_A_KIND = 2  # on a page, so that one hard font or one common kind does not take every crop


def mark_mistakes(weights: Path, pages: list[LabelledPage], wear: float, fully_labelled_from: Kind) -> None:
    """Add a MISTAKE label at each. A detection of a kind before `fully_labelled_from` may be right without a label."""
    detector = Detector(weights=weights)
    rng = np.random.default_rng(0)
    for page in pages:
        found = found_on(page, detector, wear, rng)
        places = []
        for kind in KINDS:
            missed, false = _errors(of_kind(page.symbols, kind), of_kind(found, kind), REACH[kind] * SPACE)
            places += list(rng.permutation([*missed, *(false if kind >= fully_labelled_from else [])])[:MOST_OF_A_KIND])
        marks = np.zeros(len(places), SYMBOL)
        marks["kind"], marks["confidence"] = MISTAKE, 1
        marks["x"], marks["y"] = OVERSAMPLING * np.real(places), OVERSAMPLING * np.imag(places)
        page.symbols = np.concatenate([page.symbols, marks])


def _errors(labels: Symbols, found: Symbols, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """The centres of the labels that were missed, and of the detections that have neither a label nor a blank."""
    wanted = centres_of(labels) / OVERSAMPLING
    near = np.abs(wanted[:, None] - centres_of(found)) <= reach
    is_missed = (labels["confidence"] > 0) & ~near[:, found["confidence"] > CONFIDENT].any(1)
    is_false = (found["confidence"] > TEMPTED) & ~near.any(0)
    return wanted[is_missed], centres_of(found)[is_false]
