"""Taking and printing the figures that the manual holds."""

from collections.abc import Iterable, Sequence
from pathlib import Path


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print it in Markdown, each row as soon as it is known."""
    print(f"\n| {' | '.join(heading)} |")
    print("|" + "---|" * len(heading))
    for row in rows:
        cells = [f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row]
        print(f"| {' | '.join(cells)} |", flush=True)


def megabytes(process: int, measure: str = "VmRSS") -> float:
    """A process's memory on Linux: "VmRSS" now, or "VmHWM" at its peak. 0 once it has ended."""
    for line in Path(f"/proc/{process}/status").read_text().splitlines():
        if line.startswith(measure):
            _, kilobytes, _ = line.split()
            return int(kilobytes) / 1024
    return 0.0
