"""Who is to blame for a departure: the player, or the reading?

Music repeats itself, so the rest of the piece is a witness. A chord or a pair of chords that is printed again, or a
note that is doubled at the octave, was read rightly. If that holds for what was played and not for what was read, the
player is right. A slip is a matter of chance, so the same one again and again is no slip either.
"""

import numpy as np

from ....follower.dtw.keys import NEIGHBOURING
from ....models.notation import KEY_ACCIDENTALS, LETTERS, MOST_FIFTHS, OCTAVE, OUTER_LINE, natural_pitch
from ....models.performance import PITCHES
from ....models.sheet import Sheet, Table
from .departures import WIDEST

STATED = 1.0  # the confidence of a head that the file states, or that the user has corrected
UNSURE = 0.75  # less than this speaks against a head
MOSTLY = 0.6  # of the heads that are alike
HABIT = 3  # of the same departure in one bar, however often its note is played rightly there

LEDGER = OUTER_LINE + 3  # steps from the middle line: beyond the first ledger line, whose spacing is often uneven

# A head with no witness is trusted only if the player slips more often than the reader.
SELDOM = 0.002  # of the notes: no reader is better
UNNOTICED = 0.5  # misread heads for each that is seen to be
FIRST_NOTES = 150  # which count as having had one slip, so that a short take is not taken for a clean one
TWO_WITNESSES = 2  # for the errors that are likelier in reading than in playing

# A chord is known by the sum of a random number for each of its pitches.
SIGNATURES = np.random.default_rng(0).integers(1, 2**40, PITCHES)
NEIGHBOUR_WEIGHT = 3  # of the other chord in a pair's signature, so that their order counts


def is_stated(heads: Table) -> np.ndarray:
    return heads["confidence"] >= STATED


def is_players_fault(sheet: Sheet, departures: Table, faithful: np.ndarray, habits: np.ndarray) -> np.ndarray:
    """For each departure, whether the reading can be trusted. `faithful` counts each head's right notes."""
    rows = departures["head"]
    heads = sheet.heads[rows]
    votes = _printed_votes(sheet, rows, heads["pitch"]) - _printed_votes(sheet, rows, departures["pitch"])
    votes += faithful[rows] > 0
    votes -= heads["confidence"] < UNSURE
    slip_rate = (np.count_nonzero((votes > 0) & ~habits) + 1) / (faithful.sum() + FIRST_NOTES)
    misread_rate = len(np.unique(rows[(votes < 0) | habits])) / (np.count_nonzero(faithful) + FIRST_NOTES)
    strict = slip_rate < max(SELDOM, UNNOTICED * misread_rate)
    needed = strict * np.where(_is_ledger_step(heads, departures["pitch"]), TWO_WITNESSES, 1)
    needed[abs(departures["pitch"] - heads["pitch"]) > NEIGHBOURING] = TWO_WITNESSES
    return is_stated(heads) | (votes >= needed)


def is_habit(sheet: Sheet, departures: Table, faithful: np.ndarray) -> np.ndarray:
    """For each departure, whether it is made at other heads too: on its letter in its bar, or in the same chord."""
    heads = sheet.heads
    same, strikes = _among(_bars(sheet) * OCTAVE + heads["pitch"] % OCTAVE, sheet, departures, faithful)
    in_bar = (same >= HABIT) | ((same > 1) & (same >= MOSTLY * strikes))
    same, strikes = _among(_chords(sheet)[heads["column"]] * PITCHES + heads["pitch"], sheet, departures, faithful)
    in_chord = (same > 1) & (same >= MOSTLY * strikes) & _is_chord(sheet)[heads["column"][departures["head"]]]
    return (in_bar | in_chord) & ~is_stated(heads[departures["head"]])


def _among(kin: np.ndarray, sheet: Sheet, departures: Table, faithful: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Among the heads with the same `kin` as each departure's: how many share it, and how many were played."""
    _, groups = np.unique(kin, return_inverse=True)
    rows = departures["head"]
    played = faithful > 0
    played[rows] = True
    alike = groups[rows] * (2 * WIDEST + 1) + departures["pitch"] - sheet.heads["pitch"][rows]
    once_a_head = np.unique(np.column_stack([alike, rows]), axis=0)[:, 0]
    return _counts(once_a_head, alike), np.bincount(groups, played)[groups[rows]]


def _printed_votes(sheet: Sheet, rows: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    """How many witnesses there are for these heads having these pitches."""
    heads = sheet.heads
    columns = heads["column"][rows]
    chords = _chords(sheet)
    changed = chords[columns] - _signatures(heads["pitch"][rows]) + _signatures(pitches)
    itself = changed == chords[columns]

    def printed_again(context: np.ndarray) -> np.ndarray:
        return _counts(chords + context, changed + context[columns]) > itself

    as_chord = printed_again(np.zeros_like(chords)) & _is_chord(sheet)[columns]
    as_pair = printed_again(NEIGHBOUR_WEIGHT * np.roll(chords, 1))
    as_pair |= printed_again(NEIGHBOUR_WEIGHT * np.roll(chords, -1))
    keys = heads["column"].astype(int) * 2 * PITCHES + heads["pitch"]
    own = columns.astype(int) * 2 * PITCHES + pitches
    doubled = np.isin(own - OCTAVE, keys) | np.isin(own + OCTAVE, keys)
    return as_chord.astype(int) + as_pair + doubled


def _is_ledger_step(heads: Table, pitches: np.ndarray) -> np.ndarray:
    """Whether the note is the next of the key towards the staff, from a head on or between ledger lines."""
    positions = heads["clef"] + heads["step"] - np.sign(heads["step"])
    inward = natural_pitch(positions) + KEY_ACCIDENTALS[heads["key"] + MOST_FIFTHS, positions % LETTERS]
    return (abs(heads["step"]) >= LEDGER) & ((pitches - inward) % OCTAVE == 0)


def _bars(sheet: Sheet) -> np.ndarray:
    """Each head's."""
    return sheet.columns["bar"][sheet.heads["column"]].astype(int)


def _chords(sheet: Sheet) -> np.ndarray:
    """Each column's signature, which differs from piece to piece."""
    sums = np.bincount(sheet.heads["column"], _signatures(sheet.heads["pitch"]), len(sheet.columns))
    return sums.astype(int) + sheet.bars["piece"][sheet.columns["bar"]]


def _signatures(pitches: np.ndarray) -> np.ndarray:
    return SIGNATURES.take(pitches, mode="clip")


def _is_chord(sheet: Sheet) -> np.ndarray:
    return np.bincount(sheet.heads["column"], minlength=len(sheet.columns)) > 1


def _counts(values: np.ndarray, sought: np.ndarray) -> np.ndarray:
    """How often each of `sought` is among the values."""
    values = np.sort(values)
    return values.searchsorted(sought, "right") - values.searchsorted(sought)
