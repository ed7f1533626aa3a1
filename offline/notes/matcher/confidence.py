"""How far the matcher may be believed: about the piece, about an attempt's place, and about each note."""

import numpy as np

from ....models.performance import PLAYED
from ....models.sheet import Table
from .attempts import Attempt
from .pairing import PAIR, Pairing, lacking_share, nearest_played, share_around
from .reference import NONE, Reference
from .route import runs_of
from .search import NO_LEAP, search
from .timing import repeated_soon

# Evidence, in nats. The right piece gains 1 to 2 for each note.
CHANCE_RUN = 20.0  # what any music may gain somewhere in a score,
CHANCE_A_NOTE = 0.5  # or, if it is short, for each of its notes
LEAST_A_NOTE = 0.35  # beyond that, for each note that was played
CERTAIN_RUN = 180.0  # beyond that, in one run. Scales reached 130 in a piece that ends in them
NEARLY_ALL = 0.7  # of the played notes

LONG_ATTEMPT = 400  # pairs, from which it is at no other passage
LUCK = 12.0  # the gain that tells as much for an attempt as against it
TWIN_SPREAD = 4.0  # nats
LIKELIER_TWIN = 0.7  # the log of the odds for the route's choice, where another passage fits as well

# Logistic regressions on `signs_of`, from scripts/training/fit_confidence.py.
SIGNS = 6
PAIRED = np.array([1.4, 3.4, 0.8, -2.0, -6.8, -0.9])
UNPAIRED = np.array([0.5, 3.0, 0.5, -1.4, -2.0, 0.0])


def is_convincing(links: Table, struck: Table) -> bool:
    """Whether the playing is of this score: much of it closely, nearly all of it in one run, or one long passage."""
    sure = np.flatnonzero(struck["certainty"] >= PLAYED)
    runs = runs_of(links)
    evidence = np.array([run["gain"].sum() for run in runs]) - min(CHANCE_RUN, CHANCE_A_NOTE * (len(sure) - 1))
    spanned = np.ptp(np.searchsorted(sure, runs[evidence.argmax()]["note"])) + 1
    return bool(
        evidence.clip(min=0).sum() >= LEAST_A_NOTE * len(sure)
        or (evidence.max() >= 0 and spanned >= NEARLY_ALL * len(sure))
        or evidence.max() >= CERTAIN_RUN
    )


def printing_share(reference: Reference, struck: Table, attempt: Attempt) -> float:
    """The chance that an attempt is where the route has it, and not another passage or other music."""
    if len(attempt.links) >= LONG_ATTEMPT:
        return 1.0
    notes = struck[attempt.links["note"][0] : attempt.links["note"][-1] + 1]
    is_own = np.isin(reference.keys["chord"], attempt.links["chord"])
    anywhere = reference.starting(0)
    own, other = (search(anywhere.with_keys(keys), notes, NO_LEAP).gain for keys in (is_own, ~is_own))
    return float(logistic((own - max(other, LUCK)) / TWIN_SPREAD + LIKELIER_TWIN))


def confidences(signs: np.ndarray, is_paired: np.ndarray) -> np.ndarray:
    """For each score note, the chance that its partner is the right one, or that it rightly has none."""
    return logistic(np.where(is_paired, signs @ PAIRED, signs @ UNPAIRED))


def signs_of(notes: Table, struck: Table, pairing: Pairing, routed: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """A row of SIGNS for each score note.

    `routed` are the partners that the route gave them, and `owners` the score notes that played ones ornament.
    """
    nearest = nearest_played(struck, pairing)
    is_astray = (owners == NONE) & ~np.isin(np.arange(len(struck)), routed)
    signs = [
        np.ones(len(notes)),
        pairing.margins.clip(max=PAIR) / PAIR,
        pairing.partners == routed,
        share_around(is_astray, struck["certainty"])[nearest],
        lacking_share(notes, struck, pairing),
        repeated_soon(struck)[nearest],
    ]
    return np.stack(signs, 1)


def logistic(log_odds: np.ndarray | float) -> np.ndarray:
    return (1 + np.tanh(np.divide(log_odds, 2))) / 2
