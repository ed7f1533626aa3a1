"""How often each kind of clip is drawn."""

from functools import partial

import numpy as np

from .clips import Clip, rendered_clip
from .hard_cases import clip_without_piano, figured_clip
from .material import Material
from .recordings import recorded_clip
from .tapes import DrawClip


def mixture(material: Material, recordings: list[Clip]) -> DrawClip:
    shares = {
        figured_clip: 0.57,
        rendered_clip: 0.27,
        partial(recorded_clip, recordings): 0.1,
        clip_without_piano: 0.06,
    }

    def draw(length: int, rng: np.random.Generator) -> Clip:
        kind = list(shares)[rng.choice(len(shares), p=list(shares.values()))]
        return kind(material, length, rng)

    return draw
