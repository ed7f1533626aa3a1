"""How good and how well calibrated a transcriber is on a piano, rooms, pieces and a voice that it never heard."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafturn.models.performance import PLAYED
from leafturn.models.transcriber.spectra import RATE
from leafturn.models.transcriber.stream import StreamingTranscriber

from ...common.report import table
from .clips import IN_TUNE, NO_NOTES, Clip, at_home, on_a_piano
from .material import Material, load_material
from .playing import START, draw_notes
from .proposals import judged
from .recordings import load_recordings, transposed_stretch
from .rooms import in_a_room

SEED = 99
LENGTH = 15 * RATE
CLIPS = 32  # of each kind
QUIET_START = 0.8  # seconds before the first note
BINS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 1)


class Outcome(NamedTuple):
    chances: np.ndarray  # of the notes that were heard
    real: np.ndarray  # whether each was played
    played: int

    def precision_recall_f1(self) -> tuple[float, float, float]:
        kept = self.chances >= PLAYED
        right = self.real[kept].sum()
        return right / max(kept.sum(), 1), right / max(self.played, 1), 2 * right / max(kept.sum() + self.played, 1)


def dry_clips(material: Material, rng: np.random.Generator) -> Iterator[Clip]:
    for _ in range(CLIPS):
        notes = draw_notes(material.scores, LENGTH / RATE - 0.5, rng)
        notes = notes[notes[:, START] > QUIET_START]
        yield Clip(on_a_piano(notes, LENGTH, IN_TUNE, material, rng), notes)


def kept_out_clips(work: Path) -> dict[str, list[Clip]]:
    """By kind."""
    material = load_material(work, kept_out=True)
    rng = np.random.default_rng(SEED)
    dry = list(dry_clips(material, rng))
    recordings = load_recordings(work, kept_out=True)
    real = [
        transposed_stretch(recordings[index % len(recordings)], LENGTH, IN_TUNE, rng) for index in range(CLIPS // 2)
    ]
    silence = np.zeros(LENGTH)
    return {
        "No room": [clip._replace(sound=clip.sound / 30) for clip in dry],
        "At home, with talk and clatter": [clip._replace(sound=at_home(clip.sound, material, rng)) for clip in dry],
        "Varied as in training": [clip._replace(sound=in_a_room(clip.sound, material, rng)) for clip in dry],
        "A real grand, model-labelled": real,
        "That, varied as in training": [clip._replace(sound=in_a_room(clip.sound, material, rng)) for clip in real],
        "Nobody plays": [Clip(in_a_room(silence, material, rng), NO_NOTES) for _ in range(CLIPS)],
    }


def outcome(clips: Iterable[Clip], weights: Path) -> Outcome:
    chances = []
    real = []
    played = 0
    for clip in clips:
        heard = [note for _, note in StreamingTranscriber(weights).feed(clip.sound)]
        times, pitches, _, certainties = np.array(heard).reshape(-1, 4).T
        right, known = judged(times, pitches, clip)
        chances.append(certainties[known])
        real.append(right[known])
        played += len(clip.notes)
    return Outcome(np.concatenate(chances), np.concatenate(real), played)


def calibration(outcomes: Iterable[Outcome]) -> list[tuple[str, ...]]:
    chances, real = np.concatenate([(each.chances, each.real) for each in outcomes], 1)
    rows = []
    for low, high in pairwise(BINS):
        inside = (chances >= low) & (chances < high)
        rows.append(
            (f"{low} to {high}", str(inside.sum()), f"{chances[inside].mean():.3f}", f"{real[inside].mean():.3f}")
        )
    return rows


def report(clips: dict[str, list[Clip]], weights: Path) -> None:
    outcomes = {kind: outcome(of_kind, weights) for kind, of_kind in clips.items()}
    rows = []
    for kind, each in outcomes.items():
        minutes = sum(len(clip.sound) for clip in clips[kind]) / RATE / 60
        false = np.sum((each.chances >= PLAYED) & ~each.real)
        shares = [f"{100 * share:.1f}" if each.played else "" for share in each.precision_recall_f1()]
        rows.append((kind, str(each.played), *shares, f"{false / minutes:.1f}"))
    table(("Kept-out sound", "Notes", "Precision", "Recall", "F1", "False notes a minute"), rows)
    table(("Certainty", "Notes", "Mean certainty", "Share that is real"), calibration(outcomes.values()))
