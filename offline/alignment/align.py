"""Align a whole performance to the page."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...models.errors import LeafturnError
from ...models.performance import Performance
from ...models.sheet import Sheet
from ..scores.pages.document import Document
from .backtrace import NotePath, trace_notes

METHODS = ("columns", "block", "block-pixels", "linear")
CHORD = 0.05  # seconds within which notes are one chord
# A performance is of this piece if this share of its notes is placed with confidence, or this many in a row.
LEAST_SHARE, LEAST_RUN = 0.3, 200

Point = dict[str, Any]


class WrongPieceError(LeafturnError):
    """The performance is not of this score."""


@dataclass(frozen=True)
class Alignment:
    path: list[Point]  # a point for each chord
    places: np.ndarray  # for each note: its strip's number, plus how far along that strip it is
    notes: NotePath  # the default method's answer for each note


def align(
    sheet: Sheet, performance: Performance, *, method: str = "columns", document: Document | None = None
) -> Alignment:
    """Place every chord of a performance on the page. Only the method "block-pixels" needs `document`.

    Raises WrongPieceError if the performance does not fit the score.
    """
    if method not in METHODS:
        raise LeafturnError(f"There is no method '{method}' for aligning to pages. Choose from {', '.join(METHODS)}.")
    notes = performance.notes
    if not notes:
        raise WrongPieceError("No piano was heard in the performance. Check that the recording worked.")
    traced = trace_notes(sheet, notes)
    sure = traced.confidence > 0.5
    if sure.mean() < LEAST_SHARE and np.diff(np.flatnonzero(np.r_[True, ~sure, True])).max() <= LEAST_RUN:
        raise WrongPieceError(
            f"The performance is not of this score: only {sure.mean():.0%} of its notes fit anywhere. Check both files."
        )
    along = sheet.along()
    if method == "columns":
        places, columns = along[traced.columns], traced.columns
    else:
        places = _in_pixels(sheet, performance, method, document, sheet.columns["strip"][traced.columns[sure]])
        columns = np.searchsorted((along[1:] + along[:-1]) / 2, places)
    path: list[Point] = []
    for note, column, place, confidence in zip(notes, columns.tolist(), places.tolist(), traced.confidence):
        if path and note.time - path[-1]["time"] <= CHORD and (column == path[-1]["column"] or method != "columns"):
            continue
        path.append({"time": note.time, **sheet.point(column)})
        if method == "columns":
            path[-1]["confidence"] = round(float(confidence), 3)
        else:
            _, page, left, right, top, bottom, *_ = sheet.strips[int(place)].tolist()
            path[-1] |= {
                "page": page,
                "x": round(left + place % 1 * (right - left), 5),
                "y": round((top + bottom) / 2, 5),
            }
    return Alignment(path, places, traced)


def _in_pixels(
    sheet: Sheet, performance: Performance, method: str, document: Document | None, played: np.ndarray
) -> np.ndarray:
    from . import block as bootleg

    # The paper's strips were cut out by hand. Here they are those that the default method finds to be played.
    strips = range(int(played.min()), int(played.max()) + 1)
    if method == "linear":
        return bootleg.linear(sheet, performance.notes, strips)
    if method == "block":
        return bootleg.with_detector(sheet, performance.notes, strips)
    if document is None:
        raise LeafturnError("The method 'block-pixels' reads the pages themselves: pass the document too.")
    return bootleg.without_detector(sheet, performance.notes, strips, document)
