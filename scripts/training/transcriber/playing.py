"""Training sound: excerpts of scores, played unevenly and with pedal on the training pianos."""

import base64
import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pretty_midi

from leafturn.models.transcriber.spectra import DELAY, FRAME_SECONDS, HOP, KEYS, LOWEST_KEY, RATE, Spectra
from leafturn.offline.scores.symbolic.typesetter import new_toolkit

from .pianos import LENGTH
from .rooms import in_a_room

FRAMES, LEAD_IN = 150, 40  # those learnt from, and those before them that only fill the room with sound
SAMPLES = (FRAMES + LEAD_IN) * HOP
SECONDS = SAMPLES / RATE


class Example(NamedTuple):
    spectra: np.ndarray
    targets: np.ndarray  # (frames, KEYS, 3): onset, sounding and velocity; negative where unknown


def score_notes(path: Path) -> np.ndarray:
    """Rows of start, end and pitch."""
    toolkit = new_toolkit({"breaks": "none", "expandNever": True})
    toolkit.loadData(path.read_text("utf-8"))
    midi = pretty_midi.PrettyMIDI(io.BytesIO(base64.b64decode(toolkit.renderToMIDI())))
    return np.array(sorted({(note.start, note.end, note.pitch) for part in midi.instruments for note in part.notes}))


def excerpt(score: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows of start, end, pitch and velocity from 0 to 1."""
    if rng.random() < 0.12:  # keys at random, so that the whole keyboard and every interval is met
        starts = rng.choice(rng.uniform(-1, SECONDS, 14), rng.integers(4, 30))
        notes = np.stack([starts, starts + rng.uniform(0.05, 1.2, len(starts)), rng.integers(21, 109, len(starts))], 1)
    else:
        notes = score + np.array([0, 0, rng.integers(-7, 8)])
        notes[:, :2] = (notes[:, :2] - rng.choice(notes[:, 0])) * rng.lognormal(0.1, 0.4) + rng.uniform(0.3, 2)
        notes = notes[(notes[:, 0] > -1.5) & (notes[:, 0] < SECONDS)]
    starts, ends, pitches = notes.T
    ends = starts + np.maximum((ends - starts) * rng.uniform(0.4, 1.15), 0.05)
    if rng.random() < 0.55:
        lifts = np.cumsum(rng.uniform(0.4, 2.5, 20)) - 2
        ends = lifts[np.minimum(np.searchsorted(lifts, ends), len(lifts) - 1)]
    starts = starts + rng.normal(0, rng.uniform(0.003, 0.018), len(starts))
    velocities = rng.uniform(0.3, 0.7) + rng.normal(0, 0.09, len(starts)) + rng.uniform(0, 0.005) * (pitches - 65)
    notes = np.stack([starts, np.maximum(ends, starts + 0.04), pitches, velocities.clip(0.08, 1)], 1)
    notes = notes[np.lexsort((starts, pitches))]
    notes = notes[np.r_[True, (np.diff(notes[:, 2]) > 0) | (np.diff(notes[:, 0]) > 0.07)][: len(notes)]]
    again = np.flatnonzero(np.diff(notes[:, 2]) == 0)
    notes[again, 1] = np.minimum(notes[again, 1], notes[again + 1, 0])
    return notes[(notes[:, 2] >= LOWEST_KEY) & (notes[:, 2] < LOWEST_KEY + KEYS)]


def play(notes: np.ndarray, piano: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Other keys are played and the result is resampled, which makes each piano into several."""
    shift = int(rng.integers(-2, 3))
    speed = 2 ** ((shift + rng.uniform(-0.27, 0.27)) / 12)
    margin = 2 * LENGTH
    sound = np.zeros(2 * margin + 2 * SAMPLES, np.float32)
    damper = np.exp(-np.arange(LENGTH, dtype=np.float32) / (RATE * rng.uniform(0.02, 0.09)))
    for start, end, pitch, velocity in notes:
        key = int(pitch) - shift - LOWEST_KEY
        note = piano[min(int(velocity * len(piano)), len(piano) - 1), min(max(key, 0), KEYS - 1)].copy()
        if not 0 <= key < KEYS:
            note = np.interp(
                np.arange(LENGTH) * 2 ** ((key - min(max(key, 0), KEYS - 1)) / 12), np.arange(LENGTH), note
            )
        held = min(int((end - start) * speed * RATE), LENGTH)
        note[held:] *= damper[: LENGTH - held]
        loudness = 10 ** (1.6 * velocity + rng.normal(0, 0.07) - 0.012 * max(pitch - 80, 0))
        sound[margin + round(start * speed * RATE) :][:LENGTH] += loudness * note
    return np.interp(margin + np.arange(SAMPLES) * speed, np.arange(len(sound)), sound)


def labelled(sound: np.ndarray, notes: np.ndarray, unsure: np.ndarray | None = None) -> Example:
    """`unsure` has rows of time and pitch round which nothing is learnt. An end or velocity of NaN is unknown."""
    heard = (np.arange(FRAMES) + LEAD_IN + 1 - DELAY) * FRAME_SECONDS  # the time that each frame answers for
    targets = np.zeros((FRAMES, KEYS, 3), np.float32)
    targets[..., 2] = -1
    for time, pitch in [] if unsure is None else unsure:
        targets[np.abs(heard - time) < 0.08, int(pitch) - LOWEST_KEY, 0] = -1
    for start, end, pitch, velocity in notes:
        key = targets[:, int(pitch) - LOWEST_KEY]
        peak = np.clip(1.25 - np.abs(heard - start) / (2 * FRAME_SECONDS), 0, 1)
        key[:, 0] = np.where(peak > 0, np.maximum(key[:, 0], peak), key[:, 0])
        key[(heard >= start) & (heard < end), 1] = 1
        key[peak > 0.5, 2] = np.nan_to_num(velocity, nan=-1)
    if unsure is not None:
        targets[..., 1] = -1
    return Example(Spectra().feed(sound)[LEAD_IN:], targets)


class Player:
    def __init__(self, scores: list[np.ndarray], pianos: dict[str, np.ndarray], talk: np.ndarray) -> None:
        self.scores, self.pianos, self.talk = scores, list(pianos.values()), talk
        shares = np.array([7 if "salamander" in name else 2.5 if "sampled" in name else 1 for name in pianos])
        self.shares = shares / shares.sum()

    def example(self, rng: np.random.Generator) -> Example:
        notes = excerpt(self.scores[rng.integers(len(self.scores))], rng)[: None if rng.random() > 0.07 else 0]
        sound = play(notes, self.pianos[rng.choice(len(self.pianos), p=self.shares)], rng)
        return labelled(in_a_room(sound, self.talk, rng), notes)

    def talking(self, rng: np.random.Generator) -> Example:
        """A voice with no piano."""
        start, speed = rng.integers(len(self.talk) - 2 * SAMPLES), rng.uniform(0.75, 1.3)
        voice = np.interp(np.arange(SAMPLES) * speed, np.arange(2 * SAMPLES), self.talk[start : start + 2 * SAMPLES])
        return labelled(in_a_room(voice, self.talk, rng, harshness=rng.uniform(0.1, 1)), np.zeros((0, 4)))
