"""The notes of a symbolic score, with its repeats not yet unfolded."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...follower.dtw.accompaniment import tune_columns
from ...models.detector.symbols import Kind, Trait
from ...models.errors import LeafturnError, require_file
from ...models.performance import PITCHES
from ...models.sheet import Record, Sheet, Table
from ..files.kinds import SYMBOLIC
from ..performances.midi import is_midi, read_midi
from ..scores.reading import read_sheet

if TYPE_CHECKING:
    from ..scores.symbolic.engraving import Engraving

MIDI_BEATS_A_SECOND = 2  # MIDI's default tempo
LONGEST_TIE_GAP = 4  # quarter notes: a broken chord's notes may be tied over the rest of it

# `onset` and `offset` are in the score's seconds, and `beat` and `beats` in quarter notes. `column` is the note's
# row in the Sheet's columns, or -1. A `tune` stands on one staff, and leaves any accompaniment to the player.
SCORE_NOTE = np.dtype(
    [
        ("pitch", "i4"),
        ("onset", "f8"),
        ("offset", "f8"),
        ("beat", "f8"),
        ("beats", "f8"),
        ("grace", "?"),
        ("ornament", "?"),
        ("tune", "?"),
        ("column", "i4"),
        ("name", "O"),
    ]
)


@dataclass(frozen=True)
class ScoreNotes:
    notes: Table  # in order of onset, then of pitch
    sheet: Sheet | None  # None for MIDI, which is not engraved


def is_symbolic(path: Path) -> bool:
    return path.is_file() and (path.suffix.lower() in SYMBOLIC or is_midi(path))


def read_score_notes(path: Path) -> ScoreNotes:
    require_file(path)
    if not is_symbolic(path):
        raise LeafturnError(f"{path} does not state its notes. This method needs MIDI, MusicXML, MXL, MEI or kern.")
    return _midi_notes(path) if is_midi(path) else _engraved_notes(path)


def _in_order(notes: Table) -> Table:
    return notes[np.lexsort((notes["pitch"], notes["onset"]))]


def _midi_notes(path: Path) -> ScoreNotes:
    midi = read_midi(path, unisons=True)
    notes: Table = np.zeros(len(midi.notes), SCORE_NOTE)
    notes["pitch"] = [note.pitch for note in midi.notes]
    notes["onset"] = [note.time for note in midi.notes]
    notes["offset"] = midi.releases
    notes["beat"] = MIDI_BEATS_A_SECOND * notes["onset"]
    notes["beats"] = MIDI_BEATS_A_SECOND * (notes["offset"] - notes["onset"])
    notes["column"] = -1
    notes = _in_order(notes)
    notes["name"] = [f"n{index + 1}" for index in range(len(notes))]
    return ScoreNotes(notes, sheet=None)


def _engraved_notes(path: Path) -> ScoreNotes:
    from ..scores.symbolic.engraving import Engraving

    engraving = Engraving(path)
    sheet = read_sheet(engraving)
    notation = engraving.notation
    # Verovio's events, in which `tstamp` is in milliseconds and `qstamp` in quarter notes.
    starts = {name: event for event in notation.timemap for name in event.get("on", [])}
    ends = {name: event for event in notation.timemap for name in event.get("off", [])}
    timed = starts.keys() & ends.keys()

    notes = []
    tied_over: defaultdict[int, list[Record]] = defaultdict(list)  # by pitch; two voices may share one
    for page in range(len(engraving)):
        on_page = _drawn_heads(engraving, sheet, page, timed)
        for drawn in sorted(on_page, key=lambda drawn: starts[drawn.name]["qstamp"]):
            stated = notation.pitch(drawn.name)
            pitch = stated if stated >= 0 else int(drawn.head["pitch"])
            earliest = starts[drawn.name]["qstamp"] - LONGEST_TIE_GAP
            tied_over[pitch] = [note for note in tied_over[pitch] if note["beat"] + note["beats"] > earliest]
            if drawn.traits[Trait.TIE_IN] and tied_over[pitch]:
                note = tied_over[pitch].pop(0)
            elif 0 <= pitch < PITCHES:
                note = np.zeros(1, SCORE_NOTE)[0]
                note["pitch"] = pitch
                note["onset"] = starts[drawn.name]["tstamp"] / 1000
                note["beat"] = starts[drawn.name]["qstamp"]
                note["grace"] = notation.is_grace(drawn.name)
                note["ornament"] = drawn.head["ornament"] > 0
                note["column"] = drawn.head["column"]
                note["name"] = drawn.name
                notes.append(note)
            else:
                continue
            if drawn.traits[Trait.TIE_OUT]:
                tied_over[pitch].append(note)
            note["offset"] = ends[drawn.name]["tstamp"] / 1000
            note["beats"] = ends[drawn.name]["qstamp"] - note["beat"]
    table: Table = np.array([note.item() for note in notes], SCORE_NOTE)
    table["tune"] = tune_columns(sheet)[table["column"]]
    return ScoreNotes(_in_order(table), sheet)


@dataclass
class _DrawnHead:
    name: str  # its MEI id
    traits: np.ndarray
    head: Record  # the nearest of the Sheet's heads


def _drawn_heads(engraving: "Engraving", sheet: Sheet, page: int, names: set[str]) -> list[_DrawnHead]:
    """The noteheads of one page that have one of these names."""
    strip_of_head = sheet.columns["strip"][sheet.heads["column"]]
    heads = sheet.heads[sheet.strips["page"][strip_of_head] == page]
    drawn = []
    for system in engraving.systems[page]:
        for name, symbol in zip(system.names, system.rows):
            if symbol["kind"] <= Kind.WHOLE and name in names:
                x, y = engraving.on_page(symbol["x"], symbol["y"])
                nearest = heads[np.hypot(heads["x"] - x, heads["y"] - y).argmin()]
                drawn.append(_DrawnHead(name, symbol["traits"], nearest))
    return drawn
