"""Fit the follower's prices for leaps, doubt and the view to simulated practice, and print them for `costs.py`.

Every sitting is seeded. One in two is kept out of the fit, and only measured.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from leafturn.follower.dtw.costs import Costs

from ..common.keeping import pickled
from .follower.sittings import OTHER_MUSIC, ROUND, Sitting, chosen_pieces, figures, sitting

PIECES = 40
SECONDS = 100  # of a sitting
AT_A_KEYBOARD = 10 * ROUND + 12 * OTHER_MUSIC
IN_A_ROOM = 6 * ROUND
LEAST_GAIN = 0.03  # a price stays where it is for less, which keeps it from fitting noise

# The prices that are fitted, and the step of each. `leap` is not fitted: it is what keeps a concert undisturbed,
# and real performances stray from the page in more ways than these do.
FOR_ANY_PLAYING = {
    "leap_misfit": 1.0,
    "habit_bonus": 1.0,
    "pause_bonus": 1.0,
    "least_leap": 1.0,
    "pause_factor": 0.4,
    "pause_margin": 0.1,
    "full_pause": 0.3,
    "leap_distance": 0.3,
    "leap_forward": 0.5,
    "leap_mid_bar": 0.7,
    "leap_to_familiar": 0.8,
    "familiarity_bonus": 1.0,
    "steadiness": 1.0,
    "elsewhere": 0.2,
    "commonplace": 0.2,
    "enough_evidence": 1.5,
    "settling_evidence": 2.0,
    "habit_settling": 2.0,
    "lost_note": 0.15,
}
FOR_DOUBT = {"false_onset": 0.4, "certainty": 0.15, "partial": 0.4, "unheard": 0.15, "faint": 0.1, "clear": 0.04}
# What a pianist minds, for each per cent of a figure.
WEIGHTS = {"in bar": 0.2, "in view": 0.15, "found": 0.05, "moved the view": -0.08, "sent astray": -5.0}


def merit(sittings: Sequence[Sitting], costs: Costs) -> float:
    """Keyboards and microphones count alike."""
    groups = [[one for one in sittings if bool(one.performance.known) == heard] for heard in (False, True)]
    measured = [pair for group in groups for pair in figures(group, costs).items()]
    return sum(WEIGHTS[name.partition(": ")[2]] * value for name, value in measured)


def descend(sittings: Sequence[Sitting], costs: Costs, steps: dict[str, float]) -> Costs:
    """One sweep of coordinate descent."""
    best = merit(sittings, costs)
    for name, step in steps.items():
        for direction in (1, -1):
            before = costs
            while (value := round(getattr(costs, name) + direction * step, 3)) >= 0:
                tried = costs._replace(**{name: value})
                if (found := merit(sittings, tried)) < best + LEAST_GAIN:
                    break
                best = found
                costs = tried
                print(f"{name} = {value}: {best:.2f}", flush=True)
            if costs != before:
                break
    return costs


def simulated(options: argparse.Namespace, name: str, kinds: Sequence[str], sounds: Path | None) -> list[Sitting]:
    def sittings() -> list[Sitting]:
        pieces = pickled(options.work / "pieces.pickle", lambda: chosen_pieces(options.scores, PIECES))
        return [sitting(pieces, kind, number, SECONDS, sounds) for number, kind in enumerate(kinds)]

    return pickled(options.work / f"{name}.pickle", sittings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--scores", type=Path, required=True, help="a folder of piano scores in kern")
    parser.add_argument("--sounds", type=Path, required=True, help="the work folder of train_transcriber")
    parser.add_argument("--sweeps", type=int, default=2)
    options = parser.parse_args()
    keyboard = simulated(options, "keyboard", AT_A_KEYBOARD, None)
    microphone = simulated(options, "microphone", IN_A_ROOM, options.sounds)

    costs = Costs()
    for _ in range(options.sweeps):
        costs = descend(microphone[::2], costs, FOR_DOUBT)
        costs = descend(keyboard[::2] + microphone[::2], costs, FOR_ANY_PLAYING)
    print(*(f"{name} = {getattr(costs, name)}" for name in FOR_DOUBT | FOR_ANY_PLAYING), sep="\n")
    for name, sittings in (("keyboard", keyboard), ("microphone", microphone)):
        print(name, {figure: float(np.round(value, 1)) for figure, value in figures(sittings[1::2], costs).items()})


if __name__ == "__main__":
    main()
