"""Plays notes on a piano's samples. The piano is retuned and revoiced each time, which makes one into many."""

import numpy as np
from scipy import signal

from leafturn.models.compiling import compiled
from leafturn.models.performance import PITCHES
from leafturn.models.transcriber.spectra import RATE

from .pianos import OVERSAMPLING, STORED_RMS, Piano

HIGHEST_DAMPED = 89
DYNAMIC_RANGE = 38  # decibels from the softest touch to the hardest
INAUDIBLE = 2e-3  # of a damped note's level
RESONATING = 14  # strings that ring in sympathy
RESONANCE_SECONDS = 1.5


@compiled(fastmath=True)
def _add_note(
    out: np.ndarray,
    sample: np.ndarray,
    start: int,
    end: int,
    speeds: tuple[float, float],
    gains: tuple[float, float],
    fades: tuple[float, float],
    dulling: tuple[float, float],
) -> None:
    """Two strings, each with a speed and a gain. `fades` are factors for each sample before and after `end`.

    `dulling` is the coefficient of a low-pass filter, and how much of its output takes the place of its input.
    """
    first = max(start, 0)
    last = min(len(out), start + int((len(sample) - 2) / max(speeds)))
    level = fades[0] ** (min(first, end) - start) * fades[1] ** max(first - end, 0)
    low = 0.0
    for index in range(first, last):
        value = 0.0
        for string in range(2):
            place = (index - start) * speeds[string]
            whole = np.uint32(place)
            value += gains[string] * (sample[whole] + (place - whole) * (sample[whole + np.uint32(1)] - sample[whole]))
        low += dulling[0] * (value - low)
        out[index] += level * (value + dulling[1] * (low - value))
        level *= fades[0] if index < end else fades[1]
        if level < INAUDIBLE:
            break


def play(notes: np.ndarray, piano: Piano, length: int, cents: float, rng: np.random.Generator) -> np.ndarray:
    """`length` samples from time 0 on, with the whole piano `cents` sharp."""
    keys = np.arange(PITCHES)
    worn = rng.random() < 0.45
    borrowed = keys + rng.integers(-3, 4) + rng.uniform(-1, 1, PITCHES)  # each key takes a neighbour's strings
    tuning = cents + rng.normal(0, rng.uniform(2, 8) if worn else 1, PITCHES) + rng.normal(0, 5) * (keys - 64) / 30
    unisons = rng.normal(0, rng.uniform(1, 9), PITCHES)
    second_string = rng.uniform(0.3, 0.9, PITCHES) * worn * (keys > 32)
    treble_loss = rng.uniform(0, 0.35) * np.maximum(keys - 78, 0)
    voicing = rng.normal(0, rng.uniform(0.5, 2.5), PITCHES) - treble_loss  # decibels
    dullness = rng.normal(0, 0.3) + rng.normal(0, 0.15, PITCHES)
    decay = np.exp(-rng.uniform(-0.35, 0.5) / RATE)
    dampers = np.exp(-1 / (RATE * rng.uniform(0.02, 0.12) * 2 ** ((60 - keys) / 40)))
    sound = np.zeros(length, np.float32)
    for start, end, pitch, velocity in notes.tolist():
        key = int(pitch)
        nearest = np.argmin(np.abs(piano.keys - borrowed[key]) + 9 * np.abs(piano.touches - velocity))
        speed = OVERSAMPLING * 2 ** ((key - piano.keys[nearest] + tuning[key] / 100) / 12)
        half_apart = 2 ** (unisons[key] * (second_string[key] > 0) / 2400)
        gain = 10 ** ((DYNAMIC_RANGE * (velocity - 1) + voicing[key]) / 20) / STORED_RMS / (1 + second_string[key])
        corner = min(300 + 880 * 2 ** ((key - 69) / 12), 4000)  # hertz
        dulled = min(max(dullness[key] + 1.6 * (piano.touches[nearest] - velocity), -1), 0.95)
        _add_note(
            sound,
            piano.sounds[nearest],
            round(start * RATE),
            round(end * RATE),
            (speed * half_apart, speed / half_apart),
            (gain, gain * second_string[key]),
            (decay, dampers[key] if key <= HIGHEST_DAMPED else decay),
            (1 - np.exp(-2 * np.pi * corner / RATE), float(dulled)),
        )
    if rng.random() < 0.35:
        sound += _resonance(sound, piano, cents, rng)
    return sound


def _resonance(sound: np.ndarray, piano: Piano, cents: float, rng: np.random.Generator) -> np.ndarray:
    """Undamped strings answer to the partials that they share with the sound."""
    time = np.arange(int(RESONANCE_SECONDS * RATE))
    places = (time * OVERSAMPLING * 2 ** (cents / 1200)).round().astype(int)
    strings = piano.sounds[rng.integers(len(piano.keys), size=RESONATING)]
    response = (rng.normal(size=RESONATING) @ strings[:, places]) * np.linspace(1, 0, len(time))
    ringing = signal.oaconvolve(sound, response.astype(np.float32))[: len(sound)]
    return ringing * (sound.std() / (ringing.std() + 1e-9) * 10 ** rng.uniform(-1.4, -0.6))
