"""Each notehead's pitch, and whether it is struck or tied over."""

import numpy as np

from ....models.detector.symbols import Kind, Symbols, Trait, of_kind
from ....models.notation import KEY_ACCIDENTALS, LETTERS, MOST_FIFTHS, OCTAVE, natural_pitch
from ....models.sheet import HEAD, Hand
from ..leaf import Line, steps_above_middle
from .clefs import Clefs, octave_shifts

ALTERATIONS = {Kind.SHARP: 1, Kind.FLAT: -1, Kind.NATURAL: 0, Kind.DOUBLE_SHARP: 2, Kind.DOUBLE_FLAT: -2}
LINE_WIDTH = 10_000  # in pixels, more than any line has

# The last head on each line or space of a hand's staff: its x, its chance of starting a tie, and its pitch.
Ties = dict[tuple[int, int], tuple[float, float, int]]


def hand_of(line: Line, staff: int) -> Hand:
    if line.staves["optional"][staff]:
        return Hand.OTHER
    return Hand.LOWER if staff == line.piano[-1] and len(line.piano) > 1 else Hand.UPPER


def read_heads(
    line: Line, clefs: list[Clefs], keys: list[tuple[float, int]], barlines: np.ndarray, ties: Ties
) -> np.ndarray:
    """A HEAD row, in the leaf's pixels, for each notehead of the line in turn. Updates `ties`."""
    is_head = line.symbols["kind"] <= Kind.WHOLE
    symbols, known = line.symbols[is_head], line.pitches[is_head]
    heads = np.zeros(len(symbols), HEAD)
    for name in ("kind", "x", "y", "width", "height", "confidence"):
        heads[name] = symbols[name]
    heads["staff"], heads["small"] = line.owners[is_head], symbols["traits"][:, Trait.SMALL]
    for staff in range(len(line.staves)):
        rows = np.flatnonzero(heads["staff"] == staff)
        heads["hand"][rows] = hand_of(line, staff)
        heads["step"][rows] = _steps(line.staves[staff], symbols[rows])
        heads["clef"][rows] = clefs[staff].at(heads["x"][rows])
    heads["key"] = np.array([key for _, key in keys])[np.searchsorted([x for x, _ in keys], heads["x"]) - 1]
    accidentals = _accidentals(line, heads)
    positions = heads["step"] + heads["clef"]
    bars = np.searchsorted(barlines, heads["x"])
    heads["pitch"] = natural_pitch(positions)
    for staff in range(len(line.staves)):
        rows = heads["staff"] == staff
        heads["pitch"][rows] += OCTAVE * octave_shifts(line, staff, heads["x"][rows])
    in_force: dict[tuple[int, int, int], int] = {}
    for row, head in enumerate(heads):
        scope = (head["staff"], bars[row], positions[row])
        if row in accidentals:
            in_force[scope] = accidentals[row]
        head["marked"] = scope in in_force
        head["pitch"] += in_force.get(scope, KEY_ACCIDENTALS[head["key"] + MOST_FIFTHS, positions[row] % LETTERS])
        _tie(head, symbols["traits"][row], ties, line.space)
    heads["pitch"] = np.where(known >= 0, known, heads["pitch"])
    heads["tied"] = np.where(known >= 0, symbols["traits"][:, Trait.TIE_IN], heads["tied"])
    for place, (x, chance, pitch) in list(ties.items()):  # only a tie from this line can reach the next
        ties[place] = (-LINE_WIDTH, chance * (x > 0), pitch)
    _mark_ornaments(line, heads)
    return heads


def _steps(staff: np.void, heads: Symbols) -> np.ndarray:
    measured = steps_above_middle(staff, heads)[:, None]
    candidates = np.rint(measured) + np.array([-1, 0, 1])
    spread = 0.17 + 0.045 * np.maximum(np.abs(measured) - 4, 0)
    on_line = heads["traits"][:, Trait.ON_LINE, None]
    parity = np.where(candidates % 2 == 0, on_line, 1 - on_line)
    costs = (candidates - measured) ** 2 / (2 * spread**2) - np.log(parity + 0.01)
    return candidates[np.arange(len(heads)), costs.argmin(1)]


def _accidentals(line: Line, heads: np.ndarray) -> dict[int, int]:
    """The alteration printed before each head that has one."""
    signs = of_kind(line.symbols, Kind.SHARP, Kind.DOUBLE_FLAT)
    strengths = signs["confidence"] * (1 - signs["traits"][:, Trait.IN_KEY])
    found = {}
    for index in np.argsort(strengths) if len(heads) else []:  # the surest is written last
        sign = signs[index]
        across, down = (heads["x"] - sign["x"]) / line.space, np.abs(heads["y"] - sign["y"]) / line.space
        costs = np.where((across > 0.5) & (across < 5) & (down < 0.45), across + 8 * down, np.inf)
        row, alteration = int(costs.argmin()), ALTERATIONS[Kind(int(sign["kind"]))]
        # A fingering beside a head can pass for a double sharp, which hardly occurs outside the sharp keys.
        needed = 0.25 if abs(alteration) < 2 else 0.6 if alteration * heads["key"][row] > 0 else 0.97
        if strengths[index] > needed and np.isfinite(costs[row]):
            found[row] = alteration
    return found


def _tie(head: np.void, traits: np.ndarray, ties: Ties, space: float) -> None:
    place = (int(head["hand"]), int(head["step"]))
    x, started, pitch = ties.get(place, (-np.inf, 0.0, 0))
    if head["x"] - x < 1.3 * space:  # a unison
        started = 0.0
    ended = float(traits[Trait.TIE_IN])
    head["tied"] = 0.7 * np.sqrt(started * ended) + 0.3 * ended if np.isfinite(x) else 0.2 * ended
    if head["tied"] > 0.5 and abs(head["pitch"] - pitch) <= 2:
        head["pitch"] = pitch  # an accidental is not printed again after the barline
    ties[place] = (float(head["x"]), float(traits[Trait.TIE_OUT]), int(head["pitch"]))


def _mark_ornaments(line: Line, heads: np.ndarray) -> None:
    for sign in of_kind(line.symbols, Kind.TRILL) if len(heads) else []:
        across, down = (heads["x"] - sign["x"]) / line.space, (heads["y"] - sign["y"]) / line.space
        costs = np.where((across > -4) & (across < 1.5), 2 * np.abs(across) + np.abs(down) + 3 * (down < 0), np.inf)
        if costs.min() < 14:
            heads["ornament"][costs.argmin()] = sign["confidence"]
