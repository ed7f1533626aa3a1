"""The figures of alignment to pages: each method, with and without fine-tuning, on scanned and engraved pages."""

import argparse
import json
import os
from fnmatch import fnmatch
from pathlib import Path

import numpy as np

from leafturn.models.detector.symbols import WEIGHTS
from leafturn.offline import LeafturnError, open_document
from leafturn.offline.evaluation.cases import Case, read_cases
from leafturn.offline.evaluation.runs import errors_by_method, evaluate, summary
from leafturn.offline.exports.books import write_pdf
from leafturn.offline.exports.midi import write_notes
from leafturn.offline.exports.plots import plot_errors
from leafturn.offline.notes.score import read_score_notes

from ..common.report import table
from ..training.train_detector import HELD_OUT

METHODS = ("columns", "live", "block", "block-pixels", "linear")
READ_NO_HEADS = ("block-pixels", "linear")  # so fine-tuning cannot change them
SHOWN = ("within_100ms", "within_500ms", "within_1000ms")
MOST_PAGES = 6


def engraved_cases(scores: Path, folder: Path) -> list[Case]:
    """The scores that the detector was not trained on, as pictures, each played straight through with rubato."""
    folder.mkdir(parents=True, exist_ok=True)
    for seed, source in enumerate(sorted(scores.rglob("*.krn"))[::HELD_OUT]):
        try:
            engraving = open_document(source)
            written = read_score_notes(source) if len(engraving) <= MOST_PAGES else None
        except LeafturnError:
            continue
        if written is None or (sheet := written.sheet) is None:
            continue
        write_pdf(
            folder / f"{seed}.pdf", (engraving.render(page, 2400, for_reading=True) for page in range(len(engraving)))
        )
        notes, grid = written.notes, np.arange(0, written.notes["offset"].max() + 2)
        clock = np.cumsum(
            np.exp(np.convolve(np.random.default_rng(seed).normal(0, 0.12, len(grid)), np.ones(4), "same"))
        )
        starts, ends = (np.interp(notes[name], grid, clock) for name in ("onset", "offset"))
        write_notes(folder / f"{seed}.mid", zip(starts, ends, notes["pitch"].tolist(), [64] * len(notes)))
        on_beats = np.flatnonzero((notes["beat"] % 1 == 0) & ~notes["grace"])
        columns, firsts = np.unique(notes["column"][on_beats], return_index=True)
        beats = [
            {"time": t, "system": int(c["strip"]), "x": float(c["x"])}
            for t, c in zip(starts[on_beats[firsts]], sheet.columns[columns])
        ]
        systems = [dict(zip(sheet.strips.dtype.names, strip)) for strip in sheet.strips.tolist()]
        case = {"score": f"{seed}.pdf", "performance": f"{seed}.mid", "systems": systems, "beats": beats}
        (folder / f"{seed}.json").write_text(json.dumps(case))
    return read_cases(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the cases, the caches and the curves")
    parser.add_argument("--bench", type=Path, required=True, help="the benchmark's folder")
    parser.add_argument("--scores", type=Path, required=True, help="the kern scores that train_detector.py was given")
    parser.add_argument("--untuned", type=Path, required=True, help="engraved.npz from train_detector.py")
    parser.add_argument("--keep-out", nargs="*", default=[], metavar="PATTERN", help="as given to train_detector.py")
    options = parser.parse_args()
    scans = read_cases(options.bench / "cases" / "scans", options.bench)
    kept_out = {case.name for case in scans if any(fnmatch(case.name, pattern) for pattern in options.keep_out)}
    engraved, rows = engraved_cases(options.scores, options.work / "engraved"), []
    for tuning, weights in (("yes", WEIGHTS), ("no", options.untuned)):
        if weights != WEIGHTS:  # a cache keeps one reading of each score
            os.environ["LEAFTURN_CACHE"] = str(options.work / "untuned-cache")
        methods = [method for method in METHODS if weights == WEIGHTS or method not in READ_NO_HEADS]
        for pages, cases in (("scans", scans), ("engraved", engraved)):
            results = evaluate(cases, methods, jobs=2, weights=weights)
            plot_errors(options.work / f"{pages}-tuned-{tuning}.png", errors_by_method(results), by_case=False)
            groups = {pages: results, "scans kept out": [result for result in results if result.case in kept_out]}
            for name, group in groups.items():
                rows += [
                    (name, r["cases"], r["method"], tuning, r["failed"], *(r[key] for key in SHOWN))
                    for r in summary(group)
                ]
    rows.sort(key=lambda row: (row[0], METHODS.index(row[2])))
    table(("Pages", "Cases", "Method", "Fine-tuned", "Failed", "100 ms", "500 ms", "1 s"), rows)


if __name__ == "__main__":
    main()
