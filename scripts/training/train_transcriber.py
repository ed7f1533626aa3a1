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
from .transcriber.fit_verifier import fit_verifier, make_shard
from .transcriber.material import load_material, prepare
from .transcriber.recordings import label_recordings, load_recordings, recorded_clip
from .transcriber.validation import kept_out_clips, report

SEED = 1
RECORDED_SHARE = 0.15  # of the clips


def training_clips(work: Path) -> DrawClip:
    material = load_material(work, kept_out=False)
    recordings = load_recordings(work, kept_out=False)

    def draw(length: int, rng: np.random.Generator) -> Clip:
        if rng.random() < RECORDED_SHARE:
            return recorded_clip(recordings, material, length, rng)
        return rendered_clip(material, length, rng)

    return draw


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--training", type=Path, required=True, help="holds pianos/, rooms/, noises/ and goldberg/")
    parser.add_argument("--scores", type=Path, required=True, help="a folder of piano scores in kern")
    parser.add_argument("--salamander", type=Path, required=True, help="a folder of Salamander piano samples")
    parser.add_argument("--start", type=Path, required=True, help="the proposer's weights to go on from")
    parser.add_argument("--proposer-steps", type=int, default=2000)
    parser.add_argument("--shards", type=int, default=120, help="quarters of an hour of sound for the verifier")
    parser.add_argument("--verifier-steps", type=int, default=12000)
    parser.add_argument("--workers", type=int, default=0, help="further processes that draw batches")
    options = parser.parse_args()
    work = options.work
    prepare(work, options.training, options.scores, options.salamander, SEED)
    label_recordings(options.training / "goldberg", options.start, work)
    draw_clip = training_clips(work)
    fit_proposer(options.start, draw_clip, options.proposer_steps, SEED, work / "proposer.pt", options.workers)
    proposer = load_weights(work / "proposer.npz")
    shards = [make_shard(work / "shards", draw_clip, proposer, SEED + 1, number) for number in range(options.shards)]
    fit_verifier(shards, Shape(), options.verifier_steps, SEED + 2, work / "verifier.pt", options.workers)
    report(kept_out_clips(work), work)


if __name__ == "__main__":
    main()
