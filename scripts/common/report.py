"""Taking and printing the figures that the manual holds."""

import math
import subprocess
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

POLL_SECONDS = 0.01


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print it in Markdown, each row as soon as it is known."""
    print(f"\n| {' | '.join(heading)} |")
    print("|" + "---|" * len(heading))
    for row in rows:
        cells = [f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row]
        print(f"| {' | '.join(cells)} |", flush=True)


def megabytes(process: int, measure: str = "VmRSS") -> float:
    """On Linux: "VmRSS" now, "RssAnon" less what files back, or "VmHWM" at its peak. 0 once it has ended."""
    for line in Path(f"/proc/{process}/status").read_text().splitlines():
        if line.startswith(measure):
            _, kilobytes, _ = line.split()
            return int(kilobytes) / 1024
    return 0.0


def peak_megabytes(child: subprocess.Popen, patience: float = math.inf) -> float:
    """Wait for it to end, or kill it after `patience` seconds."""
    deadline = time.perf_counter() + patience
    peak = 0.0
    while child.poll() is None:
        peak = max(peak, megabytes(child.pid, "VmHWM"))
        time.sleep(POLL_SECONDS)
        if time.perf_counter() > deadline:
            child.kill()
    return peak
