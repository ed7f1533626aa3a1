"""The figure of a review's tempo, on invented pieces with upbeats, changes of time, rests, ties and a repeat."""

import argparse
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafturn import Note, Performance, open_document, read_sheet
from leafturn.offline.exports.books import write_pdf
from leafturn.offline.reviews.playing import playing_of
from leafturn.offline.reviews.review import review

from ..common.report import table

# Lengths are in sixteenths.
METERS = {"2/4": (2, 4), "3/4": (3, 4), "4/4": (4, 4), "5/4": (5, 4), "2/2": (2, 8), "3/8": (3, 2), "6/8": (2, 6)}
METERS |= {"9/8": (3, 6), "12/8": (4, 6)}  # the beats in a bar, and the length of each
RHYTHMS = {
    2: ([2], [1, 1]),
    4: ([4], [2, 2], [3, 1], [1, 1, 1, 1]),
    6: ([6], [4, 2], [2, 2, 2]),
    8: ([8], [4, 4], [6, 2], [2, 2, 2, 2]),
}
KERN_LENGTHS = {1: "16", 2: "8", 3: "8.", 4: "4", 6: "4.", 8: "2"}
BASS = {"GG": 43, "AA": 45, "BB": 47, "C": 48, "D": 50, "E": 52, "F": 53, "G": 55, "A": 57}
TREBLE = {"e": 64, "f": 65, "g": 67, "a": 69, "b": 71, "cc": 72, "dd": 74, "ee": 76, "ff": 77, "gg": 79, "aa": 81}
SECTIONS = 4
SECTION_BARS = 8
OPENINGS = {"struck": 0.82, "rest": 0.06, "tie": 0.06, "left hand rests": 0.06}  # of a bar
DRIFT = 0.015  # of the tempo, from bar to bar
SLOW_BARS = (0.05, 0.8)  # their share, and their tempo
JITTER = 0.008  # seconds, for each note
TOLERANCE = 0.03
PAGE_HEIGHT = 2400


class Bar(NamedTuple):
    meter: str
    rows: list[list[str]]  # of kern: the left hand's token and the right's
    notes: list[tuple[float, int]]  # when each is struck, in beats, and its pitch
    beats: int


class Piece(NamedTuple):
    kern: str
    performance: Performance
    bars: list[tuple[float, float, float]]  # each whole bar as it was played: its start, its end and its tempo


def invented(seed: int) -> Piece:
    """The first section is repeated from its upbeat, so its last bar is split."""
    rng = random.Random(seed)
    meters = rng.sample(sorted(METERS), SECTIONS)
    count = METERS[meters[0]][0]
    first = [_bar(rng, meters[0], 1), *_section(rng, meters[0]), _bar(rng, meters[0], count - 1)]
    later = [_bar(rng, meters[0], 1), *(bar for meter in meters[1:] for bar in _section(rng, meter))]
    lines = ["**kern\t**kern", "*clefF4\t*clefG2", "*k[]\t*k[]"]
    meter = ""
    for row, bar in enumerate(first + later):
        barline = "=:|!" if row == len(first) else f"={row - (row > len(first))}"
        lines += [f"{barline}\t{barline}"] * bool(row) + [f"*M{bar.meter}\t*M{bar.meter}"] * (bar.meter != meter)
        lines += map("\t".join, bar.rows)
        meter = bar.meter
    return Piece("\n".join([*lines, "==\t==", "*-\t*-", ""]), *_played(rng, first + first + later))


def _section(rng: random.Random, meter: str) -> Iterator[Bar]:
    bars = [_bar(rng, meter, METERS[meter][0])]
    for opening in rng.choices(list(OPENINGS), list(OPENINGS.values()), k=SECTION_BARS - 1):
        bars.append(_bar(rng, meter, METERS[meter][0], opening, bars[-1]))
    yield from bars


def _bar(rng: random.Random, meter: str, beats: int, opening: str = "struck", before: Bar | None = None) -> Bar:
    """The left hand plays on each beat. A tie is written into the bar before, too."""
    beat = METERS[meter][1]
    rows, notes = [], []
    onset = 0
    for length in (length for _ in range(beats) for length in rng.choice(RHYTHMS[beat])):
        left = rng.choice(list(BASS)) if onset % beat == 0 else ""
        right = rng.choice(list(TREBLE))
        tie = ""
        if onset == 0 and opening != "struck":
            left = "r"
            right = "r" if opening == "rest" else right
            if opening == "tie" and before:
                right, tie = before.rows[-1][1].lstrip("0123456789."), "]"
                before.rows[-1][1] = "[" + before.rows[-1][1]
        rows.append([KERN_LENGTHS[beat] + left if left else ".", KERN_LENGTHS[length] + right + tie])
        notes += [(onset / beat, pitch) for pitch in (BASS.get(left), TREBLE.get(right + tie)) if pitch]
        onset += length
    return Bar(meter, rows, notes, beats)


def _played(rng: random.Random, bars: list[Bar]) -> tuple[Performance, list[tuple[float, float, float]]]:
    notes, whole = [], []
    time, meter, pace = 1.0, "", 0.0
    for bar in bars:
        count, beat = METERS[bar.meter]
        pace = pace * rng.gauss(1, DRIFT) if bar.meter == meter else rng.uniform(70, 130) * (4 / beat) ** 0.5
        tempo = pace * (SLOW_BARS[1] if bar.beats == count and rng.random() < SLOW_BARS[0] else 1)
        notes += [Note(time + 60 * onset / tempo + rng.gauss(0, JITTER), pitch) for onset, pitch in bar.notes]
        end = time + 60 * bar.beats / tempo
        whole += [(time, end, tempo)] * (bar.beats == count)
        time, meter = end, bar.meter
    notes.sort()
    return Performance(notes, [note.time + 0.2 for note in notes], time), whole[:-1]  # nothing ends the last bar


def errors_of(piece: Piece, score: Path) -> np.ndarray:
    """For each whole bar that was played, the share by which its tempo is out, or NaN if it has none."""
    sheet = read_sheet(score)
    passes = review(sheet, playing_of(sheet, piece.performance)).passes
    _, ends, tempos = np.array(piece.bars).T
    return abs(passes["tempo"][passes["time"].searchsorted(ends - 5 * JITTER) - 1] / tempos - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 120), metavar=("FIRST", "STOP"))
    options = parser.parse_args()
    errors = {"kern": [], "the same, as pictures of pages": []}
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(*options.seeds):
            piece = invented(seed)
            kern, pictures = Path(folder, f"{seed}.krn"), Path(folder, f"{seed}.pdf")
            kern.write_text(piece.kern)
            document = open_document(kern)
            write_pdf(pictures, (document.render(page, PAGE_HEIGHT) for page in range(len(document))))
            for found, score in zip(errors.values(), (kern, pictures)):
                found.extend(errors_of(piece, score))
    rows = [
        (name, len(found), 100 * np.mean(np.array(found) <= TOLERANCE), 100 * np.mean(np.isnan(found)))
        for name, found in errors.items()
    ]
    table(["Score", "Bars", f"Within {TOLERANCE:.0%}", "Given no tempo"], rows)


if __name__ == "__main__":
    main()
