"""Fit the weights in follower/search/surprise.py, on simulated playing and scales, and print them.

python -m scripts.training.fit_surprise WORK --scores FOLDER
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from leafturn import Note
from leafturn.follower.search.surprise import Past, Traits
from leafturn.models.performance import LOWEST_KEY
from leafturn.offline.notes.score import ScoreNotes

from ..common.pieces import read_pieces
from .follower.practice import PLAYERS, practise, scales

KINDS = ("concert", "concert", "one hand")
SECONDS = 40  # of each piece that are played
NOTES = 48  # in an excerpt, which is heard with no past
SCALES_SHARE = 0.15


def excerpts(pieces: Sequence[ScoreNotes], rng: np.random.Generator) -> Iterator[list[Note]]:
    played = [practise(piece, PLAYERS[rng.choice(KINDS)], SECONDS, rng) for piece in pieces]
    played += [scales(SECONDS, rng) for _ in range(round(SCALES_SHARE * len(pieces)))]
    for playing in played:
        notes = playing.performance().notes
        first = rng.integers(max(len(notes) - NOTES, 1))
        yield notes[first : first + NOTES]


def examples(notes: list[Note]) -> Iterator[tuple[np.ndarray, int]]:
    """The traits of every key, and the row of the one that came."""
    past = Past()
    for note in notes:
        yield past.traits(note.time), note.pitch - LOWEST_KEY
        past.add(note)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--scores", type=Path, required=True, help="a folder of piano music in kern")
    options = parser.parse_args()
    pieces = read_pieces(options.scores, options.work)
    found = [example for notes in excerpts(pieces, np.random.default_rng(0)) for example in examples(notes)]
    traits, keys = map(np.array, zip(*found))
    came = np.arange(len(keys)), keys

    def surprise(weights: np.ndarray) -> tuple[float, np.ndarray]:
        """The mean, and its gradient."""
        chances = log_softmax(traits @ weights, axis=1)
        expected = np.tensordot(np.exp(chances), traits, 2) / len(keys)
        return -chances[came].mean(), expected - traits[came].mean(axis=0)

    fitted = minimize(surprise, np.zeros(len(Traits._fields)), jac=True, tol=1e-3)
    print(f"{fitted.fun:.2f} nats a note, over {len(keys):,} notes")
    print(Traits(*fitted.x.round(2).tolist()))


if __name__ == "__main__":
    main()
