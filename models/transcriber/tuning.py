"""Finds how far a piano is from A = 440 Hz, from the partials of the notes that were heard.

Sound alone gives the tuning only up to whole semitones, so the answer is a mean on a circle of 100 cents.
"""

import cmath
import math

import numpy as np

from .spectra import LONG, RATE, WINDOWS, fft_size, vertex

SEMITONE = 100  # cents
FLATTEST = -65  # the tuning is taken to lie from here to a semitone higher, since neglected pianos go flat
HYSTERESIS = 20  # cents by which a settled tuning may leave that range before the keys are named anew
STEP = 4  # cents: smaller changes are not worth new filters
SEARCH = 70  # cents on either side of a partial
PARTIALS = (1, 2, 3)  # higher ones are sharp, since strings are stiff
LOWEST_HERTZ = 200  # below it the bins are too wide
HIGHEST_HERTZ = 1500  # above it tuners stretch the octaves
MEMORY = 150  # sure notes, over which the past is forgotten
ENOUGH = 1.2  # sure notes that agree, before anything is retuned
SETTLED = 10.0
BIN_HERTZ = RATE / fft_size(WINDOWS[LONG])


class Tuner:
    def __init__(self) -> None:
        self.cents = 0
        self._resultant = 0j

    @property
    def settled(self) -> bool:
        return abs(self._resultant) >= SETTLED

    def add(self, power: np.ndarray, pitch: int, certainty: float) -> None:
        """Learn from a note and the long window's spectrum just after it. Doubtful notes count for little."""
        hertz = _strongest_partial(power, 440 * 2 ** ((pitch - 69 + self.cents / SEMITONE) / 12))
        if hertz is not None:
            weight = certainty**2
            self._resultant *= 1 - weight / MEMORY
            self._resultant += cmath.rect(weight, math.tau * 12 * math.log2(hertz / 440))

    def retune(self) -> None:
        """Bring `cents` up to date."""
        if abs(self._resultant) < ENOUGH:
            return
        found = cmath.phase(self._resultant) / math.tau * SEMITONE
        nearest = self.cents + math.remainder(found - self.cents, SEMITONE)
        margin = HYSTERESIS * min(abs(self._resultant) / SETTLED, 1)
        if not FLATTEST - margin <= nearest < FLATTEST + SEMITONE + margin:
            nearest = FLATTEST + (nearest - FLATTEST) % SEMITONE
        if abs(nearest - self.cents) > STEP:
            self.cents = round(nearest)


def _strongest_partial(power: np.ndarray, fundamental: float) -> float | None:
    """The fundamental that the highest peak near one of this one's partials implies, if there is such a peak."""
    reach = 2 ** (SEARCH / 1200)
    peaks = []
    for number in PARTIALS:
        if LOWEST_HERTZ <= number * fundamental <= HIGHEST_HERTZ:
            centre = number * fundamental / BIN_HERTZ
            first = round(centre / reach)
            highest = first + int(power[first : round(centre * reach) + 1].argmax())
            if power[highest - 1] < power[highest] > power[highest + 1]:
                peaks.append((power[highest], highest, number))
    if not peaks:
        return None
    _, highest, number = max(peaks)
    return (highest + vertex(*np.log(power[highest - 1 : highest + 2].astype(float) + 1e-30))) * BIN_HERTZ / number
