"""Cases: a score, a performance and the truth, one JSON file each. docs/evaluating.md has the format."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from natsort import natsorted

from ...models.errors import LeafturnError
from ...models.sheet import Table

FIELDS = {
    "systems": ("page", "top", "bottom", "left", "right"),
    "beats": ("time", "system", "x"),
    "bars": ("time", "system", "left", "right"),
    "notes": ("pitch", "score_onset", "onset", "offset"),
}
KINDS = ("beats", "bars", "notes")  # of truth; a case is of the first that it has
OPTIONAL = ("onset", "offset")  # a note that was not played has neither
LARGEST = 1e9  # of any number in a case
OVERHANG = 0.1  # of the page: how far a system's box may stand out


@dataclass(frozen=True)
class Case:
    file: Path
    score: Path
    performance: Path
    kind: str  # one of KINDS
    truth: Table  # with that kind's FIELDS; NaN where there is no value
    systems: Table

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
    kind = next((kind for kind in KINDS if isinstance(content, dict) and content.get(kind)), None)
    if not kind or not all(isinstance(content.get(name), str) for name in ("score", "performance")):
        raise LeafturnError(f"{path} needs 'score', 'performance', and one of 'beats', 'bars' and 'notes'.")
    case = Case(
        file=path,
        score=root / content["score"].replace("\\", "/"),
        performance=root / content["performance"].replace("\\", "/"),
        kind=kind,
        truth=_table(path, content, kind),
        systems=_table(path, content, "systems"),
    )
    _check_truth(case)
    _check_systems(case)
    return case


def _check_truth(case: Case) -> None:
    count = len(case.systems)
    if case.kind != "notes" and not np.isin(case.truth["system"], np.arange(count)).all():
        raise LeafturnError(f"{case.file}: a 'system' is not among its {count} 'systems', which count from 0.")
    if case.kind == "notes" and np.isnan(case.truth["onset"]).all() and np.isnan(case.truth["offset"]).all():
        raise LeafturnError(f"{case.file}: none of its 'notes' has an 'onset' or an 'offset' to measure against.")


def _check_systems(case: Case) -> None:
    for number, system in enumerate(case.systems, 1):
        fits_down = -OVERHANG < system["top"] < system["bottom"] < 1 + OVERHANG
        fits_across = -OVERHANG < system["left"] < system["right"] < 1 + OVERHANG
        if not (fits_down and fits_across):
            raise LeafturnError(f"{case.file}: entry {number} of 'systems' is no box in fractions of the page, 0 to 1.")


def _table(path: Path, content: dict[str, Any], name: str) -> Table:
    entries = content.get(name, [])
    if not isinstance(entries, list):
        raise LeafturnError(f"{path}: '{name}' must be a list.")
    table = np.zeros(len(entries), [(field, "f8") for field in FIELDS[name]])
    for index, entry in enumerate(entries):
        for field in FIELDS[name]:
            value: Any = entry.get(field) if isinstance(entry, dict) else entry
            if not _is_number(value) and not (field in OPTIONAL and _is_absent(value)):
                raise LeafturnError(
                    f"{path}: entry {index + 1} of '{name}' needs a number for '{field}', not {value!r}."
                )
            table[field][index] = np.nan if value is None else value
    return table


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < LARGEST


def _is_absent(value: object) -> bool:
    return value is None or value != value  # pandas and NumPy write NaN
