"""The sittings that costs are fitted on, and how well the follower does in them."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.io import wavfile

from leafturn import Follower, Performance, Sheet, read_performance
from leafturn.follower.dtw.costs import Costs
from leafturn.models.transcriber.spectra import RATE
from leafturn.offline.notes.score import ScoreNotes

from ...common.inputs import files_in
from ...common.pieces import engraved
from ..transcriber.clips import record
from .practice import FIRST_NOTE, PLAYERS, Playing, as_scanned, practise, scales

COLUMNS = range(450, 2500)  # in a piece that is used
ROUND = ("restarts", "concert", "restarts", "learner", "struggling", "one hand", "restarts", "stranger", "scales")
OTHER_MUSIC = ("stranger", "stranger", "scales", "scales")
KEYBOARD_DELAY = 0.1  # seconds that the cursor may take
MICROPHONE_DELAY = 0.3
NEAR_LINES = 1.5  # within which a view of one line is taken to show another
FAR_BARS = 4
FOUND_BY = range(2, 7)  # chords since a restart


class Sitting(NamedTuple):
    kind: str
    sheet: Sheet
    performance: Performance
    chords: np.ndarray  # for as long as the playing is of this sheet
    first_printing: np.ndarray  # for each bar. Where nothing can tell two apart, luck must not steer the fit


def chosen_pieces(scores: Path, count: int) -> list[ScoreNotes]:
    """So many of a usual length, at random. The others are not engraved."""
    paths = files_in(scores, "*.krn")
    np.random.default_rng(0).shuffle(paths)
    return list(islice((piece for piece in engraved(paths) if len(piece.sheet.columns) in COLUMNS), count))


def sitting(pieces: Sequence[ScoreNotes], kind: str, number: int, seconds: float, sounds: Path | None) -> Sitting:
    """At a keyboard, or with the transcriber's work folder `sounds` at a piano in a room. `number` seeds it."""
    rng = np.random.default_rng(number)
    piece, other = (pieces[index] for index in rng.choice(len(pieces), 2, replace=False))
    if kind in PLAYERS:
        playing = practise(piece, PLAYERS[kind], seconds, rng)
    else:
        before = practise(piece, PLAYERS["restarts"], rng.uniform(FIRST_NOTE + 0.5, seconds / 3), rng)
        rest = seconds - before.chords["time"][-1]
        after = scales(rest, rng) if kind == "scales" else practise(other, PLAYERS["restarts"], rest, rng)
        after.rows[:, :2] += before.rows[:, 1].max()
        playing = Playing(np.concatenate([before.rows, after.rows]), before.chords)
    performance = _overheard(playing, sounds, rng) if sounds else playing.performance()
    return Sitting(kind, as_scanned(piece.sheet, rng), performance, playing.chords, _first_printings(piece.sheet))


def _first_printings(sheet: Sheet) -> np.ndarray:
    """For each bar, the first far away that has the same notes, or else itself."""
    bar_of_head = sheet.columns["bar"][sheet.heads["column"]]
    notes = [sheet.heads["pitch"][bar_of_head == bar].tobytes() for bar in range(len(sheet.bars))]
    firsts = {}
    printings = np.arange(len(notes))
    for bar, own in enumerate(notes):
        if bar - firsts.setdefault(own, bar) >= FAR_BARS:
            printings[bar] = firsts[own]
    return printings


def _overheard(playing: Playing, sounds: Path, rng: np.random.Generator) -> Performance:
    with tempfile.TemporaryDirectory() as folder:
        wavfile.write(wave := Path(folder, "room.wav"), RATE, record(playing.rows, sounds, rng).astype(np.float32))
        return read_performance(wave, live=True)


def figures(sittings: Sequence[Sitting], costs: Costs) -> dict[str, float]:
    """Percentages, by the kind of playing and pooled over its sittings. One with nothing to count is left out."""
    hits = defaultdict(list)
    for one in sittings:
        for name, values in _hits(one, costs).items():
            hits[name].append(values)
    pooled = {name: np.concatenate(values) for name, values in sorted(hits.items())}
    return {name: 100 * float(values.mean()) for name, values in pooled.items() if len(values)}


def _hits(one: Sitting, costs: Costs) -> dict[str, np.ndarray]:
    follower = Follower(one.sheet, costs=costs)
    heard = one.performance.as_heard()
    positions = [follower.position, *(follower.hear(note) for note, _ in heard)]
    cursor = np.array([position.column for position in positions])
    settled = np.array([position.settled for position in positions])
    along = one.sheet.along()
    shown = cursor[np.maximum.accumulate(np.arange(len(cursor)) * settled)]
    if one.kind not in PLAYERS:
        elsewhere = np.array([known for _, known in heard]) > one.chords["time"][-1] + FIRST_NOTE
        moves = np.abs(np.diff(along[shown]))[elsewhere] >= NEAR_LINES
        return {"other music: moved the view": np.array([moves.any()])}

    delay = MICROPHONE_DELAY if one.performance.known else KEYBOARD_DELAY
    looks = one.chords["time"] + delay
    answers = np.searchsorted([known for _, known in heard], looks, "right")
    newest = one.chords["column"][np.searchsorted(np.maximum.accumulate(one.chords["time"]), looks) - 1]
    bars = one.first_printing[one.sheet.columns["bar"]]
    in_bar = (bars[cursor[answers]] == bars[one.chords["column"]]) | (bars[cursor[answers]] == bars[newest])

    near = np.abs(along[shown[answers]] - along[newest]) < NEAR_LINES
    in_view = near | (bars[shown[answers]] == bars[newest])
    moved = np.abs(np.diff(along[shown[answers]], prepend=0)) >= NEAR_LINES
    return {
        f"{one.kind}: in bar": in_bar,
        f"{one.kind}: in view": in_view,
        "restarts: found": in_bar[np.isin(one.chords["since_restart"], FOUND_BY)],
        "view: sent astray": moved & ~near,
    }
