"""Progress over past weeks, from what each take did."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from math import isnan, nan
from statistics import median, mode
from typing import NamedTuple

import numpy as np

from ...models.errors import LeafturnError
from ...models.sheet import Sheet
from ..scores.cache import ScoreCache
from .pitches.wrong_notes import Tally
from .playing import Playing, Take, playing_of
from .review import Effort, Review, review
from .timing.tempo import Beat

VERSION = 4  # of what is cached. Raise it with any change to a review's efforts or tally
WEEKS = 12
PER_NOTES = 100


class Sitting(NamedTuple):
    """All that is remembered of one take."""

    take: Take
    efforts: list[Effort]
    tally: Tally


class Week(NamedTuple):
    """At one piece."""

    monday: date
    takes: int
    seconds: float
    tempo: float  # the median of its takes', or NaN
    beat: Beat
    slips: float  # in a hundred notes; NaN with only a microphone's takes


def recent(takes: Iterable[Take]) -> list[Take]:
    """Those of the weeks up to the latest, the latest first."""
    takes = sorted(takes, key=lambda take: take.began, reverse=True)
    return [take for take in takes if _monday(takes[0].began) - _monday(take.began) < timedelta(weeks=WEEKS)]


def sitting_of(key: str, sheet: Sheet, take: Take) -> Sitting:
    """Slow the first time. The Sheet is that of the score with this content key, without the user's marks.

    A take that is damaged, gone, or of other music has no efforts.
    """
    reading = hashlib.sha256(b"".join(table.tobytes() for table in (sheet.heads, sheet.bars, sheet.jumps)))
    cache = ScoreCache("sittings", key, f"{VERSION}-{reading.hexdigest()[:8]}")
    try:
        name = hashlib.sha256(take.path.read_bytes()).hexdigest()[:16]
    except OSError:
        return Sitting(take, [], Tally.of())
    if not (tables := cache.load(name)):
        tables = _measured(sheet, take)
        cache.store(name, tables)
    efforts = [Effort._make([*fields, Beat(*beat)]) for *fields, beat in json.loads(str(tables["efforts"]))]
    departed = Counter({(head, pitch): count for head, pitch, count in tables["departed"].tolist()})
    return Sitting(take, efforts, Tally(Counter(dict(tables["faithful"].tolist())), departed))


def sitting_from(sheet: Sheet, take: Take, playing: Playing) -> Sitting:
    """The same, for a take that has been aligned already."""
    found = review(sheet, playing, microphone=take.microphone)
    return Sitting(take, found.efforts, found.tally)


def others_tally(sittings: Iterable[Sitting], take: Take) -> Tally:
    return Tally.of([sitting.tally for sitting in sittings if sitting.take.path.name != take.path.name])


def progress_of(sittings: Sequence[Sitting], found: Review) -> dict[int, list[Week]]:
    """For each piece of a review that these sittings have."""
    return {effort.piece: weeks for effort in found.efforts if (weeks := weeks_of(sittings, effort.piece))}


def weeks_of(sittings: Iterable[Sitting], piece: int) -> list[Week]:
    """Those in which the piece was played, the earliest first."""
    by_week: dict[date, list[Effort]] = defaultdict(list)
    for sitting in sittings:
        for effort in sitting.efforts:
            if effort.piece == piece:
                by_week[_monday(sitting.take.began)].append(effort)
    beats = [effort.beat for efforts in by_week.values() for effort in efforts if not isnan(effort.tempo)]
    beat = mode(beats or [Beat()])
    return [_week(monday, by_week[monday], beat) for monday in sorted(by_week)]


def _week(monday: date, efforts: list[Effort], beat: Beat) -> Week:
    tempos = [effort.tempo for effort in efforts if effort.beat == beat and not isnan(effort.tempo)]
    notes = sum(effort.notes for effort in efforts if effort.slips is not None)
    slips = PER_NOTES * sum(effort.slips or 0 for effort in efforts) / notes if notes else nan
    return Week(monday, len(efforts), sum(effort.seconds for effort in efforts), median(tempos or [nan]), beat, slips)


def _monday(moment: datetime) -> date:
    return moment.date() - timedelta(moment.weekday())


def _measured(sheet: Sheet, take: Take) -> dict[str, np.ndarray]:
    try:
        _, efforts, tally = sitting_from(sheet, take, playing_of(sheet, take.read()))
    except LeafturnError:
        efforts, tally = [], Tally.of()
    return {
        "efforts": np.array(json.dumps(efforts)),
        "faithful": np.array(list(tally.faithful.items()), np.int32),
        "departed": np.array([(*key, count) for key, count in tally.departed.items()], np.int32),
    }
