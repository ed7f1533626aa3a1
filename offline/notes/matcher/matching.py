"""The matcher, from a score and played notes to each attempt's pairs."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ....follower.dtw.shifts import SHIFTS
from ....models.performance import PLAYED, Note
from ....models.sheet import Table
from ..score import Score
from ..unfolding import unfold
from .attempts import Attempt, find_attempts
from .confidence import SIGNS, confidences, is_convincing, printing_share, signs_of
from .ornaments import with_ornaments
from .pairing import pair, wrong_notes
from .playing import shifted_down, struck_table
from .reference import NONE, reference_of
from .route import find_route, find_shift
from .search import NO_LEAP, search
from .timing import chords_of
from .tunes import tune_brought_out
from .unisons import keys_of

MARGIN = 3  # chords beyond an attempt's route, in which its first and last notes may be
NEAR_END = 2.0  # the score's seconds: an attempt that comes so near its start or its end covers that too

# What became of a score note. `keystroke` is a row of the played notes.
MATCH = np.dtype(
    [
        ("keystroke", "i8"),
        ("wrong", "?"),  # that has another pitch
        ("holder", "i8"),  # of voices that share a key, the row of the one that stands for all. Else its own row
        ("expected", "f8"),  # its time, as its neighbours predict it
        ("signs", "f8", SIGNS),  # that it was paired rightly
        ("confidence", "f8"),
    ]
)


class Take(NamedTuple):
    """An attempt, note by note."""

    notes: Table  # those of the score that it covers, with the repeats unfolded as it takes them
    bars: Table  # all of that unfolding
    matches: Table  # a MATCH for each note
    ornaments: dict[int, int]  # from the keystrokes of trills and tremolos to their rows in `notes`


class Matching(NamedTuple):
    score: Score  # unfolded as it was played
    takes: list[Take]
    struck: Table  # the played notes
    shift: int  # semitones by which they sounded above the score
    is_this_piece: bool


def match(score: Score, played: Sequence[Note], *, is_whole: bool = False) -> Matching:
    """Pair the notes of a score, as it is written, with those that were played.

    `is_whole` says that the playing is known to be the score from start to end, however few of its notes fit.
    """
    unfolded = cache(lambda order: unfold(score, order))
    straight = tuple(range(len(score.bars)))
    shift = None
    if score.notes["tune"].all() and played:
        played, shift = tune_brought_out(score, played)
    if not any(note.certainty >= PLAYED for note in played):
        return Matching(unfolded(straight), [], struck_table([]), 0, is_this_piece=False)

    reference = reference_of(score)
    struck = struck_table(played)
    if shift is None:
        shift = 0 if is_whole else find_shift(reference, struck, SHIFTS)
        struck = shifted_down(struck, shift)
    links = search(reference.whole(), struck, NO_LEAP).links if is_whole else find_route(reference, struck)
    attempts, order = find_attempts(score, reference, struck, links) if len(links) else ([], straight)
    takes = [
        _take(unfolded(attempt.order), struck, attempt, printing_share(reference, struck, attempt))
        for attempt in attempts
    ]
    takes = [take for take in takes if len(take.notes)]
    return Matching(unfolded(order), takes, struck, shift, bool(takes) and (is_whole or is_convincing(links, struck)))


def _take(unfolded: Score, struck: Table, attempt: Attempt, printing: float) -> Take:
    """`printing` is the chance that the attempt is not at another passage with the same notes."""
    notes, routed = _reached(unfolded.notes, attempt)
    struck = struck[attempt.played]
    keys, holders, key_of_note = keys_of(notes)
    on_route = np.full(len(keys), NONE)
    on_route[key_of_note[routed]] = attempt.links["note"] - attempt.played.start

    pairing, owners = with_ornaments(keys, struck, pair(keys, struck, on_route))
    partners = pairing.partners
    wrong = wrong_notes(keys, struck, pairing, owners)
    covered = _covered(notes, unfolded.notes, (partners != NONE)[key_of_note])

    matches: Table = np.zeros(len(keys), MATCH)
    matches["keystroke"] = np.r_[struck["keystroke"], NONE][np.where(wrong == NONE, partners, wrong)]
    matches["wrong"] = wrong != NONE
    matches["holder"] = holders - covered.start
    matches["expected"] = pairing.prediction.expected
    matches["signs"] = signs_of(keys, struck, pairing, on_route, owners)
    matches["confidence"] = printing * confidences(matches["signs"], partners != NONE)
    ornaments = {
        struck["keystroke"][row]: holders[owners[row]] - covered.start for row in np.flatnonzero(owners != NONE)
    }
    return Take(notes[covered], unfolded.bars, matches[key_of_note][covered], ornaments)


def _reached(unfolded: Table, attempt: Attempt) -> tuple[Table, np.ndarray]:
    """The notes from a little before an attempt's route to a little after it, and each link's row among them."""
    near = np.flatnonzero((unfolded["bar"] >= attempt.places[0]) & (unfolded["bar"] <= attempt.places[-1]))
    rows = dict(zip(unfolded[["bar", "row"]][near].tolist(), near.tolist()))
    routed = np.array([rows[note] for note in zip(attempt.places.tolist(), attempt.links["row"].tolist())])
    chords = chords_of(unfolded)
    start, stop = np.searchsorted(chords, [chords[routed].min() - MARGIN, chords[routed].max() + MARGIN + 1])
    return unfolded[start:stop], routed - start


def _covered(notes: Table, unfolded: Table, is_paired: np.ndarray) -> slice:
    """The chords from the first with a pair to the last."""
    if not is_paired.any():
        return slice(0, 0)
    chords = chords_of(notes)
    start, stop = np.searchsorted(chords, [chords[is_paired][0], chords[is_paired][-1] + 1])
    from_the_start = notes["onset"][start] - unfolded["onset"][0] <= NEAR_END
    to_the_end = unfolded["onset"][-1] - notes["onset"][stop - 1] <= NEAR_END
    return slice(0 if from_the_start else int(start), len(notes) if to_the_end else int(stop))
