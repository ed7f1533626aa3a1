"""Make the transcriber's weights. Every step is seeded, and resumes from what it finds in the work folder."""

import argparse
from pathlib import Path

import numpy as np
from hearing.fit import fit, new_network
from hearing.pianos import make_pianos
from hearing.playing import Player, score_notes
from hearing.rooms import speech

SEED = 1
SCORES = 120


def player(work: Path, scores: Path, salamander: Path) -> Player:
    if not (work / "talk.npy").exists():
        make_pianos(work / "pianos", salamander, SEED)
        np.savez(work / "scores.npz", *map(score_notes, sorted(scores.rglob("*.krn"))[:SCORES]))
        np.save(work / "talk.npy", speech(SEED))
    pianos = {path.stem: np.load(path) for path in sorted((work / "pianos").iterdir())}
    return Player(
        [notes for notes in np.load(work / "scores.npz").values() if len(notes)],
        pianos,
        np.load(work / "talk.npy"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--scores", type=Path, required=True, help="a folder of piano scores in kern")
    parser.add_argument("--salamander", type=Path, required=True, help="a folder of Salamander piano samples")
    parser.add_argument("--steps", type=int, default=5000)
    options = parser.parse_args()
    rendered = player(options.work, options.scores, options.salamander)
    fit(new_network(SEED), [rendered.example], options.steps, 0.01, SEED, options.work / "rendered.pt")


if __name__ == "__main__":
    main()
