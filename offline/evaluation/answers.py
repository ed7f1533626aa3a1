"""What each method makes of a case. One that follows pages is asked for notes and beats by way of their columns."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from ...follower import replay
from ...models.errors import LeafturnError
from ...models.performance import Performance
from ...models.sheet import Sheet, Table
from ..alignment.align import METHODS as PAGE_METHODS
from ..alignment.align import align
from ..exports.alignments.beats import CHORD, beat_grid, beat_times, timed_beats
from ..notes.align import METHODS as NOTE_METHODS
from ..notes.align import align_notes
from ..notes.results import Row
from ..notes.score import Score, placed, read_score
from ..notes.unprinted import imagined
from ..performances.midi import is_midi
from ..performances.reading import read_performance
from ..scores.opening import open_document
from ..scores.reading import read_sheet
from .cases import ON_PAGES, Case
from .datasets import MATCH
from .ids import share_known
from .measures import NOTE_WINDOW, Answer
from .published import read_match

METHODS = ("default", "live", *PAGE_METHODS, *NOTE_METHODS)
LEAST_KNOWN = 0.9  # the share of the true pairs that the score and the performance must bear out
LONGEST_STEP = 8  # columns: a path that goes further at once has jumped, and has not passed those between


def answer_to(case: Case, method: str, weights: Path) -> Answer:
    if any(kind in case.truths for kind in ON_PAGES):
        sheet = read_sheet(open_document(case.score), weights=weights)
        return Answer(path=_path(case, sheet, PAGE_METHODS[0] if method == "default" else method))
    score = read_score(case.score)
    if "pairs" in case.truths:
        _require_same_files(case, score)
    if method in ("live", *PAGE_METHODS):
        printed = placed(score)
        notes, sheet = (printed.notes, printed.sheet) if printed.sheet else imagined(score)
        return _by_columns(notes, score.bars, _path(case, sheet, method))
    performance = _heard(case) if _is_match(case.performance) else case.performance
    alignment = align_notes(score, performance, method=None if method == "default" else method)
    return Answer(notes=alignment.notes, beats=beat_times(alignment), shift=alignment.shift)


def _is_match(path: Path) -> bool:
    return path.suffix.lower() == MATCH


def _heard(case: Case, *, live: bool = False) -> Performance:
    if _is_match(case.performance):
        return read_match(case.performance).performance
    return read_performance(case.performance, live=live)


def _require_same_files(case: Case, score: Score) -> None:
    """Truth that was made for other files would pass for a bad alignment."""
    pairs = case.truths["pairs"]
    if (share := share_known(pairs, score.notes)) < LEAST_KNOWN:
        raise LeafturnError(
            f"Only {share:.0%} of the true pairs' ids name such a note in {case.score}. "
            "Use the score they were made for."
        )
    if is_midi(case.performance):
        times, pitches = np.array([(note.time, note.pitch) for note in _heard(case).notes]).T
        share = np.mean([(np.abs(times[pitches == pitch] - onset) <= NOTE_WINDOW).any() for _, pitch, onset in pairs])
        if share < LEAST_KNOWN:
            raise LeafturnError(
                f"Only {share:.0%} of the true pairs are played at their times in {case.performance}. "
                "Use the performance they were made for, or none: a match file has its own notes."
            )


def _path(case: Case, sheet: Sheet, method: str) -> list[Row]:
    if method == "live":
        return list(replay(sheet, _heard(case, live=True)))[1:]  # the first is the opening view
    document = open_document(case.score) if method == "block-pixels" else None
    return align(sheet, _heard(case), method=method, document=document).path


def _by_columns(notes: Table, bars: Table, path: Sequence[Row]) -> Answer:
    """A note is played when the path reaches its column or steps over it, and ends after its written length."""
    grid = beat_grid(bars)
    rows = []
    beats = []
    for first, times in _runs(path):
        own = notes[(notes["column"] >= first) & (notes["column"] < first + len(times))]
        onsets = times[own["column"] - first]
        places, firsts = np.unique(own["beat"][~own["grace"]], return_index=True)
        if len(places):
            chord_times = onsets[~own["grace"]][firsts]
            offsets = np.interp(own["beat"] + own["beats"], places, chord_times)
            beats += timed_beats(grid, np.array([(*chord, 1.0) for chord in zip(places, chord_times)], CHORD))
            for note, onset, offset in zip(own, onsets.tolist(), offsets.tolist()):
                written = {"id": note["name"], "pitch": int(note["pitch"]), "score_onset": note["onset"]}
                rows.append(written | {"onset": onset, "offset": offset, "status": "inferred"})
    return Answer(notes=rows, beats=beats)


def _runs(path: Sequence[Row]) -> list[tuple[int, np.ndarray]]:
    """Each stretch without a jump: its first column, and when it first reached each column from there."""
    columns = np.array([point["column"] for point in path], int)
    times = np.array([point["time"] for point in path])
    breaks = np.flatnonzero(np.abs(np.diff(columns)) > LONGEST_STEP) + 1
    runs = []
    for start, stop in pairwise([0, *breaks, len(path)] if path else []):
        furthest = np.maximum.accumulate(columns[start:stop])
        arrivals = furthest.searchsorted(np.arange(furthest[0], furthest[-1] + 1))
        runs.append((int(furthest[0]), times[start:stop][arrivals]))
    return runs
