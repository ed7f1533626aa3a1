"""A small causal net that gathers each key's harmonics. One set of weights serves every key.

It is written once for torch and NumPy. torch trains it; NumPy listens, in far less memory and time.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from .spectra import KEYS, WINDOWS

# Semitones from a key: its own partials, its neighbours, and the keys of which it is a partial.
PARTIALS = (-24, -19, -12, -2, -1, 0, 1, 2, 12, 19, 24, 28, 31, 34, 36, 38, 40)
RIVALS = (-28, -24, -19, -12, -7, -1, 1, 7, 12, 19)
BANDS, WIDTH, SUMMARY = 10, 40, 6
ONSET, SOUNDING, VELOCITY = range(3)
AGES = {"bands": (3, 2, 1, 0), "near": (2, 1, 0), "far": (6, 3, 0), "last": (1, 0)}  # of the frames that a layer sees
SIZES = {  # each layer's inputs and outputs
    "bands": (4 * len(AGES["bands"]) * len(WINDOWS), BANDS),
    "partials": (len(PARTIALS) * BANDS, WIDTH),
    "near": (len(AGES["near"]) * WIDTH, WIDTH),
    "summary": (WIDTH, SUMMARY),
    "rivals": (len(RIVALS) * SUMMARY, WIDTH),
    "everything": (2 * SUMMARY, WIDTH),
    "far": (len(AGES["far"]) * WIDTH, WIDTH),
    "last": (len(AGES["last"]) * WIDTH, WIDTH),
    "output": (WIDTH, 3),
}

Array = Any  # of the library in use
Memory = dict[str, Array]  # the last frames that each layer has seen; empty at the start of a sound


def forward(library: Any, weights: Mapping[str, Array], spectra: Array, memory: Memory) -> Array:
    """(batch, frames, quarter tones, windows) to (batch, frames, KEYS, 3) logits, DELAY frames late."""

    def layer(name: str, values: Array) -> Array:
        flat = values.reshape(-1, values.shape[-1]) @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
        return flat.reshape(*values.shape[:-1], -1)

    def with_past(name: str, values: Array) -> Array:
        reach, frames = AGES[name][0], values.shape[1]
        joined = library.concatenate([*([memory[name]] if name in memory else [values[:, :1]] * reach), values], 1)
        memory[name] = joined[:, -reach:]
        return library.concatenate([joined[:, reach - age : reach - age + frames] for age in AGES[name]], -1)

    def gathered(values: Array, offsets: Sequence[int], count: int = KEYS, stride: int = 1) -> Array:
        """For each of `count` pitches, the values at these distances from it, with zeros beyond either end."""
        zeros = library.zeros_like(values[:, :, : max(-offsets[0], offsets[-1])])
        padded, first = library.concatenate([zeros, values, zeros], 2), zeros.shape[2]
        return library.concatenate([padded[:, :, first + at :: stride][:, :, :count] for at in offsets], -1)

    def relu(values: Array) -> Array:
        return values.clip(min=0)

    bands = relu(layer("bands", gathered(with_past("bands", spectra), range(-1, 3), spectra.shape[2] // 2, 2)))
    keys = relu(layer("partials", gathered(bands, PARTIALS)) + weights["keys"])
    keys = keys + relu(layer("near", with_past("near", keys)))
    summary = relu(layer("summary", keys))
    overall = library.concatenate([summary.mean(2), library.amax(summary, 2)], -1)[:, :, None]
    keys = relu(keys + layer("rivals", gathered(summary, RIVALS)) + layer("everything", overall))
    keys = keys + relu(layer("far", with_past("far", keys)))
    return layer("output", relu(layer("last", with_past("last", keys))))
