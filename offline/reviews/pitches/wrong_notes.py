"""A take's wrong notes, with those that are the same every time set apart."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ....models.notation import OCTAVE
from ....models.sheet import Sheet
from ..playing import Playing
from .departures import departures_of, faithful_counts
from .spelling import position_of_head, spelt
from .witnesses import STATED, is_habit, is_players_fault

EVERY_TIME = 0.8  # of the passes, since a learnt note can be missed too, and hit the printed one


class Verdict(StrEnum):
    SLIP = "slip"
    RECURRING = "recurring"  # learnt or misread, and only the player can tell
    LEARNT = "learnt"  # the player has said that the page was read rightly


class WrongNote(NamedTuple):
    """One key that was played for one head."""

    head: int
    pitch: int  # as the page would name it
    notes: tuple[int, ...]  # rows of the Playing
    passes: int  # on which the head was played, rightly or not
    verdict: Verdict


class Tally(NamedTuple):
    """What one take or several did at each head."""

    faithful: Counter[int]
    departed: Counter[tuple[int, int]]  # by head and pitch

    @classmethod
    def of(cls, tallies: Collection["Tally"] = ()) -> "Tally":
        total = cls(Counter(), Counter())
        for tally in tallies:
            total.faithful.update(tally.faithful)
            total.departed.update(tally.departed)
        return total


def wrong_notes(
    sheet: Sheet, playing: Playing, confirmed: Collection[int], others: Tally
) -> tuple[list[WrongNote], Tally]:
    """In the order of the page. The user has `confirmed` some heads' reading, and `others` is of other takes."""
    departures = departures_of(sheet, playing)
    faithful = faithful_counts(sheet, playing)
    habits = is_habit(sheet, departures, faithful)
    blamed = is_players_fault(sheet, departures, faithful, habits)
    rows_of = defaultdict(list)
    for row, (_, head, pitch) in enumerate(departures.tolist()):
        rows_of[head, pitch].append(row)
    passes = faithful + np.bincount(departures["head"], minlength=len(faithful))

    found = []
    for (head, pitch), rows in sorted(rows_of.items()):
        times = len(rows) + others.departed[head, pitch]
        always = times >= EVERY_TIME * (passes[head] + others.departed[head, pitch] + others.faithful[head])
        if head in confirmed:
            verdict = Verdict.LEARNT if always else Verdict.SLIP
        elif always and (times > 1 or habits[rows[0]]):
            verdict = Verdict.RECURRING
        elif blamed[rows[0]]:
            verdict = Verdict.SLIP
        else:
            continue
        found.append(WrongNote(head, pitch, tuple(departures["note"][rows].tolist()), int(passes[head]), verdict))
    played = {head: int(faithful[head]) for head in np.flatnonzero(faithful).tolist()}
    return found, Tally(Counter(played), Counter({key: len(rows) for key, rows in rows_of.items()}))


def questions(sheet: Sheet, wrong: Collection[WrongNote]) -> list[list[WrongNote]]:
    """The recurring notes, gathered where one answer does for all: the same fault on one letter in one bar."""
    groups = defaultdict(list)
    for note in wrong:
        if note.verdict == Verdict.RECURRING:
            column, printed = sheet.heads[["column", "pitch"]][note.head].tolist()
            groups[int(sheet.columns["bar"][column]), printed % OCTAVE, note.pitch - printed].append(note)
    return list(groups.values())


def corrected(sheet: Sheet, pitches: Mapping[int, int]) -> Sheet:
    """A copy in which these heads have these pitches for certain."""
    if not pitches:
        return sheet
    heads = sheet.heads.copy()
    for row, pitch in pitches.items():
        head = heads[row]
        head["step"] += spelt(head, pitch) - position_of_head(head)
        head["pitch"] = pitch
        head["marked"] = 1
        head["confidence"] = STATED
    return replace(sheet, heads=heads)
