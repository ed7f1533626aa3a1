"""The arbiter goes on learning in rounds, each with new sound from new pianos, until it stops improving.

It learns any fixed sound by heart within a few passes, and more sound than WINDOW_TAPES does not fit in memory.
"""

from collections import deque
from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import count
from pathlib import Path

import torch

from leafturn.models.transcriber.network import Verifier

from .fit_verifier import calibration_of, fit_verifier
from .shards import Appeals

ROUND_TAPES = 36
WINDOW_TAPES = 108  # the newest, which a round learns from
ROUND_STEPS = 2500
RATE = 0.003  # of learning
DROPOUT = 0.2
AVERAGED = 3  # rounds
LEAST_GAIN = 0.005  # of the kept-out cross-entropy, as a share of it
PATIENCE = 2  # rounds without that gain

NewSound = Callable[[Path, int], list[Appeals]]  # ROUND_TAPES tapes, from a round's folder and its seed


@torch.no_grad()
def averaged(networks: Sequence[Verifier]) -> Verifier:
    """The mean of the last rounds' weights does better on other pianos than any one of them (Izmailov et al. 2018)."""
    mean = deepcopy(networks[0])
    for weight, *others in zip(mean.parameters(), *(network.parameters() for network in networks)):
        weight.copy_(torch.stack(others).mean(0))
    return mean


def go_on(
    arbiter: Verifier, heard: list[Appeals], unheard: list[Appeals], new_sound: NewSound, work: Path, seed: int
) -> Verifier:
    """The best arbiter that any round gave, by its cross-entropy on `unheard`."""
    window = deque(heard, WINDOW_TAPES)
    latest: deque[Verifier] = deque(maxlen=AVERAGED)
    results = []
    for number in count():
        if number:
            folder = work / f"{number:02}"
            window += new_sound(folder, seed + number)
            fit_verifier(arbiter, list(window), ROUND_STEPS, RATE, seed + number, folder / "arbiter.pt", DROPOUT)
        latest.append(deepcopy(arbiter).cpu())
        mean = averaged(latest)
        figures = calibration_of(mean, unheard)
        print(f"round {number}: cross-entropy {figures.cross_entropy:.4f}, F1 {100 * figures.f1:.2f}", flush=True)
        results.append((figures.cross_entropy, mean))
        if levelled_off([loss for loss, _ in results]):
            break
    return min(results, key=lambda result: result[0])[1]


def levelled_off(losses: Sequence[float]) -> bool:
    earlier, last = losses[:-PATIENCE], losses[-PATIENCE:]
    return bool(earlier) and min(last) > min(earlier) * (1 - LEAST_GAIN)
