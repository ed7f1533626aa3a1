"""Real recordings as training sound, labelled by aligning the transcriber's own notes to their score."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafturn.models.transcriber.spectra import KEYS, LOWEST_KEY, RATE
from leafturn.offline import Sheet
from leafturn.offline.alignment.backtrace import back_trace
from leafturn.offline.performances.sound import read_sound
from leafturn.offline.performances.transcription import transcribe

from .playing import SAMPLES, Example, labelled
from .rooms import in_a_room


class Labels(NamedTuple):
    notes: np.ndarray  # rows of time and pitch
    unsure: np.ndarray  # the same, where nothing is to be learnt
    agreement: np.ndarray  # clear notes that are in the score, clear notes, and score notes that were passed


def label(sheet: Sheet, recording: Path, weights: Path) -> Labels:
    """A heard note that is in the score is real, and so is an unheard note of a chord that was heard."""
    heard = transcribe(recording, weights).notes
    times, pitches, _, certainty = np.array(heard).T
    path = back_trace(sheet, heard)
    exact = (path.heads >= 0) & (sheet.heads["pitch"][path.heads] == pitches)
    notes, unsure, passed = list(zip(times[exact], pitches[exact])), [], 0
    starts = np.flatnonzero(np.diff(path.columns, prepend=-1))
    for first, end in zip(starts, [*starts[1:], len(heard)]):
        column, rows = path.columns[first], np.arange(first, end)
        printed = sheet.heads[(sheet.heads["column"] == column) & (sheet.heads["tied"] < 0.5)]
        nearby = sheet.heads[(sheet.heads["column"] > column - 14) & (sheet.heads["column"] <= column + 1)]
        ornamented = nearby["pitch"][(nearby["ornament"] > 0) | (nearby["small"] > 0)]
        passed += len(printed)
        for pitch in np.setdiff1d(printed["pitch"], pitches[first : end + 3]):
            plain = exact[rows].any() and not (np.abs(ornamented - pitch) <= 2).any()
            (notes if plain else unsure).append((times[rows[exact[rows].argmax()]], pitch))
        for row in rows[~exact[rows]]:
            if certainty[row] > 0.75 or (np.abs(ornamented - pitches[row]) <= 2).any() or path.confidence[row] < 0.3:
                unsure.append((times[row], pitches[row]))
        if end < len(heard) and 1 < path.columns[end] - column < 6:
            skipped = sheet.heads[(sheet.heads["column"] > column) & (sheet.heads["column"] < path.columns[end])]
            unsure += [(time, pitch) for time in np.arange(times[first], times[end], 0.1) for pitch in skipped["pitch"]]
    clear = certainty >= 0.5
    return Labels(
        np.array(notes), np.array(unsure).reshape(-1, 2), np.array([(exact & clear).sum(), clear.sum(), passed])
    )


class Recordings:
    def __init__(self, sheet: Sheet, paths: list[Path], weights: Path, talk: np.ndarray) -> None:
        self.sounds, self.talk = [read_sound(path) for path in paths], talk
        self.labels = [label(sheet, path, weights) for path in paths]

    def example(self, rng: np.random.Generator) -> Example:
        index, shift = rng.integers(len(self.sounds)), int(rng.integers(-3, 4))
        sound, speed = self.sounds[index], 2 ** ((shift + rng.uniform(-0.25, 0.25)) / 12)
        start = int(rng.integers(len(sound) - 2 * SAMPLES))
        piece = np.interp(np.arange(SAMPLES) * speed, np.arange(2 * SAMPLES), sound[start : start + 2 * SAMPLES])

        def moved(rows: np.ndarray) -> np.ndarray:
            times, pitches = (rows[:, 0] - start / RATE) / speed, rows[:, 1] + shift
            inside = (times > 0) & (times < SAMPLES / RATE) & (pitches >= LOWEST_KEY) & (pitches < LOWEST_KEY + KEYS)
            return np.stack([times, pitches], 1)[inside]

        times, pitches = moved(self.labels[index].notes).T
        notes = np.stack([times, times * np.nan, pitches, times * np.nan], 1)
        return labelled(in_a_room(piece, self.talk, rng, harshness=0.7), notes, moved(self.labels[index].unsure))


def report(sheet: Sheet, paths: list[Path], weights: Path) -> None:
    right, clear, printed = sum(label(sheet, path, weights).agreement for path in paths)
    print(f"{weights.name}: precision {right / clear:.1%} and recall {right / printed:.1%} against the score")
