"""The played notes of trills, turns, mordents and tremolos, each of which stands for one written note."""

import numpy as np

from ....models.sheet import Table
from ...scores.symbolic.stated.written import TRILL
from .pairing import STEP, Pairing, spare_notes
from .reference import NONE, is_ornamented
from .timing import warped

EARLY = 0.25  # seconds before its beat, at which an ornament may begin
LATE = 0.1  # and after its end
LEAST_TURNS = 4  # further notes, from which a trill or a tremolo is known though it is not marked
TURN_SECONDS = 0.2  # at most, between them


def with_ornaments(notes: Table, struck: Table, pairing: Pairing) -> tuple[Pairing, np.ndarray]:
    """Pair a trill with the note that it begins on, which may be the one above. A turn keeps its principal note.

    Also returns, for each played note, the score note of whose ornament it is a further note, or NONE.
    """
    prediction = pairing.prediction
    partners = pairing.partners.copy()
    owners = np.full(len(struck), NONE)
    times = struck["time"]
    spare = spare_notes(struck, partners)
    is_marked = is_ornamented(notes)
    beats, firsts = np.unique(notes["beat"][::-1], return_index=True)  # a beat's last note is no grace note
    beat_times = prediction.expected[::-1][firsts]
    starts = np.minimum(warped(notes["ornament_start"], beats, beat_times), prediction.expected)
    ends = warped(np.where(is_marked, notes["ornament_end"], notes["beat"] + notes["beats"]), beats, beat_times)

    for row in np.flatnonzero(is_marked)[::-1]:  # the later of two ornaments has the first claim to its opening notes
        note = notes[row]
        during = np.arange(*np.searchsorted(times, [starts[row] - EARLY * note["ornament"] - LATE, ends[row] + LATE]))
        keys = [note["pitch"], note["above"], note["below"]]
        strikes = during[spare[during] & np.isin(struck["pitch"][during], keys)]
        spare[strikes] = False
        strikes = np.union1d(strikes, partners[row : row + 1][partners[row] != NONE]).astype(int)
        if len(strikes) and (partners[row] == NONE or note["tremolo"] or TRILL in note["marks"]):
            partners[row] = strikes[0]
        owners[strikes[strikes != partners[row]]] = row

    # Unmarked ones need room, and several spare notes in it.
    spare_before = np.r_[0, np.cumsum(spare)]
    next_beats = np.searchsorted(beats, notes["beat"], "right").clip(max=len(beats) - 1)
    stops = np.searchsorted(times, np.maximum(ends, beat_times[next_beats]) + LATE)
    for row in np.flatnonzero((partners != NONE) & (spare_before[stops] - spare_before[partners] >= LEAST_TURNS)):
        during = np.arange(partners[row] + 1, stops[row])
        strikes = _turns(struck, partners[row], during[spare[during]])
        spare[strikes] = False
        owners[strikes] = row
    return pairing._replace(partners=partners), owners


def _turns(struck: Table, first: int, spare: np.ndarray) -> np.ndarray:
    """Those of the spare notes that go on quickly from the first, on its key and the next ones, if they are a trill."""
    near = spare[np.abs(struck["pitch"][spare] - struck["pitch"][first]) <= STEP]
    is_quick = np.diff(struck["time"][np.r_[first, near]]) <= TURN_SECONDS
    turns = near[np.logical_and.accumulate(is_quick)]
    returns = np.count_nonzero(struck["pitch"][turns] == struck["pitch"][first])
    return turns if len(turns) >= LEAST_TURNS and returns >= LEAST_TURNS // 2 else turns[:0]
