"""Sounds of a home that are no notes. Each has a level of about 1 while it is heard."""

import numpy as np
from scipy import fft, signal

from leafturn.models.transcriber.spectra import RATE


def normalised(sound: np.ndarray) -> np.ndarray:
    return (sound / (sound.std() + 1e-9)).astype(np.float32)


def stretch_of(recording: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """From anywhere in it, at another speed, and round again if it is too short."""
    places = rng.integers(len(recording)) + np.arange(length) * rng.uniform(0.75, 1.35)
    whole = places.astype(int)
    before = recording.take(whole, mode="wrap")
    return normalised(before + (places - whole) * (recording.take(whole + 1, mode="wrap") - before))


def colouring(hertz: np.ndarray, decibels: float, rng: np.random.Generator, knots: int = 12) -> np.ndarray:
    """A random frequency response."""
    gains = 10 ** (rng.normal(0, decibels, knots) / 20)
    return np.interp(hertz, np.geomspace(30, RATE / 2, knots), gains).astype(np.float32)


def hiss(length: int, rng: np.random.Generator) -> np.ndarray:
    """Coloured noise, at times with the hum of the mains or a fan."""
    size = fft.next_fast_len(length, real=True)
    hertz = fft.rfftfreq(size, 1 / RATE).astype(np.float32)
    white = rng.standard_normal(2 * len(hertz), np.float32).view(np.complex64)
    sound = normalised(fft.irfft(white * colouring(hertz, 5, rng) / (hertz + 40) ** rng.uniform(0, 1), size)[:length])
    if rng.random() < 0.15:
        hum = rng.choice([50, 60, 100, 120, rng.uniform(80, 900)])
        sound += np.sin(2 * np.pi * hum / RATE * np.arange(length))
    return sound


def add_at(sound: np.ndarray, event: np.ndarray, time: float) -> None:
    rest = sound[int(time * RATE) :][: len(event)]
    rest += event[: len(rest)]


def metronome(length: int, rng: np.random.Generator) -> np.ndarray:
    """Clicks, beeps or knocks, at a steady beat."""
    time = np.arange(RATE // 8) / RATE
    tones = np.sin(2 * np.pi * np.exp(rng.uniform(5.5, 8.3, (rng.integers(1, 4), 1))) * time).sum(0)
    tick = tones + rng.choice([0, 0.5, 3]) * rng.standard_normal(len(time))
    tick *= np.exp(-time * rng.uniform(50, 400)) if rng.random() < 0.75 else time < rng.uniform(0.015, 0.05)
    sound = np.zeros(length, np.float32)
    for start in np.arange(rng.uniform(0, 0.5), length / RATE, rng.uniform(0.3, 1.2)):
        add_at(sound, 3 * tick / np.abs(tick).max(), start)
    return sound


def clatter(length: int, rng: np.random.Generator) -> np.ndarray:
    """Struck crockery, cutlery and wood: a click, and a few modes that are not harmonic."""
    time = np.arange(RATE // 2, dtype=np.float32) / RATE
    sound = np.zeros(length, np.float32)
    for start in rng.uniform(0, length / RATE, 1 + int(length / RATE * rng.uniform(0.2, 1.2))):
        shape = (rng.integers(3, 10), 1)
        lowest = np.exp(rng.uniform(np.log(150), np.log(2500)))
        hertz = np.exp(rng.uniform(np.log(lowest), np.log(7500), shape)).astype(np.float32)
        decay = (np.exp(rng.uniform(np.log(12), np.log(120))) * rng.lognormal(0, 0.4, shape)).astype(np.float32)
        ring = rng.lognormal(0, 0.7, shape[0]) @ (np.sin(2 * np.pi * hertz * time) * np.exp(-decay * time))
        hit = ring + rng.uniform(0.5, 4) * rng.standard_normal(len(time)) * np.exp(-time * rng.uniform(60, 600))
        hit *= 3 * rng.lognormal(0, 0.5) / np.abs(hit).max() * np.linspace(1, 0, len(time))
        for bounce in range(rng.integers(1, 4)):
            add_at(sound, hit * 0.6**bounce, start + bounce * rng.uniform(0.03, 0.15))
    return sound


def thumps(times: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """The dull knock of keys, dampers and the pedal."""
    time = np.arange(RATE // 10) / RATE
    low_pass = signal.butter(2, np.exp(rng.uniform(np.log(120), np.log(1500))), fs=RATE)
    knocks = signal.lfilter(*low_pass, rng.standard_normal((4, len(time))) * np.exp(-time * rng.uniform(40, 150)))
    knocks *= 3 / np.abs(knocks).max()
    sound = np.zeros(length, np.float32)
    for start in times[times > 0]:
        add_at(sound, knocks[rng.integers(len(knocks))] * rng.lognormal(-0.3, 0.5), start)
    return sound
