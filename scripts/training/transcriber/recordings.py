"""Real recordings as training sound, labelled by aligning a transcriber's notes to their score."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

from leafturn.models.performance import LOWEST_KEY, Note
from leafturn.models.sheet import CONFIDENT
from leafturn.models.transcriber.layers import load_weights
from leafturn.models.transcriber.spectra import KEYS, RATE
from leafturn.offline import Sheet, read_sheet
from leafturn.offline.alignment.backtrace import back_trace
from leafturn.offline.performances.sound import read_sound

from ...common.inputs import files_in
from ...common.keeping import keep_archive
from .clips import Clip, residual_cents
from .material import Material
from .noises import normalised
from .playing import PITCH, START
from .proposals import run_proposer
from .rooms import decibels, in_a_room

KEPT_OUT = slice(2, None, 6)  # of the recordings
LEAST_CHANCE = 0.2  # of a note that is aligned
ORNAMENT_REACH = 14  # columns for which a trill may go on
SURE = 0.75  # a note that is heard this clearly is not called false just because the score lacks it
UNSURE_PATH = 0.3  # the alignment's confidence below which no note is called false
ORNAMENT_SEMITONES = 2  # from its head
LATE_NOTES = 3  # after a column's own, among which one of its heads may still be heard
MOST_SKIPPED = 4  # columns that may have been played unheard; a longer way is a jump
MOST_SHIFT = 5  # semitones


class Labels(NamedTuple):
    notes: np.ndarray  # rows of time and pitch
    unsure: np.ndarray  # the same, where nothing is to be learnt


def label(sheet: Sheet, heard: list[Note]) -> Labels:
    """A heard note that is in the score is real, and so is an unheard note of a chord that was heard."""
    times, pitches, _, certainty = np.array(heard).T
    path = back_trace(sheet, heard)
    heads = sheet.heads
    exact = (path.heads >= 0) & (heads["pitch"][path.heads] == pitches)
    notes = list(zip(times[exact], pitches[exact]))
    unsure = []
    starts = np.flatnonzero(np.diff(path.columns, prepend=-1))
    for first, end in zip(starts, [*starts[1:], len(heard)]):
        column = path.columns[first]
        rows = np.arange(first, end)
        printed = heads[(heads["column"] == column) & (heads["tied"] < CONFIDENT)]
        nearby = heads[(heads["column"] > column - ORNAMENT_REACH) & (heads["column"] <= column + 1)]
        ornamented = nearby["pitch"][(nearby["ornament"] > 0) | (nearby["small"] > 0)]
        for pitch in np.setdiff1d(printed["pitch"], pitches[first : end + LATE_NOTES]):
            plain = exact[rows].any() and not _may_be_ornament(pitch, ornamented)
            (notes if plain else unsure).append((times[rows[exact[rows].argmax()]], pitch))
        for row in rows[~exact[rows]]:
            if (
                certainty[row] > SURE
                or _may_be_ornament(pitches[row], ornamented)
                or path.confidence[row] < UNSURE_PATH
            ):
                unsure.append((times[row], pitches[row]))
        if end < len(heard) and 0 < path.columns[end] - column - 1 <= MOST_SKIPPED:
            skipped = heads[(heads["column"] > column) & (heads["column"] < path.columns[end])]
            unsure += [(time, pitch) for time in np.arange(times[first], times[end], 0.1) for pitch in skipped["pitch"]]
    return Labels(np.array(notes), np.array(unsure).reshape(-1, 2))


def _may_be_ornament(pitch: float, ornamented: np.ndarray) -> bool:
    return bool((np.abs(ornamented - pitch) <= ORNAMENT_SEMITONES).any())


def onsets_only(onsets: np.ndarray) -> np.ndarray:
    """Rows of time and pitch, as notes whose ends and velocities are unknown."""
    notes = np.full((len(onsets), 4), np.nan)
    notes[:, [START, PITCH]] = onsets
    return notes


def transposed_stretch(recording: Clip, length: int, cents: float, rng: np.random.Generator) -> Clip:
    shift = int(rng.integers(-MOST_SHIFT, MOST_SHIFT + 1))
    speed = 2 ** ((shift + cents / 100) / 12)
    needed = int(length * speed) + 16
    start = int(rng.integers(len(recording.sound) - needed))
    sound = soxr.resample(recording.sound[start : start + needed], RATE * speed, RATE, "LQ")[:length]

    def moved(times: np.ndarray, pitches: np.ndarray) -> np.ndarray:
        times = (times - start / RATE) / speed
        pitches = pitches + shift
        inside = (times > 0) & (times < length / RATE) & (pitches >= LOWEST_KEY) & (pitches < LOWEST_KEY + KEYS)
        return np.stack([times, pitches], 1)[inside]

    notes = onsets_only(moved(recording.notes[:, START], recording.notes[:, PITCH]))
    return Clip(normalised(sound), notes, moved(*recording.unsure.T))


def recorded_clip(recordings: list[Clip], material: Material, length: int, rng: np.random.Generator) -> Clip:
    """At times two stretches at once, which makes thin music dense."""
    cents = residual_cents(rng)
    count = 1 + (rng.random() < 0.3)
    parts = [
        transposed_stretch(recordings[index], length, cents, rng) for index in rng.integers(len(recordings), size=count)
    ]
    sound = np.sum([part.sound * decibels(rng, -6, 0) for part in parts], 0)
    notes = np.concatenate([part.notes for part in parts])
    return Clip(in_a_room(sound, material, rng), notes, np.concatenate([part.unsure for part in parts]))


def label_recordings(folder: Path, proposer: Path, work: Path) -> None:
    """Keep in `work` the recordings that lie beside a score.mxl, labelled with the weights at `proposer`."""

    def labelled(path: Path) -> dict[str, np.ndarray]:
        sound = read_sound(path)
        heard = run_proposer(load_weights(proposer), sound).notes(LEAST_CHANCE)
        return {"sound": sound, **label(read_sheet(folder / "score.mxl"), heard)._asdict()}

    for path in files_in(folder, "*.opus"):
        keep_archive(work / "recordings" / f"{path.stem}.npz", partial(labelled, path))


def load_recordings(work: Path, kept_out: bool) -> list[Clip]:
    paths = sorted((work / "recordings").glob("*.npz"))
    chosen = (np.load(path) for path in paths if (path in paths[KEPT_OUT]) == kept_out)
    return [Clip(arrays["sound"], onsets_only(arrays["notes"]), arrays["unsure"]) for arrays in chosen]
