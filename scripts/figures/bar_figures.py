"""The figure of bar numbers: in how many scanned pieces the last bar has the number that a list gives."""

import argparse
import csv
from pathlib import Path

from leafturn.offline import read_sheet
from leafturn.offline.evaluation.cases import Case, read_cases

from ..common.report import table


def last_number(case: Case) -> int:
    """That of the piece which holds the case's last beat. Its pages may show parts of other pieces too."""
    sheet = read_sheet(case.score)
    beat = case.truths["beats"][-1]
    system = case.systems[int(beat["system"])]
    column = sheet.column_near(int(system["page"]), beat["x"], (system["top"] + system["bottom"]) / 2)
    if column is None:
        return 0
    return int(sheet.bars["number"][sheet.bars["piece"] == sheet.point(column)["piece"]][-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=Path, help="a CSV file: the start of some cases' names, and their piece's bars")
    parser.add_argument("--bench", type=Path, required=True, help="the benchmark's folder")
    options = parser.parse_args()
    counts = list(csv.reader(options.counts.read_text(encoding="utf-8-sig").splitlines()))
    rows = [
        (case.name, int(count), last_number(case))
        for case in read_cases(options.bench / "cases" / "scans", options.bench)
        for start, count in counts
        if case.name.startswith(start)
    ]
    wrong = [(name, count, number) for name, count, number in rows if number != count]
    table(["Case", "Listed", "Read"], wrong)
    print(f"\n{len(rows) - len(wrong)} of {len(rows)} agree.")


if __name__ == "__main__":
    main()
