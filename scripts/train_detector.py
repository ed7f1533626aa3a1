"""Make the detector's weights. Every step is seeded, and resumes from what it finds in the work folder.

    python scripts/train_detector.py WORK --scores KERN_FOLDER
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from training.crops import Cropper
from training.engrave import engrave
from training.fit import fit, new_network
from training.store import load_pages

SEED = 1
INVENTED_PAGES = 330
HELD_OUT = 12  # one score in this many is kept for measuring


def engrave_all(scores: Path, work: Path) -> None:
    if (work / "engraved.done").exists():
        return
    sources = [*sorted(scores.rglob("*.krn")), *[None] * INVENTED_PAGES]
    folders = [work / ("engraved" if seed % HELD_OUT else "held_out") for seed in range(len(sources))]
    for folder in set(folders):
        folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        list(pool.map(engrave, sources, range(len(sources)), folders))
    (work / "engraved.done").touch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--scores", type=Path, required=True, help="a folder of piano scores in kern")
    parser.add_argument("--steps", type=int, default=10000)
    options = parser.parse_args()
    engrave_all(options.scores, options.work)
    engraved = Cropper(load_pages(options.work / "engraved"), wear=0.8)
    fit(new_network(SEED), [engraved], options.steps, 0.012, SEED, options.work / "engraved.pt")


main()
