"""Playing that is hard to hear: keys struck again under the pedal, deep or doubled figures, a soft accompaniment."""

import numpy as np

from .playing import BEFORE, CHORDS, END, PITCH, SCALE, START, VELOCITY, excerpt, improvised, performed

TOGETHER = 0.05  # seconds within which strikes are one chord
MOST_LEFT_OUT = 0.08  # share of the notes, so that a figure's next note is never taken for granted
FIGURES = (  # for each step, the tones of a chord that are struck, counted from its root; -1 is the root's octave
    ((0,), (2,), (1,), (2,)),  # Alberti
    ((0,), (-1,)),  # broken octaves
    ((0,), (2,), (-1,), (2,)),
    ((0,), (2,), (-1,), (2,), (4,), (2,), (-1,), (2,)),
    ((0,), (2,), (-1,), (4,), (5,), (4,)),
    ((0, -1), (4, 5, 6), (4, 5, 6)),  # a waltz
    ((0,), (3, 4, 5), (2,), (3, 4, 5)),  # stride
    ((0, 1, 2),),
    ((0, 2, -1, 4),),
    ((0, -1),),
    ((0,),),
    ((1, 2), (0,)),
)


def accompaniment(tonic: int, step: float, seconds: float, lowest: int, rng: np.random.Generator) -> list[tuple]:
    """One figure over changing chords, whose roots lie in the octave from `lowest`."""
    figure = FIGURES[rng.integers(len(FIGURES))]
    steps_in_bar = len(figure) * int(np.ceil(rng.choice([4, 8, 16]) / len(figure)))
    notes = []
    for bar in np.arange(-BEFORE, seconds, step * steps_in_bar):
        degree = rng.integers(len(SCALE))
        root = lowest + (tonic + SCALE[degree] - lowest) % 12
        chord = [(SCALE[(degree + third) % len(SCALE)] - SCALE[degree]) % 12 for third in (0, 2, 4)]
        if rng.random() < 0.3:
            chord = CHORDS[rng.integers(len(CHORDS))]
        tones = [root + octave + interval for octave in (0, 12, 24) for interval in chord] + [root + 12]
        for beat in range(steps_in_bar):
            start = bar + beat * step
            notes += [(start, start + step, tones[tone]) for tone in figure[beat % len(figure)]]
    return notes


def line(tonic: int, step: float, seconds: float, middle: int, rng: np.random.Generator) -> list[tuple]:
    """A tune or a run round `middle`, at times doubled or filled out with a chord."""
    classes = SCALE if rng.random() < 0.85 else range(12)
    scale = [pitch for pitch in range(middle - 24, middle + 14) if (pitch - tonic) % 12 in classes]
    octave = len(classes)
    doublings = ((), (), (), (octave,), (octave,), (2,), (5,), (2, 4), (rng.integers(2, 6), octave))
    doubling = doublings[rng.integers(len(doublings))]
    running = rng.random() < 0.3
    degree = rng.integers(octave, len(scale))
    move = 1
    start = -BEFORE
    notes = []
    while start < seconds:
        if not running:
            move = rng.choice([-4, -2, -1, -1, 0, 0, 1, 1, 2, 4])
        if not octave <= degree + move < len(scale):
            move = -move
        degree = np.clip(degree + move, octave, len(scale) - 1)
        length = step * (1 if running else rng.choice([1, 1, 2, 2, 3, 4]))
        notes += [(start, start + length, scale[degree - below]) for below in (0, *doubling)]
        start += length
    return notes


def figured(seconds: float, rng: np.random.Generator) -> np.ndarray:
    """Rows of start, end and pitch for two hands, anywhere on the keyboard."""
    tonic = rng.integers(12)
    step = np.exp(rng.uniform(np.log(0.13), np.log(0.5)))
    bass = rng.integers(23, 50)
    treble = bass + rng.integers(22, 48)
    texture, pitch = (accompaniment, bass) if rng.random() < 0.8 else (line, bass + 8)
    left = texture(tonic, step, seconds, pitch, rng)
    texture, pitch = (line, treble) if rng.random() < 0.75 else (accompaniment, treble - 10)
    right = texture(tonic, step, seconds, pitch, rng)
    return np.array(left + right * (rng.random() < 0.9), float)


def with_rubato(written: np.ndarray, seconds: float, rng: np.random.Generator) -> np.ndarray:
    """The tempo sways, and each chord comes a little early or late as a whole."""
    beats = np.arange(-2 * BEFORE, 4 * seconds, 0.15)
    sway = rng.uniform(0, 0.2) * np.sin(beats * rng.uniform(0.5, 2.5) + rng.uniform(0, 7))
    times = np.cumsum(0.15 * np.exp(sway + rng.normal(0, rng.uniform(0.02, 0.15), len(beats))))
    return np.c_[np.interp(written[:, :PITCH], beats, times - np.interp(0, beats, times)), written[:, PITCH]]


def voiced(notes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Touch is more even than chance, and the tune stands out above the rest."""
    near = np.abs(notes[:, START, None] - notes[:, START]) < 6 * TOGETHER
    on_top = notes[:, PITCH] >= np.max(near * notes[:, PITCH], 1, initial=0) - 2
    usual = near @ notes[:, VELOCITY] / near.sum(1)
    touch = usual + (notes[:, VELOCITY] - usual) * rng.uniform(0.4, 1) + on_top * rng.uniform(0, 0.2)
    return np.c_[notes[:, :VELOCITY], (touch + rng.uniform(-0.12, 0.12)).clip(0.08, 1)]


def ringing_on(notes: np.ndarray) -> np.ndarray:
    """A hammer does not stop a string that still sounds, but adds to it. `notes` are in order of pitch and time."""
    notes = notes.copy()
    again = (np.diff(notes[:, PITCH]) == 0) & (notes[:-1, END] >= notes[1:, START])
    for row in np.flatnonzero(again)[::-1]:
        notes[row, END] = min(notes[row + 1, END], notes[row, END] + 1.5)
    return notes


def draw_hard_notes(scores: list[np.ndarray], seconds: float, rng: np.random.Generator) -> np.ndarray:
    kind = rng.random()
    if kind < 0.5:
        written = figured(seconds, rng)
    elif kind < 0.6:
        written = improvised(seconds, rng)
    else:
        written = excerpt(scores[rng.integers(len(scores))], seconds, rng) + np.array([0, 0, rng.integers(-7, 6)])
    written = written[rng.random(len(written)) > rng.uniform(0, MOST_LEFT_OUT)]
    notes = voiced(performed(with_rubato(written, seconds, rng), rng), rng)
    return ringing_on(notes) if rng.random() < 0.6 else notes
