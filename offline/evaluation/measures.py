"""Errors in seconds, one for each annotated event. An event that is never reached has an infinite error."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .cases import Case

ON_BEAT = 0.005  # of a line's width
SAME_ONSET = 0.005  # seconds, in the score

Errors = dict[str, np.ndarray]  # by measure: "beats", "bars", "onsets" or "offsets"


def path_errors(case: Case, path: Sequence[dict[str, Any]]) -> Errors:
    """How far each beat's or bar's time is from that at which the path passes it, on its nearest pass."""
    times, pages, xs, ys = (
        np.array([[point[key] for key in ("time", "page", "x", "y")] for point in path]).reshape(-1, 4).T
    )
    systems, truth = case.systems, case.truth
    inside = (pages[:, None] == systems["page"]) & (ys[:, None] >= systems["top"]) & (ys[:, None] <= systems["bottom"])
    inside &= (xs[:, None] >= systems["left"] - 0.02) & (xs[:, None] <= systems["right"] + 0.02)

    def unrolled(system: np.ndarray, x: np.ndarray) -> np.ndarray:
        row = systems[system.astype(int)]
        return system + np.clip((x - row["left"]) / (row["right"] - row["left"]), 0, 1)

    places = np.where(inside.any(1), unrolled(inside.argmax(1), xs), np.nan)
    if case.kind == "beats":
        passes = [_passing(times, places, place) for place in unrolled(truth["system"], truth["x"])]
    else:
        spans = zip(unrolled(truth["system"], truth["left"]), unrolled(truth["system"], truth["right"]))
        passes = [_entering(times, (places >= left) & (places < right), places) for left, right in spans]
    return {case.kind: np.array([np.abs(when - time).min(initial=np.inf) for when, time in zip(passes, truth["time"])])}


def _entering(times: np.ndarray, inside: np.ndarray, places: np.ndarray) -> np.ndarray:
    return times[inside & np.r_[True, ~inside[:-1] | (np.diff(places) < -0.02)][: len(inside)]]


def _passing(times: np.ndarray, places: np.ndarray, place: float) -> np.ndarray:
    before, after = places[:-1], places[1:]
    over = np.flatnonzero((before < place - ON_BEAT) & (after > place + ON_BEAT) & (after - before < 1))
    between = times[over] + np.diff(times)[over] * (place - before[over]) / (after - before)[over]
    return np.concatenate([_entering(times, np.abs(places - place) <= ON_BEAT, places), between])


def note_errors(case: Case, notes: Sequence[dict[str, Any]]) -> Errors:
    """For each score note that was played. One that is reported as missing or wrong is not reached."""
    played = [note for note in notes if note["status"] in ("matched", "inferred")]
    pitches, places, *times = (
        np.array([[n[key] for key in ("pitch", "score_onset", "onset", "offset")] for n in played]).reshape(-1, 4).T
    )
    errors = {}
    for name, found in zip(("onset", "offset"), times):
        truth = case.truth[~np.isnan(case.truth[name])]
        same = ((pitches == note["pitch"]) & (np.abs(places - note["score_onset"]) < SAME_ONSET) for note in truth)
        if len(truth):
            errors[name + "s"] = np.array(
                [np.abs(found[rows] - time).min(initial=np.inf) for rows, time in zip(same, truth[name])]
            )
    return errors


def errors_of(case: Case, answer: Sequence[dict[str, Any]]) -> Errors:
    """`answer` is a list of notes for a case of notes, and else a path."""
    return note_errors(case, answer) if case.kind == "notes" else path_errors(case, answer)


def share_within(errors: Sequence[np.ndarray], tolerances: np.ndarray, *, by_case: bool = False) -> np.ndarray:
    """The percentage of events within each tolerance: pooled, or the mean of the cases' own percentages."""
    groups = errors if by_case else [np.concatenate(errors)]
    return 100 * np.mean(
        [np.searchsorted(np.sort(group), tolerances, "right") / len(group) for group in groups], axis=0
    )
