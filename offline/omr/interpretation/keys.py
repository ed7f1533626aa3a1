"""Key signatures. Each is printed on every staff of every line, so they are read together."""

from dataclasses import dataclass

import numpy as np

from ....models.detector.symbols import Kind, Trait, of_kind
from ....models.notation import KEY_ACCIDENTALS, KEYS
from ..leaf import Line, steps_above_middle
from .clefs import Clefs

CHANGE_AT_LINE_START, CHANGE_WHERE_EXPECTED = 2.6, 0.5  # in accidentals' worth of evidence


@dataclass
class Signature:
    x: float
    misfit: np.ndarray  # for each of KEYS
    change_cost: float


def read_keys(lines: list[Line], clefs: list[list[Clefs]]) -> list[list[tuple[float, int]]]:
    """For each line, the places from which a key holds, and its sharps (flats if negative)."""
    signatures = [_signatures(line, line_clefs) for line, line_clefs in zip(lines, clefs)]
    costs, origins = np.zeros(len(KEYS)), []
    for signature in (signature for line in signatures for signature in line):
        changed = costs.min() + signature.change_cost
        origins.append(np.where(costs <= changed, np.arange(len(KEYS)), costs.argmin()))
        costs = np.minimum(costs, changed) + signature.misfit
    chosen = [int(costs.argmin())]
    for origin in origins[:0:-1]:
        chosen.append(int(origin[chosen[-1]]))
    return [[(signature.x, int(KEYS[chosen.pop()])) for signature in line] for line in signatures]


def _signatures(line: Line, clefs: list[Clefs]) -> list[Signature]:
    signs = of_kind(line.symbols, Kind.SHARP, Kind.NATURAL)
    xs = signs["x"][signs["confidence"] * signs["traits"][:, Trait.IN_KEY] > 0.3]
    start = float(line.staves["left"][line.piano].min())
    opening = start + 3 * line.space
    runs = np.split(
        np.append(opening, xs[xs > opening]),
        np.flatnonzero(np.diff(xs[xs > opening], prepend=opening) > 4 * line.space) + 1,
    )
    meters = of_kind(line.symbols, Kind.METER)
    new_piece = ((meters["x"] < start + 16 * line.space) & (meters["confidence"] > 0.4)).any()
    cost = CHANGE_WHERE_EXPECTED if new_piece else CHANGE_AT_LINE_START
    found = [Signature(-np.inf, _misfit(line, clefs, start, runs[0][-1]), cost)]
    barlines = of_kind(line.symbols, Kind.BARLINE, Kind.HEAVY_BARLINE)["x"]
    for run in runs[1:]:
        after_barline = (np.abs(run[0] - barlines - 2 * line.space) < 4 * line.space).any()
        if len(run) >= len(line.piano) and after_barline:
            misfit = _misfit(line, clefs, run[0], run[-1])
            found.append(Signature(float(run[0]), np.minimum(misfit, misfit.min() + 0.8 * len(run)), 1.0))
    return found


def _misfit(line: Line, clefs: list[Clefs], left: float, right: float) -> np.ndarray:
    """How many accidentals would have to be misread for each key to be the printed one."""
    misfit = np.zeros(len(KEYS))
    for staff in line.piano:
        signs = line.on_staff(staff, Kind.SHARP, Kind.FLAT)
        signs = signs[(signs["x"] >= left - line.space) & (signs["x"] <= right + line.space)]
        letters = (np.rint(steps_above_middle(line.staves[staff], signs)).astype(int) + clefs[staff].at(signs["x"])) % 7
        seen = np.zeros((2, 7))
        weights = np.minimum(1.4 * signs["confidence"] * signs["traits"][:, Trait.IN_KEY], 1)
        np.maximum.at(seen, ((signs["kind"] == Kind.FLAT).astype(int), letters), weights)
        wanted = np.stack([KEY_ACCIDENTALS > 0, KEY_ACCIDENTALS < 0], 1)
        by_letter = np.where(wanted, 0.7 * (1 - seen), seen).sum((1, 2))
        by_count = np.abs(wanted.sum(2) - seen.sum(1)).sum(1)  # still right when the clef was misread
        misfit += (by_letter + by_count) / 2
    return misfit
