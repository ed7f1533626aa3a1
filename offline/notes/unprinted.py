"""A Sheet made up from a score's notes, so that the follower can follow them with no page engraved."""

from dataclasses import replace

import numpy as np

from ...models.notation import BASS, MIDDLE_C, TREBLE, position_of
from ...models.sheet import BAR, COLUMN, HEAD, STAFF_LINE, STRIP, Hand, Sheet, Table, gap_of_length, pieces_at
from .score import Score

SAME_CHORD = 0.03  # seconds in the score: a sequencer may have spread a chord
USUAL_GAP = 3.5  # staff spaces, after a column of the usual length
COLUMNS_IN_LINE = 32
LINES_ON_PAGE = 5
ASPECT = 0.7


def imagined(score: Score) -> tuple[Table, Sheet]:
    """The notes with their `column`, and the Sheet of a perfect reading, with black keys as sharps."""
    notes = score.notes.copy()
    opens_chord = np.diff(notes["onset"], prepend=-np.inf) > SAME_CHORD
    notes["column"] = np.cumsum(opens_chord) - 1
    columns, strips = _laid_out(notes[opens_chord], end=notes["offset"].max())
    pages = Sheet.unread([ASPECT] * (strips["page"][-1] + 1))
    heads = _heads(notes)
    bars = _bars(score.bars, columns)
    sheet = replace(pages, strips=strips, columns=columns, heads=heads, bars=bars, pieces=pieces_at([0]))
    return notes, _on_one_staff(sheet) if notes["tune"].all() else sheet


def _laid_out(firsts: Table, end: float) -> tuple[Table, Table]:
    """The columns and the strips, from each chord's first note."""
    columns: Table = np.zeros(len(firsts), COLUMN)
    columns["strip"], in_line = np.divmod(np.arange(len(firsts)), COLUMNS_IN_LINE)
    strips: Table = np.zeros(columns["strip"][-1] + 1, STRIP)
    strips["page"], on_page = np.divmod(np.arange(len(strips)), LINES_ON_PAGE)
    strips["leaf"] = strips["page"]
    strips["right"] = 1
    strips["top"] = strips["above"] = on_page / LINES_ON_PAGE
    strips["bottom"] = strips["below"] = (on_page + 1) / LINES_ON_PAGE

    lengths = np.diff(firsts["onset"], append=end).clip(min=SAME_CHORD)
    columns["gap"] = USUAL_GAP * gap_of_length(lengths / np.median(lengths))
    columns["bar"] = firsts["bar"]
    columns["x"] = (in_line + 0.5) / COLUMNS_IN_LINE
    columns["y"] = (strips["top"] + strips["bottom"])[columns["strip"]] / 2
    return columns, strips


def _heads(notes: Table) -> Table:
    keys, rows = np.unique(np.c_[notes["column"], notes["pitch"]], axis=0, return_index=True)  # a unison has one head
    heads: Table = np.zeros(len(keys), HEAD)
    heads["column"], heads["pitch"] = keys.T
    positions = position_of(heads["pitch"])
    is_lower = (positions < MIDDLE_C) & ~notes["tune"][rows]
    heads["hand"] = np.where(is_lower, Hand.LOWER, Hand.UPPER)
    heads["clef"] = np.where(is_lower, BASS, TREBLE)
    heads["step"] = positions - heads["clef"]
    heads["marked"] = heads["confidence"] = 1
    heads["small"] = notes["grace"][rows]
    heads["ornament"] = notes["ornament"][rows]
    return heads


def _on_one_staff(sheet: Sheet) -> Sheet:
    """By which the follower knows a lead sheet."""
    staves: Table = np.zeros(len(sheet.strips), STAFF_LINE)
    staves["strip"] = np.arange(len(staves))
    return replace(sheet, staves=staves)


def _bars(written: Table, columns: Table) -> Table:
    bars: Table = np.zeros(len(written), BAR)
    bars["column"] = columns["bar"].searchsorted(np.arange(len(bars)))
    bars["strip"] = columns["strip"][bars["column"].clip(max=len(columns) - 1)]
    bars["number"] = written["number"]
    return bars
