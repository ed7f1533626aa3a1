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


def head_points(sheet: Sheet) -> np.ndarray:
    """Each head's place, class and pitch, as a point."""
    heads = sheet.heads
    pages = sheet.strips["page"][sheet.columns["strip"][heads["column"]]]
    return np.column_stack([pages, heads["x"], heads["y"], heads["kind"], heads["pitch"]])


def agreeing(one: Sheet, other: Sheet) -> int:
    """How many heads have the same place, class and pitch."""
    distances, _ = KDTree(head_points(other)).query(head_points(one))
    return int((distances < NEAR).sum())


def head_count(sheets: list[Sheet]) -> int:
    return sum(len(sheet.heads) for sheet in sheets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path, nargs="+")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--weights", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    readings = []
    rows = []
    for device in (options.device, "cpu"):
        read(options.scores[-1], device, options.weights)  # starts the device, and compiles
        started = time.perf_counter()
        sheets = [read(score, device, options.weights) for score in options.scores]
        seconds = time.perf_counter() - started
        pages = sum(len(sheet.leaves) for sheet in sheets)
        readings.append(sheets)
        rows.append((device, pages, pages / seconds, head_count(sheets)))
    table(("Device", "Pages", "Pages a second", "Noteheads"), rows)

    on_gpu, on_cpu = readings
    agreed = sum(map(agreeing, on_gpu, on_cpu))
    print(f"{agreed / max(head_count(on_gpu), head_count(on_cpu)):.3%} of the noteheads agree.")


if __name__ == "__main__":
    main()
