"""The notes of a symbolic score, with its repeats not yet unfolded."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...models.detector.symbols import Kind, Trait
from ...models.errors import LeafturnError, require_file
from ...models.sheet import Sheet
from ..files.kinds import SYMBOLIC
from ..performances.midi import is_midi, read_midi
from ..scores.reading import read_sheet

# `onset` and `offset` are in the score's seconds, and `beat` and `beats` in quarter notes. `column` is the note's
# place in the Sheet, or -1.
SCORE_NOTE = np.dtype(
    [
        ("pitch", "i4"),
        ("onset", "f8"),
        ("offset", "f8"),
        ("beat", "f8"),
        ("beats", "f8"),
        ("grace", "?"),
        ("ornament", "?"),
        ("column", "i4"),
        ("name", "O"),
    ]
)


@dataclass(frozen=True)
class ScoreNotes:
    notes: np.ndarray  # in order of onset, then of pitch
    sheet: Sheet | None  # None for MIDI, which is not engraved


def is_symbolic(path: Path) -> bool:
    return path.is_file() and (path.suffix.lower() in SYMBOLIC or is_midi(path))


def read_score_notes(path: Path) -> ScoreNotes:
    require_file(path)
    if not is_symbolic(path):
        raise LeafturnError(f"{path} does not state its notes. This method needs MIDI, MusicXML, MXL, MEI or kern.")
    if is_midi(path):
        midi = read_midi(path, unisons=True)
        notes = np.zeros(len(midi.notes), SCORE_NOTE)
        notes["pitch"] = [note.pitch for note in midi.notes]
        notes["onset"] = [note.time for note in midi.notes]
        notes["offset"], notes["column"] = midi.releases, -1
        notes["beat"], notes["beats"] = 2 * notes["onset"], 2 * (notes["offset"] - notes["onset"])  # a quarter is 0.5 s
        notes = notes[np.lexsort((notes["pitch"], notes["onset"]))]
        notes["name"] = [f"n{index + 1}" for index in range(len(notes))]
        return ScoreNotes(notes, None)
    notes, sheet = _engraved_notes(path)
    return ScoreNotes(notes[np.lexsort((notes["pitch"], notes["onset"]))], sheet)


def _engraved_notes(path: Path) -> tuple[np.ndarray, Sheet]:
    from ..scores.symbolic.engraving import Engraving

    engraving = Engraving(path)
    sheet, notation = read_sheet(engraving), engraving.notation
    starts, ends = (
        {name: event for event in notation.timemap for name in event.get(side, [])} for side in ("on", "off")
    )
    rows, held = [], {}
    for page, systems in enumerate(engraving.systems):
        heads = sheet.heads[sheet.strips["page"][sheet.columns["strip"][sheet.heads["column"]]] == page]
        drawn = [pair for system in systems for pair in zip(system.names, system.rows) if pair[1]["kind"] <= Kind.WHOLE]
        for name, row in sorted(
            (pair for pair in drawn if pair[0] in starts and pair[0] in ends),
            key=lambda pair: starts[pair[0]]["qstamp"],
        ):
            x, y = engraving.on_page(row["x"], row["y"])
            head, start, end = heads[np.hypot(heads["x"] - x, heads["y"] - y).argmin()], starts[name], ends[name]
            pitch = stated if (stated := notation.pitch(name)) >= 0 else int(head["pitch"])
            if row["traits"][Trait.TIE_IN] and pitch in held:
                first = held[pitch]
                first[2], first[4] = end["tstamp"] / 1000, end["qstamp"] - first[3]
            elif 0 <= pitch < 128:
                times = [start["tstamp"] / 1000, end["tstamp"] / 1000, start["qstamp"], end["qstamp"] - start["qstamp"]]
                rows.append([pitch, *times, notation.is_grace(name), head["ornament"] > 0, head["column"], name])
                if row["traits"][Trait.TIE_OUT]:
                    held[pitch] = rows[-1]
    return np.array([tuple(row) for row in rows], SCORE_NOTE), sheet
