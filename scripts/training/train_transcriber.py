"""Make the transcriber's weights: proposer.npz, verifier.npz and arbiter.npz in WORK.

Every step is seeded, and resumes from what it finds in the work folder.
"""

import argparse
import shutil
from pathlib import Path

from leafturn.models.transcriber.hindsight import SIZES
from leafturn.models.transcriber.network import Proposer, Verifier
from leafturn.models.transcriber.verifier import Shape

from .transcriber import rounds
from .transcriber.clips import Clip
from .transcriber.fit_proposer import fit_proposer
from .transcriber.fit_verifier import calibrate, fit_verifier, new_arbiter
from .transcriber.hard_cases import hard_material
from .transcriber.material import load_material, prepare
from .transcriber.mixture import mixture
from .transcriber.recordings import label_recordings, load_recordings
from .transcriber.shards import Appeals, make_appeals, make_shards
from .transcriber.tapes import Tape, make_tape
from .transcriber.validation import kept_out_clips, report

SEED = 1
STAGES = ("PROPOSER", "VERIFIER", "ARBITER")
VERIFIER_RATE = 0.006  # of learning
ARBITER_RATE = 0.004
ARBITER_DROPOUT = 0.3  # without it, the arbiter learns its clips by heart within one pass
UNHEARD_TAPES = 4


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--training", type=Path, required=True, help="holds pianos/, rooms/, noises/ and goldberg/")
    parser.add_argument("--scores", type=Path, required=True, help="a folder of piano scores in kern")
    parser.add_argument("--salamander", type=Path, required=True, help="a folder of Salamander piano samples")
    parser.add_argument("--versilian", type=Path, required=True, help="a folder of Versilian piano samples")
    parser.add_argument("--start", type=Path, required=True, help="holds a proposer.npz and a verifier.npz")
    each_stage = {"type": int, "nargs": len(STAGES), "metavar": STAGES}
    parser.add_argument("--tapes", **each_stage, default=(33, 60, 136), help="quarters of an hour of sound")
    parser.add_argument("--steps", **each_stage, default=(1200, 2000, 5000))
    parser.add_argument("--rounds", type=int, default=20, help="the last, unless the arbiter levels off before")
    parser.add_argument("--after", type=int, default=0, help="the round that START's arbiter.npz is from, to go on")
    options = parser.parse_args()
    if options.after and options.rounds <= options.after:
        parser.error(f"--rounds must be more than {options.after}, or there is no round to train.")
    return options


def fit_stages(options: argparse.Namespace, recordings: list[Clip]) -> tuple[Verifier, list[Appeals]]:
    """Leaves the proposer and the verifier in the work folder. Returns the arbiter, and what it learnt from."""
    work = options.work
    proposer_tapes, verifier_tapes, arbiter_tapes = options.tapes
    proposer_steps, verifier_steps, arbiter_steps = options.steps
    heard = mixture(hard_material(work, work / "more-pianos", options.versilian, SEED), recordings)
    tapes = [make_tape(work / "tapes", heard, SEED + 1, number) for number in range(max(options.tapes))]

    # Each stage's examples come from the stored weights of the one before, as they will when it listens.
    proposer = Proposer().load(options.start / "proposer.npz")
    fit_proposer(proposer, tapes[:proposer_tapes], proposer_steps, SEED, work / "proposer.pt")
    shards = make_shards(work / "shards", tapes, Proposer().load(work / "proposer.npz"))

    verifier = Verifier(Shape()).load(options.start / "verifier.npz")
    fit_verifier(verifier, shards[:verifier_tapes], verifier_steps, VERIFIER_RATE, SEED + 2, work / "verifier.pt")
    verifier = Verifier(Shape()).load(work / "verifier.npz")
    appeals = make_appeals(work / "shards", shards[:arbiter_tapes], verifier)

    arbiter = new_arbiter(verifier)
    fit_verifier(arbiter, appeals, arbiter_steps, ARBITER_RATE, SEED + 3, work / "uncalibrated.pt", ARBITER_DROPOUT)
    return arbiter, appeals


def main() -> None:
    options = parse_options()
    work = options.work
    prepare(work, options.training, options.scores, options.salamander, SEED)
    label_recordings(options.training / "goldberg", options.start / "proposer.npz", work)
    recordings = load_recordings(work, kept_out=False)
    if options.after:
        for name in ("proposer.npz", "verifier.npz"):
            shutil.copy(options.start / name, work)
        arbiter, heard = Verifier(Shape(*SIZES)).load(options.start / "arbiter.npz"), []
    else:
        arbiter, heard = fit_stages(options, recordings)
    proposer = Proposer().load(work / "proposer.npz")
    verifier = Verifier(Shape()).load(work / "verifier.npz")

    def appeals_in(folder: Path, tapes: list[Tape]) -> list[Appeals]:
        return make_appeals(folder, make_shards(folder, tapes, proposer), verifier)

    def new_sound(folder: Path, number: int) -> list[Appeals]:
        seed = rounds.SEED + number
        draw = mixture(hard_material(work, folder / "pianos", options.versilian, seed), recordings)
        tapes = [make_tape(folder / "tapes", draw, seed, tape) for tape in range(rounds.ROUND_TAPES)]
        return appeals_in(folder / "shards", tapes)

    kept_out = mixture(load_material(work, kept_out=True), load_recordings(work, kept_out=True))
    tapes = [make_tape(work / "unheard-tapes", kept_out, SEED + 2, number) for number in range(UNHEARD_TAPES)]
    unheard = appeals_in(work / "unheard-shards", tapes)
    numbers = range(options.after + 1, options.rounds + 1)
    arbiter = rounds.go_on(arbiter, numbers, heard, unheard, new_sound, work / "rounds")
    calibrate(arbiter, unheard)
    arbiter.save(work / "arbiter.npz")
    report(kept_out_clips(work), work)


if __name__ == "__main__":
    main()
