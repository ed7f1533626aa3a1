"""The match format of Vienna's note alignments, version 1.0.0, as partitura loads it."""

import re
from fractions import Fraction
from itertools import count
from pathlib import Path

from ...models.notation import OCTAVE
from ..notes.align import NoteAlignment, Row
from .midi import TICKS_PER_BEAT, TICKS_PER_SECOND
from .receipts import writing_output

BEATS_IN_BAR = 4
BEATS_IN_WHOLE_NOTE = 4
DIVISIONS = 48  # of a beat, to which score times are rounded
VELOCITY = 64  # of a note that was timed from its neighbours
SPELLINGS = ("C,n", "C,#", "D,n", "E,b", "E,n", "F,n", "F,#", "G,n", "A,b", "A,n", "B,b", "B,n")
HEADER = (
    "info(matchFileVersion,1.0.0).",
    f"info(midiClockUnits,{TICKS_PER_BEAT}).",
    "info(midiClockRate,500000).",
    "scoreprop(keySignature,C,1:1,0,0.0000).",
    "scoreprop(timeSignature,4/4,1:1,0,0.0000).",
)


def write_match(path: Path, alignment: NoteAlignment) -> None:
    """Score times are quarter notes, barred in 4/4. A wrong note is a deletion and an insertion."""
    lines = list(HEADER)
    ids = count()
    insertions = list(alignment.extra)
    taken = set()
    for note in alignment.notes:
        key = (note["onset"], note["pitch"])
        if note["status"] in ("matched", "inferred") and key not in taken:  # of a unison, one note is played
            lines.append(f"{_written(note)}-{_played(note, next(ids))}.")
            taken.add(key)
        else:
            lines.append(f"{_written(note)}-deletion.")
        if note["status"] == "wrong":
            insertions.append(note)
    lines += [f"insertion-{_played(note, next(ids))}." for note in insertions]
    with writing_output(path) as partial:
        partial.write_text("\n".join(lines) + "\n", "utf-8")


def _rounded(beats: float) -> Fraction:
    return Fraction(round(DIVISIONS * beats), DIVISIONS)


def _written(note: Row) -> str:
    name = re.sub(r"[^\w.-]", "_", note["id"], flags=re.ASCII)
    octave, semitone = divmod(note["pitch"], OCTAVE)
    start = _rounded(note["beat"])
    length = _rounded(note["beats"])
    bar, in_bar = divmod(start, BEATS_IN_BAR)
    beat, in_beat = divmod(in_bar, 1)
    fields = [
        f"{name}-{note['pass']}",
        f"[{SPELLINGS[semitone]}]",
        f"{octave - 1}",
        f"{bar + 1}:{beat + 1}",
        f"{in_beat / BEATS_IN_WHOLE_NOTE}",
        f"{length / BEATS_IN_WHOLE_NOTE}",
        f"{float(start):.4f}",
        f"{float(start + length):.4f}",
        "[v1,staff1]",
    ]
    return f"snote({','.join(fields)})"


def _played(note: Row, number: int) -> str:
    pitch = note.get("played_pitch", note["pitch"])
    onset = round(note["onset"] * TICKS_PER_SECOND)
    offset = round(note["offset"] * TICKS_PER_SECOND)
    velocity = note.get("velocity", VELOCITY)
    return f"note(n{number},{pitch},{onset},{offset},{velocity},0,0)"
