"""What partitura makes of our match files, beside the published ones: the mean beat period and articulation."""

import argparse
import tempfile
import warnings
from pathlib import Path

import numpy as np
import partitura
from partitura.musicanalysis import encode_performance

from leafturn import align_notes, write_alignment

from ..common.report import table


def expression(match: Path) -> tuple[float, float]:
    """The means over the matched notes: of the seconds to a beat, and of the time played over the time written."""
    performance, pairs, score = partitura.load_match(match, create_score=True)
    parameters, _ = encode_performance(score[0], performance[0], pairs)
    return float(np.mean(parameters["beat_period"])), float(2 ** np.mean(parameters["articulation_log"]))


def compared(score: Path, published: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        write_alignment(ours := Path(folder, "ours.match"), align_notes(score, published.with_suffix(".mid")))
        means = zip(expression(ours), expression(published))
    return [published.stem, *(f"{own:.3f}, {true:.3f} ({own / true - 1:+.1%})" for own, true in means)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path, help="a folder with NAME.mxl for each")
    parser.add_argument("published", type=Path, nargs="+", help="NAME.match, with NAME.mid beside it")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # partitura's
    rows = (compared(options.scores / f"{match.stem}.mxl", match) for match in options.published)
    table(["Piece", "Beat period in s: ours, published", "Articulation: ours, published"], rows)


if __name__ == "__main__":
    main()
