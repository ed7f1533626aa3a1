"""The best way through a score for some played notes, by a Viterbi search that has no beam.

State
    For each chord, the best chain of pairs that ends in it: its gain, the keys of the chord that it has used, and its
    tempo. A pair is a played note and a key of the same pitch. The gain is in nats, over hearing the same notes as
    music that is not in the score, so it is also the evidence that this is the piece. Beside it is kept the best chain
    that came to the chord later, which may yet overtake it where a chord is repeated.

Recurrence
    With G(n, c) the gain of the best chain in chord c after n notes, and s(n) the surprise of note n:

        G(n, c) = max( G(n - 1, c) - EXTRA                                the note is not in the score
                       G(n - 1, c) + s(n) - spread                        another key of the chord
                       G(n - 1, b) + s(n) - missed(b, c) - tempo(b, c)    on from b, or by a written jump
                       max G(< n, .) + s(n) - leap(c) )                   a restart or a cut, after anything at all

    Only the chords that hold the note's pitch are visited.
"""

from typing import NamedTuple

import numpy as np

from ....models.compiling import compiled, kernel
from ....models.performance import CHORD_SECONDS
from ....models.sheet import Record, Table
from .reference import NONE, Reference

# Costs, in nats.
EXTRA = 0.8  # a played note that is passed over
MISSED = 1.0  # a key that is passed over, if the hands are near it
SKIPPED = 0.1  # and any chord
DOUBT = 0.7  # times the log of a transcribed note's certainty
SPREAD = 0.7  # times the log of 1 + the square of the time since the chord's last note, over the usual
OFF_TEMPO = 0.5  # times the same of how far the log of a step's time is out, in TEMPO_SPREAD
WRITTEN_JUMP = 1.0
ORNAMENT = 0.7  # the gain in a further note of one
LEAP = 20.0
NO_LEAP = 1e9
PAUSE = -7.0  # for a leap after one
LEAP_DISTANCE = 1.5  # times the log of 1 + the distance, in NEAR_CHORDS
LEAP_FORWARD = 2.0
LEAP_MID_BAR = 2.0

NEAR_CHORDS = 10
ROLLED = 0.3  # the share of the time that a chord has taken so far, by which its next note may be later than usual
STRUCK_AGAIN = 0.1  # seconds, after which a chord may be played anew
TEMPO_SPREAD = 0.35
TEMPO_MEMORY = 0.15  # the newest step's share
UNSTEADY = 0.06  # seconds that are added to both times, since short ones are the less exact

UNREACHED = -1e9  # a gain
BLOCK = 256  # notes, after which the links that no chain needs are dropped

# A pair in a chain. `note` is a row of the STRUCK table, and `row` one of the score's notes.
LINK = np.dtype([("parent", "i4"), ("note", "i4"), ("chord", "i4"), ("row", "i4"), ("way", "i4"), ("gain", "f4")])
STRAIGHT = -1  # a link's `way`, if that is not the row of a written jump
LEAPT = -2
CHAIN = np.dtype(
    [
        ("gain", "f8"),
        ("heard", "f8"),  # the sum of the notes' certainties when it had that gain
        ("place", "i8"),  # its row: twice its chord's, and 1 more if it does not lead there
        ("link", "i8"),  # its last,
        ("way", "i8"),  # and the way that it came to that
        ("used", "i8"),  # the bits of the chord's keys,
        ("count", "i8"),  # and how many they are
        ("entered", "f8"),  # the times of the chord's first note and its latest
        ("latest", "f8"),
        ("pace", "f8"),  # the performance's seconds for one of the score's
    ]
)
# After two chains for each chord come these two. They pay nothing for the notes since.
BEST = -2
FINISHED = -1  # the same, with what it costs to stop there


class Route(NamedTuple):
    links: Table  # in order of time. Each has the gain since the one before, and 0 after a leap
    gain: float


def search(reference: Reference, struck: Table, leap: float = LEAP) -> Route:
    """The best chain through these notes. `leap` is the cost of one, or NO_LEAP."""
    chains: Table = np.zeros(2 * len(reference.chords) + 2, CHAIN)
    chains["gain"] = UNREACHED
    chains["link"] = NONE
    links: Table = np.zeros(0, LINK)
    heard = np.r_[0, np.cumsum(struck["certainty"])]
    keys = np.diff(reference.first_keys)[struck["pitch"]]
    offers: Table = np.zeros(2 * keys.max(), CHAIN)
    pace = _usual_pace(reference, struck)
    for start in range(0, len(struck), BLOCK):
        stop = min(start + BLOCK, len(struck))
        count = len(links)
        links = np.concatenate([links, np.empty(2 * keys[start:stop].sum(), LINK)])
        count = _hear(reference, struck, heard, start, stop, chains, offers, links, count, leap, pace)
        links = _needed(links[:count], chains)
    links = _needed(links, chains[FINISHED:])
    links["gain"] = np.diff(links["gain"], prepend=0) * (links["way"] != LEAPT)
    return Route(links, max(chains["gain"][FINISHED], 0))


def _usual_pace(reference: Reference, struck: Table) -> float:
    """A first guess, from the usual time between chords."""
    played = np.diff(struck["time"])
    written = np.diff(reference.chords["onset"])
    played = played[played > CHORD_SECONDS]
    written = written[written > 0]
    return float(np.median(played) / np.median(written)) if len(played) and len(written) else 1.0


def _needed(links: Table, chains: Table) -> Table:
    """The links of these chains, which are renumbered to suit."""
    needed = np.zeros(len(links), bool)
    needed[chains["link"][chains["link"] != NONE]] = True
    _mark_parents(links, needed)
    numbers = np.r_[np.cumsum(needed) - 1, NONE]
    links = links[needed]
    links["parent"] = numbers[links["parent"]]
    chains["link"] = numbers[chains["link"]]
    return links


@compiled()
def _mark_parents(links: Table, needed: np.ndarray) -> None:
    for row in range(len(links) - 1, -1, -1):
        if needed[row] and links[row].parent != NONE:
            needed[links[row].parent] = True


@compiled()
def _hear(
    reference: Reference,
    struck: Table,
    heard: np.ndarray,
    start: int,
    stop: int,
    chains: Table,
    offers: Table,
    links: Table,
    count: int,
    leap: float,
    pace: float,
) -> int:
    """Take the notes from `start` to `stop`. `count` links are in use, and it returns how many are afterwards."""
    for number in range(start, stop):
        note = struck[number]
        before, after = heard[number], heard[number + 1]
        worth = note.surprise + DOUBT * np.log(note.certainty)
        offered = 0
        for index in range(reference.first_keys[note.pitch], reference.first_keys[note.pitch + 1]):
            key = reference.keys[index]
            leading, following = chains[2 * key.chord], chains[2 * key.chord + 1]
            if key.row == NONE:
                offers[offered] = leading
                offers[offered].gain = _gain(leading, before) + ORNAMENT * note.certainty
                offers[offered].heard = after
                offered += leading.link != NONE
                continue

            # Two chains are offered: one that is new to the chord, and the one that leads there.
            newer, older = offers[offered], offers[offered + 1]
            _enter(reference, chains, key, note, before, leap, pace, newer)
            _stay(following, key, note, before, newer)
            older.gain = UNREACHED
            _stay(leading, key, note, before, older)
            newer.place = older.place = 2 * key.chord
            to_lead = max(_gain(leading, after), older.gain + worth)
            if newer.gain + worth > to_lead:
                older.gain = UNREACHED
            elif _may_follow(newer, worth, leading, following, note, after):
                newer.place += 1
            else:
                newer.gain = UNREACHED
            if older.gain + worth < to_lead:
                older.gain = UNREACHED

            for row in range(offered, offered + 2):
                if offers[row].gain > UNREACHED:
                    offers[offered] = offers[row]
                    _link(offers[offered], links, count, key, number, worth, after)
                    offered += 1
                    count += 1
        for row in range(offered):  # only now, so that no chain takes the note twice
            _accept(reference, chains, offers[row])
    return count


@kernel
def _gain(chain: Record, heard: float) -> float:
    return chain.gain - EXTRA * (heard - chain.heard)


@kernel
def _may_follow(offer: Record, worth: float, leading: Record, following: Record, note: Record, heard: float) -> bool:
    """A chain that has only just come to a chord has its other keys still to gain, so it is kept beside the best."""
    if offer.way == LEAPT or note.time - leading.entered < STRUCK_AGAIN:
        return False
    return note.time - following.latest > STRUCK_AGAIN or offer.gain + worth > _gain(following, heard)


@kernel
def _enter(
    reference: Reference,
    chains: Table,
    key: Record,
    note: Record,
    heard: float,
    leap: float,
    pace: float,
    offer: Record,
) -> None:
    """Make `offer` the best chain in which the note is the first of the key's chord."""
    _leap(reference, chains[BEST], key.chord, note, leap, pace, offer)
    for index in range(reference.first_edges[key.chord], reference.first_edges[key.chord + 1]):
        edge = reference.edges[index]
        _advance(reference, chains[2 * edge.source], edge, note, heard, offer)
        _advance(reference, chains[2 * edge.source + 1], edge, note, heard, offer)
    offer.used = key.bit
    offer.count = 1
    offer.entered = offer.latest = note.time


@kernel
def _stay(chain: Record, key: Record, note: Record, heard: float, offer: Record) -> None:
    """Take the note for another key of a chain's chord, if that is better than `offer`."""
    gain = _gain(chain, heard)
    if gain <= offer.gain or chain.used & key.bit:
        return
    usual = CHORD_SECONDS + ROLLED * (chain.latest - chain.entered)
    gain -= SPREAD * np.log1p(((note.time - chain.latest) / usual) ** 2)
    if gain > offer.gain:
        offer.gain = gain
        offer.link = chain.link
        offer.way = STRAIGHT
        offer.used = chain.used | key.bit
        offer.count = chain.count + 1
        offer.entered = chain.entered
        offer.latest = note.time
        offer.pace = chain.pace


@kernel
def _leap(
    reference: Reference, best: Record, chord: int, note: Record, leap: float, pace: float, offer: Record
) -> None:
    """Come to the chord from wherever the best chain ended, or begin there."""
    target = reference.chords[chord]
    offer.gain = max(-target.start, UNREACHED)
    offer.link = NONE
    offer.way = LEAPT
    offer.pace = pace
    if best.link == NONE or leap == NO_LEAP:
        return
    cost = leap + PAUSE * note.pause
    if target.start:  # from anywhere, a player may take it from the top
        distance = chord - best.place // 2
        cost += LEAP_DISTANCE * np.log1p(abs(distance) / NEAR_CHORDS)
        cost += LEAP_FORWARD * (distance > 0) + LEAP_MID_BAR * (not target.opens_bar)
    if best.gain - cost > offer.gain:
        offer.gain = best.gain - cost
        offer.link = best.link
        offer.pace = best.pace


@kernel
def _advance(reference: Reference, source: Record, edge: Record, note: Record, heard: float, offer: Record) -> None:
    """Come along an edge, if that is better than `offer`."""
    gain = _gain(source, heard) - SKIPPED * (edge.leaves - edge.source - 1 + edge.target - edge.lands)
    if gain <= offer.gain:
        return
    passed = _due(reference, edge.source, edge.leaves, note) + _due(reference, edge.lands, edge.target, note)
    gain -= MISSED * max(passed - source.count, 0)
    gain -= WRITTEN_JUMP * (edge.jump != NONE)
    if gain <= offer.gain:
        return
    expected = source.pace * edge.seconds
    taken = min(max(expected, note.time - source.latest), note.time - source.entered)  # since any note of the chord
    slower = np.log((taken + UNSTEADY) / (expected + UNSTEADY))
    gain -= OFF_TEMPO * np.log1p((slower / TEMPO_SPREAD) ** 2)
    if gain <= offer.gain:
        return
    offer.gain = gain
    offer.link = source.link
    offer.way = edge.jump
    offer.pace = source.pace * np.exp(TEMPO_MEMORY * min(max(slower, -1), 1))


@kernel
def _due(reference: Reference, start: int, stop: int, note: Record) -> int:
    """How many keys of these chords the hands are near."""
    due = reference.due
    return due[stop, note.high] - due[stop, note.low] - due[start, note.high] + due[start, note.low]


@kernel
def _link(chain: Record, links: Table, row: int, key: Record, number: int, worth: float, heard: float) -> None:
    """Lengthen the chain by a pair, which goes in that row of the links."""
    chain.gain += worth
    chain.heard = heard
    link = links[row]
    link.parent = chain.link
    link.note = number
    link.chord = key.chord
    link.row = key.row
    link.way = chain.way
    link.gain = chain.gain
    chain.link = row


@kernel
def _accept(reference: Reference, chains: Table, offer: Record) -> None:
    if offer.place % 2 == 0 and offer.gain <= _gain(chains[offer.place], offer.heard):
        return  # an ornament's key is a written one too
    chains[offer.place] = offer
    if offer.gain > chains[BEST].gain:
        chains[BEST] = offer
    finished = offer.gain - reference.chords[offer.place // 2].stop
    if finished > chains[FINISHED].gain:
        chains[FINISHED] = offer
        chains[FINISHED].gain = finished
