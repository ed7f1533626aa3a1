"""From what a method found to the rows of a `NoteAlignment`."""

from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ...models.performance import PLAYED, Performance
from ...models.sheet import Table
from ..alignment.align import failure_row
from .matcher.failures import Failure
from .matcher.matching import Take
from .matcher.reference import NONE
from .results import NoteAlignment, Row, keystroke, keystrokes_besides, plain
from .score import Score

CONFIDENCE_DIGITS = 3
MISSING = {"onset": None, "offset": None, "status": "missing"}


class Timed(NamedTuple):
    """An attempt, as a method has timed it."""

    notes: Table  # those of the score that it covers
    bars: Table  # all, on the same clock
    outcomes: list[Row]  # for each note: its times, status and confidence
    ornaments: dict[int, int]  # from keystrokes to rows of `notes`


def as_played(take: Take, heard: Performance) -> Timed:
    outcomes = []
    names = take.notes["name"]
    matches = take.matches[["keystroke", "wrong", "holder", "confidence"]].tolist()
    for row, (partner, wrong, holder, confidence) in enumerate(matches):
        outcome = MISSING | {"confidence": round(confidence, CONFIDENCE_DIGITS)}
        if partner != NONE:
            played = keystroke(heard, partner)
            played["played_pitch"] = played.pop("pitch")
            outcome |= played | {"status": "wrong" if wrong else "matched"}
            if holder != row:
                outcome["unison"] = names[holder]
        outcomes.append(outcome)
    return Timed(take.notes, take.bars, outcomes, take.ornaments)


def inferred(onset: float, offset: float, confidence: float) -> Row:
    return plain(
        {"onset": onset, "offset": offset, "status": "inferred", "confidence": round(confidence, CONFIDENCE_DIGITS)}
    )


def listed(
    method: str,
    written: Score,
    unfolded: Score,
    timed: list[Timed],
    failures: list[Failure],
    heard: Performance | None,
    shift: int,
) -> NoteAlignment:
    attempts = [_attempt(written, number, part) for number, part in enumerate(timed, 1)]
    ornaments = [row for number, part in enumerate(timed, 1) for row in _ornaments(number, part, heard)]
    extra = []
    explained = 1.0
    if heard and method in ("matcher", "eife"):
        rows = [*ornaments, *(note for attempt in attempts for note in attempt["notes"])]
        extra = keystrokes_besides(heard, [row["keystroke"] for row in rows if "keystroke" in row])
        explained -= len(extra) / sum(note.certainty >= PLAYED for note in heard.notes)

    # A note that no attempt covers may yet be among the playing that is not explained.
    uncovered = MISSING | {"confidence": round(explained, CONFIDENCE_DIGITS), "attempt": None}
    stated = _stated(written, unfolded.notes)
    notes = [chosen or note | uncovered for note, chosen in zip(stated, _chosen(stated, attempts))]
    is_listed = ~unfolded.notes["cue"] | [note["onset"] is not None for note in notes]
    return NoteAlignment(
        method=method,
        notes=[note for note, wanted in zip(notes, is_listed) if wanted],
        extra=extra,
        ornaments=ornaments,
        attempts=attempts,
        failures=[_failure(failure, attempts) for failure in failures],
        shift=shift,
        score=replace(unfolded, notes=unfolded.notes[is_listed]),
        attempt_bars=[part.bars for part in timed],
        performance=heard,
    )


def _stated(written: Score, notes: Table) -> list[Row]:
    """What the score says of these notes, which are from some unfolding of it."""
    as_written = written.notes[notes["row"]]
    columns = {
        "id": notes["name"],
        "pass": notes["pass"],
        "pitch": notes["pitch"],
        "score_onset": as_written["onset"],
        "beat": notes["beat"],
        "beats": notes["beats"],
        "piece": written.bars["piece"][as_written["bar"]],
        "bar": written.bars["number"][as_written["bar"]],
        **{name: notes[name] for name in ("beat_in_bar", "staff", "voice")},
    }
    return [plain(dict(zip(columns, values))) for values in zip(*(column.tolist() for column in columns.values()))]


def _attempt(written: Score, number: int, timed: Timed) -> Row:
    notes = [
        note | outcome | {"attempt": number}
        for note, outcome, is_cue in zip(_stated(written, timed.notes), timed.outcomes, timed.notes["cue"])
        if outcome["onset"] is not None or not is_cue
    ]
    played = [note for note in notes if note["onset"] is not None]
    return {
        "attempt": number,
        "start": min(note["onset"] for note in played),
        "end": max(note["offset"] for note in played),
        "first_bar": played[0]["bar"],
        "last_bar": played[-1]["bar"],
        "notes": notes,
    }


def _ornaments(number: int, timed: Timed, heard: Performance | None) -> list[Row]:
    rows = []
    for struck, row in timed.ornaments.items():
        assert heard
        note = timed.notes[row]
        written = {"id": note["name"], "pass": note["pass"], "kind": "tremolo" if note["tremolo"] else "trill"}
        rows.append(plain(written | keystroke(heard, struck) | {"attempt": number}))
    return rows


def _chosen(stated: list[Row], attempts: list[Row]) -> list[Row | None]:
    """Each note in the attempt that went on furthest from it, and of those in the last. None if there is none."""
    identity = itemgetter("id", "pass")
    rows = {identity(note): row for row, note in enumerate(stated)}
    chosen: list[Row | None] = [None] * len(stated)
    shared = [[note for note in attempt["notes"] if identity(note) in rows] for attempt in attempts]
    for notes in sorted(filter(None, shared), key=lambda notes: rows[identity(notes[-1])]):
        for note in notes:
            row = rows[identity(note)]
            chosen[row] = note | stated[row]
    return chosen


def _failure(failure: Failure, attempts: list[Row]) -> Row:
    """Its bars are those between the pairs on either side, unless it lies outside every attempt."""
    bars = []
    for attempt in attempts:
        played = [note for note in attempt["notes"] if note["onset"] is not None]
        onsets = np.array([note["onset"] for note in played])
        if onsets.min() < failure.end and onsets.max() > failure.start:
            first = max(np.count_nonzero(onsets < failure.start) - 1, 0)
            last = min(np.count_nonzero(onsets <= failure.end), len(played) - 1)
            bars += [played[first]["bar"], played[last]["bar"]]
    first_bar, last_bar = (bars[0], bars[-1]) if bars else (None, None)
    return failure_row(failure.start, failure.end, first_bar, last_bar, failure.fit)
