"""Recognising a new version of a score by its pages. A print is a page as it recurs in the versions of one score."""

import json
from collections import defaultdict
from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from ....offline.scores.fingerprints import SAME_PAGE, frame_of, likeness
from .formats import FROM_FORMAT_1
from .versions import NEW_SCORE, VERSIONS


class Page(NamedTuple):
    fingerprint: bytes  # empty for a blank page
    music: bool


class Known(NamedTuple):
    """What the database held when a version was to be recognised."""

    fingerprints: dict[int, bytes]  # by print
    music: set[int]  # prints
    prints: dict[str, list[int]]  # of each other version, page by page
    replaced_score: set[str]  # the versions of the score that its file held before


class Match(NamedTuple):
    version: str  # the one that is most alike
    prints: dict[int, int]  # by the page of the new version


def known_to(database: Connection, key: str) -> Known:
    rows = database.execute("SELECT id, fingerprint, music FROM prints").fetchall()
    prints = defaultdict(list)
    for version, print_ in database.execute(
        "SELECT version, print FROM pages WHERE version != ? ORDER BY version, number", (key,)
    ):
        prints[version].append(print_)
    (replaces,) = database.execute("SELECT replaces FROM versions WHERE key = ?", (key,)).fetchone()
    return Known(
        fingerprints={row["id"]: row["fingerprint"] for row in rows},
        music={row["id"] for row in rows if row["music"]},
        prints=prints,
        replaced_score={version for (version,) in database.execute(f"SELECT key FROM {VERSIONS}", {"key": replaces})},
    )


def matches(pages: Sequence[Page], known: Known) -> list[Match]:
    """The versions that hold the same music, the closest first. This is slow, and needs no database."""
    inked = {print_: fingerprint for print_, fingerprint in known.fingerprints.items() if fingerprint}
    ids = list(inked)
    ours = [number for number, page in enumerate(pages) if page.fingerprint]
    if not ids or not ours:
        return []
    alike = likeness([pages[number].fingerprint for number in ours], list(inked.values()))
    pairs = defaultdict(list)  # by print
    for row, column in zip(*np.nonzero(alike >= SAME_PAGE)):
        pairs[ids[column]].append((float(alike[row, column]), ours[row]))

    # Covers and advertisements recur in a publisher's scores, so they count only where no music could be read.
    our_music = {number for number in ours if pages[number].music} or set(ours)
    found = []
    for version, prints in known.prints.items():
        paired = _paired(prints, pairs)
        their_music = known.music.intersection(prints) or inked.keys() & prints
        shared = len(our_music & paired.keys())
        if _is_same_score(shared, len(our_music), len(their_music), version in known.replaced_score):
            found.append((shared, Match(version, _with_pages_between(paired, pages, prints, known.music))))
    return [match for _, match in sorted(found, key=lambda pair: -pair[0])]


def _paired(prints: list[int], pairs: dict[int, list[tuple[float, int]]]) -> dict[int, int]:
    """One to one, the most alike first. A page that is printed twice is paired in order."""
    candidates = sorted(
        (-alike, number, position) for position, print_ in enumerate(prints) for alike, number in pairs.get(print_, ())
    )
    paired: dict[int, int] = {}
    taken = set()
    for _, number, position in candidates:
        if number not in paired and position not in taken:
            paired[number] = prints[position]
            taken.add(position)
    return paired


def _is_same_score(shared: int, ours: int, theirs: int, same_file: bool) -> bool:
    """Most of the music of both. A file that is saved over may also be cut down or added to at will."""
    return shared > 0 and (2 * shared >= min(ours, theirs) if same_file else 2 * shared > max(ours, theirs))


def _with_pages_between(
    paired: dict[int, int], pages: Sequence[Page], prints: list[int], music: set[int]
) -> dict[int, int]:
    """Blank pages, and covers that were written on, are known by their neighbours."""
    paired = dict(paired)
    position_of = {print_: position for position, print_ in enumerate(prints)}
    taken = set(paired.values())
    for step, numbers in ((1, range(len(pages))), (-1, reversed(range(len(pages))))):
        for number in numbers:
            if number in paired or pages[number].music or number - step not in paired:
                continue
            position = position_of[paired[number - step]] + step
            if 0 <= position < len(prints) and prints[position] not in taken and prints[position] not in music:
                paired[number] = prints[position]
                taken.add(prints[position])
    return paired


def record(database: Connection, key: str, pages: Sequence[Page], found: Sequence[Match]) -> None:
    """Give a version its pages, and join it to its score. One that has joined others before stays as it is."""
    values = {"key": key}
    with_pages = {
        version
        for (version,) in database.execute(f"SELECT DISTINCT version FROM pages WHERE version IN {VERSIONS}", values)
    }
    if key in with_pages and len(with_pages) > 1:
        return
    if with_pages - {key}:  # format 1 gave it to that score only for its file's name
        database.execute(f"UPDATE versions SET score = {NEW_SCORE} WHERE key = :key", values)
    own = database.execute("DELETE FROM pages WHERE version = ? RETURNING print", (key,)).fetchall()
    database.executemany("DELETE FROM prints WHERE id = ?", own)

    for match in found:
        _join(database, key, match.version)
    for number, page in enumerate(pages):
        print_ = _one_print(database, {match.prints[number] for match in found if number in match.prints}, key)
        if print_ is None:
            print_ = database.execute("INSERT INTO prints (fingerprint, music) VALUES (?, ?)", page).lastrowid
        frame = frame_of(page.fingerprint)
        database.execute("INSERT INTO pages VALUES (?, ?, ?, ?)", (key, number, print_, json.dumps(frame)))
    _inherit_from_format_1(database, key, len(pages))


def _join(database: Connection, key: str, other: str) -> None:
    database.execute(
        f"UPDATE versions SET score = (SELECT score FROM versions WHERE key = :other) WHERE key IN {VERSIONS}",
        {"key": key, "other": other},
    )


def _one_print(database: Connection, prints: set[int], key: str) -> int | None:
    """A page that two versions have, which were not known to share it, becomes one print."""
    unused = "SELECT 1 FROM pages WHERE print = ? GROUP BY print HAVING NOT max(version = ?)"
    free = [print_ for print_ in sorted(prints) if database.execute(unused, (print_, key)).fetchone()]
    if not free:
        return None
    first, *others = free
    for other in others:
        together = "SELECT 1 FROM pages a JOIN pages b USING (version) WHERE a.print = ? AND b.print = ?"
        if not database.execute(together, (first, other)).fetchone():  # a page that is printed twice stays two
            database.execute("UPDATE pages SET print = ? WHERE print = ?", (first, other))
            database.execute("DELETE FROM prints WHERE id = ?", (other,))
    return first


def _inherit_from_format_1(database: Connection, key: str, pages: int) -> None:
    """Nothing is known of the pages of a file that changed before the upgrade, so format 1's own rule decides."""
    earlier = database.execute(
        "SELECT key FROM versions WHERE key = (SELECT replaces FROM versions WHERE key = ?)"
        " AND reading = ? AND pages = ? AND key NOT IN (SELECT version FROM pages)",
        (key, FROM_FORMAT_1, pages),
    ).fetchone()
    if earlier:
        database.execute(
            "INSERT INTO pages SELECT ?, number, print, frame FROM pages WHERE version = ?", (earlier["key"], key)
        )
        _join(database, key, earlier["key"])
