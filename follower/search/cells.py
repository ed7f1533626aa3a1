"""The printed side of the search: a score as rows of bytes, with a cell for each column of each part.

A *part* is what somebody may play of a score: all of it, or one hand. Each is laid out by itself, so that one hand's
columns follow each other however many of the other's lie between them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...models.notation import OCTAVE
from ...models.performance import HIGHEST_KEY, LOWEST_KEY, PIANO
from ...models.sheet import Hand, Sheet, Table
from ..dtw.accompaniment import tune_columns
from ..dtw.reference import CONFIDENCE_GAIN, GRACE_LEFT_OUT

VERSION = 3  # of what `cells_of` gives, which is cached
QUANTA = 4  # to a nat
FULL = 255  # the most that a byte holds

KEYS_TO_A_ROW = 6  # and a bit more at either end, so that one byte tells of a key and of both its neighbours
KEY_ROWS = len(PIANO) // KEYS_TO_A_ROW + 1
# The rows after those of the keys
TERMS = KEY_ROWS  # two numbers in a byte, since a search takes as long as memory does to deliver its rows:
MOST_DUE = 0b11111  # below, the quanta that it costs to play none of the cell's heads;
ENTRY_BIT = 5  # and from here up, the nats with which a player begins here after a pause
TUNE = KEY_ROWS + 1  # in a lead sheet, the pitch below which notes are accompaniment. Elsewhere 0
ROWS = KEY_ROWS + 2
FENCE = 4  # cells before each part, which cost too much to cross

# In nats
FIRST_HEAD = 1.3  # that is missed in a column,
FURTHER_HEAD = 0.4  # and each one more
ANYWHERE = 3
AT_A_BARLINE = 4
AT_AN_OPENING = 7

OPENING = 3  # cells that count as a piece's start


class Cells(NamedTuple):
    """One score, as the search sees it."""

    table: np.ndarray  # ROWS by cells
    columns: np.ndarray  # each cell's row in the Sheet's columns
    chords: np.ndarray  # for each of the Sheet's columns, a byte that stands for its pitches


def quanta(nats: ArrayLike) -> np.ndarray:
    return np.clip(np.rint(QUANTA * np.asarray(nats)), 0, FULL).astype(np.uint8)


def cells_of(sheet: Sheet) -> Cells:
    heads = _on_the_piano(sheet.heads)
    is_tune = tune_columns(sheet)
    tables = [_fence()]
    columns = [np.zeros(FENCE, np.int32)]
    for part in _parts(heads, is_tune[heads["column"]]):
        own, cells = np.unique(part["column"], return_inverse=True)
        tables += [_table(sheet, part, own, cells, is_tune[own]), _fence()]
        columns += [own, np.full(FENCE, own[-1])]
    return Cells(np.concatenate(tables, axis=1), np.concatenate(columns), _chords(heads, len(sheet.columns)))


def _on_the_piano(heads: Table) -> Table:
    return heads[(heads["pitch"] >= LOWEST_KEY) & (heads["pitch"] <= HIGHEST_KEY)]


def _parts(heads: Table, of_tune: np.ndarray) -> list[Table]:
    """All heads; each staff's; each half by pitch, as hands do not keep to their staves; and a tune an octave up."""
    raised = heads[of_tune]
    raised["pitch"] += OCTAVE
    shared = heads[~of_tune]
    upper = shared["pitch"] >= np.median(shared["pitch"]) if len(shared) else np.zeros(0, bool)
    hands = (shared["hand"] == Hand.UPPER, shared["hand"] == Hand.LOWER, upper, ~upper)
    return [part for part in (heads, *(shared[hand] for hand in hands), _on_the_piano(raised)) if len(part)]


def _fence() -> np.ndarray:
    fence = np.zeros((ROWS, FENCE), np.uint8)
    fence[TERMS] = MOST_DUE
    return fence


def _table(sheet: Sheet, heads: Table, columns: np.ndarray, cells: np.ndarray, is_tune: np.ndarray) -> np.ndarray:
    """`cells` says in which of the `columns` each head is."""
    table = np.zeros((ROWS, len(columns)), np.uint8)
    keys = np.zeros((KEY_ROWS * KEYS_TO_A_ROW + 2, len(columns)), bool)  # from the one below the piano's lowest
    keys[heads["pitch"] - LOWEST_KEY + 1, cells] = True
    for bit in range(KEYS_TO_A_ROW + 2):
        table[:KEY_ROWS] |= keys[bit::KEYS_TO_A_ROW][:KEY_ROWS].view(np.uint8) << bit

    struck = np.minimum(CONFIDENCE_GAIN * heads["confidence"], 1) * (1 - heads["tied"]) * (heads["hand"] != Hand.OTHER)
    count = np.bincount(cells, struck * (1 - GRACE_LEFT_OUT * heads["small"]))
    due = quanta(FIRST_HEAD * np.minimum(count, 1) + FURTHER_HEAD * np.maximum(count - 1, 0))

    entry = np.full(len(columns), ANYWHERE)
    entry[np.searchsorted(columns[:-1], sheet.bars["column"])] = AT_A_BARLINE
    for first in np.searchsorted(columns, sheet.pieces["column"]):
        entry[first : first + OPENING] = AT_AN_OPENING
    table[TERMS] = entry << ENTRY_BIT | np.minimum(due, MOST_DUE)

    table[TUNE] = is_tune * (keys.argmax(axis=0) + LOWEST_KEY - 1)
    return table


def place_of_key(pitch: int) -> tuple[int, int]:
    """The row that holds a key, and its bit there."""
    row, key = divmod(pitch - LOWEST_KEY, KEYS_TO_A_ROW)
    return row, 2 << key


def _chords(heads: Table, count: int) -> np.ndarray:
    # Squares, because a plain sum would take a chord for any other with the same middle.
    return (np.bincount(heads["column"], heads["pitch"] ** 2, count) % FULL).astype(np.uint8)
