"""Duets on facing pages: Secondo on one and Primo on the other, with the same bars.

Each pair of neighbouring leaves is scored by the signs that it is such a spread, and a Viterbi search finds the runs of
spreads. A duet costs more to open than one spread's clefs can score, so solo music that changes register opens none.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ....models.notation import MIDDLE_C, OCTAVE
from ....models.sheet import CONFIDENT, Hand, Sheet, Table
from .directions import PRIMO, SECONDO, player_named
from .form.bars import CLOSING, Mark
from .form.numbering import MOST_MISCOUNT
from .form.printed import PrintedBar
from .system import System

# What a spread scores.
NAMED = 6  # the players are named on their pages
HIGH_PRIMO = 1  # its lower staff is in the treble clef, and the other page's is not
LOW_SECONDO = 1  # and its upper staff is in the bass clef
SAME_LENGTH = 0.5
SAME_NUMBERS = 2
HARMONY = 1
AGAINST = -2.5  # for each thing in which the two pages differ as a duet's do not
OTHER_NUMBERS = 2 * AGAINST
# What a run of spreads costs.
OPENING = 3.2
MID_PIECE = 2  # more, where it begins or ends within a piece

MOST_OF_STAFF = 0.6  # the share of its heads that shows a staff's usual clef
MUCH_OF_STAFF = 0.4
MISCOUNT = 0.1  # of a page's bars
LEAST_HARMONY = 0.15  # the correlation of the two pages' pitch classes, bar by bar


class Spread(NamedTuple):
    """The rows of two leaves."""

    left: int
    right: int
    players: tuple[str, str]


class _Lengths(NamedTuple):
    """Of each bar on a page."""

    bars: np.ndarray  # that it stands for
    are_rests: np.ndarray


Reading = tuple[float, list[list[Spread]]]  # a score, and the duets that earn it


@dataclass
class _Page:
    """One leaf's music."""

    bars: Sequence[PrintedBar]
    numbers: np.ndarray  # printed at each bar, or 0
    title: str
    heads: Table
    head_bars: np.ndarray  # the row in `bars` of each

    @property
    def lengths(self) -> _Lengths:
        return _Lengths(np.array([bar.rested for bar in self.bars]), np.array([not len(bar.gaps) for bar in self.bars]))

    @property
    def length(self) -> int:
        return int(self.lengths.bars.sum())

    @property
    def rests(self) -> int:
        return int(self.lengths.are_rests.sum())

    @property
    def key(self) -> int:
        return round(float(np.median(self.heads["key"])))

    def names(self, player: str) -> bool:
        return any(player_named(word.text) == player for word in self.bars[0].system.words)

    def in_treble(self, hand: Hand) -> float:
        """The share of a hand's heads. A page with one staff has no share."""
        clefs = self.heads["clef"][self.heads["hand"] == hand]
        return float((clefs > MIDDLE_C).mean()) if len(clefs) else np.nan

    def chroma(self) -> np.ndarray:
        """How much more of each pitch class each bar has than the page has as a whole."""
        counts = np.zeros((len(self.bars), OCTAVE))
        np.add.at(counts, (self.head_bars, self.heads["pitch"] % OCTAVE), 1)
        totals = counts.sum(1, keepdims=True)
        return (counts - totals * counts.sum(0) / totals.sum()) / totals.clip(min=1)


def find_duets(sheet: Sheet, bars: Sequence[PrintedBar], printed: dict[PrintedBar, int]) -> list[list[Spread]]:
    """The spreads of each duet in a Sheet that was read page by page, given its `bars` and their numbers."""
    pages = _pages(sheet, bars, printed)
    if len(pages) < 2 or any(bar.stated for bar in bars):
        return []
    first, last = min(pages), max(pages)
    closed: dict[int, Reading] = {first: (0, [])}  # the best for the leaves before each
    running: dict[tuple[int, tuple[str, str]], Reading] = {}  # and the best whose last duet may go on there
    for right in range(first, last + 1):
        closed[right + 1] = closed[right]
        left = right - 1
        if left not in pages or right not in pages:
            continue
        pair = (pages[left], pages[right])
        opens = left == first or all(page.bars[0].marks[Mark.OPENING_METER] > CLOSING for page in pair)
        closes = right == last or all(page.bars[-1].closing > CLOSING for page in pair)
        for players, (secondo, primo) in {(SECONDO, PRIMO): pair, (PRIMO, SECONDO): pair[::-1]}.items():
            spread = Spread(left, right, players)
            score, duets = closed[left]
            ways = [(score - OPENING - MID_PIECE * (not opens), [*duets, [spread]])]
            if before := running.get((left, players)):
                score, (*duets, own) = before
                ways.append((score, [*duets, [*own, spread]]))
            score, duets = max(ways)
            score += _score(secondo, primo)
            running[right + 1, players] = (score, duets)
            closed[right + 1] = max(closed[right + 1], (score - MID_PIECE * (not closes), duets))
    return closed[last + 1][1]


def in_playing_order(systems: Sequence[System], duets: Sequence[Sequence[Spread]]) -> list[System]:
    """A duet's left pages run on from each other, and then its right ones do. Gives each system its `player`."""
    places = {}
    for spreads in duets:
        for left, right, players in spreads:
            places[left] = (spreads[0].left, players[0])
            places[right] = (spreads[0].right, players[1])
    for system in systems:
        _, system.player = places.get(system.leaf_row, (0, ""))
    return sorted(systems, key=lambda system: places.get(system.leaf_row, (system.leaf_row,))[0])


def join_players(sheet: Sheet, duets: Sequence[Sequence[Spread]]) -> None:
    """Fill in the `facing` of the bars, and put the players into the titles of their pieces."""
    bars = sheet.bars
    leaves = sheet.strips["leaf"][bars["strip"]]
    steps = np.where(np.diff(bars["piece"], append=-1), 1, np.diff(bars["number"], append=0).clip(min=1))
    are_rests = np.diff(bars["column"], append=len(sheet.columns)) == 0
    titles = sheet.pieces["title"].tolist()
    for spreads in duets:
        for spread in spreads:
            left, right = (np.flatnonzero(leaves == leaf) for leaf in (spread.left, spread.right))
            for own, other in ((left, right), (right, left)):
                lengths = (_Lengths(steps[rows], are_rests[rows]) for rows in (own, other))
                bars["facing"][own] = other[_partners(*lengths)] - own
        for side, player in enumerate(spreads[0].players):
            rows = np.flatnonzero(np.isin(leaves, [spread[side] for spread in spreads]))
            pieces, firsts = np.unique(bars["piece"][rows], return_index=True)
            for piece, row in zip(pieces, rows[firsts]):
                title = titles[piece] or titles[bars["piece"][row + bars["facing"][row]]]
                if title:
                    sheet.pieces["title"][piece] = f"{title} ({player})"
                elif len(pieces) == 1:
                    sheet.pieces["title"][piece] = player


def _pages(sheet: Sheet, bars: Sequence[PrintedBar], printed: dict[PrintedBar, int]) -> dict[int, _Page]:
    """By the leaf's row, for those with notes."""
    heads = sheet.heads[sheet.heads["confidence"] > CONFIDENT]
    head_bars = sheet.columns["bar"][heads["column"]]
    titles = dict(sheet.pieces[["column", "title"]].tolist())
    pages = {}
    start = 0
    for leaf, run in groupby(bars, lambda bar: bar.system.leaf_row):
        own = list(run)
        rows = slice(*head_bars.searchsorted([start, start + len(own)]))
        if len(heads[rows]):
            numbers = np.array([printed.get(bar, 0) for bar in own])
            pages[leaf] = _Page(own, numbers, titles.get(own[0].column, ""), heads[rows], head_bars[rows] - start)
        start += len(own)
    return pages


def _score(secondo: _Page, primo: _Page) -> float:
    partners = _partners(secondo.lengths, primo.lengths)
    score = NAMED * (secondo.names(SECONDO) and primo.names(PRIMO))
    score += _clefs_score(secondo, primo) + _length_score(secondo, primo)
    score += AGAINST * (secondo.key != primo.key)
    score += AGAINST * bool(secondo.title and primo.title and secondo.title != primo.title)
    score += AGAINST * _sections_differ(secondo, primo, partners)
    score += HARMONY * (_correlation(secondo.chroma(), primo.chroma()[partners]) > LEAST_HARMONY)
    return score + _numbers_score(secondo, primo)


def _numbers_score(*pages: _Page) -> float:
    """By the number at which each page begins, counted back from its first printed one."""
    if not all(page.numbers.any() for page in pages):
        return 0
    low, high = sorted((page.numbers - np.arange(len(page.bars)))[page.numbers > 0][0] for page in pages)
    if high - low > MOST_MISCOUNT and not any(page.rests for page in pages):
        return OTHER_NUMBERS
    return SAME_NUMBERS * (low == high > 1)  # any two pieces both begin at 1


def _correlation(chroma: np.ndarray, other: np.ndarray) -> float:
    norms = np.linalg.norm(chroma) * np.linalg.norm(other)
    return float((chroma * other).sum() / norms) if norms else 0.0


def _clefs_score(secondo: _Page, primo: _Page) -> float:
    if primo.in_treble(Hand.LOWER) - secondo.in_treble(Hand.LOWER) > MOST_OF_STAFF:
        return HIGH_PRIMO + LOW_SECONDO * (1 - secondo.in_treble(Hand.UPPER) > MUCH_OF_STAFF)
    return AGAINST


def _length_score(*pages: _Page) -> float:
    shorter, longer = sorted(pages, key=lambda page: page.length)
    if shorter.length == longer.length:
        return SAME_LENGTH
    if longer.length - shorter.length <= MISCOUNT * longer.length + 1:
        return 0
    may_hide_bars = shorter.rests > longer.rests  # in a long rest whose number was not read
    return AGAINST / 2 if may_hide_bars else AGAINST


def _sections_differ(secondo: _Page, primo: _Page, partners: np.ndarray) -> bool:
    """Whether most double bars and repeat signs of either page are missing from the other."""
    own = partners[[bar.closing > CLOSING for bar in secondo.bars]]
    other = np.flatnonzero([bar.closing > CLOSING for bar in primo.bars])
    are_near = np.abs(own[:, None] - other) <= 1
    return are_near.any(0).sum() + are_near.any(1).sum() < (len(own) + len(other)) / 2


def _partners(own: _Lengths, other: _Lengths) -> np.ndarray:
    """For each of a page's bars, its row on the facing page."""
    if len(own.bars) == len(other.bars) and own.bars.sum() != other.bars.sum():
        return np.arange(len(own.bars))
    total = max(own.bars.sum(), other.bars.sum())
    lengths, other_lengths = _stretched(own, total), _stretched(other, total)
    return np.searchsorted(np.cumsum(other_lengths), np.cumsum(lengths) - lengths + 0.5)


def _stretched(lengths: _Lengths, total: int) -> np.ndarray:
    """The bars that a page lacks are in its rests, whose numbers may not have been read. Else they may be anywhere."""
    takers = lengths.are_rests if lengths.are_rests.any() else np.ones(len(lengths.bars))
    return lengths.bars + (total - lengths.bars.sum()) * takers / takers.sum()
