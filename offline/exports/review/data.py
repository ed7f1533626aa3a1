"""A review as JSON's values. docs/reviews.md lists the keys."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any

import numpy as np

from ....models.sheet import DIGITS, Sheet
from ...reviews.pitches.wrong_notes import Verdict, WrongNote
from ...reviews.progress import Week
from ...reviews.review import Review
from ...reviews.timing.tempo import beat_of

Values = dict[str, Any]


def values_of(review: Review, progress: Mapping[int, Sequence[Week]]) -> Values:
    """`progress` has each piece's weeks."""
    sheet = review.sheet
    times_played = review.times_played
    return {
        "microphone": review.microphone,
        "wrong_notes": _notes(review, review.slips),
        "recurring": _notes(review, [note for note in review.wrong if note.verdict == Verdict.RECURRING]),
        "troubled_bars": [_bar(sheet, bar) for bar in review.troubled],
        "stops": [
            {"time": stop.time, **sheet.point(stop.column), "restart": stop.restart is not None}
            for stop in review.stops
        ],
        "bars": [
            _bar(sheet, bar)
            | {"passes": int(times_played[bar]), "tempo": _number(review.tempo[bar]), "beat": beat_of(sheet, bar).name}
            for bar in np.flatnonzero(times_played).tolist()
        ],
        "passes": [
            {"time": time, **_bar(sheet, bar), "tempo": _number(tempo)} for bar, time, tempo in review.passes.tolist()
        ],
        "practise": [
            {"first": _bar(sheet, passage.bars[0]), "last": _bar(sheet, passage.bars[-1])}
            | {"stops": len(passage.stops), "slips": passage.slips, "slowest": _number(passage.slowest)}
            for passage in review.passages
        ],
        "pieces": [
            effort._asdict()
            | {"seconds": _number(effort.seconds), "tempo": _number(effort.tempo), "beat": effort.beat.name}
            for effort in review.efforts
        ],
        "progress": [
            {"piece": piece, "week": week.monday.isoformat(), "takes": week.takes, "seconds": _number(week.seconds)}
            | {"tempo": _number(week.tempo), "beat": week.beat.name, "slips": _number(week.slips)}
            for piece, weeks in progress.items()
            for week in weeks
        ],
    }


def _notes(review: Review, wrong: Sequence[WrongNote]) -> list[Values]:
    """One for each key that was struck, in order of time."""
    playing, sheet = review.playing, review.sheet
    notes = []
    for row, note in sorted((row, each) for each in wrong for row in each.notes):
        head = sheet.heads[note.head]
        played = {"onset": float(playing.times[row]), "pitch": note.pitch + int(playing.shifts[row])}
        place = {"x": round(float(head["x"]), DIGITS), "y": round(float(head["y"]), DIGITS)}
        notes.append(played | {"printed": int(head["pitch"])} | sheet.point(int(head["column"])) | place)
    return notes


def _bar(sheet: Sheet, row: int) -> Values:
    bar = sheet.bars[row]
    return {"page": int(sheet.strips["page"][bar["strip"]]), "piece": int(bar["piece"]), "bar": int(bar["number"])}


def _number(value: float) -> float | None:
    return None if isnan(value) else round(float(value), 2)
