"""leafturn's speed beside its peers', in one run. They are installed in an environment of their own:

python -m venv PEERS && PEERS/bin/pip install librosa parangonar synctoolbox tqdm
PEERS/bin/pip install 'pymatchmaker>=0.3' && PEERS/bin/pip uninstall pyfluidsynth

With pyfluidsynth there, importing partitura downloads a sound font.
"""

import argparse
import os
import subprocess
import tempfile
import time
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from leafturn.follower import Follower
from leafturn.offline import read_performance, read_sheet
from leafturn.offline.alignment.dtw import block_dtw
from leafturn.offline.evaluation.cases import Case, read_cases

from ..common.report import table
from ..common.servers import PROGRAM

RUNS = 2  # the last is timed, so that neither side pays for compiling
DTW_SIZE = 5000

Command = tuple[object, ...]


class Run(NamedTuple):
    seconds: float
    output: str


def timed(*command: object, runs: int = RUNS) -> Run:
    for _ in range(runs):
        started = time.perf_counter()
        output = subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout
    return Run(time.perf_counter() - started, output)


def find_case(bench: Path, suite: str, name: str) -> Case:
    return next(case for case in read_cases(bench / "cases" / suite, bench) if name in case.name)


def print_row(work: str, name: str, ours: float, theirs: float, unit: str) -> None:
    print(f"| {work} | {name} | {ours:.3g} {unit} | {theirs:.3g} {unit} | {theirs / ours:.1f} |", flush=True)


def compare_following(peer: Command, score: Path, played: Path) -> None:
    sheet = read_sheet(score)
    notes = read_performance(played).notes
    for _ in range(RUNS):
        follower = Follower(sheet)
        started = time.perf_counter()
        for note in notes:
            follower.hear(note)
    ours = time.perf_counter() - started
    for method in ("arzt", "pthmm"):
        output = timed(*peer, "matchmaker", score, played, method, runs=1).output
        theirs = float(output.split()[-1])
        print_row(
            "Following a note", f"pymatchmaker {method}", 1000 * ours / len(notes), 1000 * theirs / len(notes), "ms"
        )


def compare_dtw(peer: Command, folder: Path) -> None:
    costs = -np.random.default_rng(0).random((DTW_SIZE, DTW_SIZE))
    matrix = folder / "costs.npy"
    np.save(matrix, costs)
    for _ in range(RUNS):
        started = time.perf_counter()
        block_dtw([costs], costs.shape)
    ours = time.perf_counter() - started
    theirs = float(timed(*peer, "librosa_dtw", matrix, runs=1).output)
    print_row(f"DTW of {DTW_SIZE} by {DTW_SIZE}", "librosa", ours, theirs, "s")


def compare_aligning(peer: Command, folder: Path, work: str, name: str, case: Case) -> None:
    ours = timed(PROGRAM, "align", case.score, case.performance, "--output", folder / "a.json")
    theirs = timed(*peer, name, case.score, case.performance)
    print_row(work, name, ours.seconds, theirs.seconds, "s")


def compare_match_files(peer: Command, folder: Path, cases: list[Case]) -> None:
    """leafturn starts a process for each case, and the peer one for them all."""
    jobs = [(case.score, case.performance, folder / f"{case.name}.match") for case in cases]
    ours = 0.0
    for score, performance, output in jobs:
        with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, LEAFTURN_CACHE=cache):
            ours += timed(PROGRAM, "align", score, performance, "--output", output, runs=1).seconds
    theirs = timed(*peer, "parangonar_match_files", *chain(*jobs), runs=1)
    name = f"parangonar, which fails on {theirs.output.count('failed: ')}"
    print_row(f"Match files for {len(cases)} pieces, with an empty cache", name, ours, theirs.seconds, "s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the peers' environment")
    parser.add_argument("--bench", type=Path, required=True, help="the benchmark's folder")
    parser.add_argument("--etude", type=Path, required=True, help="MusicXML of Chopin's op. 10 no. 5")
    options = parser.parse_args()
    peer = (options.peers / "bin" / "python", Path(__file__).with_name("peer_runs.py"))
    table(("Work", "Peer", "leafturn", "The peer", "Times as fast"), [])
    compare_following(peer, options.etude, find_case(options.bench, "human", "op10no5").performance)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare_dtw(peer, folder)
        ballade = find_case(options.bench, "piano_midi", "ballade")
        compare_aligning(peer, folder, "The first Ballade's notes, whole process", "parangonar", ballade)
        compare_match_files(peer, folder, read_cases(options.bench / "cases" / "matches", options.bench))
        chorale = find_case(options.bench, "bach10", "chorale_01")
        compare_aligning(peer, folder, "A chorale's sound, whole process", "synctoolbox", chorale)


if __name__ == "__main__":
    main()
