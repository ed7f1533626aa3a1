"""Make the transcriber's weights. Every step is seeded, and resumes from what it finds in the work folder.

WORK/rendered.npz is trained on rendered pianos. With --recordings, WORK/tuned.npz goes on from there on a real one.
"""

import argparse
from pathlib import Path

import numpy as np

from leafturn.models.transcriber.network import Network
from leafturn.offline import read_sheet

from .transcriber.fit import fit, new_network
from .transcriber.pianos import make_pianos
from .transcriber.playing import Player, score_notes
from .transcriber.recordings import Recordings, report
from .transcriber.rooms import speech

SEED = 1
SCORES = 120
HELD_OUT = 6  # one recording in this many is kept for checking


def player(work: Path, scores: Path, salamander: Path) -> Player:
    if not (work / "talk.npy").exists():
        make_pianos(work / "pianos", salamander, SEED)
        np.savez(work / "scores.npz", *map(score_notes, sorted(scores.rglob("*.krn"))[:SCORES]))
        np.save(work / "talk.npy", speech(SEED))
    pianos = {path.stem: np.load(path).astype(np.float32) for path in sorted((work / "pianos").iterdir())}
    return Player(
        [notes for notes in np.load(work / "scores.npz").values() if len(notes)], pianos, np.load(work / "talk.npy")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--scores", type=Path, required=True, help="a folder of piano scores in kern")
    parser.add_argument("--salamander", type=Path, required=True, help="a folder of Salamander piano samples")
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--recordings", type=Path, help="a folder of .opus recordings and their score.mxl")
    parser.add_argument("--tuning-steps", type=int, default=1300)
    options = parser.parse_args()
    rendered = player(options.work, options.scores, options.salamander)
    fit(new_network(SEED), [rendered.example], options.steps, 0.01, SEED, options.work / "rendered.pt")
    if options.recordings:
        sheet, paths = read_sheet(options.recordings / "score.mxl"), sorted(options.recordings.glob("*.opus"))
        before, held_out = options.work / "rendered.npz", paths[2::HELD_OUT]
        report(sheet, held_out, before)
        if not (spoken := options.work / "voices.npy").exists():
            from .transcriber import voices  # Piper is needed only here

            np.save(spoken, np.concatenate([voices.talk(name, SEED, (13, 20)) for name in voices.TRAINED_ON]))
        rendered.talk = np.concatenate([rendered.talk, np.load(spoken)])
        real = Recordings(sheet, [path for path in paths if path not in held_out], before, rendered.talk)
        sources = [*[rendered.example] * 3, *[real.example] * 2, rendered.talking]
        fit(Network().load(before), sources, options.tuning_steps, 0.004, SEED + 1, options.work / "tuned.pt")
        report(sheet, held_out, options.work / "tuned.npz")


if __name__ == "__main__":
    main()
