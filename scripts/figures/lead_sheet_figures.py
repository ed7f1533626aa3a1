"""How often the cursor is in the right bar when lead sheets are practised: a few bars, a pause, and a step back."""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from leafturn.follower import Follower
from leafturn.models.performance import CHORD_SECONDS
from leafturn.models.sheet import Record
from leafturn.offline import read_performance, read_sheet
from leafturn.offline.evaluation.cases import Case, read_cases

from ..common.report import table

SEED = 1
PASSAGE = (5, 12)  # bars
STEP_BACK = (1, 6)
PAUSES = (0.3, 1, 2, 3)  # seconds


def passages(bars: int, rng: random.Random) -> Iterator[range]:
    """Through the whole piece."""
    first = 0
    while (end := first + rng.randint(*PASSAGE)) < bars:
        yield range(first, end)
        first = max(end - rng.randint(*STEP_BACK), 0)


def is_in(point: dict, bar: Record, case: Case) -> bool:
    system = case.systems[int(bar["system"])]
    on_its_line = point["page"] == system["page"] and system["top"] <= point["y"] <= system["bottom"]
    return bool(on_its_line and bar["left"] <= point["x"] <= bar["right"])


def practise(case: Case, rng: random.Random) -> Iterator[bool]:
    """For each note of the tune, whether the cursor is in its bar once its chord has been heard."""
    sheet = read_sheet(case.score)
    notes = read_performance(case.performance).notes
    times = np.array([note.time for note in notes])
    tune = np.array(json.loads(case.sources[0].read_text(encoding="utf-8"))["chords"])
    closing = set(times.searchsorted(tune + CHORD_SECONDS) - 1)  # the last note of each of those chords
    bars = case.truths["bars"]
    starts = bars["time"] - CHORD_SECONDS  # a downbeat's notes may come a little early
    firsts = times.searchsorted(starts)
    follower = Follower(sheet)
    now = 0.0
    for passage in passages(len(bars), rng):
        delay = now - starts[passage.start]
        for bar in passage:
            for row in range(firsts[bar], firsts[bar + 1]):
                position = follower.hear(notes[row]._replace(time=notes[row].time + delay))
                if row in closing:
                    yield is_in(sheet.point(position.column), bars[bar], case)
        now = starts[passage.stop] + delay + rng.choice(PAUSES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bench", type=Path, required=True, help="the benchmark's folder")
    bench = parser.parse_args().bench
    rng = random.Random(SEED)
    hits = {case.name: list(practise(case, rng)) for case in read_cases(bench / "cases" / "lead_sheets", bench)}
    hits["all"] = [hit for own in hits.values() for hit in own]
    table(
        ["Case", "Notes of the tune", "Right (%)"],
        [(name, len(own), 100 * sum(own) / len(own)) for name, own in hits.items()],
    )


if __name__ == "__main__":
    main()
