"""The played side of the DTW: the newest note, as the notes before it make it look."""

import numpy as np

from ...models.compiling import kernel
from ...models.notation import OCTAVE
from ...models.performance import CHORD_SECONDS, PITCHES
from ...models.sheet import Record, Table
from ..bootleg import POSITIONS
from .costs import IMPOSSIBLE

TINY = 1e-6
TRILL_SECONDS = 0.36  # within which a key is struck again
WIDEST_TREMOLO = 4  # semitones
STEPS = (-2, -1, 1, 2)
STEP_SECONDS = 0.5
SHORTEST_BREAK = 4.0
BREAK_SECONDS = 6.0  # of silence, after which anything may come
COUNTED_REST = (1.0, 4.0)  # seconds of a rest and of silence, from which the one begins to explain the other, and does

FIRST_SILENCE = 0.3  # seconds between chords, until some have been heard
LONGEST_USUAL_SILENCE = 2.0
SILENCE_MEMORY = 0.15

RANGE_NOTES = 80  # the keys played lately are those within the range of this many notes
LEAST_RANGE_NOTES = 3
RANGE_MARGIN = 5  # semitones either side, which go as notes come
NOTES_PER_SEMITONE = 4

FIRST_ACCOMPANYING = (1.0, 0.3)  # the share of a key's strikes that accompany a tune, until that is learnt,
TUNES_BEGIN = (58, 65)  # for keys below and above these
LEAST_ACCOMPANYING = 0.02
ACCOMPANYING_MEMORY = 0.15  # the newest strike's share,
ACCOMPANYING_REACH = 2  # for keys within so many semitones

OBSERVATION = np.dtype(
    [
        # The note
        ("time", "f8"),
        ("pitch", "i4"),
        ("certainty", "f8"),
        ("bootleg", "i1", POSITIONS),
        # How it looks
        ("faint", "?"),
        ("clear", "?"),
        ("dismissal", "f8"),  # the cost of taking it for a false onset
        ("silence", "f8"),  # seconds since the note before
        ("idle", "f8"),  # those of them that were not a rest
        ("pause", "f8"),  # from 0 to 1: how far that is a stop
        ("after_break", "f8"),  # from 0 to 1: how far its chord follows a break
        ("unprinted", "f8"),  # the most that it costs if it takes no head
        ("elsewhere", "f8"),  # what it would cost as part of some other music
        ("covered", "?"),  # a higher key of its chord came before it, so it is hardly a tune's
        ("under_tune", "f8"),  # the cost of taking it for a lead sheet's accompaniment
        ("lowest", "i4"),  # the range of the keys played lately, which shows a hand that plays alone
        ("highest", "i4"),
        ("out_of_range", "f8"),  # how much a head beyond it is missed
        # What is kept of the notes before
        ("number", "i4"),  # of them. Faint ones are not kept
        ("last_time", "f8"),
        ("usual_silence", "f8"),
        ("rest", "f8"),  # seconds for which the page then had nothing for the hands that were playing
        ("struck", "f8", PITCHES),  # when each key last was
        ("pitches", "i4", RANGE_NOTES),  # a ring
        ("accompanying", "f4", PITCHES),  # the share of each key's strikes that were a lead sheet's accompaniment
        ("overtopped", "i4", PITCHES),  # the number of the last note that was at or above each key
        ("chord_top", "i4"),  # the highest key of the newest chord so far
        ("since_break", "i4"),  # notes
    ],
    align=True,
)


def first_observation() -> Table:
    note = np.zeros(1, OBSERVATION)
    note["usual_silence"] = FIRST_SILENCE
    note["struck"] = -BREAK_SECONDS
    note["accompanying"] = np.interp(np.arange(PITCHES), TUNES_BEGIN, FIRST_ACCOMPANYING)
    return note


@kernel
def ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, and 1 from `high` on."""
    return min(max((value - low) / (high - low), 0.0), 1.0)


@kernel
def observe(note: Record, time: float, pitch: int, certainty: float, bootleg: np.ndarray, costs: Record) -> None:
    """Fill in the newest note, and how it looks."""
    note.time = time
    note.pitch = pitch
    note.certainty = certainty
    for position in range(POSITIONS):
        note.bootleg[position] = bootleg[position]

    note.faint = certainty < costs.faint
    note.clear = certainty >= costs.clear
    note.dismissal = IMPOSSIBLE
    if certainty < 1:
        note.dismissal = costs.false_onset + costs.certainty * np.log(max(certainty, TINY) / (1 - certainty))
    note.unprinted = costs.alternation if _alternates(note) else costs.extra
    elsewhere = costs.commonplace if _is_commonplace(note) else costs.elsewhere
    note.elsewhere = min(elsewhere, note.unprinted, note.dismissal)

    note.silence = max(note.time - note.last_time, 0.0)
    note.idle = max(note.silence - note.rest, 0.0)
    pause_begins = costs.pause_factor * note.usual_silence + costs.pause_margin
    note.pause = ramp(note.idle, pause_begins, pause_begins + costs.full_pause)
    if note.silence > CHORD_SECONDS:
        note.after_break = ramp(note.idle, SHORTEST_BREAK, BREAK_SECONDS)
    if note.idle > BREAK_SECONDS:  # it may be the other hand now
        note.since_break = 0
    _find_range(note)
    counted = ramp(note.silence, *COUNTED_REST) * ramp(note.rest, *COUNTED_REST)
    note.out_of_range = costs.out_of_range * (1 - costs.counted_rest * counted)

    note.covered = note.silence <= CHORD_SECONDS and pitch < note.chord_top and pitch != note.chord_top - OCTAVE
    share = 1.0 if note.covered else note.accompanying[pitch]
    note.under_tune = costs.under_tune - costs.tune_key * np.log(max(share, LEAST_ACCOMPANYING))


@kernel
def remember(note: Record) -> None:
    """The note becomes one of those before."""
    note.number += 1
    note.overtopped[: note.pitch + 1] = note.number
    note.last_time = note.time
    note.struck[note.pitch] = note.time
    note.chord_top = max(note.chord_top, note.pitch)
    if note.silence > CHORD_SECONDS:
        note.chord_top = note.pitch
        note.usual_silence += SILENCE_MEMORY * (min(note.silence, LONGEST_USUAL_SILENCE) - note.usual_silence)
    if note.clear:
        note.pitches[note.since_break % RANGE_NOTES] = note.pitch
        note.since_break += 1


@kernel
def learn_accompaniment(note: Record, accompanies: bool) -> None:
    """The note is known to have been a lead sheet's tune, or its accompaniment."""
    for pitch in range(max(note.pitch - ACCOMPANYING_REACH, 0), min(note.pitch + ACCOMPANYING_REACH + 1, PITCHES)):
        note.accompanying[pitch] += ACCOMPANYING_MEMORY * (accompanies - note.accompanying[pitch])


@kernel
def _alternates(note: Record) -> bool:
    """Whether its key was struck a moment ago, and a neighbour since."""
    last = note.struck[note.pitch]
    if note.time - last >= TRILL_SECONDS:
        return False
    for pitch in range(max(note.pitch - WIDEST_TREMOLO, 0), min(note.pitch + WIDEST_TREMOLO + 1, PITCHES)):
        if note.struck[pitch] > last:
            return True
    return False


@kernel
def _is_commonplace(note: Record) -> bool:
    """Whether any music might well go on so: by a step, as in a scale, or with an octave."""
    for interval in STEPS:
        if _struck_within(note, interval, STEP_SECONDS):
            return True
    return _struck_within(note, -OCTAVE, CHORD_SECONDS) or _struck_within(note, OCTAVE, CHORD_SECONDS)


@kernel
def _struck_within(note: Record, interval: int, seconds: float) -> bool:
    pitch = note.pitch + interval
    return 0 <= pitch < PITCHES and note.time - note.struck[pitch] < seconds


@kernel
def _find_range(note: Record) -> None:
    count = min(note.since_break, RANGE_NOTES)
    if count < LEAST_RANGE_NOTES:
        note.lowest = 0
        note.highest = PITCHES
        return
    margin = max(RANGE_MARGIN - count // NOTES_PER_SEMITONE, 0)
    note.lowest = PITCHES
    note.highest = 0
    for pitch in note.pitches[:count]:
        note.lowest = min(note.lowest, pitch - margin)
        note.highest = max(note.highest, pitch + margin)
