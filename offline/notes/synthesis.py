"""A plain additive piano, which needs nothing installed."""

from functools import lru_cache

import numpy as np

from ...models.performance import Performance

RATE = 16000
LONGEST = 6  # seconds
RELEASE = 0.04  # seconds in which a damped string falls by a factor of e


@lru_cache(128)
def _tone(pitch: int, ringing: float) -> np.ndarray:
    time, numbers = np.arange(LONGEST * RATE, dtype=np.float32) / RATE, np.arange(1, 9, dtype=np.float32)
    tone = np.zeros(len(time), np.float32)
    for number in numbers:
        if (hertz := 440 * 2 ** ((pitch - 69) / 12) * number) < 0.45 * RATE:
            decay = np.float32((0.6 + hertz / 450) / ringing)
            tone += (
                np.sin(np.float32(2 * np.pi * hertz) * time)
                * (0.6 * np.exp(-3 * decay * time) + 0.4 * np.exp(-decay * time / 2))
                / number**1.3
            )
    return tone * np.minimum(time / 0.004, 1) * np.minimum(LONGEST - time, 1)


def synthesise(performance: Performance, ringing: float = 1.0) -> np.ndarray:
    """Mono samples at RATE. More `ringing` makes notes fade more slowly than a piano's."""
    damper = np.exp(-np.arange(int(6 * RELEASE * RATE), dtype=np.float32) / (RELEASE * RATE))
    sound = np.zeros(int(max(performance.duration, *performance.releases) * RATE) + LONGEST * RATE, np.float32)
    for note, release in zip(performance.notes, performance.releases):
        held = max(int((release - note.time) * RATE), RATE // 30)
        tone = _tone(note.pitch, ringing)[: held + len(damper)] * np.float32((note.velocity / 127) ** 1.5)
        tone[held:] *= damper[: len(tone[held:])]
        sound[round(note.time * RATE) :][: len(tone)] += tone
    return sound[: int((max(performance.releases) + 0.5) * RATE)]
