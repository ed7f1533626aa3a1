"""`leafturn evaluate`."""

import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence

from ...models.errors import LeafturnError, printable
from ...offline.evaluation.cases import read_cases
from ...offline.evaluation.runs import errors_by_method, summary
from ...offline.exports.plots import check_plot_name, plot_errors
from ...offline.exports.tables import write_json
from ..evaluation import evaluate
from ..outputs import check_outputs


def run(options: Namespace) -> None:
    cases = read_cases(options.cases, options.root)
    inputs = [path for case in cases for path in (case.score, case.performance, *case.sources)]
    check_plot_name(options.plot)
    check_outputs([options.output], inputs, force=options.force)
    check_outputs([options.plot], inputs, (".png", ".pdf"), force=options.force)
    results = evaluate(cases, list(dict.fromkeys(options.methods)), jobs=min(options.jobs, len(cases)))
    failures = [result for result in results if result.failure]
    if len(failures) == len(results):
        raise LeafturnError(f"Every case failed. The first, {failures[0].case}: {failures[0].failure}")
    for result in failures:
        print(printable(f"{result.case} failed with {result.method}: {result.failure}"), file=sys.stderr)
    rows = summary(results, by_case=options.by_case)
    _print_table(rows)
    if options.output:
        each = [
            {"case": result.case, "failure": result.failure, **row} for result in results for row in summary([result])
        ]
        write_json(options.output, {"summary": rows, "cases": each})
    if options.plot:
        plot_errors(options.plot, errors_by_method(results), by_case=options.by_case)


def _print_table(rows: Sequence[Mapping[str, object]]) -> None:
    """Names stand to the left of their columns, and figures to the right."""
    columns = []
    for name in rows[0]:
        if any(row[name] is not None for row in rows):
            cells = [name.removeprefix("within_"), *(_cell(row[name]) for row in rows)]
            justify = str.ljust if isinstance(rows[0][name], str) else str.rjust
            columns.append([justify(cell, max(map(len, cells))) for cell in cells])
    for cells in zip(*columns):
        print("  ".join(cells))


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)
