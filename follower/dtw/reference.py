"""The printed side of the DTW: a Sheet as the tables that a step reads."""

from typing import NamedTuple

import numpy as np

from ...models.compiling import kernel
from ...models.notation import (
    BASS,
    KEY_ACCIDENTALS,
    LETTERS,
    MIDDLE_C,
    MOST_FIFTHS,
    OCTAVE,
    TREBLE,
    natural_pitch,
    position_of,
)
from ...models.performance import PITCHES
from ...models.sheet import Hand, JumpKind, Sheet, Table, length_of_gap
from ..bootleg import MOST_ACCIDENTAL, POSITIONS
from ..unread import after_unread
from .accompaniment import describe_tunes, tune_columns
from .costs import Costs
from .keys import KEY_BYTES, SEEN_ORNAMENT, partner_keys, restruck_keys, tremolo_keys

MOST_HEADS = 30  # in a column, so that the played ones fit a bit mask

CONFIDENCE_GAIN = 1.3  # the detector is surer than it says
TRUST_IN_TIES = 0.97
OTHER_PART_PLAYED = 0.2  # the chance for a head of an ossia, or of another player's part
GRACE_LEFT_OUT = 0.4
GRACE_SHORTENING = 0.6

OPENING = 6  # columns that count as a piece's start, whose first notes may be misread
OPENING_FADING = 0.04  # for each of them
AFTER_UNREAD = 0.9  # how like a start the music after an unread page is
UPBEAT = 2  # columns at a piece's start that are as good as a bar's start

REFERENCE_HEAD = np.dtype(
    [
        ("row", "i4"),  # in the Sheet
        ("hand", "i4"),
        ("position", "i4"),  # on the grand staff, by the clef and the octave line as read
        ("other_clef", "i8"),  # how far that would move if treble and bass had been confused
        ("other_octave", "i8"),  # how far a player may well move it: a tune up, or an octave line left out. Else 0
        ("known_error", "i8"),  # how far it has been found to be out, on an earlier pass
        ("key", "i4"),
        ("accidental", "i4"),  # as read, from the key or from a sign in its bar
        ("pitch", "i4"),  # that these come to
        ("marked", "?"),  # the accidental does not come from the key
        ("ornament", "?"),
        ("tune", "?"),  # of a lead sheet
        ("cost", "f4"),  # of taking a note for it
        ("weight", "f4"),  # how much it is missed if it is not played
    ],
    align=True,
)
REFERENCE_COLUMN = np.dtype(
    [
        ("first_head", "i4"),
        ("heads", "i4"),
        ("first_jump", "i4"),
        ("jumps", "i4"),
        ("length", "f4"),  # by the spacing law
        ("grace", "f4"),  # the chance that it holds only grace notes
        ("entry", "f4"),  # the cost of starting here and not at a barline
        ("opening", "f4"),  # the chance that a piece starts here
        ("looped", "?"),  # within a loop that the player marked
        ("tune", "i4"),  # on a lead sheet, its pitch; else 0
        ("ceiling", "i4"),  # under which any key may accompany that
        ("sustain", "f4"),  # how long it lasts with its ties
        ("restruck", "u1", KEY_BYTES),  # the keys that a tremolo or a trill may strike again and again
        ("implied", "u1", KEY_BYTES),  # those of a printed tremolo, and of a duet's other player
        ("before_unread", "?"),  # a page that could not be read comes next
    ],
    align=True,
)


class Reference(NamedTuple):
    """`postings[starts[pitch] : starts[pitch + 1]]` are the columns that hold a pitch as read, in order."""

    heads: Table
    columns: Table
    jumps: Table
    postings: np.ndarray
    starts: np.ndarray


@kernel
def posting_from(reference: Reference, pitch: int, column: int) -> int:
    """The row of the pitch's first posting at or after a column. `np.searchsorted` would add a second of compiling."""
    low = reference.starts[pitch]
    high = reference.starts[pitch + 1]
    while low < high:
        middle = (low + high) // 2
        if reference.postings[middle] < column:
            low = middle + 1
        else:
            high = middle
    return low


def reference_of(sheet: Sheet, costs: Costs, within: range) -> Reference:
    """No path leads out of the columns `within`."""
    rank = np.arange(len(sheet.heads)) - np.searchsorted(sheet.heads["column"], sheet.heads["column"])
    rows = np.flatnonzero(rank < MOST_HEADS)
    printed = sheet.heads[rows]
    jumps = sheet.jumps[(sheet.jumps["target"] >= within.start) & (sheet.jumps["target"] < within.stop)]
    heads = _heads(printed, rows, tune_columns(sheet)[printed["column"]], costs)
    postings, starts = _index(heads, printed["column"], within)
    return Reference(
        heads=heads,
        columns=_columns(sheet, printed, jumps, costs)[: within.stop],
        jumps=jumps,
        postings=postings,
        starts=starts,
    )


def _heads(printed: Table, rows: np.ndarray, tune: np.ndarray, costs: Costs) -> Table:
    heads = np.zeros(len(printed), REFERENCE_HEAD)
    heads["row"] = rows
    heads["tune"] = tune
    heads["hand"] = printed["hand"] == Hand.LOWER
    heads["pitch"] = printed["pitch"].clip(0, PITCHES - 1)
    heads["position"] = _positions(printed)
    heads["other_clef"] = np.where(printed["clef"] > MIDDLE_C, BASS - TREBLE, TREBLE - BASS)
    octave_line = heads["position"] - printed["clef"] - printed["step"]
    heads["other_octave"] = np.where(np.abs(octave_line) == LETTERS, -octave_line, LETTERS * tune)
    heads["key"] = printed["key"]
    heads["accidental"] = printed["pitch"] - natural_pitch(heads["position"])
    by_key = KEY_ACCIDENTALS[printed["key"] + MOST_FIFTHS, heads["position"] % LETTERS]
    heads["marked"] = (printed["marked"] > 0) | (heads["accidental"] != by_key)
    heads["ornament"] = printed["ornament"] > SEEN_ORNAMENT

    struck = np.minimum(CONFIDENCE_GAIN * printed["confidence"], 1) * (1 - TRUST_IN_TIES * printed["tied"])
    other_part = printed["hand"] == Hand.OTHER
    heads["cost"] = -costs.doubtful_head * np.log(struck * np.where(other_part, OTHER_PART_PLAYED, 1))
    heads["weight"] = struck**2 * (1 - GRACE_LEFT_OUT * printed["small"]) * ~other_part
    heads["weight"][tune] *= costs.tune_weight
    return heads


def _positions(printed: Table) -> np.ndarray:
    """Each head's position with its octave line. A stated pitch that the staff does not bear out is spelt afresh."""
    positions = printed["clef"] + printed["step"]
    octaves = np.rint((printed["pitch"] - natural_pitch(positions)) / OCTAVE).astype(np.int32)
    positions = positions + LETTERS * octaves
    unspelt = np.abs(printed["pitch"] - natural_pitch(positions)) > MOST_ACCIDENTAL
    positions[unspelt] = position_of(printed["pitch"][unspelt])
    return positions.clip(0, POSITIONS - 1)


def _columns(sheet: Sheet, printed: Table, jumps: Table, costs: Costs) -> Table:
    count = len(sheet.columns)
    columns = np.zeros(count, REFERENCE_COLUMN)
    columns["heads"] = np.bincount(printed["column"], minlength=count)
    columns["first_head"] = np.cumsum(columns["heads"]) - columns["heads"]
    columns["jumps"] = np.bincount(jumps["source"], minlength=count)
    columns["first_jump"] = np.cumsum(columns["jumps"]) - columns["jumps"]

    columns["grace"] = np.minimum.reduceat(printed["small"], columns["first_head"])
    gaps = np.clip(sheet.columns["gap"], costs.least_gap, costs.most_gap)
    columns["length"] = length_of_gap(gaps) * (1 - GRACE_SHORTENING * columns["grace"])
    describe_tunes(columns, sheet, printed)
    columns["restruck"] = restruck_keys(printed, count)
    columns["implied"] = tremolo_keys(printed, count) | partner_keys(sheet, printed)

    columns["entry"] = costs.leap_mid_bar
    columns["entry"][sheet.bars["column"][sheet.bars["column"] < count]] = 0
    for piece in sheet.pieces:
        opening = columns[piece["column"] :][:OPENING]
        opening["entry"][:UPBEAT] = 0
        opening["opening"] = (1 + piece["confidence"]) / 2 * (1 - OPENING_FADING * np.arange(len(opening)))
    for column in after_unread(sheet):
        columns["before_unread"][column - 1] = True
        columns["opening"][column : column + OPENING] = AFTER_UNREAD
    for loop in jumps[jumps["kind"] == JumpKind.LOOP]:
        columns["looped"][loop["target"] : loop["source"] + 1] = True
    return columns


def _index(heads: Table, columns: np.ndarray, within: range) -> tuple[np.ndarray, np.ndarray]:
    """A head is also listed in its other octave."""
    moved = np.flatnonzero(heads["other_octave"])
    other_pitches = heads["pitch"][moved] + OCTAVE * np.sign(heads["other_octave"][moved])
    pitches = np.append(heads["pitch"], other_pitches.clip(0, PITCHES - 1)).astype(np.int64)
    columns = np.append(columns, columns[moved])
    inside = (columns >= within.start) & (columns < within.stop)
    pairs = np.sort(pitches[inside] * within.stop + columns[inside])
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]  # several times as fast as np.unique
    return (pairs % within.stop).astype(np.int32), np.searchsorted(pairs, np.arange(PITCHES + 1) * within.stop)
