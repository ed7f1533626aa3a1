"""Make the detector's weights. Every step is seeded, and resumes from what it finds in the work folder.

WORK/engraved.npz is trained on engravings alone. With --scans, WORK/tuned.npz goes on from there on real scans.
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from multiprocessing import get_context
from pathlib import Path

from leafturn.models.detector.network import Network
from leafturn.offline.evaluation.cases import read_cases

from .detector.crops import Cropper
from .detector.engrave import engrave
from .detector.fit import fit, new_network
from .detector.precision import report
from .detector.relabel import relabel
from .detector.store import load_pages
from .detector.wear import ENGRAVED_WEAR, SCANNED_WEAR
from .loop import WORKERS, one_thread_each

SEED = 1
INVENTED_PAGES = 330
HELD_OUT = 12  # one score in this many is kept for measuring
LEARNING_RATE = 0.012
TUNING_RATE = 0.004
MOST_PROCESSES = 16


def in_parallel(work: Callable[..., None], jobs: list[tuple]) -> None:
    with ProcessPoolExecutor(min(WORKERS + 1, MOST_PROCESSES), get_context("spawn"), one_thread_each) as pool:
        list(pool.map(work, *zip(*jobs)))


def engrave_all(scores: Path, work: Path) -> None:
    sources = [*sorted(scores.rglob("*.krn")), *[None] * INVENTED_PAGES]
    jobs = [(score, seed, work / ("engraved" if seed % HELD_OUT else "held_out")) for seed, score in enumerate(sources)]
    for name in ("engraved", "held_out"):
        (work / name).mkdir(parents=True, exist_ok=True)
    in_parallel(engrave, jobs)
    (work / "engraved.done").touch()


def relabel_all(options: argparse.Namespace) -> None:
    folder = options.work / "scans"
    folder.mkdir(exist_ok=True)
    cases = read_cases(options.scans, options.root)
    cases = [case for case in cases if not any(fnmatch(case.name, pattern) for pattern in options.keep_out)]
    in_parallel(relabel, [(case.score, case.performance, options.work / "engraved.npz", folder) for case in cases])
    (options.work / "scans.done").touch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--scores", type=Path, required=True, help="a folder of piano scores in kern")
    parser.add_argument("--scans", type=Path, help="a folder of cases, as for `leafturn evaluate`")
    parser.add_argument("--root", type=Path, help="the folder that the cases' paths start from")
    parser.add_argument("--keep-out", nargs="*", default=[], metavar="PATTERN", help="cases not to train on")
    parser.add_argument("--steps", type=int, default=11000)
    parser.add_argument("--tuning-steps", type=int, default=3000)
    options = parser.parse_args()
    work = options.work
    if not (work / "engraved.done").exists():
        engrave_all(options.scores, work)
    engraved = Cropper(load_pages(work / "engraved"), ENGRAVED_WEAR)
    fit(new_network(SEED), [engraved], options.steps, LEARNING_RATE, SEED, work / "engraved.pt")
    weights = work / "engraved.npz"
    if options.scans:
        if not (work / "scans.done").exists():
            relabel_all(options)
        scans = Cropper(load_pages(work / "scans"), SCANNED_WEAR)
        fit(Network().load(weights), [engraved, scans], options.tuning_steps, TUNING_RATE, SEED + 1, work / "tuned.pt")
        weights = work / "tuned.npz"
    report(weights, load_pages(work / "held_out"))


if __name__ == "__main__":
    main()
