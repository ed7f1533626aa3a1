"""JSON, CSV and plain lines."""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from .receipts import writing_output

FORMULA_OPENINGS = ("=", "+", "-", "@", "\t", "\r")


def write_json(path: Path, content: object) -> None:
    write_lines(path, [_json(content, "")])


def _json(content: object, indent: str) -> str:
    """With each row of a table on a line of its own."""
    inner = indent + " "
    if isinstance(content, dict) and (not indent or any(map(_is_table, content.values()))):
        members = [f"{inner}{json.dumps(key)}: {_json(value, inner)}" for key, value in content.items()]
        return "{\n" + ",\n".join(members) + f"\n{indent}}}"
    if isinstance(content, list) and _is_table(content):
        return "[\n" + ",\n".join(inner + _json(row, inner) for row in content) + f"\n{indent}]"
    return json.dumps(content, allow_nan=False)


def _is_table(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def write_csv(path: Path, rows: Sequence[dict[str, Any]], columns: Sequence[str] = ()) -> None:
    """Any other keys of the rows follow the `columns`."""
    with writing_output(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys([*columns, *(key for row in rows for key in row)])))
        writer.writeheader()
        writer.writerows({key: _as_text(value) for key, value in row.items()} for row in rows)


def _as_text(value: object) -> object:
    """A note's id comes from the user's file, and a spreadsheet must not take it for a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_OPENINGS) else value


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with writing_output(path) as partial:
        partial.write_text("".join(f"{line}\n" for line in lines), "utf-8")
