"""The first stage: a small causal net that looks at every key in every frame, and gathers the key's partials.

One set of weights serves every key. Its peaks are the candidates that the verifier judges.
"""

from collections.abc import Sequence
from typing import Any

from .layers import Array, Weights, linear, relu
from .spectra import COARSE, FRAME_SECONDS, KEYS, WINDOWS

DELAY = 4  # frames of sound that it hears after an onset before it answers
# Semitones from a key: its own partials, its neighbours, and the keys of which it is a partial.
PARTIALS = (-24, -19, -12, -2, -1, 0, 1, 2, 12, 19, 24, 28, 31, 34, 36, 38, 40)
RIVALS = (-28, -24, -19, -12, -7, -1, 1, 7, 12, 19)
AROUND = range(-1, COARSE + 1)  # the bands of a semitone, and one on either side
BANDS = 10
WIDTH = 40
SUMMARY = 6
ONSET, SOUNDING, VELOCITY = range(3)
AGES = {"bands": (3, 2, 1, 0), "near": (2, 1, 0), "far": (6, 3, 0), "last": (1, 0)}  # of the frames that a layer sees
SIZES = {  # each layer's inputs and outputs
    "bands": (len(AROUND) * len(AGES["bands"]) * len(WINDOWS), BANDS),
    "partials": (len(PARTIALS) * BANDS, WIDTH),
    "near": (len(AGES["near"]) * WIDTH, WIDTH),
    "summary": (WIDTH, SUMMARY),
    "rivals": (len(RIVALS) * SUMMARY, WIDTH),
    "everything": (2 * SUMMARY, WIDTH),
    "far": (len(AGES["far"]) * WIDTH, WIDTH),
    "last": (len(AGES["last"]) * WIDTH, WIDTH),
    "output": (WIDTH, 3),
}

Memory = dict[str, Array]  # the last frames that each layer has seen; empty at the start of a sound


def propose(library: Any, weights: Weights, spectra: Array, memory: Memory) -> Array:
    """Coarse spectra of (batch, frames, bands, windows) to (batch, frames, KEYS, 3) logits, DELAY frames late."""

    def layer(name: str, values: Array) -> Array:
        return linear(weights, name, values)

    def with_past(name: str, values: Array) -> Array:
        reach = AGES[name][0]
        frames = values.shape[1]
        past = [memory[name]] if name in memory else [values[:, :1]] * reach
        joined = library.concatenate([*past, values], 1)
        memory[name] = joined[:, -reach:]
        return library.concatenate([joined[:, reach - age : reach - age + frames] for age in AGES[name]], -1)

    def gathered(values: Array, offsets: Sequence[int], count: int = KEYS, stride: int = 1) -> Array:
        """For each of `count` pitches, the values at these distances from it, with zeros beyond either end."""
        zeros = library.zeros_like(values[:, :, : max(-offsets[0], offsets[-1])])
        padded = library.concatenate([zeros, values, zeros], 2)
        first = zeros.shape[2]
        return library.concatenate([padded[:, :, first + at :: stride][:, :, :count] for at in offsets], -1)

    bands = relu(layer("bands", gathered(with_past("bands", spectra), AROUND, spectra.shape[2] // COARSE, COARSE)))
    keys = relu(layer("partials", gathered(bands, PARTIALS)) + weights["keys"])
    keys = keys + relu(layer("near", with_past("near", keys)))
    summary = relu(layer("summary", keys))
    overall = library.concatenate([summary.mean(2), library.amax(summary, 2)], -1)[:, :, None]
    keys = relu(keys + layer("rivals", gathered(summary, RIVALS)) + layer("everything", overall))
    keys = keys + relu(layer("far", with_past("far", keys)))
    return layer("output", relu(layer("last", with_past("last", keys))))


def frame_time(frame: Array) -> Array:
    """The moment that a frame of output speaks of."""
    return (frame + 1 - DELAY) * FRAME_SECONDS
