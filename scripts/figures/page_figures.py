"""The figures of alignment to pages: each method, on scanned and engraved pages."""

import argparse
import json
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np

from leafturn.models.sheet import Sheet, Table
from leafturn.offline import LeafturnError, open_document
from leafturn.offline.evaluation.cases import Case, read_cases
from leafturn.offline.evaluation.runs import Result, errors_by_method, evaluate, summary
from leafturn.offline.exports.books import write_pdf
from leafturn.offline.exports.midi import write_notes
from leafturn.offline.exports.plots import plot_errors
from leafturn.offline.notes.score import read_score_notes

from ..common.report import table
from ..training.train_detector import HELD_OUT

METHODS = ("columns", "live", "block", "block-pixels", "linear")
HEADINGS = {
    "pages": "Pages",
    "cases": "Cases",
    "method": "Method",
    "failed": "Failed",
    "within_100ms": "100 ms",
    "within_500ms": "500 ms",
    "within_1000ms": "1 s",
}
MOST_PAGES = 6
PAGE_PIXELS = 2400  # high
VELOCITY = 64
RUBATO = 0.12  # the spread of each second's push on the log of the tempo
RUBATO_SECONDS = 4  # for which a push lasts


def engraved_cases(scores: Path, folder: Path) -> list[Case]:
    """The scores that the detector was not trained on, as pictures, each played straight through with rubato."""
    folder.mkdir(parents=True, exist_ok=True)
    for seed, source in enumerate(sorted(scores.rglob("*.krn"))[::HELD_OUT]):
        try:
            engraving = open_document(source)
            written = read_score_notes(source) if len(engraving) <= MOST_PAGES else None
        except LeafturnError:
            continue
        if written is None or written.sheet is None:
            continue
        pages = (engraving.render(page, PAGE_PIXELS, for_reading=True) for page in range(len(engraving)))
        write_pdf(folder / f"{seed}.pdf", pages)
        notes = written.notes
        starts, ends = with_rubato(notes, seed)
        write_notes(folder / f"{seed}.mid", zip(starts, ends, notes["pitch"].tolist(), [VELOCITY] * len(notes)))
        strips = written.sheet.strips
        case = {
            "score": f"{seed}.pdf",
            "performance": f"{seed}.mid",
            "systems": [dict(zip(strips.dtype.names, strip)) for strip in strips.tolist()],
            "beats": beats_of(written.sheet, notes, starts),
        }
        (folder / f"{seed}.json").write_text(json.dumps(case))
    return read_cases(folder)


def with_rubato(notes: Table, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """When each note starts and ends, at a tempo that wanders."""
    seconds = np.arange(0, notes["offset"].max() + 2)
    pushes = np.random.default_rng(seed).normal(0, RUBATO, len(seconds))
    clock = np.cumsum(np.exp(np.convolve(pushes, np.ones(RUBATO_SECONDS), "same")))
    return np.interp(notes["onset"], seconds, clock), np.interp(notes["offset"], seconds, clock)


def beats_of(sheet: Sheet, notes: Table, starts: np.ndarray) -> list[dict[str, Any]]:
    """The truth for each column that is first struck on a quarter note. A tremolo strikes its column again."""
    _, firsts = np.unique(notes["column"], return_index=True)
    on_beats = firsts[(notes["beat"][firsts] % 1 == 0) & ~notes["grace"][firsts]]
    return [
        {"time": time, "system": int(column["strip"]), "x": float(column["x"])}
        for time, column in zip(starts[on_beats], sheet.columns[notes["column"][on_beats]])
    ]


def summed_up(results: list[Result], pages: str) -> list[dict[str, Any]]:
    return [row | {"pages": pages} for row in summary(results)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the cases and the curves")
    parser.add_argument("--bench", type=Path, required=True, help="the benchmark's folder")
    parser.add_argument("--scores", type=Path, required=True, help="the kern scores that train_detector was given")
    parser.add_argument("--keep-out", nargs="*", default=[], metavar="PATTERN", help="as given to train_detector")
    options = parser.parse_args()
    scans = read_cases(options.bench / "cases" / "scans", options.bench)
    kept_out = {case.name for case in scans if any(fnmatch(case.name, pattern) for pattern in options.keep_out)}
    engraved = engraved_cases(options.scores, options.work / "engraved")
    rows = []
    for pages, cases in (("scans", scans), ("engraved", engraved)):
        results = evaluate(cases, METHODS, jobs=2)
        plot_errors(options.work / f"{pages}.png", errors_by_method(results), by_case=False)
        rows += summed_up(results, pages)
        rows += summed_up([result for result in results if result.case in kept_out], "scans kept out")
    rows.sort(key=lambda row: (row["pages"], METHODS.index(row["method"])))
    table(list(HEADINGS.values()), ([row[key] for key in HEADINGS] for row in rows))


if __name__ == "__main__":
    main()
