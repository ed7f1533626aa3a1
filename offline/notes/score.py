"""A symbolic score's notes, bars and jumps, as its file states them."""

from dataclasses import dataclass, replace
from functools import lru_cache
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from ...models.errors import LeafturnError, parsing, require_file
from ...models.performance import PITCHES
from ...models.sheet import Sheet, Table
from ..files.kinds import SYMBOLIC
from ..performances.midi import is_midi
from ..scores.pages.credits import credits_of
from ..scores.reading import read_sheet
from ..scores.symbolic.stated.form import read_jumps
from ..scores.symbolic.stated.reading import read_written
from ..scores.symbolic.stated.ties import struck_notes
from .tables import bar_table, note_table

if TYPE_CHECKING:
    from pretty_midi import PrettyMIDI


@dataclass(frozen=True)
class Score:
    """As it is written, or as `unfold` has put it in playing order.

    Attributes:
        notes: A SCORE_NOTE table, in order of onset and then of pitch. Tied notes are one.
        bars: A SCORE_BAR table.
        jumps: A JUMP table of bars: after bar `source`, the player may go on at bar `target`.
        fines: Jumps from Fine to the end of the score, which is one past the last bar.
        path: The file. A score that has none, or a MIDI file, has no pages.
    """

    notes: Table
    bars: Table
    jumps: Table
    fines: Table
    title: str = ""
    composer: str = ""
    path: Path | None = None


@dataclass(frozen=True)
class ScoreNotes:
    """A score's notes, with their columns on its engraved pages."""

    notes: Table
    sheet: Sheet | None  # None for MIDI, which is not engraved


def is_symbolic(path: Path) -> bool:
    return path.is_file() and (path.suffix.lower() in SYMBOLIC or is_midi(path))


def read_score(file: "str | PathLike[str] | PrettyMIDI") -> Score:
    """Read a symbolic score's notes, bars and jumps, once for any number of performances. No page is laid out.

    Args:
        file: MIDI, MusicXML, MXL, MEI or kern, or a `pretty_midi.PrettyMIDI`.

    Returns:
        The score as it is written, for `align_notes`.

    Raises:
        LeafturnError: The file is missing, damaged or of another kind, or has no notes.
    """
    if not isinstance(file, str | PathLike):
        return _of_pretty_midi(file)
    path = Path(file)
    require_file(path)
    if not is_symbolic(path):
        raise LeafturnError(f"{path} does not state its notes. This method needs MIDI, MusicXML, MXL, MEI or kern.")
    written = read_written(path)
    if not any(0 <= note.pitch < PITCHES for note in written.notes):
        raise LeafturnError(f"{path} holds no notes. Export it again.")
    with parsing(path, "a score"):
        jumps = read_jumps(written.bars)
        bars = bar_table(written)
        notes = note_table(written, struck_notes(written, jumps), bars)
    to_end = jumps["target"] == len(bars)
    return Score(notes, bars, jumps[~to_end], jumps[to_end], *credits_of(written.title, written.composer), path)


def _of_pretty_midi(midi: "PrettyMIDI") -> Score:
    """By way of a file, whose ticks and signatures give the bars."""
    with TemporaryDirectory() as folder:
        midi.write(path := f"{folder}/PrettyMIDI.mid")
        return replace(read_score(path), path=None)


def read_score_notes(path: Path) -> ScoreNotes:
    return placed(read_score(path))


def placed(score: Score) -> ScoreNotes:
    """Engrave the score, unless the cache has it.

    A note that is not drawn, such as a tremolo's later stroke, goes with the last one that is.
    """
    if score.path is None or is_midi(score.path):
        return ScoreNotes(score.notes, sheet=None)
    sheet, rows = _engraved(score.path, score.path.read_bytes())
    notes = score.notes.copy()
    notes["column"] = [sheet.heads["column"][rows[anchor]] if anchor in rows else -1 for anchor in notes["anchor"]]
    drawn = notes[notes["column"] >= 0]
    latest = drawn["column"][np.searchsorted(drawn["onset"][1:], notes["onset"], "right")] if len(drawn) else 0
    notes["column"] = np.where(notes["column"] < 0, latest, notes["column"])
    return ScoreNotes(notes, sheet)


@lru_cache(maxsize=1)
def _engraved(path: Path, _content: bytes) -> tuple[Sheet, dict[str, int]]:
    """Its Sheet, and the row of each anchor's head. They are kept for the next performance, unless the file changes."""
    from ..scores.symbolic.engraving import Engraving

    engraving = Engraving(path)
    sheet = read_sheet(engraving)
    return sheet, engraving.head_rows(sheet)
