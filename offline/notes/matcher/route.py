"""The route that a performance takes through a score: its shift, and the leaps that are to be believed."""

import numpy as np

from ....models.sheet import Table
from .playing import shifted_down
from .reference import Reference
from .search import LEAPT, NO_LEAP, search

SHIFT_SAMPLES = 4  # stretches of the performance on which each shift is tried,
SAMPLE_NOTES = 100  # each of so many notes
SHIFTED = 15.0  # nats: the cost of any shift

# The cost of a leap in the second search, from what the first found.
LEAP_RARITY = 2.4  # times the log of the notes between leaps
LEAP_MISFIT = 40.0  # times the share of the notes on the route that are not paired

# Going on, in place of a leap.
OVERLAP = 60  # pairs before it, which may have taken the wrong ending to suit it; and as many after a detour
LONG_RUN = 60  # pairs
NEARLY_AS_WELL = 0.85  # the share of a run's gain that going on must have,
AT_ALL = 0.15  # or of that of each run of a detour,
DETOUR_RUNS = 3  # which has so many runs at most


def find_shift(reference: Reference, struck: Table, shifts: np.ndarray) -> int:
    """Which of these is the number of semitones by which the playing sounds above the score."""
    sample = np.concatenate([part[:SAMPLE_NOTES] for part in np.array_split(struck, SHIFT_SAMPLES)])
    gains = [search(reference, shifted_down(sample, shift)).gain - SHIFTED * (shift != 0) for shift in shifts]
    return int(shifts[np.argmax(gains)])


def find_route(reference: Reference, struck: Table) -> Table:
    """The route's links.

    Leaps are cheap for a player who keeps restarting, and dear where so many notes misfit that luck would pay for one.
    """
    links = search(reference, struck).links
    leaps = np.count_nonzero(links["way"] == LEAPT)
    if leaps < 2:  # the start is one
        return links
    heard = np.cumsum(struck["certainty"])[links["note"]]
    on_route = np.diff(heard)[links["way"][1:] != LEAPT].sum() + leaps
    misfit = 1 - struck["certainty"][links["note"]].sum() / on_route
    leap = LEAP_RARITY * np.log(on_route / leaps) + LEAP_MISFIT * misfit
    return _without_idle_leaps(reference, struck, search(reference, struck, leap).links)


def runs_of(links: Table) -> list[Table]:
    """The parts of a route between its leaps."""
    return np.split(links, np.flatnonzero(links["way"] == LEAPT)[1:])


def _without_idle_leaps(reference: Reference, struck: Table, links: Table) -> Table:
    """A passage that returns is seldom written just as before, and may be played as it is written the other time.

    That pays for a leap from one to the other which the player never made.
    """
    runs = runs_of(links)
    row = 0
    while row < len(runs) - 1:
        for count in range(1, min(DETOUR_RUNS + 2, len(runs) - row)):
            joined = _joined(reference, struck, runs[row], runs[row + 1 : row + 1 + count])
            if joined is not None:
                runs[row : row + 1 + count] = [joined]
                break
        else:
            row += 1
    return np.concatenate(runs)


def _joined(reference: Reference, struck: Table, before: Table, later: list[Table]) -> Table | None:
    """One run for `before` and the later ones, if going on explains them.

    It must explain a single one nearly as well, as another passage. Of several, it need only find its way to the last.
    """
    *detour, last = later
    is_worth_trying = last["chord"][0] > before["chord"][-1] if detour else len(last) >= LONG_RUN
    if not is_worth_trying:
        return None
    lead_in = before[-OVERLAP:]
    lead_out = last[:OVERLAP] if detour else last
    onward = _going_on(reference, struck[: lead_out["note"][-1] + 1], lead_in)
    note, chord = onward[["note", "chord"]][-1].tolist()
    rejoins = (note, chord) in lead_out[["note", "chord"]].tolist()
    if rejoins != bool(detour):  # a single leap that it catches up with is a restart or a cut
        return None
    for run, share in [(lead_out, NEARLY_AS_WELL), *((run, AT_ALL) for run in (lead_in, *detour))]:
        meanwhile = (onward["note"] >= run["note"][0]) & (onward["note"] <= run["note"][-1])
        if onward["gain"][meanwhile].sum() < share * run["gain"].sum():
            return None
    rest = last[last["note"] > note] if detour else last[:0]
    return np.concatenate([before[: len(before) - len(lead_in) + 1], onward[1:], rest])


def _going_on(reference: Reference, struck: Table, links: Table) -> Table:
    """The best route with no leap, from the first of these links."""
    note, chord = links[["note", "chord"]][0].tolist()
    from_there = reference.starting(np.where(np.arange(len(reference.chords)) == chord, 0, np.inf))
    onward = search(from_there, struck[note:], NO_LEAP).links
    onward["note"] += note
    return onward
