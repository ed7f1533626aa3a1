"""Align a whole performance to the page."""

from dataclasses import dataclass
from statistics import mode
from typing import Any

import numpy as np

from ...follower.dtw.shifts import unshifted
from ...models.errors import LeafturnError
from ...models.performance import CHORD_SECONDS, PLAYED, Note, Performance
from ...models.sheet import CONFIDENT, DIGITS, Sheet
from ..scores.pages.document import Document
from .backtrace import NotePath, back_trace

METHODS = ("columns", "block", "block-pixels", "linear")
LEAST_SHARE = 0.3  # a performance is of this piece if this share of its notes is placed with confidence,
LEAST_RUN = 200  # or this many in a row
LEAST_FAILED_NOTES = 12  # in a row that fit nowhere, and so make a stretch that failed,
LEAST_FAILED_SECONDS = 2.0  # if they last so long
FAILURE_DIGITS = 3

Point = dict[str, Any]


class WrongPieceError(LeafturnError):
    """The performance is not of this score. `align` and `align_notes` raise it, and it is a `LeafturnError`."""


@dataclass(frozen=True)
class Alignment:
    """A performance on its pages, as `align` returns it.

    Attributes:
        path: A point for each chord: `time` in seconds, `page`, `x`, `y`, `column`, `piece` and `bar`. The default
            method also gives `fit`, how well the notes fit there, and `confidence`, that it is this printing of them.
        along: For each note, its distance from the start of the book, in lines.
        notes: The default method's column, head, confidence and shift for each note.
        shift: The semitones by which the instrument was found to sound above the page, for most of the notes.
        method: The one that was used.
        failures: The stretches that fit nowhere: `start` and `end` in seconds, the bars before and after them as
            `first_bar` and `last_bar`, or None, and `fit`, the mean of their notes'.
        duration: Of the performance, in seconds.
    """

    path: list[Point]
    along: np.ndarray
    notes: NotePath
    shift: int
    method: str
    failures: list[dict[str, Any]]
    duration: float


def align(
    sheet: Sheet, performance: Performance, *, method: str = "columns", document: Document | None = None
) -> Alignment:
    """Place every chord of a performance on the page.

    Args:
        sheet: From `read_sheet`.
        performance: From `read_performance`.
        method: "columns" is the follower's DTW, traced back, which allows repeats, restarts and excerpts. "block",
            "block-pixels" and "linear" are those of Tanprasert et al. (2019), which go once from start to end.
        document: The pages, from `open_document`. Only "block-pixels" needs them.

    Returns:
        The alignment, whose `path` has a point for each chord.

    Raises:
        WrongPieceError: The performance does not fit the score.
        LeafturnError: The method is unknown.
    """
    if method not in METHODS:
        raise LeafturnError(f"There is no method '{method}' for aligning to pages. Choose from {', '.join(METHODS)}.")
    notes = performance.notes
    if not notes:
        raise WrongPieceError("No piano was heard in the performance. Check that the recording worked.")
    traced = back_trace(sheet, notes)
    shift = mode(traced.shifts.tolist())
    notes = [unshifted(note, own_shift) for note, own_shift in zip(notes, traced.shifts.tolist())]
    sure = traced.fit > CONFIDENT
    if not is_same_piece(sure):
        share = f"only {sure.mean():.0%}" if sure.mean() >= 0.01 else "hardly any"
        raise WrongPieceError(
            f"The performance is not of this score: {share} of its notes fit anywhere. Check both files."
        )
    if method == "columns":
        along = sheet.along()[traced.columns]
        path = _path_of_columns(sheet, notes, traced)
    else:
        # The paper's strips were cut out by hand. Here they are those that the default method finds to be played.
        played = sheet.columns["strip"][traced.columns[sure]]
        along = _in_pixels(sheet, notes, method, document, range(int(played.min()), int(played.max()) + 1))
        path = _path_along(sheet, notes, along)
    return Alignment(path, along, traced, shift, method, _failures(sheet, notes, traced), performance.duration)


def is_same_piece(sure: np.ndarray) -> bool:
    """From which of the played notes were placed with confidence."""
    longest_run = np.diff(np.flatnonzero(np.r_[True, ~sure, True])).max()
    return bool(sure.mean() >= LEAST_SHARE or longest_run > LEAST_RUN)


def failure_row(start: float, end: float, first_bar: int | None, last_bar: int | None, fit: float) -> dict[str, Any]:
    """A stretch that did not align, as an alignment to pages or to notes lists it."""
    start, end, fit = (round(float(value), FAILURE_DIGITS) for value in (start, end, fit))
    return {"start": start, "end": end, "first_bar": first_bar, "last_bar": last_bar, "fit": fit}


def _failures(sheet: Sheet, notes: list[Note], traced: NotePath) -> list[dict[str, Any]]:
    """A stretch's bars are those of the notes before and after it."""
    rows = np.flatnonzero([note.certainty >= PLAYED for note in notes])
    bars = [None, *sheet.bars["number"][sheet.columns["bar"][traced.columns[rows]]].tolist(), None]
    edges = np.flatnonzero(np.diff(traced.fit[rows] <= CONFIDENT, prepend=False, append=False))
    failures = []
    for first, stop in edges.reshape(-1, 2):
        start, end = notes[rows[first]].time, notes[rows[stop - 1]].time
        if stop - first >= LEAST_FAILED_NOTES and end - start >= LEAST_FAILED_SECONDS:
            failures.append(failure_row(start, end, bars[first], bars[stop + 1], traced.fit[rows[first:stop]].mean()))
    return failures


def _path_of_columns(sheet: Sheet, notes: list[Note], traced: NotePath) -> list[Point]:
    path: list[Point] = []
    for note, column, fit, confidence in zip(notes, traced.columns.tolist(), traced.fit, traced.confidence):
        same_chord = path and note.time - path[-1]["time"] <= CHORD_SECONDS and column == path[-1]["column"]
        if not same_chord:
            chances = {"confidence": round(float(confidence), 3), "fit": round(float(fit), 3)}
            path.append({"time": note.time, **sheet.point(column), **chances})
    return path


def _path_along(sheet: Sheet, notes: list[Note], along: np.ndarray) -> list[Point]:
    """Points that may lie between columns. Each names the column that is nearest."""
    columns = sheet.columns_nearest(along)
    path: list[Point] = []
    for note, column, lines in zip(notes, columns.tolist(), along.tolist()):
        if path and note.time - path[-1]["time"] <= CHORD_SECONDS:
            continue
        strip = sheet.strips[int(lines)]
        point = {"time": note.time, **sheet.point(column)}
        point["page"] = int(strip["page"])
        point["x"] = round(float(strip["left"] + lines % 1 * (strip["right"] - strip["left"])), DIGITS)
        point["y"] = round(float(strip["top"] + strip["bottom"]) / 2, DIGITS)
        path.append(point)
    return path


def _in_pixels(sheet: Sheet, notes: list[Note], method: str, document: Document | None, strips: range) -> np.ndarray:
    from . import block  # OpenCV is slow to load

    if method == "linear":
        return block.linear(sheet, notes, strips)
    if method == "block":
        return block.with_detector(sheet, notes, strips)
    if document is None:
        raise LeafturnError("The method 'block-pixels' reads the pages themselves: pass the document too.")
    return block.without_detector(sheet, notes, strips, document)
