"""A take's review. The command line, the exported PDF and every screen show this one thing."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from statistics import mode
from typing import NamedTuple

import numpy as np

from ...models.errors import LeafturnError
from ...models.sheet import Sheet, Table
from .passages import Passage, passages_of
from .pitches.wrong_notes import Tally, Verdict, WrongNote, wrong_notes
from .playing import Playing
from .timing.course import BREAK, Stop, course_of, ritardandos, stops_of
from .timing.fermatas import Fermatas
from .timing.tempo import Beat, bar_tempos, beat_of, passes_of, typical

LEAST_NOTES = 8  # that are found in the score
TROUBLE = 2  # wrong notes that a microphone must hear in a bar, since it mishears single ones,
TROUBLED_SHARE = 0.08  # and their least share of the notes there


class Effort(NamedTuple):
    """What a take did at one piece."""

    piece: int
    seconds: float  # without breaks
    notes: int
    slips: int | None  # unknown from a microphone
    tempo: float  # that typical of the bars with the commonest beat, or NaN
    beat: Beat


@dataclass(frozen=True)
class Review:
    sheet: Sheet
    playing: Playing
    microphone: bool
    passes: Table  # a PASS for each time that a bar was entered
    tempo: np.ndarray  # for each bar, in its own beats a minute; NaN if it was never played through
    speed: np.ndarray  # that, over the usual tempo round it
    stops: list[Stop]
    wrong: list[WrongNote]  # none from a microphone
    troubled: list[int]  # bars, from a microphone only
    passages: list[Passage]
    efforts: list[Effort]  # the longest first
    tally: Tally
    fermatas: Fermatas | None  # a later review of the same pages need not seek them again

    @property
    def times_played(self) -> np.ndarray:
        """For each bar."""
        return np.bincount(self.passes["bar"], minlength=len(self.sheet.bars))

    @property
    def slips(self) -> list[WrongNote]:
        """The wrong notes for which the player is surely to blame."""
        return _slips(self.wrong)


def review(
    sheet: Sheet,
    playing: Playing,
    *,
    microphone: bool = False,
    confirmed: Collection[int] = (),
    others: Tally | None = None,
    fermatas: Fermatas | None = None,
) -> Review:
    """The user has `confirmed` the reading of some heads, and `others` is what their other takes did at each.

    Without `fermatas`, a wait at one counts as a stop.
    """
    if np.count_nonzero(playing.found) < LEAST_NOTES:
        raise LeafturnError("Too little of this take was found in the score to review it.")
    course = course_of(sheet, playing)
    is_free = fermatas.frees if fermatas else lambda _: False
    stops = stops_of(course, is_free)
    passes = passes_of(sheet, course)
    tempo, usual = bar_tempos(sheet, passes)
    wrong, tally = wrong_notes(sheet, playing, confirmed, others or Tally.of())

    bar_of = sheet.columns["bar"]
    slips = np.zeros(len(sheet.bars), int)
    for note in _slips(wrong):
        slips[bar_of[sheet.heads["column"][note.head]]] += len(note.notes)
    times_played = np.bincount(passes["bar"], minlength=len(slips))
    troubled = np.zeros(len(slips), bool)
    if microphone:
        notes = np.bincount(bar_of[playing.columns[playing.found]], minlength=len(slips))
        troubled = (slips >= TROUBLE) & (slips >= TROUBLED_SHARE * notes)
    speed = tempo / usual
    counted_slips = slips * troubled if microphone else slips
    counted_speed = np.where(ritardandos(sheet, course), np.nan, speed)
    return Review(
        sheet=sheet,
        playing=playing,
        microphone=microphone,
        passes=passes,
        tempo=tempo,
        speed=speed,
        stops=stops,
        wrong=[] if microphone else wrong,
        troubled=np.flatnonzero(troubled).tolist(),
        passages=passages_of(sheet, times_played, stops, counted_slips, counted_speed, is_free),
        efforts=_efforts(sheet, playing, passes, None if microphone else slips),
        tally=Tally.of() if microphone else tally,
        fermatas=fermatas,
    )


def _slips(wrong: list[WrongNote]) -> list[WrongNote]:
    return [note for note in wrong if note.verdict != Verdict.RECURRING]


def _efforts(sheet: Sheet, playing: Playing, passes: Table, slips: np.ndarray | None) -> list[Effort]:
    piece_of = sheet.bars["piece"]
    pieces = piece_of[sheet.columns["bar"][playing.columns[playing.found]]]
    waits = np.diff(playing.times, append=playing.times[-1])[playing.found]
    seconds = np.bincount(pieces, np.minimum(waits, BREAK))
    efforts = []
    for piece, notes in Counter(pieces.tolist()).items():
        timed = passes[(piece_of[passes["bar"]] == piece) & ~np.isnan(passes["tempo"])]
        beats = [beat_of(sheet, bar) for bar in timed["bar"].tolist()]
        beat = mode(beats or [Beat()])
        tempo = typical(timed["tempo"][[other == beat for other in beats]]) if beats else np.nan
        wrong = None if slips is None else int(slips[piece_of == piece].sum())
        efforts.append(Effort(piece, float(seconds[piece]), notes, wrong, tempo, beat))
    efforts.sort(key=lambda effort: -effort.seconds)
    return efforts[:1] + [effort for effort in efforts[1:] if effort.notes >= LEAST_NOTES]
