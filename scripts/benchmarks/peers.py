"""leafturn's speed beside its peers', in one run. They are installed in an environment of their own:

python -m venv PEERS && PEERS/bin/pip install librosa parangonar synctoolbox tqdm
PEERS/bin/pip install 'pymatchmaker>=0.3' && PEERS/bin/pip uninstall pyfluidsynth

With pyfluidsynth there, importing partitura downloads a sound font.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from leafturn.follower import Follower
from leafturn.offline import read_performance, read_sheet
from leafturn.offline.alignment.dtw import block_dtw
from leafturn.offline.evaluation.cases import Case, read_cases

from ..common.report import table


def timed(*command: object, runs: int = 2) -> tuple[float, str]:
    """The last run's seconds and output, so that neither side pays for compiling."""
    for _ in range(runs):
        started = time.perf_counter()
        output = subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - started, output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the peers' environment")
    parser.add_argument("--bench", type=Path, required=True, help="the benchmark's folder")
    parser.add_argument("--etude", type=Path, required=True, help="MusicXML of Chopin's op. 10 no. 5")
    options = parser.parse_args()
    peer = (options.peers / "bin" / "python", Path(__file__).with_name("peer_runs.py"))
    table(("Work", "Peer", "leafturn", "The peer", "Times as fast"), [])

    def case(suite: str, name: str) -> Case:
        return next(case for case in read_cases(options.bench / "cases" / suite, options.bench) if name in case.name)

    def compare(work: str, name: str, ours: float, theirs: float, unit: str) -> None:
        print(f"| {work} | {name} | {ours:.3g} {unit} | {theirs:.3g} {unit} | {theirs / ours:.1f} |", flush=True)

    played = case("human", "op10no5").performance
    sheet, notes = read_sheet(options.etude), read_performance(played).notes
    for _ in range(2):
        follower, started = Follower(sheet), time.perf_counter()
        for note in notes:
            follower.hear(note)
    ours = 1000 * (time.perf_counter() - started) / len(notes)
    for method in ("arzt", "pthmm"):
        theirs = (
            1000 * float(timed(*peer, "matchmaker", options.etude, played, method, runs=1)[1].split()[-1]) / len(notes)
        )
        compare("Following a note", f"pymatchmaker {method}", ours, theirs, "ms")
    with tempfile.TemporaryDirectory() as folder:
        np.save(matrix := Path(folder, "costs.npy"), costs := -np.random.default_rng(0).random((5000, 5000)))
        for _ in range(2):
            started = time.perf_counter()
            block_dtw([costs], costs.shape)
        ours = time.perf_counter() - started
        compare("DTW of 5000 by 5000", "librosa", ours, float(timed(*peer, "librosa_dtw", matrix, runs=1)[1]), "s")
        for work, name, chosen in (
            ("The first Ballade's notes, whole process", "parangonar", case("piano_midi", "ballade")),
            ("A chorale's sound, whole process", "synctoolbox", case("bach10", "chorale_01")),
        ):
            files = chosen.score, chosen.performance
            ours, _ = timed(
                Path(sys.executable).with_name("leafturn"), "align", *files, "--output", Path(folder, "a.json")
            )
            compare(work, name, ours, timed(*peer, name, *files)[0], "s")


if __name__ == "__main__":
    main()
