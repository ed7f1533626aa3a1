"""Natural-sounding talk from Piper's voices, whose steady vowels are far more like notes than espeak's."""

import random

import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from scipy.signal import resample_poly

from leafturn.models.transcriber.spectra import RATE

from .rooms import WORDS

TRAINED_ON = ("en_US/ljspeech/medium/en_US-ljspeech-medium", "en_GB/cori/high/en_GB-cori-high")
HELD_OUT = "en_US/john/medium/en_US-john-medium"
SENTENCES = 22


def talk(name: str, seed: int, speeds: tuple[int, ...] = (20,)) -> np.ndarray:
    """`speeds` are in twentieths; slow ones turn a woman's voice into a man's. Piper's own noise has no seed."""
    model, _ = (hf_hub_download("rhasspy/piper-voices", f"en/{name}.onnx{suffix}") for suffix in ("", ".json"))
    voice, rng, parts = PiperVoice.load(model), random.Random(seed), []
    for _ in range(SENTENCES):
        words = ", ".join(" ".join(rng.choices(WORDS.split(), k=4)) for _ in range(3)) + rng.choice(".?!")
        for chunk in voice.synthesize(words, SynthesisConfig(length_scale=rng.uniform(0.7, 1.3))):
            parts += [resample_poly(chunk.audio_float_array, 20 * RATE, speed * chunk.sample_rate) for speed in speeds]
    return np.concatenate(parts).astype(np.float32)
