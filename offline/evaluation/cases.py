"""Cases: a score, a performance and the truth. docs/evaluating.md has the formats."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from natsort import natsorted

from ...models.errors import LeafturnError
from ...models.performance import PITCHES
from ...models.sheet import Table
from ..exports.receipts import Author, author_of
from .datasets import Recorded, recorded_in
from .published import PAIR, read_annotations, read_match

FIELDS = {
    "systems": ("page", "top", "bottom", "left", "right"),
    "beats": ("time", "system", "x"),
    "bars": ("time", "system", "left", "right"),
    "notes": ("pitch", "score_onset", "onset", "offset"),
    "pairs": ("pitch", "onset"),
}
ON_PAGES = ("beats", "bars")  # the kinds of truth that give places
LISTS = (*ON_PAGES, "notes", "pairs")  # a JSON case is of the first that it has
PUBLISHED = ("match", "annotations")  # the keys with which it may name files of truth
OPTIONAL = {("notes", "onset"), ("notes", "offset")}  # a note that was not played has neither
LARGEST = 1e9  # of any number in a case
OVERHANG = 0.1  # of the page: how far a system's box may stand out


@dataclass(frozen=True)
class Case:
    """One performance with its truth, as `read_cases` returns it.

    Attributes:
        name: Its file's name without the suffix. In a dataset, with the folders that tell it from the others.
        score: The score's file, or a folder of pictures.
        performance: MIDI or a recording, or else the match file whose played notes stand for one.
        truths: A structured array for each kind that it has: "beats", "bars", "notes", "pairs" or "annotations".
        systems: The lines of music to which "beats" and "bars" refer.
        sources: The files that state the truth.
    """

    name: str
    score: Path
    performance: Path
    truths: dict[str, Table]
    systems: Table
    sources: tuple[Path, ...]


def read_cases(folder: str | PathLike[str], root: str | PathLike[str] | None = None) -> list[Case]:
    """Read the cases that `evaluate` takes. Files that leafturn wrote are passed over.

    Args:
        folder: It holds a JSON file for each case, or else a dataset as it is published: match files or ASAP's beat
            annotations, at any depth. One such file will do too.
        root: Where the paths in JSON cases start, or under which a dataset's scores and performances lie. By default,
            the folder itself.

    Returns:
        The cases, in the natural order of their names.

    Raises:
        LeafturnError: There is no case, one is malformed, or a dataset's score is not found.
    """
    path = Path(folder)
    start = Path(root) if root else path.parent if path.is_file() else path
    named = [path] if path.is_file() else natsorted(path.glob("[!.]*"))
    files = [file for file in named if file.suffix.lower() == ".json" and author_of(file) is Author.STRANGER]
    contents = {file: _json(file) for file in files}
    if not any("score" in content for content in contents.values()) and (dataset := recorded_in(path, start)):
        return [_published_case(recorded) for recorded in dataset]
    if not contents:
        raise LeafturnError(f"{folder} has no cases: no .json file, match file or beat annotations. Check the name.")
    return [_case(file, content, start) for file, content in contents.items()]


def _json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise LeafturnError(f"{path} is not valid JSON: {error}.") from error
    return content if isinstance(content, dict) else {}


def _published_case(recorded: Recorded) -> Case:
    truths = {"pairs": recorded.pairs} if recorded.pairs is not None else {}
    if recorded.annotations:
        truths["annotations"] = read_annotations(recorded.annotations)
    sources = tuple(filter(None, (recorded.match, recorded.annotations)))
    return Case(recorded.name, recorded.score, recorded.performance, truths, _blank("systems", 0), sources)


def _case(path: Path, content: dict[str, Any], root: Path) -> Case:
    named = {key: content.get(key) for key in ("score", "performance", *PUBLISHED)}
    paths = {key: root / name.replace("\\", "/") for key, name in named.items() if isinstance(name, str)}
    truths = {}
    if kind := next((kind for kind in LISTS if content.get(kind)), None):
        truths[kind] = _pairs(path, content) if kind == "pairs" else _table(path, content, kind)
    if "match" in paths:
        truths["pairs"] = read_match(paths["match"]).pairs
    if "annotations" in paths:
        truths["annotations"] = read_annotations(paths["annotations"])
    if not truths or not {"score", "performance"} <= paths.keys():
        kinds = ", ".join(f"'{kind}'" for kind in (*LISTS, *PUBLISHED))
        raise LeafturnError(f"{path} needs 'score', 'performance', and one of {kinds}.")
    if kind in ON_PAGES and len(truths) > 1:
        raise LeafturnError(f"{path}: '{kind}' are places on pages, and the rest is about notes. Make two cases.")
    sources = (path, *(paths[key] for key in PUBLISHED if key in paths))
    case = Case(path.stem, paths["score"], paths["performance"], truths, _table(path, content, "systems"), sources)
    _check_truth(path, case)
    _check_systems(path, case.systems)
    return case


def _check_truth(path: Path, case: Case) -> None:
    count = len(case.systems)
    for kind, truth in case.truths.items():
        if kind in ON_PAGES and not np.isin(truth["system"], np.arange(count)).all():
            raise LeafturnError(f"{path}: a 'system' is not among its {count} 'systems', which count from 0.")
        if kind == "notes" and np.isnan(truth["onset"]).all() and np.isnan(truth["offset"]).all():
            raise LeafturnError(f"{path}: none of its 'notes' has an 'onset' or an 'offset' to measure against.")


def _check_systems(path: Path, systems: Table) -> None:
    for number, system in enumerate(systems, 1):
        fits_down = -OVERHANG < system["top"] < system["bottom"] < 1 + OVERHANG
        fits_across = -OVERHANG < system["left"] < system["right"] < 1 + OVERHANG
        if not (fits_down and fits_across):
            raise LeafturnError(f"{path}: entry {number} of 'systems' is no box in fractions of the page, 0 to 1.")


def _pairs(path: Path, content: dict[str, Any]) -> Table:
    pairs = []
    for number, (played, entry) in enumerate(zip(_table(path, content, "pairs"), content["pairs"]), 1):
        ids = entry.get("ids") if isinstance(entry, dict) else None
        if not isinstance(ids, list) or not ids or not 0 <= played["pitch"] < PITCHES:
            raise LeafturnError(f"{path}: entry {number} of 'pairs' needs a list of 'ids', and a MIDI 'pitch'.")
        pairs.append((tuple(map(str, ids)), played["pitch"], played["onset"]))
    return np.array(pairs, PAIR)


def _blank(name: str, count: int) -> Table:
    return np.zeros(count, [(field, "f8") for field in FIELDS[name]])


def _table(path: Path, content: dict[str, Any], name: str) -> Table:
    entries = content.get(name, [])
    if not isinstance(entries, list):
        raise LeafturnError(f"{path}: '{name}' must be a list.")
    table = _blank(name, len(entries))
    for index, entry in enumerate(entries):
        for field in FIELDS[name]:
            value: Any = entry.get(field) if isinstance(entry, dict) else entry
            if not _is_number(value) and not ((name, field) in OPTIONAL and _is_absent(value)):
                raise LeafturnError(
                    f"{path}: entry {index + 1} of '{name}' needs a number for '{field}', not {value!r}."
                )
            table[field][index] = np.nan if value is None else value
    return table


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < LARGEST


def _is_absent(value: object) -> bool:
    return value is None or value != value  # pandas and NumPy write NaN
