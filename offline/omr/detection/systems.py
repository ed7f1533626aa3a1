"""Which staves make one line of music, and which staff each symbol belongs to."""

from itertools import pairwise

import cv2
import numpy as np

from ....models.detector.symbols import Kind, Symbols, Trait, of_kind
from ..leaf import middle_at, steps_above_middle

FARTHEST_STEP = 24  # from a staff's middle line
MARK_STEPS = {Kind.G_CLEF: -2, Kind.F_CLEF: 2, Kind.BARLINE: 0, Kind.METER: 0}
SMALL_STAFF = 0.86  # of the page's usual staff


def with_music(staves: np.ndarray, symbols: Symbols) -> np.ndarray:
    """Drop what only looked like a staff: ruled paper, a hatched picture, a run of ledger lines."""
    sure, has_clef, has_bars = symbols[symbols["confidence"] > 0.5], [], []
    for staff in staves:
        on_it = sure[_alongside(staff, sure) & (np.abs(steps_above_middle(staff, sure)) < 6)]
        clefs, heads = of_kind(on_it, Kind.G_CLEF, Kind.C_CLEF), of_kind(on_it, Kind.FILLED, Kind.WHOLE)
        has_clef.append(clefs["confidence"].max(initial=0))
        has_bars.append(len(heads) >= 3 and len(of_kind(on_it, Kind.BARLINE, Kind.HEAVY_BARLINE)) > 0)
    is_music = max(has_clef, default=0) > 0.7  # the leaf as a whole
    return staves[((np.array(has_clef) > 0) | np.array(has_bars, bool)) & is_music]


def recentre(staves: np.ndarray, symbols: Symbols) -> None:
    """Where beams hide an outer line and ledger lines run along the other, a comb fits one line too far.

    The detector's clefs and barlines show it.
    """
    marks = symbols[np.isin(symbols["kind"], list(MARK_STEPS)) & (symbols["confidence"] > 0.4)]
    for staff in staves:
        errors = steps_above_middle(staff, marks) - [MARK_STEPS[kind] for kind in marks["kind"]]
        errors = errors[_alongside(staff, marks) & (np.abs(errors) < 3)]
        if len(errors) >= 2 and abs(np.median(errors)) > 1.2:
            staff["middle"] -= np.sign(np.median(errors)) * staff["space"]


def group(staves: np.ndarray, ink: np.ndarray, symbols: Symbols) -> None:
    """Fill in each staff's `system` and `optional`."""
    if not len(staves):
        return
    widths = staves["right"] - staves["left"]
    usual = np.median(staves["space"][widths >= 0.6 * widths.max()])
    bars = [_barlines(staff, symbols) for staff in staves]
    ossias = (widths < 0.75 * widths.max()) & (staves["space"] < SMALL_STAFF * usual)
    main = np.flatnonzero(~ossias)
    wide_ink = cv2.dilate(ink, np.ones((3, 5), np.uint8)) > 0.25
    barred = [_barred_together(staves[a], staves[b], bars[a], bars[b], wide_ink) for a, b in pairwise(main)]
    joined = [
        through or _braced(staves[a], staves[b], bars[a], bars[b], wide_ink)
        for through, (a, b) in zip(barred, pairwise(main))
    ]
    for index, (a, b) in enumerate(pairwise(main)):  # a brace too faint to see
        alone = not any(joined[max(index - 1, 0) : index + 2])
        if alone and _agreement(bars[a], bars[b]) > 0.8 and _is_bass(staves[b], symbols):
            joined[index] = not _is_bass(staves[a], symbols)
    staves["system"][main] = np.cumsum([0, *np.logical_not(joined)])
    heights = staves["middle"].mean(1)
    for index in np.flatnonzero(ossias):
        staves["system"][index] = staves["system"][main[np.abs(heights[main] - heights[index]).argmin()]]
    staves["optional"] = ossias
    for system in np.unique(staves["system"]):
        places = np.flatnonzero(staves["system"][main] == system)
        small = staves["space"][main[places]] < SMALL_STAFF * staves["space"][main[places]].max()
        staves["optional"][main[places]] = small & (len(places) > 2)
        # The piano is at the bottom; a third staff of its own shares its barlines.
        for place in reversed(places[~small][:-2]):
            staves["optional"][main[place]] = not barred[place] or staves["optional"][main[place + 1]]


def ink_bounds(staves: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """For each system, the heights above and below it where a cut harms least."""
    if not len(staves):
        return np.zeros((0, 2))
    space = float(np.median(staves["space"]))
    rows = ink[:, max(int(staves["left"].min()), 0) : int(staves["right"].max())].sum(1)
    rows = np.convolve(rows, np.ones(5) / 5, "same")
    systems = [staves[staves["system"] == system] for system in range(staves["system"].max() + 1)]
    tops = [system["middle"].min() - 2 * space for system in systems]
    bottoms = [system["middle"].max() + 2 * space for system in systems]

    def cut(start: float, end: float, wanted: float) -> float:
        heights = np.arange(max(int(min(start, end)), 0), min(int(max(start, end)) + 1, len(rows)))
        return float(heights[(rows[heights] + 0.05 * np.abs(heights - wanted)).argmin()]) if len(heights) else wanted

    bounds = [[cut(top - 9 * space, top - 2 * space, top - 5 * space), 0] for top in tops]
    for index, bottom in enumerate(bottoms):
        following = tops[index + 1] if index + 1 < len(tops) else np.inf
        if following - bottom < 16 * space:
            shared = cut(bottom + 2 * space, following - 2 * space, (bottom + following) / 2)
            bounds[index][1] = bounds[index + 1][0] = shared
        else:
            bounds[index][1] = cut(bottom + 2 * space, bottom + 9 * space, bottom + 5 * space)
    return np.array(bounds)


def assign(staves: np.ndarray, ink: np.ndarray, symbols: Symbols) -> tuple[Symbols, np.ndarray]:
    """The symbols that belong to a staff, and its row. A head that lacks its ledger lines loses confidence."""
    if not len(staves):
        return symbols[:0], np.zeros(0, int)
    kinds, traits = symbols["kind"], symbols["traits"]
    steps = np.array([steps_above_middle(staff, symbols) for staff in staves])
    ledgered = np.array([_has_ledger(staff, ink, symbols["x"], row) for staff, row in zip(staves, steps)])
    side = np.where(steps > 0, traits[:, Trait.ABOVE_STAFF], traits[:, Trait.BELOW_STAFF])
    outside = np.where(np.abs(steps) > 5.5, -3 * np.log(side + 0.02) + 8 * ~ledgered, 0)
    costs = np.abs(steps) + np.where(kinds <= Kind.WHOLE, outside, 0)
    above_its_staff = (kinds >= Kind.TRILL) & (kinds <= Kind.CODA)
    costs += np.where(above_its_staff & (steps < 0), np.where(kinds == Kind.TRILL, 3, 7), 0)
    costs[~np.array([_alongside(staff, symbols) for staff in staves]) | (np.abs(steps) > FARTHEST_STEP)] = np.inf
    owners, every = costs.argmin(0), np.arange(len(symbols))
    symbols = symbols.copy()
    symbols["confidence"][(kinds <= Kind.WHOLE) & ~ledgered[owners, every]] *= 0.3
    owned = np.isfinite(costs[owners, every])
    return symbols[owned], owners[owned]


def _alongside(staff: np.void, symbols: Symbols) -> np.ndarray:
    return (symbols["x"] > staff["left"] - staff["space"]) & (symbols["x"] < staff["right"] + 2 * staff["space"])


def _has_ledger(staff: np.void, ink: np.ndarray, xs: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Whether the first ledger lines that a head at each place would need are there."""
    columns = (xs[:, None, None] + np.arange(-3, 4)).astype(int).clip(0, ink.shape[1] - 1)
    missing = np.zeros(len(xs), int)
    for step in (6, 8, 10, 12):
        ys = middle_at(staff, xs) - np.sign(steps) * step / 2 * staff["space"]
        rows = (ys[:, None, None] + np.arange(-3, 4)[:, None]).astype(int).clip(0, ink.shape[0] - 1)
        missing += (np.abs(steps) > step + 0.7) & (ink[rows, columns].mean(2).max(1) < 0.15)
    return missing == 0


def _barlines(staff: np.void, symbols: Symbols) -> np.ndarray:
    bars = of_kind(symbols, Kind.BARLINE, Kind.HEAVY_BARLINE)
    on_staff = (np.abs(steps_above_middle(staff, bars)) < 2) & (bars["confidence"] > 0.4) & _alongside(staff, bars)
    return bars["x"][on_staff]


def _shared(upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
    return upper[(np.abs(upper[:, None] - lower) < 6).any(1)]


def _agreement(upper: np.ndarray, lower: np.ndarray) -> float:
    return len(_shared(upper, lower)) / max(min(len(upper), len(lower)), 1)


def _gap(upper: np.void, lower: np.void, x: float) -> slice:
    top, bottom = (float(middle_at(staff, np.array(x))) for staff in (upper, lower))
    return slice(
        int(top + 2 * upper["space"]), max(int(bottom - 2 * lower["space"]), int(top + 2 * upper["space"]) + 1)
    )


def _barred_together(upper: np.void, lower: np.void, above: np.ndarray, below: np.ndarray, ink: np.ndarray) -> bool:
    through = [ink[_gap(upper, lower, x), min(int(x), ink.shape[1] - 1)].mean() > 0.85 for x in _shared(above, below)]
    return sum(through) >= max(1, 0.4 * min(len(above), len(below)))


def _braced(upper: np.void, lower: np.void, above: np.ndarray, below: np.ndarray, ink: np.ndarray) -> bool:
    left, space = max(upper["left"], lower["left"]), upper["space"]
    edge = ink[_gap(upper, lower, left), max(int(left - 2.5 * space), 0) : int(left + 3 * space)]
    return bool(edge.any(1).mean() > 0.93) and (_agreement(above, below) > 0.6 or not len(above) or not len(below))


def _is_bass(staff: np.void, symbols: Symbols) -> bool:
    clefs = of_kind(symbols[symbols["confidence"] > 0.4], Kind.F_CLEF)
    return bool(
        ((np.abs(steps_above_middle(staff, clefs)) < 4) & (clefs["x"] < staff["left"] + 6 * staff["space"])).any()
    )
