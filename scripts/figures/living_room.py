"""A room by the method of images, heard through a laptop's microphone. Training used neither."""

import numpy as np
from scipy import signal

from leafturn.models.transcriber.spectra import RATE

# In metres.
SIZE = np.array([5, 4, 2.6])
PIANO = np.array([1.1, 0.8, 0.9])
LAPTOP = np.array([2.6, 2.1, 0.8])
SPEED_OF_SOUND = 343  # a second

MOST_REFLECTIONS = 45  # along each axis
REFLECTION = -0.91  # of a wall
ECHO_SAMPLES = RATE // 2

BAND = (220, 6000)  # hertz
RESONANCE = (2800, 3)  # its frequency and its Q,
RESONANCE_GAIN = 1.5
FAN = 0.05  # of the music's level
FAN_POLE = 0.9
HEADROOM = 6  # times the music's level, at which the microphone saturates


def in_a_living_room(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    sound = signal.oaconvolve(sound, _echoes())
    sound = signal.sosfilt(signal.butter(2, BAND, "bandpass", fs=RATE, output="sos"), sound)
    sound = sound + RESONANCE_GAIN * signal.lfilter(*signal.iirpeak(*RESONANCE, RATE), sound)
    fan = signal.lfilter([1], [1, -FAN_POLE], rng.standard_normal(len(sound)))
    return np.tanh((sound / sound.std() + FAN * fan / fan.std()) / HEADROOM)


def _echoes() -> np.ndarray:
    """The impulse response, from the direct sound on."""
    orders = np.stack(np.meshgrid(*[np.arange(-MOST_REFLECTIONS, MOST_REFLECTIONS + 1)] * 3), -1).reshape(-1, 3)
    images = orders * SIZE + np.where(orders % 2, SIZE - PIANO, PIANO)
    distances = np.linalg.norm(images - LAPTOP, axis=1)
    strengths = REFLECTION ** np.abs(orders).sum(1) / distances
    delays = ((distances - distances.min()) / SPEED_OF_SOUND * RATE).astype(int)
    return np.bincount(delays, strengths)[:ECHO_SAMPLES]
