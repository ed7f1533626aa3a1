"""A benchmark in parts, each of which has a process of its own and prints a table."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from .report import peak_megabytes, table
from .servers import PROGRAM

Rows = Iterator[tuple[str, str]]
Part = Callable[[argparse.Namespace], Rows]


def run_parts(description: str | None, parts: Sequence[Part]) -> None:
    """Those that the command line names, with a cache in its folder for work."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", help=f"default: {' '.join(by_name)}")
    parser.add_argument("--book", type=Path, required=True, help="a PDF of many pages of piano music, after a cover")
    parser.add_argument("--bench", type=Path, required=True, help="the benchmark's folder")
    options = parser.parse_intermixed_args()
    options.work = options.work.resolve()
    options.work.mkdir(parents=True, exist_ok=True)
    os.environ["LEAFTURN_CACHE"] = str(options.work / "cache")
    if len(options.parts) == 1:
        table(("Work", "Measured"), by_name[options.parts[0]](options))
        return
    program = [sys.executable, "-m", sys.modules["__main__"].__spec__.name]
    for name in options.parts or by_name:
        subprocess.run([*program, options.work, name, "--book", options.book, "--bench", options.bench], check=True)


def whole_process(*arguments: object, **environment: str) -> tuple[float, float]:
    """Seconds and peak megabytes of one command."""
    started = time.perf_counter()
    child = subprocess.Popen([PROGRAM, *map(str, arguments)], stdout=subprocess.DEVNULL, env=os.environ | environment)
    peak = peak_megabytes(child)
    if child.returncode:
        sys.exit(f"leafturn {arguments[0]} failed.")
    return time.perf_counter() - started, peak
