"""Pianos to train on, as single notes: recorded, from sound fonts, and modelled."""

import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import mido
import numpy as np
from scipy import fft, signal

from leafturn.models.performance import LOWEST_KEY
from leafturn.models.transcriber.spectra import KEYS, RATE
from leafturn.offline.performances.sound import read_sound

from ...common.inputs import files_in
from ...common.keeping import keep_arrays, mapped_arrays

SECONDS = 4
LENGTH = SECONDS * RATE
OVERSAMPLING = 2  # so that a straight line between two samples is good enough for retuning
STORED_RMS = 1000  # of a note's beginning, in 16-bit steps
SOUND_FONTS = {  # Debian: fluid-soundfont-gm musescore-general-soundfont csound-soundfont; with their programs
    "/usr/share/sounds/sf2/FluidR3_GM.sf2": (0, 1, 3),
    "/usr/share/sounds/sf3/MuseScore_General_Full.sf3": (0,),
    "/usr/share/sounds/sf2/sf_GMbank.sf2": (0,),
}
SOUND_FONT_VELOCITIES = (45, 100)
TOUCHES = {"pp": 0.2, "mf": 0.55, "ff": 0.85}
SALAMANDER_LAYERS = 16
NAMED_NOTE = re.compile(r"([A-G])([#s]?)(\d)(?:v(\d+))?")
NATURALS = {"C": 12, "D": 14, "E": 16, "F": 17, "G": 19, "A": 21, "B": 23}  # in octave 0
ALL_SOUND_OFF = 120
REVOICINGS = 5  # of each recorded piano
MODELLED = 12
EVERY_OTHER_KEY = range(LOWEST_KEY, LOWEST_KEY + KEYS, 2)

Sample = tuple[int, float, np.ndarray]  # a key, a touch from 0 to 1, and its sound


class Piano(NamedTuple):
    keys: np.ndarray
    touches: np.ndarray
    sounds: np.ndarray  # (samples, OVERSAMPLING * LENGTH), each from its attack on and at one loudness


def render_midi(midi: Path, sound_font: str) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        wave = Path(folder, "out.wav")
        command = ["fluidsynth", "-qni", "-R0", "-C0", "-O", "float", "-F", wave, "-r", "32000", sound_font, midi]
        subprocess.run(command, check=True, capture_output=True)
        return read_sound(wave)


def struck_alone(
    sound_font: str, program: int, struck: list[tuple[int, int]], channel: int = 0
) -> Iterator[np.ndarray]:
    """The sound of each key and velocity."""
    track = mido.MidiTrack([mido.Message("program_change", channel=channel, program=program)])
    for key, velocity in struck:  # a second is 960 ticks
        track.append(mido.Message("note_on", channel=channel, note=key, velocity=velocity, time=480))
        track.append(mido.Message("control_change", channel=channel, control=ALL_SOUND_OFF, time=960 * SECONDS))
        track.append(mido.Message("note_off", channel=channel, note=key))
    with tempfile.TemporaryDirectory() as folder:
        mido.MidiFile(tracks=[track]).save(Path(folder, "keys.mid"))
        sound = render_midi(Path(folder, "keys.mid"), sound_font)
    for index in range(len(struck)):
        start = int((index * (SECONDS + 0.5) + 0.48) * RATE)
        yield sound[start : start + LENGTH]


def from_sound_font(sound_font: str, program: int) -> Iterator[Sample]:
    struck = [(key, velocity) for velocity in SOUND_FONT_VELOCITIES for key in EVERY_OTHER_KEY]
    for (key, velocity), sound in zip(struck, struck_alone(sound_font, program, struck)):
        yield key, velocity / 127, sound


def from_named_notes(folder: Path) -> Iterator[Sample]:
    """Files named like Ds3.ogg or, with one of Salamander's layers, D#3v10.ogg."""
    for path in files_in(folder, "*.ogg"):
        if name := NAMED_NOTE.fullmatch(path.stem):
            letter, sharp, octave, layer = name.groups()
            touch = int(layer) / SALAMANDER_LAYERS if layer else TOUCHES["mf"]
            yield NATURALS[letter] + len(sharp) + 12 * int(octave), touch, read_sound(path)


def from_single_notes(folder: Path) -> Iterator[Sample]:
    """Files named like 60_mf.ogg."""
    for path in files_in(folder, "*.ogg"):
        key, touch = path.stem.split("_")
        yield int(key), TOUCHES[touch], read_sound(path)


def modelled(rng: np.random.Generator) -> Iterator[Sample]:
    """Stiff, slightly mistuned strings and a knock: small and worn pianos, of which there are few free samples."""
    time = np.arange(LENGTH, dtype=np.float32) / RATE
    stiffness = rng.uniform(0.6, 3)
    mistuning = rng.uniform(0.5, 6)  # cents
    strike_point = rng.uniform(7, 9.5)  # the partial that the hammer's place silences
    dullness = rng.uniform(700, 2600)  # hertz
    ring = rng.uniform(0.7, 2)
    lowest_radiated = rng.uniform(70, 220)  # hertz
    for key in EVERY_OTHER_KEY:
        cents = ((key - 62) / 45) ** 3 * 22 + rng.normal(0, mistuning)
        numbers = np.arange(1, 41)
        inharmonicity = stiffness * (1e-4 + 3e-4 * 2 ** ((key - 62) / 8))
        hertz = 440 * 2 ** ((key - 69 + cents / 100) / 12) * numbers * np.sqrt(1 + inharmonicity * (numbers**2 - 1))
        audible = hertz < 0.475 * RATE
        numbers = numbers[audible]
        hertz = hertz[audible, None].astype(np.float32)
        decay = ((0.5 + hertz / 500) / ring * rng.lognormal(0, 0.35, hertz.shape)).astype(np.float32)
        beats = (hertz * rng.normal(0, mistuning / 2500)).astype(np.float32)
        envelope = 0.75 * np.exp(-2 * decay * time) + 0.25 * np.exp(-decay * time / 3)
        partials = np.sin(2 * np.pi * hertz * time) * envelope * (0.7 + 0.3 * np.cos(2 * np.pi * beats * time))
        strengths = np.abs(np.sin(np.pi * numbers / strike_point)) / numbers * rng.lognormal(0, 0.6, len(numbers))
        strengths /= 1 + (lowest_radiated / hertz[:, 0]) ** 2.5
        knock = np.convolve(rng.standard_normal(LENGTH), np.hanning(rng.integers(8, 40)), "same")
        knock *= np.exp(-time * rng.uniform(25, 70)) / knock.std() * rng.uniform(0.1, 0.5) * 2 ** ((key - 70) / 22)
        for touch, brightness in ((0.3, 0.6), (0.7, 1.5)):
            tone = (strengths / (1 + (hertz[:, 0] / (dullness * brightness)) ** 2)).astype(np.float32) @ partials
            yield key, touch, (tone / tone[: RATE // 5].std() + knock) * np.minimum(time / 0.004, 1)


def revoiced(piano: Piano, rng: np.random.Generator) -> Iterator[Sample]:
    """With other strengths and decays for each partial, which change slowly along the keyboard and a little by key."""
    numbers = np.arange(1, 41)
    registers = rng.normal(0, 3.5, (len(numbers), 6))  # decibels
    size = fft.next_fast_len(LENGTH + RATE // 4, real=True)
    hertz = fft.rfftfreq(size, 1 / RATE)
    lateness = 1 - np.exp(-np.arange(LENGTH) / RATE / rng.uniform(0.2, 0.8))
    for key, touch, sound in zip(*piano):
        place = (key - LOWEST_KEY) / KEYS * (registers.shape[1] - 1)
        early = [np.interp(place, range(len(gains)), gains) for gains in registers] + rng.normal(0, 2, len(numbers))
        late = early + rng.normal(0, 3.5, len(numbers))
        spectrum = fft.rfft(sound[::OVERSAMPLING].astype(np.float32), size)
        partial = hertz / (440 * 2 ** ((key - 69) / 12))
        first, last = (
            fft.irfft(spectrum * 10 ** (np.interp(partial, numbers, gains) / 20), size) for gains in (early, late)
        )
        yield key, touch, first[:LENGTH] * (1 - lateness) + last[:LENGTH] * lateness


def stored(sound: np.ndarray) -> np.ndarray:
    head = np.abs(sound[: RATE // 4])
    attack = max(int(np.argmax(head > 0.06 * head.max())) - 16, 0)
    sound = sound[attack : attack + LENGTH]
    sound = sound * np.minimum(np.linspace(4, 0, len(sound)), 1)
    sound = np.pad(sound, (0, LENGTH - len(sound))) * STORED_RMS / (sound[: RATE // 5].std() + 1e-9)
    return signal.resample_poly(sound, OVERSAMPLING, 1).round().clip(-32767, 32767).astype(np.int16)


def keep_piano(folder: Path, samples: Iterable[Sample]) -> Piano:
    """The samples are made only if `folder` lacks them."""

    def columns() -> Iterable[np.ndarray]:
        return map(np.array, zip(*((key, touch, stored(sound)) for key, touch, sound in samples)))

    return Piano(*keep_arrays(folder, Piano._fields, columns))


def load_piano(folder: Path) -> Piano:
    return Piano(*mapped_arrays(folder, Piano._fields))


def make_pianos(folder: Path, single_notes: Path, salamander: Path, seed: int) -> None:
    """Each piano's name begins with its kind."""
    keep_piano(folder / "recorded-salamander", from_named_notes(salamander))
    for source in sorted(single_notes.iterdir()):
        keep_piano(folder / f"recorded-{source.name}", from_single_notes(source))
    for sound_font, programs in SOUND_FONTS.items():
        for program in programs:
            keep_piano(folder / f"font-{Path(sound_font).stem}-{program}", from_sound_font(sound_font, program))
    for number in range(MODELLED):
        keep_piano(folder / f"modelled-{number}", modelled(np.random.default_rng([seed, number])))


def make_more_pianos(folder: Path, recorded: dict[str, Piano], versilian: Path, seed: int) -> None:
    """Versilian's piano, and revoicings of that and the `recorded` ones."""
    originals = recorded | {"versilian": keep_piano(folder / "recorded-versilian", from_named_notes(versilian))}
    for index, (name, piano) in enumerate(originals.items()):
        for number in range(REVOICINGS):
            rng = np.random.default_rng([seed, index, number])
            keep_piano(folder / f"revoiced-{name}-{number}", revoiced(piano, rng))
