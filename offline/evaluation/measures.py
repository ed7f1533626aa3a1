"""Errors in seconds, one for each annotated event. An event that is never reached has an infinite error."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...models.sheet import Table
from .cases import Case

ON_BEAT = 0.005  # of a line's width
STEP_BACK = 0.02  # of a line's width: a path that goes back so far enters its bar or beat anew
SIDE_MARGIN = 0.02  # of the page's width: so far beside a system, a point is still in it
SAME_ONSET = 0.005  # seconds, in the score

Errors = dict[str, np.ndarray]  # by measure: "beats", "bars", "onsets" or "offsets"


def path_errors(case: Case, path: Sequence[dict[str, Any]]) -> Errors:
    """How far each beat's or bar's time is from that at which the path passes it, on its nearest pass."""
    truth = case.truth
    times = _values(path, "time")
    along = _path_along(case.systems, path)
    if case.kind == "beats":
        beats = _along(case.systems, truth["system"], truth["x"])
        passes = [_passing(times, along, beat) for beat in beats]
    else:
        starts = _along(case.systems, truth["system"], truth["left"])
        ends = _along(case.systems, truth["system"], truth["right"])
        passes = [_entering(times, along, (along >= start) & (along < end)) for start, end in zip(starts, ends)]
    return {case.kind: np.array([_least_error(found, time) for found, time in zip(passes, truth["time"])])}


def _values(rows: Sequence[dict[str, Any]], key: str) -> np.ndarray:
    return np.array([row[key] for row in rows], float)


def _least_error(found: np.ndarray, time: float) -> float:
    return np.abs(found - time).min(initial=np.inf)


def _along(systems: Table, rows: np.ndarray, xs: np.ndarray) -> np.ndarray:
    """The distance in lines, from the first system's start, of each x in its system."""
    own = systems[rows.astype(int)]
    return rows + np.clip((xs - own["left"]) / (own["right"] - own["left"]), 0, 1)


def _path_along(systems: Table, path: Sequence[dict[str, Any]]) -> np.ndarray:
    """The same for each point of a path, and NaN for one that is in no system."""
    pages = _values(path, "page")[:, None]
    xs = _values(path, "x")[:, None]
    ys = _values(path, "y")[:, None]
    inside = pages == systems["page"]
    inside &= (ys >= systems["top"]) & (ys <= systems["bottom"])
    inside &= (xs >= systems["left"] - SIDE_MARGIN) & (xs <= systems["right"] + SIDE_MARGIN)
    return np.where(inside.any(1), _along(systems, inside.argmax(1), xs[:, 0]), np.nan)


def _entering(times: np.ndarray, along: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The times at which a path comes `inside`, or starts again within it."""
    arrives = np.ones(len(inside), bool)
    arrives[1:] = ~inside[:-1] | (np.diff(along) < -STEP_BACK)
    return times[inside & arrives]


def _passing(times: np.ndarray, along: np.ndarray, beat: float) -> np.ndarray:
    """The times at which a path lands on a beat, or goes over it in a step of less than a line."""
    before = along[:-1]
    after = along[1:]
    steps = after - before
    over = np.flatnonzero((before < beat - ON_BEAT) & (after > beat + ON_BEAT) & (steps < 1))
    interpolated = times[over] + np.diff(times)[over] * (beat - before[over]) / steps[over]
    landings = _entering(times, along, np.abs(along - beat) <= ON_BEAT)
    return np.concatenate([landings, interpolated])


def note_errors(case: Case, notes: Sequence[dict[str, Any]]) -> Errors:
    """For each score note that was played. One that is reported as missing or wrong is not reached."""
    played = [note for note in notes if note["status"] in ("matched", "inferred")]
    pitches = _values(played, "pitch")
    score_onsets = _values(played, "score_onset")
    errors = {}
    for measure, field in (("onsets", "onset"), ("offsets", "offset")):
        found = _values(played, field)
        distances = []
        for note in case.truth[~np.isnan(case.truth[field])]:
            same = (pitches == note["pitch"]) & (np.abs(score_onsets - note["score_onset"]) < SAME_ONSET)
            distances.append(_least_error(found[same], note[field]))
        if distances:
            errors[measure] = np.array(distances)
    return errors


def errors_of(case: Case, answer: Sequence[dict[str, Any]]) -> Errors:
    """`answer` is a list of notes for a case of notes, and else a path."""
    return note_errors(case, answer) if case.kind == "notes" else path_errors(case, answer)


def share_within(errors: Sequence[np.ndarray], tolerances: np.ndarray, *, by_case: bool = False) -> np.ndarray:
    """The percentage of events within each tolerance: pooled, or the mean of the cases' own percentages."""
    groups = errors if by_case else [np.concatenate(errors)]
    shares = [np.searchsorted(np.sort(group), tolerances, "right") / len(group) for group in groups]
    return 100 * np.mean(shares, axis=0)
