"""A local alignment of the playing with every cell of a library at once, as Smith and Waterman's is of two sequences.

With E(n, c) the most evidence that the first n notes give for a path that ends in cell c:

    E(n, c) = max( 0,
                   E(n - 1, c) - extra,
                   gain(n, c) + max( E(n - 1, c) - stay,                          the same chord
                                     E(n - 1, b) - advance - due(b + 1 ... c),    on from one of the four cells before
                                     entry(c) - late - due(c) ) )                 a start

Everything is a byte and nothing branches, so that a processor does 16 to 64 cells at once. That is why no beam is
needed, and no n-gram that one wrong note would break.
"""

import numpy as np

from ...models.compiling import compiled, kernel
from ...models.sheet import Record, Table
from .cells import ENTRY_BIT, FENCE, MOST_DUE, QUANTA, TERMS, TUNE

MOST_EVIDENCE = 200  # quanta, which leaves room in a byte for a note's gain


@compiled(nogil=True)
def align(
    table: np.ndarray, starts: np.ndarray, has_tune: np.ndarray, evidence: np.ndarray, steps: Table
) -> np.ndarray:
    """Take these steps, changing each cell's `evidence`. Returns the most in each score after each step.

    `starts` has each score's first cell, and then the end of the last. `has_tune` says which hold a lead sheet.
    """
    leads = np.zeros((len(steps), len(starts) - 1), np.uint8)
    longest = 0
    for score in range(len(starts) - 1):  # an array's `max` would have Numba load SciPy, and its threads
        longest = max(longest, starts[score + 1] - starts[score])
    before = np.empty(longest, np.uint8)
    no_tune = np.zeros(longest, np.uint8)  # it stays in the processor's cache, as the table's own zeros would not
    for score in range(len(starts) - 1):
        own = slice(starts[score], starts[score + 1])
        tune = table[TUNE][own] if has_tune[score] else no_tune
        for number, step in enumerate(steps):
            _fade(evidence[own], before, step.fade)
            leads[number, score] = _step(before, evidence[own], table[step.row][own], table[TERMS][own], tune, step)
    return leads


def align_alone(table: np.ndarray, evidence: np.ndarray, steps: Table) -> np.ndarray:
    """The same for the cells of one score."""
    return align(table, np.array([0, len(evidence)]), np.ones(1, bool), evidence, steps)[:, 0]


@kernel
def _fade(evidence: np.ndarray, faded: np.ndarray, fade: np.uint8) -> None:
    for cell in range(len(evidence)):
        faded[cell] = _less(evidence[cell], fade)


@kernel
def _step(
    before: np.ndarray,
    after: np.ndarray,
    keys: np.ndarray,
    terms: np.ndarray,
    tune: np.ndarray,
    step: Record,
) -> np.uint8:
    # Numba uses vectors only if the loop reads no record, and has no index that might be negative.
    pitch, bit, neighbours = step.pitch, step.bit, step.neighbours
    printed, near, wrong, extra, accompaniment = step.printed, step.near, step.wrong, step.extra, step.accompaniment
    stay, advance, skip, late = step.stay, step.advance, step.skip, step.late
    nothing = np.uint8(0)
    most = nothing
    for back in range(len(after) - FENCE):
        cell = back + FENCE
        skipping = _more(_less(before[back], _due(terms[back + 1])), before[back + 1])
        skipping = _more(_less(skipping, _due(terms[back + 2])), before[back + 2])
        arriving = _more(_less(_less(skipping, _due(terms[back + 3])), skip), before[back + 3])
        arriving = _less(arriving, nothing if tune[cell] else advance)  # the note before may be of the accompaniment
        arriving = _less(_more(arriving, _less(_entry(terms[cell]), late)), _due(terms[cell]))
        here = np.uint8(min(_more(arriving, _less(before[cell], stay)), np.uint8(MOST_EVIDENCE)))
        gain = printed if np.uint8(keys[cell] & bit) else near if np.uint8(keys[cell] & neighbours) else nothing
        passed_over = _less(before[cell], accompaniment if pitch < tune[cell] else extra)
        after[cell] = evidence = _more(_less(np.uint8(here + gain), wrong), passed_over)
        most = _more(most, evidence)
    return most


@kernel
def _due(terms: np.uint8) -> np.uint8:
    return np.uint8(terms & MOST_DUE)


@kernel
def _entry(terms: np.uint8) -> np.uint8:
    return np.uint8(QUANTA * (terms >> ENTRY_BIT))


@kernel
def _more(one: np.uint8, other: np.uint8) -> np.uint8:
    return np.uint8(max(one, other))


@kernel
def _less(value: np.uint8, cost: np.uint8) -> np.uint8:
    """Never below 0."""
    return np.uint8(_more(value, cost) - cost)
