"""A plain additive piano, which needs nothing installed."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ...models.notation import OCTAVE
from ...models.performance import PITCHES, Note, Performance

RATE = 16000  # samples a second
A4 = 69
A4_HERTZ = 440

PARTIALS = 8
HIGHEST_PARTIAL = 0.45 * RATE  # hertz, just under the Nyquist frequency
ROLL_OFF = 1.3  # the power of its number by which a partial is weaker
LOUDEST = 127  # velocity
LOUDNESS_POWER = 1.5  # of the velocity

# A partial fades in two stages, and the higher it is, the faster.
LOWEST_DECAY = 0.6  # a second
HERTZ_PER_DECAY = 450
PROMPT_SHARE = 0.6
PROMPT_SPEED = 3  # times that decay
AFTERSOUND_SHARE = 0.4
AFTERSOUND_SPEED = 0.5

# In seconds.
ATTACK = 0.004
LONGEST = 6  # a tone, of which the last second fades out
RELEASE = 0.04  # in which a damped string falls by a factor of e
DAMPING = 6 * RELEASE  # after which it is silent
TAIL = 0.5  # after the last release
SHORTEST_HOLD = RATE // 30  # samples
DAMPER = np.exp(-np.arange(int(DAMPING * RATE), dtype=np.float32) / (RELEASE * RATE))


def frequency_of(pitch: int | np.ndarray) -> float | np.ndarray:
    """In hertz."""
    return A4_HERTZ * 2 ** ((pitch - A4) / OCTAVE)


@lru_cache(PITCHES)
def _tone(pitch: int, ringing: float) -> np.ndarray:
    time = np.arange(LONGEST * RATE, dtype=np.float32) / RATE
    tone = np.zeros(len(time), np.float32)
    for number in np.arange(1, PARTIALS + 1, dtype=np.float32):
        hertz = frequency_of(pitch) * number
        if hertz >= HIGHEST_PARTIAL:
            break
        decay = np.float32((LOWEST_DECAY + hertz / HERTZ_PER_DECAY) / ringing)
        prompt = PROMPT_SHARE * np.exp(-PROMPT_SPEED * decay * time)
        aftersound = AFTERSOUND_SHARE * np.exp(-AFTERSOUND_SPEED * decay * time)
        tone += np.sin(np.float32(2 * np.pi * hertz) * time) * (prompt + aftersound) / number**ROLL_OFF
    return tone * np.minimum(time / ATTACK, 1) * np.minimum(LONGEST - time, 1)


def _struck(note: Note, release: float, ringing: float) -> np.ndarray:
    held = max(int((release - note.time) * RATE), SHORTEST_HOLD)
    loudness = np.float32((note.velocity / LOUDEST) ** LOUDNESS_POWER)
    tone = _tone(note.pitch, ringing)[: held + len(DAMPER)] * loudness
    tone[held:] *= DAMPER[: len(tone[held:])]
    return tone


def synthesised_blocks(performance: Performance, size: int) -> Iterator[np.ndarray]:
    """What `synthesise` gives, so many samples at a time: the first come at once, however long the performance."""
    starting = defaultdict(list)
    for note, release in zip(performance.notes, performance.releases):
        block, start = divmod(round(note.time * RATE), size)
        starting[block].append((start, note, release))
    sound = np.zeros(size + LONGEST * RATE, np.float32)
    for block in range(int((max(performance.releases) + TAIL) * RATE) // size):
        for start, note, release in starting.pop(block, ()):
            tone = _struck(note, release, 1.0)
            sound[start : start + len(tone)] += tone
        yield sound[:size]
        sound = np.append(sound[size:], np.zeros(size, np.float32))


def synthesise(performance: Performance, ringing: float = 1.0) -> np.ndarray:
    """Mono samples at RATE. More `ringing` makes notes fade more slowly than a piano's."""
    last_release = max(performance.releases)
    sound = np.zeros(int(max(performance.duration, last_release) * RATE) + LONGEST * RATE, np.float32)
    for note, release in zip(performance.notes, performance.releases):
        tone = _struck(note, release, ringing)
        start = round(note.time * RATE)
        sound[start : start + len(tone)] += tone
    return sound[: int((last_release + TAIL) * RATE)]
