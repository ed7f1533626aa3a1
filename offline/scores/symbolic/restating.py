"""A Sheet that was read from engraved pages, with what the score states in place of what was read."""

from dataclasses import replace

import numpy as np

from ....models.notation import LETTERS, MOST_FIFTHS
from ....models.sheet import JumpKind, Sheet, Table
from .encoding import Notation
from .stated.written import TO_LOWER, TO_UPPER, WrittenNote


def restated(sheet: Sheet, notation: Notation, rows: dict[str, int]) -> Sheet:
    """`rows` are those of the Sheet's heads, by anchor."""
    notes = [note for note in notation.written.notes if note.anchor in rows]
    own = np.array([rows[note.anchor] for note in notes], int)
    jumps = _between_columns(notation.jumps, np.array([note.bar for note in notes]), sheet.heads["column"][own])
    to_end = jumps["target"] == len(sheet.columns)
    heads = sheet.heads.copy()
    heads[own] = _as_stated(heads[own], notes)
    return replace(sheet, heads=heads, jumps=jumps[~to_end], fines=jumps[to_end & (jumps["kind"] == JumpKind.FINE)])


def _as_stated(heads: Table, notes: list[WrittenNote]) -> Table:
    """A transposing instrument gets the clef in which its staff sounds."""
    apart = [note.position for note in notes] - heads["step"] - heads["clef"]
    heads["clef"] += (apart + LETTERS // 2) % LETTERS - LETTERS // 2  # whole octaves are an octave line's
    heads["key"] = np.clip([note.key for note in notes], -MOST_FIFTHS, MOST_FIFTHS)
    heads["ornament"] = np.maximum(heads["ornament"], [bool((TO_UPPER | TO_LOWER) & {*note.marks}) for note in notes])
    return heads


def _between_columns(jumps: Table, bars: np.ndarray, columns: np.ndarray) -> Table:
    """From a table of bars, given each drawn note's bar and column. Bars of rests have no column."""
    end = columns.max(initial=-1) + 1
    moved = jumps.copy()
    moved["source"] = [columns[bars <= bar].max(initial=-1) for bar in jumps["source"]]
    moved["target"] = [columns[bars >= bar].min(initial=end) for bar in jumps["target"]]
    return moved[(moved["source"] >= 0) & (moved["target"] != moved["source"] + 1)]
