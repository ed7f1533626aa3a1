"""Run methods on cases, in parallel, and sum up their errors."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...models.detector.symbols import WEIGHTS
from ...models.errors import LeafturnError, describe
from .answers import METHODS, answer_to
from .cases import Case
from .measures import Answer, Counts, measured, precision_recall_f, share_within
from .workers import parallel_map

TOLERANCES = np.array([0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0])  # seconds


@dataclass(frozen=True)
class Result:
    """One method on one case, as `evaluate` returns it.

    Attributes:
        case: The case's name.
        method: As it was asked for.
        errors: For each measure, an array of shape (true events,), in seconds. An event that was missed has infinity.
        counts: For each measure that has a precision: `hits`, and how many events were `found` and are `true`.
        failure: Why the method gave no answer, if it gave none. Then every event counts as missed.
    """

    case: str
    method: str
    errors: dict[str, np.ndarray]
    counts: dict[str, Counts]
    failure: str | None = None


def evaluate(
    cases: Sequence[Case],
    methods: Sequence[str] = ("default",),
    *,
    jobs: int = 1,
    weights: Path = WEIGHTS,
    progress: Callable[[int, int], object] | None = None,
) -> list[Result]:
    """Run each method on each case, and measure it against the case's truth.

    Args:
        cases: From `read_cases`.
        methods: "default", "live" (the follower), or any method of `align` or `align_notes`.
        jobs: How many processes to use. With more than one, call this under `if __name__ == "__main__":`.
        weights: The detector's weights.
        progress: Called with the cases done and the cases in all.

    Returns:
        A result for each case and method. A case that fails has its `failure`, and all its events count as missed.

    Raises:
        LeafturnError: A method is unknown, or a worker was killed.
    """
    for method in methods:
        if method not in METHODS:
            raise LeafturnError(f"There is no method '{method}'. Choose from {', '.join(METHODS)}.")
    results = []
    with parallel_map(jobs) as mapped:
        for done, of_one_case in enumerate(mapped(partial(_run, methods=methods, weights=weights), cases), 1):
            results += of_one_case
            if progress:
                progress(done, len(cases))
    return results


def errors_by_method(results: Sequence[Result]) -> dict[tuple[str, str], list[np.ndarray]]:
    """Each case's errors, for each measure and method."""
    groups = defaultdict(list)
    for measure in sorted({measure for result in results for measure in result.errors}):
        for result in results:
            if measure in result.errors:
                groups[measure, result.method].append(result.errors[measure])
    return dict(groups)


def summary(results: Sequence[Result], *, by_case: bool = False) -> list[dict[str, Any]]:
    """Sum results up as the table that `leafturn evaluate` prints.

    Args:
        results: From `evaluate`.
        by_case: Average the cases' own percentages, and do not pool their events.

    Returns:
        A row for each measure and method: `measure`, `method`, `cases`, `failed`; the percentage of events
        within each tolerance, from `within_20ms` to `within_2000ms`; and the percentages `precision`, `recall` and
        `f`, which are None for places on pages.
    """
    rows = []
    for (measure, method), errors in errors_by_method(results).items():
        own = [result for result in results if result.method == method and measure in result.errors]
        failed = sum(result.failure is not None for result in own)
        row = {"measure": measure, "method": method, "cases": len(own), "failed": failed}
        for tolerance, share in zip(TOLERANCES, share_within(errors, TOLERANCES, by_case=by_case)):
            row[f"within_{1000 * tolerance:.0f}ms"] = round(float(share), 2)
        counts = [result.counts[measure] for result in own if measure in result.counts]
        figures = precision_recall_f(counts, by_case=by_case).round(2).tolist() if counts else [None] * 3
        rows.append(row | dict(zip(("precision", "recall", "f"), figures)))
    return rows


def _run(case: Case, methods: Sequence[str], weights: Path) -> list[Result]:
    results = []
    for method in methods:
        try:
            results.append(_result(case, method, answer_to(case, method, weights)))
        except Exception as error:  # one bad case must not cost the whole run
            results.append(_result(case, method, Answer(), describe(error)))
    return results


def _result(case: Case, method: str, answer: Answer, failure: str | None = None) -> Result:
    measures = measured(case, answer)
    errors = {name: measure.errors for name, measure in measures.items()}
    counts = {name: measure.counts for name, measure in measures.items() if measure.counts}
    return Result(case.name, method, errors, counts, failure)
