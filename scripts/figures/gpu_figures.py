"""Read scores on a GPU and on the CPU: how many noteheads agree, and how many pages each reads in a second."""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from leafturn.models.detector.symbols import WEIGHTS
from leafturn.offline import Sheet, open_document
from leafturn.offline.omr.detection.scanning import scan_pages
from leafturn.offline.omr.interpretation.assemble import assemble

from ..common.report import table

NEAR = 0.0005  # of a page: a tenth of a staff space


def read(score: Path, device: str, weights: Path) -> Sheet:
    document = open_document(score)
    pages = range(len(document))
    return assemble(
        [scan.leaves for scan in scan_pages(document, pages, device, weights)],
        [document.aspect(page) for page in pages],
    )


def agreeing(one: Sheet, other: Sheet) -> int:
    """Heads with the same page, place, class and pitch."""
    ours, theirs = (
        np.column_stack(
            [
                sheet.strips["page"][sheet.columns["strip"][sheet.heads["column"]]],
                *(sheet.heads[name] for name in ("x", "y", "kind", "pitch")),
            ]
        )
        for sheet in (one, other)
    )
    return int((KDTree(theirs).query(ours)[0] < NEAR).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path, nargs="+")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--weights", type=Path, default=WEIGHTS)
    options, sheets, rows = parser.parse_args(), [], []
    for device in (options.device, "cpu"):
        read(options.scores[-1], device, options.weights)  # starts the device, and compiles
        started = time.perf_counter()
        sheets.append([read(score, device, options.weights) for score in options.scores])
        seconds, pages = time.perf_counter() - started, sum(len(sheet.leaves) for sheet in sheets[-1])
        rows.append((device, pages, pages / seconds, sum(len(sheet.heads) for sheet in sheets[-1])))
    table(("Device", "Pages", "Pages a second", "Noteheads"), rows)
    print(f"{sum(map(agreeing, *sheets)) / max(row[-1] for row in rows):.3%} of the noteheads agree.")


if __name__ == "__main__":
    main()
