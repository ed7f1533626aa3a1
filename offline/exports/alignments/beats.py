"""When each beat of the metre fell, and the tempo from one to the next."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from math import ceil, floor, inf
from operator import itemgetter
from statistics import fmean, median

import numpy as np

from ....models.notation import is_compound
from ....models.sheet import Table
from ...notes.results import NoteAlignment, Row, plain
from ...scores.symbolic.stated.written import WHOLE

MINUTE = 60
COMPOUND = 3  # units to a beat in 6/8, 9/8, 12/16 and the like
SAME_PLACE = 1e-3  # quarter notes

# `beat` and `beats` are its start and length in quarter notes, and `number` counts from 1 at the downbeat.
BEAT = np.dtype([("piece", "i4"), ("bar", "i4"), ("number", "i4"), ("beat", "f8"), ("beats", "f8")])
# A place in the score, in quarter notes, and when it was played.
CHORD = np.dtype([("beat", "f8"), ("time", "f8"), ("confidence", "f8")])


def beat_times(alignment: NoteAlignment) -> list[Row]:
    """Time every beat that was played through, which gives the downbeats and the tempo curve too.

    A beat is the conductor's: 6/8 has two in a bar, and 3/8 three. Its time is the median of the notes struck on it,
    without grace notes, and with an ornament at its first note. A beat with no note lies between its neighbours,
    in proportion.

    Args:
        alignment: From `align_notes`.

    Returns:
        A row for each beat of each attempt, in order of time: `time` in seconds; `piece`, `bar` as printed, and its
        `number` in that bar, from 1; `downbeat`; `beat` and `beats`, its start and length in quarter notes, as a
        note has them; `tempo` in beats a minute up to the next, or None at an attempt's end; `struck`, whether a note
        fell on it; `confidence`, that of the notes which time it; and `attempt`.
    """
    rows = []
    for attempt, bars in zip(alignment.attempts, alignment.attempt_bars, strict=True):
        ornaments = [note for note in alignment.ornaments if note["attempt"] == attempt["attempt"]]
        beats = timed_beats(beat_grid(bars), _chords(attempt["notes"], ornaments))
        rows += [beat | {"attempt": attempt["attempt"]} for beat in beats]
    return rows


def beat_grid(bars: Table) -> Table:
    """An upbeat has only the last beats of its metre. A bar that is too long has more only where they are whole."""
    beats = []
    for bar in bars:
        length = WHOLE / bar["unit"] * (COMPOUND if is_compound(bar["count"], bar["unit"]) else 1)
        downbeat = bar["beat"] - bar["lacking"]
        end = bar["lacking"] + bar["beats"]
        first = ceil((bar["lacking"] - SAME_PLACE) / length)
        in_metre = min(end, WHOLE * bar["count"] / bar["unit"])
        stop = max(ceil((in_metre - SAME_PLACE) / length), floor((end + SAME_PLACE) / length))
        beats += [(bar["piece"], bar["number"], k + 1, downbeat + k * length, length) for k in range(first, stop)]
    return np.array(beats, BEAT)


def timed_beats(grid: Table, chords: Table) -> list[Row]:
    """The beats from the first of these chords to the last. The chords are in the score's order."""
    chords = _in_order(chords, _is_among(chords["beat"], grid["beat"]))
    if not len(chords):
        return []
    places = chords["beat"]
    beats = grid[(grid["beat"] > places[0] - SAME_PLACE) & (grid["beat"] < places[-1] + SAME_PLACE)]
    times = np.interp(beats["beat"], places, chords["time"])
    struck = _is_among(beats["beat"], places)
    confidences = np.interp(beats["beat"], places, chords["confidence"]).round(3)
    tempi = MINUTE / np.diff(times)
    rows = []
    for index, (piece, bar, number, beat, length) in enumerate(beats.tolist()):
        written = {"piece": piece, "bar": bar, "number": number, "downbeat": number == 1, "beat": beat, "beats": length}
        tempo = round(tempi[index], 2) if index < len(tempi) else None
        played = {"tempo": tempo, "struck": bool(struck[index]), "confidence": confidences[index]}
        rows.append(plain({"time": times[index]} | written | played))
    return rows


def _is_among(places: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The `others` are in order."""
    return others.searchsorted(places + SAME_PLACE) > others.searchsorted(places - SAME_PLACE)


def _chords(notes: Sequence[Row], ornaments: Sequence[Row]) -> Table:
    """A trill or a turn may begin on another key than the written one."""
    openings = {}
    for note in sorted(ornaments, key=itemgetter("onset")):
        openings.setdefault((note["id"], note["pass"]), note["onset"])
    at_beat = defaultdict(list)
    for note in notes:
        if note["onset"] is not None and note["beats"] > 0 and "unison" not in note:
            onset = min(note["onset"], openings.get((note["id"], note["pass"]), inf))
            at_beat[note["beat"]].append((onset, note["confidence"]))
    chords = [
        (beat, median(onset for onset, _ in chord), fmean(confidence for _, confidence in chord))
        for beat, chord in sorted(at_beat.items())
    ]
    return np.array(chords, CHORD)


def _in_order(chords: Table, on_beat: np.ndarray) -> Table:
    """One hand may run ahead of the other, and a note be mispaired. Then the chords on beats count for most."""
    firm = chords[on_beat][_longest_rising(chords["time"][on_beat].tolist())]
    fits = firm["beat"].searchsorted(chords["beat"]) == firm["time"].searchsorted(chords["time"])
    return chords[fits][_longest_rising(chords["time"][fits].tolist())]


def _longest_rising(times: Sequence[float]) -> list[int]:
    """The most rows whose times rise throughout."""
    ends: list[int] = []  # for each length, the row that ends the earliest such run
    before = []  # for each row, the one before it in its run
    for row, time in enumerate(times):
        length = bisect_left(ends, time, key=times.__getitem__)
        before.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [row]
    rows = ends[-1:]
    while rows and before[rows[-1]] >= 0:
        rows.append(before[rows[-1]])
    return rows[::-1]
