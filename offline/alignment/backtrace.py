"""The cheapest path through a whole performance: the online DTW, and a Viterbi back-trace from the last note."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...follower.dtw.beam import NONE
from ...follower.dtw.costs import Costs
from ...follower.dtw.cursor import twin_share
from ...follower.dtw.keys import latest_of
from ...follower.dtw.online import OnlineDTW
from ...follower.dtw.restarts import Restarts
from ...follower.dtw.shifts import ShiftSearch, unshifted
from ...models.compiling import compiled
from ...models.notation import OCTAVE
from ...models.performance import PITCHES, Note
from ...models.sheet import Hand, Sheet, Table

CONTEXT = 20  # notes either side on which a note's fit is judged
CONVINCING = 0.62  # the share of those that are printed exactly, at which the fit is a half
STEEPNESS = 15.0
ACCOMPANYING = 0.08  # how much a note that accompanies a lead sheet's tune counts among them
STRUCK_AGAIN = 0.1  # and a key of a chord that is repeated, as under a stroke that was not read
LEAP_NOTES = 4.0  # any music fits somewhere in short snatches, so each leap counts against so many notes round it

# What the back-trace needs of a hypothesis.
LINK = np.dtype([("column", "i4"), ("head", "i4"), ("parent", "i2"), ("leapt", "?")], align=True)
# And of the best one after each note.
BEST = np.dtype([("evidence", "f4"), ("twin_share", "f4")])


class NotePath(NamedTuple):
    """One entry for each played note."""

    columns: np.ndarray  # where the player was
    heads: np.ndarray  # the row in the Sheet's heads that it was taken for, or -1
    fit: np.ndarray  # from 0 to 1: how well the notes round it fit the page
    confidence: np.ndarray  # that, less the chance that it is another printing of the same passage
    shifts: np.ndarray  # the semitones by which the instrument sounded above the page


def back_trace(sheet: Sheet, notes: Sequence[Note]) -> NotePath:
    if not notes:
        return NotePath(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros(0), np.zeros(0, int))
    search = ShiftSearch(sheet)
    lattice, best = _forward(search.step, lambda: search.leader, notes)
    dtw = search.leader
    shifts = search.shifts()
    if shifts.any():  # no path leads back across a change of shift
        notes = [unshifted(note, shift) for note, shift in zip(notes, shifts.tolist())]
        dtw = OnlineDTW(sheet)
        lattice, best = _forward(dtw.step, lambda: dtw, notes)

    path = np.zeros(len(notes), LINK)
    row = 0
    for index in reversed(range(len(notes))):
        link = path[index] = lattice[index][row]
        if row:  # what was noted of the best hypothesis says nothing of this path
            best[index] = (-1, 1)
        row = link["parent"]

    heads = np.where(path["head"] == NONE, NONE, dtw.reference.heads["row"][path["head"]])
    columns = np.maximum(path["column"], 0)
    fit = _fit(sheet, notes, heads, columns, dtw.reference.columns[columns], path["leapt"])
    return NotePath(columns, heads, fit, fit * _twin_shares(best, path["leapt"]), shifts)


def _forward(
    step: Callable[[Note], object], leader: Callable[[], OnlineDTW], notes: Sequence[Note]
) -> tuple[list[Table], Table]:
    """After each note, the links of every hypothesis, and what is noted of the best."""
    costs = Costs()
    restarts = Restarts(costs)
    lattice = []
    best = []
    for note in notes:
        step(note)
        dtw = leader()
        beam = dtw.beam
        evidence = dtw.evidence
        lattice.append(_links(beam))
        best.append((evidence, twin_share(beam, 0)))
        if evidence >= costs.settling_evidence:
            restarts.notice(dtw, *dtw.lineage, settled=True)
    return lattice, np.array(best, BEST)


def _twin_shares(best: Table, leapt: np.ndarray) -> np.ndarray:
    """Each stretch between two leaps is judged at the last note at which its evidence was highest."""
    stretches = [stretch for stretch in np.split(best, np.flatnonzero(leapt)) if len(stretch)]
    shares = [stretch["twin_share"][::-1][stretch["evidence"][::-1].argmax()] for stretch in stretches]
    return np.repeat(shares, [len(stretch) for stretch in stretches])


def _fit(
    sheet: Sheet, notes: Sequence[Note], heads: np.ndarray, rows: np.ndarray, columns: Table, leapt: np.ndarray
) -> np.ndarray:
    """For each note, `rows` has its column's row, and `columns` what the reference says of that."""
    pitches = np.array([note.pitch for note in notes])
    interval = pitches - sheet.heads["pitch"][heads]
    exact = (heads != NONE) & ((interval == 0) | ((interval == OCTAVE) & (columns["tune"] > 0)))
    exact |= np.unpackbits(columns["implied"], axis=1, bitorder="little")[np.arange(len(notes)), pitches] > 0
    accompanying = (heads == NONE) & (columns["tune"] > 0)
    counts = np.where(accompanying, ACCOMPANYING, 1)
    weights = np.array([note.certainty for note in notes]) ** 2 * counts
    weights[~exact & _is_in_hand(sheet, pitches, rows)] *= STRUCK_AGAIN
    restarts = leapt & (np.cumsum(leapt) > 1)  # the player has to begin somewhere
    support = exact * weights - LEAP_NOTES * counts.mean() * restarts
    return 1 / (1 + np.exp(STEEPNESS * (CONVINCING - _around(support) / _around(weights))))


def _is_in_hand(sheet: Sheet, pitches: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Which pitches are in the chord that either hand has come to by those columns."""
    found = np.zeros(len(pitches), bool)
    for hand in (Hand.UPPER, Hand.LOWER):
        own = sheet.heads[sheet.heads["hand"] == hand]
        chords = latest_of(own["column"], len(sheet.columns))[columns]
        found |= np.isin(chords * PITCHES + pitches, own["column"] * PITCHES + own["pitch"])
    return found


def _around(values: np.ndarray) -> np.ndarray:
    return np.convolve(values, np.ones(2 * CONTEXT + 1))[CONTEXT:-CONTEXT]


@compiled()
def _links(beam: Table) -> Table:
    links: Table = np.empty(len(beam), LINK)
    for link, hypothesis in zip(links, beam):
        link.column = hypothesis.column
        link.head = hypothesis.head
        link.parent = hypothesis.parent
        link.leapt = hypothesis.leapt
    return links
