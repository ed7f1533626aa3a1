"""The Catalogue, from the tables."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from sqlite3 import Connection, Row
from typing import NamedTuple

from natsort import natsort_keygen

from ..catalogue import Catalogue, Entry, Item, Part, Problem, Setlist
from ..identity import music_pages
from ..marks import Mark, Place
from ..titles import credits_in_name, folded
from .files import State, folders
from .marks import bookmarks
from .pages import pages_of
from .versions import carried

EDITED = ("title", "composer")  # the details that stand in for what a file says
_NATURAL = natsort_keygen()


class Cut(NamedTuple):
    """Those of a score's files that have the same pages of music, and the versions that are nearest to them."""

    files: list[Row]  # the one to open comes first
    versions: list[Row]  # the last opened comes first

    @property
    def version(self) -> Row:
        """The one to open."""
        return next(row for row in self.versions if not self.files or row["key"] == self.files[0]["key"])

    @property
    def credits(self) -> tuple[str, str]:
        return self.version["title"], self.version["composer"]


def catalogue(database: Connection, reading: str) -> Catalogue:
    """`reading` is the version of the reader, whose Sheets are the only ones that count."""
    joined = "JOIN versions ON key = version"
    versions = _by_score(database.execute("SELECT * FROM versions ORDER BY opened DESC, added DESC"))
    files = _by_score(
        database.execute(
            f"SELECT score, key, files.paths, state FROM files {joined}"
            " WHERE NOT hidden AND state != ? AND files.problem = ''"
            " ORDER BY state != ?, files.opened DESC, added DESC, files.rowid",
            (State.GONE, State.HERE),
        )
    )
    edits = _by_score(
        database.execute(
            f"SELECT score, key, name, value FROM details {joined} WHERE name IN (?, ?) ORDER BY id", EDITED
        )
    )
    tags = _by_score(database.execute(f"SELECT DISTINCT score, tag FROM tags {joined}"))
    marks = bookmarks(database)
    cuts = [cut for score, rows in versions.items() for cut in _cuts(database, files[score], rows)]
    # Programs give every file that they make the same title, and so do those that cut a book into pieces.
    stated = Counter(cut.credits for cut in cuts if cut.files)

    def entry(cut: Cut) -> Entry:
        version = cut.version
        paths, *copies = (tuple(json.loads(row["paths"])) for row in cut.files or [version])
        name_title, name_composer = credits_in_name(paths[0]) if paths else ("", "")
        edited = _edited(edits[version["score"]], cut)
        return Entry(
            key=version["key"],
            paths=paths,
            title=edited.get("title") or (stated[cut.credits] <= 1 and version["title"]) or name_title,
            composer=edited.get("composer") or version["composer"] or name_composer,
            tags=tuple(sorted((row["tag"] for row in tags[version["score"]]), key=folded)),
            pages=version["pages"],
            added=min(row["added"] for row in cut.versions),
            used=cut.versions[0]["opened"],
            available=any(row["state"] == State.HERE for row in cut.files),
            read=version["reading"] == reading and not version["problem"],
            problem=version["problem"],
            pieces=tuple(Part(title, Place(*place)) for title, place in json.loads(version["pieces"])),
            bookmarks=_parts(marks[version["key"]]),
            copies=tuple(copies),
        )

    entries = [(cut, entry(cut)) for cut in cuts]
    by_key = {row["key"]: entry for cut, entry in entries for row in cut.versions}
    listed = sorted((entry for cut, entry in entries if cut.files), key=_order)
    return Catalogue(listed, by_key, folders(database), _problems(database), _setlists(database, by_key))


def _by_score(rows: Iterable[Row]) -> defaultdict[int, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["score"]].append(row)
    return grouped


def _cuts(database: Connection, files: list[Row], versions: list[Row]) -> list[Cut]:
    """Each is listed, so that a book is not hidden behind a copy that was cut down to one of its pieces."""
    if len({file["key"] for file in files}) < 2:
        return [Cut(files, versions)]
    music = {version["key"]: _plates_of_music(database, version["key"]) for version in versions}
    cuts: dict[frozenset[int], Cut] = {}
    for file in files:
        cuts.setdefault(music[file["key"]], Cut([], [])).files.append(file)
    for version in versions:
        nearest = min(cuts, key=lambda plates: len(plates ^ music[version["key"]]))
        cuts[nearest].versions.append(version)
    return list(cuts.values())


def _plates_of_music(database: Connection, key: str) -> frozenset[int]:
    pages = pages_of(database, key)
    return frozenset(pages[number].plate for number in music_pages([page.print for page in pages]))


def _edited(rows: list[Row], cut: Cut) -> dict[str, str]:
    """The latest of each, but a cut's own before another's, so that the user can name them apart."""
    own = {version["key"] for version in cut.versions}
    return {row["name"]: json.loads(row["value"]) for row in sorted(rows, key=lambda row: row["key"] in own)}


def _parts(marks: Iterable[Mark]) -> tuple[Part, ...]:
    parts = {Part(mark.name, place) for mark in marks for place in mark.places}
    return tuple(sorted(parts, key=lambda part: (part.place, part.title)))


def _order(entry: Entry) -> tuple:
    return -(entry.used or 0), _NATURAL(folded(entry.title))


def _problems(database: Connection) -> list[Problem]:
    rows = database.execute(
        "SELECT paths, problem FROM files WHERE problem != '' AND state = ? AND NOT hidden ORDER BY paths",
        (State.HERE,),
    )
    return [Problem(tuple(json.loads(paths)), message) for paths, message in rows]


def _setlists(database: Connection, by_key: dict[str, Entry]) -> list[Setlist]:
    def item(key: str, title: str = "", place: list | None = None) -> Item:
        """A piece whose first page is gone keeps the key of the version that had it, and so is not lost."""
        present = by_key[key].key
        if place is None:
            return Item(present)
        moved = carried(database, place, key, present)
        return Item(present, Part(title, moved)) if moved else Item(key, Part(title, Place(*place)))

    rows = database.execute("SELECT id, name, items FROM setlists ORDER BY id").fetchall()
    return [Setlist(id_, name, tuple(item(**fields) for fields in json.loads(items))) for id_, name, items in rows]
