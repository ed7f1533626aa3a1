"""Make the transcriber's weights, WORK/proposer.npz and WORK/verifier.npz.

Every step is seeded, and resumes from what it finds in the work folder.
"""

import argparse
from pathlib import Path

import numpy as np

from leafturn.models.transcriber.layers import load_weights
from leafturn.models.transcriber.verifier import Shape

from .transcriber.clips import Clip, rendered_clip
from .transcriber.fit_proposer import DrawClip, fit_proposer
from .transcriber.fit_verifier import Shard, calibrate, fit_verifier, make_shard, new_verifier
from .transcriber.hard_cases import clip_without_piano, hard_material
from .transcriber.material import Material, load_material, prepare
from .transcriber.recordings import label_recordings, load_recordings, recorded_clip
from .transcriber.validation import kept_out_clips, report

SEED = 1
RECORDED = 0.15  # share of the clips
WITHOUT_PIANO = 0.15  # share of the hard clips
RATES = (0.012, 0.008)  # of learning, in the verifier's two rounds
HARD_REPEATS = 2  # how much more often the second round draws from its own shards than from the first's
CALIBRATION_SHARDS = 2


def mixture(material: Material, recordings: list[Clip], recorded: float, without_piano: float = 0) -> DrawClip:
    """Rendered clips, but for these shares."""

    def draw(length: int, rng: np.random.Generator) -> Clip:
        kind = rng.random()
        if kind < recorded:
            return recorded_clip(recordings, material, length, rng)
        if kind < recorded + without_piano:
            return clip_without_piano(material, length, rng)
        return rendered_clip(material, length, rng)

    return draw


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--training", type=Path, required=True, help="holds pianos/, rooms/, noises/ and goldberg/")
    parser.add_argument("--scores", type=Path, required=True, help="a folder of piano scores in kern")
    parser.add_argument("--salamander", type=Path, required=True, help="a folder of Salamander piano samples")
    parser.add_argument("--versilian", type=Path, required=True, help="a folder of Versilian piano samples")
    parser.add_argument("--start", type=Path, required=True, help="the proposer's weights to go on from")
    parser.add_argument("--proposer-steps", type=int, default=2000)
    pair = {"type": int, "nargs": 2, "metavar": ("FIRST", "SECOND")}
    parser.add_argument("--shards", **pair, default=(70, 67), help="quarters of an hour of sound in each round")
    parser.add_argument("--steps", **pair, default=(4500, 4750), help="of the verifier in each round")
    parser.add_argument("--workers", type=int, default=0, help="further processes that draw batches")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    work = options.work
    prepare(work, options.training, options.scores, options.salamander, SEED)
    label_recordings(options.training / "goldberg", options.start, work)
    recordings = load_recordings(work, kept_out=False)
    ordinary = mixture(load_material(work, kept_out=False), recordings, RECORDED)
    hard = mixture(hard_material(work, options.versilian, SEED), recordings, RECORDED, WITHOUT_PIANO)
    unheard = mixture(load_material(work, kept_out=True), load_recordings(work, kept_out=True), RECORDED)

    fit_proposer(options.start, ordinary, options.proposer_steps, SEED, work / "proposer.pt", options.workers)
    proposer = load_weights(work / "proposer.npz")

    def shards(name: str, draw_clip: DrawClip, seed: int, count: int) -> list[Shard]:
        return [make_shard(work / name, draw_clip, proposer, seed, number) for number in range(count)]

    verifier = new_verifier(Shape(), SEED + 2)
    examples = shards("shards", ordinary, SEED + 1, options.shards[0])
    fit_verifier(verifier, examples, options.steps[0], RATES[0], SEED + 2, work / "first-verifier.pt", options.workers)
    examples += HARD_REPEATS * shards("hard-shards", hard, SEED + 3, options.shards[1])
    fit_verifier(verifier, examples, options.steps[1], RATES[1], SEED + 4, work / "second-verifier.pt", options.workers)
    calibrate(verifier, shards("unheard-shards", unheard, SEED + 5, CALIBRATION_SHARDS))
    verifier.save(work / "verifier.npz")
    report(kept_out_clips(work), work)


if __name__ == "__main__":
    main()
