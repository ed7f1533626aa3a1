"""Simulated practice at an engraved score, with the truth about every chord."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from leafturn.models.performance import HIGHEST_KEY, LOWEST_KEY, Note, Performance
from leafturn.models.sheet import Hand, Sheet
from leafturn.offline.notes.score import ScoreNotes

FIRST_NOTE = 1.5  # seconds
TRILL_SECONDS = 0.08
MISREAD_HEADS = 0.015
MISREAD_BARS = 0.03  # in which one staff is read badly
MISJUDGED_GAPS = 0.25  # in the log of the room after a column
FLOURISHES = 0.015  # of the chords: a turn, a trill or a run that was not read
STUTTERS = 0.5  # of the hesitations: the chord is struck again
CHORD = np.dtype([("time", "f8"), ("column", "i4"), ("since_restart", "i4")])
NO_RESTART = 10**6


@dataclass(frozen=True)
class Player:
    """Shares are of the notes, or for `hesitations` of the chords."""

    bars: float = np.inf  # that are usually played before going back or elsewhere
    slowness: float = 1.0
    wrong: float = 0.015
    dropped: float = 0.02
    hesitations: float = 0.01
    unevenness: float = 0.18  # of each step, in the log of its time
    one_hand: bool = False


PLAYERS = {
    "concert": Player(),
    "restarts": Player(bars=6),
    "learner": Player(slowness=2.3, wrong=0.1, dropped=0.08, hesitations=0.05, unevenness=0.25),
    "struggling": Player(bars=4, slowness=1.6, wrong=0.05, dropped=0.05, hesitations=0.03, unevenness=0.2),
    "one hand": Player(one_hand=True),
}


class Playing(NamedTuple):
    rows: np.ndarray  # start, end, pitch and MIDI velocity
    chords: np.ndarray  # CHORD

    def performance(self) -> Performance:
        rows = self.rows[self.rows[:, 0].argsort()].tolist()
        notes = [Note(start, int(pitch), int(velocity)) for start, _, pitch, velocity in rows]
        return Performance(notes, [end for _, end, _, _ in rows], float(self.rows[:, 1].max()))


def as_scanned(sheet: Sheet, rng: np.random.Generator) -> Sheet:
    """With a few heads and bars misread, and less regular spacing, as on a scan."""
    heads = sheet.heads.copy()
    misread = rng.random(len(heads)) < MISREAD_HEADS
    heads["pitch"][misread] += rng.choice([-1, 1], misread.sum()).astype(np.int32)
    bad_staves = rng.random((len(sheet.bars), len(Hand))) < MISREAD_BARS / 2
    garbled = bad_staves[sheet.columns["bar"][heads["column"]], heads["hand"]]
    heads["pitch"][garbled] += rng.integers(-4, 5, garbled.sum()).astype(np.int32)
    columns = sheet.columns.copy()
    columns["gap"] *= rng.lognormal(0, MISJUDGED_GAPS, len(columns))
    return replace(sheet, heads=heads, columns=columns)


def practise(score: ScoreNotes, player: Player, seconds: float, rng: np.random.Generator) -> Playing:
    sheet = score.sheet
    notes = _of_one_hand(score, rng) if player.one_hand else score.notes
    columns = np.unique(notes["column"])
    onsets = np.array([notes["onset"][notes["column"] == column].min() for column in columns])
    usual_step = np.median(np.diff(np.unique(onsets)))
    pace = player.slowness * np.clip(rng.lognormal(-1.5, 0.45) / usual_step, 0.5, 2)
    pedalled = rng.random() < 0.6
    loudness = rng.uniform(45, 80)

    rows = []
    chords = []
    now = FIRST_NOTE
    rubato = 0.0
    since_restart = NO_RESTART
    start = index = 0
    end = _end_of_attempt(sheet, columns, start, player, rng)
    while now < seconds and index < len(columns):
        struck = _strike(notes[notes["column"] == columns[index]], now, pace, player, rng)
        if pedalled:
            struck[:, 1] += rng.uniform(0, 1)
        struck[:, 3] += loudness
        if len(struck):
            rows.append(struck)
            since_restart += 1
            chords.append((struck[:, 0].min(), columns[index], since_restart))

        step = np.diff(onsets[index : index + 2]).sum() or usual_step / 3  # a grace note takes no written time
        rubato = 0.9 * rubato + rng.normal(0, 0.06)
        now += max(step, 0) * pace * np.exp(rubato + rng.normal(0, player.unevenness))
        if len(struck) and rng.random() < FLOURISHES:
            rows.append(flourish := _flourish(struck[-1], rng))
            now = max(now, flourish[-1, 1])
        index += 1
        if rng.random() < player.hesitations:
            now += rng.lognormal(-0.2, 0.6)
            index -= rng.random() < STUTTERS
        if index >= end and np.isfinite(player.bars):
            start = index = _restart(sheet, columns, start, index - 1, rng)
            end = _end_of_attempt(sheet, columns, start, player, rng)
            now += rng.uniform(0.05, 0.4) if rng.random() < 0.4 else rng.lognormal(0.2, 0.7)
            since_restart = 0
    played = np.concatenate(rows)
    played[:, 3] = played[:, 3].clip(15, 120)
    on_the_keyboard = (played[:, 2] >= LOWEST_KEY) & (played[:, 2] <= HIGHEST_KEY)
    return Playing(played[on_the_keyboard], np.array(chords, CHORD))


def scales(seconds: float, rng: np.random.Generator) -> Playing:
    """Scales and arpeggios in both hands, through the keys."""
    rows = []
    now = FIRST_NOTE
    while now < seconds:
        degrees = [(0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11), (0, 4, 7)][rng.integers(3)]
        rising = rng.integers(36, 48) + np.add.outer(12 * np.arange(3), degrees).ravel()
        step = rng.uniform(0.1, 0.3)
        for pitch in [*rising, rising[0] + 36, *rising[::-1]]:
            rows += [(now + rng.normal(0, 0.01), now + step, key, 65) for key in (pitch, pitch + 12)]
            now += step
        now += rng.uniform(0.3, 2)
    return Playing(np.array(rows), np.zeros(0, CHORD))


def _of_one_hand(score: ScoreNotes, rng: np.random.Generator) -> np.ndarray:
    """The notes of one staff, or those to one side of the middle, since hands do not always keep to their staves."""
    lower = rng.random() < 0.5
    if rng.random() < 0.5:
        return score.notes[(score.notes["pitch"] < np.median(score.notes["pitch"])) == lower]
    heads = score.sheet.heads[(score.sheet.heads["hand"] == Hand.LOWER) == lower]
    own = set(zip(heads["column"].tolist(), heads["pitch"].tolist()))
    return score.notes[[(note["column"], note["pitch"]) in own for note in score.notes]]


def _strike(notes: np.ndarray, now: float, pace: float, player: Player, rng: np.random.Generator) -> np.ndarray:
    """One column's rows, with velocities about 0."""
    notes = notes[np.unique(notes["pitch"], return_index=True)[1]]
    roll = rng.uniform(0.03, 0.08) if len(notes) > 3 and rng.random() < 0.04 else 0
    rows = []
    for rank, note in enumerate(notes):
        if rng.random() < player.dropped:
            continue
        start = now + abs(rng.normal(0, 0.018)) + rank * roll
        end = start + max((note["offset"] - note["onset"]) * pace * rng.uniform(0.6, 1.05), 0.06)
        velocity = rng.normal(0, 8) + 0.4 * (note["pitch"] - 65)
        pitch = note["pitch"]
        if note["ornament"]:
            turns = np.arange(start + TRILL_SECONDS, end, TRILL_SECONDS)
            rows += [
                (time, time + TRILL_SECONDS, pitch + 2 * (turn % 2), velocity) for turn, time in enumerate(turns, 1)
            ]
        if rng.random() < player.wrong:
            if rng.random() < 0.3:  # it is put right, or both keys go down
                delay = rng.choice([0.01, 0.3])
                rows.append((start + delay, end + delay, pitch, velocity))
            pitch += rng.choice([-2, -1, 1, 2])
        rows.append((start, end, pitch, velocity))
    return np.array(rows, float).reshape(-1, 4)


def _flourish(row: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Quick notes that wander from a played one."""
    start, _, pitch, velocity = row
    count = rng.integers(2, 9)
    starts = start + TRILL_SECONDS * np.arange(1, count + 1)
    pitches = pitch + np.cumsum(rng.choice([-2, -1, 1, 2], count))
    return np.column_stack([starts, starts + TRILL_SECONDS, pitches, np.full(count, velocity)])


def _end_of_attempt(sheet: Sheet, columns: np.ndarray, start: int, player: Player, rng: np.random.Generator) -> int:
    if not np.isfinite(player.bars):
        return len(columns)
    per_bar = len(columns) / len(sheet.bars)
    return min(start + max(round(per_bar * player.bars * rng.lognormal(0, 0.6)), 4), len(columns))


def _restart(sheet: Sheet, columns: np.ndarray, start: int, stop: int, rng: np.random.Generator) -> int:
    """Where to go on, as an index into `columns`: the same passage again, a step back, the top, or anywhere."""
    bars = sheet.columns["bar"][columns]
    kind = rng.choice(["again", "back", "top", "anywhere"], p=[0.3, 0.45, 0.05, 0.2])
    if kind == "again":
        return start
    if kind == "top":
        return 0
    bar = bars[stop] - rng.geometric(0.3) + 1 if kind == "back" else rng.integers(bars[-1])
    within_the_bar = rng.integers(4) if rng.random() < 0.15 else 0
    return min(int(np.searchsorted(bars, bar) + within_the_bar), len(columns) - 1)
