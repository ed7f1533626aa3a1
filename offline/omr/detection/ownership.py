"""Staves against symbols: which staves hold music, where each really lies, and which one owns each symbol."""

import numpy as np

from ....models.detector.symbols import SPACE, Kind, Symbols, Trait, of_kind
from ....models.sheet import CONFIDENT, Record, Table
from ..leaf import alongside, middle_at, steps_above_middle
from .systems import SEEN, is_unpitched

LEDGER_STEPS = (6, 8, 10, 12)  # the first ledger lines, from the middle line
LEAST_HEADS = 3  # on a staff with no clef
SURE = 0.7  # the confidence that a leaf of music reaches, with one clef or with a few heads
LEAST_SURE_HEADS = 5
LEAST_BARLINES = 2  # on a staff with no clef and hardly a head
LIKE_SPACE = 0.1  # the share by which its space may differ from that of a staff with notes
LIKE_END = 2  # and the staff spaces by which its left or right end may

MARK_STEPS = {Kind.G_CLEF: -2, Kind.F_CLEF: 2, Kind.BARLINE: 0, Kind.METER: 0}  # where these stand on their staff
LEAST_MARKS = 2
LARGEST_ERROR = 3  # steps: a mark that is further out says nothing of this staff
LINE_OUT = 1.2  # steps of error from which a staff is moved by a line

# A symbol goes to the staff where it costs least. Costs are in steps from the middle line.
FARTHEST_STEP = 24
OFF_STAFF = 5.5  # steps from which a head needs a ledger line
SIDE_WEIGHT = 3  # for each nat by which the detector doubts that a head is on this side of its staff
SIDE_FLOOR = 0.02  # added to that chance
NO_LEDGER_COST = 8
TRILL_BELOW_COST = 3
SIGN_BELOW_COST = 7
NO_LEDGER_CONFIDENCE = 0.3  # the share of its confidence that such a head keeps

FAINT_METER = 0.25  # a confidence
METER_HALF_WIDTH = 1  # staff spaces
METER_HALF_HEIGHT = 2.5

LEDGER_WINDOW = np.arange(-3, 4)  # pixels, across and down, in which a ledger line is sought
LEDGER_INK = 0.15
BEYOND_LEDGER = 0.7  # steps: a head so far past a ledger line must have it


def with_music(staves: Table, symbols: Symbols) -> Table:
    """Drop what only looked like a staff: ruled paper, a hatched picture, a run of ledger lines.

    A staff needs no clef, since songs often print it on their first line only.
    """
    sure = symbols[symbols["confidence"] > CONFIDENT]
    unpitched = np.array([is_unpitched(staff, symbols) for staff in staves], bool)
    has_music = np.zeros(len(staves), bool)
    has_bars = np.zeros(len(staves), bool)
    sure_clefs = sure_heads = 0
    for row in np.flatnonzero(~unpitched):
        staff = staves[row]
        on_it = sure[alongside(staff, sure) & (np.abs(steps_above_middle(staff, sure)) < LEDGER_STEPS[0])]
        clefs = of_kind(on_it, Kind.G_CLEF, Kind.C_CLEF)
        heads = of_kind(on_it, Kind.FILLED, Kind.WHOLE)
        barlines = of_kind(on_it, Kind.BARLINE, Kind.HEAVY_BARLINE)
        has_music[row] = len(clefs) or (len(heads) >= LEAST_HEADS and len(barlines))
        has_bars[row] = len(barlines) >= LEAST_BARLINES
        if has_music[row]:
            sure_clefs += np.count_nonzero(clefs["confidence"] > SURE)
            sure_heads += np.count_nonzero(heads["confidence"] > SURE)
    if not sure_clefs and sure_heads < LEAST_SURE_HEADS:
        return staves[:0]
    resting = has_bars & [_is_ruled_like(staff, staves[has_music]) for staff in staves]
    return staves[has_music | resting | unpitched]


def _is_ruled_like(staff: Record, others: Table) -> bool:
    nearer_end = np.minimum(np.abs(others["left"] - staff["left"]), np.abs(others["right"] - staff["right"]))
    same_space = np.abs(others["space"] / staff["space"] - 1) < LIKE_SPACE
    return bool((same_space & (nearer_end < LIKE_END * staff["space"])).any())


def recentre(staves: Table, symbols: Symbols) -> None:
    """Where beams hide an outer line and ledger lines run along the other, a comb fits one line too far.

    The detector's clefs and barlines show it.
    """
    marks = symbols[np.isin(symbols["kind"], list(MARK_STEPS)) & (symbols["confidence"] > SEEN)]
    expected = [MARK_STEPS[kind] for kind in marks["kind"]]
    for staff in staves:
        errors = steps_above_middle(staff, marks) - expected
        errors = errors[alongside(staff, marks) & (np.abs(errors) < LARGEST_ERROR)]
        if len(errors) >= LEAST_MARKS and abs(np.median(errors)) > LINE_OUT:
            staff["middle"] -= np.sign(np.median(errors)) * staff["space"]


def assign(staves: Table, ink: np.ndarray, symbols: Symbols) -> tuple[Symbols, np.ndarray]:
    """The symbols that belong to a pitched staff, and its row. A head without its ledger lines loses confidence."""
    if not len(staves):
        return symbols[:0], np.zeros(0, int)
    symbols = _without_meters_as_clefs(symbols)
    steps = np.array([steps_above_middle(staff, symbols) for staff in staves])
    ledgered = np.array([_has_ledgers(staff, ink, symbols["x"], own) for staff, own in zip(staves, steps)])
    beside = np.array([alongside(staff, symbols) for staff in staves])
    costs = _costs(symbols, steps, ledgered)
    costs[~beside | (np.abs(steps) > FARTHEST_STEP)] = np.inf

    owners = costs.argmin(0)
    every = np.arange(len(symbols))
    symbols = symbols.copy()
    symbols["confidence"][(symbols["kind"] <= Kind.WHOLE) & ~ledgered[owners, every]] *= NO_LEDGER_CONFIDENCE
    pitched = np.array([not is_unpitched(staff, symbols) for staff in staves])
    owned = np.isfinite(costs[owners, every]) & pitched[owners]
    return symbols[owned], owners[owned]


def _without_meters_as_clefs(symbols: Symbols) -> Symbols:
    """The tall, looped digits of handwritten fonts can pass for a clef, which would change every later pitch."""
    meters = of_kind(symbols[symbols["confidence"] > FAINT_METER], Kind.METER)
    doubtful = np.isin(symbols["kind"], (Kind.G_CLEF, Kind.F_CLEF, Kind.C_CLEF)) & (symbols["confidence"] < SURE)
    across, down = (np.abs(symbols[axis][:, None] - meters[axis]) / SPACE for axis in "xy")
    return symbols[~(doubtful & ((across < METER_HALF_WIDTH) & (down < METER_HALF_HEIGHT)).any(1))]


def _costs(symbols: Symbols, steps: np.ndarray, ledgered: np.ndarray) -> np.ndarray:
    """Of giving each symbol to each staff. Like `steps` and `ledgered`, it is (staves, symbols)."""
    kinds = symbols["kind"]
    traits = symbols["traits"]
    on_this_side = np.where(steps > 0, traits[:, Trait.ABOVE_STAFF], traits[:, Trait.BELOW_STAFF])
    off_staff_cost = -SIDE_WEIGHT * np.log(on_this_side + SIDE_FLOOR) + NO_LEDGER_COST * ~ledgered
    is_head_off_staff = (kinds <= Kind.WHOLE) & (np.abs(steps) > OFF_STAFF)
    costs = np.abs(steps) + np.where(is_head_off_staff, off_staff_cost, 0)

    belongs_above = (kinds >= Kind.TRILL) & (kinds <= Kind.CODA)
    below_cost = np.where(kinds == Kind.TRILL, TRILL_BELOW_COST, SIGN_BELOW_COST)
    return costs + np.where(belongs_above & (steps < 0), below_cost, 0)


def _has_ledgers(staff: Record, ink: np.ndarray, xs: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Whether the first ledger lines that a head at each x and step would need are there, within reach."""
    height, width = ink.shape
    present = np.ones(len(xs), bool)
    for ledger in LEDGER_STEPS:
        beyond = np.flatnonzero((np.abs(steps) > ledger + BEYOND_LEDGER) & (np.abs(steps) <= FARTHEST_STEP) & present)
        ys = middle_at(staff, xs[beyond]) - np.sign(steps[beyond]) * ledger / 2 * staff["space"]
        pixel_rows = (ys[:, None, None] + LEDGER_WINDOW[:, None]).astype(int).clip(0, height - 1)
        pixel_columns = (xs[beyond, None, None] + LEDGER_WINDOW).astype(int).clip(0, width - 1)
        present[beyond] = ink[pixel_rows, pixel_columns].mean(2).max(1) >= LEDGER_INK
    return present
