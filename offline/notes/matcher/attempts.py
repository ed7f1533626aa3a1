"""From a route to its attempts, and to the order in which the score's bars were played."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from operator import eq
from typing import NamedTuple

import numpy as np

from ....models.sheet import JumpKind, Record, Table
from ..score import Score
from .reference import NONE, Reference
from .route import runs_of
from .search import LEAPT, STRAIGHT

# A leap is no cut, but a passage that did not fit, if it passes over so few keys,
FEW_KEYS = 12
KEYS_FOR_A_NOTE = 2.0  # and so many more for each note that was played meanwhile.
RETURNS = (JumpKind.DA_CAPO, JumpKind.DAL_SEGNO)


@dataclass(frozen=True)
class Attempt:
    """A run without a restart or a cut."""

    links: Table  # its part of the route
    played: slice  # of the STRUCK table
    order: tuple[int, ...]  # the written bars of the whole score, with the repeats as it takes them
    places: np.ndarray  # each link's bar, as a row of `order`


class Attempts(NamedTuple):
    attempts: list[Attempt]
    order: tuple[int, ...]  # as the last of them left it


def find_attempts(score: Score, reference: Reference, struck: Table, links: Table) -> Attempts:
    runs = runs_of(_bridged(reference, struck, links))
    if len(runs) > 1:  # in practice, a repeat that is taken once more is a restart, and not another verse
        runs = [part for run in runs for part in np.split(run, list(_repeats_overdone(score, run)))]
    ends = [0, *(_boundary(struck, before[-1], after[0]) for before, after in pairwise(runs)), len(struck)]

    attempts = []
    order = tuple(range(len(score.bars)))
    place = 0
    for run, (start, stop) in zip(runs, pairwise(ends)):
        bars, places = _bars_played(score, reference, run)
        order, first = _fitted(score, order, place, bars)
        place = first + len(bars) - 1
        attempts.append(Attempt(run, slice(start, stop), order, first + places))
    return Attempts(attempts, order)


def _bridged(reference: Reference, struck: Table, links: Table) -> Table:
    """Without the leaps by which the route only found its way again."""
    links = links.copy()
    heard = np.cumsum(struck["certainty"])
    keys_before = reference.due[:, -1]
    for row in np.flatnonzero(links["way"] == LEAPT)[1:]:
        left, landed = links["chord"][row - 1 : row + 1]
        between = heard[links["note"][row] - 1] - heard[links["note"][row - 1]]
        passed = {STRAIGHT: keys_before[landed] - keys_before[left + 1]} if landed > left else {}
        for jump in reference.jumps[(reference.jumps["source"] >= left) & (reference.jumps["target"] <= landed)]:
            before = keys_before[jump["leaves"]] - keys_before[left + 1]
            passed[jump["jump"]] = before + keys_before[landed] - keys_before[jump["lands"]]
        if passed and min(passed.values()) <= FEW_KEYS + KEYS_FOR_A_NOTE * between:
            links["way"][row] = min(passed, key=passed.__getitem__)
    return links


def _repeats_overdone(score: Score, run: Table) -> Iterator[int]:
    """The links that take a jump back for the second time, with no return between."""
    taken: set[int] = set()
    for row in np.flatnonzero(run["way"] > STRAIGHT):
        way = run["way"][row]
        jump = score.jumps[way]
        if way in taken and jump["target"] <= jump["source"]:
            yield int(row)
        elif jump["kind"] in RETURNS:
            taken.clear()
        taken.add(way)


def _boundary(struck: Table, last: Record, first: Record) -> int:
    """The notes between two attempts part at the longest silence."""
    return int(last["note"] + 1 + np.diff(struck["time"][last["note"] : first["note"] + 1]).argmax())


def _bars_played(score: Score, reference: Reference, run: Table) -> tuple[tuple[int, ...], np.ndarray]:
    """The written bars that a run goes through, and each link's row among them."""
    written = reference.chords["bar"][run["chord"]]
    places = np.zeros(len(run), int)
    bars: list[int] = []
    first = written[0]
    starts = 1 + np.flatnonzero(run["way"][1:] > STRAIGHT)
    for start, stop in pairwise([0, *starts, len(run)]):
        places[start:stop] = len(bars) + written[start:stop] - first
        jump = score.jumps[run["way"][stop]] if stop < len(run) else None
        bars += range(first, (written[-1] if jump is None else jump["source"]) + 1)
        first = NONE if jump is None else jump["target"]
    return tuple(bars), places


def _fitted(score: Score, order: tuple[int, ...], place: int, bars: tuple[int, ...]) -> tuple[tuple[int, ...], int]:
    """An order that has these bars in it, and where they begin. The attempt before ended at `place`."""
    if bars[0] not in order:  # an ending or a coda that no attempt had come to
        before = max(row for row, bar in enumerate(order) if bar < bars[0])
        order = (*order[: before + 1], *range(order[before] + 1, len(score.bars)))

    def suitability(row: int) -> tuple[int, bool, int]:
        agreeing = sum(takewhile(bool, map(eq, order[row:], bars)))
        return agreeing, row <= place, -abs(row - place)

    first = max((row for row, bar in enumerate(order) if bar == bars[0]), key=suitability)
    if order[first : first + len(bars)] == bars:
        return order, first
    played = order[:first] + bars
    return played + _rest(score, order, played), first


def _rest(score: Score, order: tuple[int, ...], played: tuple[int, ...]) -> tuple[int, ...]:
    """The bars that remain: up to Fine after a return, and else as an earlier attempt went on."""
    last = played[-1]
    returns = score.jumps[np.isin(score.jumps["kind"], RETURNS)]
    if set(returns[["source", "target"]].tolist()) & set(pairwise(played)):
        fines = score.fines["source"]
        return tuple(range(last + 1, min(fines[fines >= last], default=len(score.bars) - 1) + 1))
    if last in order:
        return order[len(order) - order[::-1].index(last) :]
    return tuple(range(last + 1, len(score.bars)))
