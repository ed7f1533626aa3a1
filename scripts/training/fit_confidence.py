"""Fit the weights in offline/notes/matcher/confidence.py to true pairs, and print them with their calibration.

python -m scripts.training.fit_confidence CASES --root FOLDER

Every third case is kept out of the fit.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from leafturn import Note, read_performance, read_score
from leafturn.models.sheet import Table
from leafturn.offline.evaluation.cases import Case, read_cases
from leafturn.offline.notes.matcher.confidence import SIGNS
from leafturn.offline.notes.matcher.matching import match
from leafturn.offline.notes.matcher.reference import NONE
from leafturn.offline.notes.score import Score

from ..common.report import table

KEPT_OUT = slice(2, None, 3)
SAME_KEYSTROKE = 0.015  # seconds
SAME_PASS = 5.0  # seconds from where a note was expected, within which the truth may have it played
CYCLE = 45.0  # seconds, of which the last
SPLICED = 6.0  # are other music
RIDGE = 0.01
BINS = (0, 0.5, 0.9, 0.99, 1)

EXAMPLE = np.dtype([("paired", "?"), ("right", "?"), ("signs", "f8", SIGNS)])


def judged(score: Score, played: Sequence[Note], pairs: Table) -> Iterator[tuple[bool, bool, np.ndarray]]:
    """An EXAMPLE for each key that the score asks for."""
    true_times = defaultdict(list)
    for pair in pairs:
        for name in pair["ids"]:
            true_times[name].append(pair["onset"])
    for take in match(score, played).takes:
        times_of_key = defaultdict(list)
        for name, holder in zip(take.notes["name"], take.matches["holder"]):
            times_of_key[holder] += true_times[name]
        for holder, times in times_of_key.items():
            found = take.matches[holder]
            if found["keystroke"] != NONE and not found["wrong"]:
                onset = played[found["keystroke"]].time
                yield True, any(abs(time - onset) < SAME_KEYSTROKE for time in times), found["signs"]
            elif not take.notes["cue"][holder]:
                yield False, all(abs(time - found["expected"]) >= SAME_PASS for time in times), found["signs"]


def spliced(played: Sequence[Note], other: Sequence[Note]) -> list[Note]:
    """Concerts alone would never show the fit a stretch that fails."""

    def is_other(note: Note) -> bool:
        return note.time % CYCLE > CYCLE - SPLICED and note.time < played[-1].time

    return sorted([*(note for note in played if not is_other(note)), *filter(is_other, other)])


def examples(case: Case, other: Case) -> Table:
    score = read_score(case.score)
    played = read_performance(case.performance).notes
    mixed = spliced(played, read_performance(other.performance).notes)
    pairs = case.truths["pairs"]
    plain, with_other = (np.array(list(judged(score, notes, pairs)), EXAMPLE) for notes in (played, mixed))
    return np.concatenate([plain, with_other[with_other["paired"]]])  # the truth does not know what was cut out


def fitted(found: Table) -> np.ndarray:
    towards_right = found["signs"] * np.where(found["right"], 1, -1)[:, None]

    def loss(weights: np.ndarray) -> float:
        return RIDGE * weights @ weights - log_expit(towards_right @ weights).sum()

    return minimize(loss, np.zeros(SIGNS)).x.round(1)


def calibration(found: Table, weights: np.ndarray) -> Iterator[tuple[str, int, str]]:
    chances = expit(found["signs"] @ weights)
    for low, high in pairwise(BINS):
        right = found["right"][(chances > low) & (chances <= high)]
        yield f"{low} to {high}", len(right), f"{right.mean():.1%}" if len(right) else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path, help="as for `leafturn evaluate`, with pairs as their truth")
    parser.add_argument("--root", type=Path)
    options = parser.parse_args()
    cases = read_cases(options.cases, options.root)
    by_case = [examples(case, cases[number - len(cases) // 2]) for number, case in enumerate(cases)]
    kept_out = np.concatenate(by_case[KEPT_OUT])
    del by_case[KEPT_OUT]
    seen = np.concatenate(by_case)
    for name, paired in (("PAIRED", True), ("UNPAIRED", False)):
        weights = fitted(seen[seen["paired"] == paired])
        print(f"\n{name} = np.array({weights.tolist()})")
        table(("Confidence", "Kept-out notes", "Right"), calibration(kept_out[kept_out["paired"] == paired], weights))


if __name__ == "__main__":
    main()
