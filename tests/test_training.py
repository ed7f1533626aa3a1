"""The arbiter's rounds of training, with a tiny net and made-up candidates."""

from typing import NamedTuple

import numpy as np
import pytest
import torch

from leafturn.models.transcriber.evidence import RATIOS
from leafturn.models.transcriber.network import Verifier
from leafturn.models.transcriber.verifier import Shape
from scripts.training.transcriber import fit_verifier, rounds

CANDIDATES = 40


class Appeals(NamedTuple):
    """A candidate is likelier to be real the higher its context is."""

    context: np.ndarray
    real: np.ndarray
    known: np.ndarray

    def importance(self):
        return np.ones(CANDIDATES)

    def evidence(self, rows):
        return np.zeros((len(rows), len(RATIOS), 1), "f4"), self.context[rows]


def appeals(seed):
    rng = np.random.default_rng(seed)
    context = rng.standard_normal((CANDIDATES, 1), "f4")
    return Appeals(context, context[:, 0] > rng.standard_normal(CANDIDATES), np.ones(CANDIDATES, bool))


@pytest.fixture
def train(monkeypatch, tmp_path):
    """Runs some rounds. Returns the arbiter's weights, and the rounds whose sound was asked for."""
    monkeypatch.setattr(rounds, "ROUND_STEPS", 2)
    monkeypatch.setattr(rounds, "ROUND_TAPES", 1)
    monkeypatch.setattr(fit_verifier, "SHARDS_IN_A_BATCH", 2)
    monkeypatch.setattr("cv2.setNumThreads", lambda _: None)  # it would hold for later tests

    def train(folder, first, last, losses):
        """`losses` are the kept-out cross-entropies, from that of the round before the first."""
        asked = []
        losses = iter(losses)

        def new_sound(folder, number):
            folder.mkdir(parents=True, exist_ok=True)
            asked.append(number)
            return [appeals(number)]

        monkeypatch.setattr(rounds, "calibration_of", lambda *_: fit_verifier.Calibration(1, 0, next(losses), 1))
        torch.manual_seed(0)
        arbiter = Verifier(Shape(patch=1, context=1, patch_width=2, patch_summary=2, width=4, depth=1))
        arbiter = rounds.go_on(arbiter, range(first, last + 1), [], [], new_sound, tmp_path / folder)
        return torch.nn.utils.parameters_to_vector(arbiter.parameters()).tolist(), asked

    return train


def test_a_run_that_is_resumed_makes_no_old_sound_and_ends_as_an_unbroken_one(train, tmp_path):
    falling = [5, 4, 3, 2, 1]
    unbroken, _ = train("unbroken", 1, 4, falling)
    stopped, _ = train("resumed", 1, 3, falling)
    assert stopped != unbroken
    assert train("resumed", 1, 4, falling) == (unbroken, [2, 3, 4])
    assert sorted(path.name for path in (tmp_path / "resumed").glob("sound-*")) == ["sound-03", "sound-04"]


def test_going_on_from_a_later_round_learns_from_as_much_sound(train):
    assert train("later", 10, 10, [2, 1])[1] == [8, 9, 10]


def test_it_ends_once_it_levels_off_and_gives_the_best_round(train):
    best, _ = train("short", 1, 1, [2, 1])
    weights, asked = train("long", 1, 9, [2, 1, 1.1, 1.2])
    assert (weights, max(asked)) == (best, 3)


@pytest.mark.parametrize(
    ("losses", "ends"),
    [
        ([1, 1], False),
        ([1, 0.998, 0.996], True),
        ([1, 0.997, 0.994], False),  # neither gains enough alone
        ([1, 0.9, 1.1], False),
        ([0.9, 1, 0.95, 0.9], True),
    ],
)
def test_two_rounds_together_must_gain_half_a_per_cent_on_the_best_before_them(losses, ends):
    assert rounds.levelled_off(losses) == ends
