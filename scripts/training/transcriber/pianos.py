"""Pianos to train on. Each is an array of (touches from soft to loud, keys, samples)."""

import re
import subprocess
import tempfile
from pathlib import Path

import mido
import numpy as np

from leafturn.models.transcriber.spectra import KEYS, LOWEST_KEY, RATE
from leafturn.offline.performances.sound import read_sound

SECONDS = 3
LENGTH = SECONDS * RATE
TOUCHES = (35, 70, 110)
SOUND_FONTS = {  # Debian: fluid-soundfont-gm musescore-general-soundfont csound-soundfont; with their programs
    "/usr/share/sounds/sf2/FluidR3_GM.sf2": (0, 1, 3),
    "/usr/share/sounds/sf3/MuseScore_General_Full.sf3": (0, 1),
    "/usr/share/sounds/sf2/sf_GMbank.sf2": (0,),
}
MODELLED = 10


def render_midi(midi: Path, sound_font: str, rate: int = RATE) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        wave = Path(folder, "out.wav")
        command = ["fluidsynth", "-qni", "-R0", "-C0", "-O", "float", "-F", wave, "-r", "32000", sound_font, midi]
        subprocess.run(command, check=True, capture_output=True)
        return read_sound(wave, rate)


def trimmed(note: np.ndarray) -> np.ndarray:
    """From the attack on, at one loudness."""
    head = np.abs(note[: RATE // 4])
    note = note[max(int(np.argmax(head > 0.06 * head.max())) - 16, 0) :][:LENGTH]
    note = np.pad(note, (0, LENGTH - len(note))) * np.minimum(np.linspace(6, 0, LENGTH), 1)
    return note / (np.std(note[: RATE // 5]) + 1e-9)


def from_sound_font(sound_font: str, program: int) -> np.ndarray:
    track = mido.MidiTrack([mido.Message("program_change", program=program)])
    for velocity in TOUCHES:
        for key in range(LOWEST_KEY, LOWEST_KEY + KEYS):
            track.append(mido.Message("note_on", note=key, velocity=velocity, time=480))
            track.append(mido.Message("control_change", control=120, time=960 * SECONDS))
            track.append(mido.Message("note_off", note=key))
    with tempfile.TemporaryDirectory() as folder:
        mido.MidiFile(tracks=[track]).save(Path(folder, "keys.mid"))
        sound = render_midi(Path(folder, "keys.mid"), sound_font)
    starts = (np.arange(len(TOUCHES) * KEYS) * (SECONDS + 0.5) + 0.48) * RATE
    return np.array([trimmed(sound[int(start) :][:LENGTH]) for start in starts]).reshape(-1, KEYS, LENGTH)


def from_salamander(folder: Path) -> np.ndarray:
    """Files named like D#3v10.ogg, which hold every third key."""
    layers: dict[int, dict[int, np.ndarray]] = {}
    for path in folder.rglob("*.ogg"):
        if name := re.fullmatch(r"([ACDF]#?)(\d)v(\d+)", path.stem):
            key = 12 * int(name[2]) + {"C": 12, "D#": 15, "F#": 18, "A": 21}[name[1]]
            layers.setdefault(int(name[3]), {})[key] = read_sound(path, 3 * RATE)
    notes = []
    for _, samples in sorted(layers.items()):
        for key in range(LOWEST_KEY, LOWEST_KEY + KEYS):
            source = 3 * round(key / 3)
            places = np.arange(LENGTH + RATE) * 3 * 2 ** ((key - source) / 12)
            notes.append(trimmed(np.interp(places, np.arange(len(samples[source])), samples[source], right=0)))
    return np.array(notes).reshape(-1, KEYS, LENGTH)


def modelled(rng: np.random.Generator) -> np.ndarray:
    """Stiff, slightly mistuned strings and a knock: uprights and worn pianos, which no free sample set has."""
    time = np.arange(LENGTH, dtype=np.float32) / RATE
    stiffness, mistuning, strike = rng.uniform(0.6, 3), rng.uniform(0.5, 7), rng.uniform(7, 9.5)
    dullness, ring, board = rng.uniform(600, 2200), rng.uniform(0.6, 1.6), rng.uniform(70, 220)
    notes = np.zeros((2, KEYS, LENGTH), np.float32)
    for index in range(KEYS):
        key = LOWEST_KEY + index
        cents = ((key - 62) / 45) ** 3 * 22 + rng.normal(0, mistuning)
        numbers = np.arange(1, 41)
        stretch = np.sqrt(1 + stiffness * (1e-4 + 3e-4 * 2 ** ((key - 62) / 8)) * (numbers**2 - 1))
        hertz = 440 * 2 ** ((key - 69 + cents / 100) / 12) * numbers * stretch
        numbers, hertz = numbers[hertz < 7600], hertz[hertz < 7600, None].astype(np.float32)
        decay = ((0.5 + hertz / 500) / ring * rng.lognormal(0, 0.35, hertz.shape)).astype(np.float32)
        beats = (hertz * rng.normal(0, mistuning / 2500)).astype(np.float32)
        envelope = 0.75 * np.exp(-2 * decay * time) + 0.25 * np.exp(-decay * time / 3)
        partials = np.sin(2 * np.pi * hertz * time) * envelope * (0.7 + 0.3 * np.cos(2 * np.pi * beats * time))
        strengths = np.abs(np.sin(np.pi * numbers / strike)) / numbers * rng.lognormal(0, 0.6, len(numbers))
        strengths /= 1 + (board / hertz[:, 0]) ** 2.5
        knock = np.convolve(rng.standard_normal(LENGTH), np.hanning(rng.integers(8, 40)), "same")
        knock *= np.exp(-time * rng.uniform(25, 70)) / knock.std() * rng.uniform(0.1, 0.5) * 2 ** ((key - 70) / 22)
        for touch, brightness in enumerate((0.6, 1.5)):
            tone = (strengths / (1 + (hertz[:, 0] / (dullness * brightness)) ** 2)).astype(np.float32) @ partials
            notes[touch, index] = trimmed((tone / tone[: RATE // 5].std() + knock) * np.minimum(time / 0.004, 1))
    return notes


def make_pianos(folder: Path, salamander: Path, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)

    def keep(name: str, piano: np.ndarray) -> None:
        np.save(folder / name, piano.astype(np.float16))

    keep("sampled-salamander", from_salamander(salamander))
    for sound_font, programs in SOUND_FONTS.items():
        for program in programs:
            keep(f"sampled-{Path(sound_font).stem}-{program}", from_sound_font(sound_font, program))
    for number in range(MODELLED):
        keep(f"modelled-{number}", modelled(np.random.default_rng([seed, number])))
