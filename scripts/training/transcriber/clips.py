"""Stretches of sound whose notes are known."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from leafturn.models.transcriber.spectra import RATE

from .material import Material, load_material
from .noises import clatter, hiss, normalised, stretch_of, thumps
from .playing import END, START, VELOCITY, draw_notes, playable
from .rooms import decibels, filtered, in_a_room
from .sampler import play

NOBODY_PLAYS = 0.07  # share of the clips
LAST_ECHO = 2.0  # seconds that a recording goes on after its last note
RECORDED_RMS = 0.03
DOUBT_SECONDS = 0.08  # on either side of an unsure note
IN_TUNE = 0  # cents
NO_NOTES = np.zeros((0, 4))
NO_DOUBTS = np.zeros((0, 2))


class Clip(NamedTuple):
    sound: np.ndarray
    notes: np.ndarray  # rows of start, end, pitch and velocity from 0 to 1; an end or velocity of NaN is unknown
    unsure: np.ndarray = NO_DOUBTS  # rows of time and pitch round which nothing is known


def residual_cents(rng: np.random.Generator) -> float:
    """What is left of a piano's tuning once it is found, or at times all of it, as before it is found."""
    return rng.normal(0, 6) if rng.random() < 0.88 else rng.uniform(-50, 45)


def on_a_piano(
    notes: np.ndarray, length: int, cents: float, material: Material, rng: np.random.Generator
) -> np.ndarray:
    piano = material.pianos[rng.choice(len(material.pianos), p=material.piano_shares)]
    sound = normalised(play(notes, piano, length, cents, rng))
    if rng.random() < 0.4:
        times = np.concatenate([notes[:, START] + rng.uniform(-0.03, 0.005), np.unique(notes[:, END])])
        sound += thumps(times, length, rng) * decibels(rng, -36, -16)
    return sound


def rendered_clip(material: Material, length: int, rng: np.random.Generator) -> Clip:
    if rng.random() < NOBODY_PLAYS:
        return Clip(in_a_room(np.zeros(length), material, rng), NO_NOTES)
    notes = draw_notes(material.scores, length / RATE, rng)
    return Clip(in_a_room(on_a_piano(notes, length, residual_cents(rng), material, rng), material, rng), notes)


def at_home(piano: np.ndarray, material: Material, rng: np.random.Generator) -> np.ndarray:
    """In a measured room as it is, always with some talk, clatter and noise."""
    length = len(piano)
    talking = np.sin(np.arange(length) / RATE * rng.uniform(0.3, 0.6) + rng.uniform(0, 7)) > 0.3
    sound = normalised(piano) + stretch_of(material.talk, length, rng) * talking * decibels(rng, -18, -8)
    sound += clatter(length, rng) * decibels(rng, -24, -12)
    sound += stretch_of(material.noises[rng.integers(len(material.noises))], length, rng) * decibels(rng, -32, -20)
    sound = filtered(sound, material.rooms[rng.integers(len(material.rooms))], rng)
    return (sound + hiss(length, rng) * decibels(rng, -40, -25)) * RECORDED_RMS


def record(notes: np.ndarray, work: Path, rng: np.random.Generator) -> np.ndarray:
    """A whole performance at home, on a piano, in a room and with a voice that were all kept out of training.

    `notes` has rows of start, end (with the pedal), pitch and MIDI velocity. The samples start at time 0.
    """
    material = load_material(work, kept_out=True)
    notes = np.array(notes, float)
    notes[:, VELOCITY] /= 127
    length = int((notes[:, END].max() + LAST_ECHO) * RATE)
    return at_home(on_a_piano(playable(notes), length, IN_TUNE, material, rng), material, rng)
