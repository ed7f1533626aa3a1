"""The match format of Vienna's note alignments, version 1.0.0, as partitura loads it."""

import re
from fractions import Fraction
from itertools import count
from pathlib import Path

from ..files.writing import replacing
from ..notes.align import NoteAlignment, Row
from .midi import TICKS_PER_BEAT, TICKS_PER_SECOND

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
    lines, ids, insertions = list(HEADER), count(), list(alignment.extra)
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
    with replacing(path) as partial:
        partial.write_text("\n".join(lines) + "\n", "utf-8")


def _written(note: Row) -> str:
    start, length = (Fraction(round(48 * note[key]), 48) for key in ("beat", "beats"))
    name = re.sub(r"[^\w.-]", "_", note["id"], flags=re.ASCII) + f"-{note['pass']}"
    place = f"{start // 4 + 1}:{start % 4 // 1 + 1},{start % 1 / 4},{length / 4}"
    place += f",{float(start):.4f},{float(start + length):.4f}"
    return f"snote({name},[{SPELLINGS[note['pitch'] % 12]}],{note['pitch'] // 12 - 1},{place},[v1,staff1])"


def _played(note: Row, number: int) -> str:
    onset, offset = (round(note[key] * TICKS_PER_SECOND) for key in ("onset", "offset"))
    return f"note(n{number},{note.get('played_pitch', note['pitch'])},{onset},{offset},{note.get('velocity', 64)},0,0)"
