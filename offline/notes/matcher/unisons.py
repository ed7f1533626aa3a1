"""Score notes that stand for one and the same keystroke."""

from typing import NamedTuple

import numpy as np

from ....models.sheet import Table
from .pairing import STEP
from .reference import is_ornamented
from .timing import chords_of

ORNAMENT_FIELDS = ["ornament", "above", "below", "ornament_start", "ornament_end"]


class Keys(NamedTuple):
    keys: Table  # a score note for each keystroke that is asked for,
    holders: np.ndarray  # and its row among all the notes
    key_of_note: np.ndarray


def keys_of(notes: Table) -> Keys:
    """Of the voices that share a key, the one that says most of how it is played holds it."""
    places = np.stack([chords_of(notes), notes["pitch"]], 1)
    ranked = np.lexsort((-notes["beats"], notes["hidden"], ~is_ornamented(notes), notes["cue"]))
    _, firsts, place_of_ranked = np.unique(places[ranked], axis=0, return_index=True, return_inverse=True)
    holder_of_note = ranked[firsts][place_of_ranked][np.argsort(ranked)]

    # Files often spell an ornament out in hidden notes, for playback. Its printed note is the first of those,
    # unless they begin later, as a turn after its note does.
    notes = notes.copy()
    for row in np.flatnonzero(notes["ornament"] & ~notes["hidden"]) if notes["hidden"].any() else ():
        note = notes[row]
        during = (notes["beat"] >= note["beat"]) & (notes["beat"] < note["ornament_end"])
        spelling = np.flatnonzero(during & notes["hidden"] & (np.abs(notes["pitch"] - note["pitch"]) <= STEP))
        if len(spelling) > 1 and notes["beat"][spelling[0]] == note["beat"]:
            first = holder_of_note[spelling[0]]
            holder_of_note[holder_of_note == row] = first
            notes[ORNAMENT_FIELDS][first] = note[ORNAMENT_FIELDS]
    holders, key_of_note = np.unique(holder_of_note, return_inverse=True)
    return Keys(notes[holders], holders, key_of_note)
