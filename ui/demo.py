"""The demo: a piece of leafturn's own, engraved into a PDF that is then read like any scan."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..models.errors import LeafturnError
from ..models.performance import Note, Performance
from ..models.sheet import Table
from ..offline.exports.books import write_pdf
from ..offline.files.writing import replacing
from ..offline.notes.synthesis import synthesise
from ..offline.scores.cache import cache_folder
from ..offline.scores.opening import open_document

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
BARS = TUNE.strip().replace("\n", "|").split("|")
SECONDS_PER_BAR = 1.5
PAGE_HEIGHT = 2600
SIXTEENTHS = {"16": 1, "8": 2, "4": 4, "4.": 6, "2.": 12}  # in each of kern's lengths
EIGHTH = 2  # sixteenths
BEAT = 6
BAR = 12
MELODY_FROM = 67  # the pitch from which notes are played louder
MELODY_VELOCITY = 75
ACCOMPANIMENT_VELOCITY = 45
RINGING_SECONDS = 0.25  # for which a key stays down after its written end
SLOWING_SECONDS = 6.0  # at the end


class Demo(NamedTuple):
    score: Path
    performance: Performance
    sound: np.ndarray


def kern(title: str = "Falling Leaves", bars: Sequence[str] = BARS) -> str:
    lines = [f"!!!OTL: {title}", "**kern\t**kern", "*clefF4\t*clefG2", "*k[f#]\t*k[f#]", "*M6/8\t*M6/8"]
    lines.append(f"*MM{3 * 60 / SECONDS_PER_BAR:.0f}\t*")  # a bar is three quarters long
    for number, bar in enumerate(bars, 1):
        chord, *melody = bar.split()
        left = _left_hand(chord)
        right = _right_hand(melody)
        lines.append(f"={number}\t={number}")
        lines += [f"{left.get(onset, '.')}\t{right.get(onset, '.')}" for onset in sorted(left | right)]
    return "\n".join([*lines, "=\t=", "2.GG; 2.D\t2.b 2.dd 2.gg;", "==\t==", "*-\t*-", ""])


def _left_hand(chord: str) -> dict[int, str]:
    """A bar's notes by their onsets in sixteenths. In kern, L begins a beam and J ends it."""
    low, middle, high = CHORDS[chord].split()
    eighths = (f"8{low}L", f"8{middle}", f"8{high}J", f"8{middle}L", f"8{high}", f"8{middle}J")
    return dict(zip(range(0, BAR, EIGHTH), eighths))


def _right_hand(melody: Sequence[str]) -> dict[int, str]:
    notes = {}
    onset = 0
    previous_length = 0
    for note in melody:
        length = SIXTEENTHS[note.rstrip("abcdefgn#-")]
        on_beat = onset % BEAT == 0
        beamed = length <= EIGHTH and (on_beat or previous_length <= EIGHTH)
        notes[onset] = note
        if beamed and on_beat:
            notes[onset] += "L"
        if beamed and (onset + length) % BEAT == 0:
            notes[onset] += "J"
        onset += length
        previous_length = length
    return notes


def prepare_demo() -> Demo:
    from ..offline.notes.score import read_score_notes
    from ..offline.scores.symbolic.engraving import Engraving

    folder = cache_folder() / "demo" / hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]
    source = folder / "Falling Leaves.krn"
    score = source.with_suffix(".pdf")
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(source) as partial:
        partial.write_text(kern(), "utf-8")
    try:
        open_document(score).render(0, 100)
    except LeafturnError:  # it is missing, or damaged
        engraving = Engraving(source, spacingLinear=0.38, systemMaxPerPage=5)
        write_pdf(score, (engraving.render(page, PAGE_HEIGHT, for_reading=True) for page in range(len(engraving))))
    performance = _perform(read_score_notes(source).notes)
    return Demo(score, performance, synthesise(performance))


def _perform(written: Table) -> Performance:
    def played(times: np.ndarray) -> np.ndarray:
        """Each four-bar phrase hurries a little and gives the time back, and the last one slows down."""
        phrase = 4 * SECONDS_PER_BAR
        ending = np.maximum(times - written["onset"].max() + SLOWING_SECONDS, 0)
        return 1 + times + 0.1 * np.sin(2 * np.pi * times / phrase) + 0.04 * ending**2

    starts = played(written["onset"])
    ends = played(written["offset"])
    notes = [
        Note(start, pitch, MELODY_VELOCITY if pitch >= MELODY_FROM else ACCOMPANIMENT_VELOCITY)
        for start, pitch in zip(starts.tolist(), written["pitch"].tolist())
    ]
    return Performance(notes, (ends + RINGING_SECONDS).tolist(), float(ends.max()))
