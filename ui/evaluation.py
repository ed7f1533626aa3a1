"""Evaluation for someone at a terminal, who sees its progress."""

from collections.abc import Sequence

from tqdm import tqdm

from ..offline.evaluation import runs
from ..offline.evaluation.cases import Case
from ..offline.evaluation.runs import Result, summary

__all__ = ["evaluate", "summary"]


def evaluate(cases: Sequence[Case], methods: Sequence[str] = ("default",), *, jobs: int = 1) -> list[Result]:
    """`leafturn.evaluate`, with a progress bar."""
    with tqdm(total=len(cases), unit="case", disable=None, leave=False) as bar:
        return runs.evaluate(cases, methods, jobs=jobs, progress=lambda *_: bar.update())
