"""Precision, recall and average precision for each class, on degraded engravings that were not trained on."""

from pathlib import Path

import numpy as np

from leafturn.models.detector.inference import Detector
from leafturn.models.detector.symbols import SPACE, Kind, of_kind

from .crops import degrade
from .store import OVERSAMPLING, LabelledPage

THRESHOLD = 0.5
REACH = dict.fromkeys(Kind, 1.0) | dict.fromkeys((Kind.FILLED, Kind.HALF, Kind.WHOLE), 0.4)  # in staff spaces
REACH |= dict.fromkeys((Kind.DA_CAPO, Kind.DAL_SEGNO, Kind.FINE, Kind.CODA), 2.5)


def report(weights: Path, pages: list[LabelledPage]) -> None:
    detector, rng = Detector(weights=weights), np.random.default_rng(0)
    kinds = [kind for kind in Kind if kind != Kind.OCTAVE_LINE]  # a line is not a countable object
    answers: dict[Kind, list[tuple[float, bool]]] = {kind: [] for kind in kinds}
    counts = dict.fromkeys(kinds, 0)
    for page in pages:
        height, width = (size - size % OVERSAMPLING for size in page.grey.shape)
        (found,) = detector.detect([degrade(1 - page.grey[:height, :width].astype(np.float32) / 255, rng, 0.8)])
        for kind in kinds:
            labels = of_kind(page.symbols, kind)
            unfound = np.unique(labels["x"] + 1j * labels["y"]) / OVERSAMPLING  # a unison is printed once
            counts[kind] += len(unfound)
            for guess in np.sort(of_kind(found, kind), order="confidence")[::-1]:
                distances = np.abs(unfound - (guess["x"] + 1j * guess["y"]))
                hit = bool(distances.min(initial=np.inf) <= REACH[kind] * SPACE)
                unfound = np.delete(unfound, distances.argmin()) if hit else unfound
                answers[kind].append((guess["confidence"], hit))
    print("| Class | Count | Precision | Recall | AP |\n|---|---|---|---|---|")
    for kind in kinds:
        confidences, hits = np.array(sorted(answers[kind], reverse=True)).reshape(-1, 2).T
        kept, total = hits[confidences >= THRESHOLD], max(counts[kind], 1)
        average = (np.cumsum(hits) / np.arange(1, len(hits) + 1)) @ hits / total
        shares = " | ".join(
            f"{100 * share:.1f}" for share in (kept.sum() / max(len(kept), 1), kept.sum() / total, average)
        )
        print(f"| {kind.name.lower().replace('_', ' ')} | {counts[kind]} | {shares} |")
