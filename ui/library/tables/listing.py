"""The Catalogue, from the tables."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from sqlite3 import Connection, Row

from natsort import natsort_keygen

from ..catalogue import Catalogue, Entry, Item, Part, Problem, Setlist
from ..marks import MarkKind, Place
from ..titles import credits_in_name, folded
from .files import State, folders
from .versions import carried

EDITED = ("title", "composer")  # the details that stand in for what a file says
_NATURAL = natsort_keygen()


def catalogue(database: Connection, reading: str) -> Catalogue:
    """`reading` is the version of the reader, whose Sheets are the only ones that count."""
    versions = _by_score(database.execute("SELECT * FROM versions ORDER BY opened DESC, added DESC"))
    # Of a score's files, the one to open comes first.
    files = _by_score(
        database.execute(
            "SELECT score, key, files.paths, state FROM files JOIN versions ON key = version"
            " WHERE NOT hidden AND state != ? AND files.problem = ''"
            " ORDER BY state != ?, files.opened DESC, added DESC, files.rowid",
            (State.GONE, State.HERE),
        )
    )
    joined = "JOIN versions ON key = version"
    edits = _by_score(
        database.execute(f"SELECT score, name, value FROM details {joined} WHERE name IN (?, ?) ORDER BY id", EDITED)
    )
    tags = _by_score(database.execute(f"SELECT DISTINCT score, tag FROM tags {joined}"))
    bookmarks = _by_score(
        database.execute(f"SELECT score, key, places, detail FROM marks {joined} WHERE kind = ?", (MarkKind.BOOKMARK,))
    )
    # Programs give every file that they make the same title, and so do those that cut a book into pieces.
    stated = Counter(credits for rows in versions.values() for credits in {_credits(row) for row in rows})

    def entry(score: int) -> Entry:
        file = files[score][0] if score in files else versions[score][0]
        version = next(row for row in versions[score] if row["key"] == file["key"])
        paths = tuple(json.loads(file["paths"]))
        name_title, name_composer = credits_in_name(paths[0]) if paths else ("", "")
        edited = {row["name"]: json.loads(row["value"]) for row in edits.get(score, ())}
        return Entry(
            score=score,
            key=version["key"],
            paths=paths,
            title=edited.get("title") or (stated[_credits(version)] == 1 and version["title"]) or name_title,
            composer=edited.get("composer") or version["composer"] or name_composer,
            tags=tuple(sorted((row["tag"] for row in tags.get(score, ())), key=folded)),
            pages=version["pages"],
            added=min(row["added"] for row in versions[score]),
            used=versions[score][0]["opened"],
            available=score in files and file["state"] == State.HERE,
            read=version["reading"] == reading and not version["problem"],
            problem=version["problem"],
            pieces=tuple(Part(title, Place(*place)) for title, place in json.loads(version["pieces"])),
            bookmarks=_bookmarks(database, bookmarks.get(score, ()), version["key"]),
            copies=tuple(tuple(json.loads(row["paths"])) for row in files.get(score, [])[1:]),
        )

    entries = {score: entry(score) for score in versions}
    by_key = {row["key"]: entries[score] for score, rows in versions.items() for row in rows}
    listed = sorted((entries[score] for score in files), key=lambda e: (-(e.used or 0), _NATURAL(folded(e.title))))
    return Catalogue(listed, by_key, folders(database), _problems(database), _setlists(database, by_key))


def _by_score(rows: Iterable[Row]) -> dict[int, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["score"]].append(row)
    return dict(grouped)


def _credits(version: Row) -> tuple[str, str]:
    return version["title"], version["composer"]


def _bookmarks(database: Connection, rows: Iterable[Row], key: str) -> tuple[Part, ...]:
    parts = {
        Part(json.loads(row["detail"]) or "", place)
        for row in rows
        for stored in json.loads(row["places"])
        if (place := carried(database, stored, row["key"], key))
    }
    return tuple(sorted(parts, key=lambda part: part.place))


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
