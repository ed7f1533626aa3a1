"""Run methods on cases, in parallel, and sum up their errors."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...follower import replay
from ...models.detector.symbols import WEIGHTS
from ...models.errors import LeafturnError, describe
from ..alignment.align import METHODS as PAGE_METHODS
from ..alignment.align import align
from ..notes.align import METHODS as NOTE_METHODS
from ..notes.align import align_notes
from ..performances.reading import read_performance
from ..scores.opening import open_document
from ..scores.reading import read_sheet
from .cases import Case
from .measures import Errors, errors_of, share_within
from .workers import parallel_map

METHODS = ("default", "live", *PAGE_METHODS, *NOTE_METHODS)
TOLERANCES = np.array([0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0])  # seconds


@dataclass(frozen=True)
class Result:
    case: str
    method: str
    errors: Errors
    failure: str | None = None  # then every event counts as missed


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
        A row for each measure and method: `measure`, `method`, `cases`, `failed`, and the percentage of events
        within each tolerance, from `within_20ms` to `within_2000ms`.
    """
    failures = [result for result in results if result.failure is not None]
    rows = []
    for (measure, method), errors in errors_by_method(results).items():
        failed = sum(result.method == method and measure in result.errors for result in failures)
        row = {"measure": measure, "method": method, "cases": len(errors), "failed": failed}
        for tolerance, share in zip(TOLERANCES, share_within(errors, TOLERANCES, by_case=by_case)):
            row[f"within_{1000 * tolerance:.0f}ms"] = round(float(share), 2)
        rows.append(row)
    return rows


def _run(case: Case, methods: Sequence[str], weights: Path) -> list[Result]:
    results = []
    for method in methods:
        try:
            results.append(Result(case.name, method, errors_of(case, _answer(case, method, weights))))
        except Exception as error:  # one bad case must not cost the whole run
            results.append(Result(case.name, method, errors_of(case, []), describe(error)))
    return results


def _answer(case: Case, method: str, weights: Path) -> list[dict[str, Any]]:
    if case.kind == "notes":
        return align_notes(case.score, case.performance, method=None if method == "default" else method).notes
    document = open_document(case.score)
    sheet = read_sheet(document, weights=weights)
    if method == "live":
        return list(replay(sheet, read_performance(case.performance, live=True)))[1:]  # the first is the opening view
    method = PAGE_METHODS[0] if method == "default" else method
    return align(sheet, read_performance(case.performance), method=method, document=document).path
