"""Truth as datasets publish it: match files of every version, and ASAP's beat annotations."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from ...models.errors import LeafturnError, require_file
from ...models.performance import PITCHES, Note, Performance
from ...models.sheet import Table
from ..scores.symbolic.stated.written import pitch_of, position_named

# A played note, and the score notes of which any is right for it.
PAIR = np.dtype([("ids", "O"), ("pitch", "i4"), ("onset", "f8")])
ANNOTATION = np.dtype([("time", "f8"), ("downbeat", "?")])

INFO = re.compile(r"info\((\w+),\s*'?(.*?)'?\)\.")
SCORE_ID = re.compile(r"(?:snote|virtualSnote)\(([^,]+),")
PLAYED_NOTE = re.compile(r"-note\(([^()]*)\)\.$")
UNPLAYED = re.compile(r"-(deletion|no_played_note|trailing_score_note|virtualPnote\(.*\))\.$")
ALTERATIONS = {"n": 0, "#": 1, "x": 2, "b": -1}
MICROSECOND = 1e-6


@dataclass(frozen=True)
class MatchFile:
    pairs: Table
    performance: Performance  # every played note that it lists
    score_name: str  # as its header gives them, or ""
    midi_name: str


def read_match(path: Path) -> MatchFile:
    """Versions 1.0 to 5.0, which spell a played note's pitch, and the later 1.0.0 and 1.1.0, which number it."""
    lines = [(number, line) for number, line in _lines(path) if "note(" in line or line.startswith("info(")]
    info = {found[1]: found[2] for _, line in lines if (found := INFO.match(line))}
    tick = _seconds_per_tick(path, info)
    pairs = []
    played = []
    for number, line in lines:
        if line.startswith("info(") or UNPLAYED.search(line):
            continue
        try:
            note, release = _played_note(line, tick)
        except (ValueError, KeyError, IndexError) as error:
            raise LeafturnError(f"{path}: line {number} is cut off or damaged. Download it again.") from error
        played.append((note, release))
        if written := SCORE_ID.match(line):
            pairs.append(((unquote(written[1].strip()),), note.pitch, note.time))
    if not pairs:
        raise LeafturnError(f"{path} pairs no score note with a played one, so there is nothing to measure against.")
    notes, releases = zip(*sorted(played))
    performance = Performance(list(notes), list(releases), max(releases))
    return MatchFile(np.array(pairs, PAIR), performance, info.get("scoreFileName", ""), info.get("midiFileName", ""))


def _seconds_per_tick(path: Path, info: dict[str, str]) -> float:
    try:
        return MICROSECOND * float(info["midiClockRate"]) / float(info["midiClockUnits"])
    except (KeyError, ValueError, ZeroDivisionError) as error:
        raise LeafturnError(f"{path} is no match file, or lacks its midiClockUnits or midiClockRate.") from error


def _played_note(line: str, tick: float) -> tuple[Note, float]:
    """The note with which a line ends, and its release."""
    found = PLAYED_NOTE.search(line)
    if not found:
        raise ValueError(line)
    _, *fields = found[1].replace(" ", "").lower().split(",")
    if fields[0].startswith("["):
        letter, signs, octave, onset, offset, *_, velocity = fields
        alteration = sum(ALTERATIONS[sign] for sign in signs.removesuffix("]"))
        pitch = pitch_of(position_named(letter.removeprefix("["), octave), alteration)
    else:
        onset, offset, velocity = fields[1:4]
        pitch = int(fields[0])
    if not 0 <= pitch < PITCHES:
        raise ValueError(pitch)
    return Note(tick * _number(onset), pitch, int(velocity)), tick * _number(offset)


def read_annotations(path: Path) -> Table:
    """Audacity's labels, as ASAP uses them: a time, the same again, and `b`, `bR` or `db` before any signatures."""
    beats = []
    for number, line in _lines(path):
        try:
            time, _, label = line.replace('"', "").lower().split(maxsplit=2)
            if not label.startswith(("b", "db")):
                raise ValueError(label)
            beats.append((_number(time.replace(",", ".")), label.startswith("db")))
        except ValueError as error:
            raise LeafturnError(f"{path}: line {number} must hold a time, the same again, and b or db.") from error
    if not beats:
        raise LeafturnError(f"{path} holds no beats.")
    return np.array(beats, ANNOTATION)


def _number(text: str) -> float:
    if not isfinite(float(text)):
        raise ValueError(text)
    return float(text)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers. Old files have Latin-1 in their titles, which are not used."""
    require_file(path)
    content = path.read_bytes()
    for number, line in enumerate(content.decode(json.detect_encoding(content), "replace").splitlines(), 1):
        if line := line.strip():
            yield number, line
