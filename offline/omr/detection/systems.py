"""System detection: which staves make one line of music, and where to cut between two systems."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from scipy import ndimage

from ....models.detector.symbols import SPACE, Kind, Symbols, of_kind
from ....models.notation import OUTER_LINE
from ....models.sheet import Record, Table
from ..leaf import alongside, middle_at, steps_above_middle

SEEN = 0.4  # the confidence from which a clef or a barline is used

WIDE_STAFF = 0.6  # of the widest: these give the page's usual staff
OSSIA_WIDTH = 0.75  # of the widest, at most
SMALL_STAFF = 0.86  # of the usual staff
PIANO_STAVES = 2
TABLATURE_SPACE = 1.35 * SPACE  # pixels. The page is scaled by its other staves
SURE_CLEF = 0.7

STROKE_INK = 0.25
STROKE_SLACK = (3, 5)  # pixels, down and across, over which ink is spread before a stroke is sought
BARLINE_STEPS = 2  # from the middle line, within which a barline is a staff's own
SAME_BARLINE = 6  # pixels, across
BARLINE_THROUGH = 0.85  # the share of the gap between two staves that a common barline covers
BARRED_SHARE = 0.4  # of their barlines, that must be common
BRACE_THROUGH = 0.93  # the share of the gap that a brace covers
BRACE_BEFORE = 2.5  # staff spaces round the staves' left end, in which it stands
BRACE_AFTER = 3
RULE_WIDTH = 7  # pixels across which the straight line that opens a system may stray
AGREEMENT_WITH_BRACE = 0.6  # the share of barlines that are in line
AGREEMENT_WITHOUT_BRACE = 0.8
OPENING_CLEF = 6  # staff spaces from the left end

# Cuts, in staff spaces from a system's outer lines.
NEAREST_CUT = 2
USUAL_CUT = 5
FARTHEST_CUT = 9
SHARED_CUT = 16  # systems that are closer have one cut between them
CUT_SMOOTHING = 5  # pixel rows
CUT_PULL = 0.05  # pixels of ink that it costs to cut a pixel row away from the usual height


@dataclass
class Neighbours:
    """Two staves, one above the other, with the x of each one's barlines."""

    upper: Record
    lower: Record
    upper_barlines: np.ndarray
    lower_barlines: np.ndarray
    bass_below: bool  # whether the lower one opens with a bass clef
    bass_above: bool

    def agreement(self) -> float:
        """The share of their barlines that are in line."""
        return len(self._barlines_in_line()) / max(self._fewer_barlines(), 1)

    def are_barred(self, strokes: np.ndarray) -> bool:
        """Whether barlines run from one to the other."""
        last = strokes.shape[1] - 1
        covered = [strokes[self._gap_at(x), min(int(x), last)].mean() for x in self._barlines_in_line()]
        through = sum(share > BARLINE_THROUGH for share in covered)
        return through >= max(1, BARRED_SHARE * self._fewer_barlines())

    def are_braced(self, strokes: np.ndarray) -> bool:
        """Whether a brace or a straight line joins their left ends."""
        left = max(self.upper["left"], self.lower["left"])
        space = self.upper["space"]
        start = max(int(left - BRACE_BEFORE * space), 0)
        end = int(left + BRACE_AFTER * space)
        # Between two lines of a song, the clefs, verses and chord symbols can fill the gap as well as a brace does.
        width = end - start if self.bass_below else RULE_WIDTH
        inked = ndimage.maximum_filter1d(strokes[self._gap_at(left), start:end], width, axis=1)
        covered = inked.mean(0).max()
        return bool(covered > BRACE_THROUGH) and (self.agreement() > AGREEMENT_WITH_BRACE or not self._fewer_barlines())

    def _barlines_in_line(self) -> np.ndarray:
        distances = np.abs(self.upper_barlines[:, None] - self.lower_barlines)
        return self.upper_barlines[(distances < SAME_BARLINE).any(1)]

    def _fewer_barlines(self) -> int:
        return min(len(self.upper_barlines), len(self.lower_barlines))

    def _gap_at(self, x: float) -> slice:
        """The pixel rows between the two staves; at least one."""
        top = int(float(middle_at(self.upper, np.array(x))) + 2 * self.upper["space"])
        bottom = int(float(middle_at(self.lower, np.array(x))) - 2 * self.lower["space"])
        return slice(top, max(bottom, top + 1))


def group(staves: Table, ink: np.ndarray, symbols: Symbols) -> None:
    """Fill in each staff's `system` and `optional`."""
    if not len(staves):
        return
    aside = np.array([is_unpitched(staff, symbols) for staff in staves])
    aside[~aside] = _ossias(staves[~aside])
    main = np.flatnonzero(~aside)
    barlines = [_barlines(staff, symbols) for staff in staves]
    bass = [_opening_clef(staff, symbols, Kind.F_CLEF) > SEEN for staff in staves]
    pairs = [Neighbours(staves[a], staves[b], barlines[a], barlines[b], bass[b], bass[a]) for a, b in pairwise(main)]
    strokes = cv2.dilate(ink, np.ones(STROKE_SLACK, np.uint8)) > STROKE_INK
    barred = [pair.are_barred(strokes) for pair in pairs]
    joined = [is_barred or pair.are_braced(strokes) for is_barred, pair in zip(barred, pairs)]
    _join_unbraced(pairs, joined)
    staves["system"][main] = np.cumsum([0, *np.logical_not(joined)])

    heights = staves["middle"].mean(1)
    for row in np.flatnonzero(aside):
        nearest = main[np.abs(heights[main] - heights[row]).argmin()]
        staves["system"][row] = staves["system"][nearest]
    staves["optional"] = aside
    _mark_other_parts(staves, main, barred)


def _ossias(staves: Table) -> np.ndarray:
    """Which staves are both short and small."""
    widths = staves["right"] - staves["left"]
    usual_space = np.median(staves["space"][widths >= WIDE_STAFF * widths.max()])
    return (widths < OSSIA_WIDTH * widths.max()) & (staves["space"] < SMALL_STAFF * usual_space)


def _join_unbraced(pairs: list[Neighbours], joined: list[bool]) -> None:
    """Join two lone staves whose brace is too faint to see, by their barlines and clefs."""
    for index, pair in enumerate(pairs):
        alone = not any(joined[max(index - 1, 0) : index + 2])
        if alone and pair.agreement() > AGREEMENT_WITHOUT_BRACE and pair.bass_below:
            joined[index] = not pair.bass_above


def _mark_other_parts(staves: Table, main: np.ndarray, barred: list[bool]) -> None:
    """Make other players' staves `optional`. `barred` says which of `main` share their barlines with the next."""
    for system in np.unique(staves["system"]):
        members = np.flatnonzero(staves["system"][main] == system)
        spaces = staves["space"][main[members]]
        small = spaces < SMALL_STAFF * spaces.max()
        if len(members) > PIANO_STAVES:
            staves["optional"][main[members]] = ~np.isin(members, _piano(members[~small], barred))


def _piano(members: np.ndarray, barred: list[bool]) -> np.ndarray:
    """The lowest two that share their barlines, else the lowest two; and any above that share them too."""
    links = [barred[member] for member in members[:-1]]
    last = max((link + 1 for link, is_barred in enumerate(links) if is_barred), default=len(links))
    first = max(last + 1 - PIANO_STAVES, 0)
    while first and links[first - 1]:
        first -= 1
    return members[first : last + 1]


def _barlines(staff: Record, symbols: Symbols) -> np.ndarray:
    """The x of each."""
    barlines = of_kind(symbols, Kind.BARLINE, Kind.HEAVY_BARLINE)
    centred = np.abs(steps_above_middle(staff, barlines)) < BARLINE_STEPS
    return barlines["x"][centred & (barlines["confidence"] > SEEN) & alongside(staff, barlines)]


def is_unpitched(staff: Record, symbols: Symbols) -> bool:
    """Whether it is tablature or a drum staff. Tablature may have no clef, but its lines are wider apart."""
    pitched = _opening_clef(staff, symbols, Kind.G_CLEF, Kind.C_CLEF)
    if staff["space"] > TABLATURE_SPACE and pitched < SURE_CLEF:
        return True
    return _opening_clef(staff, symbols, Kind.TAB_CLEF) > max(pitched, SEEN)


def _opening_clef(staff: Record, symbols: Symbols, first: Kind, last: Kind | None = None) -> float:
    """The confidence that it opens with one of these kinds."""
    clefs = of_kind(symbols, first, last)
    on_staff = np.abs(steps_above_middle(staff, clefs)) < OUTER_LINE
    opening = clefs["x"] < staff["left"] + OPENING_CLEF * staff["space"]
    return float(clefs["confidence"][on_staff & opening].max(initial=0))


def ink_bounds(staves: Table, ink: np.ndarray) -> np.ndarray:
    """For each system, the heights above and below it where a cut harms least."""
    if not len(staves):
        return np.zeros((0, 2))
    space = float(np.median(staves["space"]))
    row_ink = ink[:, max(int(staves["left"].min()), 0) : int(staves["right"].max())].sum(1)
    row_ink = np.convolve(row_ink, np.ones(CUT_SMOOTHING) / CUT_SMOOTHING, "same")
    systems = [staves[staves["system"] == system] for system in range(staves["system"].max() + 1)]
    tops = [system["middle"].min() - 2 * space for system in systems]
    bottoms = [system["middle"].max() + 2 * space for system in systems]

    nearest = NEAREST_CUT * space
    usual = USUAL_CUT * space
    farthest = FARTHEST_CUT * space
    above = [_cut(row_ink, top - farthest, top - nearest, top - usual) for top in tops]
    below = [_cut(row_ink, bottom + nearest, bottom + farthest, bottom + usual) for bottom in bottoms]
    for index, (bottom, next_top) in enumerate(zip(bottoms, tops[1:])):
        if next_top - bottom < SHARED_CUT * space:
            shared = _cut(row_ink, bottom + nearest, next_top - nearest, (bottom + next_top) / 2)
            below[index] = shared
            above[index + 1] = shared
    return np.array(list(zip(above, below)))


def _cut(row_ink: np.ndarray, start: float, end: float, wanted: float) -> float:
    """The height between `start` and `end` that has little ink and is near `wanted`."""
    first = max(int(min(start, end)), 0)
    stop = min(int(max(start, end)) + 1, len(row_ink))
    heights = np.arange(first, stop)
    if not len(heights):
        return wanted
    costs = row_ink[heights] + CUT_PULL * np.abs(heights - wanted)
    return float(heights[costs.argmin()])
