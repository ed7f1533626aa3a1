"""How far an answer is from the truth. Each true event has an error in seconds, which is infinite if it is missed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...models.sheet import Table
from ..notes.results import Row
from .cases import ON_PAGES, Case
from .ids import score_id

ON_BEAT = 0.005  # of a line's width
STEP_BACK = 0.02  # of a line's width: a path that goes back so far enters its bar or beat anew
SIDE_MARGIN = 0.02  # of the page's width: so far beside a system, a point is still in it
# In seconds.
SAME_ONSET = 0.005  # in the score
NOTE_WINDOW = 0.05  # within which an event is a hit, as mir_eval has it for notes
BEAT_WINDOW = 0.07  # and for beats


@dataclass(frozen=True)
class Answer:
    """What a method made of a case, in the rows that `align` gives. A method that failed made nothing."""

    path: Sequence[Row] = ()
    notes: Sequence[Row] = ()
    beats: Sequence[Row] = ()
    shift: int = 0


class Counts(NamedTuple):
    """Of events. Each that was found is the hit of one true event at most."""

    hits: int
    found: int
    true: int


class Measured(NamedTuple):
    errors: np.ndarray
    counts: Counts | None  # None where the truth lists only some events, so that precision has no meaning


def measured(case: Case, answer: Answer) -> dict[str, Measured]:
    """By measure."""
    measures = {}
    for kind, truth in case.truths.items():
        if kind in ON_PAGES:
            measures[kind] = Measured(_path_errors(kind, truth, case.systems, answer.path), None)
        else:
            measures |= {"notes": _notes, "pairs": _pairs, "annotations": _annotations}[kind](truth, answer)
    return measures


def _path_errors(kind: str, truth: Table, systems: Table, path: Sequence[Row]) -> np.ndarray:
    """How far each beat's or bar's time is from that at which the path passes it, on its nearest pass."""
    times = _values(path, "time")
    along = _path_along(systems, path)
    if kind == "beats":
        passes = [_passing(times, along, beat) for beat in _along(systems, truth["system"], truth["x"])]
    else:
        starts = _along(systems, truth["system"], truth["left"])
        ends = _along(systems, truth["system"], truth["right"])
        passes = [_entering(times, along, (along >= start) & (along < end)) for start, end in zip(starts, ends)]
    return np.array([_least_error(found, time) for found, time in zip(passes, truth["time"])])


def _values(rows: Sequence[Row], key: str) -> np.ndarray:
    return np.array([row[key] for row in rows], float)


def _least_error(found: np.ndarray, time: float) -> float:
    return np.abs(found - time).min(initial=np.inf)


def _along(systems: Table, rows: np.ndarray, xs: np.ndarray) -> np.ndarray:
    """The distance in lines, from the first system's start, of each x in its system."""
    own = systems[rows.astype(int)]
    return rows + np.clip((xs - own["left"]) / (own["right"] - own["left"]), 0, 1)


def _path_along(systems: Table, path: Sequence[Row]) -> np.ndarray:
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


def _notes(truth: Table, answer: Answer) -> dict[str, Measured]:
    """For each score note that was played. One that is reported as missing or wrong is not reached."""
    played = [note for note in answer.notes if note["status"] in ("matched", "inferred")]
    pitches = _values(played, "pitch")
    score_onsets = _values(played, "score_onset")
    rows = [
        np.flatnonzero((pitches == note["pitch"]) & (np.abs(score_onsets - note["score_onset"]) < SAME_ONSET))
        for note in truth
    ]
    measures = {}
    for measure, field in (("onsets", "onset"), ("offsets", "offset")):
        times = _values(played, field)
        known = np.flatnonzero(~np.isnan(truth[field]))
        if len(known):
            errors = np.array([_least_error(times[rows[index]], truth[field][index]) for index in known])
            unplayed = np.isnan(truth["onset"]) & np.isnan(truth["offset"])
            found = sum(len(rows[index]) > 0 for index in (*known, *np.flatnonzero(unplayed)))
            measures[measure] = Measured(errors, Counts(int((errors <= NOTE_WINDOW).sum()), found, len(errors)))
    return measures


def _pairs(truth: Table, answer: Answer) -> dict[str, Measured]:
    """A pair is a keystroke with a score note's id. Voices that share a key are one pair, with either id."""
    keystrokes = defaultdict(list)  # by id, each a time and a pitch
    for note in answer.notes:
        if note["onset"] is not None:
            keystrokes[note["id"]].append((note["onset"], note.get("played_pitch", note["pitch"]) + answer.shift))
    ids = {note["id"] for note in answer.notes}
    nearest = []
    for names, pitch, onset in truth.tolist():
        candidates = [key for name in names for key in keystrokes.get(score_id(name, ids), ()) if key[1] == pitch]
        nearest.append(min(((abs(key[0] - onset), key) for key in candidates), default=(np.inf, None)))
    found = {key for of_one_id in keystrokes.values() for key in of_one_id}
    return {"pairs": _counted(nearest, len(found), NOTE_WINDOW)}


def _annotations(truth: Table, answer: Answer) -> dict[str, Measured]:
    downbeats = [beat for beat in answer.beats if beat["downbeat"]]
    measures = {"beat_times": _times(truth["time"], _values(answer.beats, "time"))}
    if truth["downbeat"].any():
        measures["downbeats"] = _times(truth["time"][truth["downbeat"]], _values(downbeats, "time"))
    return measures


def _times(true: np.ndarray, found: np.ndarray) -> Measured:
    distances = (np.abs(np.append(found, np.inf) - time) for time in true)
    return _counted([(row.min(), row.argmin()) for row in distances], len(found), BEAT_WINDOW)


def _counted(nearest: Iterable[tuple[float, Hashable]], found: int, window: float) -> Measured:
    """`nearest` has each true event's error, and the event that was found for it."""
    errors, events = zip(*nearest)
    hits = {event for error, event in zip(errors, events) if error <= window}
    return Measured(np.array(errors), Counts(len(hits), found, len(errors)))


def precision_recall_f(counts: Sequence[Counts], *, by_case: bool = False) -> np.ndarray:
    """As percentages: pooled, or the means of the cases' own."""
    hits, found, true = (np.array(counts) if by_case else np.sum(counts, axis=0, keepdims=True)).T
    return 100 * np.mean([hits / found.clip(min=1), hits / true, 2 * hits / (found + true)], axis=1)


def share_within(errors: Sequence[np.ndarray], tolerances: np.ndarray, *, by_case: bool = False) -> np.ndarray:
    """The percentage of events within each tolerance: pooled, or the mean of the cases' own percentages."""
    groups = errors if by_case else [np.concatenate(errors)]
    shares = [np.searchsorted(np.sort(group), tolerances, "right") / len(group) for group in groups]
    return 100 * np.mean(shares, axis=0)
