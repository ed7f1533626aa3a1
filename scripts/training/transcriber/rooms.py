"""What happens to a piano's sound on its way into a computer: other noises, a room, and a cheap microphone."""

import numpy as np
from scipy import fft, ndimage, signal

from leafturn.models.transcriber.spectra import RATE

from .material import Material
from .noises import clatter, colouring, hiss, metronome, normalised, stretch_of

LONGEST_ECHO = 3 * RATE // 2
DIRECT = RATE // 400  # samples of an impulse response that count as the direct sound
CODEC_FRAME = 512
MICROPHONE_FFT = 4096


def decibels(rng: np.random.Generator, lowest: float, highest: float) -> float:
    """A random gain."""
    return 10 ** (rng.uniform(lowest, highest) / 20)


def with_company(piano: np.ndarray, material: Material, rng: np.random.Generator) -> np.ndarray:
    """Talk, a metronome, clatter and the world outside. They are likelier while nobody plays."""
    length = len(piano)
    sound = normalised(piano)
    likelihood = 1 if piano.any() else 2.5
    if rng.random() < 0.25 * likelihood:
        sound += stretch_of(material.talk, length, rng) * decibels(rng, -24, -2)
    if rng.random() < 0.08 * likelihood:
        sound += metronome(length, rng) * decibels(rng, -15, 6)
    if rng.random() < 0.15 * likelihood:
        sound += clatter(length, rng) * decibels(rng, -22, 0)
    if rng.random() < 0.2 * likelihood:
        sound += stretch_of(material.noises[rng.integers(len(material.noises))], length, rng) * decibels(rng, -32, -10)
    return sound


def varied_room(rooms: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """A measured room in another size, with more furniture or at another distance; or else an imagined one."""
    if rng.random() < 0.75:
        room = signal.resample_poly(rooms[rng.integers(len(rooms))], rng.integers(15, 26), 20)[:LONGEST_ECHO]
        room[DIRECT:] *= decibels(rng, -8, 4)
        return room * np.exp(-np.arange(len(room), dtype=np.float32) / RATE * rng.choice([0, 3, 6, 12]))
    time = np.arange(RATE) / RATE
    room = rng.standard_normal(RATE) * np.exp(-6.9 * time / rng.uniform(0.2, 1.6)) * (time > rng.uniform(0.002, 0.02))
    room *= 1 + 4 * (rng.random(RATE) < 0.01) * (time < 0.06)  # early reflections
    room *= decibels(rng, -20, 8) / np.linalg.norm(room)
    room[0] = 1
    return room


def with_modes(room: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A small room or a cabinet booms at a few low frequencies, and so makes a bass note's partial seem a note."""
    for hertz in np.exp(rng.uniform(np.log(60), np.log(600), rng.integers(2, 9))):
        resonance = signal.iirpeak(hertz, rng.uniform(4, 25), RATE)
        room = room + rng.uniform(-0.9, 2.5) * signal.lfilter(*resonance, room)
    return room


def varied_microphone(hertz: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The response of a sounding board or a loudspeaker, and of a microphone."""
    response = colouring(hertz, rng.uniform(1, 5), rng) * colouring(hertz, rng.uniform(0, 4), rng, knots=60)
    if rng.random() < 0.65:  # a laptop or a phone has no bass
        response /= np.sqrt(1 + (rng.uniform(70, 380) / (hertz + 1)) ** rng.uniform(3, 8))
    if rng.random() < 0.25:  # and a poor codec has no treble
        response /= 1 + (hertz / rng.uniform(2500, 7000)) ** 8
    return response


def with_gain_control(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A compressor, which turns down at once and recovers slowly."""
    step = RATE // 100
    peaks = np.log(np.maximum.reduceat(np.abs(sound), np.arange(0, len(sound), step)) + 0.2 * sound.std() + 1e-9)
    recovery = np.arange(len(peaks)) * rng.uniform(0.003, 0.04)
    level = np.maximum.accumulate(peaks + recovery) - recovery
    gain = np.exp(-rng.uniform(0.3, 0.9) * level)
    return normalised(sound * np.interp(np.arange(len(sound)) / step, np.arange(len(gain)), gain))


def with_codec(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Coarsely quantised spectra, and at times the noise suppression of a webcam, which eats held notes."""
    half = CODEC_FRAME // 2
    window = np.sin(np.pi * (np.arange(CODEC_FRAME, dtype=np.float32) + 0.5) / CODEC_FRAME)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(sound, (half, CODEC_FRAME)), CODEC_FRAME)[::half]
    spectra = fft.rfft(frames * window)
    sizes = np.abs(spectra)
    if rng.random() < 0.5:
        memory = rng.uniform(0.005, 0.04)
        steady = signal.lfilter([memory], [1, memory - 1], sizes, axis=0)
        spectra *= np.maximum(1 - rng.uniform(0.2, 0.9) * steady / (sizes + 1e-9), rng.uniform(0.15, 0.5))
    steps = ndimage.uniform_filter1d(np.abs(spectra), 15) * rng.uniform(0.1, 0.9) + 1e-9
    frames = fft.irfft(np.round(spectra / steps) * steps) * window
    return (frames[1:, :half] + frames[:-1, half:]).ravel()[: len(sound)]


def minimum_phase(magnitudes: np.ndarray) -> np.ndarray:
    """The causal filter with this response, by the folded cepstrum."""
    cepstrum = fft.irfft(np.log(magnitudes + 1e-3))
    half = len(cepstrum) // 2
    cepstrum[1:half] *= 2
    cepstrum[half + 1 :] = 0
    return fft.irfft(np.exp(fft.rfft(cepstrum)))[:half]


def filtered(sound: np.ndarray, room: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Through a room and a random microphone."""
    microphone = minimum_phase(varied_microphone(fft.rfftfreq(MICROPHONE_FFT, 1 / RATE), rng))
    response = signal.fftconvolve(room, microphone).astype(np.float32)
    return normalised(signal.fftconvolve(sound, response)[: len(sound)])


def through_a_loudspeaker(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A small one has little bass, and its cone does not move evenly, which adds overtones and difference tones."""
    sound = normalised(sound)
    cone = signal.lfilter(*signal.butter(1, rng.uniform(150, 1500), fs=RATE), sound)
    sound = sound + cone * cone * (decibels(rng, -45, -22) - decibels(rng, -55, -34) * cone)
    return normalised(signal.lfilter(*signal.butter(2, rng.uniform(50, 220), "highpass", fs=RATE), sound))


def in_a_room(piano: np.ndarray, material: Material, rng: np.random.Generator) -> np.ndarray:
    """Anything from a studio to a noisy hall heard by a webcam."""
    room = varied_room(material.rooms, rng) if rng.random() < 0.92 else np.ones(1)
    if len(room) > 1 and rng.random() < 0.4:
        room = with_modes(room, rng)
    sound = filtered(with_company(piano, material, rng), room, rng)
    sound += hiss(len(sound), rng) * decibels(rng, *((-50, -14) if rng.random() < 0.85 else (-90, -50)))
    if rng.random() < 0.25:
        sound = with_gain_control(sound, rng)
    if rng.random() < 0.12:
        limit = rng.uniform(2, 5)
        sound = np.tanh(sound / limit) * limit
    if rng.random() < 0.3:
        sound = with_codec(sound, rng)
    return (sound * decibels(rng, -50, -16)).astype(np.float32)
