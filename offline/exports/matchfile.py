"""The match format of Vienna's note alignments, version 1.0.0, as partitura loads it."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from ...models.errors import printable
from ...models.notation import LETTER_NAMES, LETTERS, MOST_FIFTHS, OCTAVE, key_name
from ...models.sheet import Record, Table
from ..notes.results import INFERRED_VELOCITY, NoteAlignment, Row, playing_key
from ..performances.midifile import DEFAULT_TEMPO, SOFT, SUSTAIN
from ..scores.symbolic.stated.written import WHOLE
from .midi import TICKS_PER_BEAT, TICKS_PER_SECOND
from .receipts import writing_output

FINEST = 1024  # parts of a whole note that partitura keeps
GRID = 384  # parts of a whole note, to which any other time is rounded
ROUNDING = 1e-6  # quarter notes
MODIFIERS = {0: "n", 1: "#", 2: "x", -1: "b", -2: "bb"}
PEDALS = {SUSTAIN: "sustain", SOFT: "soft"}
RESERVED = re.compile(r"[\s,()\[\]%\x00-\x1f]")  # by the format, and for escaping it
PLAIN_BRACKETS = str.maketrans("()", "[]")
NUMBERED_PASS = re.compile(r"-\d+$")  # which partitura adds to an id as it unfolds the repeats


def write_match(path: Path, alignment: NoteAlignment) -> None:
    """A wrong note is a deletion and an insertion. Of a unison, one note is played and the others are deletions."""
    grid = _Grid(alignment.score.bars)
    lines = [*_header(alignment), *grid.signatures(), *_note_lines(alignment, grid)]
    for pedal in alignment.performance.pedals if alignment.performance else ():
        if pedal.control in PEDALS:
            lines.append(f"{PEDALS[pedal.control]}({_ticks(pedal.time)},{pedal.value})")
    with writing_output(path) as partial:
        partial.write_text("".join(f"{line}.\n" for line in lines), "utf-8")


def _score_ids(alignment: NoteAlignment) -> dict[tuple[str, int], str]:
    """By a note's `id` and `pass`. As in partitura, n7 is n7-2 on its second pass, unless the score says so itself."""
    notes = [(note["id"], note["pass"]) for note in alignment.notes]
    is_unfolded = all(number == 1 and NUMBERED_PASS.search(name) for name, number in notes)
    return {(name, number): name if is_unfolded else f"{name}-{number}" for name, number in notes}


def _played_ids(alignment: NoteAlignment) -> list[str]:
    """By keystroke. As in partitura, they count from n0 by time, and then by pitch."""
    notes = alignment.performance.notes if alignment.performance else []
    order = np.lexsort(([note.pitch for note in notes], [note.time for note in notes]))
    return [f"n{rank}" for rank in order.argsort()]


def _header(alignment: NoteAlignment) -> Iterator[str]:
    score = alignment.score
    stated = {"piece": score.title, "scoreFileName": score.path.name if score.path else "", "composer": score.composer}
    yield "info(matchFileVersion,1.0.0)"
    for name, text in stated.items():
        yield f"info({name},{' '.join(printable(text).translate(PLAIN_BRACKETS).split()) or '-'})"
    yield f"info(midiClockUnits,{TICKS_PER_BEAT})"
    yield f"info(midiClockRate,{DEFAULT_TEMPO})"


def _note_lines(alignment: NoteAlignment, grid: "_Grid") -> Iterator[str]:
    names = {key: RESERVED.sub(lambda sign: quote(sign[0]), name) for key, name in _score_ids(alignment).items()}
    struck = _played_ids(alignment)
    unheard = (f"n{number}" for number in count(len(struck)))

    def played(note: Row) -> str:
        name = struck[note["keystroke"]] if "keystroke" in note else next(unheard)
        times = f"{_ticks(note['onset'])},{_ticks(note['offset'])}"
        pitch = note.get("played_pitch", note["pitch"])  # a trill may begin on the note above
        return f"note({name},{pitch},{times},{note.get('velocity', INFERRED_VELOCITY)},0,0)"

    for note, written in zip(alignment.notes, alignment.score.notes, strict=True):
        is_played = note["status"] in ("matched", "inferred") and "unison" not in note
        snote = _snote(names[note["id"], note["pass"]], written, grid, is_shared="unison" in note)
        yield f"{snote}-{played(note) if is_played else 'deletion'}"
    kept = set(map(playing_key, alignment.notes))
    for note in alignment.ornaments:
        if playing_key(note) in kept:
            yield f"ornament({names[note['id'], note['pass']]},[{note['kind']}])-{played(note)}"
        else:
            yield f"insertion-{played(note)}"
    for note in alignment.insertions:
        yield f"insertion-{played(note)}"


def _snote(name: str, note: Record, grid: "_Grid", *, is_shared: bool) -> str:
    octave, letter = divmod(int(note["position"]), LETTERS)
    attributes = [f"v{note['voice']}", f"staff{note['staff']}", *note["marks"]]
    attributes += [word for word, holds in (("grace", note["grace"]), ("voice_overlap", is_shared)) if holds]
    fields = [
        name,
        f"[{LETTER_NAMES[letter]},{MODIFIERS[int(note['alter'])]}]",
        str(octave),
        grid.place(note["bar"], note["beat"]),
        str(_whole_notes(note["beats"])),
        grid.beats(note["beat"]),
        grid.beats(note["beat"] + note["beats"]),
        f"[{','.join(attributes)}]",
    ]
    return f"snote({','.join(fields)})"


class _Measure(NamedTuple):
    number: int
    start: float  # of its downbeat, in quarter notes


class _Grid:
    """The format's time: measures that count on through repeats, and beats of the time signature's unit.

    Both start at the first downbeat, so an upbeat is in measure 0 and its beats are negative.
    """

    def __init__(self, bars: Table) -> None:
        self.bars = bars
        self.measures = [_Measure(int(not bars["lacking"][0]), bars["beat"][0] - bars["lacking"][0])]
        for bar in bars[1:]:
            last = self.measures[-1]
            goes_on = bar["lacking"] and abs(bar["beat"] - bar["lacking"] - last.start) < ROUNDING
            self.measures.append(last if goes_on else _Measure(last.number + 1, bar["beat"]))
        self.quarters = np.append(bars["beat"], bars["beat"][-1] + bars["beats"][-1])
        self.units = np.append(0, np.cumsum(bars["beats"] * bars["unit"] / WHOLE))
        if bars["lacking"][0]:
            self.units -= self.units[1]

    def beats(self, quarters: float) -> str:
        return f"{round(np.interp(quarters, self.quarters, self.units), 4) + 0.0:.4f}"  # the sum makes -0 into 0

    def place(self, bar: int, quarters: float) -> str:
        """Its measure, its beat, and the whole notes since that beat."""
        measure = self.measures[bar]
        beat, offset = divmod(_whole_notes(quarters - measure.start), Fraction(1, int(self.bars["unit"][bar])))
        return f"{measure.number}:{beat + 1},{offset}"

    def signatures(self) -> Iterator[str]:
        last = {}
        for row, bar in enumerate(self.bars):
            key = int(bar["key"])
            key = key if abs(key) <= MOST_FIFTHS else (key + OCTAVE // 2) % OCTAVE - OCTAVE // 2
            stated = {
                "keySignature": key_name(key, minor=bar["minor"]),
                "timeSignature": f"{bar['count']}/{bar['unit']}",
            }
            for name, value in stated.items():
                if last.get(name) != value:
                    yield f"scoreprop({name},{value},{self.place(row, bar['beat'])},{self.beats(bar['beat'])})"
            last = stated


def _whole_notes(quarters: float) -> Fraction:
    exact = Fraction(quarters / WHOLE).limit_denominator(FINEST)
    return exact if abs(WHOLE * exact - quarters) < ROUNDING else Fraction(round(GRID * quarters / WHOLE), GRID)


def _ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)
