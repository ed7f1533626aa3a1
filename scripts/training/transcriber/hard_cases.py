"""Material against the commonest errors: octaves on unheard pianos, keys struck again, and things that ring."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from leafturn.models.transcriber.spectra import RATE

from ...common.keeping import keep_archive
from .clips import NO_NOTES, Clip, on_a_piano, residual_cents
from .figuration import draw_hard_notes
from .material import KEPT_OUT_PIANO, Material, load_material, pianos_in
from .noises import add_at, clatter, metronome, normalised, stretch_of
from .pianos import SOUND_FONTS, load_piano, make_more_pianos, struck_alone
from .rooms import in_a_room, through_a_loudspeaker

DRUM_CHANNEL = 9
DRUM_KEYS = range(27, 88)
WHISTLES_AND_EFFECTS = (78, 120, 121, 123, 124, 126)  # General MIDI programs: also frets, breath, birds, a telephone
HITS_A_SECOND = 2.5
NOISE_SECONDS = 240


def household_noise(sound_font: str, rng: np.random.Generator) -> np.ndarray:
    """A sound font's percussion and effects, which are recordings of struck wood, metal and glass, at random."""
    hits = list(struck_alone(sound_font, 0, [(key, 90) for key in DRUM_KEYS], DRUM_CHANNEL))
    for program in WHISTLES_AND_EFFECTS:
        hits += struck_alone(sound_font, program, [(60, 90), (76, 90)])
    hits = [hit / np.abs(hit).max() * np.linspace(1, 0, len(hit)) for hit in hits if np.abs(hit).max() > 1e-4]
    sound = np.zeros(NOISE_SECONDS * RATE, np.float32)
    for start in rng.uniform(0, NOISE_SECONDS, int(NOISE_SECONDS * HITS_A_SECOND)):
        hit = hits[rng.integers(len(hits))]
        places = np.arange(0, len(hit), np.exp(rng.uniform(-0.5, 0.7)))
        add_at(sound, np.interp(places, np.arange(len(hit)), hit) * rng.lognormal(0, 0.7), start)
    return sound


def hard_material(work: Path, more_pianos: Path, versilian: Path, seed: int) -> Material:
    """The training material with more noises, and the pianos in `more_pianos`. Both are made unless they are there."""
    folders = [path for path in sorted((work / "pianos").iterdir()) if path.name != KEPT_OUT_PIANO]
    recorded = {path.name.split("-")[1]: load_piano(path) for path in folders if path.match("recorded-*")}
    make_more_pianos(more_pianos, recorded, versilian, seed)
    rng = np.random.default_rng(seed)
    keep_archive(
        work / "more-noises.npz", lambda: {Path(font).stem: household_noise(font, rng) for font in SOUND_FONTS}
    )
    material = load_material(work, kept_out=False)
    pianos, shares = pianos_in([*sorted(more_pianos.iterdir()), *folders])
    noises = [*material.noises, *np.load(work / "more-noises.npz").values()]
    return replace(material, pianos=pianos, piano_shares=shares, noises=noises)


def clip_without_piano(material: Material, length: int, rng: np.random.Generator) -> Clip:
    """One kind of noise is in the foreground."""
    kind = rng.random()
    if kind < 0.35:
        sound = stretch_of(material.talk, length, rng)
    elif kind < 0.75:
        sound = stretch_of(material.noises[rng.integers(len(material.noises))], length, rng)
    elif kind < 0.95:
        sound = clatter(length, rng)
    else:
        sound = metronome(length, rng)
    return Clip(in_a_room(normalised(sound), material, rng), NO_NOTES)


def figured_clip(material: Material, length: int, rng: np.random.Generator) -> Clip:
    """Playing that is hard to hear, at times on a digital piano."""
    notes = draw_hard_notes(material.scores, length / RATE, rng)
    sound = on_a_piano(notes, length, residual_cents(rng), material, rng)
    if rng.random() < 0.4:
        sound = through_a_loudspeaker(sound, rng)
    return Clip(in_a_room(sound, material, rng), notes)
