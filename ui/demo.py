"""The demo: a piece of leafturn's own, engraved into a PDF that is then read like any scan."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..offline import LeafturnError, Note, Performance, open_document
from ..offline.exports.books import write_pdf
from ..offline.files.writing import replacing
from ..offline.notes.synthesis import synthesise
from ..offline.scores.cache import cache_folder

# Six-eight bars in kern: the left hand's chord by name, then the melody.
CHORDS = {
    "G": "GG D B", "G/B": "BB G d", "C": "C G e", "Am": "AA E c", "D": "D A f#", "D7": "D A c", "Em": "EE E G",
    "Bm": "BB F# d", "B7": "BB F# d#", "A7": "AA G c#", "Cm": "C G e-", "G/D": "D G B", "F": "FF C A", "E7": "EE E G#",
}  # fmt: skip
TUNE = """
G 4b 8dd 4gg 8ff#|Em 4.ee 4.b|C 4cc 8ee 4aa 8gg|D 4.ff# 4.dd|Em 4gg 8ff# 4ee 8b|Am 4cc 8dd 4ee 8a|G/D 4b 8dd 4cc 8b
D 2.a|G 4b 8dd 4gg 8aa|Bm 4.bb 4.ff#|C 4gg 8ee 4ccc 8bb|Am 4.aa 4.ee|G/D 4dd 8gg 4bb 8gg|D7 4ff# 8aa 4ee 8ff#
G 4.gg 4dd 8b|G 2.g
Em 4e 8g 4b 8ee|B7 4.dd# 4.ff#|Em 8gg 8ff# 8ee 8b 8ee 8gg|Am 4.aa 4.cc|D7 8dd 8ee 8ff# 8aa 8ff# 8dd|G 4.bb 4.gg
C 8ee 8gg 8ccc 8bb 8aa 8gg|B7 2.ff#|E7 4ee 8gg# 4bb 8dd|Am 4.cc 4.aa|F 4ffn 8aa 4ccc 8aa|C 4.gg 4.ee
A7 8cc# 8ee 8gg 8aa 8gg 8ee|D 4.ff# 4.a|A7 8g 8a 8cc# 8ee 8gg 8cc#|D7 4.dd 4.ccn
G 16b 16a 16g 16b 8dd 4gg 8ff#|Em 16ee 16ff# 16gg 16ee 8b 4.g|C 16cc 16b 16cc 16dd 8ee 4aa 8gg
D 16ff# 16gg 16aa 16ff# 8dd 4.a|Em 16gg 16aa 16bb 16gg 8ff# 4ee 8b|Am 16cc 16b 16a 16cc 8dd 4ee 8aa
G/D 16bb 16aa 16gg 16dd 8b 4cc 8dd|D 4.a 8dd 8ee 8ff#|G 16gg 16dd 16b 16dd 8gg 4bb 8ddd
Bm 16ddd 16bb 16ff# 16dd 8b 4.ff#|C 16ee 16gg 16ccc 16gg 8ee 4eee 8ddd|Am 16ccc 16bb 16aa 16ee 8cc 4.aa
G/D 16dd 16gg 16bb 16gg 8ddd 4bb 8gg|D7 16aa 16ff# 16dd 16cc 8a 4ee 8ff#|Em 4.gg 4.bb|Cm 4.ccc 4.ee-
G/B 4dd 8gg 4b 8dd|C 4ee 8gg 4cc 8ee|Am 4a 8cc 4ee 8gg|D7 4.ff# 4.cc|G 4b 8g 4dd 8b|Cm 4cc 8g 4ee- 8cc
G 4.dd 4.gg|D7 4.aa 4.ff#
"""
SECONDS_PER_BAR = 1.5
PAGE_HEIGHT = 2600


class Demo(NamedTuple):
    score: Path
    performance: Performance
    sound: np.ndarray


def kern() -> str:
    lines = ["!!!OTL: Falling Leaves", "**kern\t**kern", "*clefF4\t*clefG2", "*k[f#]\t*k[f#]", "*M6/8\t*M6/8"]
    lines.append(f"*MM{180 / SECONDS_PER_BAR:.0f}\t*")
    for number, bar in enumerate(TUNE.strip().replace("\n", "|").split("|"), 1):
        chord, *melody = bar.split()
        low, middle, high = CHORDS[chord].split()
        left = dict(
            zip(range(0, 12, 2), (f"8{low}L", f"8{middle}", f"8{high}J", f"8{middle}L", f"8{high}", f"8{middle}J"))
        )
        right, at = {}, 0
        for note in melody:
            length = {"16": 1, "8": 2, "4": 4, "4.": 6, "2.": 12}[note.rstrip("abcdefgn#-")]
            beamed = length <= 2 and (at % 6 == 0 or right[max(right)][0] in "18")
            right[at] = note + "L" * (beamed and at % 6 == 0) + "J" * (beamed and (at + length) % 6 == 0)
            at += length
        lines.append(f"={number}\t={number}")
        lines += [f"{left.get(at, '.')}\t{right.get(at, '.')}" for at in sorted(left | right)]
    return "\n".join([*lines, "=\t=", "2.GG; 2.D\t2.b 2.dd 2.gg;", "==\t==", "*-\t*-", ""])


def prepare_demo() -> Demo:
    from ..offline.notes.score import read_score_notes
    from ..offline.scores.symbolic.engraving import Engraving

    text = kern()
    folder = cache_folder() / "demo" / hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]
    source, score = folder / "Falling Leaves.krn", folder / "Falling Leaves.pdf"
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(source) as partial:
        partial.write_text(text, "utf-8")
    try:
        open_document(score).render(0, 100)
    except LeafturnError:  # it is missing, or damaged
        engraving = Engraving(source, spacingLinear=0.38, systemMaxPerPage=5)
        write_pdf(score, (engraving.render(page, PAGE_HEIGHT, for_reading=True) for page in range(len(engraving))))
    written = read_score_notes(source).notes

    def played(times: np.ndarray) -> np.ndarray:
        """Each four-bar phrase hurries a little and gives the time back, and the last one slows down."""
        phrase, ending = 4 * SECONDS_PER_BAR, np.maximum(times - written["onset"].max() + 6, 0)
        return 1 + times + 0.1 * np.sin(2 * np.pi * times / phrase) + 0.04 * ending**2

    starts, ends = played(written["onset"]), played(written["offset"])
    notes = [
        Note(start, pitch, 45 + 30 * (pitch > 66)) for start, pitch in zip(starts.tolist(), written["pitch"].tolist())
    ]
    performance = Performance(notes, (ends + 0.25).tolist(), float(ends.max()))
    return Demo(score, performance, synthesise(performance))
