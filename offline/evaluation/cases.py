"""Cases: a score, a performance and the truth, one JSON file each. docs/evaluating.md has the format."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from natsort import natsorted

from ...models.errors import LeafturnError

FIELDS = {
    "systems": ("page", "top", "bottom", "left", "right"),
    "beats": ("time", "system", "x"),
    "bars": ("time", "system", "left", "right"),
    "notes": ("pitch", "score_onset", "onset", "offset"),
}
OPTIONAL = ("onset", "offset")  # a note that was not played has neither


@dataclass(frozen=True)
class Case:
    file: Path
    score: Path
    performance: Path
    kind: str  # "beats", "bars" or "notes"
    truth: np.ndarray  # with that kind's FIELDS; NaN where there is no value
    systems: np.ndarray

    @property
    def name(self) -> str:
        return self.file.stem


def read_cases(folder: str | PathLike[str], root: str | PathLike[str] | None = None) -> list[Case]:
    """Read the cases that `evaluate` takes: each a score, a performance and the truth.

    Args:
        folder: It holds a JSON file for each case.
        root: Where the paths in them start. By default, the folder itself.

    Returns:
        The cases, in the natural order of their names.

    Raises:
        LeafturnError: There is no case, or one is malformed.
    """
    paths = natsorted(path for path in Path(folder).glob("*.[jJ][sS][oO][nN]") if not path.name.startswith("."))
    if not paths:
        raise LeafturnError(f"{folder} is not a folder with cases in it. Each case is a .json file.")
    return [_case(path, Path(root or folder)) for path in paths]


def _case(path: Path, root: Path) -> Case:
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise LeafturnError(f"{path} is not valid JSON: {error}.") from error
    kinds = [kind for kind in ("beats", "bars", "notes") if isinstance(content, dict) and content.get(kind)]
    if not kinds or not all(isinstance(content.get(name), str) for name in ("score", "performance")):
        raise LeafturnError(f"{path} needs 'score', 'performance', and one of 'beats', 'bars' and 'notes'.")
    truth, systems = _table(path, content, kinds[0]), _table(path, content, "systems")
    if kinds[0] != "notes" and not np.isin(truth["system"], np.arange(len(systems))).all():
        raise LeafturnError(f"{path}: a 'system' is not among its {len(systems)} 'systems', which count from 0.")
    if kinds[0] == "notes" and np.isnan(truth["onset"]).all() and np.isnan(truth["offset"]).all():
        raise LeafturnError(f"{path}: none of its 'notes' has an 'onset' or an 'offset' to measure against.")
    for number, (_, top, bottom, left, right) in enumerate(systems.tolist(), 1):
        if not (-0.1 < top < bottom < 1.1 and -0.1 < left < right < 1.1):
            raise LeafturnError(f"{path}: entry {number} of 'systems' is no box in fractions of the page, 0 to 1.")
    score, performance = (root / content[name].replace("\\", "/") for name in ("score", "performance"))
    return Case(path, score, performance, kinds[0], truth, systems)


def _table(path: Path, content: dict[str, Any], name: str) -> np.ndarray:
    entries = content.get(name, [])
    if not isinstance(entries, list):
        raise LeafturnError(f"{path}: '{name}' must be a list.")
    table = np.zeros(len(entries), [(field, "f8") for field in FIELDS[name]])
    for index, entry in enumerate(entries):
        for field in FIELDS[name]:
            value: Any = entry.get(field) if isinstance(entry, dict) else entry
            absent = field in OPTIONAL and (value is None or value != value)  # pandas and NumPy write NaN
            if not absent and not (type(value) in (int, float) and abs(value or 0) < 1e9):
                raise LeafturnError(
                    f"{path}: entry {index + 1} of '{name}' needs a number for '{field}', not {value!r}."
                )
            table[field][index] = np.nan if value is None else value
    return table
