"""Scores made from performances by misaligning them, as in the experiment of Simonetta et al. (2021)."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafturn import Case, align_notes
from leafturn.offline.exports.midi import write_notes

# In seconds.
PHRASE = 30.0  # misalignment is measured within stretches of this length,
SHORTEST = 0.03  # in which a played note is taken to last so long at least
CHORD_WINDOW = (0.03, 0.07)

LEAST_PHRASE_NOTES = 31
DURATION_RATIOS = (0.3, 3)
FLAWED_SHARE = (0.1, 0.5)  # of the notes,
MISSING_SHARE = (0.25, 0.75)  # and of those
LONGEST_RUN = 12  # notes
STRAY_INTERVALS = [-5, -4, -3, 3, 4, 5]  # semitones from a played note to one that was never played
VELOCITY = 64

Notes = np.ndarray  # rows of onset, offset and pitch


class Piece(NamedTuple):
    name: str
    sound: Path
    played: Notes
    has_offsets: bool  # true ones


class Misalignment(NamedTuple):
    """Of a phrase's notes in a real performance, against its score stretched to the same length."""

    shifts: np.ndarray  # of the onsets, in seconds
    ratios: np.ndarray  # of the durations


def misalignments(cases: list[Case]) -> list[Misalignment]:
    found = []
    for case in cases:
        notes = [note for note in align_notes(case.score, case.performance).notes if note["status"] == "matched"]
        written, length, onset, offset = np.array([(n["beat"], n["beats"], n["onset"], n["offset"]) for n in notes]).T
        phrases = onset // PHRASE
        for phrase in np.unique(phrases):
            rows = np.flatnonzero((phrases == phrase) & (length > 0))
            if len(rows) >= LEAST_PHRASE_NOTES:
                pace = np.ptp(onset[rows]) / np.ptp(written[rows])
                shifts = (written[rows] - written[rows].min()) * pace + onset[rows].min() - onset[rows]
                ratios = length[rows] * pace / np.maximum(offset[rows] - onset[rows], SHORTEST)
                found.append(Misalignment(shifts, ratios))
    return found


def write_case(folder: Path, piece: Piece, seen: list[Misalignment], rng: np.random.Generator, *, flawed: bool) -> None:
    """Extra notes are taken out of the score. In place of missing ones it gains notes that were never played."""
    score = _misaligned(piece.played, seen, rng)
    missing, extra = _flaws(len(score), rng) if flawed else np.zeros((2, len(score)), bool)
    unplayed = score[missing]
    unplayed[:, 2] += rng.choice(STRAY_INTERVALS, len(unplayed))
    notes = [(onset, offset, int(pitch), VELOCITY) for onset, offset, pitch in (*score[~extra], *unplayed)]
    write_notes(folder / f"{piece.name}.mid", notes)
    truth = [
        {"pitch": pitch, "score_onset": score_onset, "onset": onset, "offset": offset if piece.has_offsets else None}
        for (onset, offset, pitch), score_onset in zip(piece.played[~extra].tolist(), score[~extra, 0])
    ]
    case = {"score": f"{piece.name}.mid", "performance": str(piece.sound.resolve()), "notes": truth}
    (folder / f"{piece.name}.json").write_text(json.dumps(case))


def _misaligned(played: Notes, seen: list[Misalignment], rng: np.random.Generator) -> Notes:
    shifts = _drawn([phrase.shifts for phrase in seen], len(played), rng)
    ratios = _drawn([phrase.ratios for phrase in seen], len(played), rng).clip(*DURATION_RATIOS)
    # Shifts drawn one by one would shuffle the notes, which no score does. They give the times, and the order is kept.
    onsets = np.sort(played[:, 0] + shifts)
    chords = np.cumsum(np.diff(onsets, prepend=onsets[0]) > rng.uniform(*CHORD_WINDOW))
    onsets = (np.bincount(chords, onsets) / np.bincount(chords))[chords] - onsets[0]
    return np.stack([onsets, onsets + (played[:, 1] - played[:, 0]) * ratios, played[:, 2]], 1)


def _drawn(phrases: list[np.ndarray], count: int, rng: np.random.Generator) -> np.ndarray:
    """Standardised values from all the phrases, with one phrase's mean and another's spread."""
    standard = np.concatenate([(values - values.mean()) / values.std() for values in phrases])
    mean = rng.choice([values.mean() for values in phrases])
    spread = rng.choice([values.std() for values in phrases])
    return rng.choice(standard, count) * spread + mean


def _flaws(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Which notes are missing and which extra, in runs."""
    flawed = np.zeros(count, bool)
    missing = np.zeros(count, bool)
    wanted = rng.uniform(*FLAWED_SHARE) * count
    missing_share = rng.uniform(*MISSING_SHARE)
    while flawed.sum() < wanted:
        start = rng.integers(count)
        is_missing = rng.random() < missing_share
        run = slice(start, start + rng.integers(1, LONGEST_RUN + 1))
        flawed[run], missing[run] = True, is_missing
    return missing, flawed & ~missing
