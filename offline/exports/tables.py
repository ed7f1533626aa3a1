"""Alignments as JSON, CSV and labels."""

import csv
import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from ...models.sheet import CONFIDENT
from .receipts import writing_output

Row = dict[str, Any]


def write_json(path: Path, content: object) -> None:
    with writing_output(path) as partial:
        partial.write_text(json.dumps(content, indent=1, allow_nan=False) + "\n", "utf-8")


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    with writing_output(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows({key: _as_text(value) for key, value in row.items()} for row in rows)


def _as_text(value: object) -> object:
    """A note's id comes from the user's file, and a spreadsheet must not take it for a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value


def write_bar_labels(path: Path, points: Sequence[Row], end: float) -> None:
    """Start, end and name, between tabs: Audacity imports these as labels, and Sonic Visualiser as regions."""
    placed = [point for point in points if point.get("confidence", 1) > CONFIDENT]
    firsts = [next(group) for _, group in groupby(placed, lambda point: (point["piece"], point["bar"]))]
    ends = [point["time"] for point in firsts[1:]] + [end]
    several_pieces = len({point["piece"] for point in firsts}) > 1
    lines = []
    for point, until in zip(firsts, ends):
        piece = f"piece {point['piece'] + 1}, " if several_pieces else ""
        lines.append(f"{point['time']:.6f}\t{until:.6f}\t{piece}bar {point['bar']}\n")
    with writing_output(path) as partial:
        partial.write_text("".join(lines), "utf-8")
