"""Talk, from espeak-ng and from Piper, whose steady vowels are far more like notes."""

import random
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

from leafturn.models.transcriber.spectra import RATE
from leafturn.offline.performances.sound import read_sound

TRAINED_ON = ("en_US/ljspeech/medium/en_US-ljspeech-medium", "en_GB/cori/high/en_GB-cori-high")
KEPT_OUT = "en_US/john/medium/en_US-john-medium"
SENTENCES = 22
WORDS = "let us try that again from the second line slowly now left hand only and count aloud one two three four "
WORDS += "would you like some tea oh no I always miss this note hello are you nearly done yes much better hmm ah well"
LANGUAGES = ("en", "en-us", "de", "fr", "it")
VARIANTS = ("m1", "m3", "m7", "f1", "f2", "f3", "f4", "f5")


def espeak_talk(seed: int) -> np.ndarray:
    rng = random.Random(seed)
    parts = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2 * SENTENCES):
            voice = f"{rng.choice(LANGUAGES)}+{rng.choice(VARIANTS)}"
            style = ["-v", voice, "-p", str(rng.randint(10, 99)), "-s", str(rng.randint(90, 200))]
            words = " ".join(rng.choices(WORDS.split(), k=12))
            subprocess.run(["espeak-ng", *style, "-w", f"{folder}/talk.wav", words], check=True)
            parts.append(read_sound(Path(folder, "talk.wav")))
    return np.concatenate(parts)


def piper_talk(name: str, seed: int, speeds: tuple[int, ...] = (20,)) -> np.ndarray:
    """`speeds` are in twentieths; slow ones turn a woman's voice into a man's. Piper's own noise has no seed."""
    from huggingface_hub import hf_hub_download  # these two are needed only while the talk is made
    from piper import PiperVoice, SynthesisConfig

    model, _ = (hf_hub_download("rhasspy/piper-voices", f"en/{name}.onnx{suffix}") for suffix in ("", ".json"))
    voice = PiperVoice.load(model)
    rng = random.Random(seed)
    parts = []
    for _ in range(SENTENCES):
        words = ", ".join(" ".join(rng.choices(WORDS.split(), k=4)) for _ in range(3)) + rng.choice(".?!")
        for chunk in voice.synthesize(words, SynthesisConfig(length_scale=rng.uniform(0.7, 1.3))):
            parts += [resample_poly(chunk.audio_float_array, 20 * RATE, speed * chunk.sample_rate) for speed in speeds]
    return np.concatenate(parts).astype(np.float32)


def training_talk(seed: int) -> np.ndarray:
    return np.concatenate([espeak_talk(seed), *(piper_talk(name, seed, (13, 20)) for name in TRAINED_ON)])
