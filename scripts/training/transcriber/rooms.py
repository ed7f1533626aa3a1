"""What happens to a piano's sound on its way into a computer: a room, other noises, and a cheap microphone."""

import random
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from scipy import fft

from leafturn.models.transcriber.spectra import RATE
from leafturn.offline.performances.sound import read_sound

WORDS = "let us try that again from the second line slowly now left hand only and count aloud one two three four "
WORDS += "would you like some tea oh no I always miss this note hello are you nearly done yes much better hmm ah well"


def speech(seed: int, count: int = 60) -> np.ndarray:
    """Talk in many voices, from espeak-ng."""
    rng, parts = random.Random(seed), []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(count):
            voice = (
                rng.choice(["en", "en-us", "de", "fr", "it"])
                + "+"
                + rng.choice(["m1", "m3", "m7", "f1", "f2", "f3", "f4", "f5"])
            )
            style = ["-v", voice, "-p", str(rng.randint(10, 99)), "-s", str(rng.randint(90, 200))]
            words = " ".join(rng.choices(WORDS.split(), k=12))
            subprocess.run(["espeak-ng", *style, "-w", f"{folder}/talk.wav", words], check=True)
            parts.append(read_sound(Path(folder, "talk.wav")))
    return np.concatenate(parts)


def colouring(rng: np.random.Generator, hertz: np.ndarray, decibels: float) -> np.ndarray:
    knots = np.geomspace(30, RATE / 2, 12)
    return 10 ** (np.interp(hertz, knots, rng.normal(0, decibels, len(knots))) / 20)


def metronome(rng: np.random.Generator, length: int) -> np.ndarray:
    """Clicks, beeps or knocks, at a steady beat."""
    time, sound = np.arange(RATE // 8) / RATE, np.zeros(length + RATE)
    tones = np.sin(2 * np.pi * np.exp(rng.uniform(5.5, 8.3, (rng.integers(1, 4), 1))) * time).sum(0)
    tick = tones + rng.choice([0, 0.5, 3]) * rng.standard_normal(len(time))
    tick *= np.exp(-time * rng.uniform(50, 400)) if rng.random() < 0.75 else time < rng.uniform(0.015, 0.05)
    for start in np.arange(rng.uniform(0, 0.5), length / RATE, rng.uniform(0.3, 1.2)):
        sound[int(start * RATE) :][: len(tick)] += tick
    return sound[:length] / np.abs(tick).max()


def in_a_room(piano: np.ndarray, talk: np.ndarray, rng: np.random.Generator, harshness: float = 1.0) -> np.ndarray:
    length = len(piano)
    sound = piano / (piano.std() + 1e-9)
    if rng.random() < (0.2 if piano.any() else 0.6):
        speed = rng.uniform(0.75, 1.4)
        start = rng.integers(len(talk) - 2 * length)
        voice = np.interp(np.arange(length) * speed, np.arange(2 * length), talk[start : start + 2 * length])
        sound = sound + voice / (voice.std() + 1e-9) * 10 ** rng.uniform(-1.1, 0)
    if rng.random() < (0.15 if piano.any() else 0.5):
        sound = sound + metronome(rng, length) * 10 ** rng.uniform(-0.3, 0.8)
    size = fft.next_fast_len(length + RATE, real=True)
    hertz, time = fft.rfftfreq(size, 1 / RATE), np.arange(RATE) / RATE
    echoes = rng.standard_normal(RATE) * np.exp(-6.9 * time / rng.uniform(0.2, 2.0)) * (time > rng.uniform(0.003, 0.03))
    echoes *= 1 + 4 * (rng.random(RATE) < 0.01) * (time < 0.06)
    echoes *= harshness * 10 ** rng.uniform(-0.9, 0.3) / np.linalg.norm(echoes)
    room = 1 + fft.rfft(echoes.astype(np.float32), size) / (1 + hertz / rng.uniform(2000, 9000))
    microphone = colouring(rng, hertz, 4.5 * harshness)
    if rng.random() < 0.5:  # a laptop or a phone has no bass, and a poor codec no treble
        microphone /= 1 + (rng.uniform(80, 350) / (hertz + 1)) ** rng.uniform(2, 4)
    if rng.random() < 0.25:
        microphone /= 1 + (hertz / rng.uniform(2500, 7000)) ** 8
    sound = fft.irfft(fft.rfft(sound.astype(np.float32), size) * room * microphone, size)[:length]
    hiss = rng.standard_normal(len(hertz)) + 1j * rng.standard_normal(len(hertz))
    hiss = fft.irfft(hiss * colouring(rng, hertz, 5) / (hertz + 40) ** rng.uniform(0, 1), size)[:length]
    if rng.random() < 0.15:  # mains hum, or a fan
        hiss += hiss.std() * np.sin(
            2 * np.pi * rng.choice([50, 60, 100, 120, rng.uniform(80, 900)]) * np.arange(length) / RATE
        )
    sound = sound / (sound.std() + 1e-9) + hiss / hiss.std() * harshness * 10 ** rng.uniform(-3.2, -0.7)
    if rng.random() < 0.1:
        sound = np.tanh(sound / (limit := rng.uniform(1.5, 4))) * limit
    return (sound * 10 ** rng.uniform(-2.7, -0.8)).astype(np.float32)
