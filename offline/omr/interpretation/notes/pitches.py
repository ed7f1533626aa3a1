"""Each notehead's pitch, and whether it is struck or tied over."""

from typing import NamedTuple

import numpy as np

from .....models.detector.symbols import Kind, Symbols, Trait, of_kind
from .....models.notation import KEY_ACCIDENTALS, LETTERS, MOST_FIFTHS, OCTAVE, OUTER_LINE, natural_pitch
from .....models.sheet import CONFIDENT, HEAD, Record, Table
from ...leaf import UNSTATED, Line, steps_above_middle
from .abbreviations import mark_tremolos
from .clefs import Clefs
from .keys import Key
from .octaves import OctaveLine, octave_shifts
from .staves import hand_of

STEP_SPREAD = 0.17  # steps: the standard deviation of a head's measured height, on the staff
LEDGER_SPREAD = 0.045  # more for each step beyond it
LEDGER_SPACINGS = np.linspace(1, 1.2, 9)  # that are tried, in staff spaces
SPACING_SPREAD = 0.08
PARITY_FLOOR = 0.01  # added to the detector's chance that a head is on a line, or in a space

ALTERATIONS = {Kind.SHARP: 1, Kind.FLAT: -1, Kind.NATURAL: 0, Kind.DOUBLE_SHARP: 2, Kind.DOUBLE_FLAT: -2}
# From an accidental to its head, in staff spaces.
NEAREST_ACCIDENTAL = 0.5
FARTHEST_ACCIDENTAL = 5
ACCIDENTAL_RISE = 0.45
RISE_WEIGHT = 8  # of a distance up or down, against one across
# The confidence that an accidental needs.
SINGLE_NEEDS = 0.25
DOUBLE_NEEDS = 0.6
DOUBLE_AGAINST_KEY_NEEDS = 0.97

LINE_WIDTH = 10_000  # in pixels, more than any line has
UNISON = 1.3  # staff spaces within which two heads on one step sound together
BOTH_ENDS_WEIGHT = 0.7  # in the chance of a tie: that of seeing both its ends
END_WEIGHT = 0.3  # and that of seeing its end
END_ALONE_WEIGHT = 0.2  # where no head came before on that step
LARGEST_ALTERATION = 2  # semitones

# From an ornament's sign to its head, in staff spaces.
ORNAMENT_LEFT = 4
ORNAMENT_RIGHT = 1.5
ORNAMENT_ACROSS_WEIGHT = 2
HEAD_ABOVE_COST = 3
FARTHEST_ORNAMENT = 14


class LastHead(NamedTuple):
    x: float
    tie_out: float  # its chance of starting a tie
    pitch: int


Ties = dict[tuple[int, int], LastHead]  # by hand and step
NO_HEAD = LastHead(x=-np.inf, tie_out=0.0, pitch=0)


def read_heads(
    line: Line,
    clefs: list[Clefs],
    keys: list[list[Key]],
    octave_lines: list[OctaveLine],
    barlines: np.ndarray,
    ties: Ties,
) -> Table:
    """A HEAD row, in the leaf's pixels, for each notehead of the line in turn. Updates `ties`."""
    is_head = line.symbols["kind"] <= Kind.WHOLE
    symbols = line.symbols[is_head]
    heads = _natural_heads(line, symbols, line.owners[is_head], clefs)
    heads["pitch"] += OCTAVE * octave_shifts(octave_lines, heads["staff"], heads["x"])
    for staff, staff_keys in enumerate(keys):
        own = heads["staff"] == staff
        key_in_force = np.searchsorted([key.x for key in staff_keys], heads["x"][own]) - 1
        heads["key"][own] = np.array([key.sharps for key in staff_keys])[key_in_force]
    _alter(line, heads, barlines)
    for head, traits in zip(heads, symbols["traits"]):
        _tie(head, traits, ties, line.space)
    _carry_ties_over(ties)

    stated = line.pitches[is_head]
    heads["pitch"] = np.where(stated != UNSTATED, stated, heads["pitch"])
    heads["tied"] = np.where(stated != UNSTATED, symbols["traits"][:, Trait.TIE_IN], heads["tied"])
    _mark_ornaments(line, heads)
    mark_tremolos(line, heads)
    return heads


def _natural_heads(line: Line, symbols: Symbols, owners: np.ndarray, clefs: list[Clefs]) -> Table:
    """The heads on their staves, with the pitches that they would have with no key and no accidental."""
    heads = np.zeros(len(symbols), HEAD)
    for name in ("kind", "x", "y", "width", "height", "confidence"):
        heads[name] = symbols[name]
    heads["staff"] = owners
    heads["small"] = symbols["traits"][:, Trait.SMALL]
    heights = np.zeros(len(heads))
    for staff in range(len(line.staves)):
        rows = np.flatnonzero(owners == staff)
        heads["hand"][rows] = hand_of(line, staff)
        heights[rows] = steps_above_middle(line.staves[staff], symbols[rows])
        heads["clef"][rows] = clefs[staff].at(heads["x"][rows])
    heads["step"] = _steps(heights, symbols["traits"][:, Trait.ON_LINE])
    heads["pitch"] = natural_pitch(heads["step"] + heads["clef"])
    return heads


def _steps(heights: np.ndarray, on_line: np.ndarray) -> np.ndarray:
    """The likeliest step of each head of a line, by its height and by the chance that a line runs through it.

    Some editions set their ledger lines wider apart than the staff's, so that spacing is fitted too.
    """
    beyond = np.maximum(np.abs(heights) - OUTER_LINE, 0)
    excess = np.sign(heights) * beyond * (1 - 1 / LEDGER_SPACINGS[:, None])  # that each spacing adds to a height
    measured = (heights - excess)[..., None]
    candidates = np.rint(measured) + np.array([-1, 0, 1])  # (spacings, heads, 3)
    spread = (STEP_SPREAD + LEDGER_SPREAD * beyond)[:, None]
    parity = np.where(candidates % 2 == 0, on_line[:, None], 1 - on_line[:, None])
    costs = (candidates - measured) ** 2 / (2 * spread**2) - np.log(parity + PARITY_FLOOR)
    prior_costs = (LEDGER_SPACINGS - 1) ** 2 / (2 * SPACING_SPREAD**2)
    spacing = (costs.min(2).sum(1) + prior_costs).argmin()
    return candidates[spacing, np.arange(len(heights)), costs[spacing].argmin(1)]


def _alter(line: Line, heads: Table, barlines: np.ndarray) -> None:
    """Apply the key, or an accidental, which holds for its position on its staff until the next barline or key."""
    accidentals = _accidentals(line, heads)
    positions = heads["step"] + heads["clef"]
    bars = np.searchsorted(barlines, heads["x"])
    alterations = KEY_ACCIDENTALS[heads["key"] + MOST_FIFTHS, positions % LETTERS]
    in_force: dict[tuple[int, ...], int] = {}
    for row, scope in enumerate(zip(heads["staff"], bars, heads["key"], positions)):
        if row in accidentals:
            in_force[scope] = accidentals[row]
        if scope in in_force:
            heads["marked"][row] = 1
            alterations[row] = in_force[scope]
    heads["pitch"] += alterations


def _accidentals(line: Line, heads: Table) -> dict[int, int]:
    """The alteration printed before each head that has one, by the head's row."""
    if not len(heads):
        return {}
    signs = of_kind(line.symbols, Kind.SHARP, Kind.DOUBLE_FLAT)
    confidences = signs["confidence"] * (1 - signs["traits"][:, Trait.IN_KEY])
    found = {}
    for index in np.argsort(confidences):  # the surest is written last
        sign = signs[index]
        across = (heads["x"] - sign["x"]) / line.space
        rise = np.abs(heads["y"] - sign["y"]) / line.space
        in_reach = (across > NEAREST_ACCIDENTAL) & (across < FARTHEST_ACCIDENTAL) & (rise < ACCIDENTAL_RISE)
        row = int(np.where(in_reach, across + RISE_WEIGHT * rise, np.inf).argmin())
        alteration = ALTERATIONS[Kind(int(sign["kind"]))]
        if in_reach[row] and confidences[index] > _confidence_needed(alteration, heads["key"][row]):
            found[row] = alteration
    return found


def _confidence_needed(alteration: int, key: int) -> float:
    """A fingering beside a head can pass for a double sharp, which hardly occurs outside the sharp keys."""
    if abs(alteration) < 2:
        return SINGLE_NEEDS
    return DOUBLE_NEEDS if alteration * key > 0 else DOUBLE_AGAINST_KEY_NEEDS


def _tie(head: Record, traits: np.ndarray, ties: Ties, space: float) -> None:
    """Set a head's chance of being tied from the last one on its step, and make it the last."""
    hand_and_step = (int(head["hand"]), int(head["step"]))
    last = ties.get(hand_and_step, NO_HEAD)
    tie_in = float(traits[Trait.TIE_IN])
    if last is NO_HEAD:
        head["tied"] = END_ALONE_WEIGHT * tie_in
    else:
        tie_out = 0.0 if head["x"] - last.x < UNISON * space else last.tie_out
        head["tied"] = BOTH_ENDS_WEIGHT * np.sqrt(tie_out * tie_in) + END_WEIGHT * tie_in
    if head["tied"] > CONFIDENT and abs(head["pitch"] - last.pitch) <= LARGEST_ALTERATION:
        head["pitch"] = last.pitch  # an accidental is not printed again after the barline
    ties[hand_and_step] = LastHead(float(head["x"]), float(traits[Trait.TIE_OUT]), int(head["pitch"]))


def _carry_ties_over(ties: Ties) -> None:
    """Move the last heads to before the next line's start. Only a tie from this line can reach it."""
    for hand_and_step, last in ties.items():
        on_this_line = last.x > 0
        ties[hand_and_step] = LastHead(-LINE_WIDTH, last.tie_out if on_this_line else 0.0, last.pitch)


def _mark_ornaments(line: Line, heads: Table) -> None:
    if not len(heads):
        return
    for sign in of_kind(line.symbols, Kind.TRILL):
        across = (heads["x"] - sign["x"]) / line.space
        down = (heads["y"] - sign["y"]) / line.space
        costs = ORNAMENT_ACROSS_WEIGHT * np.abs(across) + np.abs(down) + HEAD_ABOVE_COST * (down < 0)
        costs = np.where((across > -ORNAMENT_LEFT) & (across < ORNAMENT_RIGHT), costs, np.inf)
        if costs.min() < FARTHEST_ORNAMENT:
            heads["ornament"][costs.argmin()] = sign["confidence"]
