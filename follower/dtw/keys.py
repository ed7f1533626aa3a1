"""The keys that may be struck in a column without taking a head. Each set is a row of bytes, with a bit for a key."""

import numpy as np

from ...models.compiling import kernel
from ...models.detector.symbols import Kind
from ...models.performance import PITCHES
from ...models.sheet import Hand, Sheet, Table

KEY_BYTES = PITCHES // 8
NEIGHBOURING = 2  # semitones within which a note may be a slip or part of an ornament
SEEN_ORNAMENT = 0.3  # the confidence from which a head counts as ornamented, or as a tremolo


@kernel
def has_key(keys: np.ndarray, pitch: int) -> bool:
    return keys[pitch >> 3] >> (pitch & 7) & 1 == 1


def restruck_keys(printed: Table, count: int) -> np.ndarray:
    """Those of trills, and of long notes, which may be tremolos that were not read."""
    keys = np.zeros((count, KEY_BYTES), np.uint8)
    for own in _hands(printed):
        own_keys = np.zeros_like(keys)
        long = own[own["kind"] != Kind.FILLED]
        _add(own_keys, long["column"], long["pitch"])
        trills = own[own["ornament"] > SEEN_ORNAMENT]
        for interval in range(-NEIGHBOURING, NEIGHBOURING + 1):
            _add(own_keys, trills["column"], trills["pitch"] + interval)
        keys |= _held(own_keys, own["column"])
    return keys


def tremolo_keys(printed: Table, count: int) -> np.ndarray:
    """Those of printed tremolos. Two in a row may be played by turns, so the second has the keys of both."""
    keys = np.zeros((count, KEY_BYTES), np.uint8)
    if not (printed["tremolo"] > SEEN_ORNAMENT).any():
        return keys
    for own in _hands(printed):
        own_keys = np.zeros_like(keys)
        tremolos = own[own["tremolo"] > SEEN_ORNAMENT]
        _add(own_keys, tremolos["column"], tremolos["pitch"])
        columns = np.unique(own["column"])
        in_turn = np.flatnonzero(np.isin(columns[1:], tremolos["column"]))
        own_keys[columns[in_turn + 1]] |= own_keys[columns[in_turn]]
        keys |= _held(own_keys, columns)
    return keys


def partner_keys(sheet: Sheet, printed: Table) -> np.ndarray:
    """Those of a duet's other player in the same bar, and in its neighbours, since a barline may be misread."""
    keys = np.zeros((len(sheet.columns), KEY_BYTES), np.uint8)
    facing = sheet.bars["facing"]
    if not facing.any():
        return keys
    bar_of = sheet.columns["bar"]
    bar_keys = np.zeros((len(facing), KEY_BYTES), np.uint8)
    _add(bar_keys, bar_of[printed["column"]], printed["pitch"])
    in_duet = np.flatnonzero(facing[bar_of])
    partners = bar_of[in_duet] + facing[bar_of[in_duet]]
    for offset in (-1, 0, 1):
        keys[in_duet] |= bar_keys.take(partners + offset, axis=0, mode="clip")
    return keys


def latest_of(columns: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` columns, the last of one hand's `columns` up to it, or 0."""
    latest = np.zeros(count, int)
    latest[columns] = columns
    return np.maximum.accumulate(latest)


def _hands(printed: Table) -> list[Table]:
    return [printed[printed["hand"] == hand] for hand in (Hand.UPPER, Hand.LOWER)]


def _add(keys: np.ndarray, rows: np.ndarray, pitches: np.ndarray) -> None:
    byte, bit = divmod(pitches.clip(0, PITCHES - 1), 8)
    np.bitwise_or.at(keys, (rows, byte), (1 << bit).astype(np.uint8))


def _held(keys: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """One hand's keys, which go on from each of its columns to its next, while the other hand plays."""
    return keys[latest_of(columns, len(keys))]
