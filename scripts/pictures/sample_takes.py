"""Some weeks of practice at the demo's piece, for pictures of a review."""

import random
import time
from pathlib import Path

from leafturn.offline.exports.midi import write_notes
from leafturn.ui.demo import Demo
from leafturn.ui.library.store import Store

# Each pass is a stretch of the demo in seconds, a delay, and a slowing.
PASSES = ((0, 18.2, 0, 1), (15.9, 18.4, 4, 1), (15.9, 22, 3.5, 1.3), (22, 44, 10.1, 1))
LEARNT = (10.0, 1)  # the time of a note that is wrong in every take, and by how much
HARD = (15.9, 19.0)  # where most slips are
HARDNESS = 6  # times as many
SLIPS = 0.012  # of the notes elsewhere, in the latest week
WEEKS = 6
WEEK_SECONDS = 7 * 24 * 3600


def write_practice(store: Store, key: str, demo: Demo) -> Path:
    """Returns the latest take."""
    rng = random.Random(4)
    for weeks_ago in range(WEEKS - 1, 0, -1):
        for hour in range(rng.randint(2, 5)):
            _write(store.new_take(key, time.time() - weeks_ago * WEEK_SECONDS - 3600 * hour), demo, weeks_ago, rng)
    return _write(store.new_take(key, time.time() + 60), demo, 0, rng)


def _write(path: Path, demo: Demo, weeks_ago: int, rng: random.Random) -> Path:
    learnt = min(demo.performance.notes, key=lambda note: (round(abs(note.time - LEARNT[0]), 2), -note.pitch))
    notes = []
    for start, end, delay, slowing in PASSES:
        for note in demo.performance.notes:
            if start <= note.time < end:
                struck = (note.time * slowing + delay) * (1 + weeks_ago / 12)
                slips = rng.random() < SLIPS * (1 + weeks_ago / 2) * (HARDNESS if HARD[0] < note.time < HARD[1] else 1)
                error = LEARNT[1] if note is learnt else rng.choice((-2, -1, 1, 2)) * slips
                notes.append((struck, struck + 0.2, note.pitch + error, note.velocity))
    write_notes(path, notes)
    return path
