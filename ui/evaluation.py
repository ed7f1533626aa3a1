"""Run methods on cases, in parallel, and sum up their errors."""

import multiprocessing
import os
import signal
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ..follower import replay
from ..models.detector.symbols import WEIGHTS
from ..offline import LeafturnError, align, open_document, read_performance, read_sheet
from ..offline.alignment.align import METHODS as PAGE_METHODS
from ..offline.errors import describe
from ..offline.evaluation.cases import Case
from ..offline.evaluation.measures import Errors, errors_of, share_within
from ..offline.notes.align import METHODS as NOTE_METHODS
from ..offline.notes.align import align_notes
from .interrupts import unheard_by_children

METHODS = ("default", "live", *PAGE_METHODS, *NOTE_METHODS)
TOLERANCES = np.array([0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0])


@dataclass(frozen=True)
class Result:
    case: str
    method: str
    errors: Errors
    failure: str | None = None  # then every event counts as missed


def evaluate(
    cases: Sequence[Case], methods: Sequence[str] = ("default",), *, jobs: int = 1, weights: Path = WEIGHTS
) -> list[Result]:
    """A result for each case and method. With several `jobs`, call it under `if __name__ == "__main__"`."""
    for method in methods:
        if method not in METHODS:
            raise LeafturnError(f"There is no method '{method}'. Choose from {', '.join(METHODS)}.")
    run = partial(_run, methods=methods, weights=weights)
    with _mapping(jobs) as mapped:
        each = tqdm(mapped(run, cases), total=len(cases), unit="case", disable=None, leave=False)
        return [result for results in each for result in results]


@contextmanager
def _mapping(jobs: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """`map`, in as many processes."""
    if jobs == 1:
        yield map
        return
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker)

    def mapped(*arguments: Any) -> Iterator[Any]:
        with unheard_by_children():
            return pool.map(*arguments)

    try:
        yield mapped
    except BrokenProcessPool as error:
        raise LeafturnError("A worker was killed, perhaps for lack of memory. Try --jobs 1.") from error
    except KeyboardInterrupt:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def errors_by_method(results: Sequence[Result]) -> dict[tuple[str, str], list[np.ndarray]]:
    """Each case's errors, for each measure and method."""
    groups = defaultdict(list)
    for result in results:
        for measure, errors in result.errors.items():
            groups[measure, result.method].append(errors)
    return dict(sorted(groups.items(), key=lambda group: group[0][0]))


def summary(results: Sequence[Result], *, by_case: bool = False) -> list[dict[str, Any]]:
    """A row for each measure and method, with the percentage of events within each of TOLERANCES."""
    return [
        {
            "measure": measure,
            "method": method,
            "cases": len(errors),
            "failed": sum(r.failure is not None and r.method == method and measure in r.errors for r in results),
            **{
                f"within_{1000 * tolerance:.0f}ms": round(float(share), 2)
                for tolerance, share in zip(TOLERANCES, share_within(errors, TOLERANCES, by_case=by_case))
            },
        }
        for (measure, method), errors in errors_by_method(results).items()
    ]


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is reported once, by the parent
    os.environ["OMP_NUM_THREADS"] = "1"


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
