"""`leafturn evaluate`."""

import sys
from argparse import Namespace

from ...models.errors import printable
from ...offline import LeafturnError
from ...offline.evaluation.cases import read_cases
from ...offline.evaluation.runs import errors_by_method, summary
from ...offline.exports.plots import check_plot_name, plot_errors
from ...offline.exports.tables import write_json
from ..evaluation import evaluate
from ..outputs import check_outputs


def run(options: Namespace) -> None:
    cases = read_cases(options.cases, options.root)
    inputs = [path for case in cases for path in (case.score, case.performance, case.file)]
    check_plot_name(options.plot)
    check_outputs([options.output], inputs)
    check_outputs([options.plot], inputs, (".png", ".pdf"))
    results = evaluate(cases, list(dict.fromkeys(options.methods)), jobs=min(options.jobs, len(cases)))
    failures = [result for result in results if result.failure]
    if len(failures) == len(results):
        raise LeafturnError(f"Every case failed. The first, {failures[0].case}: {failures[0].failure}")
    for result in failures:
        print(printable(f"{result.case} failed with {result.method}: {result.failure}"), file=sys.stderr)
    rows = summary(results, by_case=options.by_case)
    for cells in ([name.removeprefix("within_") for name in rows[0]], *(row.values() for row in rows)):
        measure, method, *figures = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
        print(f"{measure:9}{method:13}" + "".join(f"{figure:>8}" for figure in figures))
    if options.output:
        each = [
            {"case": result.case, "failure": result.failure, **row} for result in results for row in summary([result])
        ]
        write_json(options.output, {"summary": rows, "cases": each})
    if options.plot:
        plot_errors(options.plot, dict(errors_by_method(results)), by_case=options.by_case)
