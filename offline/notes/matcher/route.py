"""The route that a performance takes through a score: its shift, and the leaps that are to be believed."""

import numpy as np

from ....models.sheet import Table
from .playing import shifted_down
from .reference import REACH, Reference
from .search import LEAPT, NO_LEAP, search

SHIFT_SAMPLES = 4  # stretches of the performance on which each shift is tried,
SAMPLE_NOTES = 100  # each of so many notes
SHIFTED = 15.0  # nats: the cost of any shift

# The cost of a leap in the second search, from what the first found.
LEAP_RARITY = 2.4  # times the log of the notes between leaps
LEAP_MISFIT = 40.0  # times the share of the notes on the route that are not paired

# Going on, in place of a leap.
OVERLAP = 60  # pairs before it, which may have taken the wrong ending to suit it; and as many after a detour
LONG_RUN = 60  # pairs, from which a run may be a reprise,
LONG_ENDING = 30  # or if it is the last
NEARLY_AS_WELL = 0.85  # shares of a run's gain that going on must have
AT_ALL = 0.15
DETOUR_RUNS = 3  # at most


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
        before, *later = runs[row : row + DETOUR_RUNS + 2]
        for count, run in enumerate(later):
            if count:
                joined = _without_detour(reference, struck, before, later[:count], run)
            else:
                joined = _as_reprise(reference, struck, before, run, is_last=len(later) == 1)
            if joined is not None:
                runs[row : row + count + 2] = [joined]
                break
        else:
            row += 1
    return np.concatenate(runs)


def _as_reprise(reference: Reference, struck: Table, before: Table, run: Table, *, is_last: bool) -> Table | None:
    """One run for the two, if going on explains the second nearly as well, as another passage.

    Much less will do if the score then ends with the playing, where the leap would leave its end unplayed.
    """
    if len(run) < (LONG_ENDING if is_last else LONG_RUN):
        return None
    lead_in = before[-OVERLAP:]
    onward = _going_on(reference, struck[: run["note"][-1] + 1], lead_in)
    if _catches_up(onward, run):  # which makes the leap a restart or a cut
        return None
    lasts = onward["note"][-1] > np.median(run["note"])
    finishes = is_last and lasts and _is_finished(reference, onward) and not _is_finished(reference, run)
    if not (_explains(onward, lead_in, AT_ALL) and _explains(onward, run, AT_ALL if finishes else NEARLY_AS_WELL)):
        return None
    return _spliced(before, onward)


def _without_detour(
    reference: Reference, struck: Table, before: Table, detour: list[Table], after: Table
) -> Table | None:
    """One run for them all, if going on from `before` finds its way to `after`."""
    if after["chord"][0] <= before["chord"][-1]:
        return None
    lead_in, lead_out = before[-OVERLAP:], after[:OVERLAP]
    onward = _going_on(reference, struck[: lead_out["note"][-1] + 1], lead_in)
    if not _catches_up(onward, lead_out) or not _explains(onward, lead_out, NEARLY_AS_WELL):
        return None
    if not all(_explains(onward, run, AT_ALL) for run in (lead_in, *detour)):
        return None
    return np.concatenate([_spliced(before, onward), after[after["note"] > onward["note"][-1]]])


def _catches_up(onward: Table, run: Table) -> bool:
    return onward[["note", "chord"]][-1].tolist() in run[["note", "chord"]].tolist()


def _explains(onward: Table, run: Table, share: float) -> bool:
    """Whether it gains that share of what the run gains, from the same notes."""
    meanwhile = (onward["note"] >= run["note"][0]) & (onward["note"] <= run["note"][-1])
    return onward["gain"][meanwhile].sum() >= share * run["gain"].sum()


def _is_finished(reference: Reference, run: Table) -> bool:
    """Whether the score's end, or a Fine, is within reach."""
    return not reference.chords["stop"][run["chord"][-1] :][:REACH].all()


def _spliced(before: Table, onward: Table) -> Table:
    """`onward` begins with one of the other's links."""
    return np.concatenate([before[before["note"] <= onward["note"][0]], onward[1:]])


def _going_on(reference: Reference, struck: Table, links: Table) -> Table:
    """The best route with no leap, from the first of these links."""
    note, chord = links[["note", "chord"]][0].tolist()
    from_there = reference.starting(np.where(np.arange(len(reference.chords)) == chord, 0, np.inf))
    onward = search(from_there, struck[note:], NO_LEAP).links
    onward["note"] += note
    return onward
