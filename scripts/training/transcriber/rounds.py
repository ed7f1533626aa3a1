"""The arbiter goes on learning in rounds, each with new sound from new pianos, until it stops improving.

It learns any fixed sound by heart within a few passes, and the sound of more than KEPT_ROUNDS does not fit in memory.
"""

import shutil
from collections import deque
from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path

import torch

from leafturn.models.transcriber.network import Verifier

from .fit_verifier import calibration_of, fit_verifier
from .shards import Appeals

SEED = 101  # a round's number is added to it
ROUND_TAPES = 36
KEPT_ROUNDS = 3  # whose sound a round learns from, its own among them
ROUND_STEPS = 2500
RATE = 0.003  # of learning
DROPOUT = 0.2
AVERAGED = 7  # rounds
LEAST_GAIN = 0.005  # of the kept-out cross-entropy, as a share of it
PATIENCE = 2  # rounds without that gain

NewSound = Callable[[Path, int], list[Appeals]]  # ROUND_TAPES tapes, in a folder and from a round's number


@torch.no_grad()
def averaged(networks: Sequence[Verifier]) -> Verifier:
    """The mean of the last rounds' weights does better on other pianos than any one of them (Izmailov et al. 2018)."""
    mean = deepcopy(networks[0])
    for weight, *others in zip(mean.parameters(), *(network.parameters() for network in networks)):
        weight.copy_(torch.stack(others).mean(0))
    return mean


def go_on(
    arbiter: Verifier, rounds: range, heard: list[Appeals], unheard: list[Appeals], new_sound: NewSound, work: Path
) -> Verifier:
    """The best arbiter that any round gave, by its cross-entropy on `unheard`. It has learnt from `heard` before."""

    def sound_of(number: int) -> Path:
        return work / f"sound-{number:02}"

    def newest_sound(number: int) -> list[Appeals]:
        """A run that begins at a later round makes the sound of those before it again."""
        kept = range(1, number + 1)[-KEPT_ROUNDS:]
        sound = heard + [tape for each in kept for tape in new_sound(sound_of(each), each)]
        return sound[-KEPT_ROUNDS * ROUND_TAPES :]

    latest = deque([deepcopy(arbiter).cpu()], AVERAGED)
    results = [_judged(latest[0], unheard, rounds.start - 1)]
    for number in rounds:
        checkpoint = work / f"{number:02}.pt"
        finished = checkpoint.with_suffix(".finished")
        sound = [] if finished.exists() else newest_sound(number)  # with none, it only loads the checkpoint
        fit_verifier(arbiter, sound, ROUND_STEPS, RATE, SEED + number, checkpoint, DROPOUT)
        finished.touch()
        shutil.rmtree(sound_of(number + 1 - KEPT_ROUNDS), ignore_errors=True)
        latest.append(deepcopy(arbiter).cpu())
        results.append(_judged(averaged(latest), unheard, number))
        if levelled_off([loss for loss, _ in results]):
            break
    return min(results, key=lambda result: result[0])[1]


def _judged(arbiter: Verifier, unheard: list[Appeals], number: int) -> tuple[float, Verifier]:
    figures = calibration_of(arbiter, unheard)
    print(f"round {number}: cross-entropy {figures.cross_entropy:.4f}, F1 {100 * figures.f1:.2f}", flush=True)
    return figures.cross_entropy, arbiter


def levelled_off(losses: Sequence[float]) -> bool:
    earlier, last = losses[:-PATIENCE], losses[-PATIENCE:]
    return bool(earlier) and min(last) > min(earlier) * (1 - LEAST_GAIN)
