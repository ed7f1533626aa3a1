"""What is played: excerpts of scores and improvised textures, unevenly and with pedal.

Notes are rows of start and end in seconds, pitch, and velocity from 0 to 1. An end is where the damper falls.
"""

import numpy as np

from leafturn.models.performance import LOWEST_KEY
from leafturn.models.transcriber.spectra import KEYS

START, END, PITCH, VELOCITY = range(4)
BEFORE = 3.0  # seconds: earlier notes are played too, so that their tails are heard
FASTEST_REPEAT = 0.075  # seconds between two strikes of a key
MOST_A_SECOND = 24  # notes
CHORDS = ((0, 4, 7), (0, 3, 7), (0, 4, 7, 10), (0, 3, 7, 10), (0, 2, 7), (0, 3, 6, 9), (0, 4, 7, 11), (0, 2, 4, 7))
SCALE = (0, 2, 4, 5, 7, 9, 11)


def random_keys(seconds: float, rng: np.random.Generator) -> np.ndarray:
    """So that the whole keyboard and every interval is met."""
    moments = rng.uniform(-BEFORE, seconds, int((seconds + BEFORE) * rng.uniform(1, 5)))
    starts = rng.choice(moments, int(len(moments) * rng.uniform(0.5, 2.2)))
    pitches = LOWEST_KEY + rng.integers(KEYS, size=len(starts))
    return np.stack([starts, starts + rng.uniform(0.05, 1.2, len(starts)), pitches], 1)


def improvised(seconds: float, rng: np.random.Generator) -> np.ndarray:
    """A tune over broken or repeated chords, as in songs, whose octaves and fifths hide in each other's partials."""
    step = np.exp(rng.uniform(np.log(0.11), np.log(0.45)))
    steps_in_bar = rng.choice([4, 6, 8, 12])
    tonic = rng.integers(12)
    scale = [pitch for pitch in range(55, 100) if (pitch - tonic) % 12 in SCALE]
    degree = rng.integers(4, len(scale) - 4)
    in_blocks = rng.random() < 0.35
    busyness = rng.uniform(0.3, 1)
    thickness = rng.choice([0, 0.3, 0.9])
    notes = []
    for bar in np.arange(-BEFORE, seconds, step * steps_in_bar):
        root = 33 + (tonic + rng.choice(SCALE)) % 12 + 12 * rng.integers(2)
        chord = CHORDS[rng.integers(len(CHORDS))]
        tones = [pitch for pitch in range(root + 7, root + 29) if (pitch - root) % 12 in chord]
        block = rng.choice(tones, 3, replace=False).tolist()
        for beat in range(steps_in_bar):
            if beat == 0:
                pitches = [root, root - 12] if rng.random() < thickness else [root]
            elif in_blocks:
                pitches = block * int(beat % 2 == 0 or step > 0.2)
            else:
                pitches = [tones[(beat - 1 + rng.integers(2)) % len(tones)]]
            if rng.random() < busyness:
                degree = np.clip(degree + rng.choice([-3, -2, -1, -1, 0, 0, 1, 1, 2, 3]), 0, len(scale) - 1)
                below = [interval for interval in (12, rng.choice([3, 4, 5, 7, 8, 9])) if rng.random() < thickness]
                pitches = [*pitches, *(scale[degree] - interval for interval in (0, *below))]
            start = bar + beat * step
            notes += [(start, start + step * rng.integers(1, 3), pitch) for pitch in pitches]
    return np.array(notes, float)


def excerpt(score: np.ndarray, seconds: float, rng: np.random.Generator) -> np.ndarray:
    """Transposed and at another tempo; at times slowly and with one hand, as in practice."""
    notes = score + np.array([0, 0, rng.integers(-6, 8)])
    slowness = rng.lognormal(0, 0.35)
    if rng.random() < 0.2:
        slowness *= rng.uniform(1.3, 3)
    if rng.random() < 0.15:
        notes = notes[(notes[:, PITCH] >= np.median(notes[:, PITCH])) == (rng.random() < 0.5)]
    notes[:, :PITCH] -= rng.choice(notes[: max(len(notes) - int(6 * seconds), 1), START])
    crowding = np.count_nonzero((notes[:, START] >= 0) & (notes[:, START] < seconds)) / (seconds * MOST_A_SECOND)
    notes[:, :PITCH] = notes[:, :PITCH] * max(slowness, crowding) + rng.uniform(0.3, 2)
    earliest = -BEFORE if rng.random() < 0.85 else rng.uniform(0, 2)  # the first notes after a silence
    return notes[(notes[:, START] > earliest) & (notes[:, START] < seconds)]


def pedalled(ends: np.ndarray, starts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The pedal is changed just after a strike, and holds every note until then."""
    gaps = rng.uniform(0.4, 1.6, len(starts)) * np.exp(rng.uniform(np.log(0.5), np.log(3)))
    strikes = np.append(np.sort(starts), np.inf)
    lifts = strikes[np.searchsorted(strikes, strikes[0] + np.cumsum(gaps))] + rng.uniform(0, 0.08)
    lifts = np.append(lifts, np.inf)
    return np.minimum(lifts[np.searchsorted(lifts, ends)], ends + 10)


def performed(written: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows of start, end and pitch gain a player's touch, timing and pedal."""
    starts, ends, pitches = written.T
    count = len(written)
    ends = starts + np.maximum((ends - starts) * rng.uniform(0.4, 1.15), 0.05)
    if count and rng.random() < 0.65:
        ends = pedalled(ends, starts, rng)
    swell = rng.uniform(0, 0.15) * np.sin(starts * rng.uniform(0.3, 2) + rng.uniform(0, 7))
    melody = rng.uniform(0, 0.005) * np.minimum(pitches - 65, 15)
    velocities = rng.uniform(0.35, 0.7) + swell + melody + rng.normal(0, rng.uniform(0.04, 0.12), count)
    starts = starts + rng.normal(0, rng.uniform(0.003, 0.02), count)
    return playable(np.stack([starts, np.maximum(ends, starts + 0.04), pitches, velocities.clip(0.08, 1)], 1))


def playable(notes: np.ndarray) -> np.ndarray:
    """Only keys that exist, each struck once at a time, and sounding no longer than until its next strike."""
    notes = notes[(notes[:, PITCH] >= LOWEST_KEY) & (notes[:, PITCH] < LOWEST_KEY + KEYS)]
    notes = notes[np.lexsort((notes[:, START], notes[:, PITCH]))]
    other_key = np.diff(notes[:, PITCH], prepend=0) > 0
    notes = notes[other_key | (np.diff(notes[:, START], prepend=0) > FASTEST_REPEAT)]
    again = np.flatnonzero(np.diff(notes[:, PITCH]) == 0)
    notes[again, END] = np.minimum(notes[again, END], notes[again + 1, START])
    return notes


def draw_notes(scores: list[np.ndarray], seconds: float, rng: np.random.Generator) -> np.ndarray:
    kind = rng.random()
    if kind < 0.07:
        return performed(random_keys(seconds, rng), rng)
    if kind < 0.32:
        return performed(improvised(seconds, rng), rng)
    return performed(excerpt(scores[rng.integers(len(scores))], seconds, rng), rng)
