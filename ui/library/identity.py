"""Recognising a new version of a score, page by page. It needs no database.

A *print* is what one page of one version holds. Pages that look alike and have the same notes are from one *plate*.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...models.sheet import Sheet
from ...offline.scores.fingerprints import SAME_PAGE, likeness

MIDDLE_LINE = 128  # the byte for a notehead on its staff's middle line. Prints are stored, so this must never change
NEXT_COLUMN = b"\0"
RUN = 6  # columns. Shorter runs of single notes recur in any music
SAME_NOTES = 0.3  # the share of a page's runs that a poor reading of it still has


class Print(NamedTuple):
    fingerprint: bytes  # empty for a blank page
    notes: bytes = b""  # empty where none were read


class Page(NamedTuple):
    plate: int
    print: Print


class Match(NamedTuple):
    version: str | None  # one of the same score
    plates: dict[int, int]  # by page number, of the pages that are known


def notes_by_page(sheet: Sheet) -> dict[int, bytes]:
    """The steps of each column's noteheads, which no misread clef or key changes."""
    heads = sheet.heads[~sheet.heads["copied"]]
    pages = sheet.strips["page"][sheet.columns["strip"][heads["column"]]]
    steps = np.clip(heads["step"] + MIDDLE_LINE, 1, 255)
    rows = sorted(set(zip(pages.tolist(), heads["column"].tolist(), steps.tolist())))
    columns = defaultdict(list)
    for (page, _), column in groupby(rows, lambda row: row[:2]):
        columns[page].append(bytes(step for *_, step in column))
    return {page: NEXT_COLUMN.join(on_page) for page, on_page in columns.items()}


def match(prints: Sequence[Print], known: Mapping[str, Sequence[Page]], replaced: set[str]) -> Match:
    """Find a version's score, and its pages' plates. Pages of music are known in other scores too.

    Args:
        prints: Its pages.
        known: The pages of every other version.
        replaced: The versions of the score that its file held before.
    """
    alike = _alike(prints, {page.print for pages in known.values() for page in pages})
    pairings = {version: _paired(pages, alike) for version, pages in known.items()}
    shares = {
        version: _share(prints, [page.print for page in known[version]], paired, version in replaced)
        for version, paired in pairings.items()
        if paired or version in replaced
    }
    closest_first = sorted(shares, key=lambda version: (shares[version], version in replaced), reverse=True)
    plates: dict[int, int] = {}
    for version in closest_first:
        theirs = known[version]
        if shares[version]:
            paired = _with_pages_between(pairings[version], prints, theirs)
        else:
            paired = {
                ours: at for ours, at in pairings[version].items() if prints[ours].notes and theirs[at].print.notes
            }
        taken = set(plates.values())
        plates |= {
            ours: theirs[at].plate
            for ours, at in paired.items()
            if ours not in plates and theirs[at].plate not in taken
        }
    return Match(next((version for version in closest_first if shares[version]), None), plates)


def _alike(ours: Sequence[Print], others: Iterable[Print]) -> dict[Print, list[tuple[float, int]]]:
    """For other prints, the likeness and number of our pages that are the same.

    Looks are not enough: two exercises in one rhythm are engraved almost alike.
    """
    inked = [print_ for print_ in others if print_.fingerprint]
    looks = likeness([print_.fingerprint for print_ in ours], [print_.fingerprint for print_ in inked])
    alike = defaultdict(list)
    for number, other in np.argwhere(looks >= SAME_PAGE).tolist():
        our_runs, their_runs = _runs([ours[number]]), _runs([inked[other]])
        if len(our_runs & their_runs) >= SAME_NOTES * min(len(our_runs), len(their_runs)):
            alike[inked[other]].append((float(looks[number, other]), number))
    return alike


def _runs(prints: Iterable[Print]) -> set[tuple[bytes, ...]]:
    columns = NEXT_COLUMN.join(print_.notes for print_ in prints if print_.notes).split(NEXT_COLUMN)
    return set(zip(*(columns[start:] for start in range(RUN))))


def _paired(theirs: Sequence[Page], alike: Mapping[Print, list[tuple[float, int]]]) -> dict[int, int]:
    """Their page number for ours: one to one, the most alike first. A page that is there twice is paired in order."""
    candidates = [(-looks, ours, at) for at, page in enumerate(theirs) for looks, ours in alike.get(page.print, ())]
    paired: dict[int, int] = {}
    taken = set()
    for _, ours, at in sorted(candidates):
        if ours not in paired and at not in taken:
            paired[ours] = at
            taken.add(at)
    return paired


def _share(ours: Sequence[Print], theirs: Sequence[Print], paired: Mapping[int, int], same_file: bool) -> float:
    """Of the longer one's music, what both have. 0 unless they are one score.

    That takes most of the pages of both. A file that is saved over may also be cut down, added to or engraved anew.
    """
    our_music, their_music = music_pages(ours), music_pages(theirs)
    shared = sum(number in our_music and at in their_music for number, at in paired.items())
    shorter, longer = sorted((len(our_music), len(their_music)))
    if 2 * shared > (shorter if same_file else longer):
        return shared / longer
    if same_file:
        our_runs, their_runs = _runs(ours), _runs(theirs)
        shared, longer = len(our_runs & their_runs), max(len(our_runs), len(their_runs))
        if 2 * shared > longer:
            return shared / longer
    return 0.0


def music_pages(prints: Sequence[Print]) -> set[int]:
    """Covers and advertisements recur in a publisher's scores, so they count only where no music could be read."""
    with_notes = {number for number, print_ in enumerate(prints) if print_.notes}
    return with_notes or {number for number, print_ in enumerate(prints) if print_.fingerprint}


def _with_pages_between(paired: Mapping[int, int], ours: Sequence[Print], theirs: Sequence[Page]) -> dict[int, int]:
    """Blank pages, and covers that were written on, are known by their neighbours."""
    paired = dict(paired)
    free = {at for at, page in enumerate(theirs) if not page.print.notes} - set(paired.values())
    for step in (1, -1):
        for number in range(len(ours))[::step]:
            if number in paired or ours[number].notes or number - step not in paired:
                continue
            if (at := paired[number - step] + step) in free:
                paired[number] = at
                free.remove(at)
    return paired
